//! The shaders, and relaxed SIMD's product, against the CPU's f32 kernels on uneven shapes.

use crate::{assert_close, gpu};
use spyhop_engine::models::Device;
use spyhop_engine::models::device::{cpu, download, upload};
use spyhop_engine::models::ops::{Activation, Block, Linear, Memory, Norm, Quantised};
use spyhop_engine::proofs::random::{index, seeded};
use wasm_bindgen_test::wasm_bindgen_test;

fn noise(count: usize, size: f32) -> Vec<f32> {
    let rng = &mut seeded(count as u64, 0);
    (0..count).map(|_| size * (index(rng, 2001) as f32 / 1000.0 - 1.0)).collect()
}

async fn block_output([heads, head_width, tokens, hidden]: [usize; 4], on: &Device) -> Vec<f32> {
    let width = heads * head_width;
    let vector = |length| upload(noise(length, 1.0), [length], on);
    let linear = |outputs, inputs: usize| {
        let weight = noise(outputs * inputs, 2.0 / (inputs as f32).sqrt());
        Linear::new(upload(weight, [outputs, inputs], on))
    };
    let block = Block {
        heads,
        attention_norm: Norm::rms(vector(width)),
        qkv: linear(3 * width, width).with_bias(vector(3 * width)),
        merge: linear(width, width),
        feed_forward_norm: Norm::layer(vector(width)),
        up: linear(2 * hidden, width),
        activation: Activation::GatedGelu,
        down: linear(width, hidden).with_bias(vector(width)),
    };
    let x = upload(noise(2 * tokens * width, 2.0), [2, tokens, width], on) + 1.0;
    // Shared by the sequences, not adjacent along the keys, and hiding every query's first key.
    let mut bias = noise(heads * tokens * tokens, 3.0);
    bias[..tokens].fill(if tokens > 1 { Memory::HIDDEN } else { 0.0 });
    let bias = upload(bias, [1, heads, tokens, tokens], on).transpose();
    download(block.forward(x, bias, Memory::None)).await.unwrap()
}

#[wasm_bindgen_test]
async fn a_block_of_any_shape_gives_the_same_on_webgpu() {
    for shape in [[2, 8, 1, 12], [3, 5, 19, 7], [4, 36, 7, 70], [1, 132, 3, 4]] {
        let expected = block_output(shape, &cpu()).await;
        assert_close(&block_output(shape, &gpu().await).await, &expected, 1e-3);
    }
}

#[wasm_bindgen_test]
async fn eight_bit_products_of_any_shape_follow_their_rounded_weights() {
    for [rows, inputs, outputs] in [[1, 4, 4], [5, 301, 19], [35, 260, 68], [195, 8, 20]] {
        let weight = Quantised::new(&noise(outputs * inputs, 1.0 / (inputs as f32).sqrt()), inputs);
        let product = async |new: fn(&Quantised, &Device) -> Linear, device: Device| {
            let x = upload(noise(rows * inputs, 1.0), [1, rows, inputs], &device);
            let residual = upload(noise(rows * outputs, 1.0), [1, rows, outputs], &device);
            download(new(&weight, &device).add_to(residual, x)).await.unwrap()
        };
        let expected = product(Linear::widened, cpu()).await;
        assert_close(&product(Linear::compact, gpu().await).await, &expected, 1e-5);
        // Relaxed SIMD rounds the inputs to 8 bits as well.
        assert_close(&product(Linear::compact, cpu()).await, &expected, 7e-3);
    }
}
