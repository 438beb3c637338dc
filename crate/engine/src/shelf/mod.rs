//! The paper's methods at work: training in its formats, and the shelf of models to compare.

#[cfg(feature = "train")]
mod ablation;
mod card;
mod catalogue;
mod measure;
#[cfg(feature = "train")]
mod settings;
#[cfg(test)]
mod tests;
#[cfg(feature = "train")]
mod training;
mod transcript;

#[cfg(feature = "train")]
pub use ablation::{Ablation, AblationRow, Varied, ablate};
pub use card::{Card, CardRequest, Phase, card};
pub use catalogue::{Listed, Row, Shelf, ShelfRequest, model_file, shelf};
pub use measure::{MeasureRequest, Subject, measure};
#[cfg(feature = "train")]
pub use settings::PaperSettings;
#[cfg(feature = "train")]
pub use training::{PaperTraining, train};
pub use transcript::{TranscriptRequest, transcript};

pub(crate) fn list(jobs: &mut impl crate::Jobs) {
    jobs.add("shelf.list", shelf);
    jobs.add("shelf.card", card);
    jobs.add("shelf.measure", measure);
    jobs.add("shelf.transcript", transcript);
    #[cfg(feature = "train")]
    {
        jobs.add("train.paper", train);
        jobs.add("train.ablation", ablate);
    }
}
