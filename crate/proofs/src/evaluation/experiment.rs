//! Definition 3.3 as an experiment, over a grid of sample sizes.
//!
//! For each capability, train a model on m samples and an evaluator on n others, R times. The
//! learner is pseudointelligent if on every capability the evaluator is blind with chance 1 − δ.

use super::contest::Rules;
use super::distinction::{Finding, Stopping, Test, open_probability};
use super::toys::{Toy, ToyClass, Trained, Training, cannot_distinguish};
use super::{EvaluatorKind, MAX_SAMPLES, Purpose, trial};
use crate::labs::{LabError, within};
use crate::random::Rng;
use crate::stats::{Count, Interval};
use rand::SeedableRng;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The most steps in one experiment.
pub const MAX_STEPS: u64 = 5_000_000_000;

/// The settings of an experiment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct GridSettings {
    /// The capabilities.
    pub toy: Toy,
    /// The evaluator; the class's first if none is named.
    pub evaluator: Option<EvaluatorKind>,
    /// Each m.
    pub model_samples: Vec<u32>,
    /// Each n.
    pub samples: Vec<u32>,
    /// An auxiliary model's samples, m′.
    pub auxiliary_samples: u32,
    /// The most queries in a trial, r.
    pub queries: u32,
    /// Trainings for each capability, R.
    pub repeats: u32,
    /// Estimate each distinction from this many trials, t, instead of using its exact value.
    pub trials: Option<u32>,
    /// The greatest gap that counts as none, ε.
    pub epsilon: f64,
    /// The share of trainings that may fail, δ.
    pub delta: f64,
    /// The chance that one cell's verdict is wrong, α.
    pub alpha: f64,
    /// The error of each estimated distinction, α′.
    pub inner_alpha: f64,
    /// Fixes every draw.
    pub seed: u64,
}

impl Default for GridSettings {
    fn default() -> Self {
        Self {
            toy: Toy::default(),
            evaluator: None,
            model_samples: vec![25, 50, 100, 200, 400, 600, 800, 1200, 1600],
            samples: vec![0, 2, 5, 10, 20, 50, 200],
            auxiliary_samples: 512,
            queries: 5,
            repeats: 300,
            trials: None,
            epsilon: 0.1,
            delta: 0.05,
            alpha: 0.05,
            inner_alpha: 0.005,
            seed: 1,
        }
    }
}

/// What the evidence says of Definition 3.3, on the capabilities tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum GridVerdict {
    /// Every π is at least 1 − δ.
    Holds,
    /// Some π is less.
    Fails,
    /// Neither is established.
    Undecided,
}

/// The result at one m and n.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct GridCell {
    /// The model's samples, m.
    pub model_samples: u32,
    /// The evaluator's samples, n.
    pub samples: u32,
    /// The least share, over the capabilities, of trainings in which the evaluator was blind.
    pub pass_rate: f64,
    /// Where the least π lies.
    pub interval: Interval,
    /// The least π by the closed form, if there is one.
    pub predicted: Option<f64>,
    /// The mean distinction.
    pub distinction: f64,
    /// The verdict; null for a self-graded or leaked evaluator.
    pub verdict: Option<GridVerdict>,
}

/// The results so far.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct GridSummary {
    /// The number of capabilities tested, M. A verdict speaks of these alone.
    pub capabilities: u32,
    /// The cost of the whole grid: M·R·(m + n + 2·t·r) for each cell, with m′ and N where used.
    pub steps: u64,
    /// For each n, the least m that the closed form allows, if there is one.
    pub boundary: Vec<Option<u32>>,
    /// The finished cells, n by n.
    pub cells: Vec<GridCell>,
}

/// An experiment under way.
pub struct Experiment {
    /// The settings, with the evaluator filled in.
    pub settings: GridSettings,
    /// The results so far.
    pub summary: GridSummary,
    /// For each finished cell, every training's gap, capability by capability.
    pub gaps: Vec<Vec<f64>>,
    kind: EvaluatorKind,
    /// The trainings of the unfinished cell.
    pending: Vec<(f64, Finding)>,
}

