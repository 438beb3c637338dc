//! The chapter's theorems. Each bounds the MLE's error on independent samples, with probability at
//! least 1 − δ. They describe growth rates, and at the sizes of the experiments all exceed 1.

use std::fmt;

use serde::Serialize;
use ts_rs::TS;

use super::{graph, nonsense, tree};

/// What a theorem says about one setting. A value is never clipped.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "status", content = "value", rename_all = "kebab-case")]
#[ts(rename = "TranslationBound")]
pub enum Bound {
    /// The error is at most this, which is below 1.
    Bites(f64),
    /// The error is at most this, as every error is.
    Vacuous(f64),
    /// The setting is outside the theorem's conditions.
    DoesNotApply,
}

impl Bound {
    fn given(applies: bool, value: f64) -> Self {
        match value {
            _ if !applies || !value.is_finite() => Self::DoesNotApply,
            ..1.0 => Self::Bites(value),
            _ => Self::Vacuous(value),
        }
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bites(value) => write!(f, "{value:.3}"),
            Self::Vacuous(value) => write!(f, "{value:.2}, vacuous here"),
            Self::DoesNotApply => f.write_str("does not apply"),
        }
    }
}

/// Theorem 4.8: 16·max(1/m, 4/aⁿ)·ln(6·W!/δ).
pub fn tree(model: &tree::Model, samples: u32, delta: f64) -> Bound {
    let translators: f64 = (1..=model.words).map(f64::from).product();
    let texts = f64::from(model.a).powi(model.depth.into());
    let rate = f64::max(1.0 / f64::from(samples), 4.0 / texts);
    Bound::given(true, 16.0 * rate * (6.0 * translators / delta).ln())
}

/// Theorem 4.13: (6/α)·max(1/m, 16/|T|)·ln(6·|Θ|/δ), for 0 < α ≤ ½ and δ ≤ ½.
pub fn nonsense(model: &nonsense::Model, samples: u32, delta: f64) -> Bound {
    let texts = f64::from(nonsense::SOURCE_TEXTS);
    let rate = f64::max(1.0 / f64::from(samples), 16.0 / texts);
    Bound::given(
        model.alpha > 0.0 && model.alpha <= 0.5 && delta <= 0.5,
        6.0 / model.alpha * rate * (6.0 * f64::from(model.translators) / delta).ln(),
    )
}

/// Theorem 4.18, on edge error: max(64·L/(α²·p·q²·r²), (2/(α·q))·√(2L/m)) with L = ln(6·nʳ/δ) and
/// q = 1 − p, for 0 < α < 1.
pub fn graph(model: &graph::Model, samples: u32, delta: f64) -> Bound {
    let (alpha, p, r) = (model.alpha, model.p, f64::from(model.r));
    let q = 1.0 - p;
    let log = (6.0 / delta).ln() + r * f64::from(model.n).ln();
    let ambiguity = 64.0 * log / (p * (alpha * q * r).powi(2));
    let sampling = 2.0 / (alpha * q) * (2.0 * log / f64::from(samples)).sqrt();
    Bound::given(alpha > 0.0 && alpha < 1.0, ambiguity.max(sampling))
}
