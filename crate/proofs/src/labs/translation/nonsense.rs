//! The common-nonsense model (thesis figure 4.5). Two languages share nothing but a sense of which
//! texts are nonsense, and each sample eliminates the translators that turn it into nonsense.
//!
//! No table is stored: a translator is a keyed Feistel network, and nonsense is a keyed hash.

use rand::RngExt;
use rand::seq::SliceRandom;
use serde::Serialize;
use ts_rs::TS;

use crate::labs::pace::Pace;
use crate::labs::{LabError, within};
use crate::random::Rng;

/// A target text is a pair of numbers below this: a million texts.
const SIDE: u32 = 1000;

/// The source speaks of the sensible texts among this many.
pub const SOURCE_TEXTS: u32 = 100_000;

/// The authors' code logs an error of 1 until fewer translators than this survive.
const CROWD: u32 = 1000;

/// The finaliser of SplitMix64.
#[inline]
fn hash(key: u64, value: u32) -> u64 {
    let x = key.wrapping_add(u64::from(value).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

/// The permutation of the million texts that `key` names.
#[inline]
pub(super) fn translate(key: u64, text: u32) -> u32 {
    let (mut left, mut right) = (text / SIDE, text % SIDE);
    for round in 0..4 {
        let offset = ((hash(key, round * SIDE + right) >> 32) * u64::from(SIDE)) >> 32;
        let sum = left + offset as u32;
        (left, right) = (right, sum.min(sum.wrapping_sub(SIDE))); // modulo SIDE
    }
    left * SIDE + right
}

/// The model's parameters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "TranslationNonsenseModel")]
pub struct Model {
    /// The chance that a text is nonsense.
    pub alpha: f64,
    /// The size of the family Θ, the true translator included.
    pub translators: u32,
}

impl Model {
    /// Checks the limits.
    pub fn new(alpha: f64, translators: u32) -> Result<Self, LabError> {
        within("the number of translators", translators, 1..=1_000_000)?;
        if !(0.0..1.0).contains(&alpha) {
            return Err(LabError::invalid(format!(
                "α must be at least 0 and below 1, not {alpha}"
            )));
        }
        Ok(Self { alpha, translators })
    }

    /// How many wrong translators survive 0, 1, … `samples` distinct samples in a fresh world.
    pub async fn rivals<P: Pace>(
        &self,
        samples: u32,
        rng: &mut Rng,
        pace: &P,
    ) -> Result<Vec<u32>, P::Stop> {
        let mut counts = vec![self.translators - 1];
        if self.alpha > 0.0 {
            let [family, language, truth]: [u64; 3] = [rng.random(), rng.random(), rng.random()];
            let nonsense_below = (self.alpha * 2f64.powi(64)) as u64;
            let makes_sense = |key, text| hash(language, translate(key, text)) >= nonsense_below;
            let mut rivals: Vec<u64> = (1..self.translators).map(|i| hash(family, i)).collect();
            let mut texts: Vec<u32> = (0..SOURCE_TEXTS).collect();
            texts.shuffle(rng);
            let spoken = texts.into_iter().filter(|&text| makes_sense(truth, text));
            for text in spoken.take(samples as usize) {
                // `retain` would branch on each coin-like answer, and so wait for every hash.
                let mut kept = 0;
                for i in 0..rivals.len() {
                    let key = rivals[i];
                    rivals[kept] = key;
                    kept += usize::from(makes_sense(key, text));
                }
                rivals.truncate(kept);
                counts.push(rivals.len() as u32);
                pace.pause().await?;
            }
        }
        // At α = 0 nobody is ever eliminated, and near α = 1 the source may run out of things to say.
        counts.resize(samples as usize + 1, counts[counts.len() - 1]);
        Ok(counts)
    }

    /// The mean of [`error`] over all worlds: 1 − (1 − (1−s)^|Θ|)/(|Θ|·s), with s = (1−α)^m.
    pub fn expected_error(&self, samples: u32) -> f64 {
        let size = f64::from(self.translators);
        let survives = (1.0 - self.alpha).powf(samples.into());
        if survives < f64::MIN_POSITIVE {
            return 0.0;
        }
        let any_survives = -(size * (-survives).ln_1p()).exp_m1();
        (1.0 - any_survives / (size * survives)).max(0.0)
    }
}

/// The mean error of the survivors. A rival all but never agrees with the truth.
pub fn error(rivals: u32) -> f64 {
    f64::from(rivals) / f64::from(rivals + 1)
}

/// The same, as the authors' code logs it.
pub fn logged_error(rivals: u32) -> f64 {
    if rivals + 1 < CROWD { error(rivals) } else { 1.0 }
}
