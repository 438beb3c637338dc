//! Multi-head attention against the keys and values of one sequence.

use crate::activation::exp;
use crate::{LINE, Line, fold_lanes, sum_by};
use pulp::{Arch, Simd, WithSimd};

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
        Arch::new().dispatch(Attend { stored: self, qkv, bias, out, weights });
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
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { stored, qkv, bias, out, mut weights } = self;
        let KeyValues { heads, head_width, slots, filled, .. } = *stored;
        let width = heads * head_width;
        let scale = 1.0 / (head_width as f32).sqrt();
        let mut lines = vec![Line::default(); filled.div_ceil(LINE)];
        for head in 0..heads {
            let keys = &stored.keys[head * slots.div_ceil(LINE) * head_width..];
            let values = &stored.values[head * head_width.div_ceil(LINE) * slots..];
            for (index, (token, out)) in
                qkv.chunks(3 * width).zip(out.chunks_mut(width)).enumerate()
            {
                let query = &token[head * head_width..][..head_width];
                for (line, keys) in lines.iter_mut().zip(keys.chunks(head_width)) {
                    *line = weighted_sum(simd, query, keys);
                }
                let bias = &bias.values[head * bias.head_stride + index * bias.query_stride..];
                let total = exponentiate(&mut lines, scale, &bias[..filled]);
                let shares = &bytemuck::cast_slice::<Line, f32>(&lines)[..filled];
                let parts = out[head * head_width..][..head_width].chunks_mut(LINE);
                for (part, values) in parts.zip(values.chunks(slots)) {
                    for (out, sum) in part.iter_mut().zip(weighted_sum(simd, shares, values).0) {
                        *out = sum / total;
                    }
                }
                if let Some(weights) = &mut weights {
                    weights.extend(shares.iter().map(|share| share / total));
                }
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
            *score = if *score < peak - 40.0 { 0.0 } else { exp(*score - peak) };
        }
    }
    sum_by(bytemuck::cast_slice(lines), |share| share)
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
        *sum = simd.mul_add_e_f32s(factor, term, *sum);
    }
}
