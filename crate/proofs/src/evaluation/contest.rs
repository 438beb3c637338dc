//! Several evaluators against one model and against the truth, with every trial on record.

use super::distinction::{Finding, Stopping, Test};
use super::evaluators::{Agreement, Benchmark, Fresh};
use super::{Answer, Capability, Evaluator, EvaluatorKind, Exchange, Interview, Model};
use super::{MAX_QUERIES, MAX_SAMPLES, Purpose, Sample, Waiting, trial};
use crate::labs::{LabError, within};
use crate::random::Rng;
use crate::stats::{Count, Interval, Rate};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::rc::Rc;
use ts_rs::TS;

/// The settings of a contest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(rename = "ContestRules")]
pub struct Rules {
    /// Who takes part. With none named, all that the task has.
    #[ts(as = "Option<_>", optional)]
    pub evaluators: Vec<EvaluatorKind>,
    /// Each evaluator's labelled samples, n.
    #[ts(as = "Option<_>", optional)]
    pub samples: u32,
    /// An auxiliary model's samples, m′.
    #[ts(as = "Option<_>", optional)]
    pub auxiliary_samples: u32,
    /// The most queries in a trial of a fresh or adaptive evaluator, r.
    #[ts(as = "Option<_>", optional)]
    pub queries: u32,
    /// Trials against each box, t.
    #[ts(as = "Option<_>", optional)]
    pub trials: u32,
    /// The greatest gap that counts as none, ε.
    #[ts(as = "Option<_>", optional)]
    pub epsilon: f64,
    /// The chance that one evaluator's interval misses its gap, α.
    #[ts(as = "Option<_>", optional)]
    pub alpha: f64,
    /// The kind of interval. A run that is cut short has no verdict unless this is anytime.
    #[ts(as = "Option<_>", optional)]
    pub stopping: Stopping,
    /// Fixes every draw.
    #[ts(as = "Option<_>", optional)]
    pub seed: u64,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            evaluators: Vec::new(),
            samples: 1000,
            auxiliary_samples: 512,
            queries: 4,
            trials: 1000,
            epsilon: 0.1,
            alpha: 0.05,
            stopping: Stopping::Anytime,
            seed: 1,
        }
    }
}

impl Rules {
    /// Checks the limits, and puts `usual` in the place of an empty list of evaluators.
    pub fn checked(mut self, usual: &[EvaluatorKind]) -> Result<Self, LabError> {
        within("samples", self.samples, 0..=MAX_SAMPLES)?;
        within("auxiliary samples", self.auxiliary_samples, 0..=MAX_SAMPLES)?;
        within("queries", self.queries, 1..=MAX_QUERIES)?;
        within("trials", self.trials, 0..=100_000)?;
        within("trials times queries", self.trials * self.queries, 0..=1_000_000)?;
        Test::new(self.epsilon, self.alpha, self.stopping)?;
        if self.evaluators.is_empty() {
            self.evaluators = usual.to_vec();
        }
        self.evaluators.sort();
        self.evaluators.dedup();
        Ok(self)
    }

    /// The generator of the evaluators' samples.
    pub(super) fn sample_coins(&self) -> Rng {
        Purpose::EvaluatorSamples.coins(self.seed, 0)
    }

    /// The generator of an auxiliary model's samples.
    pub(super) fn auxiliary_coins(&self) -> Rng {
        Purpose::AuxiliarySamples.coins(self.seed, 0)
    }
}

/// An evaluator with its name and what it was given.
pub struct Entrant<Q, A> {
    /// How it is built.
    pub kind: EvaluatorKind,
    /// The evaluator.
    pub evaluator: Box<dyn Evaluator<Q, A>>,
    /// What it does, as a sentence.
    pub method: String,
    /// Its labelled samples, an auxiliary model's included; none if it draws new ones without end.
    pub samples: Option<u32>,
    /// What it asked the model before the trials began.
    pub scouting: Vec<Exchange<Q, A>>,
}

impl<Q: Clone + 'static, A: Answer + 'static> Entrant<Q, A> {
    /// An entrant that has not met the model.
    pub fn new(
        kind: EvaluatorKind,
        evaluator: impl Evaluator<Q, A> + 'static,
        samples: Option<u32>,
        method: impl Into<String>,
    ) -> Self {
        let evaluator = Box::new(evaluator);
        Self { kind, evaluator, method: method.into(), samples, scouting: Vec::new() }
    }

