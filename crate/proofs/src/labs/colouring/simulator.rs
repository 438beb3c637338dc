//! The simulator: it gets the graph and a verifier that it can restart, and never a colouring.

use rand::RngExt;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Challenger, Envelopes, Rules};
use crate::labs::graph::{Edge, Graph};
use crate::random::Rng;

/// How the simulator fills its envelopes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "ColouringSimulator")]
pub enum Simulator {
    /// Guesses the edge and colours only that: as many tries as edges, on average.
    #[default]
    Guess,
    /// Colours every vertex at random: 1.5 tries on average.
    Scatter,
}

/// A round that the verifier, left at the start of it, is about to accept.
pub struct Forgery {
    /// The envelopes of the try that worked.
    pub envelopes: Envelopes,
    /// How many tries it took, that one included.
    pub tries: u32,
}

impl Simulator {
    /// Envelopes that answer one edge: a uniform pair of distinct colours there, and 0 elsewhere.
    pub fn bet_on(graph: &Graph, edge: Edge, round: u32, rules: Rules, rng: &mut Rng) -> Envelopes {
        let first = rng.random_range(0..3u8);
        let second = (first + rng.random_range(1..3u8)) % 3;
        let colour = |vertex| match edge {
            [u, _] if u == vertex => first,
            [_, v] if v == vertex => second,
            _ => 0,
        };
        let colours: Vec<u8> = (0..graph.vertices()).map(colour).collect();
        Envelopes::seal(&colours, round, rules, rng)
    }

    /// The mean number of tries a round, up to what the envelopes fail to hide.
    pub fn expected_tries(self, graph: &Graph) -> f64 {
        match self {
            Self::Guess => graph.edges().len() as f64,
            Self::Scatter => 1.5,
        }
    }

    /// Tries envelopes on copies of the verifier until one asks a question that they answer.
    /// Gives up after `cap` tries.
    pub fn forge(
        self,
        graph: &Graph,
        challenger: &Challenger,
        round: u32,
        rules: Rules,
        cap: u32,
        rng: &mut Rng,
    ) -> Option<Forgery> {
        (1..=cap).find_map(|tries| {
            let (guess, envelopes) = match self {
                Self::Guess => {
                    let index = rng.random_range(0..graph.edges().len() as u32);
                    let edge = graph.edges()[index as usize];
                    (Some(edge), Self::bet_on(graph, edge, round, rules, rng))
                }
                Self::Scatter => {
                    let colour = |_| rng.random_range(0..3u8);
                    let colours: Vec<u8> = (0..graph.vertices()).map(colour).collect();
                    (None, Envelopes::seal(&colours, round, rules, rng))
                }
            };
            let asked = challenger.clone().pick(graph, envelopes.commitments());
            let [a, b] = asked.map(|end| envelopes.openings()[end as usize].colour);
            // A neighbour of the guessed edge may pass by luck, but keeping it would favour colour 0.
            let answers = guess.map_or(a != b, |guess| guess == asked);
            answers.then_some(Forgery { envelopes, tries })
        })
    }
}
