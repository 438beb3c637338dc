//! PAC verification of unions of intervals: a buyer checks that a model is nearly the best of its
//! class with about √d samples, where learning it takes about d.
//!
//! The definition is Goldwasser, Rothblum, Shafer and Yehudayoff's (2021) and the √d rate is Mutreja
//! and Shafer's (2023). The two checks, their constants and their proof are this project's own;
//! `docs/labs/pac.md` has the proof.

mod buyer;
mod classifier;
mod costs;
mod runs;
mod seller;
mod table;
mod terms;
#[cfg(test)]
mod tests;
mod world;

pub use buyer::{Buyer, Check, Readings};
pub use classifier::Classifier;
pub use costs::{break_even, buyer_cost, learner_cost, learner_excess};
pub use seller::{Appraisal, Lies, Offer, Seller, Tabulation};
pub use table::Table;
pub use terms::Terms;
pub use world::World;
