//! Matrix products against a weight that is laid out once, at load, in the order they read it.

use crate::{LINE, Line};
use pulp::{Arch, Simd, WithSimd};

/// Rows of input that pass over the weights together: enough to amortise reading the weights,
/// few enough to stay in the second-level cache.
const ROW_BLOCK: usize = 192;

/// A weight [outputs, inputs], stored as panels [inputs, panel width] of neighbouring outputs.
#[derive(Clone)]
pub struct PackedMatrix {
    panels: Vec<Line>,
    inputs: usize,
    outputs: usize,
}

impl PackedMatrix {
    /// Packs a row-major weight [outputs, inputs].
    pub fn new(weight: &[f32], inputs: usize) -> Self {
        let outputs = weight.len() / inputs;
        let width = Arch::new().dispatch(PanelWidth);
        let mut panels = vec![Line::default(); outputs.next_multiple_of(width) * inputs / LINE];
        let values: &mut [f32] = bytemuck::cast_slice_mut(&mut panels);
        for (panel, rows) in values.chunks_mut(width * inputs).zip(weight.chunks(width * inputs)) {
            for (column, row) in rows.chunks(inputs).enumerate() {
                for (packed, &value) in panel[column..].iter_mut().step_by(width).zip(row) {
                    *packed = value;
                }
            }
        }
        Self { panels, inputs, outputs }
    }

    /// The length of a row of the product.
    pub fn outputs(&self) -> usize {
        self.outputs
    }

    /// `sums` [rows, outputs] += `x` [rows, inputs] · weightᵀ.
    ///
    /// Each row's result is the same to the bit whatever other rows come with it.
    pub fn add_product(&self, x: &[f32], sums: &mut [f32]) {
        let rows = x.len() / self.inputs;
        assert_eq!(sums.len(), rows * self.outputs, "the product's shape");
        let block = |(x, sums)| Arch::new().dispatch(Product { matrix: self, x, sums });

        #[cfg(feature = "threads")]
        if rows * self.inputs * self.outputs > 1 << 23 {
            use rayon::prelude::*;
            let share = rows.div_ceil(rayon::current_num_threads()).min(ROW_BLOCK);
            let sums = sums.par_chunks_mut(share * self.outputs);
            return x.par_chunks(share * self.inputs).zip(sums).for_each(block);
        }
        let sums = sums.chunks_mut(ROW_BLOCK * self.outputs);
        x.chunks(ROW_BLOCK * self.inputs).zip(sums).for_each(block);
    }
}

struct PanelWidth;

impl WithSimd for PanelWidth {
    type Output = usize;

    fn with_simd<S: Simd>(self, _: S) -> usize {
        LINE.max(2 * S::F32_LANES)
    }
}

struct Product<'a> {
    matrix: &'a PackedMatrix,
    x: &'a [f32],
    sums: &'a mut [f32],
}

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        // As many accumulators as leave registers for a panel's row and one input.
        match S::F32_LANES {
            16 => self.run::<S, 8, 2>(simd),
            8 => self.run::<S, 4, 2>(simd),
            4 => self.run::<S, 2, 4>(simd),
            _ => self.run::<S, 1, LINE>(simd),
        }
    }
}

impl Product<'_> {
    /// Covers the product with tiles of `ROWS` rows by one panel of `VECTORS` registers.
    #[inline(always)]
    fn run<S: Simd, const ROWS: usize, const VECTORS: usize>(self, simd: S) {
        let PackedMatrix { ref panels, inputs, outputs } = *self.matrix;
        let width = VECTORS * S::F32_LANES;
        let vectors: &[S::f32s] = bytemuck::cast_slice(panels);
        let rows = self.x.len() / inputs;
        let panels = vectors.as_chunks::<VECTORS>().0;
        // After a ReLU most inputs are 0, and their weights need not even be read.
        let used = self.x.iter().fold(0u32, |count, &value| count + u32::from(value != 0.0));
        if (used as usize) < self.x.len() / 3 {
            return add_sparse(simd, self.x, panels, self.sums, [inputs, outputs]);
        }
        let tiled = rows - rows % ROWS;
        for (index, panel) in panels.chunks(inputs).enumerate() {
            let first = index * width;
            let columns = width.min(outputs - first);
            for row in (0..tiled).step_by(ROWS) {
                let tile = tile::<S, ROWS, VECTORS>(simd, &self.x[row * inputs..], panel);
                for (offset, products) in tile.iter().enumerate() {
                    let start = (row + offset) * outputs + first;
                    add(&mut self.sums[start..start + columns], bytemuck::cast_slice(products));
                }
            }
            for row in tiled..rows {
                let [products] = tile::<S, 1, VECTORS>(simd, &self.x[row * inputs..], panel);
                let start = row * outputs + first;
                add(&mut self.sums[start..start + columns], bytemuck::cast_slice(&products));
            }
        }
    }
}

