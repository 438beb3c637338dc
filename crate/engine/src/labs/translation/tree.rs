//! One world of the tree model, sample by sample.

use super::DELTA;
use crate::proofs::labs::translation::bounds::{self, Bound};
use crate::proofs::labs::translation::tree::{Model, World};
use crate::proofs::random::seeded;
use crate::{Result, Run, within};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The tree model's parameters. Whatever is left out has a default.
#[derive(Clone, Copy, Debug, Default, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct TreeSize {
    /// W, the vocabulary: 12.
    pub words: Option<u32>,
    /// The length of a text: 6.
    pub depth: Option<u32>,
    /// The branches that the source keeps: 2.
    pub a: Option<u32>,
    /// The branches of the target: 3.
    pub b: Option<u32>,
}

impl TreeSize {
    pub(super) fn model(self) -> Result<Model> {
        let Self { words, depth, a, b } = self;
        Ok(Model::new(words.unwrap_or(12), depth.unwrap_or(6), a.unwrap_or(2), b.unwrap_or(3))?)
    }
}

/// A world and a number of samples.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct TreeRequest {
    /// The parameters.
    pub tree: Option<TreeSize>,
    /// Names the world and its samples. By default they are new.
    pub seed: Option<u64>,
    /// The samples heard so far: 4.
    pub heard: Option<u32>,
}

/// A source text, and the branches of the target's tree that it is taken to follow.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TreeSample {
    /// Its source words.
    pub text: Vec<u8>,
    /// Under the MLE.
    pub path: Vec<u32>,
    /// Under the truth.
    pub true_path: Vec<u32>,
}

/// The MLE after those samples.
#[derive(Clone, Debug, Serialize, TS)]
pub struct TreeReport {
    /// The languages and the truth.
    pub world: World,
    /// Names them.
    pub seed: u64,
    /// The samples, in order.
    pub heard: Vec<TreeSample>,
    /// The MLE's meaning for each source word.
    pub mle: Vec<u8>,
    /// The share of all source texts that it gets wrong.
    pub error: f64,
    /// The wrong word maps under which every sample is plausible.
    pub ambiguities: f64,
    /// Theorem 4.8 at δ = 0.01.
    pub bound: Bound,
}

/// Draws a world and learns from its samples.
pub async fn tree(request: TreeRequest, run: Run<()>) -> Result<TreeReport> {
    let (model, seed) = (request.tree.unwrap_or_default().model()?, run.seed(request.seed));
    let count = within("the number of samples", request.heard.unwrap_or(4), 0..=1000)?;
    let rng = &mut seeded(seed, 0);
    let world = model.draw(rng);
    let texts: Vec<&[u8]> = (0..count).map(|_| world.sample(rng)).collect();
    let mut learner = world.learner();
    texts.iter().for_each(|text| learner.hear(text));
    let mle = learner.best();
    let walk = |&text: &&[u8]| TreeSample {
        text: text.to_vec(),
        path: world.path(&mle, text),
        true_path: world.path(&world.truth, text),
    };
    Ok(TreeReport {
        seed,
        heard: texts.iter().map(walk).collect(),
        error: world.error(&mle),
        ambiguities: learner.ambiguities(),
        bound: bounds::tree(&model, count, DELTA),
        mle,
        world,
    })
}
