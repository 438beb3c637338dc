//! One phase of learning, a step at a time.

use super::lesson::Lesson;
use super::model::with_system;
use super::{Format, KIND, Method, PaperConfig, Plan, Task};
use crate::device::is_cpu;
use crate::file::ModelFile;
use crate::parallel::in_parallel;
use crate::train::{Shard, Trainer};
use crate::{ModelError, Result};
use burn::tensor::Device;
use futures_lite::future::block_on;

/// A GPU compiles its programs anew for some changes of shape, so there batches come in few sizes.
const GPU_GRANULE: usize = 64;

/// What gives a [`Trainer`] of a nanoGPT its losses.
pub struct Learner {
    config: PaperConfig,
    method: Method,
}

impl Learner {
    /// Starts from the weights of `start`, whose task and size must be the plan's, or from nothing.
    pub fn start(plan: &Plan, start: Option<&ModelFile>) -> Result<(Self, Trainer)> {
        let config = match start {
            Some(start) => start.config(KIND)?,
            None => PaperConfig::new(plan.task, plan.size)?,
        };
        let has_no_proof =
            matches!(plan.task, Task::Gcd(system) if system.encoding.format == Format::Baseline);
        let per_shard = plan.recipe.batch / plan.recipe.shards.max(1);
        let fault = match plan.method {
            _ if (config.task, config.size) != (plan.task, plan.size) => {
                "a model that is trained further keeps its task and its size"
            }
            Method::Rlvf { .. } if has_no_proof => "Baseline writes no proof for RLVF to reward",
            Method::Rlvf { .. } if start.is_none() => {
                "RLVF needs a model to start from, one that is sometimes accepted"
            }
            Method::Rlvf { attempts, .. } if !(1..=per_shard).contains(&attempts) => {
                "attempts must be from 1 to the size of the batch over the number of shards"
            }
            _ => "",
        };
        if !fault.is_empty() {
            return Err(ModelError::Setting(fault.into()));
        }
        let mut model = ModelFile::new(KIND, &config);
        if let Some(start) = start {
            // The trainer would draw a missing tensor afresh.
            PaperConfig::load(start, &crate::device::cpu())?;
            model.arrays = start.arrays.clone();
            model.arrays.retain(|name, _| name.starts_with("transformer."));
        }
        let trainer = Trainer::new(model, plan.recipe.clone(), |weights| config.network(weights))?;
        Ok((Self { config, method: plan.method }, trainer))
    }

    /// The compute of the coming step, in tokens passed forward through the network.
    pub async fn passes_a_step(&self, trainer: &Trainer, device: &Device) -> Result<u64> {
        Ok(self.lessons(trainer, device).await?.iter().map(Lesson::passes).sum())
    }

    /// Takes a step, and returns its loss and its compute.
    pub async fn step(&self, trainer: &mut Trainer, device: &Device) -> Result<(f32, u64)> {
        let (lessons, config) = (self.lessons(trainer, device).await?, self.config);
        let granule = if is_cpu(device) { 1 } else { GPU_GRANULE };
        let loss = trainer.step(device, |weights, shard| {
            Ok(lessons[shard.index].loss(&config.network(weights)?, granule))
        });
        Ok((loss.await?, lessons.iter().map(Lesson::passes).sum()))
    }

    async fn lessons(&self, trainer: &Trainer, device: &Device) -> Result<Vec<Lesson>> {
        let (shards, task) = (trainer.shards(), self.config.task);
        let Method::Rlvf { attempts, balanced } = self.method else {
            let teach = |shard| with_system!(task, system => Lesson::from_teacher(system, shard));
            return Ok(in_parallel(shards, teach));
        };
        let network = &self.config.network(&mut trainer.model().on(device))?;
        let attempt = async |shard: Shard| {
            with_system!(task, system => {
                Lesson::from_verifier(system, network, (attempts as usize, balanced), shard).await
            })
        };
        if is_cpu(device) {
            // Nothing on the CPU ever waits, so this blocks no browser.
            return in_parallel(shards, |shard| block_on(attempt(shard))).into_iter().collect();
        }
        let mut lessons = Vec::new();
        for shard in shards {
            lessons.push(attempt(shard).await?);
        }
        Ok(lessons)
    }
}
