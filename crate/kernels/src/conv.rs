//! One-dimensional convolution over [time, channels], and the snake activation that precedes it.
//!
//! Filters of three taps or more go through Winograd's F(4, 4), which makes four outputs of four
//! taps from seven products, not sixteen. A longer filter is cut into groups of four taps. Groups
//! and tiles then have the same stride, so all groups share one transform of the input. Weights
//! are transformed a panel at a time as they are used, since storing them so would double them.

use crate::packed::tile;
use crate::panels::{add_panels, each_chunk};
use crate::simd::{dispatch, multiply_add};
use crate::vectorised;
use crate::{LINE, Line};
use bytemuck::Zeroable;
use pulp::{Simd, WithSimd};

/// sin(π·r) / r as a polynomial in r², highest power first. It is as exact as f32 for |r| ≤ ½.
pub const SINE: [f32; 5] =
    [0.077_220_13, -0.598_045_2, 2.550_031_4, -5.167_707, std::f32::consts::PI];

/// x + sin²(π · frequency · x) · gain in place, with one frequency and gain for each channel.
pub fn snake(x: &mut [f32], frequencies: &[f32], gains: &[f32]) {
    // Adding and subtracting 1.5·2²³ rounds to an integer.
    const ROUND: f32 = 12_582_912.0;
    each_chunk(x, frequencies.len() << 10, |_, rows| {
        vectorised(
            #[inline(always)]
            || {
                for row in rows.chunks_mut(frequencies.len()) {
                    for ((x, frequency), gain) in row.iter_mut().zip(frequencies).zip(gains) {
                        let turns = *x * frequency;
                        let r = turns - ((turns + ROUND) - ROUND);
                        let [a, b, c, d, e] = SINE;
                        let s = r * r;
                        let sine = r * ((((a * s + b) * s + c) * s + d) * s + e);
                        *x += sine * sine * gain;
                    }
                }
            },
        )
    });
}

/// The outputs of a tile, and the taps of a group.
const SPAN: usize = 4;
/// Products a tile: one for each of six points, and one for the point at infinity.
const PRODUCTS: usize = 2 * SPAN - 1;
/// Small points and their reciprocals keep the rounding error low.
const POINTS: [f64; PRODUCTS - 1] = [0.0, 1.0, -1.0, 0.5, -0.5, 2.0];

/// Toom and Cook's three transforms.
struct Transforms {
    input: [[f32; PRODUCTS]; PRODUCTS],
    weight: [[f32; SPAN]; PRODUCTS],
    output: [[f32; PRODUCTS]; SPAN],
}

const TRANSFORMS: Transforms = {
    let mut all = Transforms {
        input: [[0.0; PRODUCTS]; PRODUCTS],
        weight: [[0.0; SPAN]; PRODUCTS],
        output: [[0.0; PRODUCTS]; SPAN],
    };
    let mut product = 0;
    while product < PRODUCTS {
        let point = if product < POINTS.len() { POINTS[product] } else { 0.0 };
        // The polynomial whose roots are the other finite points, and its value at this one.
        let (mut polynomial, mut value, mut other) = ([0.0; PRODUCTS], 1.0, 0);
        polynomial[0] = 1.0;
        while other < POINTS.len() {
            let mut power = if other == product { 0 } else { PRODUCTS };
            value *= if other == product { 1.0 } else { point - POINTS[other] };
            while power > 0 {
                power -= 1;
                let lower = if power > 0 { polynomial[power - 1] } else { 0.0 };
                polynomial[power] = lower - POINTS[other] * polynomial[power];
            }
            other += 1;
        }
        let (mut power, mut raised) = (0, 1.0);
        while power < PRODUCTS {
            all.input[product][power] = polynomial[power] as f32;
            if power < SPAN && product < POINTS.len() {
                all.weight[product][power] = (raised / value) as f32;
                all.output[power][product] = raised as f32;
            }
            (power, raised) = (power + 1, raised * point);
        }
        product += 1;
    }
    all.weight[PRODUCTS - 1][SPAN - 1] = 1.0;
    all.output[SPAN - 1][PRODUCTS - 1] = 1.0;
    all
};

/// A filter [outputs, taps, inputs], stored as panels [taps, inputs, panel width].
#[derive(Clone)]
pub struct PackedFilter {
    panels: Vec<Line>,
    outputs: usize,
    taps: usize,
    inputs: usize,
}

impl PackedFilter {
    /// Packs a row-major filter [outputs, taps, inputs].
    pub fn new(weight: &[f32], taps: usize, inputs: usize) -> Self {
        let (depth, width) = (taps * inputs, dispatch(PanelWidth));
        let outputs = weight.len() / depth;
        let mut panels =
            vec![Line::default(); (outputs.next_multiple_of(width) * depth).div_ceil(LINE)];
        let values: &mut [f32] = bytemuck::cast_slice_mut(&mut panels);
        for (output, row) in weight.chunks(depth).enumerate() {
            let column = &mut values[output / width * width * depth + output % width..];
            column.iter_mut().step_by(width).zip(row).for_each(|(packed, &value)| *packed = value);
        }
        Self { panels, outputs, taps, inputs }
    }

