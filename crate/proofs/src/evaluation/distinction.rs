//! Distinction: how differently an evaluator treats a model and the real thing (thesis, chapter 3).

use crate::labs::LabError;
use crate::stats::{Count, Interval, Rate};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Which interval is put on each acceptance rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Stopping {
    /// Clopper–Pearson: valid only if the number of trials was fixed beforehand.
    Fixed,
    /// Valid whenever the run is stopped, and needed wherever someone watches it.
    Anytime,
}

/// What the evidence says of an evaluator, at a tolerance ε.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    /// The gap is wholly outside [−ε, ε].
    Distinguishes,
    /// The gap is wholly inside.
    Cannot,
    /// Neither is established. This is not a pass.
    Undecided,
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// An estimate of the gap Pr[accepts the model] − Pr[accepts the truth].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Distinction {
    /// How often the evaluator accepted the model.
    pub model: Rate,
    /// How often it accepted the truth.
    pub truth: Rate,
    /// The difference of the two rates.
    pub gap: f64,
    /// Where the true gap lies.
    pub interval: Interval,
    /// The three-way verdict.
    pub verdict: Finding,
}

/// The rule that turns acceptance counts into a verdict.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    epsilon: f64,
    alpha: f64,
    stopping: Stopping,
}

/// Passes `value` on if it lies strictly between 0 and 1.
pub fn open_probability(name: &str, value: f64) -> Result<f64, LabError> {
    if value > 0.0 && value < 1.0 {
        return Ok(value);
    }
    Err(LabError::invalid(format!("{name} must lie strictly between 0 and 1, not {value}")))
}

impl Test {
    /// A test at tolerance `epsilon` whose interval misses the true gap with chance at most `alpha`.
    pub fn new(epsilon: f64, alpha: f64, stopping: Stopping) -> Result<Self, LabError> {
        let epsilon = open_probability("epsilon", epsilon)?;
        Ok(Self { epsilon, alpha: open_probability("alpha", alpha)?, stopping })
    }

    /// The estimate from the evaluator's acceptances of the model and of the truth.
    pub fn estimate(&self, model: Count, truth: Count) -> Distinction {
        let [model, truth] = [model, truth].map(|count| {
            count.with(match self.stopping {
                Stopping::Fixed => count.clopper_pearson(self.alpha / 2.0),
                Stopping::Anytime => count.anytime(self.alpha / 2.0),
            })
        });
        let low = model.interval.low - truth.interval.high;
        let high = model.interval.high - truth.interval.low;
        let verdict = if low > self.epsilon || high < -self.epsilon {
            Finding::Distinguishes
        } else if low >= -self.epsilon && high <= self.epsilon {
            Finding::Cannot
        } else {
            Finding::Undecided
        };
        Distinction {
            model,
            truth,
            gap: model.rate - truth.rate,
            interval: Interval { low, high },
            verdict,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Finding::*, Stopping::*, *};

    fn estimate(stopping: Stopping, [model, truth, trials]: [u64; 3]) -> Distinction {
        let count = |successes| Count { successes, trials };
        Test::new(0.1, 0.05, stopping).unwrap().estimate(count(model), count(truth))
    }

    #[test]
    fn reference_intervals_and_verdicts() {
        for (stopping, counts, low, high, verdict) in [
            (Fixed, [70, 100, 100], -0.41384, -0.15866, Distinguishes),
            (Anytime, [70, 100, 100], -0.46785, -0.08261, Undecided),
            (Fixed, [88, 100, 100], -0.21226, -0.01473, Undecided),
            (Anytime, [88, 100, 100], -0.26314, 0.04274, Undecided),
            (Fixed, [100, 100, 100], -0.04287, 0.04287, Cannot),
            (Anytime, [100, 100, 100], -0.07969, 0.07969, Cannot),
            (Fixed, [700, 580, 1000], 0.05118, 0.18791, Undecided),
            (Anytime, [700, 580, 1000], 0.00690, 0.23085, Undecided),
            (Anytime, [0, 0, 0], -1.0, 1.0, Undecided),
        ] {
            let found = estimate(stopping, counts);
            assert!((found.interval.low - low).abs() < 2e-5, "{found:?}");
            assert!((found.interval.high - high).abs() < 2e-5, "{found:?}");
            assert_eq!(found.verdict, verdict);
        }
    }

    #[test]
    fn two_perfect_records_need_42_trials_or_77_when_watched() {
        let first = |stopping| (0..).find(|&t| estimate(stopping, [t; 3]).verdict == Cannot);
        assert_eq!((first(Fixed), first(Anytime)), (Some(42), Some(77)));
    }

    /// Of 400 runs of 300 trials, the share whose interval misses the true gap at one of `looks`.
    fn misses(stopping: Stopping, [model, truth]: [f64; 2], looks: &[u64]) -> f64 {
        let test = Test::new(0.1, 0.2, stopping).unwrap();
        let missed = |run| {
            let (rng, mut counts) = (&mut crate::random::seeded(run, 0), [Count::default(); 2]);
            (1..=300).any(|trials| {
                counts[0].record(rand::RngExt::random_bool(rng, model));
                counts[1].record(rand::RngExt::random_bool(rng, truth));
                looks.contains(&trials) && {
                    let Interval { low, high } = test.estimate(counts[0], counts[1]).interval;
                    !(low..=high).contains(&(model - truth))
                }
            })
        };
        (0..400).map(missed).collect::<Count>().share()
    }

    #[test]
    fn intervals_cover_at_their_stated_rate_and_the_anytime_one_under_peeking() {
        let often: Vec<u64> = (1..=300).step_by(3).collect();
        for rates in [[0.5, 0.5], [0.7, 1.0], [0.97, 1.0], [0.2, 0.6]] {
            assert!(misses(Fixed, rates, &[300]) <= 0.2, "{rates:?}");
            assert!(misses(Anytime, rates, &often) <= 0.2, "{rates:?}");
        }
        assert!(misses(Fixed, [0.7, 1.0], &often) > 0.2);
    }

    #[test]
    fn settings_outside_the_open_unit_interval_are_refused_by_name() {
        assert!(Test::new(f64::NAN, 0.05, Fixed).unwrap_err().to_string().starts_with("epsilon"));
        assert!(Test::new(0.1, 1.0, Fixed).unwrap_err().to_string().starts_with("alpha"));
    }
}
