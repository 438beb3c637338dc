//! Every translator of a small instance, counted by its misses.

use serde::Serialize;
use ts_rs::TS;

use super::graph::{Edge, Prior};
use super::search::bits;
use crate::labs::LabError;

/// How plausible each translator is. The prior depends on nothing but the misses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "TranslationCensus")]
pub struct Census {
    /// Index i holds the number of translators with i misses.
    pub by_misses: Vec<u32>,
}

impl Census {
    /// The most translators that are enumerated: 10! fits.
    pub const MOST_TRANSLATORS: u32 = 4_000_000;

    /// n!/(n − r)!, the number of translators.
    pub fn size(prior: &Prior, source_nodes: u8) -> f64 {
        let choices = |assigned| f64::from(prior.nodes() - assigned);
        (0..source_nodes).map(choices).product()
    }

    /// Scores every translator on distinct `sentences`.
    pub fn take(prior: &Prior, source_nodes: u8, sentences: &[Edge]) -> Result<Self, LabError> {
        let size = Self::size(prior, prior.admit(source_nodes.into())?);
        if size > f64::from(Self::MOST_TRANSLATORS) {
            return Err(LabError::invalid(format!(
                "there are {size:.3e} translators, and at most {} can be counted",
                Self::MOST_TRANSLATORS
            )));
        }
        let mut walk = Walk {
            prior,
            closed_by: vec![Vec::new(); source_nodes.into()],
            dictionary: vec![0; source_nodes.into()],
            by_misses: vec![0; sentences.len() + 1],
        };
        for &[u, v] in sentences {
            walk.closed_by[usize::from(u.max(v))].push([u, v]);
        }
        walk.visit(0, u64::MAX >> (64 - prior.nodes()), 0);
        Ok(Self { by_misses: walk.by_misses })
    }

    /// How many translators have fewer misses than `misses`.
    pub fn fewer_than(&self, misses: u32) -> u32 {
        self.by_misses.iter().take(misses as usize).sum()
    }

    /// The plausible ambiguities: wrong translators that the prior likes at least as well as the
    /// truth, which has `true_misses`, and so cannot rule out.
    pub fn ambiguities(&self, true_misses: u32) -> u32 {
        self.fewer_than(true_misses + 1) - 1
    }
}

struct Walk<'a> {
    prior: &'a Prior,
    /// For each source node, the sentences whose later node it is.
    closed_by: Vec<Vec<Edge>>,
    dictionary: Vec<u8>,
    by_misses: Vec<u32>,
}

impl Walk<'_> {
    fn visit(&mut self, node: usize, free: u64, misses: u32) {
        for target in bits(free) {
            self.dictionary[node] = target as u8;
            let misses = misses + self.prior.misses(&self.dictionary, &self.closed_by[node]);
            if node + 1 == self.dictionary.len() {
                self.by_misses[misses as usize] += 1;
            } else {
                self.visit(node + 1, free & !(1 << target), misses);
            }
        }
    }
}
