//! Recordings as the command line names them: files, folders, a channel and a window.

use crate::host::file_ref;
use spyhop_engine::codas::Excerpt;
use spyhop_engine::{Fault, FileRef, JobError, Result};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const AUDIO: [&str; 10] =
    ["wav", "wave", "rf64", "bwf", "flac", "aif", "aiff", "mp3", "ogg", "oga"];

#[derive(clap::Args)]
pub struct Window {
    /// The channel, counted from 1 [default: 1]
    #[arg(long)]
    channel: Option<u32>,
    /// Where the window starts, in seconds
    #[arg(long, value_name = "SECONDS")]
    start: Option<f64>,
    /// How long the window lasts, in seconds
    #[arg(long, value_name = "SECONDS")]
    duration: Option<f64>,
    /// Subtract the steady noise first
    #[arg(long)]
    denoise: bool,
}

impl Window {
    pub fn excerpt(&self) -> Excerpt {
        let Self { channel, start, duration, denoise } = *self;
        Excerpt { channel, start_s: start, duration_s: duration, denoise: denoise.then_some(true) }
    }
}

/// Whether the name ends in one of `extensions`, in any case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|it| found.eq_ignore_ascii_case(it)))
}

/// The files directly in `folder` that pass `test` and are not hidden, in order of name.
fn files_in(folder: &Path, test: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let entries =
        folder.read_dir().map_err(|error| JobError::from(error).within(folder.display()))?;
    let shown =
        entries.flatten().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut files: Vec<_> =
        shown.map(|entry| entry.path()).filter(|it| it.is_file() && test(it)).collect();
    files.sort();
    Ok(files)
}

/// `paths`, with each folder replaced by the recordings in it, and by its files named in `extras`.
pub fn recordings(paths: &[PathBuf], extras: &[&str]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let found = files_in(path, |file| has_extension(file, &AUDIO))?;
        if found.is_empty() {
            let cause = "holds no recordings, and folders inside it are not searched";
            return Err(JobError::input(format!("{} {cause}", path.display())));
        }
        files.extend(found);
        files.extend(extras.iter().map(|name| path.join(name)).filter(|extra| extra.is_file()));
    }
    Ok(files)
}

/// A coda model's files: none for the shipped one, a file, or those of a folder.
pub fn model_files(path: Option<&Path>) -> Result<Vec<FileRef>> {
    let Some(folder) = path.filter(|path| path.is_dir()) else {
        return Ok(path.map(file_ref).into_iter().collect());
    };
    match files_in(folder, |file| has_extension(file, &["pth", "safetensors"]))? {
        files if files.is_empty() => {
            Err(JobError::input(format!("{} holds no model", folder.display())))
        }
        files => Ok(files.iter().map(file_ref).collect()),
    }
}

/// A name for each input's result: its stem, with its extension or a number if that is taken.
pub fn result_names(inputs: &[PathBuf]) -> Vec<String> {
    let mut taken = BTreeSet::new();
    let name = |input: &PathBuf| {
        let [stem, whole] = [input.file_stem(), input.file_name()]
            .map(|name| name.unwrap_or_default().to_string_lossy().into_owned());
        let numbered = (2..).map(|number| format!("{stem} ({number})"));
        let mut choices = [stem.clone(), whole].into_iter().chain(numbered);
        choices.find(|name| taken.insert(name.to_lowercase())).expect("numbers do not run out")
    };
    inputs.iter().map(name).collect()
}

/// Does `work` on each item. Bad input is named and stops nothing, and makes the status 2.
pub fn for_each<T>(
    items: impl IntoIterator<Item = T>,
    mut work: impl FnMut(T) -> Result<()>,
) -> Result<ExitCode> {
    let (mut status, mut last) = (ExitCode::SUCCESS, String::new());
    for item in items {
        match work(item) {
            Err(error) if error.fault == Fault::Input => {
                // A bad setting fails every item alike, and is named once.
                if last != error.message {
                    eprintln!("spyhop: {error}");
                }
                (status, last) = (ExitCode::from(2), error.message);
            }
            other => other?,
        }
    }
    Ok(status)
}
