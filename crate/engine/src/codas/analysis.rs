//! Looking at a recording, finding its clicks and codas, and reading rhythms from a table.

use super::excerpt::{self, Clip, Excerpt};
use super::note::Note;
use crate::{Context, FileRef, JobError, Result, Run};
use serde::{Deserialize, Serialize};
use spyhop_audio::codas::Coda;
use spyhop_audio::labels::{self, Origin};
use spyhop_audio::picture::Picture;
use spyhop_audio::recording::RecordingInfo;
use spyhop_audio::scan::{Marks, Scan};
use spyhop_audio::{rhythm, table};
use ts_rs::TS;

/// A text file of the request.
pub(super) fn read_text(file: &FileRef, context: &Context) -> Result<String> {
    let bytes = context.read(file, table::LONGEST as u64 >> 20)?;
    match String::from_utf8_lossy(&bytes) {
        text if text.contains('\0') => {
            Err(JobError::input("this is not UTF-8 text: save it as UTF-8").within(&file.name))
        }
        text => Ok(text.into_owned()),
    }
}

/// A table of clicks and codas that other tools open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum LabelFormat {
    /// A Raven selection table.
    Raven,
    /// An Audacity label track.
    Audacity,
}

/// A search for clicks and codas, in a recording of any length.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct ClicksRequest {
    /// The recording.
    pub file: FileRef,
    /// Its channel and window; by default all of the first channel.
    pub excerpt: Option<Excerpt>,
    /// Corrections to the detector.
    pub marks: Option<Marks>,
    /// A Raven table or Audacity labels, which take the place of `marks`.
    pub labels: Option<FileRef>,
    /// Also writes the findings as a table.
    pub export: Option<LabelFormat>,
}

/// What a recording holds. Times are seconds from the start of the file.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Analysis {
    /// The recording's name.
    pub file: String,
    /// The channel that was searched.
    pub channel: u32,
    /// The recording's format.
    pub info: RecordingInfo,
    /// Each click's time.
    pub clicks: Vec<f64>,
    /// Each click's level over the background, in decibels.
    pub snr_db: Vec<f32>,
    /// The codas.
    pub codas: Vec<Coda>,
    /// What `labels` said.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub marks: Option<Marks>,
    /// The table that `export` asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub table: Option<String>,
}

/// Finds clicks and codas, in flat memory. Progress is the share done.
pub async fn clicks(request: ClicksRequest, run: Run<f64>) -> Result<Analysis> {
    let ClicksRequest { file, excerpt, marks, labels, export } = request;
    let (excerpt, mut recording) = (excerpt.unwrap_or_default(), excerpt::open(&file, &run)?);
    let origin = Origin { file: &file.name, channel: excerpt.channel() };
    let read_labels = |table: FileRef| {
        let marks = labels::read(&read_text(&table, &run)?, origin);
        marks.map_err(|error| JobError::from(error).within(&table.name))
    };
    let imported = labels.map(read_labels).transpose()?;
    let marks = imported.clone().or(marks).unwrap_or_default();
    let mut info = recording.info();
    let outside = marks.added.iter().filter(|at_s| !(0.0..=info.duration_s).contains(at_s)).count();
    if outside > 0 {
        info.warnings.push(format!("{outside} marked clicks lie outside the recording."));
    }
    let search = async {
        let window_s = excerpt.window_s(f64::INFINITY)?;
        let mut scan = Scan::new(&recording, origin.channel, window_s, excerpt.denoises(), marks)?;
        let blocks = scan.remaining() as f64;
        while scan.remaining() > 0 {
            scan.step(&mut recording)?;
            run.tick(|| 1.0 - scan.remaining() as f64 / blocks).await?;
        }
        Ok::<_, JobError>(scan.finish()?)
    };
    let findings = search.await.map_err(|error| error.within(&file.name))?;
    Ok(Analysis {
        table: export.map(|format| match format {
            LabelFormat::Raven => labels::write_raven(&findings, origin, info.rate),
            LabelFormat::Audacity => labels::write_audacity(&findings),
        }),
        channel: origin.channel,
        file: file.name,
        info,
        clicks: findings.clicks.iter().map(|click| click.time_s).collect(),
        snr_db: findings.clicks.iter().map(|click| (click.snr_db * 10.0).round() / 10.0).collect(),
        codas: findings.codas,
        marks: imported,
    })
}

/// A look at up to a minute of a recording.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct ViewRequest {
    /// The recording.
    pub file: FileRef,
    /// Its channel and window.
    pub excerpt: Option<Excerpt>,
    /// Draws the file's whole band, and not only the 22 kHz that is analysed.
    pub full_band: Option<bool>,
}

/// What a page shows of a window.
#[derive(Clone, Debug, Serialize, TS)]
pub struct View {
    /// The recording's format.
    pub info: RecordingInfo,
    /// The window.
    pub clip: Clip,
    /// How the recording was made, if Spyhop made it.
    pub note: Option<Note>,
}

/// Reads a window, and no more of the file, to draw and to play.
pub async fn view(request: ViewRequest, run: Run<()>) -> Result<View> {
    let ViewRequest { file, excerpt, full_band } = request;
    let (excerpt, mut recording) = (excerpt.unwrap_or_default(), excerpt::open(&file, &run)?);
    let sound = excerpt.read(&mut recording).map_err(|error| error.within(&file.name))?;
    run.breathe().await?;
    let mut clip = Clip::of(excerpt.prepare(&sound));
    if full_band == Some(true) {
        clip.picture = Picture::of(&sound, Clip::COLUMNS);
    }
    Ok(View { info: recording.info(), clip, note: Note::of(&recording).ok() })
}

/// Asks for rhythms to use as prompts.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields)]
pub struct RhythmsRequest {
    /// A table of intervals, such as `DominicaCodas.csv`; by default the named types.
    pub table: Option<FileRef>,
}

/// A rhythm that can be a prompt.
#[derive(Clone, Debug, Serialize, TS)]
pub struct NamedRhythm {
    /// Its type: the table's, or else the one that fits.
    pub name: String,
    /// Its line in the table.
    pub line: Option<u64>,
    /// Its intervals in seconds.
    pub intervals_s: Vec<f64>,
    /// Why it cannot be a prompt after all, as with a click that was marked twice.
    pub fault: Option<String>,
}

/// The named rhythm types, the commonest first, or the rows of a table.
pub async fn rhythms(request: RhythmsRequest, run: Run<()>) -> Result<Vec<NamedRhythm>> {
    let named = |name: &str, line, intervals_s: Vec<f64>| NamedRhythm {
        name: if name.is_empty() { rhythm::classify(&intervals_s) } else { name }.into(),
        line,
        fault: rhythm::check(&intervals_s).err().map(|fault| fault.to_string()),
        intervals_s,
    };
    let Some(table) = request.table else {
        let types = rhythm::types().iter();
        return Ok(types.map(|kind| named(&kind.name, None, kind.typical_intervals())).collect());
    };
    match rhythm::read_table(&read_text(&table, &run)?) {
        Ok(rows) if rows.is_empty() => Err(JobError::input("the table has no rows")),
        Ok(rows) => {
            Ok(rows.into_iter().map(|r| named(&r.kind, Some(r.line), r.intervals_s)).collect())
        }
        Err(error) => Err(error.into()),
    }
    .map_err(|error| error.within(&table.name))
}
