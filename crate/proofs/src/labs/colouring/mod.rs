//! Three-colouring in zero knowledge (Goldreich, Micali and Wigderson, "Proofs that yield nothing
//! but their validity", 1986), with SHA-256 commitments.
//!
//! Each round the prover seals every vertex's colour in an envelope, the verifier picks an edge, and
//! the prover opens its two ends. Hashes bind only a bounded prover, so this is strictly an argument.

pub mod auction;
pub mod bid;
pub mod exact;
pub mod game;
mod prover;
mod simulator;
#[cfg(test)]
mod tests;
mod verifier;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use ts_rs::TS;

pub use self::prover::{Envelopes, Prover, Strategy};
pub use self::simulator::{Forgery, Simulator};
pub use self::verifier::{Challenger, Opened, Picker, Verifier};
use super::graph::{Edge, Graph};
use super::wire::{Bytes32, Referee};
use super::{LabError, Rejection, within};

/// The most vertices of a visitor's graph: the best cheat is found by search.
pub const MOST_VERTICES: u32 = 16;

/// Reads a graph that this lab can run.
pub fn read_graph(text: &str) -> Result<Graph, LabError> {
    let graph = Graph::read(text, MOST_VERTICES)?;
    within("the number of edges", graph.edges().len(), 1..=120)?;
    Ok(graph)
}

/// The three rules that a visitor may switch off to see what each is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(rename = "ColouringRules")]
pub struct Rules {
    /// The prover renames the colours every round. Without it the colouring leaks edge by edge.
    pub renaming: bool,
    /// Each envelope holds a fresh nonce. Without it three hashes open any envelope.
    pub nonces: bool,
    /// The verifier checks that a colour is 0, 1 or 2. Without it any graph passes.
    pub range: bool,
}

impl Default for Rules {
    fn default() -> Self {
        Self { renaming: true, nonces: true, range: true }
    }
}

/// What an envelope holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "ColouringOpening")]
pub struct Opening {
    /// The vertex's colour in this round.
    pub colour: u8,
    /// Fresh bytes that keep the colour from being guessed.
    pub nonce: Bytes32,
}

impl Opening {
    /// The envelope that holds this opening at a given round and vertex.
    pub fn commitment(&self, round: u32, vertex: u32) -> Bytes32 {
        let hash = Sha256::new()
            .chain_update(b"zk3col-v1")
            .chain_update(round.to_be_bytes())
            .chain_update(vertex.to_be_bytes())
            .chain_update([self.colour])
            .chain_update(self.nonce.0);
        Bytes32(hash.finalize().into())
    }
}

/// Tries to open an envelope with three hashes, which works only if it was sealed without a nonce.
pub fn crack(round: u32, vertex: u32, commitment: Bytes32) -> Option<u8> {
    let nonce = Bytes32::default();
    (0..3).find(|&colour| Opening { colour, nonce }.commitment(round, vertex) == commitment)
}

/// One hash of many commitments.
pub fn digest<'a>(commitments: impl IntoIterator<Item = &'a Bytes32>) -> Bytes32 {
    let absorb = |hash: Sha256, commitment: &Bytes32| hash.chain_update(commitment.0);
    Bytes32(commitments.into_iter().fold(Sha256::new(), absorb).finalize().into())
}

/// The three messages of a round, in order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[ts(rename = "ColouringMessage")]
pub enum Message {
    /// The prover seals every vertex.
    Commit {
        /// One a vertex.
        commitments: Vec<Bytes32>,
    },
    /// The verifier picks an edge.
    Challenge {
        /// Its two ends.
        edge: Edge,
    },
    /// The prover opens that edge.
    Open {
        /// In the order of the challenge.
        openings: [Opening; 2],
    },
}

/// What can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "ColouringCheck")]
pub enum Check {
    /// The message cannot be read.
    Format,
    /// It came out of turn, or the transcript stops in the middle of a round.
    Order,
    /// There is not one envelope for each vertex.
    Length,
    /// The challenge is no edge. This is the prover's check: other pairs would leak the colouring.
    Edge,
    /// An opening is not what was sealed.
    Hash,
    /// A colour is not 0, 1 or 2.
    Range,
    /// Both ends have one colour.
    Differ,
    /// The envelopes are not those of the sealed bid.
    Seal,
    /// The simulator used up its tries.
    Cap,
}

/// Plays one round on the given envelopes, and hands each message to `record` as it is sent.
pub fn play_round(
    envelopes: &Envelopes,
    challenger: &mut Challenger,
    verifier: &mut Verifier,
    mut record: impl FnMut(&Message),
) -> Result<(), Rejection<Check>> {
    let graph = verifier.graph();
    let mut send = |message: Message| {
        record(&message);
        verifier.hear(&message)
    };
    let commitments = envelopes.commitments().to_vec();
    send(Message::Commit { commitments })?;
    let edge = challenger.pick(graph, envelopes.commitments());
    send(Message::Challenge { edge })?;
    send(envelopes.open(graph, edge)?)
}
