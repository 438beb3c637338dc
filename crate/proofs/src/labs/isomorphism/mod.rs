//! Graph non-isomorphism (Goldreich, Micali and Wigderson, 1986).
//!
//! The verifier shuffles one of two graphs in secret and the prover names it, which it can do every
//! time only if they differ. As it stands the protocol leaks: a dishonest verifier can have any
//! graph identified. In the repair the verifier first proves that it already knows the answer.

pub mod game;
mod matrix;
mod prover;
#[cfg(test)]
mod tests;
mod verifier;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

pub use self::matrix::Matrix;
pub use self::prover::Strategy;
pub use self::verifier::{Secret, Verifier};
use super::graph::Graph;
use super::wire::{Referee, Turn};
use super::{LabError, Rejection, check, within};
use crate::random::Rng;

/// The most vertices: the prover searches all relabellings.
pub const MOST_VERTICES: u32 = 8;
/// The most pairs in the repair.
pub const MOST_PAIRS: u32 = 40;

/// What both parties know.
#[derive(Clone, Debug)]
pub struct Instance {
    graphs: [Matrix; 2],
    pairs: u32,
}

impl Instance {
    /// Two graphs, and how many pairs the repair asks for. With 0 there is no repair.
    pub fn new(first: &Graph, second: &Graph, pairs: u32) -> Result<Self, LabError> {
        within("the number of vertices", first.vertices(), 2..=MOST_VERTICES)?;
        within("the number of pairs", pairs, 0..=MOST_PAIRS)?;
        let mut instance = Self { graphs: [Matrix::of(first); 2], pairs };
        instance.graphs[1] = instance.matrix(second)?;
        Ok(instance)
    }

    /// The same, from the two graphs' texts.
    pub fn read(first: &str, second: &str, pairs: u32) -> Result<Self, LabError> {
        Self::new(&Graph::read(first, MOST_VERTICES)?, &Graph::read(second, MOST_VERTICES)?, pairs)
    }

    /// The matrix of a graph with as many vertices as the two.
    pub fn matrix(&self, graph: &Graph) -> Result<Matrix, LabError> {
        let (size, found) = (self.graphs[0].size(), graph.vertices());
        if found != u32::from(size) {
            return Err(LabError::invalid(format!(
                "the graphs must have equally many vertices, not {size} and {found}"
            )));
        }
        Ok(Matrix::of(graph))
    }

    /// Whether the claim "they differ" is false.
    pub fn isomorphic(&self) -> bool {
        self.graphs[0].isomorphism(self.graphs[1]).is_some()
    }

    /// Checks saved rounds, and says how many passed.
    pub fn judge(&self, rounds: &[SavedRound]) -> (u32, Result<(), Rejection<Check>>) {
        let unfinished = || Rejection::new(Check::Order, "the transcript stops before an answer");
        let mut passed = 0;
        let checks = rounds.iter().try_for_each(|SavedRound { messages, secret }| {
            let mut round = Round::new(self);
            round.replay(messages)?;
            let answer = round.answer.ok_or_else(unfinished)?;
            let shuffled = |secret: &&Secret| {
                self.graphs[usize::from(secret.second)].relabelled(&secret.order) == round.question
            };
            let reason = "the verifier does not show how it made its question from G0 or G1";
            let secret = secret.as_ref().filter(shuffled);
            secret.ok_or_else(|| Rejection::new(Check::Origin, reason))?.judge(answer)?;
            passed += 1;
            Ok(())
        });
        (passed, if rounds.is_empty() { Err(unfinished()) } else { checks })
    }
}

/// A round of a transcript.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedRound {
    /// In the order sent.
    pub messages: Vec<Value>,
    /// The verifier's coins, shown after the answer. A spy has none.
    pub secret: Option<Secret>,
}

/// Which graph a matrix is a copy of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "IsomorphismAnswer")]
pub enum Answer {
    /// G0.
    First,
    /// G1.
    Second,
    /// Some other graph.
    Neither,
}

impl Answer {
    fn of(second: bool) -> Self {
        if second { Self::Second } else { Self::First }
    }
}

/// What the prover demands of one pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "IsomorphismDemand")]
pub enum Demand {
    /// Show that its members are copies of G0 and G1.
    Both,
    /// Show that one member is a copy of the question.
    Link,
}

/// How the verifier meets a demand. An order lists the original's vertex at each place of the copy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "shows", rename_all = "kebab-case")]
#[ts(rename = "IsomorphismReply")]
pub enum Reply {
    /// Both relabellings.
    Both {
        /// Whether the copy of G1 comes first.
        swapped: bool,
        /// From G0 and from G1.
        orders: [Vec<u8>; 2],
    },
    /// An isomorphism from the question to one member.
    Link {
        /// Whether it is the second member.
        second: bool,
        /// From the question.
        order: Vec<u8>,
    },
}

/// The messages of a round, in order. The middle two belong to the repair.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[ts(rename = "IsomorphismMessage")]
pub enum Message {
    /// The verifier asks which graph this is.
    Question {
        /// The graph H.
        matrix: Matrix,
        /// Each should hold fresh copies of G0 and G1, in random order.
        pairs: Vec<[Matrix; 2]>,
    },
    /// The prover tosses a coin for each pair.
    Demands {
        /// One a pair.
        demands: Vec<Demand>,
    },
    /// The verifier meets them.
    Replies {
        /// One a pair.
        replies: Vec<Reply>,
    },
    /// The prover names the original.
    Answer {
        /// Its choice.
        answer: Answer,
    },
}

