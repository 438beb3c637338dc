//! Verifiers, protocols, evaluators and statistics.
//!
//! This crate cannot see a model, so no verdict can lean on one.

pub mod bezout;
pub mod euclid;
pub mod evaluation;
pub mod inputs;
pub mod labs;
pub mod multilinear;
pub mod random;
pub mod stats;
