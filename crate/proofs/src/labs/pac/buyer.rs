//! The verifier. It sees the terms, the offer and fresh samples, and trusts no figure of the seller's.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::classifier::{Ruler, ascending_in_unit_interval};
use super::{Offer, Terms};
use crate::labs::pace::Pace;
use crate::labs::{Rejection, Verdict, check};

/// Samples drawn between two pauses.
const STEP: u32 = 1 << 13;

/// What the buyer checks, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "PacCheck")]
pub enum Check {
    /// The offer is a classifier and a table of the agreed size.
    Format,
    /// The model's error on the samples is at most B + ε/10.
    Price,
    /// The samples fit the table: T ≤ ε².
    Table,
}

/// The two gauges, each with the most that it may show.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "PacReadings")]
pub struct Readings {
    /// The model's error.
    pub error: f64,
    /// B + ε/10.
    pub error_limit: f64,
    /// T, an unbiased estimate of Δ = 2k·Σ(p − q)².
    pub misfit: f64,
    /// ε².
    pub misfit_limit: f64,
}

impl Readings {
    /// The buyer's decision. Without the table check, it is ordinary validation.
    pub fn verdict(&self, table_check: bool) -> Verdict<Check> {
        let price = check(self.error <= self.error_limit, Check::Price, || {
            format!(
                "The model's error is {:.4}; the table's benchmark allows {:.4}.",
                self.error, self.error_limit
            )
        });
        let fits = !table_check || self.misfit <= self.misfit_limit;
        let table = check(fits, Check::Table, || {
            format!(
                "The samples do not fit the table: T is {:.4}, above ε² = {:.4}.",
                self.misfit, self.misfit_limit
            )
        });
        price.and(table).into()
    }
}

/// One bin and one label.
#[derive(Clone, Copy)]
struct Cell {
    /// q·s·k.
    claimed: u32,
    /// N.
    seen: u32,
}

/// What the samples add up to. Integers keep T exact until its last step.
#[derive(Default)]
struct Sums {
    samples: u32,
    mistakes: u32,
    /// Σ N(N−1).
    collisions: u64,
    /// Σ N·claimed.
    overlap: u64,
}

/// A buyer who holds a well-formed offer, and the samples seen since.
pub struct Buyer<'a> {
    terms: Terms,
    bins: Ruler<'a>,
    model: Ruler<'a>,
    benchmark: f64,
    /// For each bin, label 0 and label 1.
    cells: Vec<[Cell; 2]>,
    /// Σ claimed².
    squares: u64,
    sums: Sums,
}

impl<'a> Buyer<'a> {
    /// Reads an offer and works out its benchmark, before any sample is drawn.
    pub fn receive(terms: &Terms, offer: &'a Offer) -> Result<Self, Rejection<Check>> {
        let Offer { model, table } = offer;
        table
            .well_formed(terms)
            .and_then(|()| ascending_in_unit_interval(model.edges(), "The model's end point"))
            .map_err(|reason| Rejection::new(Check::Format, reason))?;
        let claims = table.ones.iter().map(|&ones| [terms.per_bin - ones as u32, ones as u32]);
        Ok(Self {
            terms: *terms,
            bins: Ruler::new(&table.cuts),
            model: Ruler::new(model.edges()),
            benchmark: table.best(terms).0,
            squares: claims.clone().flatten().map(|claimed| u64::from(claimed).pow(2)).sum(),
            cells: claims.map(|bin| bin.map(|claimed| Cell { claimed, seen: 0 })).collect(),
            sums: Sums::default(),
        })
    }

    /// B, the least error that the table admits.
    pub fn benchmark(&self) -> f64 {
        self.benchmark
    }

    /// How many samples fell in each bin, with label 0 and with label 1.
    pub fn seen(&self) -> impl Iterator<Item = [u32; 2]> {
        self.cells.iter().map(|bin| bin.map(|cell| cell.seen))
    }

    /// Forgets the samples: each attempt at a sale needs new ones.
    pub fn start_afresh(&mut self) {
        self.cells.as_flattened_mut().iter_mut().for_each(|cell| cell.seen = 0);
        self.sums = Sums::default();
    }

    /// Draws labelled points in [0, 1) until `total` (at least 2) have been seen, and reads the gauges.
    pub async fn sample_up_to<P: Pace>(
        &mut self,
        total: u32,
        mut draw: impl FnMut() -> (f64, bool),
        pace: &P,
    ) -> Result<Readings, P::Stop> {
        let mut points = Vec::new();
        while self.sums.samples < total {
            points.clear();
            points.extend((0..STEP.min(total - self.sums.samples)).map(|_| draw()));
            self.tally(&points);
            pace.pause().await?;
        }
        let error = f64::from(self.sums.mistakes) / f64::from(self.sums.samples);
        Ok(self.readings(error, self.misfit()))
    }

    /// Works in short loops, so that the cache misses of a large table overlap.
    fn tally(&mut self, points: &[(f64, bool)]) {
        let wrong = |&&(x, label): &&(f64, bool)| (self.model.rank(x) % 2 == 1) != label;
        self.sums.mistakes += points.iter().filter(wrong).count() as u32;
        self.sums.samples += points.len() as u32;
        let bins: Vec<usize> = points.iter().map(|point| self.bins.rank(point.0)).collect();
        for (bin, &(_, label)) in bins.into_iter().zip(points) {
            let cell = &mut self.cells[bin][usize::from(label)];
            self.sums.collisions += 2 * u64::from(cell.seen);
            self.sums.overlap += u64::from(cell.claimed);
            cell.seen += 1;
        }
    }

    /// The gauges at the given values.
    pub(super) fn readings(&self, error: f64, misfit: f64) -> Readings {
        let epsilon = self.terms.epsilon;
        Readings {
            error,
            error_limit: self.benchmark + epsilon / 10.0,
            misfit,
            misfit_limit: epsilon * epsilon,
        }
    }

    /// T = 2k·[Σ N(N−1)/(m(m−1)) − 2·Σ N·q/m + Σ q²].
    fn misfit(&self) -> f64 {
        let Sums { samples, collisions, overlap, .. } = self.sums;
        let (m, total) = (f64::from(samples), self.terms.seller_samples());
        let distance = collisions as f64 / (m * (m - 1.0)) - 2.0 * overlap as f64 / (m * total)
            + self.squares as f64 / (total * total);
        2.0 * f64::from(self.terms.bins) * distance
    }
}
