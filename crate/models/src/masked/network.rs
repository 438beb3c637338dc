//! The masked token transformer of VampNet and WhAM (thesis, chapter 5), after
//! `vampnet/modules/transformer.py` of github.com/Project-CETI/wham.
//!
//! It is a T5-style encoder: RMS norms, a gated GELU, and one table of attention biases by
//! distance that all layers share. Tensors keep the reference's names, except the classifier.

use std::sync::Mutex;

use burn::tensor::Tensor;
use serde::{Deserialize, Serialize};

use super::{MASK, Tokens};
use crate::device::{download, upload};
use crate::ops::{Activation, Block, Linear, Memory, Norm, add, lookup, multiply};
use crate::weights::{Init, Weights};
use crate::{ModelError, Result};

const BUCKETS: usize = 32;

/// The sizes of a network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    /// The codebooks that it reads, C.
    pub rows: usize,
    /// The first codebooks, which it reads and does not predict, Cc.
    pub conditioning: usize,
    /// The tokens of a predicted codebook, V.
    pub vocabulary: usize,
    /// The length of the codec's vector for one token.
    pub latent_dim: usize,
    /// Channels, D.
    pub width: usize,
    /// Attention heads, which must divide the width.
    pub heads: usize,
    /// Transformer blocks.
    pub layers: usize,
}

impl Shape {
    /// The codebooks that it predicts, P.
    pub fn predicted(&self) -> usize {
        self.rows - self.conditioning
    }

    /// The multiply-adds of one layer over `positions`.
    pub fn layer_cost(&self, positions: usize) -> u64 {
        let (width, positions) = (self.width as u64, positions as u64);
        positions * width * (10 * width + 2 * positions)
    }

    /// Refuses sizes that make no network, or that no browser could hold.
    pub fn check(&self) -> Result<()> {
        let limits = [
            ("codebooks", self.rows, self.conditioning.saturating_add(1)..=64),
            ("tokens a codebook", self.vocabulary, 1..=16_384),
            ("latent channels", self.latent_dim, 1..=256),
            ("channels", self.width, 1..=4096),
            ("layers", self.layers, 1..=128),
        ];
        let fault = match limits.iter().find(|(_, value, range)| !range.contains(value)) {
            Some((what, value, range)) => {
                format!("a network has {} to {} {what}, not {value}", range.start(), range.end())
            }
            None if self.width.is_multiple_of(self.heads) => return Ok(()),
            None => format!("{} heads do not divide a width of {}", self.heads, self.width),
        };
        Err(ModelError::Setting(fault))
    }
}

/// The row of the bias table for a key that lies `distance` positions after its query.
pub fn bucket(distance: isize) -> usize {
    /// Where T5's logarithmic buckets begin, for distances up to 128.
    const STARTS: [usize; 8] = [8, 12, 16, 23, 32, 46, 64, 91];
    let length = distance.unsigned_abs();
    let side = if distance > 0 { BUCKETS / 2 } else { 0 };
    side + length.min(7) + STARTS.partition_point(|&start| start <= length)
}

/// The network, on one device.
pub struct Network {
    shape: Shape,
    /// For each row, the codec's vectors [tokens, latent_dim]. They are not trained.
    latents: Vec<Vec<f32>>,
    /// [rows, latent_dim]: the vector that stands for MASK in each row.
    mask_latents: Tensor<2>,
    embedding: Linear,
    /// [BUCKETS, heads]
    bias_table: Tensor<2>,
    /// The bias for the latest length, which every layer and every decoding step asks for again.
    bias: Mutex<Option<Tensor<4>>>,
    blocks: Vec<Block>,
    norm: Norm,
    /// Its outputs are [predicted rows, vocabulary], the reverse of the reference's order.
    classifier: Linear,
}

impl Network {
    /// Builds the network from any source of weights, to read tokens as the codec's `latents`:
    /// for each row, [tokens, latent_dim].
    pub fn load(weights: &mut dyn Weights, shape: Shape, latents: Vec<Vec<f32>>) -> Result<Self> {
        shape.check()?;
        let Shape { rows, latent_dim, width, heads, layers, vocabulary, .. } = shape;
        let mut affine = |name: &str, outputs: usize, inputs: usize, gain: f32| -> Result<Linear> {
            let init = Init::Normal(gain / (inputs as f32).sqrt());
            let linear = weights.linear(&[format!("{name}.weight")], [outputs, inputs], init)?;
            let bias = weights.tensor(&format!("{name}.bias"), [outputs], Init::Constant(0.0))?;
            Ok(linear.with_bias(bias))
        };
        let table = "transformer.layers.0.self_attn.relative_attention_bias.weight";
        let unit = Init::Normal(1.0);
        Ok(Self {
            shape,
            latents,
            embedding: affine("embedding.out_proj", width, rows * latent_dim, 1.0)?,
            classifier: affine("classifier", shape.predicted() * vocabulary, width, 0.1)?,
            mask_latents: weights.tensor("embedding.special.MASK", [rows, latent_dim], unit)?,
            // The table is the only sense of position, so it starts large, as in the reference.
            bias_table: weights.tensor(table, [BUCKETS, heads], unit)?,
            bias: Mutex::new(None),
            blocks: (0..layers).map(|layer| block(weights, shape, layer)).collect::<Result<_>>()?,
            norm: norm(weights, "transformer.norm", width)?,
        })
    }