/// What can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "IsomorphismCheck")]
pub enum Check {
    /// The message cannot be read.
    Format,
    /// It came out of turn.
    Order,
    /// A matrix or a list has the wrong size.
    Length,
    /// The verifier did not meet a demand. This is the prover's check.
    Pair,
    /// A saved round does not show that its question is a copy of G0 or G1.
    Origin,
    /// The prover named the wrong graph.
    Answer,
}

/// The public record of one round.
#[derive(Clone, Debug)]
pub struct Round<'a> {
    instance: &'a Instance,
    question: Option<Matrix>,
    pairs: Vec<[Matrix; 2]>,
    demands: Option<Vec<Demand>>,
    /// Whether the verifier has earned an answer.
    cleared: bool,
    answer: Option<Answer>,
}

impl<'a> Round<'a> {
    /// A round before its question.
    pub fn new(instance: &'a Instance) -> Self {
        let (question, demands, answer) = (None, None, None);
        Self { instance, question, pairs: Vec::new(), demands, cleared: false, answer }
    }

    /// Whose move it is, until the answer is given.
    pub fn turn(&self) -> Option<Turn> {
        let verifier = self.question.is_none() || (self.demands.is_some() && !self.cleared);
        self.answer.is_none().then_some(if verifier { Turn::Verifier } else { Turn::Prover })
    }

    /// The prover's answer, once given.
    pub fn answer(&self) -> Option<Answer> {
        self.answer
    }

    /// The message that the party on turn sends next.
    pub fn next(&self, prover: Strategy, verifier: &Verifier, rng: &mut Rng) -> Option<Message> {
        Some(match (self.turn()?, self.question) {
            (_, None) => verifier.question(),
            (Turn::Verifier, _) => verifier.replies(self.demands.as_deref()?),
            (_, Some(question)) if self.cleared => prover.answer(self.instance, question, rng),
            _ => prover::demands(self.instance.pairs, rng),
        })
    }

    /// Plays the round to its end, and hands each message to `record` as it is sent.
    pub fn play(
        &mut self,
        prover: Strategy,
        verifier: &Verifier,
        rng: &mut Rng,
        mut record: impl FnMut(&Message),
    ) -> Result<(), Rejection<Check>> {
        while let Some(message) = self.next(prover, verifier, rng) {
            record(&message);
            self.hear(&message)?;
        }
        self.answer.map_or(Ok(()), |answer| verifier.judge(answer))
    }

    /// For each pair, whether its reply meets its demand.
    pub fn met(&self, replies: &[Reply]) -> Vec<bool> {
        let asked = self.pairs.iter().zip(self.demands.iter().flatten());
        let meets =
            |((pair, demand), reply): ((&[Matrix; 2], &Demand), &Reply)| match (demand, reply) {
                (Demand::Both, Reply::Both { swapped, orders }) => (0..2).all(|i| {
                    let copy = self.instance.graphs[i].relabelled(&orders[i]);
                    copy == Some(pair[i ^ usize::from(*swapped)])
                }),
                (Demand::Link, Reply::Link { second, order }) => {
                    let copy = self.question.and_then(|question| question.relabelled(order));
                    copy == Some(pair[usize::from(*second)])
                }
                _ => false,
            };
        asked.zip(replies).map(meets).collect()
    }
}

impl Referee for Round<'_> {
    type Message = Message;
    type Check = Check;
    const MALFORMED: Check = Check::Format;

    fn hear(&mut self, message: &Message) -> Result<(), Rejection<Check>> {
        let wanted = self.instance.pairs as usize;
        let one_a_pair = |sent: usize, what: &str| {
            check(sent == wanted, Check::Length, || {
                format!("{sent} {what} were sent, not {wanted}")
            })
        };
        match (message, self.turn(), self.question) {
            (Message::Question { matrix, pairs }, _, None) => {
                one_a_pair(pairs.len(), "pairs")?;
                let size = self.instance.graphs[0].size();
                let sized = pairs.iter().flatten().chain([matrix]).all(|m| m.size() == size);
                check(sized, Check::Length, || format!("every matrix must have {size} rows"))?;
                (self.question, self.pairs) = (Some(*matrix), pairs.clone());
                self.cleared = pairs.is_empty();
            }
            (Message::Demands { demands }, Some(Turn::Prover), _) if !self.cleared => {
                one_a_pair(demands.len(), "demands")?;
                self.demands = Some(demands.clone());
            }
            (Message::Replies { replies }, Some(Turn::Verifier), Some(_)) => {
                one_a_pair(replies.len(), "replies")?;
                if let Some(unmet) = self.met(replies).iter().position(|met| !met) {
                    let reason = format!("the demand on pair {} was not met", unmet + 1);
                    return Err(Rejection::new(
                        Check::Pair,
                        reason + ", so the prover says nothing",
                    ));
                }
                self.cleared = true;
            }
            (Message::Answer { answer }, Some(Turn::Prover), _) if self.cleared => {
                self.answer = Some(*answer);
            }
            _ => return Err(Rejection::new(Check::Order, "the message came out of turn")),
        }
        Ok(())
    }
}
