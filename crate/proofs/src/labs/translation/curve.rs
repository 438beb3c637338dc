//! Error against the number of samples, averaged over seeds.

use serde::Serialize;
use ts_rs::TS;

/// A mean curve with its uncertainty. Index m holds the value after m samples.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "TranslationCurve")]
pub struct Curve {
    /// The runs averaged. With none, the lists are empty.
    pub runs: u32,
    /// Their mean.
    pub mean: Vec<f64>,
    /// The standard error of the mean; empty for a single run.
    pub standard_error: Vec<f64>,
}

impl Curve {
    /// Averages runs of equal length.
    pub fn of(runs: &[Vec<f64>]) -> Self {
        let count = runs.len() as f64;
        let at = |m: usize| runs.iter().map(move |run| run[m]);
        let mean: Vec<f64> =
            (0..runs.first().map_or(0, Vec::len)).map(|m| at(m).sum::<f64>() / count).collect();
        let spread = |(m, mean): (usize, &f64)| {
            let squares: f64 = at(m).map(|value| (value - mean).powi(2)).sum();
            (squares / (count * (count - 1.0))).sqrt()
        };
        let standard_error = match runs.len() {
            0 | 1 => Vec::new(),
            _ => mean.iter().enumerate().map(spread).collect(),
        };
        Self { runs: runs.len() as u32, mean, standard_error }
    }
}
