//! Rectangular PCPs and rigid matrices (thesis chapter 1): the definitions, with exhaustive checkers,
//! and the small building blocks.
//!
//! The chapter's PCP and its rigid matrices are not built here; `docs/labs/pcp.md` says why.

pub mod cut;
mod matrix;
pub mod properties;
pub mod rigidity;
mod smoothing;
mod testers;
#[cfg(test)]
mod tests;
mod verifier;
pub mod wheel;

pub use matrix::{Cell, Matrix};
pub use smoothing::Smoothing;
pub use testers::{Split, chapter_pattern, linearity, low_degree, nearest_linear};
pub use verifier::{Check, Coins, Configuration, Grade, Roll, Shape, Tables, Verifier};
