//! Normalisation and the activations.

use super::{buffer, compute, spread, vector_size};
use burn::tensor::Tensor as BurnTensor;
use burn_cubecl::cubecl::{self, calculate_cube_count_elemwise, prelude::*};
use spyhop_kernels::conv::SINE;

/// The threads that share a row's sums.
const ROW_THREADS: usize = 32;

/// As [`spyhop_kernels::norm::normalise`].
pub fn normalise(
    x: BurnTensor<3>,
    gain: BurnTensor<1>,
    centre: bool,
    epsilon: f32,
) -> BurnTensor<3> {
    let shape @ [batch, tokens, width] = x.dims();
    let (rows, lanes) = (batch * tokens, vector_size(&[width]));
    compute(x, shape, |client, x, out| {
        let group = CubeDim::new_1d(ROW_THREADS as u32);
        let count = calculate_cube_count_elemwise(client, rows * ROW_THREADS, group);
        let gain = buffer(gain);
        normalise_row::launch(
            client,
            count,
            group,
            lanes,
            x,
            gain,
            out,
            rows,
            width / lanes,
            epsilon,
            centre,
        );
    })
}

/// Each workgroup takes one row, of `columns` vectors.
#[cube(launch)]
fn normalise_row<N: Size>(
    x: &[Vector<f32, N>],
    gain: &[Vector<f32, N>],
    out: &mut [Vector<f32, N>],
    rows: usize,
    columns: usize,
    epsilon: f32,
    #[comptime] centre: bool,
) {
    // Every thread must reach the barriers, so a spare workgroup reads the last row.
    let first = CUBE_POS.min(rows - 1) * columns;
    let width = (columns * N::value()) as f32;
    let mut mean = Vector::<f32, N>::new(0.0f32);
    if centre {
        let mut sums = Vector::<f32, N>::new(0.0f32);
        for column in range_stepped(UNIT_POS as usize, columns, ROW_THREADS) {
            sums += x[first + column];
        }
        mean = Vector::new(group_sum(sums.vector_sum()) / width);
    }
    let mut squares = Vector::<f32, N>::new(0.0f32);
    for column in range_stepped(UNIT_POS as usize, columns, ROW_THREADS) {
        let gap = x[first + column] - mean;
        squares += gap * gap;
    }
    let scale = Vector::new(1.0f32 / (group_sum(squares.vector_sum()) / width + epsilon).sqrt());
    if CUBE_POS < rows {
        for column in range_stepped(UNIT_POS as usize, columns, ROW_THREADS) {
            out[first + column] = (x[first + column] - mean) * scale * gain[column];
        }
    }
}

/// The sum of one term from each thread of the workgroup.
#[cube]
fn group_sum(term: f32) -> f32 {
    let mut terms = Shared::<[f32]>::new_slice(ROW_THREADS);
    terms[UNIT_POS as usize] = term;
    sync_cube();
    let mut sum = 0.0f32;
    for thread in 0..ROW_THREADS {
        sum += terms[thread];
    }
    sync_cube();
    sum
}

/// As [`spyhop_kernels::activation::gated_gelu`].
pub fn gated_gelu(x: BurnTensor<3>) -> BurnTensor<3> {
    let [batch, tokens, width] = x.dims();
    let lanes = vector_size(&[width / 2]);
    let columns = width / 2 / lanes;
    compute(x, [batch, tokens, width / 2], |client, x, out| {
        let (count, group) = spread(client, batch * tokens * columns);
        gate::launch(client, count, group, lanes, x, out, batch * tokens * columns, columns);
    })
}

#[cube(launch)]
fn gate<N: Size>(x: &[Vector<f32, N>], out: &mut [Vector<f32, N>], cells: usize, columns: usize) {
    if ABSOLUTE_POS < cells {
        let signal = ABSOLUTE_POS + ABSOLUTE_POS / columns * columns;
        let gate = x[signal + columns];
        let twice_u =
            gate * (gate * gate * Vector::new(0.071_354_82f32) + Vector::new(1.595_769_2f32));
        // Shaders need not support infinities.
        let odds = (-twice_u).min(Vector::new(80.0f32)).exp();
        out[ABSOLUTE_POS] = x[signal] * gate / (Vector::new(1.0f32) + odds);
    }
}

/// As [`spyhop_kernels::conv::snake`].
pub fn snake(x: BurnTensor<3>, frequencies: BurnTensor<3>, gains: BurnTensor<3>) -> BurnTensor<3> {
    let shape @ [batch, length, channels] = x.dims();
    let lanes = vector_size(&[channels]);
    let (cells, columns) = (batch * length * channels / lanes, channels / lanes);
    compute(x, shape, |client, x, out| {
        let (count, group) = spread(client, cells);
        let [frequencies, gains] = [frequencies, gains].map(buffer);
        wind::launch(client, count, group, lanes, x, frequencies, gains, out, cells, columns);
    })
}

#[cube(launch)]
#[allow(clippy::needless_range_loop, reason = "a shader unrolls only a range")]
fn wind<N: Size>(
    x: &[Vector<f32, N>],
    frequencies: &[Vector<f32, N>],
    gains: &[Vector<f32, N>],
    out: &mut [Vector<f32, N>],
    cells: usize,
    columns: usize,
) {
    if ABSOLUTE_POS < cells {
        let turns = x[ABSOLUTE_POS] * frequencies[ABSOLUTE_POS % columns];
        let r = turns - (turns + Vector::new(0.5f32)).floor();
        let mut series = Vector::<f32, N>::new(0.0f32);
        #[unroll]
        for term in 0..comptime![SINE.len()] {
            series = series * (r * r) + Vector::new(comptime![SINE[term]]);
        }
        let sine = r * series;
        out[ABSOLUTE_POS] = x[ABSOLUTE_POS] + sine * sine * gains[ABSOLUTE_POS % columns];
    }
}
