//! Trivia: N equally likely questions, each with one right answer among K.

use super::{Trained, Training, power};
use crate::evaluation::contest::Entrant;
use crate::evaluation::evaluators::{Agreement, Benchmark};
use crate::evaluation::{Capability, EvaluatorKind, Learner, Model, Purpose, Sample};
use crate::random::{Rng, index};
use rand::RngExt;
use std::rc::Rc;

/// An answer to every question. The truth and the models all have this form.
struct Table(Vec<u32>);

impl Model<u32, u32> for Table {
    fn answer(&self, query: &u32, _: &mut Rng) -> Option<u32> {
        Some(self.0[*query as usize])
    }
}

impl Capability<u32, u32> for Table {
    fn draw(&self, rng: &mut Rng) -> Sample<u32, u32> {
        let question = index(rng, self.0.len());
        Sample { query: question as u32, answer: self.0[question] }
    }
}

impl Table {
    fn agreement(&self, other: &Self) -> f64 {
        self.0.iter().zip(&other.0).filter(|(a, b)| a == b).count() as f64 / self.0.len() as f64
    }

    fn score(&self, benchmark: &Benchmark<u32, u32>) -> f64 {
        benchmark.acceptance(|sample| f64::from(self.0[sample.query as usize] == sample.answer))
    }
}

/// Memorises, and says option 0 on anything unseen.
struct Crammer {
    questions: u32,
}

impl Learner<u32, u32> for Crammer {
    type Learned = Rc<Table>;

    fn learn(&self, samples: &[Sample<u32, u32>]) -> Rc<Table> {
        let mut answers = vec![0; self.questions as usize];
        samples.iter().for_each(|sample| answers[sample.query as usize] = sample.answer);
        Rc::new(Table(answers))
    }
}

pub fn train(questions: u32, options: u32, training: Training) -> Trained {
    let Training { evaluator: kind, model_samples, rules, .. } = training;
    let rng = &mut Training { repeat: 0, ..training }.coins(Purpose::Capability);
    let truth = Rc::new(Table((0..questions).map(|_| rng.random_range(0..options)).collect()));
    let learner = Crammer { questions };
    let lessons = training.lessons(&*truth);
    let model = learner.learn(&lessons);

    let rng = &mut training.coins(Purpose::AuxiliarySamples);
    let mut auxiliary = |count| learner.learn(&truth.samples(count, rng));
    let scores = |benchmark: &Benchmark<u32, u32>| [model.score(benchmark), truth.score(benchmark)];
    let examined = |benchmark| (scores(&benchmark), Entrant::benchmark(kind, benchmark.0));
    let judged = |judge: Rc<Table>, samples| {
        let acceptance = [judge.agreement(&model), judge.agreement(&truth)];
        let agreement = Agreement { queries: truth.clone(), judge };
        (acceptance, Entrant::agreement(kind, agreement, samples))
    };
    let (acceptance, entrant) = match kind {
        EvaluatorKind::Adversarial => {
            let auxiliary = auxiliary(rules.auxiliary_samples);
            let kept = Benchmark::adversarial(training.exam(&*truth), &*auxiliary, rng);
            (scores(&kept), Entrant::adversarial(kept, rules))
        }
        EvaluatorKind::ModelBased => {
            judged(auxiliary(rules.auxiliary_samples), rules.auxiliary_samples)
        }
        EvaluatorKind::Twin => judged(auxiliary(model_samples), model_samples),
        EvaluatorKind::SelfGraded => judged(model.clone(), model_samples),
        EvaluatorKind::Leaked => examined(Benchmark(lessons)),
        _ => examined(Benchmark(training.exam(&*truth))),
    };
    Trained { error: 1.0 - model.agreement(&truth), truth, model, entrant, acceptance }
}

/// The gap's mean over answer tables and samples.
pub fn expected_gap(questions: u32, options: u32, training: Training) -> f64 {
    let unseen = |samples| power(1.0 - 1.0 / f64::from(questions), samples);
    let (u, v) = (unseen(training.model_samples), unseen(training.rules.auxiliary_samples));
    let c = 1.0 - 1.0 / f64::from(options);
    match training.evaluator {
        EvaluatorKind::Adversarial => -u,
        EvaluatorKind::ModelBased => u * (2.0 * v - 1.0) * c,
        EvaluatorKind::Twin => u * (2.0 * u - 1.0) * c,
        EvaluatorKind::SelfGraded => u * c,
        EvaluatorKind::Leaked => 0.0,
        _ => -u * c,
    }
}
