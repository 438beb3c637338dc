//! Matrix products against a weight that is laid out once, at load, in the order they read it.

use crate::simd::{dispatch, multiply_add};
use crate::{LINE, Line};
use pulp::{Simd, WithSimd};
use std::ops::Range;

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
        let width = dispatch(PanelWidth);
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
        let block = |(x, sums)| dispatch(Product { matrix: self, x, sums, wanted: All });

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

    /// [`Self::add_product`] where it is `wanted` [rows, groups], the outputs being cut into equal
    /// groups. The other sums may or may not be added to.
    pub fn add_wanted(&self, x: &[f32], sums: &mut [f32], wanted: &[bool]) {
        let groups = wanted.len() / (x.len() / self.inputs);
        let wanted = Groups { wanted, groups, size: self.outputs / groups };
        dispatch(Product { matrix: self, x, sums, wanted });
    }
}

/// Which part of a product is computed.
trait Wanted {
    fn any(&self, row: usize, columns: Range<usize>) -> bool;
}

struct All;

impl Wanted for All {
    #[inline(always)]
    fn any(&self, _: usize, _: Range<usize>) -> bool {
        true
    }
}

struct Groups<'a> {
    wanted: &'a [bool],
    groups: usize,
    size: usize,
}

impl Wanted for Groups<'_> {
    #[inline(always)]
    fn any(&self, row: usize, columns: Range<usize>) -> bool {
        let touched = columns.start / self.size..columns.end.div_ceil(self.size);
        self.wanted[row * self.groups..][touched].contains(&true)
    }
}

struct PanelWidth;

impl WithSimd for PanelWidth {
    type Output = usize;

    fn with_simd<S: Simd>(self, _: S) -> usize {
        LINE.max(2 * S::F32_LANES)
    }
}

struct Product<'a, W> {
    matrix: &'a PackedMatrix,
    x: &'a [f32],
    sums: &'a mut [f32],
    wanted: W,
}

impl<W: Wanted> WithSimd for Product<'_, W> {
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

impl<W: Wanted> Product<'_, W> {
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
        if rows == 1 || (used as usize) < self.x.len() / 3 {
            return add_by_rows(simd, self.x, panels, self.sums, [inputs, outputs]);
        }
        let x = |row: usize| &self.x[row * inputs..];
        for (index, panel) in panels.chunks(inputs).enumerate() {
            let columns = index * width..outputs.min((index + 1) * width);
            let mut add_row = |row: usize, products: &[S::f32s; VECTORS]| {
                let sums = &mut self.sums[row * outputs..][columns.clone()];
                add(sums, bytemuck::cast_slice(products));
            };
            let (mut waiting, mut count) = ([0; ROWS], 0);
            for row in (0..rows).filter(|&row| self.wanted.any(row, columns.clone())) {
                waiting[count] = row;
                count = (count + 1) % ROWS;
                if count == 0 {
                    let tile =
                        tile(simd, std::array::from_fn::<_, ROWS, _>(|at| x(waiting[at])), panel);
                    waiting.iter().zip(&tile).for_each(|(&row, products)| add_row(row, products));
                }
            }
            for &row in &waiting[..count] {
                add_row(row, &tile(simd, [x(row)], panel)[0]);
            }
        }
    }
}

/// The product, a row at a time, over only the inputs that are not 0.
#[inline(always)]
fn add_by_rows<S: Simd, const VECTORS: usize>(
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
        // Each weight is read once, so memory sets the pace, and two streams flow faster than one.
        let (terms, width) = (&terms[..count], VECTORS * S::F32_LANES);
        let (half, is_odd) = (outputs.div_ceil(width) / 2, outputs.div_ceil(width) % 2 == 1);
        let panel = |index: usize| &panels[index * inputs..][..inputs];
        for first in 0..half {
            let [a, b] = weighted_sums(simd, terms, [panel(first), panel(half + first)]);
            add(&mut sums[first * width..], bytemuck::cast_slice(&a));
            add(&mut sums[(half + first) * width..], bytemuck::cast_slice(&b));
        }
        if is_odd {
            let [last] = weighted_sums(simd, terms, [panel(2 * half)]);
            add(&mut sums[2 * half * width..], bytemuck::cast_slice(&last));
        }
    }
}

/// For each panel, Σ value · panel[input] over the `terms` (input, value).
#[inline(always)]
fn weighted_sums<S: Simd, const PANELS: usize, const VECTORS: usize>(
    simd: S,
    terms: &[(usize, f32)],
    panels: [&[[S::f32s; VECTORS]]; PANELS],
) -> [[S::f32s; VECTORS]; PANELS] {
    let mut sums = [[simd.splat_f32s(0.0); VECTORS]; PANELS];
    for &(input, value) in terms {
        let value = simd.splat_f32s(value);
        for panel in 0..PANELS {
            let weights = panels[panel][input];
            for vector in 0..VECTORS {
                sums[panel][vector] =
                    multiply_add(simd, value, weights[vector], sums[panel][vector]);
            }
        }
    }
    sums
}

/// The products of `rows`, each of which may run on past its end, with one panel.
#[inline(always)]
pub(crate) fn tile<S: Simd, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    mut rows: [&[f32]; ROWS],
    panel: &[[S::f32s; VECTORS]],
) -> [[S::f32s; VECTORS]; ROWS] {
    let inputs = panel.len();
    for row in &mut rows {
        *row = &row[..inputs];
    }
    let mut sums = [[simd.splat_f32s(0.0); VECTORS]; ROWS];
    for input in 0..inputs {
        let weights = panel[input];
        for row in 0..ROWS {
            let value = simd.splat_f32s(rows[row][input]);
            for vector in 0..VECTORS {
                sums[row][vector] = multiply_add(simd, value, weights[vector], sums[row][vector]);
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
                1..20 => [1, 37, 9 * case],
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

    #[test]
    fn wanted_groups_get_the_whole_products_values_to_the_bit() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(2);
        for _ in 0..60 {
            let [rows, inputs, groups, size] =
                [20, 40, 6, 70].map(|most| rng.random_range(1..most));
            let wanted: Vec<bool> = (0..rows * groups).map(|_| rng.random()).collect();
            let mut draw = |n| (0..n).map(|_| rng.random_range(-1.0..1.0)).collect::<Vec<f32>>();
            let (x, matrix) =
                (draw(rows * inputs), PackedMatrix::new(&draw(groups * size * inputs), inputs));
            let mut whole = draw(rows * groups * size);
            let mut part = whole.clone();
            matrix.add_product(&x, &mut whole);
            matrix.add_wanted(&x, &mut part, &wanted);
            for ((part, whole), wanted) in part.chunks(size).zip(whole.chunks(size)).zip(wanted) {
                assert!(!wanted || part == whole);
            }
        }
    }
}
