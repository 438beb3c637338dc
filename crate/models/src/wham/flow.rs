//! From a prompt to a result, after `vampnet/interface.py` and `vampnet/app.py` of the reference.

use burn::tensor::Tensor;
use rand::RngExt;
use spyhop_audio::onsets::onsets;
use spyhop_audio::preprocess::{self, RATE};
use spyhop_audio::{Error as AudioError, Sound};
use spyhop_proofs::random::{Rng, seeded};

use super::codec::equal_parts;
use super::{Meter, Observer, Phase, Wham};
use crate::device::download;
use crate::masked::{Decoding, MASK, Mask, Network, Sampling, Settings, Tokens};
use crate::{ModelError, Result};

/// The most audio that the coarse network was trained to see, in seconds.
const COARSE_S: f64 = 10.0;
/// The chunk that the coarse-to-fine network always gets, in seconds.
const FINE_S: f64 = 3.0;

/// A result, with the steps on the way to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Take {
    /// The prompt's tokens.
    pub codes: Tokens,
    /// Those that were generated anew.
    pub mask: Mask,
    /// The shift of the periodic prompt, given or drawn.
    pub roll: u32,
    /// The grid after the coarse stage, whose later rows are still the prompt's.
    pub coarse: Tokens,
    /// The final grid.
    pub tokens: Tokens,
    /// The loudness of the preprocessed prompt, which the result is given, in LUFS.
    pub lufs: f64,
    /// What preprocessing did to the prompt's level, in decibels.
    pub gain_db: f64,
    /// Whole frames at 44.1 kHz. As in the reference, peaks may exceed 1.
    pub sound: Sound,
}

/// The multiply-adds of a run, by the kind of work, since the two go at different speeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Cost {
    pub transformers: u64,
    pub codec: u64,
}

/// What an embedding is taken from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// The quantised latent of all codebooks: the thesis's "tokenizer only" baseline.
    Codec,
    /// The coarse network's stream after this layer, counted from 0. The thesis's tasks use 10.
    Coarse(usize),
}

impl Wham {
    /// The most work that [`Self::generate`] does for a prompt of this many frames.
    pub fn cost(&self, frames: usize, steps: usize) -> Cost {
        let pass = |network: &Network, frames| {
            network.shape().layers as u64 * network.shape().layer_cost(frames)
        };
        let [window, chunk] = [COARSE_S, FINE_S].map(|seconds| self.codec.shape().frames(seconds));
        let coarse: u64 =
            equal_parts(frames, window).map(|part| pass(&self.coarse, part.len())).sum();
        let fine = frames.div_ceil(chunk) as u64 * pass(&self.fine, chunk);
        Cost {
            transformers: steps as u64 * (coarse + fine),
            codec: self.codec.encoder.cost(frames) + self.codec.decoder.cost(frames),
        }
    }

