//! The samples that verifying and learning take, by formula and by experiment.

use crate::labs::pace::Paced;
use crate::proofs::labs::pac::{Terms, break_even, buyer_cost, learner_cost};
use crate::{Result, Run, within};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The sizes to compare. Whatever is left out has a default.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields, rename = "PacCostsRequest")]
pub struct CostsRequest {
    /// The values of d: the powers of 4 up to 1,024.
    pub d: Option<Vec<u32>>,
    /// The excess error tolerated: 0.1.
    pub epsilon: Option<f64>,
    /// The chance of failure tolerated: 0.05.
    pub delta: Option<f64>,
    /// Whether to measure the learner: yes.
    pub learner: Option<bool>,
    /// Whether to measure the fewest samples with which the buyer pays honest sellers: no.
    pub buyer: Option<bool>,
    /// The runs behind each measurement. By default there are fewer as d grows.
    pub runs: Option<u32>,
    /// Makes the measurements repeatable.
    pub seed: Option<u64>,
}

/// A number of samples found by experiment.
#[derive(Clone, Copy, Debug, Serialize, TS)]
#[ts(rename = "PacMeasured")]
pub struct Measured {
    /// The fewest with which a share 1 − δ of the runs succeeded; null if no size tried was enough.
    pub samples: Option<u32>,
    /// The runs at each size and in each world.
    pub runs: u32,
}

/// The costs at one d.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "PacCosts")]
pub struct Costs {
    /// d.
    pub d: u32,
    /// Whether the table is within the limit on bins. If not, there are only formulas.
    pub runnable: bool,
    /// The buyer's proved size.
    pub proved: u32,
    /// The buyer's calibrated size, which exists only for δ = 0.05.
    pub calibrated: Option<u32>,
    /// k·s.
    pub seller: f64,
    /// The learner that minimises its error on the samples.
    pub learner: Option<Measured>,
    /// The buyer, as far as paying honest sellers goes.
    pub buyer: Option<Measured>,
}

/// Where verifying becomes the cheaper, if the learner's cost stays proportional to d.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "PacBreakEven")]
pub struct BreakEven {
    /// The learner's samples over d, at the largest d measured.
    pub per_interval: f64,
    /// The d for the proved size, if it is at most a million.
    pub proved: Option<u32>,
    /// The same for the calibrated size.
    pub calibrated: Option<u32>,
}

/// The comparison.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "PacCostsReport")]
pub struct CostsReport {
    /// One for each d.
    pub rows: Vec<Costs>,
    /// Given if the learner was measured.
    pub break_even: Option<BreakEven>,
    /// Repeats the measurements.
    pub seed: u64,
}

/// Compares the costs. Progress is the share of the rows done.
pub async fn costs(request: CostsRequest, run: Run<f64>) -> Result<CostsReport> {
    let CostsRequest { d, epsilon, delta, learner, buyer, runs, seed } = request;
    let (seed, paced) = (run.seed(seed), Paced::new(run));
    let sizes = d.unwrap_or_else(|| vec![1, 4, 16, 64, 256, 1024]);
    within("the number of values of d", sizes.len(), 1..=100)?;
    runs.map(|runs| within("the number of runs", runs, 1..=100_000)).transpose()?;
    let on_paper = |&d: &u32| super::terms(Terms::on_paper, d, epsilon, delta);
    let all_terms = sizes.iter().map(on_paper).collect::<Result<Vec<_>>>()?;

    let mut rows = Vec::new();
    for (step, terms) in (0..).zip(&all_terms) {
        paced.reach(step, sizes.len() as u32).await?;
        let (d, rng) = (terms.d, &mut paced.rng(Some(seed), terms.d.into()));
        let mut row = Costs {
            d,
            runnable: Terms::new(d, terms.epsilon, terms.delta).is_ok(),
            proved: terms.proved_samples(),
            calibrated: terms.calibrated_samples(),
            seller: terms.seller_samples(),
            learner: None,
            buyer: None,
        };
        if row.runnable && learner.unwrap_or(true) {
            // The learner's excess concentrates as d grows.
            let runs = runs.unwrap_or((20_000 / d).clamp(2, 1000));
            let samples = Some(learner_cost(terms, runs, rng, &paced).await?);
            row.learner = Some(Measured { samples, runs });
        }
        if row.runnable && buyer.unwrap_or(false) {
            let runs = runs.unwrap_or((100_000 / d).clamp(60, 400));
            row.buyer =
                Some(Measured { samples: buyer_cost(terms, runs, rng, &paced).await?, runs });
        }
        rows.push(row);
    }
    let largest = rows.iter().filter_map(|row| Some((row.d, row.learner?.samples?))).max();
    let break_even = largest.map(|(d, samples)| {
        let (terms, per_interval) = (&all_terms[0], f64::from(samples) / f64::from(d));
        BreakEven {
            per_interval,
            proved: break_even(terms, per_interval, |terms| Some(terms.proved_samples())),
            calibrated: break_even(terms, per_interval, Terms::calibrated_samples),
        }
    });
    Ok(CostsReport { rows, break_even, seed })
}
