//! The provers: the honest one and the named cheaters.

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Check, Message, Opening, Rules};
use crate::labs::graph::{Edge, Graph};
use crate::labs::wire::Bytes32;
use crate::labs::{LabError, Rejection, check};
use crate::random::Rng;

/// What a prover does about the edges whose ends it has painted alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "ColouringStrategy")]
pub enum Strategy {
    /// Hopes that they are not asked. With no such edge, this is the honest prover.
    #[default]
    Bluff,
    /// Gives one end of each a colour beyond the third.
    ExtraColours,
    /// Claims another colour than the one it sealed.
    Switch,
}

/// One round's envelopes, as the prover holds them.
#[derive(Clone, Debug)]
pub struct Envelopes {
    openings: Vec<Opening>,
    commitments: Vec<Bytes32>,
    switches: bool,
}

impl Envelopes {
    /// Seals a colour for each vertex.
    pub fn seal(colours: &[u8], round: u32, rules: Rules, rng: &mut Rng) -> Self {
        let mut nonce = || if rules.nonces { Bytes32::random(rng) } else { Bytes32::default() };
        let openings: Vec<Opening> =
            colours.iter().map(|&colour| Opening { colour, nonce: nonce() }).collect();
        let sealed = openings.iter().zip(0..);
        Self {
            commitments: sealed.map(|(opening, v)| opening.commitment(round, v)).collect(),
            openings,
            switches: false,
        }
    }

    /// What the verifier is shown.
    pub fn commitments(&self) -> &[Bytes32] {
        &self.commitments
    }

    /// What only the prover knows.
    pub fn openings(&self) -> &[Opening] {
        &self.openings
    }

    /// Opens the ends of an edge, and refuses any other pair.
    pub fn open(&self, graph: &Graph, edge: Edge) -> Result<Message, Rejection<Check>> {
        check_edge(graph, edge)?;
        let mut openings = edge.map(|end| self.openings[end as usize]);
        if self.switches && openings[0].colour == openings[1].colour {
            openings[1].colour = (openings[1].colour + 1) % 3;
        }
        Ok(Message::Open { openings })
    }
}

pub(super) fn check_edge(graph: &Graph, [u, v]: Edge) -> Result<(), Rejection<Check>> {
    check(graph.has([u, v]), Check::Edge, || {
        let (u, v) = (graph.name(u), graph.name(v));
        format!("{u}–{v} is not an edge, so the prover refuses to open it")
    })
}

/// A prover with a painting of the graph, proper or not.
#[derive(Clone, Debug)]
pub struct Prover {
    colours: Vec<u8>,
    strategy: Strategy,
    rules: Rules,
}

impl Prover {
    /// Takes one colour for each vertex; 0, 1 and 2 are the lawful ones.
    pub fn new(
        graph: &Graph,
        mut colours: Vec<u8>,
        strategy: Strategy,
        rules: Rules,
    ) -> Result<Self, LabError> {
        if colours.len() != graph.vertices() as usize {
            return Err(LabError::invalid(format!(
                "the graph has {} vertices, but {} colours were given",
                graph.vertices(),
                colours.len()
            )));
        }
        for &colour in &colours {
            crate::labs::within("a colour", colour, 0..=15)?;
        }
        if strategy == Strategy::ExtraColours {
            let neighbours = graph.neighbours();
            for &[u, v] in graph.edges() {
                let (u, v) = (u as usize, v as usize);
                if colours[u] == colours[v] {
                    let taken = |colour: &u8| {
                        let mut others = colours.iter().enumerate();
                        others.any(|(w, c)| c == colour && neighbours[v] >> w & 1 == 1)
                    };
                    colours[v] = (3..u8::MAX).find(|colour| !taken(colour)).unwrap_or(u8::MAX);
                }
            }
        }
        Ok(Self { colours, strategy, rules })
    }

    /// Its painting, before any renaming.
    pub fn colours(&self) -> &[u8] {
        &self.colours
    }

    /// The edges on which it would be caught.
    pub fn bad_edges(&self, graph: &Graph) -> Vec<Edge> {
        let caught = |edge: &&Edge| {
            let [a, b] = edge.map(|end| self.colours[end as usize]);
            a == b || (self.rules.range && a.max(b) > 2)
        };
        graph.edges().iter().filter(caught).copied().collect()
    }

    /// Renames the three colours and seals every vertex.
    pub fn seal(&self, round: u32, rng: &mut Rng) -> Envelopes {
        let mut names = [0, 1, 2];
        if self.rules.renaming {
            names.shuffle(rng);
        }
        let rename = |&colour: &u8| names.get(colour as usize).copied().unwrap_or(colour);
        let colours: Vec<u8> = self.colours.iter().map(rename).collect();
        Envelopes {
            switches: self.strategy == Strategy::Switch,
            ..Envelopes::seal(&colours, round, self.rules, rng)
        }
    }
}
