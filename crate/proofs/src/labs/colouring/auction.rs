//! The game of the sealed bid: hand in a seal, prove that it beats the price, and open it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::bid::{Bidder, Comparison, Part};
use super::game::Laid;
use super::{Challenger, Check, Message, Picker, Rules, Verifier, exact};
use crate::labs::game::{MOST_ROUNDS, Protocol, out_of_turn, powers};
use crate::labs::graph::{Edge, Graph};
use crate::labs::transcript::Recording;
use crate::labs::wire::{Bytes32, serialise};
use crate::labs::{LabError, Rejection, Verdict, within};
use crate::random::Rng;

/// Every round of a seal is hashed before the first is played, so a batch uses short seals.
const ROUNDS_IN_A_BATCH: u32 = 60;

/// A bid and the price that it claims to beat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(rename = "BidSetup")]
pub struct Setup {
    /// The width of the bid, from 1 to 8.
    pub bits: u32,
    /// The secret number under the seal.
    pub bid: u32,
    /// The public number to beat.
    pub price: u32,
    /// Another bid, which a cheater uses in the proof after sealing the first.
    pub swap: Option<u32>,
    /// The rounds in the seal. By default, enough for an error of 2^-40 at any price.
    pub rounds: Option<u32>,
}

impl Default for Setup {
    fn default() -> Self {
        Self { bits: 4, bid: 12, price: 8, swap: None, rounds: None }
    }
}

/// What the bidder can do. The first move of any kind hands in the seal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "do", rename_all = "kebab-case")]
#[ts(rename = "BidMove")]
pub enum Move {
    /// Hands in the seal, or else plays a round.
    Next,
    /// Plays all the remaining rounds.
    Finish,
    /// Opens the seal, once the proof is over.
    Reveal,
}

/// An auction after some moves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "BidTable")]
pub struct Table {
    /// The comparison as a graph.
    pub graph: Graph,
    /// What each vertex is for.
    pub parts: Vec<Part>,
    /// The bidder's painting.
    pub colours: Vec<u8>,
    /// The edges on which it is caught. There are some exactly when the bid loses.
    pub bad_edges: Vec<Edge>,
    /// The hash of the seal, once handed in.
    pub seal: Option<Bytes32>,
    /// The rounds in the seal.
    pub rounds: u32,
    /// The rounds survived.
    pub passed: u32,
    /// The best chance of a losing bid to get this far.
    pub bound: f64,
    /// The latest envelopes.
    pub laid: Laid,
    /// The decision, once the proof is over.
    pub outcome: Option<Verdict<Check>>,
    /// The bid, once the seal is opened.
    pub revealed: Option<u32>,
}

/// The sealed bid, ready to play.
pub struct Auction {
    setup: Setup,
    comparison: Comparison,
    rounds: u32,
    /// The chance that the sealed bid passes one round.
    chance: f64,
}

impl Auction {
    /// The bidder who seals, and the one who proves if that is another.
    fn bidders(&self, rounds: u32, rng: &mut Rng) -> (Bidder, Option<Bidder>) {
        let mut bidder =
            |bid| Bidder::new(&self.comparison, bid, rounds, rng).expect("the bids were checked");
        (bidder(self.setup.bid), self.setup.swap.map(bidder))
    }
}

impl Protocol for Auction {
    type Setup = Setup;
    type Move = Move;
    type Table = Table;
    type Check = Check;

    fn new(setup: Setup) -> Result<Self, LabError> {
        let comparison = Comparison::new(setup.bits, setup.price)?;
        let graph = comparison.graph();
        let bad = comparison.prover(setup.bid)?.bad_edges(graph).len();
        let chance = match setup.swap {
            Some(other) => comparison.prover(other).map(|_| 0.0)?,
            None => exact::survival(bad, graph.edges().len(), 1),
        };
        let rounds = setup.rounds.unwrap_or_else(|| comparison.rounds_at_any_price());
        within("the number of rounds", rounds, 1..=MOST_ROUNDS)?;
        Ok(Self { setup, comparison, rounds, chance })
    }

    fn whole_game(&self) -> Vec<Move> {
        vec![Move::Next, Move::Finish]
    }

    fn play(&self, moves: &[(Move, Bytes32)]) -> Result<(Table, Recording), LabError> {
        let (graph, prover) = (self.comparison.graph(), self.comparison.prover(self.setup.bid)?);
        let mut verifier = Verifier::new(graph, Rules::default());
        let (mut laid, mut messages) = (Laid::default(), Vec::new());
        let (mut digest, mut outcome, mut revealed) = (None, None, None);
        if let Some(((_, key), later)) = moves.split_first() {
            let (bidder, other) = self.bidders(self.rounds, &mut key.coins());
            let seal = bidder.seal();
            digest = Some(seal.digest());
            for &(chosen, key) in later {
                let count = match (chosen, &outcome) {
                    (Move::Reveal, None) => return Err(out_of_turn("open the seal")),
                    (Move::Reveal, Some(_)) => {
                        revealed = seal.open(&bidder.reveal()).ok();
                        continue;
                    }
                    (_, Some(_)) => continue,
                    (Move::Next, None) => 1,
                    (Move::Finish, None) => self.rounds - verifier.round(),
                };
                let challenger = &mut Challenger::new(Picker::Honest, &mut key.coins());
                let mut record = |message: &Message| {
                    laid.see(message);
                    messages.push(serialise(message));
                };
                let proving = other.as_ref().unwrap_or(&bidder);
                let checks = (0..count).try_for_each(|_| {
                    proving.prove_round(&seal, challenger, &mut verifier, &mut record)
                });
                let over = checks.is_err() || verifier.round() == self.rounds;
                outcome = over.then(|| Verdict::from(checks));
            }
        }
        let table = Table {
            graph: graph.clone(),
            parts: self.comparison.parts().to_vec(),
            colours: prover.colours().to_vec(),
            bad_edges: prover.bad_edges(graph),
            seal: digest,
            rounds: self.rounds,
            passed: verifier.round(),
            bound: exact::survival(1, graph.edges().len(), verifier.round()),
            laid,
            outcome,
            revealed,
        };
        let Setup { bits, price, .. } = self.setup;
        Ok((table, Recording::Bid { bits, price, seal: digest.unwrap_or_default(), messages }))
    }

    fn trial(&self, rng: &mut Rng) -> (u32, Result<(), Rejection<Check>>) {
        let (bidder, other) = self.bidders(self.rounds.min(ROUNDS_IN_A_BATCH), rng);
        let mut verifier = Verifier::new(self.comparison.graph(), Rules::default());
        let outcome = other.as_ref().unwrap_or(&bidder).prove(&bidder.seal(), &mut verifier, rng);
        (verifier.round(), outcome)
    }

    fn predicted(&self) -> Vec<f64> {
        powers(self.chance, self.rounds.min(ROUNDS_IN_A_BATCH))
    }
}
