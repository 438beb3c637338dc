//! The distribution that the buyer cannot see.

use rand::RngExt;
use serde::Serialize;
use ts_rs::TS;

use super::{Classifier, Terms};
use crate::labs::{LabError, within};
use crate::random::Rng;

/// x is uniform, and 2d equal stripes have label 1 with chance ½ + γ and ½ − γ by turns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "PacWorld")]
pub struct World {
    /// The number of high stripes.
    pub d: u32,
    /// How far each stripe is from a fair coin.
    pub gamma: f64,
    /// Where the first high stripe starts. What it pushes past 1 wraps round.
    pub shift: f64,
}

impl World {
    /// A striped world. A shifted one has the end of every stripe in the middle of a bin.
    pub fn striped(terms: &Terms, gamma: f64, shifted: bool) -> Result<Self, LabError> {
        Ok(Self {
            d: terms.d,
            gamma: within("γ", gamma, 0.0..=0.5)?,
            shift: f64::from(u8::from(shifted)) / f64::from(2 * terms.bins),
        })
    }

    /// One labelled point.
    #[inline]
    pub fn draw(&self, rng: &mut Rng) -> (f64, bool) {
        let x: f64 = rng.random();
        // Counted from one pair of stripes before 0, so that truncation rounds down.
        let stripe = ((x - self.shift) * f64::from(2 * self.d) + 2.0) as u32;
        let chance = 0.5 + self.gamma - 2.0 * self.gamma * f64::from(stripe % 2);
        (x, f64::from(rng.random::<u32>()) < chance * 2f64.powi(32))
    }

    /// The chance of a point in `[from, to)` with label 1.
    pub fn ones(&self, from: f64, to: f64) -> f64 {
        let d = f64::from(self.d);
        let high_before = |x: f64| {
            let pairs = (x - self.shift) * d;
            (pairs.floor() / 2.0 + (pairs - pairs.floor()).min(0.5)) / d
        };
        (0.5 - self.gamma) * (to - from) + 2.0 * self.gamma * (high_before(to) - high_before(from))
    }

    /// The chance of label 1 for a point in `[from, to)`.
    pub fn rate(&self, from: f64, to: f64) -> f64 {
        if to > from { (self.ones(from, to) / (to - from)).clamp(0.0, 1.0) } else { 0.5 }
    }

    /// Opt, the least error of a union of d intervals.
    pub fn least_error(&self) -> f64 {
        0.5 - self.gamma
    }

    /// L(h), exactly.
    pub fn error(&self, classifier: &Classifier) -> f64 {
        // Saying 0 everywhere errs half the time; each interval trades its ones for its zeros.
        let trade = |&[from, to]: &[f64; 2]| (to - from) - 2.0 * self.ones(from, to);
        0.5 + classifier.0.iter().map(trade).sum::<f64>()
    }

    /// L(h) − Opt, without the rounding noise that would push an excess of exactly ε past ε.
    pub fn excess(&self, classifier: &Classifier) -> f64 {
        ((self.error(classifier) - self.least_error()) * 1e9).round() / 1e9
    }

    /// The classifier that says 1 on the high stripes.
    pub fn best_classifier(&self) -> Classifier {
        let edge = |stripe: u32| self.shift + f64::from(stripe) / f64::from(2 * self.d);
        Classifier((0..self.d).map(|i| [edge(2 * i), edge(2 * i + 1)]).collect())
    }
}
