//! The provers. On isomorphic graphs none of them beats a coin.

use rand::RngExt;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Answer, Demand, Instance, Matrix, Message};
use crate::random::Rng;

/// How a prover names the original.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "IsomorphismStrategy")]
pub enum Strategy {
    /// Searches every relabelling, and tosses a coin if both graphs fit. This is the honest prover.
    #[default]
    Search,
    /// Tosses a coin.
    Guess,
    /// Always names G0.
    First,
    /// Names the graph whose matrix looks most like the question.
    Nearest,
}

impl Strategy {
    pub(super) fn answer(self, instance: &Instance, question: Matrix, rng: &mut Rng) -> Message {
        let graphs = instance.graphs;
        let answer = match self {
            Self::Search => match graphs.map(|graph| graph.isomorphism(question).is_some()) {
                [false, false] => Answer::Neither,
                [true, true] => Answer::of(rng.random()),
                [_, second] => Answer::of(second),
            },
            Self::Guess => Answer::of(rng.random()),
            Self::First => Answer::First,
            Self::Nearest => {
                Answer::of(graphs[1].distance(question) < graphs[0].distance(question))
            }
        };
        Message::Answer { answer }
    }

    /// Its chance of winning a round against the honest verifier.
    pub fn chance(self, instance: &Instance) -> f64 {
        let graphs = instance.graphs;
        let right = |second: bool| {
            let copies = graphs[usize::from(second)].copies();
            let named = |copy: &&Matrix| graphs[1].distance(**copy) < graphs[0].distance(**copy);
            copies.iter().filter(|copy| named(copy) == second).count() as f64 / copies.len() as f64
        };
        match self {
            _ if instance.isomorphic() => 0.5,
            Self::Search => 1.0,
            Self::Guess | Self::First => 0.5,
            Self::Nearest => (right(false) + right(true)) / 2.0,
        }
    }
}

pub(super) fn demands(pairs: u32, rng: &mut Rng) -> Message {
    Message::Demands { demands: (0..pairs).map(|_| Demand::toss(rng)).collect() }
}

impl Demand {
    /// Either demand, by a fair coin.
    pub fn toss(rng: &mut Rng) -> Self {
        if rng.random() { Self::Both } else { Self::Link }
    }
}
