//! The pre-norm transformer block that all of our transformers share.

use super::host::{self, Host};
use super::{Linear, Memory, Norm, attention};
use crate::device::has_kernels;
use burn::tensor::Tensor;
use burn::tensor::activation::{gelu, relu, sigmoid};
use spyhop_kernels::activation as kernel;

/// The feed-forward layer's non-linearity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    /// max(x, 0)²
    SquaredRelu,
    /// The exact GELU, with erf.
    Gelu,
    /// The first half of the channels times the tanh GELU of the second half. Halves the width.
    GatedGelu,
}

impl Activation {
    /// Applies it along the last axis.
    pub fn forward(self, x: Tensor<3>) -> Tensor<3> {
        let [batch, tokens, width] = x.dims();
        let half = width / 2;
        if has_kernels(&x.device()) {
            let mut x = Host::new(x);
            match self {
                Self::SquaredRelu => kernel::squared_relu(x.values_mut()),
                Self::Gelu => kernel::gelu(x.values_mut()),
                Self::GatedGelu => {
                    return host::tensor(
                        kernel::gated_gelu(x.values(), half),
                        [batch, tokens, half],
                    );
                }
            }
            return x.into_tensor();
        }
        #[cfg(feature = "gpu")]
        if self == Self::GatedGelu && super::shaders::apply(&x.device()) {
            return super::shaders::gated_gelu(x);
        }
        #[cfg(feature = "train")]
        if super::gradient::applies(&x.device()) {
            return super::gradient::activation(self, x);
        }
        self.plain(x)
    }

    pub(super) fn plain(self, x: Tensor<3>) -> Tensor<3> {
        let half = x.dims()[2] / 2;
        match self {
            Self::SquaredRelu => {
                let positive = relu(x);
                positive.clone() * positive
            }
            Self::Gelu => gelu(x),
            Self::GatedGelu => {
                // ½·(1 + tanh u) = sigmoid(2u), and some GPUs' tanh overflows to NaN.
                let gate = x.clone().narrow(2, half, half);
                let twice_u =
                    gate.clone() * ((gate.clone() * gate.clone()) * 0.071_354_82 + 1.595_769_2);
                x.narrow(2, 0, half) * gate * sigmoid(twice_u)
            }
        }
    }
}

/// x += attention(norm(x)), then x += feed-forward(norm(x)).
pub struct Block {
    /// The number of attention heads, each a contiguous share of the channels.
    pub heads: usize,
    /// The norm before attention.
    pub attention_norm: Norm,
    /// Width → queries, keys and values, in that order.
    pub qkv: Linear,
    /// The heads' results → width.
    pub merge: Linear,
    /// The norm before the feed-forward layer.
    pub feed_forward_norm: Norm,
    /// Width → hidden channels.
    pub up: Linear,
    /// What is applied to the hidden channels.
    pub activation: Activation,
    /// Hidden channels → width.
    pub down: Linear,
}

impl Block {
    /// Keeps the shape [batch, tokens, width]. See [`attention`] for `bias` and `memory`.
    pub fn forward(&self, x: Tensor<3>, bias: Tensor<4>, memory: Memory) -> Tensor<3> {
        let qkv = self.qkv.forward(self.attention_norm.forward(x.clone()));
        let x = self.merge.add_to(x, attention(qkv, self.heads, bias, memory));
        let hidden = self.up.forward(self.feed_forward_norm.forward(x.clone()));
        self.down.add_to(x, self.activation.forward(hidden))
    }
}
