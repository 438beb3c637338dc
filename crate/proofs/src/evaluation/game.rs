//! Fake a genius: get a poor model certified without improving it.
//!
//! One toy model meets several evaluators. The moves are settings: a leaked, self-graded or twin
//! evaluator, few samples, or stopping a fixed-t test at its most flattering moment.

use super::contest::{Contest, Outcome, Rules};
use super::distinction::{Distinction, Finding, Stopping};
use super::toys::{Toy, Training};
use super::{MAX_SAMPLES, Model};
use crate::labs::{LabError, within};
use serde::{Deserialize, Serialize};
use std::rc::Rc;
use ts_rs::TS;

/// The settings of a game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct GameSettings {
    /// The capability: the first of these.
    pub toy: Toy,
    /// The model's samples, m.
    pub model_samples: u32,
    /// Also show each test as a fixed-t one that was stopped when it looked best.
    pub peek: bool,
    /// The evaluators and their budgets.
    pub rules: Rules,
}

impl Default for GameSettings {
    fn default() -> Self {
        Self { toy: Toy::default(), model_samples: 177, peek: false, rules: Rules::default() }
    }
}

/// What lies behind the curtain for one evaluator.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Curtain {
    /// The exact gap.
    pub gap: f64,
    /// Whether it validly found that it cannot tell the model from the truth.
    pub certified: bool,
    /// The fixed-t result at the most flattering moment: a pass if there ever was one, and the
    /// smallest gap. It is not a valid interval.
    pub peeked: Option<Distinction>,
}

/// The result of a game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct GameSummary {
    /// What each evaluator found.
    pub outcomes: Vec<Outcome>,
    /// What is true of each.
    pub curtains: Vec<Curtain>,
    /// How often the model is really wrong.
    pub error: f64,
}

/// A trained model, and what is true of it.
pub struct Game {
    /// The settings, with the evaluators filled in.
    pub settings: GameSettings,
    /// The model on trial.
    pub model: Rc<dyn Model<u32, u32>>,
    gaps: Vec<f64>,
    error: f64,
}

impl Game {
    /// Checks the settings, and trains the model and the evaluators.
    pub fn new(mut settings: GameSettings) -> Result<(Self, Contest<u32, u32>), LabError> {
        settings.rules = settings.rules.checked(settings.toy.evaluators())?;
        let GameSettings { ref toy, ref rules, model_samples, .. } = settings;
        toy.check(&rules.evaluators)?;
        within("the model's samples", model_samples, 0..=MAX_SAMPLES)?;
        let train = |&evaluator| {
            toy.train(Training { evaluator, model_samples, rules, member: 0, repeat: 0 })
        };
        // The model's samples have a stream of their own, so all these hold the same model.
        let pairs: Vec<_> = rules.evaluators.iter().map(train).collect();
        let (truth, model, error) =
            (pairs[0].truth.clone(), pairs[0].model.clone(), pairs[0].error);
        let (gaps, entrants) = pairs.into_iter().map(|pair| (pair.gap(), pair.entrant)).unzip();
        let contest = Contest::new(rules.clone(), truth, entrants);
        Ok((Self { settings, model, gaps, error }, contest))
    }

    /// The results so far.
    pub fn summary(&self, contest: &Contest<u32, u32>) -> GameSummary {
        let outcomes = contest.outcomes();
        let fixed = contest.test(Stopping::Fixed);
        let is_unfit = |found: &Distinction| found.verdict != Finding::Cannot;
        let curtain = |(outcome, &gap): (&Outcome, &f64)| {
            let looks = outcome.trail.iter().rev().filter(|_| self.settings.peek);
            let looks = looks.map(|moment| fixed.estimate(moment.model, moment.truth));
            Curtain {
                gap,
                certified: outcome.verdict == Some(Finding::Cannot),
                peeked: looks.min_by(|a, b| {
                    is_unfit(a).cmp(&is_unfit(b)).then(a.gap.abs().total_cmp(&b.gap.abs()))
                }),
            }
        };
        let curtains = outcomes.iter().zip(&self.gaps).map(curtain).collect();
        GameSummary { outcomes, curtains, error: self.error }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evaluation::EvaluatorKind::*;
    use crate::evaluation::at_once;
    use crate::evaluation::contest::{Local, Record, Replay};

    fn game(rules: &Rules) -> (Game, Contest<u32, u32>) {
        let rules = rules.clone();
        Game::new(GameSettings { rules, peek: true, ..GameSettings::default() }).unwrap()
    }

    fn play(rules: &Rules, rounds: &[u32]) -> (GameSummary, Vec<Record<u32, u32>>) {
        let (game, mut contest) = game(rules);
        for &count in rounds {
            at_once(contest.run(count, &mut Local(&*game.model, 1))).unwrap();
        }
        (game.summary(&contest), contest.into_records())
    }

    #[test]
    fn each_move_does_what_the_game_says() {
        let rules = Rules { samples: 200, trials: 5000, ..Rules::default() };
        let GameSummary { outcomes, curtains, error } = play(&rules, &[5000]).0;
        let of = |kind| outcomes.iter().find(|outcome| outcome.evaluator == kind).unwrap();
        assert!((error - 0.375).abs() < 0.07);
        assert_eq!(of(Static).verdict, Some(Finding::Distinguishes));
        assert_eq!(of(Twin).verdict, Some(Finding::Cannot));
        assert_eq!((of(Leaked).model.rate, of(Leaked).verdict), (1.0, None));
        assert_eq!((of(SelfGraded).model.rate, of(SelfGraded).verdict), (1.0, None));
        assert!((of(SelfGraded).truth.rate - (1.0 - error)).abs() < 0.03);
        assert_eq!(of(Adversarial).budget.samples, Some(200 + 512));
        for (outcome, curtain) in outcomes.iter().zip(&curtains) {
            assert!((outcome.interval.low..=outcome.interval.high).contains(&curtain.gap));
            assert_eq!(curtain.certified, outcome.evaluator == Twin);
            assert!(curtain.peeked.unwrap().gap.abs() <= outcome.gap.abs());
        }
    }

    #[test]
    fn a_starved_evaluator_certifies_with_a_warning() {
        let rules = Rules { samples: 0, evaluators: vec![Static], ..Rules::default() };
        let summary = play(&rules, &[100]).0;
        assert!(summary.curtains[0].certified);
        assert!(summary.outcomes[0].caveat.as_ref().unwrap().contains("accepts everything"));
    }

    #[test]
    fn a_fixed_test_that_is_cut_short_has_no_verdict() {
        let rules = Rules { stopping: Stopping::Fixed, trials: 200, ..Rules::default() };
        let verdict = |done| play(&rules, &[done]).0.outcomes[0].verdict;
        assert_eq!((verdict(199), verdict(200)), (None, Some(Finding::Distinguishes)));
    }

    #[test]
    fn batching_changes_nothing_and_the_records_stand_in_for_the_model() {
        let rules = Rules { trials: 90, ..Rules::default() };
        let whole = play(&rules, &[90]);
        assert_eq!(play(&rules, &[1, 0, 40, 999, 5]), whole);
        let (game, mut again) = game(&rules);
        at_once(again.run(90, &mut Replay::of(&whole.1))).unwrap();
        assert_eq!((game.summary(&again), again.into_records()), whole);
    }
}