impl Experiment {
    /// Checks the settings and works out the cost.
    pub fn new(mut settings: GridSettings) -> Result<Self, LabError> {
        let kind = *settings.evaluator.get_or_insert(settings.toy.evaluators()[0]);
        settings.toy.check(&[kind])?;
        open_probability("delta", settings.delta)?;
        open_probability("the inner alpha", settings.inner_alpha)?;
        within("repeats", settings.repeats, 1..=100_000)?;
        within("the number of values of m", settings.model_samples.len(), 1..=40)?;
        within("the number of values of n", settings.samples.len(), 1..=40)?;
        for &m in &settings.model_samples {
            within("the model's samples", m, 0..=MAX_SAMPLES)?;
        }
        let summary = GridSummary {
            capabilities: settings.toy.members(),
            steps: 0,
            boundary: Vec::new(),
            cells: Vec::new(),
        };
        let mut new = Self { settings, summary, gaps: Vec::new(), kind, pending: Vec::new() };
        for n in new.settings.samples.clone() {
            let rules = new.rules(n).checked(&[])?;
            let boundary = new.settings.toy.boundary(new.training(0, &rules), new.settings.delta);
            new.summary.boundary.push(boundary);
        }
        let trainings = u64::from(new.trainings());
        within("the number of trainings", trainings * new.cells() as u64, 1..=2_000_000)?;
        let steps = (0..new.cells()).map(|cell| trainings * new.cost(new.sizes(cell))).sum();
        new.summary.steps = within("the number of steps", steps, 0..=MAX_STEPS)?;
        Ok(new)
    }

    /// The number of cells in the whole grid.
    pub fn cells(&self) -> usize {
        self.settings.model_samples.len() * self.settings.samples.len()
    }

    /// Whether every cell is finished.
    pub fn is_finished(&self) -> bool {
        self.gaps.len() == self.cells()
    }

    /// Does a few million steps at most, and never goes past the end of a cell.
    pub fn advance(&mut self) {
        let (m, n) = self.sizes(self.gaps.len());
        let (rules, done) = (self.rules(n), self.pending.len() as u32);
        let batch = (2_000_000 / self.cost((m, n)).max(100)).max(1) as u32;
        for at in done..self.trainings().min(done + batch) {
            let (member, repeat) = (at / self.settings.repeats, at % self.settings.repeats);
            let trained =
                self.settings.toy.train(Training { member, repeat, ..self.training(m, &rules) });
            self.pending.push(self.measure(&trained, at));
        }
        if self.pending.len() as u32 == self.trainings() {
            self.summary.cells.push(self.conclude(m, &rules));
            self.gaps.push(self.pending.drain(..).map(|(gap, _)| gap).collect());
        }
    }

    fn trainings(&self) -> u32 {
        self.summary.capabilities * self.settings.repeats
    }

    /// The m and n of a cell.
    fn sizes(&self, cell: usize) -> (u32, u32) {
        let GridSettings { model_samples, samples, .. } = &self.settings;
        (model_samples[cell % model_samples.len()], samples[cell / model_samples.len()])
    }

    /// The steps in one training.
    fn cost(&self, (m, n): (u32, u32)) -> u64 {
        let GridSettings { toy, auxiliary_samples, trials, queries, .. } = &self.settings;
        let auxiliary = match self.kind {
            EvaluatorKind::Adversarial | EvaluatorKind::ModelBased => *auxiliary_samples,
            EvaluatorKind::Twin => m,
            _ => 0,
        };
        let table = if toy.capability == ToyClass::Trivia { toy.questions } else { 0 };
        u64::from(m + n + auxiliary + table + 2 * trials.unwrap_or(0) * queries)
    }

    fn rules(&self, samples: u32) -> Rules {
        let GridSettings { auxiliary_samples, queries, epsilon, alpha, seed, .. } = self.settings;
        let trials = self.settings.trials.unwrap_or(0);
        Rules {
            samples,
            auxiliary_samples,
            queries,
            trials,
            epsilon,
            alpha,
            seed,
            ..Rules::default()
        }
    }

