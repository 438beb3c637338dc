//! Distributions over the pairs whose greatest common divisor is asked for.

use crate::random::Rng;
use rand::RngExt;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Two positive inputs, a and b.
pub type Pair = (u64, u64);

/// How each of the two numbers is drawn, independently of the other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Spread {
    /// The logarithm is uniform, and the number is rounded to nearest. The paper's choice.
    #[default]
    LogUniform,
    /// Every number is as likely as any other.
    Uniform,
}

/// A distribution over pairs of numbers from 1 to `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Inputs {
    /// How the numbers are spread.
    pub spread: Spread,
    /// The largest number, at least 1.
    pub max: u64,
}

impl Inputs {
    /// The paper's distribution μ.
    pub const PAPER: Self = Self { spread: Spread::LogUniform, max: 10_000 };

    /// Draws one number.
    pub fn number(&self, rng: &mut Rng) -> u64 {
        match self.spread {
            Spread::LogUniform => self.log_scale(rng.random()).round() as u64,
            Spread::Uniform => rng.random_range(1..=self.max),
        }
    }

    /// The number that lies `share` of the way from 1 to the largest, on a logarithmic axis.
    pub fn log_scale(&self, share: f64) -> f64 {
        // libm's power is the same on every platform, which the standard library's is not.
        libm::pow(self.max as f64, share)
    }

    /// Draws one pair.
    pub fn pair(&self, rng: &mut Rng) -> Pair {
        (self.number(rng), self.number(rng))
    }
}

/// Whether training must never set this pair, in either order, as a problem. One pair in 16 is.
///
/// Fresh draws repeat the small pairs that training saw; these show what a model does on new ones.
pub fn is_held_out((a, b): Pair) -> bool {
    // SplitMix64's finaliser. Shipped weights depend on this exact function.
    let mut mixed = (a.min(b) << 32 ^ a.max(b)).wrapping_add(0x9e37_79b9_7f4a_7c15);
    mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    (mixed ^ mixed >> 31).is_multiple_of(16)
}

/// The true answer, for scoring and teaching. No model calls this.
pub fn true_gcd((a, b): Pair) -> u64 {
    num_integer::gcd(a, b)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::seeded;

    #[test]
    fn the_papers_distribution_has_its_exact_masses() {
        let rng = &mut seeded(1, 0);
        let pairs: Vec<Pair> = (0..400_000).map(|_| Inputs::PAPER.pair(rng)).collect();
        let share =
            |test: fn(Pair) -> bool| pairs.iter().filter(|&&p| test(p)).count() as f64 / 4e5;
        assert!((share(|(a, _)| a == 1) - 0.04402).abs() < 0.0015);
        assert!((share(|(_, b)| b == 2) - 0.05546).abs() < 0.0015);
        assert!((share(|pair| true_gcd(pair) == 1) - 0.6315).abs() < 0.003);
        assert_eq!(share(|(a, b)| a.min(b) < 1 || a.max(b) > 10_000), 0.0);
        assert_eq!(share(|(a, b)| is_held_out((a, b)) != is_held_out((b, a))), 0.0);
        assert!((share(is_held_out) - 0.0625).abs() < 0.01);
    }
}
