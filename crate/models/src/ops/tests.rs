//! The kernels against the plain burn bodies, on random shapes.

use super::*;
use crate::device::{cpu, download, upload};
use burn::tensor::{Device, Tensor};
use futures_lite::future::block_on;
use rand::RngExt;
use spyhop_proofs::random::{Rng, index, seeded};

fn noise<const D: usize>(rng: &mut Rng, shape: [usize; D], device: &Device) -> Tensor<D> {
    upload(
        (0..shape.iter().product()).map(|_| rng.random_range(-1.0..1.0)).collect(),
        shape,
        device,
    )
}

/// A block's outputs without a cache, then with one that is overwritten and loses a sequence.
fn outputs(seed: u64, device: &Device) -> Vec<f32> {
    let rng = &mut seeded(seed, 0);
    let [heads, head_width, tokens, hidden] = [3, 36, 20, 20].map(|most| 2 + index(rng, most));
    let width = heads * head_width;
    let activation =
        [Activation::SquaredRelu, Activation::Gelu, Activation::GatedGelu][seed as usize % 3];
    let raised = if activation == Activation::GatedGelu { 2 * hidden } else { hidden };
    let mut linear = |outputs, inputs| {
        let weight = noise(rng, [outputs, inputs], device) * (2.0 / (inputs as f32).sqrt());
        Linear::new(weight).with_bias(noise(rng, [outputs], device))
    };
    let block = Block {
        heads,
        qkv: linear(3 * width, width),
        merge: linear(width, width),
        up: linear(raised, width),
        down: linear(width, hidden),
        activation,
        attention_norm: Norm::rms(noise(rng, [width], device)),
        feed_forward_norm: Norm::layer(noise(rng, [width], device)),
    };
    let ids: Vec<u32> = (0..3 * tokens).map(|_| rng.random_range(0..9)).collect();
    let x = lookup(&noise(rng, [9, width], device), &ids, [3, tokens]);
    let bias = noise(rng, [3, heads, tokens, tokens], device);
    let mut results = vec![block.forward(x.clone(), bias, Memory::None).flatten::<1>(0, 2)];

    let mut cache = Cache::new(tokens + 5);
    cache.watch();
    let bias = noise(rng, [1, 1, tokens, tokens + 5], device);
    let memory = Memory::Cache { cache: &mut cache, first_slot: 0 };
    results.push(block.forward(x, bias.clone(), memory).flatten(0, 2));
    cache.retain(&[true, false, true]);
    for first_slot in [tokens, 1] {
        let memory = Memory::Cache { cache: &mut cache, first_slot };
        results.push(
            block
                .forward(noise(rng, [2, 1, width], device), bias.clone().narrow(2, 1, 1), memory)
                .flatten(0, 2),
        );
        results.push(cache.take_weights().unwrap().flatten(0, 3));
    }
    block_on(download(Tensor::cat(results, 0))).unwrap()
}

#[test]
fn kernels_agree_with_the_reference_bodies() {
    for seed in 0..30 {
        let (fast, reference) = (outputs(seed, &cpu()), outputs(seed, &cpu().autodiff()));
        assert_eq!(fast.len(), reference.len());
        for (fast, reference) in fast.iter().zip(&reference) {
            assert!((fast - reference).abs() < 5e-5, "seed {seed}: {fast} against {reference}");
        }
    }
}
