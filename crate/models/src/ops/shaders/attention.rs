//! Attention of each token to its own sequence, without storing the scores.

use super::{compute, primitive, spread, vector_size};
use burn::tensor::Tensor as BurnTensor;
use burn_cubecl::cubecl::{self, prelude::*};

/// A thread holds a head's query and its result, and wider ones would not fit in registers.
pub const MOST_HEAD_WIDTH: usize = 128;

/// [`attention`](crate::ops::attention) without a memory.
pub fn attention(qkv: BurnTensor<3>, heads: usize, bias: BurnTensor<4>) -> BurnTensor<3> {
    let [batch, tokens, triple] = qkv.dims();
    let head_width = triple / 3 / heads;
    let lanes = vector_size(&[head_width]);
    let bias = primitive(bias.expand([batch, heads, tokens, tokens])).into_tensor_arg();
    compute(qkv, [batch, tokens, triple / 3], |client, qkv, out| {
        let (count, group) = spread(client, batch * heads * tokens);
        let scale = 1.0 / (head_width as f32).sqrt();
        attend::launch(client, count, group, lanes, qkv, bias, out, scale, head_width / lanes);
    })
}

/// Each thread takes one query of one head, of `parts` vectors, through the keys. It rescales its
/// sums whenever it meets a greater score.
#[cube(launch)]
fn attend<N: Size>(
    qkv: &[Vector<f32, N>],
    bias: &Tensor<f32>,
    out: &mut [Vector<f32, N>],
    scale: f32,
    #[comptime] parts: usize,
) {
    let (heads, tokens) = (bias.shape(1), bias.shape(2));
    let token = ABSOLUTE_POS % tokens;
    let head = ABSOLUTE_POS / tokens % heads;
    let sequence = ABSOLUTE_POS / tokens / heads;
    if sequence >= bias.shape(0) {
        terminate!();
    }
    let width = heads * parts;
    let first = sequence * tokens * 3 * width + head * parts;
    let first_bias = sequence * bias.stride(0) + head * bias.stride(1) + token * bias.stride(2);

    let mut query = Array::<Vector<f32, N>>::new(parts);
    let mut sums = Array::<Vector<f32, N>>::new(parts);
    #[unroll]
    for part in 0..parts {
        query[part] = qkv[first + token * 3 * width + part];
        sums[part] = Vector::new(0.0f32);
    }
    let mut peak = f32::new(-1e30f32);
    let mut total = 0.0f32;
    for other in 0..tokens {
        let key = first + other * 3 * width + width;
        let mut products = Vector::<f32, N>::new(0.0f32);
        #[unroll]
        for part in 0..parts {
            products += query[part] * qkv[key + part];
        }
        let score = products.vector_sum() * scale + bias[first_bias + other * bias.stride(3)];
        let fade = (peak - max(peak, score)).exp();
        peak = max(peak, score);
        let weight = (score - peak).exp();
        total = total * fade + weight;
        #[unroll]
        for part in 0..parts {
            sums[part] =
                sums[part] * Vector::new(fade) + qkv[key + width + part] * Vector::new(weight);
        }
    }
    #[unroll]
    for part in 0..parts {
        out[(sequence * tokens + token) * width + head * parts + part] =
            sums[part] / Vector::new(total);
    }
}