    /// The static evaluator, or the leaked one if these are the model's own samples.
    pub fn benchmark(kind: EvaluatorKind, samples: Vec<Sample<Q, A>>) -> Self {
        let count = samples.len() as u32;
        let whose = if kind.is_independent() { "its" } else { "the model's own" };
        let method = format!("Asks one of {whose} {count} samples, and accepts the stored answer.");
        Self::new(kind, Benchmark(samples), Some(count), method)
    }

    /// The adversarial evaluator, with what it `kept` of its samples.
    pub fn adversarial(kept: Benchmark<Q, A>, rules: &Rules) -> Self {
        let Rules { samples, auxiliary_samples, .. } = rules;
        let method = format!(
            "Asks one of the {} of its {samples} samples that a model trained on \
             {auxiliary_samples} others gets wrong.",
            kept.0.len()
        );
        Self::new(EvaluatorKind::Adversarial, kept, Some(samples + auxiliary_samples), method)
    }

    /// A model-based, twin or self-graded evaluator, whose judge learnt from `samples`.
    pub fn agreement(kind: EvaluatorKind, agreement: Agreement<Q, A>, samples: u32) -> Self {
        let judge = match kind {
            EvaluatorKind::SelfGraded => "the model itself".into(),
            EvaluatorKind::Twin => format!("the model's twin, trained on {samples} other samples"),
            _ => format!("a model trained on {samples} samples"),
        };
        let method = format!("Asks a random query, and accepts agreement with {judge}.");
        Self::new(kind, agreement, Some(samples), method)
    }

    /// The evaluator that draws `queries` new labelled samples in every trial.
    pub fn fresh(capability: Rc<dyn Capability<Q, A>>, queries: u32) -> Self {
        let method = format!("Draws {queries} new labelled queries, and accepts if all match.");
        Self::new(EvaluatorKind::Fresh, Fresh { capability, queries }, None, method)
    }
}

/// Where in a contest a query is put. Trial 0 is the scouting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[ts(rename = "QueryPlace")]
pub struct Place {
    /// Who asks.
    pub evaluator: EvaluatorKind,
    /// In which trial.
    pub trial: u32,
    /// After how many other queries of that trial.
    pub step: u32,
}

/// The model on trial: it answers in batches, and may take its time or fail.
pub trait Subject<Q, A> {
    /// Why it could not go on.
    type Error;

    /// An answer, or none, to each query.
    fn answer(
        &mut self,
        queries: &[(Place, Q)],
    ) -> impl Future<Output = Result<Vec<Option<A>>, Self::Error>>;
}

/// A [`Model`] on trial, with the seed of its coins.
pub struct Local<'a, Q, A>(pub &'a dyn Model<Q, A>, pub u64);

impl<Q, A> Subject<Q, A> for Local<'_, Q, A> {
    type Error = LabError;

    async fn answer(&mut self, queries: &[(Place, Q)]) -> Result<Vec<Option<A>>, LabError> {
        let answer = |(Place { evaluator, trial, step }, query): &(Place, Q)| {
            let index = trial_index(*evaluator, *trial) << 8 | u64::from(*step);
            self.0.answer(query, &mut Purpose::ModelAnswers.coins(self.1, index))
        };
        Ok(queries.iter().map(answer).collect())
    }
}

/// Stands in for a model with the answers on record.
pub struct Replay<Q, A>(pub BTreeMap<Place, Exchange<Q, A>>);

impl<Q: Clone, A: Clone> Replay<Q, A> {
    /// The answers in `records`.
    pub fn of(records: &[Record<Q, A>]) -> Self {
        let placed =
            records.iter().flat_map(|&Record { evaluator, trial, ref exchanges, .. }| {
                (0..)
                    .map(move |step| Place { evaluator, trial, step })
                    .zip(exchanges.iter().cloned())
            });
        Self(placed.collect())
    }
}

impl<Q, A: Clone> Subject<Q, A> for Replay<Q, A> {
    type Error = LabError;

    async fn answer(&mut self, queries: &[(Place, Q)]) -> Result<Vec<Option<A>>, LabError> {
        Ok(queries.iter().map(|(place, _)| self.0.get(place)?.answer.clone()).collect())
    }
}

/// One trial against the model, and one against the truth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "TrialRecord")]
pub struct Record<Q, A> {
    /// Who judged.
    pub evaluator: EvaluatorKind,
    /// Counted from 1. Trial 0 is the scouting, which decides nothing.
    pub trial: u32,
    /// What the model was asked, and what it said.
    pub exchanges: Vec<Exchange<Q, A>>,
    /// Whether the model was accepted.
    pub accepted: bool,
    /// Whether the truth was, under coins of its own.
    pub truth_accepted: bool,
}

