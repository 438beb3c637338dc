//! Labs in which the visitor plays the cheater, and what they share.
//!
//! Two kinds of failure are kept apart. An instance that a lab cannot run is a [`LabError`]. A bad
//! message inside a protocol is routine, and is a [`Rejection`] that names the check it failed.

pub mod colouring;
pub mod game;
pub mod graph;
pub mod isomorphism;
pub mod pac;
pub mod pace;
pub mod pcp;
pub mod sumcheck;
mod text;
pub mod transcript;
pub mod translation;
pub mod wire;

use std::fmt::Display;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::sumcheck::is_prime;

/// Why a lab refuses an instance.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LabError {
    /// A size or parameter lies outside the lab's limits.
    #[error("{what} must be from {least} to {most}, not {found}")]
    Limit {
        /// The quantity, as in "the number of vertices".
        what: &'static str,
        /// The least value allowed.
        least: String,
        /// The greatest value allowed.
        most: String,
        /// The value given.
        found: String,
    },
    /// The instance is not well formed.
    #[error("{0}")]
    Invalid(String),
}

impl LabError {
    /// An instance that is not well formed, for the given reason.
    pub fn invalid(reason: impl Into<String>) -> Self {
        Self::Invalid(reason.into())
    }
}

/// Passes `value` on if it lies within `limits`, and otherwise names them. NaN lies within none.
pub fn within<T: PartialOrd + Display>(
    what: &'static str,
    value: T,
    limits: RangeInclusive<T>,
) -> Result<T, LabError> {
    if limits.contains(&value) {
        return Ok(value);
    }
    Err(LabError::Limit {
        what,
        least: limits.start().to_string(),
        most: limits.end().to_string(),
        found: value.to_string(),
    })
}

/// A verifier's refusal. `C` is the protocol's own enum of checks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Rejection<C> {
    /// The check that failed.
    pub check: C,
    /// What the verifier found, as a sentence.
    pub reason: String,
}

impl<C> Rejection<C> {
    /// A failure of `check`.
    pub fn new(check: C, reason: impl Into<String>) -> Self {
        Self { check, reason: reason.into() }
    }
}

/// One check of a verifier. The reason is only put into words when the check fails.
pub fn check<C>(
    holds: bool,
    check: C,
    reason: impl FnOnce() -> String,
) -> Result<(), Rejection<C>> {
    if holds { Ok(()) } else { Err(Rejection::new(check, reason())) }
}

/// A verifier's decision: `{"verdict": "accept"}` or `{"verdict": "reject", "check", "reason"}`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
#[ts(rename = "LabVerdict")]
pub enum Verdict<C> {
    /// Every check passed.
    Accept,
    /// A check failed.
    Reject(Rejection<C>),
}

impl<C> Verdict<C> {
    /// Whether every check passed.
    pub fn accepted(&self) -> bool {
        matches!(self, Self::Accept)
    }

    /// The check that failed, if one did.
    pub fn failed(&self) -> Option<&C> {
        match self {
            Self::Accept => None,
            Self::Reject(rejection) => Some(&rejection.check),
        }
    }
}

impl<C> From<Result<(), Rejection<C>>> for Verdict<C> {
    fn from(checks: Result<(), Rejection<C>>) -> Self {
        checks.map_or_else(Self::Reject, |()| Self::Accept)
    }
}

/// Whether `hits` out of `trials` lies within four binomial standard errors of `predicted`.
/// A predicted rate of 0 or 1 must be met exactly.
pub fn agrees(hits: u64, trials: u64, predicted: f64) -> bool {
    let trials = trials as f64;
    let standard_error = (predicted * (1.0 - predicted) / trials).sqrt();
    (hits as f64 / trials - predicted).abs() <= 4.0 * standard_error
}

#[cfg(test)]
#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_is_named() {
        assert_eq!(within("the number of vertices", 16, 2..=16), Ok(16));
        assert_eq!(
            within("the number of vertices", 17, 2..=16).unwrap_err().to_string(),
            "the number of vertices must be from 2 to 16, not 17"
        );
        assert!(within("epsilon", f64::NAN, 0.05..=0.2).is_err());
    }

    #[test]
    fn a_verdict_serialises_flat() {
        let verdict = Verdict::from(check(false, "degree", || "too high".into()));
        assert_eq!(
            serde_json::to_string(&verdict).unwrap(),
            r#"{"verdict":"reject","check":"degree","reason":"too high"}"#
        );
    }

    #[test]
    fn agreement_allows_four_standard_errors() {
        assert!(agrees(5_199, 10_000, 0.5) && !agrees(5_201, 10_000, 0.5));
        assert!(agrees(10, 10, 1.0) && !agrees(9, 10, 1.0));
    }
}