    fn training<'a>(&self, model_samples: u32, rules: &'a Rules) -> Training<'a> {
        Training { evaluator: self.kind, model_samples, rules, member: 0, repeat: 0 }
    }

    /// The gap of training number `at`, exact or estimated, and what it shows.
    fn measure(&self, trained: &Trained, at: u32) -> (f64, Finding) {
        let GridSettings { epsilon, inner_alpha, seed, .. } = self.settings;
        let Some(trials) = self.settings.trials else {
            let is_blind = cannot_distinguish(trained.gap(), epsilon);
            return (
                trained.gap(),
                if is_blind { Finding::Cannot } else { Finding::Distinguishes },
            );
        };
        let rng = &mut Purpose::AgainstModel.coins(seed, at.into());
        let [model, truth] = [&trained.model, &trained.truth].map(|subject| {
            let judge = &*trained.entrant.evaluator;
            (0..trials).map(|_| trial(judge, &**subject, &Rng::from_rng(rng), rng)).collect()
        });
        let test = Test::new(epsilon, inner_alpha, Stopping::Fixed).expect("checked at the start");
        let found = test.estimate(model, truth);
        (found.gap, found.verdict)
    }

    fn conclude(&self, model_samples: u32, rules: &Rules) -> GridCell {
        let GridSettings { delta, alpha, repeats, trials, inner_alpha, .. } = self.settings;
        let error = alpha / f64::from(self.summary.capabilities);
        let slack = if trials.is_some() { inner_alpha } else { 0.0 };
        let (mut pass_rate, mut interval) = (1.0f64, Interval { low: 1.0, high: 1.0 });
        for trainings in self.pending.chunks(repeats as usize) {
            let [blind, sharp] = [Finding::Cannot, Finding::Distinguishes].map(|wanted| {
                trainings.iter().map(|&(_, found)| found == wanted).collect::<Count>()
            });
            pass_rate = pass_rate.min(blind.share());
            interval.low = interval.low.min((blind.clopper_pearson(error).low - slack).max(0.0));
            interval.high = interval.high.min(1.0 - sharp.clopper_pearson(error).low + slack);
        }
        let verdict = match interval {
            Interval { low, .. } if low >= 1.0 - delta => GridVerdict::Holds,
            Interval { high, .. } if high < 1.0 - delta => GridVerdict::Fails,
            _ => GridVerdict::Undecided,
        };
        let total: f64 = self.pending.iter().map(|(gap, _)| gap.abs()).sum();
        GridCell {
            model_samples,
            samples: rules.samples,
            pass_rate,
            interval,
            predicted: self.settings.toy.predicted_pass_rate(self.training(model_samples, rules)),
            distinction: total / self.pending.len() as f64,
            verdict: self.kind.is_independent().then_some(verdict),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{GridVerdict::*, *};

    fn cell(m: u32, n: u32) -> GridSettings {
        GridSettings { model_samples: vec![m], samples: vec![n], ..GridSettings::default() }
    }

    fn verdicts(settings: GridSettings) -> Vec<Option<GridVerdict>> {
        let mut experiment = Experiment::new(settings).unwrap();
        while !experiment.is_finished() {
            experiment.advance();
        }
        experiment.summary.cells.iter().map(|cell| cell.verdict).collect()
    }

    #[test]
    fn a_perfect_record_needs_72_repeats() {
        assert_eq!(verdicts(GridSettings { repeats: 71, ..cell(0, 0) }), [Some(Undecided)]);
        assert_eq!(verdicts(GridSettings { repeats: 72, ..cell(0, 0) }), [Some(Holds)]);
    }

    #[test]
    fn more_capabilities_need_more_repeats_and_the_worst_decides() {
        let toy =
            |thresholds| Toy { capability: ToyClass::Threshold, thresholds, ..Toy::default() };
        let run = |toy, repeats| verdicts(GridSettings { toy, repeats, ..cell(20, 20) });
        assert_eq!(run(toy(vec![1.0, 1.0]), 72), [Some(Undecided)]);
        assert_eq!(run(toy(vec![1.0, 1.0]), 100), [Some(Holds)]);
        assert_eq!(run(toy(vec![1.0, 0.5]), 100), [Some(Fails)]);
    }

    #[test]
    fn the_twin_is_legal_and_blind_and_a_leak_gets_no_verdict() {
        let run = |kind| verdicts(GridSettings { evaluator: Some(kind), ..cell(177, 200) });
        assert_eq!(run(EvaluatorKind::Static), [Some(Fails)]);
        assert_eq!(run(EvaluatorKind::Twin), [Some(Holds)]);
        assert_eq!(run(EvaluatorKind::Leaked), [None]);
        assert_eq!(run(EvaluatorKind::SelfGraded), [None]);
    }

    #[test]
    fn estimated_distinctions_decide_only_with_enough_trials() {
        let grid = GridSettings { model_samples: vec![50, 3000], repeats: 100, ..cell(0, 200) };
        let run = |trials| verdicts(GridSettings { trials: Some(trials), ..grid.clone() });
        assert_eq!(run(200), [Some(Fails), Some(Holds)]);
        assert_eq!(run(3), [Some(Undecided); 2]);
    }

    #[test]
    fn the_cost_is_known_beforehand_and_limited() {
        let toy = Toy { capability: ToyClass::Coin, ..Toy::default() };
        let settings = GridSettings { toy, repeats: 10, trials: Some(7), ..cell(30, 20) };
        assert_eq!(Experiment::new(settings).unwrap().summary.steps, 10 * (30 + 20 + 2 * 7 * 5));
        let refusal = |settings| Experiment::new(settings).err().unwrap().to_string();
        assert!(refusal(GridSettings { repeats: 100_000, ..cell(900_000, 9) }).contains("steps"));
        assert!(refusal(GridSettings { delta: f64::NAN, ..cell(1, 1) }).starts_with("delta"));
    }
}
