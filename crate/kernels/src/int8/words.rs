//! Products of 8-bit weights with inputs that are rounded to 16 bits, a row at a time.
//!
//! WebAssembly's only portable dot product takes 16 bits anyway, and the outliers in a transformer's
//! activations then cost little.

use super::{Quantised, round};
use crate::panels::add_panels;
use bytemuck::{Pod, Zeroable, cast};

/// Registers across a panel.
const VECTORS: usize = 2;
/// Rows of input that pass over the weights together, as in [`crate::packed`].
const ROW_BLOCK: usize = 128;

/// A [`Quantised`] weight, stored as panels [pairs of inputs, panel width, 2].
#[derive(Clone)]
pub struct ByWords {
    panels: Vec<[i8; 2]>,
    scales: Vec<f32>,
    inputs: usize,
    set: Set,
}

impl ByWords {
    /// Packs a weight for this machine's registers.
    pub fn new(weight: &Quantised) -> Self {
        Self::for_set(weight, Set::best())
    }

    fn for_set(weight: &Quantised, set: Set) -> Self {
        let (outputs, width) = (weight.scales.len(), VECTORS * set.lanes());
        let inputs = weight.values.len() / outputs;
        let mut panels = vec![[0; 2]; outputs.next_multiple_of(width) * inputs.div_ceil(2)];
        let groups = weight.values.chunks(width * inputs);
        for (panel, rows) in panels.chunks_mut(width * inputs.div_ceil(2)).zip(groups) {
            for (column, row) in rows.chunks(inputs).enumerate() {
                let (whole, odd) = row.as_chunks::<2>();
                let row = whole.iter().copied().chain(odd.iter().map(|&last| [last, 0]));
                row.enumerate().for_each(|(index, pair)| panel[index * width + column] = pair);
            }
        }
        Self { panels, scales: weight.scales.clone(), inputs, set }
    }

    fn outputs(&self) -> usize {
        self.scales.len()
    }

    /// The sums of integers are exact, so every instruction set gives the same result to the bit.
    pub fn add_product(&self, x: &[f32], sums: &mut [f32]) {
        let blocks = sums.chunks_mut(ROW_BLOCK * self.outputs());
        for (x, sums) in x.chunks(ROW_BLOCK * self.inputs).zip(blocks) {
            // As many accumulators as leave registers for a panel's row and one input.
            match self.set {
                #[cfg(target_arch = "x86_64")]
                Set::Avx512(simd) => self.add_block::<_, 8>(simd, x, sums),
                #[cfg(target_arch = "x86_64")]
                Set::Avx2(simd) => self.add_block::<_, 4>(simd, x, sums),
                Set::Baseline => self.add_block::<_, 4>(Baseline, x, sums),
            }
        }
    }

    fn add_block<D: Dot, const ROWS: usize>(&self, simd: D, x: &[f32], sums: &mut [f32]) {
        let (pairs, width) = (self.inputs.div_ceil(2), VECTORS * self.set.lanes());
        let (tiles, row_scales) = simd.enter(
            #[inline(always)]
            || round_rows::<ROWS>(x, self.inputs),
        );
        add_panels(sums, [self.outputs(), width, self.inputs], |index| {
            simd.enter(
                #[inline(always)]
                || {
                    // Widening a panel once serves every row, from the first-level cache.
                    let narrow =
                        self.panels[index * width * pairs..][..width * pairs].as_flattened();
                    let mut wide = vec![[D::Register::zeroed(); VECTORS]; pairs];
                    let levels: &mut [i16] = bytemuck::cast_slice_mut(&mut wide);
                    levels.iter_mut().zip(narrow).for_each(|(wide, &level)| *wide = level.into());

                    let mut totals = Vec::with_capacity(tiles.len() / pairs);
                    for rows in tiles.chunks(pairs) {
                        totals.push(tile(simd, rows, &wide));
                    }
                    let totals: &[i32] = bytemuck::cast_slice(totals.as_flattened());
                    let mut products = vec![0.0; totals.len()];
                    let rows = products.chunks_mut(width).zip(totals.chunks(width));
                    for ((products, totals), row_scale) in rows.zip(&row_scales) {
                        let terms = totals.iter().zip(&self.scales[index * width..]);
                        for (product, (&total, scale)) in products.iter_mut().zip(terms) {
                            *product = total as f32 * (scale * row_scale);
                        }
                    }
                    products
                },
            )
        });
    }
}

/// `x` as [tiles, pairs, ROWS] pairs of 16-bit levels, and each row's scale.
#[inline(always)]
fn round_rows<const ROWS: usize>(x: &[f32], inputs: usize) -> (Vec<[i32; ROWS]>, Vec<f32>) {
    // The greatest level at which no sum can overflow.
    let top = (i32::MAX as usize / 128 / inputs).min(i16::MAX as usize) as f32;
    let (pairs, rows) = (inputs.div_ceil(2), x.len() / inputs);
    let mut tiles = vec![[0; ROWS]; rows.div_ceil(ROWS) * pairs];
    let (mut levels, mut scales) = (vec![0i32; pairs], Vec::with_capacity(rows));
    for (index, row) in x.chunks(inputs).enumerate() {
        scales.push(round(row, top, bytemuck::cast_slice_mut(&mut levels), |level| level as i16));
        for (slot, &pair) in tiles[index / ROWS * pairs..].iter_mut().zip(&levels) {
            slot[index % ROWS] = pair;
        }
    }
    (tiles, scales)
}