    /// Its sizes.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The vector that stands for MASK in each row, [rows, latent_dim].
    pub fn mask_latents(&self) -> Tensor<2> {
        self.mask_latents.clone()
    }

    /// The logits [batch, positions, predicted rows · vocabulary] of equally long grids.
    pub fn forward(&self, grids: &[Tokens]) -> Tensor<3> {
        self.classify(self.hidden(grids, self.shape.layers))
    }

    /// The logits [positions, predicted rows, vocabulary] of one grid, in one read of the device.
    pub async fn logits(&self, tokens: &Tokens) -> Result<Vec<f32>> {
        download(self.forward(std::slice::from_ref(tokens))).await
    }

    /// [`Self::logits`] of the cells that hold MASK, which are all that decoding reads. The CPU
    /// leaves out the others, so their values mean nothing.
    pub async fn masked_logits(&self, tokens: &Tokens) -> Result<Vec<f32>> {
        let x = self.norm.forward(self.hidden(std::slice::from_ref(tokens), self.shape.layers));
        download(self.classifier.forward_wanted(x, &self.masked_cells(tokens))).await
    }

    /// [positions, predicted rows]: whether each cell of the logits holds MASK.
    pub fn masked_cells(&self, tokens: &Tokens) -> Vec<bool> {
        let (first, predicted) = (self.shape.conditioning, self.shape.predicted());
        let is_masked = |cell| tokens[(first + cell % predicted, cell / predicted)] == MASK;
        (0..tokens.positions() * predicted).map(is_masked).collect()
    }

    /// The residual stream [batch, positions, width] after the first `layers` layers.
    pub fn hidden(&self, grids: &[Tokens], layers: usize) -> Tensor<3> {
        (0..layers).fold(self.embed(grids), |x, layer| self.layer(layer, x))
    }

    /// The vectors [batch, positions, rows · latent_dim] of the grids' tokens: the codec's, or MASK's.
    pub fn vectors(&self, grids: &[Tokens]) -> Tensor<3> {
        let (Shape { rows, latent_dim, .. }, positions) = (self.shape, grids[0].positions());
        let shape = [grids.len(), positions, rows * latent_dim];
        let mut known = vec![0.0; shape.iter().product()];
        let mut is_masked = known.clone();
        let cells = known.chunks_mut(latent_dim).zip(is_masked.chunks_mut(latent_dim));
        for (cell, (known, is_masked)) in cells.enumerate() {
            let (row, column) = (cell % rows, cell / rows);
            match grids[column / positions][(row, column % positions)] {
                MASK => is_masked.fill(1.0),
                token => known.copy_from_slice(
                    &self.latents[row][usize::from(token) * latent_dim..][..latent_dim],
                ),
            }
        }
        let (device, for_mask) = (self.mask_latents.device(), self.mask_latents());
        let masks = multiply(upload(is_masked, shape, &device), for_mask.reshape([1, 1, shape[2]]));
        add(masks, upload(known, shape, &device))
    }

    /// The first of the three parts of [`Self::forward`]: tokens to [batch, positions, width].
    pub fn embed(&self, grids: &[Tokens]) -> Tensor<3> {
        self.embedding.forward(self.vectors(grids))
    }

    /// The second part: one layer. A job can yield between two of them.
    pub fn layer(&self, layer: usize, x: Tensor<3>) -> Tensor<3> {
        let [_, positions, _] = x.dims();
        self.blocks[layer].forward(x, self.bias(positions), Memory::None)
    }

    /// The third part: the residual stream to logits.
    pub fn classify(&self, x: Tensor<3>) -> Tensor<3> {
        self.classifier.forward(self.norm.forward(x))
    }

    /// [1, heads, positions, positions]
    fn bias(&self, positions: usize) -> Tensor<4> {
        let shape = [1, self.shape.heads, positions, positions];
        let mut latest = self.bias.lock().expect("building a bias does not panic");
        latest.take_if(|bias| bias.dims() != shape);
        let build = || {
            let places = 0..positions as isize;
            let from = |query| places.clone().map(move |key| bucket(key - query) as u32);
            let buckets: Vec<u32> = places.clone().flat_map(from).collect();
            // Flattening makes the keys adjacent in memory, as the attention kernel wants them.
            let by_head = lookup(&self.bias_table, &buckets, [positions; 2]).permute([2, 0, 1]);
            by_head.flatten::<1>(0, 2).reshape(shape)
        };
        latest.get_or_insert_with(build).clone()
    }
}

