//! nanoGPT (Karpathy), as the paper trains it: learned positions, layer norm, the exact GELU, no
//! biases, and an output layer tied to the embedding. Tensors keep the names of its checkpoints.

use crate::device::upload;
use crate::ops::{Activation, Block, Cache, Linear, Memory, Norm, add, lookup};
use crate::prover::Decoder;
use crate::weights::{Init, Weights};
use crate::{ModelError, Result};
use burn::tensor::Tensor;
use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};
use ts_rs::TS;

/// The longest context. The paper's longest is 89.
pub const MAX_CONTEXT: usize = 2048;
/// The most weights in the blocks, some 30 times the paper's.
const MAX_BLOCK_WEIGHTS: u64 = 200_000_000;
/// The deviation of the initial weights.
const DEVIATION: f32 = 0.02;

/// The sizes that are chosen. The vocabulary and the context follow from the task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct GptSize {
    /// Transformer blocks.
    pub layers: usize,
    /// Attention heads, which must divide the width.
    pub heads: usize,
    /// Channels.
    pub width: usize,
}

impl GptSize {
    /// Refuses sizes that cannot be built.
    pub fn check(self) -> Result<()> {
        let Self { layers, heads, width } = self;
        let fault = if !(1..=64).contains(&layers) || !(1..=2048).contains(&width) {
            "a nanoGPT has 1 to 64 layers and a width of 1 to 2048".into()
        } else if !width.is_multiple_of(heads) {
            format!("{heads} heads do not divide the width {width}")
        } else if 12 * layers as u64 * (width as u64).pow(2) > MAX_BLOCK_WEIGHTS {
            format!(
                "{layers} layers of width {width} are over the limit of {MAX_BLOCK_WEIGHTS} weights"
            )
        } else {
            return Ok(());
        };
        Err(ModelError::Setting(fault))
    }
}

/// As in the names of the authors' checkpoints: layers, heads and width, such as `8x8x256`.
impl fmt::Display for GptSize {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}x{}", self.layers, self.heads, self.width)
    }
}

impl FromStr for GptSize {
    type Err = ModelError;

    fn from_str(text: &str) -> Result<Self> {
        match text.split(['x', 'X', '×']).map(str::parse).collect::<Vec<_>>()[..] {
            [Ok(layers), Ok(heads), Ok(width)] => Ok(Self { layers, heads, width }),
            _ => {
                Err(ModelError::Setting("a size is layers, heads and width, as in 8x8x256".into()))
            }
        }
    }
}

/// The network, on one device.
pub struct Gpt {
    /// [vocabulary, width]
    tokens: Tensor<2>,
    /// [1, context, width]
    positions: Tensor<3>,
    /// [1, 1, context, context]: hides each token's future.
    causal: Tensor<4>,
    blocks: Vec<Block>,
    norm: Norm,
    head: Linear,
}

impl Gpt {
    /// Builds a network that reads up to `context` tokens.
    pub fn new(
        size: GptSize,
        vocabulary: usize,
        context: usize,
        weights: &mut dyn Weights,
    ) -> Result<Self> {
        size.check()?;
        if !(1..=MAX_CONTEXT).contains(&context) {
            return Err(ModelError::Setting(format!(
                "a context of {context} tokens is outside the limits of 1 to {MAX_CONTEXT}"
            )));
        }
        let GptSize { layers, heads, width } = size;
        // Two projections a layer add to the residual stream, whose variance should not grow with depth.
        let residual = DEVIATION / (2.0 * layers as f32).sqrt();
        let block = |layer| {
            let mut linear = |name: &str, shape, deviation| {
                weights
                    .tensor(
                        &format!("transformer.h.{layer}.{name}.weight"),
                        shape,
                        Init::Hidden(deviation),
                    )
                    .map(Linear::new)
            };
            Ok(Block {
                heads,
                qkv: linear("attn.c_attn", [3 * width, width], DEVIATION)?,
                merge: linear("attn.c_proj", [width, width], residual)?,
                up: linear("mlp.c_fc", [4 * width, width], DEVIATION)?,
                activation: Activation::Gelu,
                down: linear("mlp.c_proj", [width, 4 * width], residual)?,
                attention_norm: layer_norm(weights, &format!("h.{layer}.ln_1"), width)?,
                feed_forward_norm: layer_norm(weights, &format!("h.{layer}.ln_2"), width)?,
            })
        };
        let blocks = (0..layers).map(block).collect::<Result<_>>()?;
        let tokens = weights.tensor(
            "transformer.wte.weight",
            [vocabulary, width],
            Init::Normal(DEVIATION),
        )?;
        let positions =
            weights.tensor("transformer.wpe.weight", [context, width], Init::Normal(DEVIATION))?;
        let causal = (0..context).flat_map(|query| {
            (0..context).map(move |key| if key > query { Memory::HIDDEN } else { 0.0 })
        });
        Ok(Self {
            blocks,
            positions: positions.unsqueeze(),
            causal: upload(causal.collect(), [1, 1, context, context], &weights.device()),
            norm: layer_norm(weights, "ln_f", width)?,
            head: Linear::new(tokens.clone()),
            tokens,
        })
    }

    /// The most tokens that it reads. It can write one more.
    pub fn context(&self) -> usize {
        self.positions.dims()[1]
    }

    /// The logits [batch, count − `skipped`, vocabulary] that follow each of `tokens`
    /// [batch, count] but the first `skipped`.
    pub fn logits(&self, tokens: &[u32], batch: usize, skipped: usize) -> Tensor<3> {
        self.forward(tokens, [batch, 0, skipped], std::iter::repeat_with(|| Memory::None))
    }

    /// A decoder for a batch of sequences that start together.
    pub fn decoder(&self) -> GptDecoder<'_> {
        GptDecoder {
            network: self,
            caches: self.blocks.iter().map(|_| Cache::new(self.context())).collect(),
            fed: 0,
        }
    }

    /// As [`Self::logits`], for tokens whose positions start at `first`.
    fn forward<'m>(
        &self,
        tokens: &[u32],
        [batch, first, skipped]: [usize; 3],
        memories: impl Iterator<Item = Memory<'m>>,
    ) -> Tensor<3> {
        let count = tokens.len() / batch;
        let causal = self.causal.clone().narrow(2, first, count).narrow(3, 0, first + count);
        let positions = self.positions.clone().narrow(1, first, count);
        let mut x = add(lookup(&self.tokens, tokens, [batch, count]), positions);
        for (block, memory) in self.blocks.iter().zip(memories) {
            x = block.forward(x, causal.clone(), memory);
        }
        self.head.forward(self.norm.forward(x.narrow(1, skipped, count - skipped)))
    }
}

fn layer_norm(weights: &mut dyn Weights, name: &str, width: usize) -> Result<Norm> {
    weights
        .tensor(&format!("transformer.{name}.weight"), [width], Init::Constant(1.0))
        .map(Norm::layer)
}

/// A [`Gpt`] part of the way through a batch.
pub struct GptDecoder<'a> {
    network: &'a Gpt,
    caches: Vec<Cache>,
    fed: usize,
}

impl Decoder for GptDecoder<'_> {
    fn feed(&mut self, tokens: &[u32], batch: usize) -> Tensor<3> {
        let (count, first_slot) = (tokens.len() / batch, self.fed);
        self.fed += count;
        let memories = self.caches.iter_mut().map(|cache| Memory::Cache { cache, first_slot });
        self.network.forward(tokens, [batch, first_slot, count - 1], memories)
    }

    fn caches(&mut self) -> &mut [Cache] {
        &mut self.caches
    }
}
