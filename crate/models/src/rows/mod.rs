//! The default GCD prover: a small transformer that writes long division, row by row.
//!
//! This is Annotated Transcript Learning (thesis, section 2.3) with an annotation of our own, in
//! which every token is an easy function of the last two rows.

mod format;
mod network;
#[cfg(feature = "train")]
mod teacher;
#[cfg(feature = "train")]
pub mod training;

pub use format::MAX_INPUT;
pub use network::{RowConfig, RowTransformer};

/// This family's name in a model file.
pub const KIND: &str = "rows";
