//! Unsupervised translation: the dictionary game, the tree model, and the thesis's figures.

mod dictionary;
mod figures;
#[cfg(all(test, not(target_family = "wasm")))]
mod tests;
mod tree;

pub use dictionary::{DictionaryReport, DictionaryRequest, Scored, dictionary};
pub use figures::{Figure, FiguresReport, FiguresRequest, Preset, figures};
pub use tree::{TreeReport, TreeRequest, TreeSize, tree};

use crate::{Result, within};

/// The δ at which the theorems are evaluated.
const DELTA: f64 = 0.01;

/// The search nodes allowed for one world.
fn node_budget(given: Option<u64>) -> Result<u64> {
    within("the node budget", given.unwrap_or(20_000_000), 1..=1_000_000_000_000)
}
