//! The state of a run, and its step.

use super::Recipe;
use super::optimiser::Moments;
use super::parameters::{Initialiser, Tracked};
use crate::device::{download, is_cpu};
use crate::file::{Array, ModelFile};
use crate::parallel::in_parallel;
use crate::weights::{Init, Weights};
use crate::{ModelError, Result};
use burn::tensor::{Device, Tensor};
use serde_json::json;
use spyhop_proofs::random::{Rng, seeded};
use std::collections::BTreeMap;

/// The stream of the seed that draws the initial weights. Batches use the streams above 2³², so
/// an evaluation, which uses low streams, never replays training even if given the same seed.
const INITIAL_STREAM: u64 = u64::MAX;

/// One part of one step's batch.
pub struct Shard {
    /// Which part, from 0.
    pub index: usize,
    /// How many examples it should hold.
    pub examples: usize,
    /// Randomness that belongs to this part of this step alone.
    pub rng: Rng,
}

/// A model being trained.
pub struct Trainer {
    model: ModelFile,
    recipe: Recipe,
    trained: BTreeMap<String, (Init, Moments)>,
    step: u32,
}

impl Trainer {
    /// Starts a run. `build` constructs the network: every tensor that it asks for is trained, and
    /// drawn afresh unless `model` holds it. The model's other arrays are carried along unchanged.
    pub fn new<N>(
        mut model: ModelFile,
        recipe: Recipe,
        build: impl FnOnce(&mut dyn Weights) -> Result<N>,
    ) -> Result<Self> {
        recipe.check()?;
        let rng = seeded(recipe.seed, INITIAL_STREAM);
        let mut initialiser = Initialiser { model: &mut model, asked: BTreeMap::new(), rng };
        build(&mut initialiser)?;
        let trained = initialiser
            .asked
            .into_iter()
            .map(|(name, init)| (name, (init, Moments::Fresh)))
            .collect();
        let mut trainer = Self { model, recipe, trained, step: 0 };
        trainer.note_progress();
        Ok(trainer)
    }

    /// Trains only the tensors whose names pass `test`.
    pub fn train_only(&mut self, test: impl Fn(&str) -> bool) {
        self.trained.retain(|name, _| test(name));
    }

    /// Moves this fresh run to where a [`Self::checkpoint`] of the same run stood.
    pub fn resume(&mut self, checkpoint: &ModelFile) -> Result<()> {
        let (ours, theirs) = (&self.model.header, &checkpoint.header);
        let is_same_run = (&ours.kind, &ours.config, &ours.training["recipe"])
            == (&theirs.kind, &theirs.config, &theirs.training["recipe"]);
        let step = theirs.training["step"]
            .as_u64()
            .filter(|&step| is_same_run && step <= self.recipe.steps.into());
        let Some(step) = step else {
            return Err(ModelError::Setting(
                "the checkpoint is of a run with other settings".into(),
            ));
        };
        self.step = step as u32;
        self.model.header.training = checkpoint.header.training.clone();
        for (name, (_, moments)) in &mut self.trained {
            let array =
                self.model.arrays.get_mut(name).expect("every trained tensor is in the model");
            *array = checkpoint.array(name, &array.shape)?.clone();
            let saved: Vec<_> = (0..)
                .map_while(|part| checkpoint.array(&moment_name(name, part), &array.shape).ok())
                .collect();
            *moments = Moments::restore(&saved, self.step);
        }
        self.note_progress();
        Ok(())
    }

    /// Records something of the run in the model's header. Resuming restores it.
    pub fn note(&mut self, key: &str, value: &impl serde::Serialize) {
        self.model.header.training[key] = json!(value);
    }

    /// The model as it stands.
    pub fn model(&self) -> &ModelFile {
        &self.model
    }

    /// The model with the optimiser's state, which resumes exactly if saved at full precision.
    pub fn checkpoint(&self) -> ModelFile {
        let mut checkpoint = self.model.clone();
        for (name, (_, moments)) in &self.trained {
            for (part, values) in moments.save().into_iter().enumerate() {
                let shape = self.model.arrays[name].shape.clone();
                checkpoint.arrays.insert(moment_name(name, part), Array { shape, values });
            }
        }
        checkpoint
    }

    /// The run's settings.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// The steps taken so far.
    pub fn steps_done(&self) -> u32 {
        self.step
    }

    /// Whether every step has been taken.
    pub fn is_finished(&self) -> bool {
        self.step >= self.recipe.steps
    }

    /// The shards of the coming step. [`Self::step`] makes the same ones.
    pub fn shards(&self) -> Vec<Shard> {
        let Recipe { seed, batch, shards, .. } = self.recipe;
        let shard = |index: u32| Shard {
            index: index as usize,
            examples: ((batch + index) / shards) as usize,
            rng: seeded(seed, u64::from(self.step + 1) << 32 | u64::from(index)),
        };
        (0..shards).map(shard).collect()
    }

    /// Takes one step down the mean of the shards' losses, and returns that mean.
    ///
    /// `loss` builds the network from the weights that it is given, and returns a single number.
    pub async fn step(
        &mut self,
        device: &Device,
        loss: impl Fn(&mut dyn Weights, Shard) -> Result<Tensor<1>> + Sync,
    ) -> Result<f32> {
        let differentiate = |shard| {
            let mut tracked = Tracked::new(&self.model, self.trained.keys(), device);
            let loss = loss(&mut tracked, shard)?;
            Ok(tracked.gradient_and_loss(loss))
        };
        let parts: Vec<Result<Tensor<1>>> = if is_cpu(device) {
            in_parallel(self.shards(), differentiate)
        } else {
            self.shards().into_iter().map(differentiate).collect()
        };
        let total = parts
            .into_iter()
            .reduce(|sum, part| Ok(sum? + part?))
            .expect("a recipe has a shard")?;
        let mut gradient = download(total / self.recipe.shards as f32).await?;
        let loss = gradient.pop().expect("the loss follows the gradient");
        let norm =
            gradient.iter().map(|&slope| f64::from(slope).powi(2)).sum::<f64>().sqrt() as f32;
        if !(loss.is_finite() && norm.is_finite()) {
            return Err(ModelError::Setting(format!(
                "training diverged at step {}: lower the rate",
                self.step + 1
            )));
        }
        let scale = (self.recipe.clip / norm).min(1.0);
        self.update(gradient.into_iter().map(|slope| slope * scale));
        Ok(loss)
    }

    fn update(&mut self, mut gradient: impl Iterator<Item = f32>) {
        let (optimiser, factor) = (self.recipe.optimiser, self.recipe.rate_factor(self.step));
        let names: Vec<String> = self.trained.keys().cloned().collect();
        let arrays =
            self.model.arrays.iter_mut().filter(|(name, _)| names.binary_search(name).is_ok());
        let updates = arrays.zip(self.trained.values_mut()).map(|((_, array), state)| {
            let slopes: Vec<f32> = gradient.by_ref().take(array.values.len()).collect();
            (array, state, slopes)
        });
        in_parallel(updates.collect(), |(array, (init, moments), slopes)| {
            moments.update(optimiser, factor, *init, array, slopes)
        });
        self.step += 1;
        self.note_progress();
    }

    fn note_progress(&mut self) {
        self.note("recipe", &self.recipe.clone());
        self.note("step", &{ self.step });
    }
}

fn moment_name(parameter: &str, part: usize) -> String {
    format!("optimiser.{parameter}.{part}")
}
