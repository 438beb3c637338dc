//! What a model's file says of how it was made.

use crate::prove::ModelChoice;
use crate::{Result, Run};
use serde::{Deserialize, Serialize};
use spyhop_models::file::ModelFile;
use spyhop_models::paper::{KIND, PaperConfig, Tally};
use spyhop_models::rows::{self, RowConfig};
use ts_rs::TS;

/// A model's size and history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Card {
    /// Its number of weights.
    pub weights: u64,
    /// Its task and size, if it is a nanoGPT.
    pub config: Option<PaperConfig>,
    /// The greatest chance that its verifier accepts a wrong answer.
    pub soundness_error: f64,
    /// How Spyhop trained it, oldest first.
    pub phases: Vec<Phase>,
}

/// One run of a learner.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Phase {
    /// TL, ATL or RLVF.
    pub method: String,
    /// The command that repeats it, but for where the result goes.
    pub command: String,
    /// The seed of its weights and batches.
    pub seed: u64,
    /// The steps taken.
    pub step: u32,
    /// The steps planned.
    pub steps: u32,
    /// Transcripts or attempts a step.
    pub batch: u32,
    /// Its compute, or 0 if unrecorded: tokens passed forward, counted thrice with gradients.
    pub passes: u64,
    /// Time spent in steps.
    pub seconds: f64,
    /// `cpu` or `gpu`.
    pub backend: String,
    /// How it did along the way, always on the same inputs.
    pub curve: Vec<CurvePoint>,
}

/// A model's scores after some steps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CurvePoint {
    /// The steps of the phase so far.
    pub step: u32,
    /// Their compute.
    pub passes: u64,
    /// At temperature 1.
    pub sampled: Shares,
    /// With the best token at every step.
    pub greedy: Shares,
}

/// The shares of attempts that were right, and that were accepted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Shares {
    /// The answer was true.
    pub correctness: f64,
    /// The verifier accepted.
    pub verifiability: f64,
}

impl From<Tally> for Shares {
    fn from(tally: Tally) -> Self {
        Self { correctness: tally.correct.share(), verifiability: tally.accepted.share() }
    }
}

/// The phases that a model's header lists.
pub(super) fn phases(model: &ModelFile) -> Vec<Phase> {
    let listed = Vec::deserialize(&model.header.training["phases"]);
    listed.unwrap_or_else(|_| row_phase(model).into_iter().collect())
}

/// The one phase of a row transformer, whose header holds only its recipe.
fn row_phase(model: &ModelFile) -> Option<Phase> {
    let RowConfig { layers, heads, width, max_input } = model.config(rows::KIND).ok()?;
    let (training, recipe) = (&model.header.training, &model.header.training["recipe"]);
    let [seed, steps, batch, shards] = ["seed", "steps", "batch", "shards"].map(|key| &recipe[key]);
    Some(Phase {
        method: "ATL".into(),
        command: format!(
            "spyhop train rows --max {max_input} --layers {layers} --heads {heads} --width {width} \
             --steps {steps} --batch {batch} --shards {shards} --rate {} --seed {seed}",
            recipe["optimiser"]["rate"]
        ),
        seed: seed.as_u64()?,
        step: u32::deserialize(&training["step"]).ok()?,
        steps: u32::deserialize(steps).ok()?,
        batch: u32::deserialize(batch).ok()?,
        ..Phase::default()
    })
}

impl Card {
    pub(super) fn of(model: &ModelFile) -> Result<Self> {
        let config: Option<PaperConfig> =
            (model.header.kind == KIND).then(|| model.config(KIND)).transpose()?;
        let weights = model.arrays.iter().filter(|(name, _)| !name.starts_with("optimiser."));
        Ok(Self {
            weights: weights.map(|(_, array)| array.values.len() as u64).sum(),
            soundness_error: config.map_or(0.0, |config| config.task.soundness_error()),
            config,
            phases: phases(model),
        })
    }
}

/// Asks for a card.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct CardRequest {
    /// A model, or a checkpoint of its training.
    pub model: ModelChoice,
}

/// Reads a model's card.
pub async fn card(request: CardRequest, run: Run<()>) -> Result<Card> {
    Card::of(&request.model.read(&run).await?)
}
