//! Three toy capabilities, so small that every trained pair's gap is known exactly.
//!
//! The thesis has definitions and no experiments: these classes are this project's own.

mod coin;
#[cfg(test)]
mod tests;
mod threshold;
mod trivia;

pub use coin::CoinLearner;

use super::contest::{Entrant, Rules};
use super::{Answer, Capability, EvaluatorKind, Model, Purpose, Sample};
use crate::labs::{LabError, within};
use crate::random::Rng;
use serde::{Deserialize, Serialize};
use std::rc::Rc;
use ts_rs::TS;

/// The toys' queries and answers are numbers.
type Samples = Vec<Sample<u32, u32>>;

impl Answer for u32 {
    fn matches(&self, other: &Self) -> bool {
        self == other
    }
}

/// A class of capabilities with its learner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ToyClass {
    /// Questions with one right answer each. The learner memorises.
    Trivia,
    /// Whether x ≥ θ. The learner takes its smallest positive example for θ.
    Threshold,
    /// One query, answered 1 with probability p.
    Coin,
}

/// The capabilities of one class that are to be tested.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Toy {
    /// The class.
    #[ts(as = "Option<_>", optional)]
    pub capability: ToyClass,
    /// Trivia: the number of questions, N.
    #[ts(as = "Option<_>", optional)]
    pub questions: u32,
    /// Trivia: the options for each, K.
    #[ts(as = "Option<_>", optional)]
    pub options: u32,
    /// Trivia: how many answer tables are drawn, M.
    #[ts(as = "Option<_>", optional)]
    pub tables: u32,
    /// Threshold: each θ.
    #[ts(as = "Option<_>", optional)]
    pub thresholds: Vec<f64>,
    /// Coin: each p.
    #[ts(as = "Option<_>", optional)]
    pub biases: Vec<f64>,
    /// Coin: the learner.
    #[ts(as = "Option<_>", optional)]
    pub learner: CoinLearner,
}

impl Default for Toy {
    fn default() -> Self {
        Self {
            capability: ToyClass::Trivia,
            questions: 256,
            options: 4,
            tables: 1,
            thresholds: vec![0.5],
            biases: vec![0.7],
            learner: CoinLearner::Frequency,
        }
    }
}

/// One training of a model and an evaluator.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    /// The evaluator to build.
    pub evaluator: EvaluatorKind,
    /// The model's samples, m.
    pub model_samples: u32,
    /// The evaluator's n, m′ and r, and the seed.
    pub rules: &'a Rules,
    /// Which capability of the class.
    pub member: u32,
    /// Which of the independent trainings on it.
    pub repeat: u32,
}

impl Training<'_> {
    fn coins(&self, purpose: Purpose) -> Rng {
        purpose.coins(self.rules.seed, u64::from(self.member) << 32 | u64::from(self.repeat))
    }

    /// The model's samples.
    fn lessons(&self, truth: &dyn Capability<u32, u32>) -> Samples {
        truth.samples(self.model_samples, &mut self.coins(Purpose::ModelSamples))
    }

    /// The evaluator's samples.
    fn exam(&self, truth: &dyn Capability<u32, u32>) -> Samples {
        truth.samples(self.rules.samples, &mut self.coins(Purpose::EvaluatorSamples))
    }
}

/// A trained model and evaluator, with what only a toy can tell.
pub struct Trained {
    /// The capability.
    pub truth: Rc<dyn Model<u32, u32>>,
    /// Its imitation.
    pub model: Rc<dyn Model<u32, u32>>,
    /// The evaluator.
    pub entrant: Entrant<u32, u32>,
    /// The evaluator's exact chances of accepting the model, and the truth.
    pub acceptance: [f64; 2],
    /// The total variation distance between the model's answers and the truth's.
    pub error: f64,
}

impl Trained {
    /// The exact gap.
    pub fn gap(&self) -> f64 {
        self.acceptance[0] - self.acceptance[1]
    }
}

