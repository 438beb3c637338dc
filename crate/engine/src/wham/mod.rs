//! The jobs that run the published WhAM from the user's own files.

mod choice;
mod jobs;
mod published;
#[cfg(test)]
mod tests;
mod timing;
#[cfg(feature = "train")]
pub(crate) mod tuning;
mod voice;

pub use choice::WhamChoice;
pub use jobs::{
    CheckRequest, EmbedRequest, LoadRequest, Loaded, VectorReport, WhamEmbedding, check, embed,
    load,
};
pub use published::{Published, WhamProgress};
pub use spyhop_models::wham::{Layer, Precision};
pub use timing::{Estimate, Part, TimeRequest, Timing, estimate, time};

pub(crate) fn list(jobs: &mut impl crate::Jobs) {
    jobs.add("wham.load", load);
    jobs.add("wham.coda", crate::codas::coda);
    jobs.add("wham.estimate", estimate);
    jobs.add("wham.embed", embed);
    jobs.add("wham.check", check);
    jobs.add("wham.time", time);
}