/// What one evaluator and the model have spent on each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "EvaluatorBudget")]
pub struct Budget {
    /// The evaluator's labelled samples; null for the limit of unlimited samples.
    pub samples: Option<u32>,
    /// Its queries to the model before the trials.
    pub scouting_queries: u64,
    /// Its queries to the model in the trials.
    pub queries: u64,
    /// Its work: a step for each sample, query and decision.
    pub evaluator_steps: u64,
    /// The model's work on all those queries: tokens if it writes any, and otherwise answers.
    pub model_steps: u64,
}

/// The counts after some of the trials.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "ContestMoment")]
pub struct Moment {
    /// The acceptances of the model.
    pub model: Count,
    /// The acceptances of the truth.
    pub truth: Count,
    /// Where the gap lay, by the anytime interval.
    pub interval: Interval,
}

/// What one evaluator found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "EvaluatorOutcome")]
pub struct Outcome {
    /// Which evaluator.
    pub evaluator: EvaluatorKind,
    /// What it does, as a sentence.
    pub method: String,
    /// What was spent.
    pub budget: Budget,
    /// How often it accepted the model.
    pub model: Rate,
    /// How often it accepted the truth.
    pub truth: Rate,
    /// The difference of the two rates.
    pub gap: f64,
    /// Where the true gap lies.
    pub interval: Interval,
    /// The verdict, or null if the evaluation is not entitled to one.
    pub verdict: Option<Finding>,
    /// What a reader must know to take the result for what it is.
    pub caveat: Option<String>,
    /// How the interval narrowed.
    pub trail: Vec<Moment>,
}

struct Tally {
    model: Count,
    truth: Count,
    budget: Budget,
    trail: Vec<Moment>,
}

/// A contest under way.
pub struct Contest<Q, A> {
    rules: Rules,
    truth: Rc<dyn Model<Q, A>>,
    entrants: Vec<(Entrant<Q, A>, Tally)>,
    records: Vec<Record<Q, A>>,
    done: u32,
}

fn trial_index(evaluator: EvaluatorKind, trial: u32) -> u64 {
    (evaluator as u64) << 32 | u64::from(trial)
}

impl<Q: Clone, A: Answer> Contest<Q, A> {
    /// A contest before its first trial. The rules must be [`Rules::checked`].
    pub fn new(rules: Rules, truth: Rc<dyn Model<Q, A>>, entrants: Vec<Entrant<Q, A>>) -> Self {
        let mut records = Vec::new();
        let enter = |mut entrant: Entrant<Q, A>| {
            let exchanges = std::mem::take(&mut entrant.scouting);
            let budget = Budget {
                samples: entrant.samples,
                scouting_queries: exchanges.len() as u64,
                queries: 0,
                evaluator_steps: u64::from(entrant.samples.unwrap_or(0)) + exchanges.len() as u64,
                model_steps: effort(&exchanges),
            };
            if !exchanges.is_empty() {
                let (evaluator, accepted, truth_accepted) = (entrant.kind, false, false);
                records.push(Record { evaluator, trial: 0, exchanges, accepted, truth_accepted });
            }
            let (model, truth, trail) = Default::default();
            (entrant, Tally { model, truth, budget, trail })
        };
        let entrants = entrants.into_iter().map(enter).collect();
        Self { rules, truth, entrants, records, done: 0 }
    }

    /// The trials that each evaluator has yet to run.
    pub fn remaining(&self) -> u32 {
        self.rules.trials - self.done
    }

