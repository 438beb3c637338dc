//! The exact MLE of the knowledge-graph model: the one-to-one map with the fewest misses.
//!
//! Source nodes are assigned in index order and targets tried in increasing order, depth first,
//! under a budget of misses that rises from 0. So the first complete assignment is the MLE, with the
//! tie-break included.

use serde::Serialize;
use ts_rs::TS;

use super::graph::{Edge, Prior};
use crate::labs::LabError;
use crate::labs::pace::Pace;

/// Search nodes between two pauses.
const STEP: u64 = 1 << 13;

/// One small count for each of 16 targets: the width of a SIMD register.
type Lanes = [u8; 16];

/// A dictionary and its score.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Translation {
    /// The target node for each source node.
    pub dictionary: Vec<u8>,
    /// The sentences that it sends outside the prior.
    pub misses: u32,
    /// Whether it is the MLE. If not, the search ran out of nodes and this is a greedy guess.
    pub proven: bool,
}

/// A learner that hears source sentences and knows the prior, but never sees a translated pair.
pub struct Translator<'a> {
    prior: &'a Prior,
    heard: Vec<Edge>,
    /// Bit v of word u is set when u → v was heard.
    out: Vec<u64>,
    /// No dictionary has fewer misses than this.
    least_misses: u32,
    /// The MLE, while nothing heard since has been a miss for it.
    current: Option<Vec<u8>>,
    nodes_left: u64,
    /// `Lanes` in a row of n counts.
    width: usize,
    /// Row t: 1 for each target a such that a → t is implausible.
    misses_into: Vec<Lanes>,
    /// Row t: 1 for each target b such that t → b is implausible.
    misses_out_of: Vec<Lanes>,
    /// Row (depth, u): for each target, u's misses there against itself and the assigned nodes.
    costs: Vec<Lanes>,
}

/// A source node's turn in the search.
struct Choice {
    /// The targets not taken by earlier nodes.
    free: u64,
    /// The misses among earlier nodes.
    misses: u32,
    /// The targets still worth trying.
    untried: u64,
}

impl<'a> Translator<'a> {
    /// A learner for `source_nodes` nodes, which may visit `node_budget` search nodes in all.
    pub fn new(prior: &'a Prior, source_nodes: u32, node_budget: u64) -> Result<Self, LabError> {
        let (r, n) = (usize::from(prior.admit(source_nodes)?), prior.nodes());
        let width = usize::from(n).div_ceil(16);
        let rows = |edge: fn(u8, u8) -> Edge| {
            let mut rows = vec![[0; 16]; usize::from(n) * width];
            for (t, row) in (0..).zip(rows.chunks_mut(width)) {
                for (other, miss) in (0..n).zip(row.as_flattened_mut()) {
                    *miss = u8::from(!prior.has(edge(t, other)));
                }
            }
            rows
        };
        Ok(Self {
            prior,
            heard: Vec::new(),
            out: vec![0; r],
            least_misses: 0,
            current: None,
            nodes_left: node_budget,
            width,
            misses_into: rows(|t, a| [a, t]),
            misses_out_of: rows(|t, b| [t, b]),
            costs: vec![[0; 16]; r * r * width],
        })
    }

    /// Takes in a sentence about two of the source nodes. One heard before adds nothing.
    pub fn hear(&mut self, sentence: Edge) {
        let [u, v] = sentence.map(usize::from);
        if self.out[u] >> v & 1 == 1 {
            return;
        }
        self.out[u] |= 1 << v;
        self.heard.push(sentence);
        self.current.take_if(|dictionary| self.prior.misses(dictionary, &[sentence]) > 0);
        if u == v {
            let row = self.costs[u * self.width..].as_flattened_mut();
            for (t, cost) in (0..self.prior.nodes()).zip(row) {
                *cost = u8::from(!self.prior.has([t, t]));
            }
        }
    }

    /// The MLE of what has been heard, or a guess if the node budget runs out first.
    pub async fn best<P: Pace>(&mut self, pace: &P) -> Result<Translation, P::Stop> {
        while self.current.is_none() && self.nodes_left > 0 {
            self.current = self.first_within(self.least_misses, pace).await?;
            self.least_misses += u32::from(self.current.is_none() && self.nodes_left > 0);
        }
        let proven = self.current.is_some();
        let dictionary = self.current.clone().unwrap_or_else(|| self.greedy());
        Ok(Translation { misses: self.prior.misses(&dictionary, &self.heard), dictionary, proven })
    }

