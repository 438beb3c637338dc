//! The knowledge-graph model (thesis figure 4.4). A text is an edge, and the prior is a graph P of
//! the edges that are plausible in the target language.

use std::collections::BTreeSet;

use rand::RngExt;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Translation, Translator};
use crate::labs::graph::{Arcs, read_arcs};
use crate::labs::pace::Pace;
use crate::labs::{LabError, within};
use crate::random::Rng;

/// The most nodes in a language: a row of the adjacency matrix is one 64-bit word.
pub const MOST_NODES: u32 = 64;

/// Worlds drawn in search of one that has a sentence, before the model is refused.
const MOST_REDRAWS: u32 = 10_000;

/// A directed edge, from one node to another or to itself.
pub type Edge = [u8; 2];

/// The plausible edges of the target language.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prior {
    /// Bit b of word a is set when a → b is plausible.
    pub(super) out: Vec<u64>,
}

impl Prior {
    /// A graph on `nodes` nodes with the edges for which `plausible` holds, asked in row order.
    pub fn from_fn(nodes: u32, mut plausible: impl FnMut(Edge) -> bool) -> Result<Self, LabError> {
        let nodes = within("n, the number of target nodes,", nodes, 1..=MOST_NODES)? as u8;
        let row = |a| (0..nodes).fold(0, |row, b| row | u64::from(plausible([a, b])) << b);
        Ok(Self { out: (0..nodes).map(row).collect() })
    }

    /// Reads a directed edge list or a DIMACS graph, and gives its nodes' names too.
    pub fn read(text: &str) -> Result<(Self, Vec<String>), LabError> {
        let Arcs { names, arcs, .. } = read_arcs(text, MOST_NODES)?;
        let arcs: BTreeSet<_> = arcs.into_iter().collect();
        let listed = |[a, b]: Edge| arcs.contains(&(a.into(), b.into()));
        Ok((Self::from_fn(names.len() as u32, listed)?, names))
    }

    /// n.
    pub fn nodes(&self) -> u8 {
        self.out.len() as u8
    }

    /// Whether an edge is plausible.
    pub fn has(&self, [a, b]: Edge) -> bool {
        self.out[usize::from(a)] >> b & 1 == 1
    }

    /// The plausible edges, in row order.
    pub fn edges(&self) -> Vec<Edge> {
        pairs(self.nodes()).filter(|&edge| self.has(edge)).collect()
    }

    /// How many of `sentences` a complete dictionary sends outside P.
    pub fn misses(&self, dictionary: &[u8], sentences: &[Edge]) -> u32 {
        let missed = |edge: &&Edge| !self.has(translate(dictionary, **edge));
        sentences.iter().filter(missed).count() as u32
    }

    /// Refuses a source language with more nodes than the target.
    pub fn admit(&self, source_nodes: u32) -> Result<u8, LabError> {
        let limits = 1..=u32::from(self.nodes());
        Ok(within("r, the number of source nodes,", source_nodes, limits)? as u8)
    }

    /// Refuses a dictionary, complete or not, unless it is one-to-one from `source_nodes` nodes.
    pub fn admit_dictionary(&self, map: &[Option<u8>], source_nodes: u8) -> Result<(), LabError> {
        if map.len() != usize::from(source_nodes) {
            return Err(LabError::invalid(format!(
                "the dictionary has {} entries for {source_nodes} source nodes",
                map.len()
            )));
        }
        let mut taken = 0u64;
        for &target in map.iter().flatten() {
            within("a dictionary's entry", target, 0..=self.nodes() - 1)?;
            if taken >> target & 1 == 1 {
                return Err(LabError::invalid(format!(
                    "the dictionary is not one-to-one: it uses target node {target} twice"
                )));
            }
            taken |= 1 << target;
        }
        Ok(())
    }
}

/// Every ordered pair of nodes, in row order.
pub(super) fn pairs(nodes: u8) -> impl Iterator<Item = Edge> {
    (0..nodes).flat_map(move |a| (0..nodes).map(move |b| [a, b]))
}

fn translate(dictionary: &[u8], edge: Edge) -> Edge {
    edge.map(|node| dictionary[usize::from(node)])
}

/// How wrong a dictionary is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "TranslationMetric")]
pub enum Metric {
    /// The share of source nodes mapped wrongly.
    Node,
    /// The share of all source edges with a wrong endpoint.
    Edge,
}

