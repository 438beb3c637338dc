//! The networks, their codecs and their training.
//!
//! Each network is defined once, from the operations in [`ops`] and the tensors of a
//! [`weights::Weights`] source. The device decides the rest: gradients, SIMD kernels or the GPU.

pub mod checkpoint;
pub mod device;
pub mod error;
pub mod file;
pub mod masked;
pub mod mini;
pub mod ops;
pub mod paper;
pub mod parallel;
pub mod prover;
pub mod rows;
#[cfg(feature = "train")]
pub mod train;
pub mod weights;
pub mod wham;

pub use burn::tensor::Device;
pub use error::{ModelError, Result};
