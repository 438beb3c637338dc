//! The verifier: its checks, and its ways of picking an edge. It never sees a colouring.

use rand::RngExt;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::prover::check_edge;
use super::{Check, Message, Opening, Rules, digest};
use crate::labs::graph::{Edge, Graph};
use crate::labs::wire::{Bytes32, Referee, Turn};
use crate::labs::{Rejection, check};
use crate::random::Rng;

/// How the verifier picks its edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "ColouringPicker")]
pub enum Picker {
    /// Uniformly, by its own coins.
    #[default]
    Honest,
    /// By hashing the commitments, so that new envelopes bring a new question.
    Hashing,
}

/// The part of the verifier that asks. A clone is a saved state that it can be rewound to.
#[derive(Clone)]
pub struct Challenger {
    picker: Picker,
    coins: Rng,
}

impl Challenger {
    /// A challenger with coins of its own.
    pub fn new(picker: Picker, rng: &mut Rng) -> Self {
        Self { picker, coins: Bytes32::random(rng).coins() }
    }

    /// Picks an edge, once the envelopes are on the table.
    pub fn pick(&mut self, graph: &Graph, commitments: &[Bytes32]) -> Edge {
        let edges = 0..graph.edges().len() as u32;
        let index = match self.picker {
            Picker::Honest => self.coins.random_range(edges),
            Picker::Hashing => digest(commitments).coins().random_range(edges),
        };
        graph.edges()[index as usize]
    }
}

/// All that the verifier learns in a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "ColouringOpened")]
pub struct Opened {
    /// The edge that it asked for.
    pub edge: Edge,
    /// The colours shown at its ends.
    pub colours: [u8; 2],
}

/// The part of the verifier that checks.
#[derive(Clone, Debug)]
pub struct Verifier<'a> {
    graph: &'a Graph,
    rules: Rules,
    round: u32,
    commitments: Option<Vec<Bytes32>>,
    edge: Option<Edge>,
    opened: Vec<Opened>,
}

impl<'a> Verifier<'a> {
    /// A verifier before the first round.
    pub fn new(graph: &'a Graph, rules: Rules) -> Self {
        Self { graph, rules, round: 0, commitments: None, edge: None, opened: Vec::new() }
    }

    /// The graph that is claimed to be colourable.
    pub fn graph(&self) -> &'a Graph {
        self.graph
    }

    /// The round being played, from 0, which is also the number survived.
    pub fn round(&self) -> u32 {
        self.round
    }

    /// Forgets all of this round. No real verifier would; a simulator's can be made to.
    pub fn rewind(&mut self) {
        (self.commitments, self.edge) = (None, None);
        self.opened.truncate(self.round as usize);
    }

    /// This round's challenge, once it is made.
    pub fn edge(&self) -> Option<Edge> {
        self.edge
    }

    /// Every pair opened so far, a rejected one included.
    pub fn opened(&self) -> &[Opened] {
        &self.opened
    }

    /// Whose move it is.
    pub fn turn(&self) -> Turn {
        match (&self.commitments, self.edge) {
            (Some(_), None) => Turn::Verifier,
            _ => Turn::Prover,
        }
    }

    /// Accepts a transcript only if it holds at least one round, and whole rounds only.
    pub fn finish(&self) -> Result<(), Rejection<Check>> {
        let whole = self.commitments.is_none() && !self.opened.is_empty();
        check(whole, Check::Order, || "the transcript stops before the round is opened".into())
    }

    fn judge(
        &self,
        commitments: &[Bytes32],
        edge: Edge,
        openings: &[Opening; 2],
    ) -> Result<(), Rejection<Check>> {
        let name = |vertex| self.graph.name(vertex);
        for (vertex, opening) in edge.into_iter().zip(openings) {
            let sealed = opening.commitment(self.round, vertex) == commitments[vertex as usize];
            check(sealed, Check::Hash, || {
                format!("vertex {} was not sealed with what it now shows", name(vertex))
            })?;
        }
        for (vertex, opening) in edge.into_iter().zip(openings) {
            check(!self.rules.range || opening.colour < 3, Check::Range, || {
                format!("vertex {} has a colour beyond the three allowed", name(vertex))
            })?;
        }
        check(openings[0].colour != openings[1].colour, Check::Differ, || {
            format!("vertices {} and {} have the same colour", name(edge[0]), name(edge[1]))
        })
    }
}

impl Referee for Verifier<'_> {
    type Message = Message;
    type Check = Check;
    const MALFORMED: Check = Check::Format;

    fn hear(&mut self, message: &Message) -> Result<(), Rejection<Check>> {
        match (message, &self.commitments, self.edge) {
            (Message::Commit { commitments }, None, _) => {
                let (sent, vertices) = (commitments.len(), self.graph.vertices());
                check(sent == vertices as usize, Check::Length, || {
                    format!("{sent} envelopes were sent for {vertices} vertices")
                })?;
                self.commitments = Some(commitments.clone());
            }
            (&Message::Challenge { edge }, Some(_), None) => {
                check_edge(self.graph, edge)?;
                self.edge = Some(edge);
            }
            (Message::Open { openings }, Some(commitments), Some(edge)) => {
                let colours = openings.map(|opening| opening.colour);
                self.opened.push(Opened { edge, colours });
                self.judge(commitments, edge, openings)?;
                self.round = self.round.saturating_add(1);
                (self.commitments, self.edge) = (None, None);
            }
            _ => {
                let reason = "a round is envelopes, then a challenge, then an opening";
                return Err(Rejection::new(Check::Order, reason));
            }
        }
        Ok(())
    }
}
