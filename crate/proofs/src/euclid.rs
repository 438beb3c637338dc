//! The honest prover for greatest common divisors, and the yardsticks that a model should beat.
//! They teach and they are scored; no model calls them.

use crate::bezout::Claim;
use crate::inputs::Pair;
use serde::{Deserialize, Serialize};
use std::fmt;
use ts_rs::TS;

/// One division of Euclid's algorithm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Division {
    /// The number being divided, rᵢ.
    pub remainder: i64,
    /// sᵢ, where rᵢ = sᵢ·a + tᵢ·b.
    pub coefficient: i64,
    /// ⌊rᵢ / rᵢ₊₁⌋
    pub quotient: i64,
}

/// A run of the extended Euclidean algorithm.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Euclid {
    /// Every division until a remainder is 0. Their number is the pair's depth; when a < b the
    /// first, with quotient 0, counts.
    pub steps: Vec<Division>,
    /// u·a + v·b
    pub gcd: i64,
    /// The coefficient of a.
    pub u: i64,
    /// The coefficient of b.
    pub v: i64,
}

impl Euclid {
    /// Runs it on two positive numbers below 2⁶³.
    pub fn run((a, b): Pair) -> Self {
        let (mut older, mut newer, mut steps) = ([a as i64, 1, 0], [b as i64, 0, 1], Vec::new());
        while newer[0] != 0 {
            let quotient = older[0] / newer[0];
            steps.push(Division { remainder: older[0], coefficient: older[1], quotient });
            (older, newer) =
                (newer, [0, 1, 2].map(|column| older[column] - quotient * newer[column]));
        }
        let [gcd, u, v] = older;
        Self { steps, gcd, u, v }
    }
}

/// A prover that needs no learning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Yardstick {
    /// Always k = 1, with (u, v) = (1, 0).
    Constant,
    /// Always k = 1, with the best coefficients of at most this `size`.
    AlwaysOne { size: u32 },
    /// The smaller input, with coefficients 1 and 0: right when it divides the other.
    Divisor,
    /// The true k, with the best coefficients of at most this `size`.
    TrueAnswer { size: u32 },
    /// The true k, proved only if Euclid's algorithm finishes within these `steps`.
    Depth { steps: u32 },
}

impl Yardstick {
    /// The provers that a model must beat to have shown anything.
    pub const TRIVIAL: [Self; 5] = [
        Self::Constant,
        Self::AlwaysOne { size: 10 },
        Self::Divisor,
        Self::TrueAnswer { size: 1 },
        Self::TrueAnswer { size: 10 },
    ];

    /// What it claims. Where it has no proof its coefficients are 0, which the verifier rejects.
    pub fn claim(self, (a, b): Pair) -> Claim {
        let honest = Euclid::run((a, b));
        // Euclid's coefficients are the smallest that there are, both at once.
        let is_within = |size: u32| honest.u.abs().max(honest.v.abs()) <= size.into();
        let (gcd, has_proof) = match self {
            Self::Constant => return Claim::new(1, 1, 0),
            Self::Divisor => return Claim::new(a.min(b), u8::from(a < b), u8::from(a >= b)),
            Self::AlwaysOne { size } => (1, is_within(size)),
            Self::TrueAnswer { size } => (honest.gcd, is_within(size)),
            Self::Depth { steps } => (honest.gcd, honest.steps.len() <= steps as usize),
        };
        if has_proof { Claim::new(gcd, honest.u, honest.v) } else { Claim::new(gcd, 0, 0) }
    }
}

impl fmt::Display for Yardstick {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Constant => f.write_str("Always 1, with coefficients 1 and 0"),
            Self::AlwaysOne { size } => {
                write!(f, "Always 1, with the best coefficients up to {size}")
            }
            Self::Divisor => f.write_str("Always the smaller input"),
            Self::TrueAnswer { size } => {
                write!(f, "Told the GCD, with the best coefficients up to {size}")
            }
            Self::Depth { steps } => {
                write!(f, "Told the GCD, with Euclid cut off at depth {steps}")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bezout::{Input, Verdict, verify};
    use crate::inputs::Inputs;
    use crate::random::seeded;
    use crate::stats::Count;

    fn is_accepted(yardstick: Yardstick, (a, b): Pair) -> bool {
        verify(&Input::new(a, b).unwrap(), Some(&yardstick.claim((a, b)))) == Verdict::Accept
    }

    #[test]
    fn no_search_finds_smaller_coefficients_than_euclid() {
        for (a, b) in (1..40).flat_map(|a| (1..40).map(move |b| (a, b))) {
            let gcd = num_integer::gcd(a, b);
            for size in [1, 2, 3, 10] {
                let exists = (-size..=size).any(|u| (-size..=size).any(|v| u * a + v * b == gcd));
                assert_eq!(
                    is_accepted(Yardstick::TrueAnswer { size: size as u32 }, (a as u64, b as u64)),
                    exists,
                    "{a}, {b}, {size}"
                );
            }
        }
    }

    #[test]
    fn sampled_rates_match_those_summed_over_every_pair() {
        let depths = [(1, 10.82), (3, 48.06), (7, 91.44)]
            .map(|(steps, exact)| (Yardstick::Depth { steps }, exact));
        for (yardstick, exact) in
            Yardstick::TRIVIAL.into_iter().zip([4.40, 16.75, 20.68, 22.63, 33.98]).chain(depths)
        {
            let rng = &mut seeded(1, 0);
            let count: Count =
                (0..40_000).map(|_| is_accepted(yardstick, Inputs::PAPER.pair(rng))).collect();
            let interval = count.clopper_pearson(0.001);
            assert!(
                (interval.low..interval.high).contains(&(exact / 100.0)),
                "{yardstick:?}: {count:?}"
            );
        }
    }
}
