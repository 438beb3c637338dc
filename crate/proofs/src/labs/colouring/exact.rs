//! Exact facts about a graph of up to 16 vertices, by search and in closed form.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::labs::graph::Graph;

/// What can be said of a graph before any game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "ColouringFacts")]
pub struct Facts {
    /// The number of proper three-colourings.
    pub colourings: u32,
    /// A painting with the fewest bad edges.
    pub best: Vec<u8>,
    /// That number of bad edges.
    pub least_bad: u32,
    /// The rounds after which one bad edge survives with probability at most 2^-40.
    pub rounds_for_40_bits: u32,
    /// Without renaming, the mean number of rounds until the whole painting has been seen.
    pub rounds_to_leak: f64,
}

impl Facts {
    /// Works them out for a graph with at least one edge.
    pub fn of(graph: &Graph) -> Self {
        let best = best_colouring(graph);
        let bad = graph.edges().iter().filter(|&&[u, v]| best[u as usize] == best[v as usize]);
        Self {
            colourings: proper_colourings(graph),
            least_bad: bad.count() as u32,
            best,
            rounds_for_40_bits: rounds_for_40_bits(graph.edges().len()),
            rounds_to_leak: rounds_to_leak(graph),
        }
    }
}

/// A painting in three colours with the fewest edges whose ends are alike.
pub fn best_colouring(graph: &Graph) -> Vec<u8> {
    let mut search = Search::new(graph);
    let mut best = Vec::new();
    search.extend(0, 0, &mut |colours, bad| {
        best = colours.to_vec();
        bad
    });
    best
}

/// The number of proper three-colourings.
pub fn proper_colourings(graph: &Graph) -> u32 {
    let mut search = Search::new(graph);
    search.beat = 1;
    let mut count = 0;
    search.extend(0, 0, &mut |colours, _| {
        // The search meets one of each set of renamings.
        count += if colours.contains(&1) { 6 } else { 3 };
        1
    });
    count
}

/// Depth first over paintings whose colours first appear in the order 0, 1, 2.
struct Search {
    neighbours: Vec<u64>,
    colours: Vec<u8>,
    /// The vertices painted in each colour.
    classes: [u64; 3],
    /// Only paintings with fewer bad edges than this are visited.
    beat: u32,
}

impl Search {
    fn new(graph: &Graph) -> Self {
        Self {
            neighbours: graph.neighbours(),
            colours: Vec::new(),
            classes: [0; 3],
            beat: u32::MAX,
        }
    }

    /// `visit` gets each painting with its bad edges, and returns the next number to beat.
    fn extend(&mut self, used: u8, bad: u32, visit: &mut impl FnMut(&[u8], u32) -> u32) {
        let vertex = self.colours.len();
        if vertex == self.neighbours.len() {
            self.beat = visit(&self.colours, bad);
            return;
        }
        for colour in 0..=used.min(2) {
            let class = colour as usize;
            let bad = bad + (self.neighbours[vertex] & self.classes[class]).count_ones();
            if bad < self.beat {
                self.colours.push(colour);
                self.classes[class] ^= 1 << vertex;
                self.extend(used.max(colour + 1), bad, visit);
                self.classes[class] ^= 1 << vertex;
                self.colours.pop();
            }
        }
    }
}

/// The chance that a prover with `bad` bad edges out of `edges` survives `rounds` rounds.
pub fn survival(bad: usize, edges: usize, rounds: u32) -> f64 {
    libm::pow(1.0 - bad as f64 / edges as f64, rounds.into())
}

/// The fewest rounds after which one bad edge survives with probability at most 2^-40.
pub fn rounds_for_40_bits(edges: usize) -> u32 {
    let bits_a_round = -libm::log2(1.0 - 1.0 / edges as f64);
    ((40.0 / bits_a_round).ceil() as u32).max(1)
}

/// Without renaming, the mean number of rounds until every vertex with an edge has been opened.
///
/// By inclusion and exclusion: a set of vertices touched by t edges waits E / t rounds for its first.
pub fn rounds_to_leak(graph: &Graph) -> f64 {
    let ends: Vec<u32> = graph.edges().iter().map(|&[u, v]| 1 << u | 1 << v).collect();
    let touched = ends.iter().fold(0, |all, ends| all | ends);
    // Whole-number weights first: the alternating sum would lose digits in floating point.
    let mut weights = vec![0i32; ends.len() + 1];
    for set in (1..=touched).filter(|set| set & !touched == 0) {
        let touching = ends.iter().filter(|&ends| ends & set != 0).count();
        weights[touching] += if set.count_ones() % 2 == 1 { 1 } else { -1 };
    }
    let waits = weights.iter().enumerate().skip(1);
    waits.map(|(t, &weight)| f64::from(weight) * ends.len() as f64 / t as f64).sum()
}
