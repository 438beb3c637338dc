//! The coda types of the Eastern Caribbean, each a Student's t over the logarithms of its intervals.
//!
//! `types.json` holds statistics of the Dominica Sperm Whale Project's table (Sharma et al., Nature
//! Communications 15:3617, CC BY 4.0), from the training dates. `cli/tests/whales` refits them.

use std::f64::consts::PI;
use std::sync::LazyLock;

use nalgebra::DMatrix;
use serde::Deserialize;

/// The spread that a measured interval has on top of the experts': a share, and some seconds.
const JITTER: (f64, f64) = (0.04, 0.002);
/// The degrees of freedom of every t. A Gaussian's tails are too light for a whale of another day.
const FREEDOM: f64 = 5.0;
/// A rhythm is not of a type if its squared Mahalanobis distance exceeds this plus 3 an interval.
const FARTHEST: f64 = 25.0;
/// The log odds that a rhythm of no type breaks its pace at an interval.
const BREAK: f64 = -2.0;
/// The most intervals that a type has.
const LONGEST: usize = 9;

/// One type.
#[derive(Debug, Deserialize)]
pub struct RhythmType {
    /// The experts' name for it.
    pub name: String,
    /// How many codas it was fitted to.
    pub codas: u32,
    /// The mean logarithm of each interval.
    pub mean: Vec<f64>,
    /// Their covariance, row by row.
    pub covariance: Vec<f64>,
    /// The lower Cholesky factor of the covariance with jitter.
    #[serde(skip)]
    factor: DMatrix<f64>,
    #[serde(skip)]
    log_prior: f64,
    /// The log density at the mean of its first interval, of its first two, and so on.
    #[serde(skip)]
    log_peaks: Vec<f64>,
}

/// Every type, the commonest first.
pub fn types() -> &'static [RhythmType] {
    static TYPES: LazyLock<Vec<RhythmType>> = LazyLock::new(|| {
        let mut types: Vec<RhythmType> =
            serde_json::from_str(include_str!("types.json")).expect("well formed");
        let total: u32 = types.iter().map(|kind| kind.codas).sum();
        for kind in &mut types {
            let size = kind.mean.len();
            let mut covariance = DMatrix::from_row_slice(size, size, &kind.covariance);
            for (at, mean) in kind.mean.iter().enumerate() {
                covariance[(at, at)] += JITTER.0.powi(2) + (JITTER.1 / mean.exp()).powi(2);
            }
            kind.factor = covariance.cholesky().expect("positive definite").unpack();
            kind.log_prior = (f64::from(kind.codas) / f64::from(total)).ln();
            let spreads = kind.factor.diagonal();
            let peak = |size| log_peak(size) - spreads.rows(0, size).product().ln();
            kind.log_peaks = (1..=size).map(peak).collect();
        }
        types
    });
    &TYPES
}

impl RhythmType {
    /// The geometric mean of each interval.
    pub fn typical_intervals(&self) -> Vec<f64> {
        self.mean.iter().map(|mean| (mean.exp() * 1e3).round() / 1e3).collect()
    }

    /// How many clicks it has.
    pub fn clicks(&self) -> usize {
        self.mean.len() + 1
    }
}

/// The log density at 0 of a standard t in so many dimensions.
fn log_peak(size: usize) -> f64 {
    let half = size as f64 / 2.0;
    libm::lgamma(FREEDOM / 2.0 + half) - libm::lgamma(FREEDOM / 2.0) - half * (FREEDOM * PI).ln()
}

/// How far under its peak that density lies at a squared distance.
fn log_fall(size: usize, distance: f64) -> f64 {
    (FREEDOM + size as f64) / 2.0 * (1.0 + distance / FREEDOM).ln()
}

/// The log density of a log interval in a rhythm of no type. It is near the `previous`, or else,
/// as the first is, about 170 ms give or take a factor of 2.5.
pub(crate) fn pace(previous: Option<f64>, log_interval: f64) -> f64 {
    static PEAKS: LazyLock<[f64; 2]> = LazyLock::new(|| SPREADS.map(|it| log_peak(1) - it.ln()));
    const SPREADS: [f64; 2] = [0.9, 0.27];
    let around = |mean: f64, which: usize| {
        PEAKS[which] - log_fall(1, ((log_interval - mean) / SPREADS[which]).powi(2))
    };
    let Some(previous) = previous else { return around(-1.8, 0) };
    let steady = around(previous, 1);
    if steady > PEAKS[0] + BREAK { steady } else { steady.max(around(-1.8, 0) + BREAK) }
}

