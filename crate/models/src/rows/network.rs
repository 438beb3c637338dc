//! The row transformer: RMS norm, squared ReLU, and attention over three rows with a learned bias
//! by distance. Its cost per token is constant, however long the proof.

use super::KIND;
use super::format::{Layout, MAX_INPUT, MAX_WIDTH, SLOTS, VOCABULARY};
use crate::device::upload;
use crate::file::ModelFile;
use crate::ops::{Activation, Block, Cache, Linear, Memory, Norm, add, lookup, multiply};
use crate::prover::{Decoder, Prover, TokenMeaning, Transcript};
use crate::weights::{Init, Weights};
use crate::{ModelError, Result};
use burn::tensor::{Device, Tensor};
use serde::{Deserialize, Serialize};
use spyhop_proofs::inputs::Pair;
use std::sync::OnceLock;
use ts_rs::TS;

/// A token attends to its own row and the two before.
pub(super) const VISIBLE_ROWS: usize = 3;

/// Sharp attention needs biases near 10, which Adam's small steps would take long to reach.
const BIAS_SCALE: f32 = 4.0;

/// The sizes of a row transformer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct RowConfig {
    /// Transformer blocks.
    pub layers: usize,
    /// Attention heads, which must divide the width.
    pub heads: usize,
    /// Channels.
    pub width: usize,
    /// The largest input that it is trained on.
    pub max_input: u64,
}

/// The network, on one device.
pub struct RowTransformer {
    config: RowConfig,
    /// [vocabulary, width]
    tokens: Tensor<2>,
    /// [2 · SLOTS, width]: a token's own slot, then the slot that it must predict.
    slots: Tensor<2>,
    /// [distances, layers · heads]
    distances: Tensor<2>,
    blocks: Vec<Block>,
    norm: Norm,
    head: Linear,
    /// What depends only on the width of the numbers, worked out at its first use.
    geometries: [OnceLock<Geometry>; MAX_WIDTH],
}

/// Positions as the network sees them, for three rows kept in a ring.
pub(super) struct Geometry {
    /// [1, ring length, width]
    pub places: Tensor<3>,
    /// For each layer, [1, heads, ring length, ring length].
    pub biases: Vec<Tensor<4>>,
}

impl RowTransformer {
    /// Loads a model file onto a device.
    pub fn load(file: &ModelFile, device: &Device) -> Result<Self> {
        Self::new(file.config(KIND)?, &mut file.on(device))
    }

    /// Builds the network from any source of weights.
    pub fn new(config: RowConfig, weights: &mut dyn Weights) -> Result<Self> {
        let RowConfig { layers, heads, width, max_input } = config;
        if !(1..=32).contains(&layers)
            || !(1..=1024).contains(&width)
            || !width.is_multiple_of(heads)
        {
            return Err(ModelError::Setting("a row model has 1 to 32 layers, a width of 1 to 1024, and heads that divide the width".into()));
        }
        if !(9..=MAX_INPUT).contains(&max_input) {
            return Err(ModelError::Setting(format!(
                "a row model's largest input is from 9 to {MAX_INPUT}"
            )));
        }
        let block = |layer| {
            let mut linear = |name: &str, outputs: usize, inputs: usize, gain: f32| {
                let init = Init::Hidden(gain / (inputs as f32).sqrt());
                weights
                    .tensor(&format!("blocks.{layer}.{name}"), [outputs, inputs], init)
                    .map(Linear::new)
            };
            Ok(Block {
                heads,
                qkv: linear("qkv", 3 * width, width, 0.6)?,
                merge: linear("merge", width, width, 0.2)?,
                up: linear("up", 4 * width, width, 0.6)?,
                activation: Activation::SquaredRelu,
                down: linear("down", width, 4 * width, 0.2)?,
                attention_norm: rms_norm(
                    weights,
                    &format!("blocks.{layer}.attention_norm"),
                    width,
                )?,
                feed_forward_norm: rms_norm(
                    weights,
                    &format!("blocks.{layer}.feed_forward_norm"),
                    width,
                )?,
            })
        };
        let blocks = (0..layers).map(block).collect::<Result<_>>()?;
        Ok(Self {
            config,
            blocks,
            tokens: digit_pairs(weights, "embedding", width, 0.5)?,
            slots: weights.tensor("slots", [2 * SLOTS, width], Init::Normal(0.5))?,
            distances: weights.tensor(
                "distances",
                [VISIBLE_ROWS * SLOTS, layers * heads],
                Init::Normal(0.1),
            )?,
            norm: rms_norm(weights, "norm", width)?,
            head: Linear::new(digit_pairs(weights, "head", width, 0.02)?),
            geometries: Default::default(),
        })
    }