/// The product, a row at a time, over only the inputs that are not 0.
#[inline(always)]
fn add_sparse<S: Simd, const VECTORS: usize>(
    simd: S,
    x: &[f32],
    panels: &[[S::f32s; VECTORS]],
    sums: &mut [f32],
    [inputs, outputs]: [usize; 2],
) {
    let mut terms = vec![(0, 0.0); inputs];
    for (row, sums) in x.chunks(inputs).zip(sums.chunks_mut(outputs)) {
        let mut count = 0;
        for (input, &value) in row.iter().enumerate() {
            terms[count] = (input, value);
            count += usize::from(value != 0.0);
        }
        for (panel, sums) in panels.chunks(inputs).zip(sums.chunks_mut(VECTORS * S::F32_LANES)) {
            let mut products = [simd.splat_f32s(0.0); VECTORS];
            for &(input, value) in &terms[..count] {
                let (value, weights) = (simd.splat_f32s(value), panel[input]);
                for vector in 0..VECTORS {
                    products[vector] =
                        simd.mul_add_e_f32s(value, weights[vector], products[vector]);
                }
            }
            add(sums, bytemuck::cast_slice(&products));
        }
    }
}

#[inline(always)]
pub(crate) fn tile<S: Simd, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    x: &[f32],
    panel: &[[S::f32s; VECTORS]],
) -> [[S::f32s; VECTORS]; ROWS] {
    let inputs = panel.len();
    let mut rows = [&x[..inputs]; ROWS];
    for row in 1..ROWS {
        rows[row] = &x[row * inputs..][..inputs];
    }
    let mut sums = [[simd.splat_f32s(0.0); VECTORS]; ROWS];
    for input in 0..inputs {
        let weights = panel[input];
        for row in 0..ROWS {
            let value = simd.splat_f32s(rows[row][input]);
            for vector in 0..VECTORS {
                sums[row][vector] = simd.mul_add_e_f32s(value, weights[vector], sums[row][vector]);
            }
        }
    }
    sums
}

#[inline(always)]
fn add(sums: &mut [f32], terms: &[f32]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += term;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng};

    #[test]
    fn products_of_any_shape_match_the_definition() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for case in 0..60 {
            let [rows, inputs, outputs] = match case {
                0 => [401, 130, 170],
                _ => [20, 70, 70].map(|most| rng.random_range(1..most)),
            };
            let mut draw = |n| (0..n).map(|_| rng.random_range(-1.0..1.0)).collect::<Vec<f32>>();
            let (x, weight, start) =
                (draw(rows * inputs), draw(outputs * inputs), draw(rows * outputs));
            let x: Vec<f32> =
                x.iter().map(|&x| if case % 2 == 1 && x < 0.7 { 0.0 } else { x }).collect();
            let mut sums = start.clone();
            PackedMatrix::new(&weight, inputs).add_product(&x, &mut sums);
            for (cell, sum) in sums.iter().enumerate() {
                let (row, output) = (cell / outputs, cell % outputs);
                let terms = (0..inputs).map(|i| x[row * inputs + i] * weight[output * inputs + i]);
                assert!((sum - start[cell] - terms.sum::<f32>()).abs() < 1e-4);
            }
        }
    }
}
