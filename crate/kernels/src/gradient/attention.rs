//! Attention over whole rows of tokens, with its backward pass.
//!
//! Scores are held as [keys, queries], so that a softmax runs down the lanes and never across them.

use super::share;
use crate::attention::add_scaled;
use crate::simd::dispatch;
use crate::{LINE, Line};
use bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Simd, WithSimd};

/// Keys are padded to a multiple of this, the most rows in a tile.
const TILE: usize = 8;

/// The batch is one sequence cut into rows. A row attends to itself and to `earlier` rows before it.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Sizes {
    pub batch: usize,
    pub tokens: usize,
    pub heads: usize,
    pub head_width: usize,
    pub earlier: usize,
}

impl Sizes {
    fn keys(self) -> usize {
        (self.earlier + 1) * self.tokens
    }

    /// The lines across a row's queries, and across a head's channels.
    fn lines(self) -> [usize; 2] {
        [self.tokens, self.head_width].map(|count| count.div_ceil(LINE))
    }

    /// The lines of one row's scores in one head.
    fn score_lines(self) -> usize {
        self.keys().next_multiple_of(TILE) * self.lines()[0]
    }

    /// Group `part` of a head's width from each token of `values`, scaled, as [tokens, lines]. The
    /// earlier rows of the first come before it as zeros, and a tile of zeros follows the last.
    #[inline(always)]
    fn gather(self, values: &[f32], part: usize, scale: f32) -> Vec<Line> {
        let (lines, count) = (self.lines()[1], self.batch * self.tokens);
        let mut gathered = vec![Line::default(); (self.keys() + count + TILE) * lines];
        let rows = cast_slice_mut::<_, f32>(&mut gathered).chunks_mut(lines * LINE);
        for (row, token) in
            rows.skip(self.earlier * self.tokens).zip(values.chunks(values.len() / count))
        {
            let channels = &token[part * self.head_width..][..self.head_width];
            row.iter_mut().zip(channels).for_each(|(to, from)| *to = from * scale);
        }
        gathered
    }

    /// The inverse of [`Self::gather`].
    #[inline(always)]
    fn scatter(self, gathered: &[Line], part: usize, scale: f32, values: &mut [f32]) {
        let rows = cast_slice::<_, f32>(gathered).chunks(self.lines()[1] * LINE);
        let tokens = values.chunks_mut(values.len() / (self.batch * self.tokens));
        for (row, token) in rows.skip(self.earlier * self.tokens).zip(tokens) {
            let channels = &mut token[part * self.head_width..][..self.head_width];
            channels.iter_mut().zip(row).for_each(|(to, from)| *to = from * scale);
        }
    }
}

/// A forward pass's attention weights, kept for the backward pass.
pub struct Attention {
    sizes: Sizes,
    /// [heads, batch, padded keys, lines of queries]
    weights: Vec<Line>,
}

impl Attention {
    /// Mixes `qkv` [batch, tokens, 3 · width] into [batch, tokens, width]. Scores get `bias`
    /// [heads, tokens, keys] and `mask` [batch, keys], which may be empty.
    pub fn forward(sizes: Sizes, qkv: &[f32], bias: &[f32], mask: &[f32]) -> (Self, Vec<f32>) {
        dispatch(Forward { sizes, qkv, bias, mask })
    }

    /// The slopes of `qkv` and of the bias, from those of the result.
    pub fn backward(&self, qkv: &[f32], slopes: &[f32]) -> [Vec<f32>; 2] {
        dispatch(Backward { pass: self, qkv, slopes })
    }
}

struct Forward<'a> {
    sizes: Sizes,
    qkv: &'a [f32],
    bias: &'a [f32],
    mask: &'a [f32],
}

