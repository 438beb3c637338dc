//! Confidence intervals on a rate.

use serde::{Deserialize, Serialize};
use statrs::function::{beta::beta_reg, factorial::ln_binomial};
use ts_rs::TS;

/// A closed interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// How many of some trials succeeded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Count {
    /// The trials that succeeded, at most `trials`.
    pub successes: u64,
    /// All the trials.
    pub trials: u64,
}

/// A measured rate with its interval, ready to show.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Rate {
    /// The trials that succeeded.
    pub successes: u64,
    /// All the trials.
    pub trials: u64,
    /// Their ratio, or 0 before the first trial.
    pub rate: f64,
    /// Where the true rate lies.
    pub interval: Interval,
}

impl Count {
    /// Adds one trial.
    pub fn record(&mut self, success: bool) {
        self.successes += u64::from(success);
        self.trials += 1;
    }

    /// The share of successes, or 0 before the first trial.
    pub fn share(self) -> f64 {
        self.successes as f64 / self.trials.max(1) as f64
    }

    /// The rate with its 95% Clopper–Pearson interval.
    pub fn rate(self) -> Rate {
        self.with(self.clopper_pearson(0.05))
    }

    /// The rate with the given interval.
    pub fn with(self, interval: Interval) -> Rate {
        Rate { successes: self.successes, trials: self.trials, rate: self.share(), interval }
    }

    /// The exact interval for a number of trials fixed in advance, with `error / 2` in each tail.
    pub fn clopper_pearson(self, error: f64) -> Interval {
        // P[at least s successes in t] is the regularised incomplete beta function.
        self.interval(|s, t, p| beta_reg(s as f64, (t - s + 1) as f64, p) > error / 2.0)
    }

    /// An interval that holds at every number of trials at once, so a viewer may stop at will.
    ///
    /// It keeps each p with (t + 1)·C(t, s)·pˢ·(1 − p)ᵗ⁻ˢ > `error`. The inverse of the left side
    /// is a martingale, a uniform mixture of likelihood ratios, and Ville's inequality bounds it.
    pub fn anytime(self, error: f64) -> Interval {
        let Self { successes, trials } = self;
        let slack = ((trials + 1) as f64).ln() + ln_binomial(trials, successes) - error.ln();
        self.interval(|s, t, p| slack + s as f64 * p.ln() + (t - s) as f64 * (-p).ln_1p() > 0.0)
    }

    /// Both ends by bisection, given whether a rate p under s / t is plausible for s successes in t.
    /// The upper end is the lower end of the failures, mirrored.
    fn interval(self, plausible: impl Fn(u64, u64, f64) -> bool) -> Interval {
        let lower_end = |successes: u64| {
            if successes == 0 {
                return 0.0;
            }
            let (mut outside, mut inside) = (0.0, successes as f64 / self.trials as f64);
            for _ in 0..44 {
                let middle = (outside + inside) / 2.0;
                *if plausible(successes, self.trials, middle) {
                    &mut inside
                } else {
                    &mut outside
                } = middle;
            }
            outside
        };
        Interval {
            low: lower_end(self.successes),
            high: 1.0 - lower_end(self.trials - self.successes),
        }
    }
}

impl FromIterator<bool> for Count {
    fn from_iter<I: IntoIterator<Item = bool>>(outcomes: I) -> Self {
        let mut count = Self::default();
        outcomes.into_iter().for_each(|success| count.record(success));
        count
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The exact chance that a watcher of 1,000 fair flips ever sees 1/2 excluded.
    fn chance_of_being_misled(interval: impl Fn(Count) -> Interval) -> f64 {
        let mut alive = vec![1.0];
        for trials in 1..=1000 {
            let mass = |s: usize| alive.get(s).copied().unwrap_or(0.0) / 2.0;
            let mut next: Vec<f64> =
                (0..=trials).map(|s| mass(s) + mass(s.wrapping_sub(1))).collect();
            // Intervals move up with the count, so the excluded counts are the two ends.
            for s in 0..=trials / 2 {
                if next[s] > 0.0 {
                    if interval(Count { successes: s as u64, trials: trials as u64 }).high >= 0.5 {
                        break;
                    }
                    (next[s], next[trials - s]) = (0.0, 0.0);
                }
            }
            alive = next;
        }
        1.0 - alive.iter().sum::<f64>()
    }

    #[test]
    fn only_the_anytime_interval_survives_peeking() {
        assert!(
            (chance_of_being_misled(|count| count.clopper_pearson(0.05)) - 0.408).abs() < 0.001
        );
        assert!((chance_of_being_misled(|count| count.anytime(0.05)) - 0.036).abs() < 0.001);
    }

    #[test]
    fn no_trials_say_nothing() {
        let everything = Interval { low: 0.0, high: 1.0 };
        assert_eq!(Count::default().anytime(0.05), everything);
        assert_eq!(Count::default().clopper_pearson(0.05), everything);
    }

    #[test]
    fn millions_of_trials_give_the_normal_interval() {
        let Interval { low, high } =
            Count { successes: 1_000_000, trials: 4_000_000 }.rate().interval;
        let half_width = 1.96 * (0.25f64 * 0.75 / 4e6).sqrt();
        assert!((0.25 - low - half_width).abs() < 1e-5 && (high - 0.25 - half_width).abs() < 1e-5);
    }
}
