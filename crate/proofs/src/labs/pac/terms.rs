//! The public parameters of a sale, and the sample sizes that follow from them.

use serde::Serialize;
use ts_rs::TS;

use crate::labs::{LabError, within};

/// The most bins that a table may have.
const MOST_BINS: u64 = 2_000_000;

/// What buyer and seller agree on before any message.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "PacTerms")]
pub struct Terms {
    /// The class is every union of at most `d` intervals.
    pub d: u32,
    /// The excess error that the buyer tolerates.
    pub epsilon: f64,
    /// The chance, in one attempt, of paying for more.
    pub delta: f64,
    /// k = ⌈5d/ε⌉.
    pub bins: u32,
    /// s = max(2000, ⌈20/ε²⌉), the seller's samples in each bin.
    pub per_bin: u32,
}

impl Terms {
    /// The only δ for which the calibrated sample size was calibrated.
    pub const CALIBRATED_DELTA: f64 = 0.05;

    /// The largest d whose formulas are given.
    pub const MOST_D: u32 = 1_000_000;

    /// Terms for a sale that can be run.
    pub fn new(d: u32, epsilon: f64, delta: f64) -> Result<Self, LabError> {
        let terms = Self::on_paper(d, epsilon, delta)?;
        within("the number of bins, 5d/ε,", u64::from(terms.bins), 1..=MOST_BINS)?;
        Ok(terms)
    }

    /// Terms whose formulas are wanted, though the table may be too large to build.
    pub fn on_paper(d: u32, epsilon: f64, delta: f64) -> Result<Self, LabError> {
        within("d", d, 1..=Self::MOST_D)?;
        within("ε", epsilon, 0.05..=0.2)?;
        within("δ", delta, 0.001..=0.2)?;
        let (digits, scale) = as_decimal(epsilon);
        Ok(Self {
            d,
            epsilon,
            delta,
            bins: (5 * u128::from(d) * scale).div_ceil(digits) as u32,
            per_bin: (20 * scale * scale).div_ceil(digits * digits).max(2000) as u32,
        })
    }

    /// The samples that an honest seller draws.
    pub fn seller_samples(&self) -> f64 {
        f64::from(self.bins) * f64::from(self.per_bin)
    }

    /// The count of ones that claims `rate` for a bin.
    pub fn count_for(&self, rate: f64) -> i32 {
        (rate * f64::from(self.per_bin)).round() as i32
    }

    /// The proved bound on the chance that any seller is paid for an excess above ε, when the buyer
    /// draws `samples` samples. `None` if they are too few for the proof to say anything.
    pub fn soundness_bound(&self, samples: u32) -> Option<f64> {
        let (m, k, epsilon) = (f64::from(samples), f64::from(self.bins), self.epsilon);
        let hoeffding = ((1.0 / self.delta).ln() / (2.0 * m)).sqrt();
        let lie = 2.0 * (0.7 * epsilon - hoeffding); // Λ, the least useful lie, in L1 distance
        if lie <= epsilon {
            return None;
        }
        let gap = lie * lie - epsilon * epsilon;
        let linear = (8.0 + 12.0 * lie) * lie * lie / m;
        let collisions = 8.0 * k * (1.0 + lie / 2f64.sqrt()).powi(2) / (m * (m - 1.0));
        let rho = (linear + collisions) / (gap * gap) + 1.3 * (2.0 * k / gap).sqrt() / m;
        Some((rho / (1.0 + rho)).max(self.delta))
    }

    /// The least number of samples at which the buyer is proved sound.
    pub fn proved_samples(&self) -> u32 {
        least(1, u32::MAX, |m| self.soundness_bound(m).is_some_and(|bound| bound <= self.delta))
    }

    /// ⌈(6√k + 150)/ε²⌉: enough against every seller simulated, but not proved sound.
    pub fn calibrated_samples(&self) -> Option<u32> {
        let (digits, scale) = as_decimal(self.epsilon);
        let inverse = scale as f64 / digits as f64;
        let samples = (6.0 * f64::from(self.bins).sqrt() + 150.0) * inverse * inverse;
        (self.delta == Self::CALIBRATED_DELTA).then_some(samples.ceil() as u32)
    }
}

/// A number from 0.05 to 0.2 as the decimal fraction that was typed: 0.07 is exactly 7/100.
fn as_decimal(number: f64) -> (u128, u128) {
    let decimals = number.to_string().into_bytes().split_off("0.".len());
    decimals
        .iter()
        .fold((0, 1), |(digits, scale), digit| (digits * 10 + u128::from(digit - b'0'), scale * 10))
}

/// The least number above `too_few` that `suffices`, given that `enough` and all beyond it do.
pub(super) fn least(mut too_few: u32, mut enough: u32, suffices: impl Fn(u32) -> bool) -> u32 {
    while enough - too_few > 1 {
        let middle = too_few.midpoint(enough);
        *if suffices(middle) { &mut enough } else { &mut too_few } = middle;
    }
    enough
}