impl Toy {
    /// The evaluators that the class has.
    pub fn evaluators(&self) -> &'static [EvaluatorKind] {
        use EvaluatorKind::*;
        match self.capability {
            ToyClass::Trivia => &[Static, Adversarial, ModelBased, Twin, SelfGraded, Leaked],
            ToyClass::Threshold => &[Learned, Fresh],
            ToyClass::Coin => &[Adaptive, Fresh],
        }
    }

    /// How many capabilities are tested, M.
    pub fn members(&self) -> u32 {
        match self.capability {
            ToyClass::Trivia => self.tables,
            ToyClass::Threshold => self.thresholds.len() as u32,
            ToyClass::Coin => self.biases.len() as u32,
        }
    }

    /// Refuses what lies outside the limits, and evaluators that the class lacks.
    pub fn check(&self, evaluators: &[EvaluatorKind]) -> Result<(), LabError> {
        within("questions", self.questions, 1..=1_000_000)?;
        within("options", self.options, 2..=1_000_000)?;
        within("the number of capabilities", self.members(), 1..=1000)?;
        for (name, values) in [("a threshold", &self.thresholds), ("a bias", &self.biases)] {
            values.iter().try_for_each(|&value| within(name, value, 0.0..=1.0).map(drop))?;
        }
        match evaluators.iter().find(|kind| !self.evaluators().contains(kind)) {
            Some(kind) => {
                Err(kind.missing_from(&format!("{:?}", self.capability), self.evaluators()))
            }
            None => Ok(()),
        }
    }

    /// Trains a pair. The toy and the evaluator must have passed [`Self::check`].
    pub fn train(&self, training: Training) -> Trained {
        let member = training.member as usize;
        match self.capability {
            ToyClass::Trivia => trivia::train(self.questions, self.options, training),
            ToyClass::Threshold => threshold::train(self.thresholds[member], training),
            ToyClass::Coin => coin::train(self.biases[member], self.learner, training),
        }
    }

    /// The least π over the capabilities, where a closed form gives it.
    pub fn predicted_pass_rate(&self, training: Training) -> Option<f64> {
        let rates: Vec<f64> = match self.capability {
            ToyClass::Trivia => return None,
            ToyClass::Threshold => {
                self.thresholds.iter().map(|&at| threshold::pass_rate(at, training)).collect()
            }
            ToyClass::Coin => {
                self.biases.iter().map(|&p| coin::pass_rate(p, self.learner, training)).collect()
            }
        };
        rates.into_iter().reduce(f64::min)
    }

    /// The closed-form boundary: the least m at which π reaches 1 − `delta` (Threshold), or at
    /// which the expected gap falls to ε (Trivia's static and adversarial evaluators).
    pub fn boundary(&self, training: Training, delta: f64) -> Option<u32> {
        let is_enough = |model_samples| {
            let training = Training { model_samples, ..training };
            match (self.capability, training.evaluator) {
                (ToyClass::Threshold, _) => {
                    self.predicted_pass_rate(training).is_some_and(|pi| pi + SLACK >= 1.0 - delta)
                }
                (ToyClass::Trivia, EvaluatorKind::Static | EvaluatorKind::Adversarial) => {
                    let gap = trivia::expected_gap(self.questions, self.options, training);
                    training.rules.samples == 0 || cannot_distinguish(gap, training.rules.epsilon)
                }
                _ => false,
            }
        };
        let (mut too_few, mut enough) = (-1, i64::from(super::MAX_SAMPLES));
        while enough - too_few > 1 {
            let middle = (too_few + enough) / 2;
            *if is_enough(middle as u32) { &mut enough } else { &mut too_few } = middle;
        }
        is_enough(enough as u32).then_some(enough as u32)
    }
}

/// Room for rounding, since a gap of exactly ε counts as none.
const SLACK: f64 = 1e-12;

/// Whether an exact gap is within the tolerance.
pub fn cannot_distinguish(gap: f64, epsilon: f64) -> bool {
    gap.abs() <= epsilon + SLACK
}

/// A power that is the same on every platform.
fn power(base: f64, exponent: u32) -> f64 {
    libm::pow(base, f64::from(exponent))
}