    /// Regenerates what `settings` mask of `prompt`.
    pub async fn generate(
        &self,
        prompt: &Sound,
        settings: &Settings,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Take> {
        settings.check().map_err(|error| ModelError::Setting(error.to_string()))?;
        let (mut sound, gain_db) = preprocessed(prompt)?;
        let (shape, sampling) = (self.codec.shape(), settings.sampling());
        let frames = sound.samples.len().div_ceil(shape.hop());
        let cost = self.cost(frames, sampling.steps);
        let meter = &Meter::new(observer, cost.transformers + cost.codec);

        let lufs = preprocess::loudness(&sound.samples);
        let onsets = self.onset_frames(&sound, settings);
        // The reference preprocesses a second time, which matters only to a very quiet prompt.
        preprocess::normalise(&mut sound.samples);
        meter.enter(Phase::Encoding);
        let codes = self.codec.encode(&sound.samples, meter).await?;

        let rng = &mut seeded(seed, 0);
        let recipe =
            settings.recipe(shape.frames(settings.prefix_s), shape.frames(settings.suffix_s), rng);
        let mask = recipe.build(codes.rows(), frames, &onsets, || [rng.random(), rng.random()]);
        let mut grid = codes.masked(&mask);
        observer.grid(&grid);

        meter.enter(Phase::Coarse);
        for window in equal_parts(frames, shape.frames(COARSE_S)) {
            fill(&self.coarse, &mut grid, window, sampling, rng, meter).await?;
        }
        let mut coarse = codes.clone();
        coarse.paste(0, &grid.window(self.coarse.shape().rows, 0..frames));

        // The last chunk is padded with token 0, which the network attends to like any other.
        meter.enter(Phase::Fine);
        let (chunk, sampling) = (shape.frames(FINE_S), Sampling { top_p: None, ..sampling });
        for start in (0..frames).step_by(chunk) {
            fill(&self.fine, &mut grid, start..start + chunk, sampling, rng, meter).await?;
        }

        let sound = self.render(&grid, lufs, meter).await?;
        Ok(Take {
            codes,
            mask,
            roll: recipe.roll as u32,
            coarse,
            tokens: grid,
            lufs,
            gain_db,
            sound,
        })
    }

    /// The frames of the prompt's onsets, by our detector: the reference's is not in WhAM's files.
    fn onset_frames(&self, sound: &Sound, settings: &Settings) -> Vec<usize> {
        let hop = self.codec.shape().hop();
        let times_s = if settings.onset_mask_width > 0 { onsets(sound) } else { Vec::new() };
        if settings.reference_onsets {
            return reference_frames(
                times_s.iter().map(|time_s| (100.0 * time_s).round() as usize),
                hop,
            );
        }
        times_s.iter().map(|time_s| (time_s * f64::from(RATE)) as usize / hop).collect()
    }

    /// The tokens of `prompt`, and the loudness that a result from them should have.
    pub async fn encode(&self, prompt: &Sound, observer: &dyn Observer) -> Result<(Tokens, f64)> {
        let samples = preprocessed(prompt)?.0.samples;
        let cost = self.codec.encoder.cost(samples.len().div_ceil(self.codec.shape().hop()));
        let meter = Meter::new(observer, cost);
        meter.enter(Phase::Encoding);
        Ok((self.codec.encode(&samples, &meter).await?, preprocess::loudness(&samples)))
    }

    /// The sound of a grid, or of its first rows, at the given loudness.
    pub async fn decode(
        &self,
        tokens: &Tokens,
        lufs: f64,
        observer: &dyn Observer,
    ) -> Result<Sound> {
        let cost = self.codec.decoder.cost(tokens.positions());
        self.render(tokens, lufs, &Meter::new(observer, cost)).await
    }

    async fn render(&self, tokens: &Tokens, lufs: f64, meter: &Meter<'_>) -> Result<Sound> {
        meter.enter(Phase::Decoding);
        let mut samples = finite(self.audio(tokens, meter).await?)?;
        preprocess::set_loudness(&mut samples, lufs);
        Ok(Sound { samples, rate: RATE })
    }

    /// Tokens to audio. A frame that holds MASK is silent, and its neighbours hear it as the token
    /// nearest to the coarse network's vector for MASK.
    pub(super) async fn audio(&self, tokens: &Tokens, meter: &Meter<'_>) -> Result<Vec<f32>> {
        let (shape, mut whole) = (self.codec.shape(), tokens.clone());
        if tokens.cells().contains(&MASK) {
            let vectors = download(self.coarse.mask_latents()).await?;
            let mut vectors = vectors.chunks(shape.codebook_dim);
            for row in 0..tokens.rows() {
                let stand_in =
                    vectors.next().map_or(0, |vector| self.codec.quantiser.nearest(row, vector));
                whole
                    .row_mut(row)
                    .iter_mut()
                    .filter(|token| **token == MASK)
                    .for_each(|token| *token = stand_in);
            }
        }
        let mut samples = self.codec.decode(&whole, meter).await?;
        for (frame, samples) in samples.chunks_mut(shape.hop()).enumerate() {
            if (0..tokens.rows()).any(|row| tokens[(row, frame)] == MASK) {
                samples.fill(0.0);
            }
        }
        Ok(samples)
    }

    /// The mean over time of one layer, for a grid without MASK.
    pub async fn embed(
        &self,
        codes: &Tokens,
        layer: Layer,
        observer: &dyn Observer,
    ) -> Result<Vec<f32>> {
        let (shape, frames) = (self.coarse.shape(), codes.positions());
        let values = match layer {
            Layer::Codec => self.codec.quantiser.latent(codes),
            Layer::Coarse(index) if index < shape.layers => {
                let windows = || equal_parts(frames, self.codec.shape().frames(COARSE_S));
                let cost: u64 = windows().map(|window| shape.layer_cost(window.len())).sum();
                let meter = Meter::new(observer, cost * (index as u64 + 1));
                meter.enter(Phase::Coarse);
                let mut values = Vec::new();
                for window in windows() {
                    let tokens = codes.window(shape.rows, window);
                    let x = hidden(&self.coarse, &tokens, index + 1, &meter).await?;
                    values.extend(finite(download(x).await?)?);
                }
                values
            }
            Layer::Coarse(index) => {
                let last = shape.layers - 1;
                return Err(ModelError::Setting(format!(
                    "layer must be from 0 to {last}, not {index}"
                )));
            }
        };
        let width = values.len() / frames;
        let mean = |channel| {
            values[channel..].iter().step_by(width).map(|&x| f64::from(x)).sum::<f64>()
                / frames as f64
        };
        Ok((0..width).map(|channel| mean(channel) as f32).collect())
    }

    /// Runs a small piece of one kind of work to its end, so that a job can time it, and returns
    /// its multiply-adds.
    pub async fn rehearse(&self, phase: Phase, frames: usize, meter: &Meter<'_>) -> Result<u64> {
        let tokens = Tokens::from_fn(self.coarse.shape().rows, frames, |_, _| 0);
        if phase == Phase::Decoding {
            finite(self.codec.decode(&tokens, meter).await?)?;
            return Ok(self.codec.decoder.cost(frames));
        }
        let shape = self.coarse.shape();
        let layers = shape.layers.min(4);
        finite(download(hidden(&self.coarse, &tokens, layers, meter).await?).await?)?;
        Ok(layers as u64 * shape.layer_cost(frames))
    }
}

/// The prompt at 44.1 kHz and −24 LUFS, and the gain that this took in decibels.
fn preprocessed(prompt: &Sound) -> Result<(Sound, f64)> {
    let mut samples = preprocess::resample(&prompt.samples, prompt.rate, RATE);
    if samples.is_empty() || prompt.is_silent() {
        return Err(ModelError::Setting(AudioError::Silent.to_string()));
    }
    let gain_db = preprocess::normalise(&mut samples);
    Ok((Sound { samples, rate: RATE }, gain_db))
}

/// The reference's onsets, from the steps of 10 ms at which its detector passes its threshold. It
/// takes these steps for frames of 17 ms, so they land 1.74 times too late.
pub(super) fn reference_frames(candidates: impl Iterator<Item = usize>, hop: usize) -> Vec<usize> {
    let mut kept: Vec<usize> = candidates.collect();
    kept.dedup_by(|step, last| *step == *last + 1);
    let rate = f64::from(RATE);
    kept.into_iter().map(|step| (step as f64 / (rate / hop as f64) * rate) as usize / hop).collect()
}

/// Decodes the cells that hold MASK in the network's rows of `grid`, at `window`.
async fn fill(
    network: &Network,
    grid: &mut Tokens,
    window: std::ops::Range<usize>,
    sampling: Sampling,
    rng: &mut Rng,
    meter: &Meter<'_>,
) -> Result<()> {
    let shape = network.shape();
    let tokens = grid.window(shape.rows, window.clone());
    let mask = Mask::from_fn(shape.rows, window.len(), |row, at| tokens[(row, at)] == MASK);
    let mut decoding =
        Decoding::new(&tokens, &mask, shape.conditioning, shape.vocabulary, sampling);
    let mut passes = 0;
    while !decoding.is_done() {
        passes += 1;
        let x = hidden(network, decoding.tokens(), shape.layers, meter).await?;
        decoding.step(&finite(download(network.classify(x)).await?)?, rng);
        grid.paste(window.start, decoding.tokens());
        meter.observer.grid(grid);
    }
    let skipped = (sampling.steps - passes) * shape.layers;
    meter.spend(skipped as u64 * shape.layer_cost(window.len())).await
}

/// [`Network::hidden`], with a pause after each layer.
async fn hidden(
    network: &Network,
    tokens: &Tokens,
    layers: usize,
    meter: &Meter<'_>,
) -> Result<Tensor<3>> {
    let mut x = network.embed(std::slice::from_ref(tokens));
    for layer in 0..layers {
        x = network.layer(layer, x);
        meter.spend(network.shape().layer_cost(tokens.positions())).await?;
    }
    Ok(x)
}

fn finite(values: Vec<f32>) -> Result<Vec<f32>> {
    match values.iter().fold(true, |all, value| all & value.is_finite()) {
        true => Ok(values),
        false => Err(ModelError::Device("the model computed numbers that are not finite".into())),
    }
}
