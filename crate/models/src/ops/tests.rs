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

/// The result of `operation` on noise of these shapes, then its slopes under a random loss.
fn with_slopes<const N: usize>(
    seed: u64,
    shapes: [[usize; 3]; N],
    operation: impl FnOnce([Tensor<3>; N]) -> Tensor<3>,
) -> Vec<f32> {
    let (rng, device) = (&mut seeded(seed, 1), cpu().autodiff());
    let inputs = shapes.map(|shape| (noise(rng, shape, &device) * 3.0).detach().require_grad());
    let result = operation(inputs.clone());
    let gradients = (result.clone() * noise(rng, result.dims(), &device)).sum().backward();
    let slopes = inputs.iter().map(|input| input.grad(&gradients).unwrap());
    let all = slopes.chain([result.inner()]).map(|tensor| tensor.flatten::<1>(0, 2));
    block_on(download(Tensor::cat(all.collect(), 0))).unwrap()
}

/// `operation(true, ..)` is by kernel, and `operation(false, ..)` the plain body.
fn assert_same_slopes<const N: usize>(
    seed: u64,
    shapes: [[usize; 3]; N],
    operation: impl Fn(bool, [Tensor<3>; N]) -> Tensor<3>,
) {
    let [fast, plain] =
        [true, false].map(|is_fast| with_slopes(seed, shapes, |x| operation(is_fast, x)));
    assert_eq!(fast.len(), plain.len());
    for (fast, plain) in fast.iter().zip(plain) {
        assert!(
            (fast - plain).abs() < 2e-4 * plain.abs().max(1.0),
            "{shapes:?}: {fast} against {plain}"
        );
    }
}

#[test]
fn kernels_give_the_gradients_that_burn_derives() {
    for seed in 0..24 {
        let rng = &mut seeded(seed, 0);
        let [batch, tokens, heads, head_width] = [4, 35, 3, 36].map(|most| 2 + index(rng, most));
        let (width, shape) = (heads * head_width, [batch, tokens, 2 * head_width]);
        for kind in [Activation::SquaredRelu, Activation::Gelu, Activation::GatedGelu] {
            assert_same_slopes(seed, [shape], |is_fast, [x]| {
                if is_fast { kind.forward(x) } else { kind.plain(x) }
            });
        }
        for new in [Norm::rms, Norm::layer] {
            assert_same_slopes(seed, [shape, [1, 1, shape[2]]], |is_fast, [x, gain]| {
                let norm = new(gain.flatten(0, 2));
                if is_fast { norm.forward(x) } else { norm.plain(x) }
            });
        }
        let targets: Vec<u32> = (0..batch * tokens).map(|_| index(rng, shape[2]) as u32).collect();
        let weights: Vec<f32> = targets.iter().map(|_| rng.random_range(-0.1..0.1)).collect();
        assert_same_slopes(seed, [shape], |is_fast, [logits]| {
            let loss =
                if is_fast { crate::train::cross_entropy } else { crate::train::loss::plain };
            loss(logits, &targets, weights.clone()).unsqueeze()
        });

        let rows = seed as usize % 3;
        let keys = (rows + 1) * tokens;
        let hidden =
            |cell| if cell / keys + cell % keys / tokens < rows { Memory::HIDDEN } else { 0.0 };
        let mask =
            upload((0..batch * keys).map(hidden).collect(), [batch, 1, 1, keys], &cpu().autodiff());
        let bias = [if seed % 2 == 0 { heads } else { 1 }, tokens, keys];
        assert_same_slopes(seed, [[batch, tokens, 3 * width], bias], |is_fast, [qkv, bias]| {
            let memory = if rows == 0 {
                Memory::None
            } else {
                Memory::EarlierRows { rows, mask: mask.clone() }
            };
            (if is_fast { attention } else { attention::plain })(
                qkv,
                heads,
                bias.unsqueeze(),
                memory,
            )
        });
    }
}
