//! The job that makes codas.

use super::excerpt::{self, Clip, Excerpt, LONGEST_S};
use super::note::{FORMAT, Heard, Note, short_hash};
use super::{Brief, Prompt, TokenGrid, Unmasking, Voice};
use crate::wham::{Published, WhamChoice, WhamProgress};
use crate::{Bytes, Context, FileRef, JobError, Result, Run, within};
use serde::{Deserialize, Serialize};
use spyhop_audio::codas::Coda;
use spyhop_audio::picture::Picture;
use spyhop_audio::{RATE, Sound, rhythm, scan};
use spyhop_models::masked::Settings;
use std::collections::BTreeMap;
use ts_rs::TS;

/// The most codas of one job, and the most seconds of them: all are held until it ends.
const MOST_TAKES: u32 = 100;
const MOST_SECONDS: f64 = 600.0;
/// JavaScript holds whole numbers exactly up to here.
const GREATEST_SEED: u64 = (1 << 53) - 1 - MOST_TAKES as u64;

/// A rhythm as people give it.
#[derive(Clone, Debug, PartialEq, Deserialize, TS)]
#[serde(untagged)]
pub enum Rhythm {
    /// A type's name, such as `1+1+3`, or intervals in seconds with commas between them.
    Text(String),
    /// Intervals in seconds.
    Intervals(Vec<f64>),
}

/// Asks for codas: from a recording, from a rhythm, or from nothing.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields)]
pub struct CodaRequest {
    /// A recording to answer.
    pub file: Option<FileRef>,
    /// Its channel and window; by default the first minute of the first channel.
    pub excerpt: Option<Excerpt>,
    /// A rhythm to answer.
    pub rhythm: Option<Rhythm>,
    /// What to keep of the prompt; by default what suits it.
    pub preset: Option<String>,
    /// Changes to the preset's settings, by name.
    #[ts(type = "Record<string, number | boolean | string>", optional)]
    pub set: Option<BTreeMap<String, serde_json::Value>>,
    /// The first coda's seed. Each further one takes the next number.
    pub seed: Option<u64>,
    /// How many codas.
    pub count: Option<u32>,
    /// The model's files; by default the shipped WhAM-mini.
    pub model: Option<Vec<FileRef>>,
    /// The published WhAM with its options, in place of `model`.
    pub wham: Option<WhamChoice>,
    /// A WAV that Spyhop made, to make again. Its recording and model must be given too.
    pub again: Option<FileRef>,
    /// Adds what a page shows: the prompt, the codec's version of it, pictures and grids.
    pub show: Option<bool>,
}

/// The coda under way.
#[derive(Clone, Debug, Serialize, TS)]
pub struct CodaProgress {
    /// How many are finished.
    pub done: u32,
    /// Its grid.
    pub grid: TokenGrid,
    /// What the published WhAM is doing.
    pub status: Option<WhamProgress>,
}

/// One generated coda.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Made {
    /// Its seed.
    pub seed: u64,
    /// The periodic prompt's shift.
    pub roll: u32,
    /// A float WAV, marked as synthetic, with what is needed to make it again.
    pub wav: Bytes,
    /// The clicks that the detector finds in that sound.
    pub clicks: Vec<f64>,
    /// The codas among them.
    pub codas: Vec<Coda>,
    /// Its waveform and spectrogram, under `show`.
    pub picture: Option<Picture>,
    /// Its tokens, under `show`.
    pub grid: Option<TokenGrid>,
}

/// The codas, and how they were made.
#[derive(Clone, Debug, Serialize, TS)]
pub struct CodaReport {
    /// The model's name.
    pub model: String,
    /// Where it ran: `cpu` or `gpu`.
    pub backend: String,
    /// The preset that was used.
    pub preset: String,
    /// Every setting.
    pub settings: Settings,
    /// What each row of a grid holds, if the rows have meanings.
    pub row_names: Vec<String>,
    /// The prompt, under `show`. A rhythm is shown as beeps.
    pub prompt: Option<Clip>,
    /// A recording through the codec alone, under `show`.
    pub reconstruction: Option<Clip>,
    /// The codas.
    pub takes: Vec<Made>,
    /// What was worked around.
    pub warnings: Vec<String>,
    /// The seconds that making them took, once the model was loaded.
    pub seconds: f64,
}

