//! One offer, and any number of attempts to sell it.

use super::offer::{self, MOST_TRANSCRIPT_BINS, PICTURED_BINS, Picture};
use crate::labs::pace::Paced;
use crate::proofs::labs::Verdict;
use crate::proofs::labs::pac::{
    Appraisal, Buyer, Check, Classifier, Lies, Readings, Seller, Tabulation, Terms, World,
};
use crate::proofs::random::index;
use crate::proofs::stats::{Count, Rate};
use crate::{Result, Run, within};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The first attempt's gauges are also read at m divided by each of these.
const LOOKS: [u32; 5] = [256, 64, 16, 4, 1];

/// A formula for the buyer's number of samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "PacRule")]
pub enum Rule {
    /// Sound for every distribution and every seller.
    Proved,
    /// Holds in simulation and is not proved. At any δ but 0.05 it gives way to the proved size.
    Calibrated,
}

/// How many samples the buyer draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(untagged, expecting = "expected proved, calibrated or a whole number of samples")]
#[ts(rename = "PacSampleSize")]
pub enum SampleSize {
    /// As a formula says.
    Rule(Rule),
    /// This many.
    Chosen(u32),
}

/// What protects the buyer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "PacGuarantee")]
pub enum Guarantee {
    /// Any seller is paid for an excess above ε with a chance of at most δ.
    Proved,
    /// That has held in simulation, and is not proved.
    Calibrated,
    /// The samples are too few, or the table check is off.
    None,
}

/// A sale. Whatever is left out has a default.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields, rename = "PacRequest")]
pub struct SaleRequest {
    /// The most intervals in a classifier: 4.
    pub d: Option<u32>,
    /// The excess error tolerated: 0.1.
    pub epsilon: Option<f64>,
    /// The chance of failure tolerated: 0.05.
    pub delta: Option<f64>,
    /// Who sells: the honest seller.
    pub seller: Option<Seller>,
    /// Picks the seller at random instead.
    pub stranger: Option<bool>,
    /// How far the stripes are from a fair coin: by default, what suits the seller.
    pub gamma: Option<f64>,
    /// Replaces the table with the true rates, each moved this far towards ½.
    pub pull: Option<f64>,
    /// Replaces the model with the best one, inverted on x below this.
    pub spoil: Option<f64>,
    /// Replaces the model.
    pub model: Option<Classifier>,
    /// Splits the bins into this many equal stretches, and claims each rate that is not null.
    pub claims: Option<Vec<Option<f64>>>,
    /// The text of a transcript, whose offer replaces the seller's.
    pub offer: Option<String>,
    /// The buyer's samples in each attempt: the proved size.
    pub samples: Option<SampleSize>,
    /// False leaves only the price check, which is ordinary validation.
    pub table_check: Option<bool>,
    /// Attempts at selling this one offer, each with new samples: 1.
    pub attempts: Option<u32>,
    /// Under a seed, the attempts made before this request, so that no samples are used twice.
    pub earlier_attempts: Option<u32>,
    /// Draws everything from this seed. A seller who knows it can see the buyer's samples.
    pub seed: Option<u64>,
    /// Whether to return a transcript.
    pub transcript: Option<bool>,
}

/// The buyer's gauges, part of the way through the samples or at their end.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "PacLook")]
pub struct Look {
    /// The samples so far.
    pub samples: u32,
    /// The gauges.
    pub readings: Readings,
    /// For each pictured bin, the samples with label 0 and with label 1.
    pub seen: Vec<[u32; 2]>,
}

/// What was offered, and how the buyer decided.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "PacReport")]
pub struct SaleReport {
    /// The public parameters.
    pub terms: Terms,
    /// The hidden distribution.
    pub world: World,
    /// The seller whose offer this is, or started as.
    pub seller: Seller,
    /// That seller's dials, or those of the request.
    pub lies: Lies,
    /// How the table was made, if it is the honest seller's.
    pub tabulation: Option<Tabulation>,
    /// m.
    pub samples: u32,
    /// What m and the checks in use promise.
    pub guarantee: Guarantee,
    /// The proved bound on the chance of paying for a lemon with this m, if the proof gives one.
    pub bound: Option<f64>,
    /// What the offer is really worth, if it is well formed.
    pub appraisal: Option<Appraisal>,
    /// The offer and the world, for drawing.
    pub picture: Option<Picture>,
    /// The first attempt, ending with the readings that decide it.
    pub looks: Vec<Look>,
    /// The first attempt's verdict, or the rejection of a malformed offer.
    pub verdict: Option<Verdict<Check>>,
    /// The attempts in which the buyer paid.
    pub accepted: Rate,
    /// The attempts that failed the price check.
    pub failed_price: u32,
    /// The attempts that passed it and failed the table check.
    pub failed_table: u32,
    /// The seed, if this is a replay.
    pub seed: Option<u64>,
    /// The time taken.
    pub milliseconds: f64,
    /// The text of a transcript file, if it was asked for.
    pub transcript: Option<String>,
}

