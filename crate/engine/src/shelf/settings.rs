//! A preset and the changes that a user makes to it.

use crate::{JobError, Result};
use serde::Deserialize;
use spyhop_models::paper::{
    Format, GptSize, Method, PaperConfig, Plan, Preset, SumcheckSystem, Task,
};
use spyhop_models::train::Optimiser;
use ts_rs::TS;

/// One phase of learning. Whatever is absent comes from the model to start from, or the preset.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields)]
pub struct PaperSettings {
    /// `small` if absent.
    pub preset: Option<Preset>,
    /// Learns from the verifier, and not from honest transcripts.
    pub rlvf: Option<bool>,
    /// Learns this sum-check, and not GCDs.
    pub sumcheck: Option<SumcheckSystem>,
    /// The transcripts' format.
    pub format: Option<Format>,
    /// The base of their digits.
    pub base: Option<u32>,
    /// The largest input.
    pub max: Option<u64>,
    /// The network's size.
    pub size: Option<GptSize>,
    /// Optimiser steps.
    pub steps: Option<u32>,
    /// Transcripts or attempts a step.
    pub batch: Option<u32>,
    /// The parts of a batch, each for one core.
    pub shards: Option<u32>,
    /// RLVF's attempts at each input.
    pub attempts: Option<u32>,
    /// Whether RLVF weighs alike each input that has an accepted attempt.
    pub balanced: Option<bool>,
    /// The peak learning rate.
    pub rate: Option<f64>,
    /// Seeds the initial weights and every batch; 1 if absent.
    pub seed: Option<u64>,
}

impl PaperSettings {
    pub(super) fn plan(&self, start: Option<PaperConfig>) -> Result<Plan> {
        let mut plan = self.preset.unwrap_or_default().plan(self.rlvf.unwrap_or(false));
        if let Some(start) = start {
            (plan.task, plan.size) = (start.task, start.size);
        }
        plan.task = self.sumcheck.map_or(plan.task, Task::Sumcheck);
        plan.size = self.size.unwrap_or(plan.size);
        if let Task::Gcd(system) = &mut plan.task {
            system.encoding.format = self.format.unwrap_or(system.encoding.format);
            system.encoding.base = self.base.unwrap_or(system.encoding.base);
            system.max_input = self.max.unwrap_or(system.max_input);
        } else if self.format.is_some() || self.base.is_some() || self.max.is_some() {
            return Err(JobError::input("sum-check has no format, base or largest input"));
        }
        if let Method::Rlvf { attempts, balanced } = &mut plan.method {
            *attempts = self.attempts.unwrap_or(*attempts);
            *balanced = self.balanced.unwrap_or(*balanced);
        } else if self.attempts.is_some() || self.balanced.is_some() {
            return Err(JobError::input("only RLVF makes attempts"));
        }
        let recipe = &mut plan.recipe;
        recipe.steps = self.steps.unwrap_or(recipe.steps);
        recipe.batch = self.batch.unwrap_or(recipe.batch);
        recipe.shards = self.shards.unwrap_or(recipe.shards);
        recipe.seed = self.seed.unwrap_or(recipe.seed);
        match (&mut recipe.optimiser, self.rate) {
            (Optimiser::Muon { rate, adam_rate, .. }, Some(given)) => {
                (*adam_rate, *rate) = (given * (*adam_rate / *rate), given);
            }
            (Optimiser::AdamW { rate, .. }, Some(given)) => *rate = given,
            (_, None) => {}
        }
        Ok(plan)
    }

    /// The command line that states every setting of `plan`, which these settings gave.
    pub(super) fn command(&self, plan: &Plan, from: Option<&str>) -> String {
        let Plan { task, size, method, recipe } = plan;
        let task = match task {
            Task::Gcd(system) => format!(
                "paper --format {} --base {} --max {}",
                system.encoding.format, system.encoding.base, system.max_input
            ),
            Task::Sumcheck(SumcheckSystem { prime, variables }) => {
                format!("sumcheck --prime {prime} --variables {variables}")
            }
        };
        let preset = format!("{:?}", self.preset.unwrap_or_default()).to_lowercase();
        let from = from.map_or(String::new(), |name| format!(" --from {name}"));
        let method = match method {
            Method::Tl => String::new(),
            Method::Rlvf { attempts, balanced } => {
                format!(" --rlvf --attempts {attempts} --balanced {balanced}")
            }
        };
        let (Optimiser::Muon { rate, .. } | Optimiser::AdamW { rate, .. }) = recipe.optimiser;
        format!(
            "spyhop train {task} --preset {preset} --size {size}{from}{method} --steps {} \
             --batch {} --shards {} --rate {rate} --seed {}",
            recipe.steps, recipe.batch, recipe.shards, recipe.seed
        )
    }
}