impl CodaRequest {
    /// Takes prompt, settings and seed from the file to be made again, and gives its note.
    fn recall(&mut self, context: &Context) -> Result<Option<Note>> {
        let Some(file) = &self.again else { return Ok(None) };
        let note = Note::of(&excerpt::open(file, context)?).map_err(|e| e.within(&file.name))?;
        if let (Some(heard), None) = (&note.recording, &self.file) {
            let needs = format!("making this again needs its prompt, {}", heard.file);
            return Err(JobError::input(needs).within(&file.name));
        }
        self.file.take_if(|_| note.recording.is_none());
        self.excerpt = note.recording.as_ref().map(|heard| heard.excerpt);
        self.rhythm = note.rhythm.clone().map(Rhythm::Intervals);
        (self.preset, self.seed) = (Some(note.preset.clone()), Some(note.seed));
        Ok(Some(note))
    }

    fn prompt(
        &self,
        warnings: &mut Vec<String>,
        context: &Context,
    ) -> Result<(Prompt, Option<Heard>)> {
        let intervals_s = match (&self.file, &self.rhythm) {
            (None, None) => return Ok((Prompt::Nothing, None)),
            (Some(_), Some(_)) => return Err(JobError::input("give a file or a rhythm, not both")),
            (Some(file), None) => {
                let (sound, heard) =
                    hear(file, self.excerpt.unwrap_or_default(), warnings, context)?;
                let sound = if self.wham.is_some() {
                    heard.excerpt.untouched(file, context)?
                } else {
                    sound
                };
                return Ok((Prompt::Sound(sound), Some(heard)));
            }
            (None, Some(Rhythm::Text(text))) => rhythm::parse(text)?,
            (None, Some(Rhythm::Intervals(given))) => {
                rhythm::check(given).map(|()| given.clone())?
            }
        };
        if intervals_s.iter().sum::<f64>() > LONGEST_S {
            return Err(JobError::input(format!("a rhythm may last {LONGEST_S} s at most")));
        }
        Ok((Prompt::Rhythm(intervals_s), None))
    }

    /// The seconds of the prompt and the steps that the published WhAM would be given.
    pub(crate) fn extent(&mut self, context: &Context) -> Result<(f64, u32)> {
        let original = self.recall(context)?;
        let (prompt, _) = self.prompt(&mut Vec::new(), context)?;
        let preset = Published::brief(&prompt, self.preset.as_deref())?.settings;
        let mut settings = original.map_or(preset, |original| original.settings);
        self.change(&mut settings)?;
        Ok((Published::sound(&prompt).duration_s(), settings.num_steps))
    }

    /// Applies `set`, in which WhAM's app also has the seed.
    fn change(&mut self, settings: &mut Settings) -> Result<()> {
        for (name, value) in self.set.iter().flatten() {
            let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            if name.trim().eq_ignore_ascii_case("seed") {
                let wrong =
                    |_| JobError::input(format!("seed must be a whole number, not {value:?}"));
                self.seed = Some(value.trim().parse().map_err(wrong)?);
            } else {
                settings.set(name, &value)?;
            }
        }
        Ok(settings.check()?)
    }
}

/// Reads a recording as a prompt.
fn hear(
    file: &FileRef,
    excerpt: Excerpt,
    warnings: &mut Vec<String>,
    context: &Context,
) -> Result<(Sound, Heard)> {
    let mut recording = excerpt::open(file, context)?;
    let sound = excerpt.read(&mut recording).map_err(|error| error.within(&file.name))?;
    if sound.is_silent() {
        return Err(JobError::from(spyhop_audio::Error::Silent).within(&file.name));
    }
    let info = recording.info();
    warnings.extend(info.warnings);
    if excerpt.duration_s.is_none()
        && info.duration_s - excerpt.start_s.unwrap_or(0.0) > LONGEST_S + 0.1
    {
        warnings.push(format!(
            "Only {LONGEST_S} s of the recording's {:.0} s are used.",
            info.duration_s
        ));
    }
    if excerpt.channel.is_none() && info.channels > 1 {
        warnings.push(format!("Only the first of {} channels is used.", info.channels));
    }
    let samples_id = short_hash(&Bytes::from_floats(&sound.samples).0);
    Ok((excerpt.prepare(&sound), Heard { file: file.name.clone(), excerpt, samples_id }))
}

