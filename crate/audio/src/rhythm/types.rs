//! The coda types of the Eastern Caribbean, each a Gaussian over the logarithms of its intervals.
//!
//! `types.json` holds statistics of the Dominica Sperm Whale Project's table (Sharma et al., Nature
//! Communications 15:3617, CC BY 4.0), from the training dates. `cli/tests/whales` refits them.

use std::sync::LazyLock;

use nalgebra::DMatrix;
use serde::Deserialize;

/// The spread that a measured interval has on top of the experts': a share, and some seconds.
const JITTER: (f64, f64) = (0.02, 0.002);
/// A rhythm is of no type whose squared Mahalanobis distance exceeds this plus 2 an interval.
const FARTHEST: f64 = 14.0;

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

    /// The logarithm of its share of the typed codas.
    pub(crate) fn log_prior(&self) -> f64 {
        self.log_prior
    }

    /// Given the deviations of the intervals so far, that of one more, in standard deviations, and
    /// its log density up to a constant. `None` if the rhythm can no longer be of this type.
    pub(crate) fn next(&self, deviations: &[f64], interval_s: f64) -> Option<(f64, f64)> {
        let at = deviations.len();
        let earlier = deviations.iter().enumerate();
        let expected = earlier.map(|(column, z)| self.factor[(at, column)] * z).sum::<f64>();
        let spread = self.factor[(at, at)];
        let deviation = (interval_s.ln() - self.mean[at] - expected) / spread;
        let distance: f64 = deviations.iter().chain([&deviation]).map(|z| z * z).sum();
        (distance <= FARTHEST + 2.0 * self.mean.len() as f64)
            .then(|| (deviation, -deviation * deviation / 2.0 - spread.ln()))
    }

    fn log_posterior(&self, intervals_s: &[f64]) -> Option<f64> {
        let (mut deviations, mut sum) = (Vec::new(), self.log_prior);
        for &interval_s in intervals_s {
            let (deviation, density) = self.next(&deviations, interval_s)?;
            deviations.push(deviation);
            sum += density;
        }
        Some(sum)
    }
}

/// The name of the likeliest type that fits, or `unclassified`.
pub fn classify(intervals_s: &[f64]) -> &'static str {
    let fitting = types().iter().filter(|kind| kind.mean.len() == intervals_s.len());
    let scored = fitting.filter_map(|kind| Some((kind.log_posterior(intervals_s)?, kind)));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or("unclassified", |(_, kind)| &kind.name)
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