impl WithSimd for Forward<'_> {
    type Output = (Attention, Vec<f32>);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self { sizes, qkv, bias, mask } = self;
        let Sizes { batch, tokens, heads, head_width, earlier } = sizes;
        let ([across, along], keys) = (sizes.lines(), sizes.keys());
        let mut weights = Vec::with_capacity(heads * batch * sizes.score_lines());
        let mut mixed = vec![0.0; qkv.len() / 3];
        let mut turned = vec![Line::default(); along * LINE * across];
        for head in 0..heads {
            let queries = sizes.gather(qkv, head, (head_width as f32).sqrt().recip());
            let [k, v] = [1, 2].map(|part| sizes.gather(qkv, part * heads + head, 1.0));
            let mut out = vec![Line::default(); queries.len()];
            let mut start = vec![Line::default(); sizes.score_lines()];
            let bias = &bias[head * tokens * keys..];
            transpose(bias, keys, [tokens, keys], cast_slice_mut(&mut start), across * LINE);
            for row in 0..batch {
                let [first, own] = [row, row + earlier].map(|row| row * tokens * along);
                weights.extend_from_slice(&start);
                let scores = &mut weights[(head * batch + row) * start.len()..];
                for (lines, hidden) in
                    scores.chunks_mut(across).zip(mask.iter().skip(row * keys).take(keys))
                {
                    cast_slice_mut::<_, f32>(lines).iter_mut().for_each(|score| *score += hidden);
                }
                turn(&queries[own..], [tokens, head_width], &mut turned);
                add_product::<S, false>(
                    simd,
                    scores,
                    &k[first..],
                    along,
                    &turned[..head_width * across],
                    across,
                );
                softmax(scores, keys, across);
                turned.fill(Line::default());
                add_product::<S, true>(
                    simd,
                    &mut turned,
                    &v[first..],
                    along,
                    &scores[..keys * across],
                    across,
                );
                turn(&turned, [head_width, tokens], &mut out[own..]);
            }
            sizes.scatter(&out, head, 1.0, &mut mixed);
        }
        (Attention { sizes, weights }, mixed)
    }
}

struct Backward<'a> {
    pass: &'a Attention,
    qkv: &'a [f32],
    slopes: &'a [f32],
}

impl WithSimd for Backward<'_> {
    type Output = [Vec<f32>; 2];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self { pass: &Attention { sizes, ref weights }, qkv, slopes } = self;
        let Sizes { batch, tokens, heads, head_width, earlier } = sizes;
        let ([across, along], keys) = (sizes.lines(), sizes.keys());
        let (scale, padded) = ((head_width as f32).sqrt().recip(), keys.next_multiple_of(TILE));
        let (mut of_qkv, mut of_bias) = (vec![0.0; qkv.len()], vec![0.0; heads * tokens * keys]);
        let mut turned = vec![Line::default(); along * LINE * across];
        let mut of_scores = vec![Line::default(); sizes.score_lines()];
        for (head, weights) in weights.chunks(batch * of_scores.len()).enumerate() {
            let (queries, of_out) =
                (sizes.gather(qkv, head, scale), sizes.gather(slopes, head, 1.0));
            let [k, v] = [1, 2].map(|part| sizes.gather(qkv, part * heads + head, 1.0));
            let [mut of_q, mut of_k, mut of_v] = [(); 3].map(|()| vec![Line::default(); k.len()]);
            let mut total = vec![Line::default(); of_scores.len()];
            for (row, weights) in weights.chunks(total.len()).enumerate() {
                let [first, own] = [row, row + earlier].map(|row| row * tokens * along);
                turned.fill(Line::default());
                turn(&of_out[own..], [tokens, head_width], &mut turned);
                of_scores.fill(Line::default());
                add_product::<S, false>(
                    simd,
                    &mut of_scores,
                    &v[first..],
                    along,
                    &turned[..head_width * across],
                    across,
                );
                through_softmax(weights, &mut of_scores, across);
                total
                    .iter_mut()
                    .zip(&of_scores)
                    .for_each(|(sum, line)| add_scaled(simd, sum, 1.0, line));

                let (seen, asking) = (first..first + padded * along, own..own + tokens * along);
                add_product::<S, false>(
                    simd,
                    &mut of_v[seen.clone()],
                    weights,
                    across,
                    &of_out[asking.clone()],
                    along,
                );
                add_product::<S, false>(
                    simd,
                    &mut of_k[seen],
                    &of_scores,
                    across,
                    &queries[asking],
                    along,
                );
                turned.fill(Line::default());
                add_product::<S, true>(
                    simd,
                    &mut turned,
                    &k[first..],
                    along,
                    &of_scores[..keys * across],
                    across,
                );
                turn(&turned, [head_width, tokens], &mut of_q[own..]);
            }
            for (part, (gathered, scale)) in
                [(of_q, scale), (of_k, 1.0), (of_v, 1.0)].into_iter().enumerate()
            {
                sizes.scatter(&gathered, part * heads + head, scale, &mut of_qkv);
            }
            let of_bias = &mut of_bias[head * tokens * keys..];
            transpose(cast_slice(&total), across * LINE, [keys, tokens], of_bias, keys);
        }
        [of_qkv, of_bias]
    }
}