fn block(weights: &mut dyn Weights, shape: Shape, layer: usize) -> Result<Block> {
    let (width, prefix) = (shape.width, format!("transformer.layers.{layer}"));
    let mut linear = |names: &[&str], outputs: usize, inputs: usize, gain: f32| {
        let names: Vec<_> = names.iter().map(|name| format!("{prefix}.{name}.weight")).collect();
        weights.linear(&names, [outputs, inputs], Init::Hidden(gain / (inputs as f32).sqrt()))
    };
    Ok(Block {
        heads: shape.heads,
        qkv: linear(&["self_attn.w_qs", "self_attn.w_ks", "self_attn.w_vs"], width, width, 0.6)?,
        merge: linear(&["self_attn.fc"], width, width, 0.3)?,
        up: linear(&["feed_forward.w_1"], 4 * width, width, 0.6)?,
        activation: Activation::GatedGelu,
        down: linear(&["feed_forward.w_2"], width, 2 * width, 0.3)?,
        attention_norm: norm(weights, &format!("{prefix}.norm_1"), width)?,
        feed_forward_norm: norm(weights, &format!("{prefix}.norm_3"), width)?,
    })
}

fn norm(weights: &mut dyn Weights, name: &str, width: usize) -> Result<Norm> {
    weights.tensor(&format!("{name}.weight"), [width], Init::Constant(1.0)).map(Norm::rms)
}

#[cfg(all(test, feature = "train"))]
mod tests {
    use futures_lite::future::block_on;

    use super::*;
    use crate::device::cpu;
    use crate::file::ModelFile;
    use crate::masked::{Adapted, is_adapter, merge_adapters};
    use crate::train::{Decay, Optimiser, Recipe, Trainer, cross_entropy};

    const SHAPE: Shape = Shape {
        rows: 2,
        conditioning: 1,
        vocabulary: 3,
        latent_dim: 3,
        width: 16,
        heads: 2,
        layers: 1,
    };

    fn network(weights: &mut dyn Weights) -> Result<Network> {
        Network::load(weights, SHAPE, vec![vec![1., 0., 0., 0., 1., 0., 0., 0., 1.]; 2])
    }

    fn prompt() -> Tokens {
        Tokens::new(2, vec![0, 1, 2, MASK, MASK, MASK])
    }

    /// Teaches `targets` for the masked row, and returns the model and its last loss.
    fn teach(
        model: ModelFile,
        targets: [u32; 3],
        build: fn(&mut dyn Weights) -> Result<Network>,
        trained: fn(&str) -> bool,
    ) -> (ModelFile, f32) {
        let optimiser = Optimiser::AdamW { rate: 0.03, betas: (0.9, 0.98), weight_decay: 0.0 };
        let decay = Decay::Linear { share: 0.0 };
        let recipe = Recipe {
            seed: 1,
            steps: 60,
            batch: 1,
            shards: 1,
            optimiser,
            warm_up: 0,
            decay,
            clip: 1.0,
        };
        let mut trainer = Trainer::new(model, recipe, build).unwrap();
        trainer.train_only(trained);
        let mut loss = f32::NAN;
        while !trainer.is_finished() {
            let device = cpu();
            let step = trainer.step(&device, |weights, _| {
                Ok(cross_entropy(build(weights)?.forward(&[prompt()]), &targets, vec![1. / 3.; 3]))
            });
            loss = block_on(step).unwrap();
        }
        (trainer.model().clone(), loss)
    }

    fn likeliest(model: &ModelFile) -> Vec<usize> {
        let logits = block_on(network(&mut model.on(&cpu())).unwrap().logits(&prompt())).unwrap();
        logits.chunks(3).map(spyhop_audio::dsp::argmax).collect()
    }

    #[test]
    fn learns_a_rule_and_then_another_through_adapters_alone() {
        let (base, loss) = teach(ModelFile::new("test", &SHAPE), [0, 1, 2], network, |_| true);
        assert!(loss < 0.05, "{loss}");
        assert_eq!(likeliest(&base), [0, 1, 2]);

        let adapted = |weights: &mut dyn Weights| network(&mut Adapted(weights));
        let (mut tuned, _) = teach(base.clone(), [2, 0, 1], adapted, is_adapter);
        assert_eq!(likeliest(&tuned), [0, 1, 2]);
        merge_adapters(&mut tuned).unwrap();
        assert!(tuned.arrays.keys().eq(base.arrays.keys()));
        assert_eq!(likeliest(&tuned), [2, 0, 1]);
    }
}
