//! The paper's methods (thesis, chapter 2): its transcript formats, its network, its learners and
//! its checkpoints, and a second proof system that the same learners master.

mod authors;
mod format;
mod gcd;
mod gpt;
#[cfg(feature = "train")]
mod learner;
#[cfg(feature = "train")]
mod lesson;
mod model;
#[cfg(feature = "train")]
mod plan;
mod sumcheck;
mod system;
#[cfg(test)]
mod tests;

pub use authors::read_checkpoint;
pub use format::{Encoding, Format};
pub use gcd::{GcdSystem, PaperProver};
pub use gpt::{Gpt, GptSize};
#[cfg(feature = "train")]
pub use learner::Learner;
pub use model::{KIND, PaperConfig, Task};
#[cfg(feature = "train")]
pub use plan::{Method, Plan, Preset};
pub use sumcheck::SumcheckSystem;
pub use system::{ProofSystem, Score, Tally, Trial, Turn, play};