    /// The lexicographically first dictionary with at most `budget` misses.
    async fn first_within<P: Pace>(
        &mut self,
        budget: u32,
        pace: &P,
    ) -> Result<Option<Vec<u8>>, P::Stop> {
        let mut dictionary = vec![0; self.out.len()];
        let mut path = vec![self.choice(0, self.all_targets(), 0, budget)];
        while let Some(depth) = path.len().checked_sub(1)
            && self.nodes_left > 0
        {
            let choice = &mut path[depth];
            if choice.untried == 0 {
                path.pop();
                continue;
            }
            let target = choice.untried.trailing_zeros() as usize;
            choice.untried &= choice.untried - 1;
            dictionary[depth] = target as u8;
            if depth + 1 == dictionary.len() {
                return Ok(Some(dictionary));
            }
            let misses = choice.misses + u32::from(self.cost(depth, target));
            let free = choice.free & !(1 << target);
            self.assign(depth, target);
            path.push(self.choice(depth + 1, free, misses, budget));
            self.nodes_left -= 1;
            if self.nodes_left.is_multiple_of(STEP) {
                pace.pause().await?;
            }
        }
        Ok(None)
    }

    /// Each node in turn takes the free target that costs it least.
    fn greedy(&mut self) -> Vec<u8> {
        let mut free: Vec<u8> = (0..self.prior.nodes()).collect();
        let depths = 0..self.out.len();
        let place = |depth| {
            let cheapest = (0..free.len()).min_by_key(|&i| self.cost(depth, free[i].into()));
            let target = free.remove(cheapest.expect("r is at most n"));
            self.assign(depth, target.into());
            target
        };
        depths.map(place).collect()
    }

    fn all_targets(&self) -> u64 {
        u64::MAX >> (64 - self.prior.nodes())
    }

    /// Where the row for source node `u` starts, when `depth` nodes are assigned.
    fn row(&self, depth: usize, u: usize) -> usize {
        (depth * self.out.len() + u) * self.width
    }

    fn cost(&self, depth: usize, target: usize) -> u8 {
        self.costs[self.row(depth, depth) + target / 16][target % 16]
    }

    /// Works out the later nodes' costs, once node `depth` is on `target`.
    fn assign(&mut self, depth: usize, target: usize) {
        for u in depth + 1..self.out.len() {
            let (before, after) = (self.row(depth, u), self.row(depth + 1, u));
            let towards = (self.out[u] >> depth & 1) as u8;
            let away = (self.out[depth] >> u & 1) as u8;
            for block in 0..self.width {
                let costs = self.costs[before + block];
                let into = self.misses_into[target * self.width + block];
                let out_of = self.misses_out_of[target * self.width + block];
                self.costs[after + block] =
                    std::array::from_fn(|i| costs[i] + (into[i] & towards) + (out_of[i] & away));
            }
        }
    }

    /// The targets on which node `depth` might stay within the budget.
    ///
    /// Putting u on t costs at least its misses against assigned nodes, plus as many of its edges to
    /// other unassigned nodes as t has no plausible edges to other free targets for.
    fn choice(&self, depth: usize, free: u64, misses: u32, budget: u32) -> Choice {
        let mut room = [[0; 16]; 4];
        let mut taken = [[u8::MAX; 16]; 4];
        for t in bits(free) {
            room[t / 16][t % 16] = (self.prior.out[t] & free & !(1 << t)).count_ones() as u8;
            taken[t / 16][t % 16] = 0;
        }
        let bounds = |u: usize, block: usize| -> Lanes {
            let need = ((self.out[u] & !(1 << u)) >> depth).count_ones() as u8;
            let (costs, room) = (self.costs[self.row(depth, u) + block], room[block]);
            std::array::from_fn(|i| (costs[i] + need.saturating_sub(room[i])) | taken[block][i])
        };

        let mut choice = Choice { free, misses, untried: 0 };
        let mut others = misses;
        for u in depth + 1..self.out.len() {
            let cheapest = |block| bounds(u, block).into_iter().fold(u8::MAX, u8::min);
            others += u32::from((0..self.width).map(cheapest).fold(u8::MAX, u8::min));
            if others > budget {
                return choice;
            }
        }
        for block in 0..self.width {
            for (i, bound) in bounds(depth, block).into_iter().enumerate() {
                let fits = others + u32::from(bound) <= budget;
                choice.untried |= u64::from(fits) << (block * 16 + i) & free;
            }
        }
        choice
    }
}

/// The positions of the set bits, in increasing order.
pub(super) fn bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(lowest)
    })
}