/// The model's parameters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "TranslationGraphModel")]
pub struct Model {
    /// Target nodes.
    pub n: u32,
    /// Source nodes.
    pub r: u32,
    /// The chance that an edge is plausible.
    pub p: f64,
    /// The chance that the source agrees with the target about an edge by design, not by luck.
    pub alpha: f64,
}

impl Model {
    /// Draws two languages and the true dictionary between them.
    pub fn draw(&self, rng: &mut Rng) -> Result<World, LabError> {
        self.draw_with(rng, |rng| Prior::from_fn(self.n, |_| rng.random_bool(self.p)))
    }

    /// Draws a source language for a given target language, whose size replaces n.
    pub fn draw_for(&self, prior: &Prior, rng: &mut Rng) -> Result<World, LabError> {
        self.draw_with(rng, |_| Ok(prior.clone()))
    }

    fn draw_with(
        &self,
        rng: &mut Rng,
        prior: impl Fn(&mut Rng) -> Result<Prior, LabError>,
    ) -> Result<World, LabError> {
        within("α", self.alpha, 0.0..=1.0)?;
        if !(self.p > 0.0 && self.p < 1.0) {
            return Err(LabError::invalid(format!(
                "p must lie strictly between 0 and 1, not at {}",
                self.p
            )));
        }
        for _ in 0..MOST_REDRAWS {
            let prior = prior(rng)?;
            let r = prior.admit(self.r)?;
            let mut truth: Vec<u8> = (0..prior.nodes()).collect();
            truth.shuffle(rng);
            truth.truncate(r.into());
            let said = |&edge: &Edge| {
                if rng.random_bool(self.alpha) {
                    prior.has(translate(&truth, edge))
                } else {
                    rng.random_bool(self.p)
                }
            };
            let mut sentences: Vec<Edge> = pairs(r).filter(said).collect();
            if !sentences.is_empty() {
                sentences.shuffle(rng);
                return Ok(World { prior, truth, sentences });
            }
        }
        Err(LabError::invalid(format!(
            "none of {MOST_REDRAWS} source languages had anything to say: raise p or r"
        )))
    }
}

/// Two languages and the truth about them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct World {
    /// The target language.
    pub prior: Prior,
    /// The target node that each source node means.
    pub truth: Vec<u8>,
    /// Every source edge, in order of arrival.
    pub sentences: Vec<Edge>,
}

impl World {
    /// How far a complete dictionary is from the truth.
    pub fn error(&self, dictionary: &[u8], metric: Metric) -> f64 {
        let (wrong, of) = match metric {
            Metric::Node => {
                let entries = dictionary.iter().zip(&self.truth);
                (entries.filter(|(a, b)| a != b).count(), self.truth.len())
            }
            Metric::Edge => {
                let wrong =
                    |&&edge: &&Edge| translate(dictionary, edge) != translate(&self.truth, edge);
                (self.sentences.iter().filter(wrong).count(), self.sentences.len())
            }
        };
        wrong as f64 / of as f64
    }

    /// The MLE of the first `heard` sentences, or a guess if the search passes `node_budget` nodes.
    pub async fn mle<P: Pace>(
        &self,
        heard: usize,
        node_budget: u64,
        pace: &P,
    ) -> Result<Translation, P::Stop> {
        let mut translator = Translator::new(&self.prior, self.truth.len() as u32, node_budget)?;
        self.sentences.iter().take(heard).for_each(|&sentence| translator.hear(sentence));
        translator.best(pace).await
    }

    /// The MLE's error after 0, 1, … `samples` sentences; it stays level once they run out.
    /// `None` if the search took more than `node_budget` nodes in all, and so is not proven optimal.
    pub async fn curve<P: Pace>(
        &self,
        samples: u32,
        metric: Metric,
        node_budget: u64,
        pace: &P,
    ) -> Result<Option<Vec<f64>>, P::Stop> {
        let mut translator = Translator::new(&self.prior, self.truth.len() as u32, node_budget)?;
        let mut errors = Vec::new();
        for m in 0..=samples as usize {
            if let Some(&sentence) = m.checked_sub(1).and_then(|last| self.sentences.get(last)) {
                translator.hear(sentence);
            }
            let best = translator.best(pace).await?;
            if !best.proven {
                return Ok(None);
            }
            errors.push(self.error(&best.dictionary, metric));
        }
        Ok(Some(errors))
    }
}
