//! Multi-head attention against the keys and values of one sequence.

use crate::activation::exp_within;
use crate::simd::{dispatch, multiply_add};
use crate::{LINE, Line, fold_lanes, sum_by};
use pulp::{Simd, WithSimd};

/// An additive attention bias [heads, queries, slots], as a strided view. A stride of 0 broadcasts.
#[derive(Clone, Copy)]
pub struct Bias<'a> {
    /// The storage, from the view's first element on. Slots are adjacent.
    pub values: &'a [f32],
    /// The distance between heads.
    pub head_stride: usize,
    /// The distance between queries.
    pub query_stride: usize,
}

/// Keys and values in a fixed number of slots, laid out so that both products run along registers.
#[derive(Clone)]
pub struct KeyValues {
    /// [heads, slots / LINE, head width] lines, each one channel of LINE neighbouring keys.
    keys: Vec<Line>,
    /// [heads, head width / LINE, slots] lines, each LINE channels of one value.
    values: Vec<Line>,
    heads: usize,
    head_width: usize,
    slots: usize,
    /// One past the highest slot written.
    filled: usize,
}

impl KeyValues {
    /// Empty storage for `slots` tokens.
    pub fn new(heads: usize, head_width: usize, slots: usize) -> Self {
        let keys = vec![Line::default(); heads * slots.div_ceil(LINE) * head_width];
        let values = vec![Line::default(); heads * head_width.div_ceil(LINE) * slots];
        Self { keys, values, heads, head_width, slots, filled: 0 }
    }

    /// Stores the keys and values of `qkv` [tokens, 3 · width] from `first_slot` on, then lets each
    /// token attend to every filled slot and writes `out` [tokens, width].
    ///
    /// `weights` [heads, tokens, filled slots] is extended with the attention weights, if given.
    pub fn attend(
        &mut self,
        qkv: &[f32],
        first_slot: usize,
        bias: Bias,
        out: &mut [f32],
        weights: Option<&mut Vec<f32>>,
    ) {
        let width = self.heads * self.head_width;
        for (slot, token) in (first_slot..).zip(qkv.chunks(3 * width)) {
            self.store(slot, &token[width..2 * width], &token[2 * width..]);
        }
        dispatch(Attend { stored: self, qkv, bias, out, weights });
    }

    fn store(&mut self, slot: usize, key: &[f32], value: &[f32]) {
        assert!(slot < self.slots, "slot {slot} of {}", self.slots);
        self.filled = self.filled.max(slot + 1);
        let heads = key.chunks(self.head_width).zip(value.chunks(self.head_width));
        for (head, (key, value)) in heads.enumerate() {
            let group = head * self.slots.div_ceil(LINE) + slot / LINE;
            for (line, &channel) in self.keys[group * self.head_width..].iter_mut().zip(key) {
                line.0[slot % LINE] = channel;
            }
            for (part, channels) in value.chunks(LINE).enumerate() {
                let strip = head * self.head_width.div_ceil(LINE) + part;
                self.values[strip * self.slots + slot].0[..channels.len()]
                    .copy_from_slice(channels);
            }
        }
    }
}

struct Attend<'a> {
    stored: &'a KeyValues,
    qkv: &'a [f32],
    bias: Bias<'a>,
    out: &'a mut [f32],
    weights: Option<&'a mut Vec<f32>>,
}

impl WithSimd for Attend<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let KeyValues { heads, head_width, filled, .. } = *self.stored;
        let tokens = self.out.len() / (heads * head_width);
        let mut scores = vec![Line::default(); 2 * filled.div_ceil(LINE)];
        let (first, second) = scores.split_at_mut(filled.div_ceil(LINE));
        for head in 0..heads {
            // Two queries share each read of a key or a value.
            for pair in 0..tokens / 2 {
                self.queries(simd, head, 2 * pair, [&mut *first, &mut *second]);
            }
            if tokens % 2 == 1 {
                self.queries(simd, head, tokens - 1, [&mut *first]);
            }
        }
    }
}

