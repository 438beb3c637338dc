//! The operations as single nodes of burn's graph, for training on the CPU.
//!
//! burn would derive each gradient from the plain body, with a pass over memory for every step of it.

use super::host::{self, Host};
use super::{Activation, Norm};
use crate::device::is_cpu;
use burn::backend::autodiff::checkpoint::{base::Checkpointer, strategy::NoCheckpointing};
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops};
use burn::backend::{Autodiff, Flex};
use burn::tensor::{Device, Tensor};
use spyhop_kernels::gradient::{self as kernel, Attention, Sizes};
use std::sync::Arc;

/// Whether gradients on this device come from the kernels here.
pub fn applies(device: &Device) -> bool {
    device.is_autodiff() && is_cpu(device)
}

/// From the slopes of an operation's result to those of its inputs.
#[derive(Clone)]
struct Pullback<const N: usize>(Arc<dyn Fn(Host) -> [Tensor<3>; N] + Send + Sync>);

impl<const N: usize> std::fmt::Debug for Pullback<N> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("Pullback")
    }
}

impl<const N: usize> Backward<Flex, N> for Pullback<N> {
    type State = ();

    fn backward(self, ops: Ops<(), N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let slopes = Tensor::<3>::from_primitive::<Flex>(gradients.consume::<Flex>(&ops.node));
        for (parent, slopes) in ops.parents.into_iter().zip(self.0(Host::new(slopes))) {
            if let Some(parent) = parent {
                gradients.register::<Flex>(parent.id, host::primitive(slopes));
            }
        }
    }
}

/// Records that `result`, which has no history, came from `inputs`.
fn record<const N: usize>(
    inputs: [Tensor<3>; N],
    result: Tensor<3>,
    pullback: impl Fn(Host) -> [Tensor<3>; N] + Send + Sync + 'static,
) -> Tensor<3> {
    let inputs = inputs.map(|input| {
        input.try_into_primitive::<Autodiff<Flex>>().expect("the device records gradients")
    });
    let nodes = inputs.each_ref().map(|input| input.node());
    let step = Pullback(Arc::new(pullback)).prepare::<NoCheckpointing>(nodes).compute_bound();
    Tensor::from_primitive::<Autodiff<Flex>>(step.stateless(host::primitive(result)))
}

fn values<const D: usize>(tensor: &Tensor<D>) -> Host {
    Host::new(tensor.clone().inner())
}

pub(super) fn activation(kind: Activation, x: Tensor<3>) -> Tensor<3> {
    let (shape, input, result) = (x.dims(), values(&x), kind.forward(x.clone().inner()));
    record([x], result, move |mut slopes| {
        match kind {
            Activation::SquaredRelu => kernel::squared_relu(input.values(), slopes.values_mut()),
            Activation::Gelu => kernel::gelu(input.values(), slopes.values_mut()),
            Activation::GatedGelu => {
                let found = kernel::gated_gelu(input.values(), shape[2] / 2, slopes.values());
                return [host::tensor(found, shape)];
            }
        }
        [slopes.into_tensor()]
    })
}

pub(super) fn norm(norm: &Norm, x: Tensor<3>) -> Tensor<3> {
    let &Norm { ref gain, centre, epsilon } = norm;
    let result = Norm { gain: gain.clone().inner(), centre, epsilon }.forward(x.clone().inner());
    let (rows, gains, [width]) = (values(&x), values(gain), gain.dims());
    record([x, gain.clone().unsqueeze()], result, move |mut slopes| {
        let of_gain =
            kernel::normalise(rows.values(), gains.values(), centre, epsilon, slopes.values_mut());
        [slopes.into_tensor(), host::tensor(of_gain, [1, 1, width])]
    })
}

/// Attention to a token's own row and `earlier` ones, under a bias that the batch shares.
pub(super) fn attention(
    qkv: Tensor<3>,
    heads: usize,
    bias: Tensor<4>,
    earlier: usize,
    mask: Option<Tensor<4>>,
) -> Tensor<3> {
    let shape @ [batch, tokens, triple] = qkv.dims();
    let (keys, sizes) = (
        (earlier + 1) * tokens,
        Sizes { batch, tokens, heads, head_width: triple / 3 / heads, earlier },
    );
    let bias =
        bias.narrow(3, 0, keys).expand([1, heads, tokens, keys]).reshape([heads, tokens, keys]);
    let (input, mask) = (values(&qkv), mask.as_ref().map(values));
    let mask = mask.as_ref().map_or(&[][..], Host::values);
    let (pass, mixed) = Attention::forward(sizes, input.values(), values(&bias).values(), mask);
    record([qkv, bias], host::tensor(mixed, [batch, tokens, triple / 3]), move |slopes| {
        let [of_qkv, of_bias] = pass.backward(input.values(), slopes.values());
        [host::tensor(of_qkv, shape), host::tensor(of_bias, [heads, tokens, keys])]
    })
}

/// As [`cross_entropy`](crate::train::cross_entropy).
pub fn cross_entropy(logits: Tensor<3>, targets: &[u32], weights: &[f32]) -> Tensor<1> {
    let mut slopes = values(&logits);
    let loss = kernel::cross_entropy(slopes.values_mut(), targets, weights);
    let slopes: Tensor<3> = slopes.into_tensor();
    let pullback = move |of_loss: Host| [slopes.clone() * of_loss.values()[0]];
    record([logits], host::tensor(vec![loss], [1, 1, 1]), pullback).reshape([1])
}
