//! The seller's coarse account of the distribution.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::classifier::ascending_in_unit_interval;
use super::runs::best_runs;
use super::{Classifier, Terms, World};

/// Bins that are claimed to have equal mass, and how often the label is claimed to be 1 in each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "PacTable")]
pub struct Table {
    /// The k − 1 points between bins. A bin is `[cut, next cut)`.
    pub cuts: Vec<f64>,
    /// For each of the k bins, its count of ones out of s.
    pub ones: Vec<i32>,
}

impl Table {
    /// Bins of equal width, whose true rates are each moved by `pull` towards ½.
    pub fn pulled(terms: &Terms, world: &World, pull: f64) -> Self {
        let edge = |bin: u32| f64::from(bin) / f64::from(terms.bins);
        let claim = |bin: u32| {
            let rate = world.rate(edge(bin), edge(bin + 1));
            terms.count_for(rate + (0.5 - rate).clamp(-pull, pull))
        };
        Self {
            cuts: (1..terms.bins).map(edge).collect(),
            ones: (0..terms.bins).map(claim).collect(),
        }
    }

    /// Why this is not a table under `terms`, if it is not. The other methods assume that it is.
    pub(super) fn well_formed(&self, terms: &Terms) -> Result<(), String> {
        let (bins, cuts, counts) = (terms.bins as usize, self.cuts.len(), self.ones.len());
        if cuts != bins - 1 || counts != bins {
            return Err(format!(
                "The table has {cuts} cuts and {counts} counts, not {} and {bins}.",
                bins - 1
            ));
        }
        ascending_in_unit_interval(&self.cuts, "Cut")?;
        let allowed = 0..=terms.per_bin as i32;
        match self.ones.iter().position(|ones| !allowed.contains(ones)) {
            None => Ok(()),
            Some(bin) => Err(format!(
                "Bin {} claims {} ones out of {}.",
                bin + 1,
                self.ones[bin],
                terms.per_bin
            )),
        }
    }

    /// Where bin `index` starts; the end of the last bin is at `index` = k.
    pub fn edge(&self, index: usize) -> f64 {
        index.checked_sub(1).map_or(0.0, |cut| self.cuts.get(cut).copied().unwrap_or(1.0))
    }

    /// The benchmark B, the least error under this table of a union of at most d runs of bins, and
    /// a classifier that reaches it.
    pub(super) fn best(&self, terms: &Terms) -> (f64, Classifier) {
        let per_bin = terms.per_bin as i32;
        let (gain, runs) = best_runs(self.ones.iter().map(|ones| 2 * ones - per_bin), terms.d);
        let all_ones: i64 = self.ones.iter().copied().map(i64::from).sum();
        let intervals = runs.into_iter().map(|run| [self.edge(run.start), self.edge(run.end)]);
        ((all_ones - gain) as f64 / terms.seller_samples(), Classifier(intervals.collect()))
    }
}