impl Attend<'_> {
    /// One head's result for `N` tokens from `first` on. `scores` is room for each one's weights.
    #[inline(always)]
    fn queries<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        head: usize,
        first: usize,
        mut scores: [&mut [Line]; N],
    ) {
        let KeyValues { ref keys, ref values, heads, head_width, slots, filled } = *self.stored;
        let (width, channel) = (heads * head_width, head * head_width);
        let (mut queries, mut totals) = ([&[][..]; N], [0.0; N]);
        for (token, query) in (first..).zip(&mut queries) {
            *query = &self.qkv[token * 3 * width + channel..][..head_width];
        }
        for group in 0..filled.div_ceil(LINE) {
            let keys = &keys[(head * slots.div_ceil(LINE) + group) * head_width..];
            for (scores, line) in scores.iter_mut().zip(weighted_sums(simd, queries, keys)) {
                scores[group] = line;
            }
        }
        let (scale, mut shares) = (1.0 / (head_width as f32).sqrt(), [&[][..]; N]);
        for (index, scores) in scores.into_iter().enumerate() {
            let Bias { values, head_stride, query_stride } = self.bias;
            let bias = &values[head * head_stride + (first + index) * query_stride..][..filled];
            totals[index] = exponentiate(scores, scale, bias);
            shares[index] = &bytemuck::cast_slice::<Line, f32>(scores)[..filled];
            if let Some(weights) = &mut self.weights {
                weights.extend(shares[index].iter().map(|share| share / totals[index]));
            }
        }
        for part in 0..head_width.div_ceil(LINE) {
            let values = &values[(head * head_width.div_ceil(LINE) + part) * slots..];
            for (index, mut sums) in weighted_sums(simd, shares, values).into_iter().enumerate() {
                sums.0.iter_mut().for_each(|sum| *sum /= totals[index]);
                let out = &mut self.out[(first + index) * width + channel..][..head_width];
                out[part * LINE..].iter_mut().zip(&sums.0).for_each(|(out, sum)| *out = *sum);
            }
        }
    }
}

/// Turns raw scores into unnormalised softmax weights, and returns their sum.
#[inline(always)]
fn exponentiate(lines: &mut [Line], scale: f32, bias: &[f32]) -> f32 {
    let (scores, padding) = bytemuck::cast_slice_mut::<Line, f32>(lines).split_at_mut(bias.len());
    for (score, bias) in scores.iter_mut().zip(bias) {
        *score = *score * scale + bias;
    }
    padding.fill(f32::NEG_INFINITY);
    let greater = |a: f32, b: f32| if a < b { b } else { a };
    let mut peaks = [f32::NEG_INFINITY; LINE];
    for line in lines.iter() {
        for (peak, &score) in peaks.iter_mut().zip(&line.0) {
            *peak = greater(*peak, score);
        }
    }
    let peak = fold_lanes(peaks, greater);
    for line in lines.iter_mut() {
        for score in &mut line.0 {
            // Far smaller weights change nothing, and their products would be slow subnormals.
            *score = if *score < peak - 40.0 { 0.0 } else { exp_within(*score - peak) };
        }
    }
    sum_by(bytemuck::cast_slice(lines), |share| share)
}

/// Σ factors[i] · lines[i] for each list of factors. The lists are equally long.
#[inline(always)]
fn weighted_sums<S: Simd, const N: usize>(
    simd: S,
    factors: [&[f32]; N],
    lines: &[Line],
) -> [Line; N] {
    if N == 1 {
        return [weighted_sum(simd, factors[0], lines); N];
    }
    let mut sums = [Line::default(); N];
    for ((&first, &second), line) in factors[0].iter().zip(factors[N - 1]).zip(lines) {
        add_scaled(simd, &mut sums[0], first, line);
        add_scaled(simd, &mut sums[N - 1], second, line);
    }
    sums
}

/// Σ factors[i] · lines[i], in two chains so that a multiply-add need not wait for the last.
#[inline(always)]
fn weighted_sum<S: Simd>(simd: S, factors: &[f32], lines: &[Line]) -> Line {
    let (factor_pairs, last_factor) = factors.as_chunks::<2>();
    let (line_pairs, last_line) = lines[..factors.len()].as_chunks::<2>();
    let (mut even, mut odd) = (Line::default(), Line::default());
    for (factors, lines) in factor_pairs.iter().zip(line_pairs) {
        add_scaled(simd, &mut even, factors[0], &lines[0]);
        add_scaled(simd, &mut odd, factors[1], &lines[1]);
    }
    if let ([factor], [line]) = (last_factor, last_line) {
        add_scaled(simd, &mut even, *factor, line);
    }
    add_scaled(simd, &mut even, 1.0, &odd);
    even
}

#[inline(always)]
pub(crate) fn add_scaled<S: Simd>(simd: S, sum: &mut Line, factor: f32, line: &Line) {
    let factor = simd.splat_f32s(factor);
    for (sum, &term) in S::as_mut_simd_f32s(&mut sum.0).0.iter_mut().zip(S::as_simd_f32s(&line.0).0)
    {
        *sum = multiply_add(simd, factor, term, *sum);
    }
}
