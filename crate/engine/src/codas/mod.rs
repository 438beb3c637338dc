//! The Codas room's jobs: looking at a recording, finding its codas, and making new ones.

mod analysis;
mod excerpt;
#[cfg(feature = "train")]
mod material;
mod mini;
mod note;
mod synthesis;
#[cfg(test)]
mod tests;
mod timing;
#[cfg(feature = "train")]
mod training;
mod unmasking;
mod voice;

pub use analysis::{
    Analysis, ClicksRequest, LabelFormat, NamedRhythm, RhythmsRequest, View, ViewRequest, clicks,
    rhythms, view,
};
pub use excerpt::{Clip, Excerpt, LONGEST_S};
#[cfg(feature = "train")]
pub use material::Material;
#[cfg(feature = "train")]
pub(crate) use material::Piece;
pub use note::Note;
pub use synthesis::{CodaProgress, CodaReport, CodaRequest, Made, Rhythm, coda};
#[cfg(feature = "train")]
pub use training::{MiniTraining, Tuning, train, tune};
pub use unmasking::{TokenGrid, Unmasking};
pub use voice::{Brief, Family, Prompt, Take, Voice};

pub(crate) fn list(jobs: &mut impl crate::Jobs) {
    jobs.add("codas.coda", coda);
    jobs.add("codas.clicks", clicks);
    jobs.add("codas.view", view);
    jobs.add("codas.rhythms", rhythms);
    jobs.add("codas.passes", timing::passes);
}