/// What some intervals lead one to expect of the next.
pub(crate) enum Expectation {
    Typed { size: usize, log_peak: f64, distance: f64, mean: f64, spread: f64 },
    Untyped { so_far: f64, previous: Option<f64> },
}

impl Expectation {
    /// After `log_intervals`, which are fewer than `kind` has.
    pub(crate) fn after(log_intervals: &[f64], kind: Option<&RhythmType>) -> Self {
        let Some(kind) = kind else {
            let (so_far, previous) =
                log_intervals.iter().fold((0.0, None), |(sum, previous), &next| {
                    (sum + pace(previous, next), Some(next))
                });
            return Self::Untyped { so_far, previous };
        };
        // Each interval's deviation from what the earlier ones predict, in standard deviations.
        let mut deviations = [0.0; LONGEST];
        let mean = |at: usize, deviations: &[f64]| {
            kind.mean[at] + (0..at).map(|it| kind.factor[(at, it)] * deviations[it]).sum::<f64>()
        };
        for (at, log_interval) in log_intervals.iter().enumerate() {
            deviations[at] = (log_interval - mean(at, &deviations)) / kind.factor[(at, at)];
        }
        let at = log_intervals.len();
        Self::Typed {
            size: at + 1,
            log_peak: kind.log_peaks[at],
            distance: deviations.iter().map(|it| it * it).sum(),
            mean: mean(at, &deviations),
            spread: kind.factor[(at, at)],
        }
    }

    /// The log density of those intervals and this one, unless they cannot be of the type.
    pub(crate) fn log_density(&self, log_interval: f64) -> Option<f64> {
        match *self {
            Self::Untyped { so_far, previous } => Some(so_far + pace(previous, log_interval)),
            Self::Typed { size, log_peak, distance, mean, spread } => {
                let distance = distance + ((log_interval - mean) / spread).powi(2);
                let fits = distance <= FARTHEST + 3.0 * size as f64;
                fits.then(|| log_peak - log_fall(size, distance))
            }
        }
    }
}

/// The likeliest type of a rhythm, if one is likelier than none, and the log of prior times density.
pub(crate) fn likeliest(log_intervals: &[f64]) -> (Option<&'static RhythmType>, f64) {
    let Some((&last, earlier)) = log_intervals.split_last() else { return (None, 0.0) };
    // Rhythms of no type are rare, and most of them have about five clicks, as typed ones do.
    let untyped = -4.3 - 0.3 * log_intervals.len().abs_diff(4).min(6) as f64;
    let sized = types().iter().filter(|kind| kind.mean.len() == log_intervals.len());
    let scored = sized.map(Some).chain([None]).filter_map(|kind| {
        let density = Expectation::after(earlier, kind).log_density(last)?;
        Some((kind, density + kind.map_or(untyped, |kind| kind.log_prior)))
    });
    scored.max_by(|a, b| a.1.total_cmp(&b.1)).expect("any rhythm may be of no type")
}

/// The name of the likeliest type that fits, or `unclassified`.
pub fn classify(intervals_s: &[f64]) -> &'static str {
    let log_intervals: Vec<f64> = intervals_s.iter().map(|interval| interval.ln()).collect();
    likeliest(&log_intervals).0.map_or("unclassified", |kind| &kind.name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_type_names_its_own_rhythm_and_none_names_a_strange_one() {
        for kind in types() {
            assert_eq!(classify(&kind.typical_intervals()), kind.name);
        }
        assert_eq!(classify(&[0.366, 0.353, 0.183, 0.172]), "1+1+3");
        for strange in [&[0.05, 0.7, 0.05, 0.7][..], &[0.1; 15], &[], &[0.0, 0.0]] {
            assert_eq!(classify(strange), "unclassified");
        }
    }
}