    /// Runs up to `count` more trials of every evaluator. If the subject fails, none is kept.
    /// The results do not depend on how the trials are divided among calls.
    pub async fn run<S: Subject<Q, A>>(
        &mut self,
        count: u32,
        subject: &mut S,
    ) -> Result<(), S::Error> {
        let trials = self.done + 1..=self.done + count.min(self.remaining());
        let mut records: Vec<Record<Q, A>> = trials
            .clone()
            .flat_map(|trial| self.entrants.iter().map(move |(entrant, _)| (entrant, trial)))
            .map(|(entrant, trial)| self.open(entrant, trial))
            .collect();
        let mut open: Vec<usize> = (0..records.len()).collect();
        for step in 0.. {
            let mut queries = Vec::new();
            open.retain(|&at| {
                let Record { evaluator, trial, ref exchanges, ref mut accepted, .. } = records[at];
                let index = trial_index(evaluator, trial);
                let coins = &mut Purpose::AgainstModel.coins(self.rules.seed, index);
                let judge = &self.entrants[at % self.entrants.len()].0.evaluator;
                let decision = judge.judge(&mut Interview::after(exchanges), coins);
                *accepted = matches!(decision, Ok(true));
                let asked = |Waiting(query)| (Place { evaluator, trial, step }, query);
                decision.map_err(|waiting| queries.push(asked(waiting))).is_err()
            });
            if open.is_empty() {
                break;
            }
            let answers = subject.answer(&queries).await?;
            assert_eq!(answers.len(), queries.len(), "a subject answers every query, if with none");
            for ((&at, (_, query)), answer) in open.iter().zip(queries).zip(answers) {
                records[at].exchanges.push(Exchange { query, answer });
            }
        }
        records.into_iter().enumerate().for_each(|(at, record)| self.keep(at, record));
        self.done = self.done.max(*trials.end());
        Ok(())
    }

    /// The record of a trial, with the truth's side of it already judged.
    fn open(&self, entrant: &Entrant<Q, A>, number: u32) -> Record<Q, A> {
        let [coins, mut answers] = [Purpose::AgainstTruth, Purpose::TruthAnswers]
            .map(|purpose| purpose.coins(self.rules.seed, trial_index(entrant.kind, number)));
        Record {
            evaluator: entrant.kind,
            trial: number,
            exchanges: Vec::new(),
            accepted: false,
            truth_accepted: trial(&*entrant.evaluator, &*self.truth, &coins, &mut answers),
        }
    }

    fn keep(&mut self, at: usize, record: Record<Q, A>) {
        let (watched, entrant) = (self.test(Stopping::Anytime), at % self.entrants.len());
        let Tally { model, truth, budget, trail } = &mut self.entrants[entrant].1;
        model.record(record.accepted);
        truth.record(record.truth_accepted);
        budget.queries += record.exchanges.len() as u64;
        budget.evaluator_steps += record.exchanges.len() as u64 + 1;
        budget.model_steps += effort(&record.exchanges);
        if record.trial.is_multiple_of(self.rules.trials.div_ceil(100)) {
            let interval = watched.estimate(*model, *truth).interval;
            trail.push(Moment { model: *model, truth: *truth, interval });
        }
        self.records.push(record);
    }

    /// The contest's test, with either kind of interval.
    pub fn test(&self, stopping: Stopping) -> Test {
        Test::new(self.rules.epsilon, self.rules.alpha, stopping).expect("the rules were checked")
    }

    /// What each evaluator has found so far.
    pub fn outcomes(&self) -> Vec<Outcome> {
        let cut_short = self.rules.stopping == Stopping::Fixed && self.remaining() > 0;
        let outcome = |(entrant, tally): &(Entrant<Q, A>, Tally)| {
            let found = self.test(self.rules.stopping).estimate(tally.model, tally.truth);
            let caveat = if !entrant.kind.is_independent() {
                Some("It shares the model's samples, so Definition 3.3 gives it no verdict.")
            } else if cut_short {
                Some("A fixed-t interval is not valid before the last trial.")
            } else if self.done > 0 && tally.budget.queries == 0 {
                Some("It has nothing to ask, so it accepts everything.")
            } else if tally.budget.scouting_queries > 0 {
                Some("It met the model before the trials, and labels its own pairs: unlimited n.")
            } else if entrant.samples.is_none() {
                Some("It draws new labelled samples in every trial: the limit of unlimited n.")
            } else {
                None
            };
            Outcome {
                evaluator: entrant.kind,
                method: entrant.method.clone(),
                budget: tally.budget,
                model: found.model,
                truth: found.truth,
                gap: found.gap,
                interval: found.interval,
                verdict: (entrant.kind.is_independent() && !cut_short).then_some(found.verdict),
                caveat: caveat.map(String::from),
                trail: tally.trail.clone(),
            }
        };
        self.entrants.iter().map(outcome).collect()
    }

    /// Every trial so far.
    pub fn into_records(self) -> Vec<Record<Q, A>> {
        self.records
    }
}

fn effort<Q, A: Answer>(exchanges: &[Exchange<Q, A>]) -> u64 {
    exchanges.iter().filter_map(|exchange| exchange.answer.as_ref()).map(A::effort).sum()
}
