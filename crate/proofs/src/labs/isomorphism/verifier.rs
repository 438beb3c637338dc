//! The honest verifier, and the spy who wants a graph of unknown origin identified.

use rand::RngExt;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Answer, Check, Demand, Instance, Matrix, Message, Reply};
use crate::labs::{Rejection, check};
use crate::random::Rng;

/// How an honest verifier made its question.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "IsomorphismSecret")]
pub struct Secret {
    /// Whether it shuffled G1.
    pub second: bool,
    /// The original's vertex at each place of the question.
    pub order: Vec<u8>,
}

impl Secret {
    pub(super) fn judge(&self, answer: Answer) -> Result<(), Rejection<Check>> {
        check(answer == Answer::of(self.second), Check::Answer, || {
            format!("the verifier had shuffled G{}", u8::from(self.second))
        })
    }
}

/// A pair, and what its maker can say to each demand.
#[derive(Clone, Debug)]
struct Pair {
    members: [Matrix; 2],
    to_both: Reply,
    to_link: Reply,
}

/// One round's verifier, with its private coins.
#[derive(Clone, Debug)]
pub struct Verifier {
    question: Matrix,
    /// Where the question came from. A spy does not know.
    origin: Option<Secret>,
    pairs: Vec<Pair>,
}

impl Verifier {
    /// Picks a graph in secret and relabels it uniformly.
    pub fn honest(instance: &Instance, rng: &mut Rng) -> Self {
        Self::choosing(instance, rng.random(), rng)
    }

    /// Relabels G0, or G1 if `second`, uniformly.
    pub fn choosing(instance: &Instance, second: bool, rng: &mut Rng) -> Self {
        let (question, order) = instance.graphs[usize::from(second)].shuffled(rng);
        let place = |vertex: &u8| order.iter().take_while(|&v| v != vertex).count() as u8;
        let pair = |_| {
            let (members, swapped, orders) = shuffle(instance.graphs, rng);
            // Back from the question to its original, and on to that original's copy in the pair.
            let link = orders[usize::from(second)].iter().map(place).collect();
            let to_link = Reply::Link { second: second != swapped, order: link };
            Pair { members, to_both: Reply::Both { swapped, orders }, to_link }
        };
        let pairs = (0..instance.pairs).map(pair).collect();
        Self { question, origin: Some(Secret { second, order }), pairs }
    }

    /// Asks about `question` without knowing where it came from. Each pair can then be made ready
    /// for one demand only: the one in `bets`, or a random one where `bets` runs out.
    pub fn spy(instance: &Instance, question: Matrix, bets: &[Demand], rng: &mut Rng) -> Self {
        let pair = |i: u32| {
            let bet = bets.get(i as usize).copied().unwrap_or_else(|| Demand::toss(rng));
            let originals = match bet {
                Demand::Both => instance.graphs,
                Demand::Link => [question, instance.graphs[1]],
            };
            let (members, swapped, orders) = shuffle(originals, rng);
            let ready = match bet {
                Demand::Both => Reply::Both { swapped, orders },
                Demand::Link => Reply::Link { second: swapped, order: orders[0].clone() },
            };
            Pair { members, to_both: ready.clone(), to_link: ready }
        };
        Self { question, origin: None, pairs: (0..instance.pairs).map(pair).collect() }
    }

    pub(super) fn question(&self) -> Message {
        let pairs = self.pairs.iter().map(|pair| pair.members).collect();
        Message::Question { matrix: self.question, pairs }
    }

    pub(super) fn replies(&self, demands: &[Demand]) -> Message {
        let reply = |(pair, demand): (&Pair, &Demand)| match demand {
            Demand::Both => pair.to_both.clone(),
            Demand::Link => pair.to_link.clone(),
        };
        Message::Replies { replies: self.pairs.iter().zip(demands).map(reply).collect() }
    }

    /// The honest verifier's simulator: it merely repeats the verifier's own coin, and so has no
    /// answer for a spy.
    pub fn simulate(&self) -> Option<Answer> {
        self.secret().map(|secret| Answer::of(secret.second))
    }

    /// Its private coins, unless it is a spy.
    pub fn secret(&self) -> Option<&Secret> {
        self.origin.as_ref()
    }

    /// Compares the answer with its coin. A spy is content with any answer.
    pub fn judge(&self, answer: Answer) -> Result<(), Rejection<Check>> {
        self.secret().map_or(Ok(()), |secret| secret.judge(answer))
    }
}

/// Fresh copies of two graphs in random order; whether they are swapped; the order of each original.
fn shuffle(originals: [Matrix; 2], rng: &mut Rng) -> ([Matrix; 2], bool, [Vec<u8>; 2]) {
    let [(a, first), (b, second)] = originals.map(|graph| graph.shuffled(rng));
    let swapped = rng.random();
    (if swapped { [b, a] } else { [a, b] }, swapped, [first, second])
}
