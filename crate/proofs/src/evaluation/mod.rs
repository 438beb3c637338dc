//! The evaluation harness (thesis, chapter 3): no claim about a model without a named evaluator,
//! its budget and an interval.
//!
//! A [`Capability`] is the real thing, a [`Model`] imitates it, and an [`Evaluator`] questions one
//! or the other without being told which. A [`contest::Contest`] counts its decisions.

pub mod contest;
pub mod distinction;
pub mod evaluators;
pub mod experiment;
pub mod game;
pub mod gcd;
pub mod likeness;
pub mod listening;
pub mod probe;
pub mod task;
pub mod toys;
mod weak_spots;

use crate::labs::LabError;
use crate::random::{Rng, seeded};
use serde::{Deserialize, Serialize};
use std::fmt;
use ts_rs::TS;

/// The most samples that one learner may draw.
pub const MAX_SAMPLES: u32 = 1_000_000;
/// The most queries in one trial.
pub const MAX_QUERIES: u32 = 64;

/// A query with its true answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "LabelledQuery")]
pub struct Sample<Q, A> {
    /// What is asked.
    pub query: Q,
    /// What the capability answers.
    pub answer: A,
}

/// A query with what a box made of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "QueryExchange")]
pub struct Exchange<Q, A> {
    /// What was asked.
    pub query: Q,
    /// The answer, if one was given.
    pub answer: Option<A>,
}

/// What a box says.
pub trait Answer: Clone {
    /// Whether the two say the same thing.
    fn matches(&self, other: &Self) -> bool;

    /// The work that went into it, in the model's own unit.
    fn effort(&self) -> u64 {
        1
    }
}

/// A black box. It remembers nothing between queries.
pub trait Model<Q, A> {
    /// Its answer, or none if it has nothing to say.
    fn answer(&self, query: &Q, coins: &mut Rng) -> Option<A>;
}

/// A distribution over queries with their answers. As a box it is the truth.
pub trait Capability<Q, A>: Model<Q, A> {
    /// One labelled query.
    fn draw(&self, rng: &mut Rng) -> Sample<Q, A>;

    /// `count` independent ones.
    fn samples(&self, count: u32, rng: &mut Rng) -> Vec<Sample<Q, A>> {
        (0..count).map(|_| self.draw(rng)).collect()
    }
}

/// Makes a model or an evaluator from samples, and sees nothing else of the capability.
pub trait Learner<Q, A> {
    /// What it makes.
    type Learned;

    /// Learns in one pass.
    fn learn(&self, samples: &[Sample<Q, A>]) -> Self::Learned;
}

/// Questions a box, then accepts or rejects it.
pub trait Evaluator<Q, A> {
    /// One trial. It must depend on the coins and the answers alone, because it is run again from
    /// the start whenever a new answer arrives. That lets a model answer many trials in a batch,
    /// and lets a report be rechecked without the model.
    fn judge(&self, subject: &mut Interview<Q, A>, coins: &mut Rng) -> Result<bool, Waiting<Q>>;
}

/// All that an evaluator sees of a box: the answers so far.
pub struct Interview<'a, Q, A>(std::slice::Iter<'a, Exchange<Q, A>>);

/// A query that the box has yet to answer.
#[derive(Debug, PartialEq)]
pub struct Waiting<Q>(pub Q);

impl<'a, Q, A> Interview<'a, Q, A> {
    /// An interview in which these answers have been given.
    pub fn after(exchanges: &'a [Exchange<Q, A>]) -> Self {
        Self(exchanges.iter())
    }

    /// The box's answer to `query`.
    pub fn ask(&mut self, query: Q) -> Result<Option<&'a A>, Waiting<Q>> {
        self.0.next().map(|exchange| exchange.answer.as_ref()).ok_or(Waiting(query))
    }

    /// Asks `query`, and says whether the answer is `expected`. No answer is a wrong one.
    pub fn expect(&mut self, query: Q, expected: &A) -> Result<bool, Waiting<Q>>
    where
        A: Answer,
    {
        Ok(self.ask(query)?.is_some_and(|answer| answer.matches(expected)))
    }
}

/// One whole trial of a box that answers at once.
pub fn trial<Q, A>(
    evaluator: &dyn Evaluator<Q, A>,
    subject: &dyn Model<Q, A>,
    coins: &Rng,
    subject_coins: &mut Rng,
) -> bool {
    let mut exchanges = Vec::new();
    loop {
        match evaluator.judge(&mut Interview::after(&exchanges), &mut coins.clone()) {
            Ok(accepted) => return accepted,
            Err(Waiting(query)) => {
                let answer = subject.answer(&query, subject_coins);
                exchanges.push(Exchange { query, answer });
            }
        }
    }
}

/// How an evaluator is built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum EvaluatorKind {
    /// Asks one of its stored samples.
    Static,
    /// Static, on the samples that an auxiliary model gets wrong.
    Adversarial,
    /// Accepts agreement with an auxiliary model.
    ModelBased,
    /// Derives its sharpest queries from its samples.
    Learned,
    /// Chooses each step from the answers so far.
    Adaptive,
    /// Model-based, with the model's own learner on as many other samples.
    Twin,
    /// Model-based, with the model itself.
    SelfGraded,
    /// Static, on the model's training samples.
    Leaked,
    /// Draws new labelled queries in every trial.
    Fresh,
    /// Demands a proof, and needs no labels.
    Verifier,
}

impl EvaluatorKind {
    /// Whether its samples are independent of the model's, as Definition 3.3 demands.
    pub fn is_independent(self) -> bool {
        !matches!(self, Self::SelfGraded | Self::Leaked)
    }

    /// The refusal when `task` has no evaluator of this kind.
    fn missing_from(self, task: &str, offered: &[Self]) -> LabError {
        let offered: Vec<String> = offered.iter().map(Self::to_string).collect();
        LabError::invalid(format!("{task} has no {self} evaluator; it has {}", offered.join(", ")))
    }
}

impl fmt::Display for EvaluatorKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// What random numbers are for. Each purpose has streams of its own, so that a change in one
/// setting leaves every other draw as it was.
#[derive(Clone, Copy)]
enum Purpose {
    Capability,
    ModelSamples,
    EvaluatorSamples,
    AuxiliarySamples,
    AgainstModel,
    AgainstTruth,
    ModelAnswers,
    TruthAnswers,
}

impl Purpose {
    /// The generator number `index`, which must be under 2⁵⁶.
    fn coins(self, seed: u64, index: u64) -> Rng {
        seeded(seed, (self as u64) << 56 | index)
    }
}

/// Runs a future that never waits.
#[cfg(test)]
fn at_once<T>(future: impl Future<Output = T>) -> T {
    let context = &mut std::task::Context::from_waker(std::task::Waker::noop());
    match std::pin::pin!(future).poll(context) {
        std::task::Poll::Ready(value) => value,
        std::task::Poll::Pending => unreachable!("nothing here waits"),
    }
}