fn sample_size(terms: &Terms, size: Option<SampleSize>) -> Result<(u32, Guarantee)> {
    let proved = terms.proved_samples();
    Ok(match (size, terms.calibrated_samples()) {
        (Some(SampleSize::Chosen(m)), _) => (
            within("the number of samples", m, 2..=200_000_000)?,
            if m >= proved { Guarantee::Proved } else { Guarantee::None },
        ),
        (Some(SampleSize::Rule(Rule::Calibrated)), Some(m)) => (m, Guarantee::Calibrated),
        _ => (proved, Guarantee::Proved),
    })
}

/// Makes an offer, and then lets the buyer sample. Progress is the share of the attempts made.
pub async fn sell(request: SaleRequest, run: Run<f64>) -> Result<SaleReport> {
    let paced = Paced::new(run);
    let SaleRequest { seed, epsilon, delta, .. } = request;
    let terms = super::terms(Terms::new, request.d.unwrap_or(4), epsilon, delta)?;
    let (samples, guarantee) = sample_size(&terms, request.samples)?;
    let attempts = within("the number of attempts", request.attempts.unwrap_or(1), 0..=100_000)?;
    let table_check = request.table_check.unwrap_or(true);
    if request.transcript == Some(true) {
        within("the number of bins in a transcript", terms.bins, 1..=MOST_TRANSCRIPT_BINS)?;
    }

    let rng = &mut paced.rng(seed, 0);
    let seller = match request.stranger {
        Some(true) => Seller::ALL[index(rng, Seller::ALL.len())],
        _ => request.seller.unwrap_or_default(),
    };
    let world = seller.world(&terms, request.gamma)?;
    let offer = match &request.offer {
        Some(text) => offer::read(text)?,
        None => Ok(offer::make(&request, (seller, &terms, &world), rng, &paced).await?),
    };
    let Lies { pull, spoil } = seller.lies(&terms);
    let tabulated = seller == Seller::Honest && request.offer.is_none() && request.pull.is_none();
    let mut report = SaleReport {
        terms,
        world,
        seller,
        lies: Lies { pull: request.pull.unwrap_or(pull), spoil: request.spoil.unwrap_or(spoil) },
        tabulation: tabulated.then(|| offer::tabulation(&terms)),
        samples,
        guarantee: if table_check { guarantee } else { Guarantee::None },
        bound: terms.soundness_bound(samples).filter(|_| table_check),
        appraisal: None,
        picture: None,
        looks: Vec::new(),
        verdict: None,
        accepted: Count { successes: 0, trials: attempts.into() }.rate(),
        failed_price: 0,
        failed_table: 0,
        seed,
        milliseconds: 0.0,
        transcript: None,
    };
    let received = offer.as_ref().map_err(Clone::clone);
    match received.and_then(|offer| Ok((offer, Buyer::receive(&terms, offer)?))) {
        Err(rejection) => report.verdict = Some(Verdict::Reject(rejection)),
        Ok((offer, buyer)) => {
            report.appraisal = Some(Appraisal::new(&terms, &world, offer, &buyer));
            report.picture = Some(Picture::new(&terms, &world, offer));
            let first_stream = 1 + u64::from(request.earlier_attempts.unwrap_or(0));
            attempt_all(&mut report, buyer, first_stream, table_check, &paced).await?;
        }
    }
    if let (Some(true), Ok(offer)) = (request.transcript, &offer) {
        report.transcript = Some(offer::transcript(offer, &report));
    }
    report.milliseconds = paced.run.elapsed_ms();
    Ok(report)
}

async fn attempt_all(
    report: &mut SaleReport,
    mut buyer: Buyer<'_>,
    first_stream: u64,
    table_check: bool,
    paced: &Paced,
) -> Result<()> {
    let (world, attempts) = (report.world, report.accepted.trials as u32);
    let mut accepted = Count::default();
    for attempt in 0..attempts {
        paced.reach(attempt, attempts).await?;
        let rng = &mut paced.rng(report.seed, first_stream + u64::from(attempt));
        buyer.start_afresh();
        if attempt == 0 {
            for samples in LOOKS.map(|part| report.samples / part).into_iter().filter(|&m| m >= 2) {
                let readings = buyer.sample_up_to(samples, || world.draw(rng), paced).await?;
                let seen = buyer.seen().take(PICTURED_BINS).collect();
                report.looks.push(Look { samples, readings, seen });
            }
        }
        let readings = buyer.sample_up_to(report.samples, || world.draw(rng), paced).await?;
        let verdict = readings.verdict(table_check);
        accepted.record(verdict.accepted());
        report.failed_price += u32::from(verdict.failed() == Some(&Check::Price));
        report.failed_table += u32::from(verdict.failed() == Some(&Check::Table));
        report.verdict.get_or_insert(verdict);
    }
    report.accepted = accepted.rate();
    Ok(())
}
