//! Matrix products against 8-bit weights.

#[cfg(all(target_family = "wasm", feature = "relaxed"))]
mod bytes;
mod words;

/// A weight [outputs, inputs] rounded to 255 levels, with one scale for each output.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Quantised {
    /// Row-major, from −127 to 127.
    pub values: Vec<i8>,
    /// What one level of each row stands for.
    pub scales: Vec<f32>,
}

impl Quantised {
    /// Rounds a row-major weight [outputs, inputs].
    pub fn new(weight: &[f32], inputs: usize) -> Self {
        let mut values = vec![0; weight.len()];
        let rows = values.chunks_mut(inputs).zip(weight.chunks(inputs));
        let scales = rows.map(|(levels, row)| round(row, 127.0, levels, |level| level as i8));
        Self { scales: scales.collect(), values }
    }
}

/// Rounds `row` so that its greatest magnitude becomes `top`, and returns the size of one level.
#[inline(always)]
fn round<T>(row: &[f32], top: f32, levels: &mut [T], narrow: impl Fn(u32) -> T) -> f32 {
    // Adding 1.5·2²³ rounds to an integer and leaves it in the low bits of the mantissa.
    const ROUND: f32 = 12_582_912.0;
    // Magnitudes order as their bits do, and a maximum of integers vectorises.
    let peak = f32::from_bits(row.iter().fold(0, |peak, value| peak.max(value.abs().to_bits())));
    let gain = top / peak.max(1e-30);
    for (level, value) in levels.iter_mut().zip(row) {
        *level = narrow((value * gain + ROUND).to_bits());
    }
    peak / top
}

/// A [`Quantised`] weight, laid out for the fastest dot product that this machine has.
#[derive(Clone)]
pub struct PackedInt8 {
    layout: Layout,
    inputs: usize,
    outputs: usize,
}

#[derive(Clone)]
enum Layout {
    #[cfg(all(target_family = "wasm", feature = "relaxed"))]
    Bytes(bytes::ByBytes),
    Words(words::ByWords),
}

impl PackedInt8 {
    /// Packs a weight.
    pub fn new(weight: &Quantised) -> Self {
        let outputs = weight.scales.len();
        let inputs = weight.values.len() / outputs;
        #[cfg(all(target_family = "wasm", feature = "relaxed"))]
        if let Some(packed) = bytes::ByBytes::new(weight) {
            return Self { layout: Layout::Bytes(packed), inputs, outputs };
        }
        Self { layout: Layout::Words(words::ByWords::new(weight)), inputs, outputs }
    }

    /// The length of a row of the product.
    pub fn outputs(&self) -> usize {
        self.outputs
    }

    /// `sums` [rows, outputs] += `x` [rows, inputs] · weightᵀ.
    pub fn add_product(&self, x: &[f32], sums: &mut [f32]) {
        assert_eq!(sums.len(), x.len() / self.inputs * self.outputs, "the product's shape");
        match &self.layout {
            #[cfg(all(target_family = "wasm", feature = "relaxed"))]
            Layout::Bytes(packed) => packed.add_product(x, sums),
            Layout::Words(packed) => packed.add_product(x, sums),
        }
    }
}
