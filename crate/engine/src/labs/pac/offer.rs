//! The seller's message: made by a named seller, doctored by the visitor, or read from a transcript.

use super::{SaleReport, SaleRequest};
use crate::labs::pace::Paced;
use crate::proofs::labs::Rejection;
use crate::proofs::labs::pac::{Check, Classifier, Offer, Seller, Table, Tabulation, Terms, World};
use crate::proofs::random::Rng;
use crate::{Result, within};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

const TRANSCRIPT_VERSION: u32 = 1;

/// A transcript of this many bins is under `MOST_TRANSCRIPT_BYTES`.
pub const MOST_TRANSCRIPT_BINS: u32 = 250_000;
const MOST_TRANSCRIPT_BYTES: usize = 8 << 20;

/// An honest seller who needs more samples than this is simulated.
const MOST_SORTED: f64 = 1e6;

/// The bins that are drawn: all of them at d = 4 and ε = 0.1.
pub const PICTURED_BINS: usize = 200;

/// How an honest seller's table is made under these terms.
pub fn tabulation(terms: &Terms) -> Tabulation {
    if terms.seller_samples() <= MOST_SORTED { Tabulation::Sampled } else { Tabulation::Simulated }
}

/// The seller's offer with the request's changes.
pub async fn make(
    request: &SaleRequest,
    (seller, terms, world): (Seller, &Terms, &World),
    rng: &mut Rng,
    paced: &Paced,
) -> Result<Offer> {
    let mut offer = seller.offer(terms, world, tabulation(terms), rng, paced).await?;
    if let Some(pull) = request.pull {
        offer.table = Table::pulled(terms, world, within("the pull", pull, 0.0..=0.5)?);
    }
    if let Some(spoil) = request.spoil {
        offer.model = world.best_classifier().spoiled(within("the spoil", spoil, 0.0..=1.0)?);
    }
    if let Some(model) = &request.model {
        offer.model = model.clone();
    }
    let claims = request.claims.as_deref().unwrap_or_default();
    for (bin, ones) in (0u64..).zip(&mut offer.table.ones) {
        let stretch = bin * claims.len() as u64 / u64::from(terms.bins);
        if let Some(&Some(rate)) = claims.get(stretch as usize) {
            *ones = terms.count_for(rate);
        }
    }
    Ok(offer)
}

/// The offer in a transcript. Whatever else the file says is the seller's word, and is ignored.
pub fn read(text: &str) -> Result<std::result::Result<Offer, Rejection<Check>>> {
    #[derive(Deserialize)]
    struct Saved {
        version: u32,
        offer: serde_json::Value,
    }
    within("the size of the transcript in bytes", text.len(), 0..=MOST_TRANSCRIPT_BYTES)?;
    let malformed =
        |error| Rejection::new(Check::Format, format!("The offer is malformed: {error}."));
    match serde_json::from_str::<Saved>(text.trim_start_matches('\u{feff}')) {
        Ok(Saved { version, offer }) => {
            within("the transcript's version", version, 1..=TRANSCRIPT_VERSION)?;
            Ok(serde_json::from_value(offer).map_err(malformed))
        }
        Err(error) => Ok(Err(malformed(error))),
    }
}

/// The text of a transcript: the offer, and what the buyer made of it in the first attempt.
pub fn transcript(offer: &Offer, report: &SaleReport) -> String {
    let SaleReport { terms, world, samples, verdict, seed, .. } = report;
    let readings = report.looks.last().map(|look| look.readings);
    let saved = serde_json::json!({
        "version": TRANSCRIPT_VERSION, "lab": "pac", "seed": seed, "terms": terms, "world": world,
        "offer": offer, "samples": samples, "readings": readings, "verdict": verdict,
    });
    format!("{saved}\n")
}

/// The first bins of a well-formed offer, beside the truth.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "PacPicture")]
pub struct Picture {
    /// Where each bin starts, and where the last of them ends.
    pub edges: Vec<f64>,
    /// Each bin's claimed chance of label 1.
    pub claimed: Vec<f64>,
    /// Its true chance.
    pub truth: Vec<f64>,
    /// The model's intervals that start within those bins.
    pub model: Classifier,
}

impl Picture {
    pub(super) fn new(terms: &Terms, world: &World, Offer { model, table }: &Offer) -> Self {
        let shown = &table.ones[..table.ones.len().min(PICTURED_BINS)];
        let edges: Vec<f64> = (0..=shown.len()).map(|bin| table.edge(bin)).collect();
        let in_view = model.0.iter().take_while(|[from, _]| *from < edges[shown.len()]);
        Self {
            claimed: shown.iter().map(|&ones| f64::from(ones) / f64::from(terms.per_bin)).collect(),
            truth: edges.windows(2).map(|bin| world.rate(bin[0], bin[1])).collect(),
            model: Classifier(in_view.take(10 * PICTURED_BINS).copied().collect()),
            edges,
        }
    }
}
