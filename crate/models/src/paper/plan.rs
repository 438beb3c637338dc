//! The settings of one phase of learning, and presets of them.

use super::{GcdSystem, GptSize, Task};
use crate::train::{Decay, Optimiser, Recipe};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Where the rows to learn from come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "name", rename_all = "lowercase")]
#[ts(rename = "PaperMethod")]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Method {
    /// Transcript Learning. On an annotated format it is Annotated Transcript Learning.
    Tl,
    /// Reinforcement Learning from Verifier Feedback, with this many `attempts` at each input.
    /// If `balanced`, each input that has an accepted attempt weighs the same.
    Rlvf { attempts: u32, balanced: bool },
}

/// One phase of learning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "PaperPlan")]
pub struct Plan {
    /// What is to be proved.
    pub task: Task,
    /// The network's size.
    pub size: GptSize,
    /// The learner.
    pub method: Method,
    /// Its steps and rates. For RLVF the batch counts attempts.
    pub recipe: Recipe,
}

/// A scale of experiment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "PaperPreset")]
pub enum Preset {
    /// Inputs to 100, in a minute or two of one core.
    #[default]
    Small,
    /// The paper's inputs with an eighteenth of its weights, in minutes of a GPU.
    Shelf,
    /// The paper's own settings.
    Paper,
}

impl Preset {
    /// Its settings for Transcript Learning, or for RLVF after it.
    pub fn plan(self, is_rlvf: bool) -> Plan {
        let (max_input, [layers, heads, width]) = match self {
            Self::Small => (100, [2, 4, 48]),
            Self::Shelf => (10_000, [3, 4, 96]),
            Self::Paper => (10_000, [8, 8, 256]),
        };
        let (steps, batch, rate) = match (self, is_rlvf) {
            (Self::Small, false) => (600, 64, 0.02),
            (Self::Small, true) => (600, 1024, 0.008),
            (Self::Shelf, false) => (4000, 1024, 0.02),
            (Self::Shelf, true) => (600, 8192, 0.002),
            (Self::Paper, false) => (100_000, 1024, 7e-4),
            // The paper gives no rate for RLVF. This is where its Transcript Learning ends.
            (Self::Paper, true) => (4_000_000, 2048, 7e-5),
        };
        let (optimiser, warm_up, decay, clip, attempts) = if self == Self::Paper {
            let optimiser = Optimiser::AdamW { rate, betas: (0.733, 0.95), weight_decay: 0.1 };
            (optimiser, 0, Decay::Cosine { floor: if is_rlvf { 1.0 } else { 0.1 } }, 2.0, 1)
        } else {
            let weight_decay = if is_rlvf { 0.0 } else { 0.02 };
            let optimiser = Optimiser::Muon { rate, adam_rate: rate / 2.0, weight_decay };
            (optimiser, 20, Decay::Linear { share: 0.6 }, 1.0, 16)
        };
        Plan {
            task: Task::Gcd(GcdSystem::up_to(max_input)),
            size: GptSize { layers, heads, width },
            method: if is_rlvf {
                Method::Rlvf { attempts, balanced: self == Self::Small }
            } else {
                Method::Tl
            },
            recipe: Recipe { seed: 1, steps, batch, shards: 1, optimiser, warm_up, decay, clip },
        }
    }
}