impl Prompt {
    /// The prompt as sound, in which a rhythm is beeps.
    pub fn sound(&self) -> Option<Sound> {
        match self {
            Self::Nothing => None,
            Self::Rhythm(intervals_s) => Some(rhythm::beeps(intervals_s, RATE)),
            Self::Sound(sound) => Some(sound.clone()),
        }
    }
}

/// Has a model answer a prompt, once for each seed.
pub async fn coda(mut request: CodaRequest, run: Run<CodaProgress>) -> Result<CodaReport> {
    let count = within("the number of codas", request.count.unwrap_or(1), 1..=MOST_TAKES)?;
    let files = request.model.take().unwrap_or_default();
    request.wham = request.wham.take().or_else(|| WhamChoice::of(&files));
    let (original, mut warnings) = (request.recall(&run)?, Vec::new());
    let (prompt, recording) = request.prompt(&mut warnings, &run)?;
    let heard = prompt.sound();
    if heard.as_ref().is_some_and(|sound| sound.duration_s() * f64::from(count) > MOST_SECONDS) {
        return Err(JobError::input(format!("one batch may last {MOST_SECONDS} s in all")));
    }
    let voice = match &request.wham {
        Some(choice) => {
            let loading =
                |status| CodaProgress { done: 0, grid: TokenGrid::default(), status: Some(status) };
            Voice::published(choice.load(&run, |status| run.send(loading(status))).await?)
        }
        None => Voice::load(&files, &run).await?,
    };
    let started_ms = run.elapsed_ms();
    let mut brief = voice.brief(&prompt, request.preset.as_deref())?;
    if let Some(original) = original {
        let id = |heard: &Option<Heard>| heard.as_ref().map(|heard| heard.samples_id.clone());
        if original.model_id != voice.id {
            let cause =
                format!("it was made by other weights: {} ({})", original.model, original.model_id);
            return Err(JobError::input(cause));
        } else if id(&original.recording) != id(&recording) {
            warnings.push("This is not the very recording that it was made from.".into());
        }
        brief.settings = original.settings;
    }
    request.change(&mut brief.settings)?;
    warnings.extend(voice.remarks(&brief.settings));
    let first_seed = within("the seed", run.seed(request.seed), 0..=GREATEST_SEED)?;

    let shows = request.show == Some(true);
    let mut note = Note {
        format: FORMAT,
        synthetic: true,
        model: voice.name.clone(),
        model_id: voice.id.clone(),
        recording,
        rhythm: if let Prompt::Rhythm(intervals_s) = &prompt {
            Some(intervals_s.clone())
        } else {
            None
        },
        preset: brief.preset.clone(),
        settings: brief.settings.clone(),
        seed: first_seed,
    };
    let mut takes = Vec::new();
    for done in 0..count {
        note.seed = first_seed + u64::from(done);
        let watch = |so_far: &Unmasking| {
            run.send(CodaProgress { done, grid: so_far.grid(), status: so_far.status })
        };
        let take = voice.answer(&prompt, &brief, note.seed, &run, watch).await?;
        let findings = scan::analyse(&take.sound);
        takes.push(Made {
            seed: note.seed,
            roll: take.roll,
            wav: Bytes(note.wav(&take.sound)),
            clicks: findings.clicks.iter().map(|click| click.time_s).collect(),
            codas: findings.codas,
            picture: shows.then(|| Picture::of(&take.sound, Clip::COLUMNS)),
            grid: shows.then_some(take.grid),
        });
    }
    let seconds = (run.elapsed_ms() - started_ms) / 1000.0;
    let Brief { preset, settings } = brief;
    let reconstruction = match &prompt {
        Prompt::Sound(sound) if shows => Some(voice.reconstruct(sound, Some(&preset), &run).await?),
        _ => None,
    };
    Ok(CodaReport {
        model: voice.name.clone(),
        backend: voice.backend.into(),
        preset,
        settings,
        row_names: voice.row_names().iter().map(|&name| name.into()).collect(),
        prompt: heard.filter(|_| shows).map(Clip::of),
        reconstruction: reconstruction.map(Clip::of),
        takes,
        warnings,
        seconds,
    })
}
