//! The Prove room's jobs: a model's proofs, and the verifier alone.

mod batch;
mod inside;
mod model;
mod score;
mod single;
#[cfg(test)]
mod tests;
#[cfg(feature = "train")]
mod training;

pub use batch::{BatchProgress, BatchReport, BatchRequest, Format, batch};
pub use inside::{InsideRequest, inside};
pub use model::{DEFAULT_MODEL, Model, ModelChoice};
pub use score::{MapRequest, Score, ScoreRequest, map, score};
pub use single::{Examination, Proof, ProveRequest, VerifyRequest, prove, verify};
#[cfg(feature = "train")]
pub use training::{RowTraining, train};

pub(crate) fn list(jobs: &mut impl crate::Jobs) {
    jobs.add("prove.prove", prove);
    jobs.add("prove.verify", verify);
    jobs.add("prove.batch", batch);
    jobs.add("prove.inside", inside);
    jobs.add("prove.score", score);
    jobs.add("prove.map", map);
    #[cfg(feature = "train")]
    jobs.add("train.rows", train);
}