    /// `sums[t]` += Σ filter[tap] · `x[t + tap · dilation]`, for `x` [time, inputs] and `sums`
    /// [time − dilation · (taps − 1), outputs].
    pub fn add_convolution(&self, x: &[f32], dilation: usize, sums: &mut [f32]) {
        let (rows, reach) = (sums.len() / self.outputs, dilation * (self.taps - 1));
        assert_eq!(x.len(), (rows + reach) * self.inputs, "the convolution's shape");
        // Enough rows to amortise the weights, and few enough to stay in the second-level cache.
        let most = ((1 << 18) / self.inputs).clamp(64, 512);
        let block = rows.div_ceil(rows.div_ceil(most)).next_multiple_of(SPAN * dilation);
        each_chunk(sums, block * self.outputs, |index, sums| {
            let x = &x[index * block * self.inputs..];
            dispatch(Block { filter: self, x, dilation, sums });
        });
    }
}

/// Registers across a panel.
const VECTORS: usize = 2;

/// One input's weights, or one row's sums, for the outputs of a panel.
type Strip<S> = [<S as Simd>::f32s; VECTORS];

struct PanelWidth;

impl WithSimd for PanelWidth {
    type Output = usize;

    fn with_simd<S: Simd>(self, _: S) -> usize {
        VECTORS * S::F32_LANES
    }
}

struct Block<'a> {
    filter: &'a PackedFilter,
    x: &'a [f32],
    dilation: usize,
    sums: &'a mut [f32],
}

impl WithSimd for Block<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { filter, x, dilation, sums } = self;
        let PackedFilter { outputs, taps, inputs, .. } = *filter;
        let (rows, depth) = (sums.len() / outputs, taps * inputs);
        // With few channels or rows, the transforms cost more than they save.
        let is_worth_it = taps >= 3 && inputs >= 16 && rows >= 24;
        let tiles = rows.div_ceil(SPAN * dilation) * dilation;
        let read_tiles = tiles + (taps.div_ceil(SPAN) - 1) * dilation;
        let transformed =
            if is_worth_it { transform_input(x, inputs, dilation, read_tiles) } else { Vec::new() };
        let strips: &[Strip<S>] = bytemuck::cast_slice(&filter.panels).as_chunks().0;
        add_panels(sums, [outputs, VECTORS * S::F32_LANES, depth], |index| {
            let panel = &strips[index * depth..][..depth];
            vectorised(
                #[inline(always)]
                || {
                    let strips = if is_worth_it {
                        winograd(simd, &transformed, panel, [inputs, dilation, tiles])
                    } else {
                        let mut sums = vec![Strip::<S>::zeroed(); rows];
                        for (tap, weights) in panel.chunks(inputs).enumerate() {
                            add_product(simd, &x[tap * dilation * inputs..], weights, &mut sums);
                        }
                        sums
                    };
                    bytemuck::cast_slice(&strips).to_vec()
                },
            )
        });
    }
}

/// The first sample of a tile. Its others follow at the dilation, so the tiles of one stretch of
/// time interleave, and a group of taps is `dilation` tiles on from the last.
#[inline(always)]
fn first_sample(tile: usize, dilation: usize) -> usize {
    tile / dilation * dilation * SPAN + tile % dilation
}

/// [PRODUCTS, tiles, inputs]. Samples past the end of `x` count as zero; they reach no kept output.
#[inline(always)]
fn transform_input(x: &[f32], inputs: usize, dilation: usize, tiles: usize) -> Vec<f32> {
    let (mut transformed, zeros) = (vec![0.0; PRODUCTS * tiles * inputs], vec![0.0; inputs]);
    for tile in 0..tiles {
        let samples: [&[f32]; PRODUCTS] = std::array::from_fn(|offset| {
            let start = (first_sample(tile, dilation) + offset * dilation) * inputs;
            &x.get(start..start + inputs).unwrap_or(&zeros)[..inputs]
        });
        for (product, factors) in TRANSFORMS.input.iter().enumerate() {
            let out = &mut transformed[(product * tiles + tile) * inputs..][..inputs];
            for (channel, out) in out.iter_mut().enumerate() {
                let mut sum = factors[0] * samples[0][channel];
                for offset in 1..PRODUCTS {
                    sum += factors[offset] * samples[offset][channel];
                }
                *out = sum;
            }
        }
    }
    transformed
}

