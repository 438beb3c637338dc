//! Training LoRA adapters on the published transformers, whose own weights stay as they are.

use burn::tensor::{Device, Tensor};
use rand::RngExt;
use spyhop_proofs::random::{Rng, index, seeded};

use super::{ADAPTER_KIND, Checkpoints, Sizes, Stage};
use crate::Result;
use crate::device::download;
use crate::file::ModelFile;
use crate::masked::{Adapted, Mask, Network, Tokens, is_adapter, masked_share};
use crate::train::{Recipe, Shard, Trainer};
use crate::weights::{Init, Weights};

/// The longest example, in seconds: what the coarse-to-fine network was trained on.
const EXAMPLE_S: f64 = 3.0;

/// All that the loss depends on besides adapters and data.
pub struct Course {
    sizes: Sizes,
    /// The weights of the coarse network and of the coarse-to-fine one.
    bases: [ModelFile; 2],
    latents: Vec<Vec<f32>>,
}

/// One network's weights, and its adapters from among those of both.
struct Frozen<'a> {
    stage: Stage,
    base: &'a ModelFile,
    adapters: &'a mut dyn Weights,
}

impl Weights for Frozen<'_> {
    fn device(&self) -> Device {
        self.adapters.device()
    }

    fn flat(&mut self, name: &str, shape: &[usize], init: Init) -> Result<Tensor<1>> {
        match is_adapter(name) {
            true => self.adapters.flat(&format!("{}.{name}", self.stage.name()), shape, init),
            false => self.base.on(&self.device()).flat(name, shape, init),
        }
    }
}

impl Course {
    /// Reads both transformers into memory. `latents` are those of the model's codec.
    pub fn new(checkpoints: &mut Checkpoints, latents: Vec<Vec<f32>>) -> Result<Self> {
        let bases = [checkpoints.base(Stage::Coarse)?, checkpoints.base(Stage::Fine)?];
        Ok(Self { sizes: checkpoints.sizes().clone(), bases, latents })
    }

    /// Starts a run, whose model is the adapters alone.
    pub fn trainer(&self, recipe: Recipe) -> Result<Trainer> {
        Trainer::new(ModelFile::new(ADAPTER_KIND, &self.sizes), recipe, |weights| {
            self.networks(weights)
        })
    }

    fn networks(&self, adapters: &mut dyn Weights) -> Result<[Network; 2]> {
        let mut load = |stage, base, shape: crate::masked::Shape| {
            let mut frozen = Frozen { stage, base, adapters: &mut *adapters };
            Network::load(&mut Adapted(&mut frozen), shape, self.latents[..shape.rows].to_vec())
        };
        Ok([
            load(Stage::Coarse, &self.bases[0], self.sizes.coarse)?,
            load(Stage::Fine, &self.bases[1], self.sizes.fine)?,
        ])
    }

    /// The sum of both networks' losses, each on `shard.examples` frames drawn from `clips`.
    pub fn loss(
        &self,
        clips: &[Tokens],
        adapters: &mut dyn Weights,
        mut shard: Shard,
    ) -> Result<Tensor<1>> {
        let (networks, mut terms, mut left) =
            (self.networks(adapters)?, Vec::new(), shard.examples);
        while left > 0 {
            let clip = &clips[index(&mut shard.rng, clips.len())];
            let frames = left.min(self.example_frames(clip));
            terms.push(example_loss(&networks, clip, frames, &mut shard.rng) * frames as f32);
            left -= frames;
        }
        Ok(Tensor::cat(terms, 0).sum() / shard.examples as f32)
    }

    /// The mean of that sum over an example from each of `clips`, with the same masks at every call.
    pub async fn score(
        &self,
        clips: &[Tokens],
        adapters: &ModelFile,
        device: &Device,
    ) -> Result<f32> {
        let (networks, rng, mut total) =
            (self.networks(&mut adapters.on(device))?, &mut seeded(0, 0), 0.0);
        for clip in clips {
            total +=
                download(example_loss(&networks, clip, self.example_frames(clip), rng)).await?[0];
        }
        Ok(total / clips.len() as f32)
    }

    fn example_frames(&self, clip: &Tokens) -> usize {
        clip.positions().min(self.sizes.codec.frames(EXAMPLE_S))
    }
}

/// As the reference trains: a random window, of which the decoding schedule's share is masked.
fn example_loss(networks: &[Network; 2], clip: &Tokens, frames: usize, rng: &mut Rng) -> Tensor<1> {
    let start = index(rng, clip.positions() - frames + 1);
    let [coarse, fine] = networks.each_ref().map(|network| {
        let (shape, share) = (network.shape(), masked_share(rng.random()));
        let is_masked = |row, _| row >= shape.conditioning && rng.random::<f32>() < share;
        let mask = Mask::from_fn(shape.rows, frames, is_masked);
        network.loss(&[(clip.window(shape.rows, start..start + frames), mask)])
    });
    coarse + fine
}