#[inline(always)]
fn tile<D: Dot, const ROWS: usize>(
    simd: D,
    rows: &[[i32; ROWS]],
    panel: &[[D::Register; VECTORS]],
) -> [[D::Register; VECTORS]; ROWS] {
    let mut sums = [[D::Register::zeroed(); VECTORS]; ROWS];
    for (pairs, weights) in rows.iter().zip(panel) {
        for row in 0..ROWS {
            for vector in 0..VECTORS {
                sums[row][vector] = simd.add_dot(sums[row][vector], pairs[row], weights[vector]);
            }
        }
    }
    sums
}

/// The instruction sets that have a kernel.
#[derive(Clone, Copy)]
enum Set {
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    Baseline,
}

impl Set {
    /// Those that this machine has, the best first.
    fn available() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        let wide =
            [pulp::x86::V4::try_new().map(Self::Avx512), pulp::x86::V3::try_new().map(Self::Avx2)];
        #[cfg(not(target_arch = "x86_64"))]
        let wide = [None];
        wide.into_iter().flatten().chain([Self::Baseline])
    }

    fn best() -> Self {
        Self::available().next().expect("the baseline is always there")
    }

    /// The 32-bit sums in a register.
    fn lanes(self) -> usize {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => 16,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => 8,
            Self::Baseline => 4,
        }
    }
}

/// The one instruction that `pulp::Simd` lacks.
trait Dot: Copy + Sync {
    type Register: Pod;

    /// Adds to each 32-bit lane the dot product of its two 16-bit `weights` with those of `pair`.
    fn add_dot(self, sums: Self::Register, pair: i32, weights: Self::Register) -> Self::Register;

    /// Compiles `work` for this instruction set.
    fn enter<R>(self, work: impl FnOnce() -> R) -> R;
}

#[cfg(target_arch = "x86_64")]
macro_rules! x86_dot {
    ($set:ident, $register:ident, $splat:ident, $dot:ident) => {
        impl Dot for pulp::x86::$set {
            type Register = pulp::$register;

            #[inline(always)]
            fn add_dot(
                self,
                sums: pulp::$register,
                pair: i32,
                weights: pulp::$register,
            ) -> pulp::$register {
                pulp::Simd::add_i32s(self, sums, self.$dot(cast(self.$splat(pair)), cast(weights)))
            }

            #[inline(always)]
            fn enter<R>(self, work: impl FnOnce() -> R) -> R {
                self.vectorize(work)
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
x86_dot!(V4, i32x16, splat_i32x16, multiply_wrapping_add_adjacent_i16x32);
#[cfg(target_arch = "x86_64")]
x86_dot!(V3, i32x8, splat_i32x8, multiply_wrapping_add_adjacent_i16x16);

/// WebAssembly's SIMD, or elsewhere whatever the compiler makes of four lanes.
#[derive(Clone, Copy)]
struct Baseline;

impl Dot for Baseline {
    #[cfg(target_feature = "simd128")]
    type Register = std::arch::wasm32::v128;
    #[cfg(not(target_feature = "simd128"))]
    type Register = [i32; 4];

    #[inline(always)]
    fn add_dot(self, sums: Self::Register, pair: i32, weights: Self::Register) -> Self::Register {
        #[cfg(target_feature = "simd128")]
        {
            use std::arch::wasm32::{i32x4_add, i32x4_dot_i16x8, i32x4_splat};
            i32x4_add(sums, i32x4_dot_i16x8(cast(i32x4_splat(pair)), weights))
        }
        #[cfg(not(target_feature = "simd128"))]
        std::array::from_fn(|lane| {
            let [[a, b], [c, d]] = [pair, weights[lane]].map(cast::<i32, [i16; 2]>);
            sums[lane] + i32::from(a) * i32::from(c) + i32::from(b) * i32::from(d)
        })
    }

    #[inline(always)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng};

    /// The product under every instruction set, which must agree.
    fn product(weight: &Quantised, x: &[f32], cells: usize) -> Vec<f32> {
        let under = |set| {
            let mut sums = vec![1.0; cells];
            ByWords::for_set(weight, set).add_product(x, &mut sums);
            sums
        };
        let best = under(Set::best());
        assert!(Set::available().all(|set| under(set) == best));
        best
    }

    #[test]
    fn products_of_any_shape_match_the_rounded_weights() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(2);
        let odd_shapes = (0..30).map(|case| [1 + case % 11, 1 + case * 3, 70 - case * 2]);
        for [rows, inputs, outputs] in odd_shapes.chain([[300, 200, 180]]) {
            let mut draw = |n| (0..n).map(|_| rng.random_range(-1.0..1.0)).collect::<Vec<f32>>();
            let (x, weight) = (draw(rows * inputs), draw(outputs * inputs));
            let rounded = Quantised::new(&weight, inputs);
            let value = |at: usize| f32::from(rounded.values[at]) * rounded.scales[at / inputs];
            assert!(weight.iter().enumerate().all(|(at, exact)| (value(at) - exact).abs() < 0.004));
            for (cell, sum) in product(&rounded, &x, rows * outputs).iter().enumerate() {
                let term = |i| x[cell / outputs * inputs + i] * value(cell % outputs * inputs + i);
                assert!((sum - 1.0 - (0..inputs).map(term).sum::<f32>()).abs() < 5e-4);
            }
        }
    }

    #[test]
    fn the_greatest_sums_do_not_overflow_and_zeros_stay_zero() {
        let x = [vec![-3.0; 8192], vec![0.0; 8192]].concat();
        let sums = product(&Quantised::new(&x, 8192), &x, 4);
        assert!((sums[0] / (9.0 * 8192.0 + 1.0) - 1.0).abs() < 1e-5);
        assert_eq!(sums[1..], [1.0; 3]);
    }
}
