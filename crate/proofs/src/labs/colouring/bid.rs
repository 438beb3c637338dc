//! An application: proving that a sealed bid beats a public price, and revealing nothing else.
//!
//! The comparison becomes a graph with a vertex for each bit of the bid, which can be properly
//! coloured exactly when those bits spell a number above the price. That graph is always colourable
//! by *some* bid, so the proof must be tied to the sealed one: the seal **is** every round's
//! envelopes for the palette and the bits, handed in before the price is known. It opens to a bid
//! only if all its rounds spell that bid. A seal that can be opened to a losing bid therefore has a
//! bad edge in every round, and survives k of them with probability at most (1 − 1/E)^k.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{
    Challenger, Check, Envelopes, Message, Opening, Picker, Prover, Rules, Strategy, Verifier,
    digest, exact, play_round,
};
use crate::labs::graph::Graph;
use crate::labs::wire::{Bytes32, Referee};
use crate::labs::{LabError, Rejection, check, within};
use crate::random::Rng;

/// The widest bid.
pub const MOST_BITS: u32 = 8;

// The palette is a triangle. Each of these is both a vertex and, before renaming, its colour.
const FALSE: u8 = 0;
const TRUE: u8 = 1;
const BASE: u8 = 2;
const PALETTE: usize = 3;

const NOT_THE_SEAL: &str = "the envelopes played are not those of the seal that was handed in";

/// What a vertex is for. `place` counts the bid's bits from the highest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "part", content = "place", rename_all = "kebab-case")]
#[ts(rename = "BidPart")]
pub enum Part {
    /// Its colour means false (0), true (1) or neither (2).
    Palette(u32),
    /// A bit of the bid.
    Bit(u32),
    /// An OR gate's corner that faces the higher bits.
    Above(u32),
    /// Its corner that faces its own bit.
    Own(u32),
    /// Its output, which can be true only if an input is.
    Output(u32),
}

/// The graph for "the bid is above the price".
#[derive(Clone, Debug)]
pub struct Comparison {
    graph: Graph,
    parts: Vec<Part>,
    /// Each gate's two inputs and then its three corners: above, own, output.
    gates: Vec<[u32; 5]>,
    bits: u32,
}

impl Comparison {
    /// With m = price + 1, the bid is at least m exactly when, at each 1 of m, the bid has a 1 too
    /// or has already had a 1 at some higher 0 of m. One chain of OR gates says so.
    pub fn new(bits: u32, price: u32) -> Result<Self, LabError> {
        within("the number of bits", bits, 1..=MOST_BITS)?;
        within("the price", price, 0..=(1 << bits) - 2)?;
        let (least, [no, yes, base]) = (price + 1, [FALSE, TRUE, BASE].map(u32::from));
        let mut graph = Graph::empty(["false", "true", "base"].map(String::from).to_vec());
        let mut parts = vec![Part::Palette(no), Part::Palette(yes), Part::Palette(base)];
        for [u, v] in [[no, yes], [yes, base], [base, no]] {
            graph.join(u, v);
        }
        for place in 0..bits {
            let bit = graph.add(format!("bit {}", 1 << (bits - 1 - place)));
            graph.join(bit, base);
            parts.push(Part::Bit(place));
        }

        let mut gates = Vec::new();
        let mut ahead = None;
        // Below the last 1 of m the bid may be anything.
        for place in 0..bits - least.trailing_zeros() {
            let bit = PALETTE as u32 + place;
            let either = ahead.map_or(bit, |ahead| {
                let [above, own, output] =
                    ["a", "b", "out"].map(|corner| graph.add(format!("or{place} {corner}")));
                parts.extend([Part::Above(place), Part::Own(place), Part::Output(place)]);
                let triangle = [[above, own], [own, output], [output, above]];
                for [u, v] in
                    triangle.into_iter().chain([[above, ahead], [own, bit], [output, base]])
                {
                    graph.join(u, v);
                }
                gates.push([ahead, bit, above, own, output]);
                output
            });
            if least >> (bits - 1 - place) & 1 == 1 {
                graph.join(either, no);
            } else {
                ahead = Some(either);
            }
        }
        Ok(Self { graph, parts, gates, bits })
    }

    /// The graph.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// What each vertex is for.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// How many of the first vertices the seal covers: the palette and the bits.
    fn sealed(&self) -> usize {
        PALETTE + self.bits as usize
    }

    /// The rounds that bring the error down to 2^-40 whatever the price turns out to be.
    pub fn rounds_at_any_price(&self) -> u32 {
        let graphs = (0..1 << self.bits).filter_map(|price| Self::new(self.bits, price).ok());
        exact::rounds_for_40_bits(graphs.map(|other| other.graph.edges().len()).max().unwrap_or(1))
    }

    /// Checks a saved proof against the hash of its seal, and says how many rounds passed.
    pub fn judge(&self, seal: Bytes32, messages: &[Value]) -> (u32, Result<(), Rejection<Check>>) {
        let mut verifier = Verifier::new(&self.graph, Rules::default());
        let checks = verifier.replay(messages).and_then(|()| verifier.finish()).and_then(|()| {
            let sealed = messages.iter().filter_map(|value| match Message::deserialize(value) {
                Ok(Message::Commit { commitments }) => Some(commitments[..self.sealed()].to_vec()),
                _ => None,
            });
            check(Seal(sealed.collect()).digest() == seal, Check::Seal, || NOT_THE_SEAL.into())
        });
        (verifier.round(), checks)
    }

