//! Verifiers, protocols, evaluators and statistics.