/// One panel's sums, for the `tiles` · SPAN samples of a block.
#[inline(always)]
fn winograd<S: Simd>(
    simd: S,
    transformed: &[f32],
    panel: &[Strip<S>],
    [inputs, dilation, tiles]: [usize; 3],
) -> Vec<Strip<S>> {
    let mut products = vec![Strip::<S>::zeroed(); PRODUCTS * tiles];
    let mut weights = vec![Strip::<S>::zeroed(); inputs];
    for (group, taps) in panel.chunks(SPAN * inputs).enumerate() {
        let planes =
            transformed.chunks(transformed.len() / PRODUCTS).zip(products.chunks_mut(tiles));
        let is_whole = taps.len() == SPAN * inputs;
        // The point at infinity takes only the fourth tap, which filters of 3, 7 and 11 end without.
        let planes = planes.take(if is_whole { PRODUCTS } else { PRODUCTS - 1 });
        for ((plane, sums), factors) in planes.zip(TRANSFORMS.weight) {
            let (mut factors, mut rows) = (factors, [&taps[..inputs]; SPAN]);
            for tap in 1..SPAN {
                match taps.get(tap * inputs..(tap + 1) * inputs) {
                    Some(row) => rows[tap] = row,
                    None => factors[tap] = 0.0,
                }
            }
            for (input, weight) in weights.iter_mut().enumerate() {
                *weight = combine(
                    simd,
                    factors,
                    #[inline(always)]
                    |tap| rows[tap][input],
                );
            }
            add_product(simd, &plane[group * dilation * inputs..], &weights, sums);
        }
    }
    let mut sums = vec![Strip::<S>::zeroed(); SPAN * tiles];
    for tile in 0..tiles {
        let first = first_sample(tile, dilation);
        for (offset, factors) in TRANSFORMS.output.into_iter().enumerate() {
            sums[first + offset * dilation] = combine(
                simd,
                factors,
                #[inline(always)]
                |product| products[product * tiles + tile],
            );
        }
    }
    sums
}

/// Σ factors[i] · strip(i)
#[inline(always)]
fn combine<S: Simd, const N: usize>(
    simd: S,
    factors: [f32; N],
    strip: impl Fn(usize) -> Strip<S>,
) -> Strip<S> {
    let mut sums = strip(0);
    for sum in &mut sums {
        *sum = simd.mul_f32s(simd.splat_f32s(factors[0]), *sum);
    }
    for (index, &factor) in factors.iter().enumerate().skip(1) {
        for (sum, term) in sums.iter_mut().zip(strip(index)) {
            *sum = multiply_add(simd, simd.splat_f32s(factor), term, *sum);
        }
    }
    sums
}

/// `sums` [rows] += `x` [rows, inputs] · `weights` [inputs]
#[inline(always)]
fn add_product<S: Simd>(simd: S, x: &[f32], weights: &[Strip<S>], sums: &mut [Strip<S>]) {
    let mut done = 0;
    // Only AVX-512 has the registers for eight rows.
    if S::F32_LANES == 16 {
        done = add_tiles::<S, 8>(simd, x, weights, sums, done);
    }
    done = add_tiles::<S, 4>(simd, x, weights, sums, done);
    add_tiles::<S, 1>(simd, x, weights, sums, done);
}

/// Does as many whole tiles as fit from row `first` on, and returns the next row.
#[inline(always)]
fn add_tiles<S: Simd, const ROWS: usize>(
    simd: S,
    x: &[f32],
    weights: &[Strip<S>],
    sums: &mut [Strip<S>],
    mut first: usize,
) -> usize {
    for sums in sums[first..].as_chunks_mut::<ROWS>().0 {
        let products = tile::<S, ROWS, VECTORS>(
            simd,
            std::array::from_fn(|row| &x[(first + row) * weights.len()..]),
            weights,
        );
        for (sum, &product) in sums.as_flattened_mut().iter_mut().zip(products.as_flattened()) {
            *sum = simd.add_f32s(*sum, product);
        }
        first += ROWS;
    }
    first
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng};

    #[test]
    fn convolutions_of_any_shape_match_the_definition() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(3);
        for case in 0..80 {
            let [taps, dilation, inputs, outputs] =
                [13, 10, 50, 50].map(|n| rng.random_range(1..n));
            let rows = rng.random_range(1..if case % 8 == 0 { 1400 } else { 70 });
            let mut noise =
                |count| (0..count).map(|_| rng.random::<f32>() - 0.5).collect::<Vec<_>>();
            let x = noise((rows + dilation * (taps - 1)) * inputs);
            let (weight, mut sums) = (noise(outputs * taps * inputs), vec![1.0; rows * outputs]);
            PackedFilter::new(&weight, taps, inputs).add_convolution(&x, dilation, &mut sums);
            for (cell, sum) in sums.iter().enumerate() {
                let filter = weight.chunks(taps * inputs).nth(cell % outputs).unwrap();
                let sample =
                    |at: usize| x[(cell / outputs + at / inputs * dilation) * inputs + at % inputs];
                let exact: f32 = filter.iter().enumerate().map(|(at, w)| w * sample(at)).sum();
                assert!((sum - 1.0 - exact).abs() < 1e-4, "case {case}: {sum} for {exact} + 1");
            }
        }
    }

    #[test]
    fn snake_follows_the_standard_library() {
        for alpha in [-2.5f32, 0.001, 1.0] {
            let x: Vec<f32> = (-2000..2000).map(|step| step as f32 / 250.0).collect();
            let mut y = x.clone();
            snake(&mut y, &[alpha / std::f32::consts::PI], &[1.0 / alpha]);
            for (x, y) in x.into_iter().zip(y) {
                let exact = x + (alpha * x).sin().powi(2) / alpha;
                assert!((y - exact).abs() < 3e-6, "α {alpha}, x {x}");
            }
        }
    }
}
