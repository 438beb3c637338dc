//! How often one greedy attempt is accepted: over a distribution, and over the plane of inputs.

use super::ModelChoice;
use super::model::judge;
use crate::{Result, Run, within};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use spyhop_proofs::bezout::Verdict;
use spyhop_proofs::inputs::{Inputs, Pair, Spread, is_held_out, true_gcd};
use spyhop_proofs::random::seeded;
use spyhop_proofs::stats::{Count, Rate};
use ts_rs::TS;

/// Pairs between two progress events.
const CHUNK: usize = 512;

/// How many rejected pairs are listed.
const FAILURES_KEPT: usize = 20;

/// Scores a model on fresh pairs.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields)]
pub struct ScoreRequest {
    /// The default model if absent.
    pub model: Option<ModelChoice>,
    /// The paper's log-uniform spread if absent.
    pub spread: Option<Spread>,
    /// The largest number. If absent, the paper's 10,000, or the model's limit if that is lower.
    pub max: Option<u64>,
    /// How many pairs; 1,000 if absent.
    pub count: Option<u64>,
    /// Draws only pairs that training never sets.
    pub held_out: Option<bool>,
    /// If absent, one is drawn and reported.
    pub seed: Option<u64>,
}

/// Rates with their 95% Clopper–Pearson intervals.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Score {
    /// The model's name.
    pub model: String,
    /// The distribution.
    pub inputs: Inputs,
    /// Whether every pair is one that training never sets.
    pub held_out: bool,
    /// The seed of the pairs.
    pub seed: u64,
    /// The verifier accepted the proof.
    pub verified: Rate,
    /// The claim was the true answer, proved or not.
    pub correct: Rate,
    /// The first pairs that were rejected.
    pub failures: Vec<Pair>,
}

/// Draws pairs and lets the verifier judge one greedy attempt at each. Progress is the score so far.
pub async fn score(request: ScoreRequest, run: Run<Score>) -> Result<Score> {
    let model = request.model.unwrap_or_default().load(&run).await?;
    let (most, held_out) = (model.prover.max_input(), request.held_out.unwrap_or(false));
    // Below 10 there may be no held-out pair to draw.
    let max = within(
        "the largest number",
        request.max.unwrap_or(most.min(Inputs::PAPER.max)),
        if held_out { 10 } else { 1 }..=most,
    )?;
    let count = within("the number of pairs", request.count.unwrap_or(1000), 1..=100_000_000)?;
    let (inputs, seed) =
        (Inputs { spread: request.spread.unwrap_or_default(), max }, run.seed(request.seed));
    let mut rng = seeded(seed, 0);
    let mut pairs = std::iter::repeat_with(|| inputs.pair(&mut rng))
        .filter(|&pair| !held_out || is_held_out(pair))
        .take(count as usize);
    let (mut verified, mut correct, mut failures) =
        (Count::default(), Count::default(), Vec::new());
    loop {
        let chunk: Vec<Pair> = pairs.by_ref().take(CHUNK).collect();
        for (&pair, transcript) in chunk.iter().zip(model.attempt_all(&chunk, &run).await?) {
            let is_accepted = judge(pair, &transcript)? == Verdict::Accept;
            verified.record(is_accepted);
            correct.record(transcript.gcd == Some(true_gcd(pair).into()));
            if !is_accepted && failures.len() < FAILURES_KEPT {
                failures.push(pair);
            }
        }
        let (name, failures) = (model.name.clone(), failures.clone());
        let score = Score {
            model: name,
            inputs,
            held_out,
            seed,
            verified: verified.rate(),
            correct: correct.rate(),
            failures,
        };
        if verified.trials == count {
            return Ok(score);
        }
        run.send(score);
    }
}

/// Maps where a model fails over (a, b), on logarithmic axes up to its limit.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields)]
pub struct MapRequest {
    /// The default model if absent.
    pub model: Option<ModelChoice>,
    /// Cells along each axis; 12 if absent.
    pub cells: Option<usize>,
    /// Pairs in each cell; 20 if absent.
    pub rounds: Option<u32>,
    /// If absent, one is drawn and reported.
    pub seed: Option<u64>,
}

/// One cell of a map.
#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct MapCell {
    /// The pairs that were rejected.
    pub rejected: u32,
    /// The latest of them.
    pub example: Option<Pair>,
}

/// Rejections over the plane.
#[derive(Clone, Debug, Serialize, TS)]
pub struct FailureMap {
    /// The cells' bounds along either axis, from 1 to the model's limit.
    pub edges: Vec<f64>,
    /// The cells, with a running fastest.
    pub cells: Vec<MapCell>,
    /// The pairs tried in each cell.
    pub rounds: u32,
    /// The seed of the pairs.
    pub seed: u64,
}

/// Tries one pair in every cell, round after round. Progress is the map so far.
pub async fn map(request: MapRequest, run: Run<FailureMap>) -> Result<FailureMap> {
    let side = within("the cells along an axis", request.cells.unwrap_or(12), 1..=64)?;
    let rounds = within("the pairs in a cell", request.rounds.unwrap_or(20), 1..=10_000)?;
    let model = request.model.unwrap_or_default().load(&run).await?;
    let scale = |place: f64| {
        Inputs { spread: Spread::LogUniform, max: model.prover.max_input() }
            .log_scale(place / side as f64)
    };
    let edges = (0..=side).map(|edge| scale(edge as f64)).collect();
    let mut map = FailureMap {
        edges,
        cells: vec![MapCell::default(); side * side],
        rounds: 0,
        seed: run.seed(request.seed),
    };
    let mut rng = seeded(map.seed, 0);
    while map.rounds < rounds {
        let mut draw = |cell: usize| scale(cell as f64 + rng.random::<f64>()).round() as u64;
        let pairs: Vec<Pair> =
            (0..side * side).map(|cell| (draw(cell % side), draw(cell / side))).collect();
        for ((cell, &pair), transcript) in
            map.cells.iter_mut().zip(&pairs).zip(model.attempt_all(&pairs, &run).await?)
        {
            if judge(pair, &transcript)? != Verdict::Accept {
                *cell = MapCell { rejected: cell.rejected + 1, example: Some(pair) };
            }
        }
        map.rounds += 1;
        run.send(map.clone());
    }
    Ok(map)
}
