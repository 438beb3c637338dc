//! The few coarse operations that every network is made of.
//!
//! Each has a plain burn body, which is the reference, gives gradients and runs on the GPU. On a
//! device that [has kernels](crate::device::has_kernels) the same call runs a SIMD loop instead.
//! Activations are [batch, tokens, width] throughout.

mod attention;
mod block;
mod conv;
pub(crate) mod host;
mod known_answer;
mod linear;
mod lookup;
mod norm;

pub use attention::{Cache, Memory, attention};
pub use block::{Activation, Block};
pub use conv::{Filter, Snake};
pub use known_answer::check_against_cpu;
pub use linear::Linear;
pub use lookup::lookup;
pub use norm::Norm;

#[cfg(all(test, feature = "train"))]
mod tests;
