//! The settings of a training run.

use crate::{ModelError, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Everything that decides a run besides the network and its data. It is saved with the weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Recipe {
    /// Seeds the initial weights and every batch.
    pub seed: u64,
    /// The number of optimiser steps.
    pub steps: u32,
    /// Examples a step, over all shards.
    pub batch: u32,
    /// The parts that a batch is cut into, each for one core. The result depends on this number,
    /// and not on how many cores there are.
    pub shards: u32,
    /// How gradients become updates.
    pub optimiser: Optimiser,
    /// The steps over which the rate first rises from 0.
    pub warm_up: u32,
    /// How the rate then falls.
    pub decay: Decay,
    /// The largest norm of the whole gradient; a greater one is scaled down to it.
    pub clip: f32,
}

/// An optimiser with its peak rates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "name", rename_all = "lowercase")]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Optimiser {
    /// Muon at `rate`, with `weight_decay`, for the blocks' matrices; Adam at `adam_rate` for the rest.
    Muon { rate: f64, adam_rate: f64, weight_decay: f32 },
    /// AdamW for everything, with `weight_decay` on all but gains and biases.
    AdamW { rate: f64, betas: (f32, f32), weight_decay: f32 },
}

/// The shape of the rate's fall.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "name", rename_all = "lowercase")]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Decay {
    /// Level, then a straight line to 0 over the last `share` of the steps. A share of 0 stays level.
    Linear { share: f64 },
    /// Half a cosine over the whole run, down to `floor` times the peak.
    Cosine { floor: f64 },
}

impl Recipe {
    /// The most examples in a step.
    pub const MAX_BATCH: u32 = 65_536;

    /// Refuses a run that cannot work.
    pub fn check(&self) -> Result<()> {
        let (Optimiser::Muon { rate, .. } | Optimiser::AdamW { rate, .. }) = self.optimiser;
        let fault = if self.steps == 0 {
            "steps must be at least 1".into()
        } else if !(1..=Self::MAX_BATCH).contains(&self.batch) {
            format!("batch must be from 1 to {}", Self::MAX_BATCH)
        } else if !(1..=self.batch).contains(&self.shards) {
            "shards must be from 1 to the size of the batch".into()
        } else if !(rate > 0.0 && rate.is_finite()) {
            "rate must be a positive number".into()
        } else {
            return Ok(());
        };
        Err(ModelError::Setting(fault))
    }

    /// The share of the peak rate at `step`, counted from 0.
    pub fn rate_factor(&self, step: u32) -> f64 {
        let done = f64::from(step) / f64::from(self.steps);
        let rise = (f64::from(step + 1) / f64::from(self.warm_up + 1)).min(1.0);
        rise * match self.decay {
            Decay::Linear { share } => ((1.0 - done) / share).min(1.0),
            Decay::Cosine { floor } => {
                floor + (1.0 - floor) * (1.0 + (std::f64::consts::PI * done).cos()) / 2.0
            }
        }
    }
}