    pub(super) fn geometry(&self, layout: Layout) -> &Geometry {
        self.geometries[layout.width - 1].get_or_init(|| {
            let row = layout.row_length();
            let ring = VISIBLE_ROWS * row;
            let places = (0..ring).map(|position| position % row);
            let own: Vec<u32> =
                places.clone().map(|place| layout.widest_place(place) as u32).collect();
            let next: Vec<u32> = places
                .map(|place| (SLOTS + layout.widest_place(place + 1) % SLOTS) as u32)
                .collect();

            // Distance runs from the key to the slot being predicted, so that "the same digit of
            // the row above" is one distance for every digit and every width.
            let (mut distances, mut mask) = (Vec::new(), Vec::new());
            for (query, key) in (0..ring).flat_map(|query| (0..ring).map(move |key| (query, key))) {
                let rows_back = (VISIBLE_ROWS + query / row - key / row) % VISIBLE_ROWS;
                let target = rows_back * SLOTS + layout.widest_place(query % row + 1);
                let distance = target.checked_sub(1 + layout.widest_place(key % row));
                distances.push(distance.unwrap_or(0) as u32);
                mask.push(if distance.is_some() { 0.0 } else { Memory::HIDDEN });
            }
            let device = self.distances.device();
            let scale = upload(vec![BIAS_SCALE], [1; 3], &device);
            let biases = multiply(lookup(&self.distances, &distances, [ring, ring]), scale);
            let biases = add(biases, upload(mask, [ring, ring, 1], &device));
            // Flattening makes the keys adjacent in memory, as the attention kernel wants them.
            let RowConfig { layers, heads, .. } = self.config;
            let biases =
                biases.permute([2, 0, 1]).flatten::<1>(0, 2).reshape([layers, heads, ring, ring]);
            let places =
                add(lookup(&self.slots, &own, [1, ring]), lookup(&self.slots, &next, [1, ring]));
            Geometry { places, biases: biases.chunk(layers, 0) }
        })
    }

    /// The last block's output for `tokens` [batch, count], which stand at `first..` in the ring.
    pub(super) fn forward<'m>(
        &self,
        geometry: &Geometry,
        tokens: &[u32],
        [batch, first]: [usize; 2],
        memories: impl Iterator<Item = Memory<'m>>,
    ) -> Tensor<3> {
        let count = tokens.len() / batch;
        let places = geometry.places.clone().narrow(1, first, count);
        let mut x = add(lookup(&self.tokens, tokens, [batch, count]), places);
        for ((block, bias), memory) in self.blocks.iter().zip(&geometry.biases).zip(memories) {
            x = block.forward(x, bias.clone().narrow(2, first, count), memory);
        }
        x
    }

    /// [batch, count, width] → [batch, count, vocabulary]
    pub(super) fn logits(&self, x: Tensor<3>) -> Tensor<3> {
        self.head.forward(self.norm.forward(x))
    }
}

fn rms_norm(weights: &mut dyn Weights, name: &str, width: usize) -> Result<Norm> {
    weights.tensor(name, [width], Init::Constant(1.0)).map(Norm::rms)
}

/// A table [100, width] in which tokens that share their tens, or their units, share a vector.
fn digit_pairs(
    weights: &mut dyn Weights,
    name: &str,
    width: usize,
    deviation: f32,
) -> Result<Tensor<2>> {
    let own =
        weights.tensor(&format!("{name}.own"), [10, 10, width], Init::Normal(deviation / 4.0))?;
    let tens = weights.tensor(&format!("{name}.tens"), [10, 1, width], Init::Normal(deviation))?;
    let units =
        weights.tensor(&format!("{name}.units"), [1, 10, width], Init::Normal(deviation))?;
    Ok(add(add(own, tens), units).reshape([VOCABULARY, width]))
}

impl Prover for RowTransformer {
    fn max_input(&self) -> u64 {
        self.config.max_input
    }

    fn vocabulary(&self) -> usize {
        VOCABULARY
    }

    fn prompt(&self, pair: Pair) -> Vec<u32> {
        Layout::for_pair(pair).prompt(pair)
    }

    fn decoder(&self, prompt_length: usize) -> Box<dyn Decoder + '_> {
        let layout = Layout::for_prompt(prompt_length);
        let ring = VISIBLE_ROWS * layout.row_length();
        let caches = self.blocks.iter().map(|_| Cache::new(ring)).collect();
        Box::new(RowDecoder {
            network: self,
            geometry: self.geometry(layout),
            caches,
            ring,
            fed: 0,
        })
    }

    fn is_finished(&self, prompt_length: usize, tokens: &[u32]) -> bool {
        Layout::for_prompt(prompt_length).is_finished(tokens)
    }

    fn read(&self, prompt_length: usize, tokens: &[u32]) -> Transcript {
        Layout::for_prompt(prompt_length).read(tokens)
    }

    fn describe(&self, prompt_length: usize, position: usize, token: u32) -> TokenMeaning {
        Layout::for_prompt(prompt_length).describe(position, token)
    }
}

struct RowDecoder<'a> {
    network: &'a RowTransformer,
    geometry: &'a Geometry,
    caches: Vec<Cache>,
    ring: usize,
    fed: usize,
}

impl Decoder for RowDecoder<'_> {
    fn feed(&mut self, tokens: &[u32], batch: usize) -> Tensor<3> {
        let (count, first_slot) = (tokens.len() / batch, self.fed % self.ring);
        // A row at a time, since in the ring a later row would pass for an earlier one.
        let row = self.ring / VISIBLE_ROWS;
        let room = row - self.fed % row;
        if count > room {
            let (first, rest): (Vec<_>, Vec<_>) =
                tokens.chunks(count).map(|own| own.split_at(room)).unzip();
            self.feed(&first.concat(), batch);
            return self.feed(&rest.concat(), batch);
        }
        self.fed += count;
        let memories = self.caches.iter_mut().map(|cache| Memory::Cache { cache, first_slot });
        let x = self.network.forward(self.geometry, tokens, [batch, first_slot], memories);
        self.network.logits(x.narrow(1, count - 1, 1))
    }

    fn caches(&mut self) -> &mut [Cache] {
        &mut self.caches
    }

    fn position_in(&self, slot: usize) -> usize {
        slot + (self.fed - 1 - slot) / self.ring * self.ring
    }
}
