//! The one trainer: seeded, resumable and data-parallel, on the CPU or a GPU.
//!
//! Parameters and optimiser state live on the CPU. Each step, each shard of the batch builds the
//! network anew from them on the training device, and its gradients come back in one read.

pub(crate) mod loss;
mod optimiser;
mod parameters;
mod recipe;
mod trainer;

pub use loss::cross_entropy;
pub use recipe::{Decay, Optimiser, Recipe};
pub use trainer::{Shard, Trainer};
