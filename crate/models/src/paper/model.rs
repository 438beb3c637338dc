//! What a model file says of a nanoGPT: its task and its sizes.

use super::system::{ProofSystem, Tally, Trial, tally};
use super::{GcdSystem, Gpt, GptSize, SumcheckSystem};
use crate::Result;
use crate::file::ModelFile;
use crate::weights::Weights;
use burn::tensor::Device;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// This family's name in a model file.
pub const KIND: &str = "nanogpt";

/// One of the proof systems.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "system", rename_all = "lowercase")]
#[ts(rename = "PaperTask")]
pub enum Task {
    /// Greatest common divisors, proved in one message.
    Gcd(GcdSystem),
    /// Sums of polynomials, proved in rounds.
    Sumcheck(SumcheckSystem),
}

/// Evaluates an expression that is generic over [`ProofSystem`] for the system of a [`Task`].
macro_rules! with_system {
    ($task:expr, $system:ident => $body:expr) => {
        match &$task {
            $crate::paper::Task::Gcd($system) => $body,
            $crate::paper::Task::Sumcheck($system) => $body,
        }
    };
}
#[cfg(feature = "train")]
pub(super) use with_system;

impl Task {
    /// The greatest chance that any prover has of getting a wrong answer accepted.
    pub fn soundness_error(self) -> f64 {
        with_system!(self, system => system.soundness_error())
    }

    /// Plays one batch of a trial. Batches with different `stream`s are independent.
    pub async fn tally(self, network: &Gpt, trial: Trial, stream: u32) -> Result<Tally> {
        with_system!(self, system => tally(system, network, trial, stream).await)
    }
}

/// Everything that fixes the shapes of a model's tensors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct PaperConfig {
    /// What it proves.
    pub task: Task,
    /// How large it is.
    pub size: GptSize,
    /// The most tokens that it reads.
    pub context: usize,
}

impl PaperConfig {
    /// A model with room for every honest transcript of its task.
    pub fn new(task: Task, size: GptSize) -> Result<Self> {
        with_system!(task, system => system.check().map(|()| Self { task, size, context: system.context() }))
    }

    /// Builds the network from any source of weights.
    pub fn network(self, weights: &mut dyn Weights) -> Result<Gpt> {
        with_system!(self.task, system => {
            system.check()?;
            Gpt::new(self.size, system.vocabulary(), self.context, weights)
        })
    }

    /// Loads a model file onto a device.
    pub fn load(file: &ModelFile, device: &Device) -> Result<(Self, Gpt)> {
        let config: Self = file.config(KIND)?;
        Ok((config, config.network(&mut file.on(device))?))
    }
}
