//! Coin: one query, whose answer is 1 with probability p.

use super::{Trained, Training, cannot_distinguish, power};
use crate::evaluation::contest::Entrant;
use crate::evaluation::{
    Capability, Evaluator, EvaluatorKind, Interview, Learner, Model, Sample, Waiting,
};
use crate::random::Rng;
use rand::RngExt;
use serde::{Deserialize, Serialize};
use statrs::distribution::{Binomial, Discrete};
use std::rc::Rc;
use ts_rs::TS;

/// Answers 1 at this rate.
#[derive(Clone, Copy)]
pub struct Coin(f64);

impl Model<u32, u32> for Coin {
    fn answer(&self, _: &u32, coins: &mut Rng) -> Option<u32> {
        Some(self.draw(coins).answer)
    }
}

impl Capability<u32, u32> for Coin {
    fn draw(&self, rng: &mut Rng) -> Sample<u32, u32> {
        Sample { query: 0, answer: u32::from(rng.random_bool(self.0)) }
    }
}

/// How a coin is learnt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum CoinLearner {
    /// Always gives the commoner answer, and 1 on a tie.
    Majority,
    /// Answers 1 at the rate that it saw, and at 1/2 if it saw nothing.
    Frequency,
}

impl CoinLearner {
    fn after(self, ones: u32, flips: u32) -> Coin {
        Coin(match (self, flips) {
            (Self::Majority, _) => f64::from(2 * ones >= flips),
            (Self::Frequency, 0) => 0.5,
            (Self::Frequency, _) => f64::from(ones) / f64::from(flips),
        })
    }
}

impl Learner<u32, u32> for CoinLearner {
    type Learned = Coin;

    fn learn(&self, samples: &[Sample<u32, u32>]) -> Coin {
        self.after(samples.iter().map(|sample| sample.answer).sum(), samples.len() as u32)
    }
}

/// Repeats the query until the answer changes (accept) or this many answers agree (reject).
struct Press(u32);

impl Evaluator<u32, u32> for Press {
    fn judge(&self, subject: &mut Interview<u32, u32>, _: &mut Rng) -> Result<bool, Waiting<u32>> {
        let first = subject.ask(0)?;
        for _ in 1..self.0 {
            if subject.ask(0)? != first {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The chance that the evaluator of a coin with bias `p` accepts a box that says 1 at the rate h.
fn acceptance(p: f64, Coin(h): Coin, training: Training) -> f64 {
    let r = training.rules.queries;
    match training.evaluator {
        EvaluatorKind::Fresh => power(p * h + (1.0 - p) * (1.0 - h), r),
        _ => 1.0 - power(h, r) - power(1.0 - h, r),
    }
}

pub fn train(bias: f64, learner: CoinLearner, training: Training) -> Trained {
    let (truth, r) = (Coin(bias), training.rules.queries);
    let model = learner.learn(&training.lessons(&truth));
    let entrant = if training.evaluator == EvaluatorKind::Fresh {
        Entrant::fresh(Rc::new(truth), r)
    } else {
        let method = format!("Repeats the query, and rejects a box whose {r} answers all agree.");
        Entrant::new(EvaluatorKind::Adaptive, Press(r), Some(0), method)
    };
    Trained {
        acceptance: [model, truth].map(|coin| acceptance(bias, coin, training)),
        error: (model.0 - bias).abs(),
        truth: Rc::new(truth),
        model: Rc::new(model),
        entrant,
    }
}

/// π: the binomial mass of the sample counts whose model the evaluator cannot tell from the coin.
pub fn pass_rate(bias: f64, learner: CoinLearner, training: Training) -> f64 {
    let m = training.model_samples;
    let counts = Binomial::new(bias, m.into()).expect("the bias was checked");
    let truth = acceptance(bias, Coin(bias), training);
    let passes = |&ones: &u32| {
        let gap = acceptance(bias, learner.after(ones, m), training) - truth;
        cannot_distinguish(gap, training.rules.epsilon)
    };
    (0..=m).filter(passes).map(|ones| counts.pmf(ones.into())).sum()
}
