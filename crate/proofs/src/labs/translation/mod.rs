//! Unsupervised translation (thesis chapter 4): with no dictionary, a sense of what is plausible to
//! say can pin down a translation.
//!
//! Each of the chapter's three models comes with its exact maximum-likelihood translator (MLE), ties
//! going to the lexicographically first.

pub mod bounds;
mod census;
mod curve;
pub mod graph;
pub mod nonsense;
mod search;
#[cfg(test)]
mod tests;
pub mod tree;

pub use census::Census;
pub use curve::Curve;
pub use search::{Translation, Translator};
