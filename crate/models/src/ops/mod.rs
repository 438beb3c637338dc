//! The few coarse operations that every network is made of.
//!
//! Each has a plain burn body, which is the reference, and trains on the GPU. On the CPU the same
//! call runs a SIMD loop instead, and so does its backward pass; inference on a GPU runs a shader.
//! Activations are [batch, tokens, width] throughout.

mod attention;
mod block;
mod conv;
mod elementwise;
#[cfg(feature = "train")]
pub(crate) mod gradient;
pub(crate) mod host;
mod known_answer;
mod linear;
mod lookup;
mod norm;
#[cfg(feature = "gpu")]
mod shaders;

pub use attention::{Cache, Memory, attention};
pub use block::{Activation, Block};
pub use conv::{Filter, Snake};
pub use elementwise::{add, multiply};
pub use known_answer::check_against_cpu;
pub use linear::Linear;
pub use lookup::lookup;
pub use norm::Norm;
pub use spyhop_kernels::int8::Quantised;

#[cfg(all(test, feature = "train"))]
mod tests;