/// Transposes a matrix of this shape, between two whose rows are whole lines.
#[inline(always)]
fn turn(from: &[Line], [rows, columns]: [usize; 2], to: &mut [Line]) {
    let [from_stride, to_stride] = [columns, rows].map(|count| count.next_multiple_of(LINE));
    transpose(cast_slice(from), from_stride, [rows, columns], cast_slice_mut(to), to_stride);
}

#[inline(always)]
fn transpose(
    from: &[f32],
    from_stride: usize,
    [rows, columns]: [usize; 2],
    to: &mut [f32],
    to_stride: usize,
) {
    for row in 0..rows {
        for (column, &value) in from[row * from_stride..][..columns].iter().enumerate() {
            to[column * to_stride + row] = value;
        }
    }
}

/// Down each column of `scores` [padded keys, lines]. The padding gets no weight.
#[inline(always)]
fn softmax(scores: &mut [Line], keys: usize, lines: usize) {
    let (scores, padding) = scores.split_at_mut(keys * lines);
    padding.fill(Line::default());
    for column in 0..lines {
        let (mut peaks, mut totals) = (scores[column].0, [0.0; LINE]);
        for key in 0..keys {
            let line = scores[key * lines + column].0;
            for at in 0..LINE {
                peaks[at] = if peaks[at] < line[at] { line[at] } else { peaks[at] };
            }
        }
        for key in 0..keys {
            let line = &mut scores[key * lines + column].0;
            for at in 0..LINE {
                line[at] = share(line[at] - peaks[at]);
                totals[at] += line[at];
            }
        }
        for total in &mut totals {
            *total = total.recip();
        }
        for key in 0..keys {
            for (weight, scale) in scores[key * lines + column].0.iter_mut().zip(totals) {
                *weight *= scale;
            }
        }
    }
}

/// Turns the slopes of a softmax's `weights` into those of its scores.
#[inline(always)]
fn through_softmax(weights: &[Line], slopes: &mut [Line], lines: usize) {
    for column in 0..lines {
        let mut means = [0.0; LINE];
        for cell in (column..weights.len()).step_by(lines) {
            let (weight, slope) = (weights[cell].0, slopes[cell].0);
            for at in 0..LINE {
                means[at] += weight[at] * slope[at];
            }
        }
        for cell in (column..weights.len()).step_by(lines) {
            let (weight, slope) = (weights[cell].0, &mut slopes[cell].0);
            for at in 0..LINE {
                slope[at] = weight[at] * (slope[at] - means[at]);
            }
        }
    }
}

/// `sums` [rows, lines] += `left` · `right` [depth, lines]. The rows of `left`, or with `TURNED` its
/// columns, are `stride` lines apart.
#[inline(always)]
fn add_product<S: Simd, const TURNED: bool>(
    simd: S,
    sums: &mut [Line],
    left: &[Line],
    stride: usize,
    right: &[Line],
    lines: usize,
) {
    let (left, stride) = (cast_slice(left), stride * LINE);
    // As many accumulators as there are registers for.
    match S::F32_LANES {
        16 => add_tiles::<S, TURNED, TILE>(simd, sums, left, stride, right, lines),
        8 => add_tiles::<S, TURNED, 4>(simd, sums, left, stride, right, lines),
        _ => add_tiles::<S, TURNED, 2>(simd, sums, left, stride, right, lines),
    }
}

#[inline(always)]
fn add_tiles<S: Simd, const TURNED: bool, const ROWS: usize>(
    simd: S,
    sums: &mut [Line],
    left: &[f32],
    stride: usize,
    right: &[Line],
    lines: usize,
) {
    let depth = right.len() / lines;
    for (index, sums) in sums.chunks_exact_mut(ROWS * lines).enumerate() {
        let mut rows = [&left[..depth]; ROWS];
        for row in 0..if TURNED { 0 } else { ROWS } {
            rows[row] = &left[(index * ROWS + row) * stride..][..depth];
        }
        for column in 0..lines {
            let mut tile = [Line::default(); ROWS];
            for step in 0..depth {
                let line = right[step * lines + column];
                let turned =
                    if TURNED { &left[step * stride + index * ROWS..][..ROWS] } else { &[] };
                for row in 0..ROWS {
                    let factor = if TURNED { turned[row] } else { rows[row][step] };
                    add_scaled(simd, &mut tile[row], factor, &line);
                }
            }
            for (row, line) in tile.iter().enumerate() {
                add_scaled(simd, &mut sums[row * lines + column], 1.0, line);
            }
        }
    }
}
