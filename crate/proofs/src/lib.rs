//! Verifiers, protocols, evaluators and statistics.

pub mod labs;