    /// A prover who runs the gates on its bid. It has bad edges exactly when the bid loses.
    pub fn prover(&self, bid: u32) -> Result<Prover, LabError> {
        within("the bid", bid, 0..=(1 << self.bits) - 1)?;
        let mut colours = vec![FALSE, TRUE, BASE];
        colours.extend((0..self.bits).rev().map(|bit| (bid >> bit & 1) as u8));
        colours.resize(self.parts.len(), FALSE);
        for gate in &self.gates {
            let [ahead, bit, above, own, output] = gate.map(|vertex| vertex as usize);
            [colours[above], colours[own], colours[output]] = match (colours[ahead], colours[bit]) {
                (TRUE, _) => [FALSE, BASE, TRUE],
                (_, TRUE) => [BASE, FALSE, TRUE],
                _ => [TRUE, BASE, FALSE],
            };
        }
        Prover::new(&self.graph, colours, Strategy::Bluff, Rules::default())
    }
}

/// What the bidder hands in: for each round, the envelopes of the palette and the bits.
/// None of them depends on the price.
#[derive(Clone, Debug)]
pub struct Seal(Vec<Vec<Bytes32>>);

impl Seal {
    /// One hash that stands for the whole seal.
    pub fn digest(&self) -> Bytes32 {
        digest(self.0.iter().flatten())
    }

    /// The bid that the openings reveal, if they fit the seal and all rounds agree.
    pub fn open(&self, openings: &[Vec<Opening>]) -> Result<u32, Rejection<Check>> {
        let shaped = openings.iter().map(Vec::len).eq(self.0.iter().map(Vec::len));
        check(shaped, Check::Length, || "the seal must be opened in full".into())?;
        let mut agreed = None;
        for ((openings, sealed), round) in openings.iter().zip(&self.0).zip(0..) {
            let shown = openings.iter().zip(0..).map(|(opening, v)| opening.commitment(round, v));
            check(shown.eq(sealed.iter().copied()), Check::Hash, || {
                "the seal does not hold what the bidder now shows".into()
            })?;
            let bid = spell(openings).filter(|&bid| agreed.is_none_or(|agreed| agreed == bid));
            check(bid.is_some(), Check::Seal, || {
                "the rounds of the seal do not spell one bid".into()
            })?;
            agreed = bid;
        }
        agreed.ok_or_else(|| Rejection::new(Check::Length, "the seal is empty"))
    }
}

/// The number that one round's bits spell, by that round's palette.
fn spell(openings: &[Opening]) -> Option<u32> {
    let (palette, bits) = openings.split_at_checked(PALETTE)?;
    let truths = [palette[0].colour, palette[1].colour];
    bits.iter().try_fold(0, |bid, bit| {
        let value = truths.iter().position(|&colour| colour == bit.colour)?;
        (truths[0] != truths[1]).then_some(2 * bid + value as u32)
    })
}

/// A bidder and all its envelopes.
pub struct Bidder {
    rounds: Vec<Envelopes>,
    sealed: usize,
}

impl Bidder {
    /// Seals `rounds` copies of a bid, each under its own renaming.
    pub fn new(
        comparison: &Comparison,
        bid: u32,
        rounds: u32,
        rng: &mut Rng,
    ) -> Result<Self, LabError> {
        let prover = comparison.prover(bid)?;
        Ok(Self {
            // A key for each round, so that the gates' nonces do not move the next round's.
            rounds: (0..rounds)
                .map(|r| prover.seal(r, &mut Bytes32::random(rng).coins()))
                .collect(),
            sealed: comparison.sealed(),
        })
    }

    /// What it hands in.
    pub fn seal(&self) -> Seal {
        let rounds = self.rounds.iter();
        Seal(rounds.map(|round| round.commitments()[..self.sealed].to_vec()).collect())
    }

    /// What it shows when the auction closes.
    pub fn reveal(&self) -> Vec<Vec<Opening>> {
        let rounds = self.rounds.iter();
        rounds.map(|round| round.openings()[..self.sealed].to_vec()).collect()
    }

    /// Plays the round that `verifier` is in, against a seal that need not be its own.
    pub fn prove_round(
        &self,
        seal: &Seal,
        challenger: &mut Challenger,
        verifier: &mut Verifier,
        record: impl FnMut(&Message),
    ) -> Result<(), Rejection<Check>> {
        let round = verifier.round() as usize;
        let (Some(envelopes), Some(sealed)) = (self.rounds.get(round), seal.0.get(round)) else {
            return Err(Rejection::new(Check::Length, "every round of the seal is played once"));
        };
        check(envelopes.commitments().starts_with(sealed), Check::Seal, || NOT_THE_SEAL.into())?;
        play_round(envelopes, challenger, verifier, record)
    }

    /// Plays every round of `seal`.
    pub fn prove(
        &self,
        seal: &Seal,
        verifier: &mut Verifier,
        rng: &mut Rng,
    ) -> Result<(), Rejection<Check>> {
        let challenger = &mut Challenger::new(Picker::Honest, rng);
        seal.0.iter().try_for_each(|_| self.prove_round(seal, challenger, verifier, |_| ()))
    }
}
