//! Evaluators learned from natural codas, against a coda model and two controls.

use super::clips::Reader;
use super::report::{Evaluation, Provenance, Report, ReportKind, checked_seed};
use crate::{FileRef, JobError, Result, within};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use spyhop_audio::Sound;
use spyhop_audio::embedding::{ACOUSTIC, ASPECTS, beeps, profile};
use spyhop_proofs::evaluation::distinction::{Stopping, Test};
use spyhop_proofs::evaluation::likeness::{LikenessPoint, SoundRecord, SoundRole, judge};
use spyhop_proofs::random::seeded;
use ts_rs::TS;

/// The most sounds in one run.
const MAX_SOUNDS: usize = 10_000;

/// Evaluates a coda model, or codas that were generated elsewhere.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields)]
pub struct CodasRequest {
    /// Natural codas that the model was not trained on. A third teach the evaluators, a third are
    /// the truth, and a third are the real control and the model's prompts.
    pub natural: Vec<FileRef>,
    /// Codas to judge in place of a model's.
    pub generated: Vec<FileRef>,
    /// The model's files; with none, the shipped WhAM-mini.
    pub model: Vec<FileRef>,
    /// Has the model make codas from nothing, in place of variations.
    pub from_nothing: Option<bool>,
    /// The greatest gap that counts as none; 0.1 if absent.
    pub epsilon: Option<f64>,
    /// The chance that one interval misses its gap; 0.05 if absent.
    pub alpha: Option<f64>,
    /// 1 if absent.
    pub seed: Option<u64>,
}

/// The settings of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct CodasSettings {
    /// What was judged: `variations`, `codas from nothing` or `given files`.
    pub judged: String,
    /// The greatest gap that counts as none.
    pub epsilon: f64,
    /// The chance that one interval misses its gap.
    pub alpha: f64,
    /// The seed of the split, the model and the fake.
    pub seed: u64,
}

/// The report of a run.
pub type CodasReport = Report<CodasSettings, Vec<LikenessPoint>, SoundRecord>;

fn record(name: &str, role: SoundRole, sound: &Sound) -> SoundRecord {
    let features = if sound.is_silent() { vec![0.0; ACOUSTIC.end] } else { profile(sound) };
    SoundRecord { name: name.into(), role, features, decisions: String::new() }
}

/// Deals the natural codas out, makes the model's and the fake's, and has them all judged.
pub async fn evaluate(request: CodasRequest, run: Evaluation<CodasReport>) -> Result<CodasReport> {
    let CodasRequest { mut natural, generated, model, .. } = request;
    let (is_live, from_nothing) = (generated.is_empty(), request.from_nothing == Some(true));
    let judged = if from_nothing { "codas from nothing" } else { "variations" };
    let settings = CodasSettings {
        judged: if is_live { judged } else { "given files" }.into(),
        epsilon: request.epsilon.unwrap_or(0.1),
        alpha: request.alpha.unwrap_or(0.05),
        seed: checked_seed(request.seed.unwrap_or(1))?,
    };
    Test::new(settings.epsilon, settings.alpha, Stopping::Fixed)?;
    within("the number of clips", natural.len() + generated.len(), 0..=MAX_SOUNDS / 2)?;
    let mut reader = Reader::new(is_live.then_some(&model), &run).await?;
    let (rng, mut sounds, mut dealt) = (&mut seeded(settings.seed, 0), Vec::new(), 0);
    natural.sort_by(|a, b| a.name.cmp(&b.name));
    natural.shuffle(rng);
    for (at, file) in natural.iter().chain(&generated).enumerate() {
        run.announce("Listening", at, natural.len() + generated.len());
        run.breathe().await?;
        let Some(sound) = reader.clip(file)? else { continue };
        let in_turn = [SoundRole::Sample, SoundRole::Truth, SoundRole::Real][dealt % 3];
        let role = if at < natural.len() { in_turn } else { SoundRole::Model };
        dealt += usize::from(at < natural.len());
        sounds.push(record(&file.name, role, &sound));
        if role == SoundRole::Real {
            sounds.push(record("beeps", SoundRole::Fake, &beeps(rng)));
        }
        if role == SoundRole::Real && is_live {
            let prompt = (!from_nothing).then_some(&sound);
            let made = reader.model().generate(prompt, settings.seed + dealt as u64, &run).await?;
            sounds.push(record(&file.name, SoundRole::Model, &made));
        }
    }
    if dealt < 6 || !sounds.iter().any(|sound| sound.role == SoundRole::Model) {
        return Err(reader.too_few("this needs six natural codas or more, and a coda to judge"));
    }
    summarise(settings, reader.provenance, sounds)
}

/// Has the sounds judged.
pub(super) fn summarise(
    settings: CodasSettings,
    provenance: Provenance,
    mut sounds: Vec<SoundRecord>,
) -> Result<CodasReport> {
    within("the number of sounds", sounds.len(), 0..=MAX_SOUNDS)?;
    if let Some(odd) = sounds.iter().find(|sound| sound.features.len() != ACOUSTIC.end) {
        return Err(JobError::input(format!(
            "{:?} does not have {} features",
            odd.name, ACOUSTIC.end
        )));
    }
    let test = Test::new(settings.epsilon, settings.alpha, Stopping::Fixed)?;
    let points = judge(&mut sounds, &ASPECTS, test);
    Ok(Report::new(ReportKind::Codas, provenance, settings, points, sounds))
}
