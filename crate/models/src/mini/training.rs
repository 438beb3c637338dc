//! Fits the codec, and gives the loss on which both networks are trained.

use burn::tensor::Tensor;
use rand::RngExt;
use spyhop_proofs::random::{Rng, index, seeded};

use super::codec::{Cast, END, Encoded, INTERVAL, ROWS, is_background};
use super::{Codec, Corpus, KIND, MOST_CLICKS, MiniConfig, Networks};
use crate::Result;
use crate::device::download;
use crate::file::ModelFile;
use crate::masked::{Adapted, Mask, MaskRecipe, Tokens, is_adapter, masked_share};
use crate::train::{Recipe, Shard, Trainer};
use crate::weights::Weights;

/// A model's codec and sizes: all that its loss depends on besides weights and data.
pub struct Course {
    config: MiniConfig,
    codec: Codec,
    latents: Vec<Vec<f32>>,
    /// Whether only low-rank adapters learn.
    adapts: bool,
}

/// A model with no networks yet, whose codec is fitted to `examples` draws from `corpus`.
pub fn fit_codec(
    config: MiniConfig,
    corpus: &Corpus,
    examples: usize,
    seed: u64,
) -> Result<ModelFile> {
    corpus.check()?;
    let rng = &mut seeded(seed, 0);
    let scenes: Vec<_> = (0..examples).map(|_| corpus.draw(5, true, rng).0).collect();
    let mut file = ModelFile::new(KIND, &config);
    Codec::fit(&scenes, rng).save(&mut file);
    Ok(file)
}

impl Course {
    /// The course for a model from [`fit_codec`], trained or not. If it `adapts`, the weights stay
    /// as they are and LoRA adapters learn beside them.
    pub fn new(file: &ModelFile, adapts: bool) -> Result<Self> {
        let config = file.config(KIND)?;
        let codec = Codec::load(file)?;
        Ok(Self { config, latents: codec.latents(), codec, adapts })
    }

    fn networks(&self, weights: &mut dyn Weights) -> Result<Networks> {
        match self.adapts {
            true => Networks::new(self.config, &self.latents, &mut Adapted(weights)),
            false => Networks::new(self.config, &self.latents, weights),
        }
    }

    /// Starts a run from `file`, drawing whatever weights it lacks.
    pub fn trainer(&self, file: ModelFile, recipe: Recipe) -> Result<Trainer> {
        let mut trainer = Trainer::new(file, recipe, |weights| self.networks(weights))?;
        trainer.train_only(|name| !self.adapts || is_adapter(name));
        Ok(trainer)
    }

    /// The sum of both networks' losses, each on about `shard.examples` positions.
    pub fn loss(
        &self,
        corpus: &Corpus,
        weights: &mut dyn Weights,
        mut shard: Shard,
    ) -> Result<Tensor<1>> {
        let networks = self.networks(weights)?;
        let [rhythm, sound] = self.losses(&networks, corpus, shard.examples, true, &mut shard.rng);
        Ok(rhythm + sound)
    }

    /// The mean loss of a masked token, in nats, for rhythm and for sound, on `corpus` as it was
    /// recorded. The examples and masks are the same at every call.
    pub async fn score(&self, corpus: &Corpus, weights: &mut dyn Weights) -> Result<[f32; 2]> {
        const BATCHES: usize = 32;
        let networks = self.networks(weights)?;
        let (rng, mut means) = (&mut seeded(0, 0), [0.0; 2]);
        for _ in 0..BATCHES {
            for (mean, loss) in
                means.iter_mut().zip(self.losses(&networks, corpus, 192, false, rng))
            {
                *mean += download(loss).await?[0] / BATCHES as f32;
            }
        }
        Ok(means)
    }

    fn losses(
        &self,
        networks: &Networks,
        corpus: &Corpus,
        positions: usize,
        varied: bool,
        rng: &mut Rng,
    ) -> [Tensor<1>; 2] {
        let rhythms: Vec<_> =
            (0..positions.div_ceil(1 + MOST_CLICKS)).map(|_| rhythm_example(corpus, rng)).collect();
        let count = corpus.draw_count(rng);
        let sound_example = |_| {
            let (scene, cast) = corpus.draw(count, varied, rng);
            (self.codec.encode(&scene, cast).tokens, sound_mask(count, cast, rng))
        };
        let sounds: Vec<_> = (0..positions.div_ceil(1 + count)).map(sound_example).collect();
        [networks.rhythm.loss(&rhythms), networks.sound.loss(&sounds)]
    }
}

/// A coda's intervals on the rhythm network's canvas, masked at random after a kept opening.
fn rhythm_example(corpus: &Corpus, rng: &mut Rng) -> (Tokens, Mask) {
    let mut canvas =
        Encoded::rhythm(&corpus.draw_rhythm(rng), 0.0, Cast::Solo).tokens.row(INTERVAL).to_vec();
    canvas.resize(1 + MOST_CLICKS, END);
    let (opening, share) = (index(rng, 16).saturating_sub(11), masked_share(rng.random()));
    let mask = Mask::from_fn(1, canvas.len(), |_, at| at > opening && rng.random::<f32>() < share);
    (Tokens::new(1, canvas), mask)
}

/// A mask as generation meets it: some kind of prompt, and some of the rest already decoded.
fn sound_mask(clicks: usize, cast: Cast, rng: &mut Rng) -> Mask {
    let prompted = rng.random_bool(if cast == Cast::Solo { 0.2 } else { 0.9 });
    let periodic_p = if prompted { index(rng, 7) } else { 0 };
    let recipe = MaskRecipe {
        periodic_p,
        roll: index(rng, periodic_p.max(1)),
        prefix: if rng.random_bool(0.15) { index(rng, clicks) } else { 0 },
        n_conditioning_codebooks: if prompted { 2 + index(rng, 8) } else { 1 + index(rng, 2) },
        n_mask_codebooks: 8 + index(rng, 7),
        ..MaskRecipe::default()
    };
    let prompt = recipe.build(ROWS, clicks, &[], || [0.0; 2]);
    let share = masked_share(rng.random());
    Mask::from_fn(ROWS, 1 + clicks, |row, position| {
        let open = match position.checked_sub(1) {
            None => is_background(row) && !prompted,
            Some(click) => prompt[(row, click)],
        };
        open && rng.random::<f32>() < share
    })
}
