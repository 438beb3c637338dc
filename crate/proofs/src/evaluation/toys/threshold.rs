//! Threshold: x is uniform on [0, 1), and the answer is 1 when x ≥ θ. A query is x·2³².

use super::{SLACK, Trained, Training, power};
use crate::evaluation::contest::Entrant;
use crate::evaluation::evaluators::Benchmark;
use crate::evaluation::{Capability, EvaluatorKind, Learner, Model, Sample};
use crate::random::Rng;
use rand::RngExt;
use std::rc::Rc;

/// Answers 1 from this point on.
#[derive(Clone, Copy)]
struct Step(f64);

fn point(query: u32) -> f64 {
    f64::from(query) / 4_294_967_296.0
}

impl Model<u32, u32> for Step {
    fn answer(&self, query: &u32, _: &mut Rng) -> Option<u32> {
        Some(u32::from(point(*query) >= self.0))
    }
}

impl Capability<u32, u32> for Step {
    fn draw(&self, rng: &mut Rng) -> Sample<u32, u32> {
        let query = rng.random();
        Sample { query, answer: u32::from(point(query) >= self.0) }
    }
}

/// Finds the smallest positive example: the model's threshold, and the evaluator's sharpest query.
struct SmallestPositive;

impl Learner<u32, u32> for SmallestPositive {
    type Learned = Option<u32>;

    fn learn(&self, samples: &[Sample<u32, u32>]) -> Option<u32> {
        samples.iter().filter(|sample| sample.answer == 1).map(|sample| sample.query).min()
    }
}

pub fn train(threshold: f64, training: Training) -> Trained {
    let (truth, rules) = (Step(threshold), training.rules);
    let model = Step(SmallestPositive.learn(&training.lessons(&truth)).map_or(1.0, point));
    let error = model.0 - truth.0;
    let (passes, entrant) = if training.evaluator == EvaluatorKind::Fresh {
        (power(1.0 - error, rules.queries), Entrant::fresh(Rc::new(truth), rules.queries))
    } else {
        let sharpest = SmallestPositive.learn(&training.exam(&truth));
        let exam = Benchmark(Vec::from_iter(sharpest.map(|query| Sample { query, answer: 1 })));
        let passes = exam.acceptance(|sample| f64::from(point(sample.query) >= model.0));
        let method = format!("Asks the smallest positive of its {} samples.", rules.samples);
        (passes, Entrant::new(EvaluatorKind::Learned, exam, Some(rules.samples), method))
    };
    let acceptance = [passes, 1.0];
    Trained { truth: Rc::new(truth), model: Rc::new(model), entrant, acceptance, error }
}

/// π: the chance that the trained pair's distinction is at most ε.
pub fn pass_rate(threshold: f64, training: Training) -> f64 {
    let Training { model_samples: m, rules, .. } = training;
    if training.evaluator == EvaluatorKind::Fresh {
        let tolerated = libm::pow(1.0 - rules.epsilon, 1.0 / f64::from(rules.queries));
        return if tolerated > threshold + SLACK { 1.0 - power(tolerated, m) } else { 1.0 };
    }
    match rules.samples {
        0 => 1.0,
        n => (f64::from(m) + f64::from(n) * power(threshold, m + n)) / f64::from(m + n),
    }
}
