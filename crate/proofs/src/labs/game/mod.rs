//! One way to play every interactive proof: move by move, in a batch, or from a saved transcript.
//!
//! A game keeps no state between calls. It is its list of moves, each with the coins tossed for it,
//! so going back is dropping a move and a challenge does not exist before the message it answers.

#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::transcript::Recording;
use super::wire::Bytes32;
use super::{LabError, Rejection, agrees};
use crate::random::Rng;
use crate::stats::{Count, Rate};

/// The most rounds of one game.
pub const MOST_ROUNDS: u32 = 5_000;

/// An instance of an interactive proof, with the parties that play it.
pub trait Protocol: Sized {
    /// The instance as a user gives it.
    type Setup;
    /// What a player can do.
    type Move;
    /// What is on the table after some moves.
    type Table;
    /// What can fail.
    type Check: PartialEq;

    /// Reads the instance and checks its limits.
    fn new(setup: Self::Setup) -> Result<Self, LabError>;

    /// The moves of a game that nobody steers.
    fn whole_game(&self) -> Vec<Self::Move>;

    /// Plays the moves, each with its own coins. Those after a rejection change nothing.
    fn play(&self, moves: &[(Self::Move, Bytes32)]) -> Result<(Self::Table, Recording), LabError>;

    /// Plays one game of a batch, and says how many rounds were passed.
    fn trial(&self, rng: &mut Rng) -> (u32, Result<(), Rejection<Self::Check>>);

    /// The chance of passing 0, 1, 2, … rounds of such a game. The last is the chance of winning.
    fn predicted(&self) -> Vec<f64>;
}

/// How many games got past a round.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Survivors {
    /// The share that theory gives.
    pub predicted: f64,
    /// The share that did, with its 95% interval.
    pub measured: Rate,
}

/// How many games ended on one check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Caught<C> {
    /// The check.
    pub check: C,
    /// The games that failed it.
    pub games: u32,
}

/// What a batch of games measured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "LabBatch")]
pub struct Batch<C> {
    /// The games that were won.
    pub wins: Survivors,
    /// Whether their number is within four standard errors of the prediction.
    pub agrees: bool,
    /// Those that passed 0, 1, 2, … rounds.
    pub curve: Vec<Survivors>,
    /// How the others ended.
    pub caught: Vec<Caught<C>>,
}

/// A batch of games being played.
pub struct Tally<'a, P: Protocol> {
    protocol: &'a P,
    passed: Vec<u32>,
    caught: Vec<Caught<P::Check>>,
}

impl<'a, P: Protocol> Tally<'a, P> {
    /// A batch before its first game.
    pub fn new(protocol: &'a P) -> Self {
        Self { protocol, passed: Vec::new(), caught: Vec::new() }
    }

    /// Plays one more game.
    pub fn play(&mut self, rng: &mut Rng) {
        let (passed, outcome) = self.protocol.trial(rng);
        self.passed.push(passed);
        let Err(Rejection { check, .. }) = outcome else { return };
        match self.caught.iter_mut().find(|caught| caught.check == check) {
            Some(caught) => caught.games += 1,
            None => self.caught.push(Caught { check, games: 1 }),
        }
    }

    /// The measured rates beside the predicted ones, unless no game was played.
    pub fn finish(mut self) -> Option<Batch<P::Check>> {
        self.passed.sort_unstable();
        let trials = self.passed.len() as u64;
        let survivors = |(predicted, round): (f64, u32)| {
            let successes = trials - self.passed.partition_point(|&passed| passed < round) as u64;
            Survivors { predicted, measured: Count { successes, trials }.rate() }
        };
        let curve: Vec<_> = self.protocol.predicted().into_iter().zip(0..).map(survivors).collect();
        let wins = *curve.last().filter(|_| trials > 0)?;
        let agrees = agrees(wins.measured.successes, trials, wins.predicted);
        Some(Batch { wins, agrees, curve, caught: self.caught })
    }
}

/// The chances of passing 0 to `rounds` independent rounds.
pub(super) fn powers(chance: f64, rounds: u32) -> Vec<f64> {
    (0..=rounds).map(|round| libm::pow(chance, round.into())).collect()
}

/// The error for a move that the state of the game does not allow.
pub(super) fn out_of_turn(what: &str) -> LabError {
    LabError::invalid(format!("it is not the moment to {what}"))
}
