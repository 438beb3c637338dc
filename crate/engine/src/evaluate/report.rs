//! The one form of every evaluation's result, and the versioned files of this room.

use crate::{Context, FileRef, JobError, Result, Run};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};
use std::io::Read;
use ts_rs::TS;

/// The version of reports, studies, keys and answer sheets.
pub const VERSION: u32 = 1;
/// What a report's `format` says.
pub const FORMAT: &str = "spyhop-report";
/// The largest report, study or `.npy` file that is read, in megabytes.
pub const MAX_FILE_MB: u64 = 300;

/// Which evaluation a report is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each is named after its job")]
pub enum ReportKind {
    Game,
    Grid,
    Gcd,
    Task,
    Codas,
    Fad,
    Probe,
    Listening,
}

/// How far a run got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ReportStatus {
    /// It is under way. Such a report is progress, and has no records.
    Running,
    /// It ran to its end.
    Complete,
    /// It was stopped, and holds what it had by then.
    Cancelled,
}

/// A file that went into a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Fingerprint {
    /// Its name.
    pub name: String,
    /// Its SHA-256, in hexadecimal.
    pub sha256: String,
}

/// What a run was given. A recheck cannot confirm any of this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Provenance {
    /// The version of Spyhop.
    pub software: String,
    /// The model's name, if there was one.
    pub model: Option<String>,
    /// Its files.
    pub weights: Vec<Fingerprint>,
    /// What its files say of its training: its samples and its compute.
    pub training: Vec<String>,
    /// Where it ran: `cpu` or `gpu`.
    pub backend: String,
    /// The files of data.
    pub data: Vec<Fingerprint>,
    /// The files and rows that were left out, each with its cause.
    pub skipped: Vec<String>,
}

/// The result of one evaluation. The summary follows from the settings and the records alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(rename = "EvaluationReport")]
pub struct Report<Settings, Summary, Record> {
    /// Always `spyhop-report`.
    pub format: String,
    /// The version of this form.
    pub version: u32,
    /// Which evaluation.
    pub kind: ReportKind,
    /// How far it got.
    pub status: ReportStatus,
    /// What it was given.
    pub provenance: Provenance,
    /// Every setting, seeds included.
    pub settings: Settings,
    /// What it found.
    pub summary: Summary,
    /// The evidence, sample by sample.
    pub records: Vec<Record>,
}

impl<Settings, Summary, Record> Report<Settings, Summary, Record> {
    /// A complete report.
    pub fn new(
        kind: ReportKind,
        mut provenance: Provenance,
        settings: Settings,
        summary: Summary,
        records: Vec<Record>,
    ) -> Self {
        provenance.software = env!("CARGO_PKG_VERSION").into();
        if provenance.backend.is_empty() {
            provenance.backend = "cpu".into();
        }
        let (format, status) = (FORMAT.into(), ReportStatus::Complete);
        Self { format, version: VERSION, kind, status, provenance, settings, summary, records }
    }
}

/// How far an evaluation has come.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "EvaluationProgress")]
pub struct Progress<R> {
    /// What it is doing.
    pub stage: String,
    /// The share of that which is done.
    pub share: f64,
    /// The results so far. When a run is cancelled, its last progress holds its whole report.
    pub report: Option<R>,
}

/// A run of an evaluation whose report is an `R`.
pub type Evaluation<R> = Run<Progress<R>>;

impl<R> Evaluation<R> {
    /// Breathes, and tells the caller that `done` of `all` steps of `stage` are done.
    pub(super) async fn at(&self, stage: &str, done: usize, all: usize) -> Result<()> {
        if self.breathe().await? {
            self.announce(stage, done, all);
        }
        Ok(())
    }

    /// The same without the breath, for steps that are slow and breathe by themselves.
    pub(super) fn announce(&self, stage: &str, done: usize, all: usize) {
        let share = done as f64 / all.max(1) as f64;
        self.send(Progress { stage: stage.into(), share, report: None });
    }
}

/// A seed that JSON readers all hold exactly.
pub(super) fn checked_seed(seed: u64) -> Result<u64> {
    crate::within("the seed", seed, 0..=(1 << 53) - 1)
}

fn hexadecimal(hash: Sha256) -> String {
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Fingerprint {
    /// Of bytes in memory.
    pub fn of(name: &str, bytes: &[u8]) -> Self {
        Self { name: name.into(), sha256: hexadecimal(Sha256::new_with_prefix(bytes)) }
    }

    /// Of a file of any size.
    pub async fn of_file(file: &FileRef, context: &Context) -> Result<Self> {
        let (mut source, mut hash, mut piece) = (context.open(file)?, Sha256::new(), Vec::new());
        while source.by_ref().take(1 << 22).read_to_end(&mut piece)? > 0 {
            hash.update(&piece);
            piece.clear();
            context.breathe().await?;
        }
        Ok(Self { name: file.name.clone(), sha256: hexadecimal(hash) })
    }
}

/// Reads JSON that states this `format` and our version.
pub(super) fn parse<T: DeserializeOwned>(bytes: &[u8], format: &str) -> Result<T> {
    #[derive(Deserialize)]
    struct Stamp {
        format: String,
        version: u32,
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let refusal = |cause: String| JobError::input(format!("this is not a {format} file{cause}"));
    let stamp: Stamp =
        serde_json::from_slice(bytes).map_err(|error| refusal(format!(": {error}")))?;
    if stamp.format != format {
        return Err(refusal(format!(", but {:.40?}", stamp.format)));
    }
    if stamp.version != VERSION {
        let found = stamp.version;
        return Err(JobError::input(format!(
            "this is version {found}, and Spyhop reads {VERSION}"
        )));
    }
    serde_json::from_slice(bytes).map_err(|error| refusal(format!(": {error}")))
}
