//! The recordings, their labels, and the binary.

use serde_json::Value;
use spyhop_engine::audio::rhythm::{self, TimedCoda};
use spyhop_engine::audio::split::{Part, Split};
use spyhop_engine::audio::table::Table;
use spyhop_engine::audio::{Recording, Sound};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// The five commonest types of the Dominica table, and 4D, which is fourth among the clips.
pub const COMMONEST: [&str; 6] = ["1+1+3", "5R1", "5R3", "4R2", "5R2", "4D"];

pub fn path(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("SPYHOP_WHALE_DATA").expect("SPYHOP_WHALE_DATA is set"))
        .join(name)
}

pub fn table(name: &str) -> Table {
    Table::parse(&std::fs::read_to_string(path(name)).unwrap(), &["file"]).unwrap()
}

/// The part that is measured.
pub fn part() -> Part {
    match std::env::var("SPYHOP_CODA_PART").as_deref() {
        Ok("validation") => Part::Validation,
        Ok("training") => Part::Training,
        _ => Part::Test,
    }
}

/// The recordings in the subfolders of `folder`.
pub fn files_below(folder: &str) -> Vec<PathBuf> {
    let entries = |folder: PathBuf| folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries(path(folder)).flat_map(entries).collect();
    files.sort();
    files
}

pub fn read(path: &Path) -> Sound {
    let file = std::io::BufReader::new(std::fs::File::open(path).unwrap());
    Recording::open(file).unwrap().read_all().unwrap().standardised()
}

/// A DSWP clip, with the experts' coda.
pub struct Clip {
    pub path: PathBuf,
    pub part: Part,
    pub kind: String,
    pub clicks_s: Vec<f64>,
}

/// The clips that pass `test`.
pub fn clips(test: impl Fn(&Clip) -> bool) -> Vec<Clip> {
    let (labels, clicks) = (table("codas/dswp/labels.csv"), table("codas/dswp/clicks.csv"));
    let (split, peak) = (Split::shipped(), clicks.column(&["t_peak_s"]));
    let [group, kind] = ["group", "coda_type"].map(|name| labels.column(&[name]));
    let clips = labels.rows.iter().map(|row| {
        let own = clicks.rows.iter().filter(|click| click.text(0) == row.text(0));
        Clip {
            path: path("codas/dswp").join(row.text(0)),
            part: split.part(&[row.text(0), row.text(group)]),
            kind: row.text(kind).into(),
            clicks_s: own.map(|click| click.number(peak).unwrap().unwrap()).collect(),
        }
    });
    clips.filter(test).collect()
}

/// The rows of the Dominica table in `part`.
pub fn rhythms(part: Part) -> Vec<TimedCoda> {
    let text = std::fs::read_to_string(path("timing/DominicaCodas.csv")).unwrap();
    let (mut rows, split) = (rhythm::read_table(&text).unwrap(), Split::shipped());
    rows.retain(|row| split.part(&[&row.date]) == part && rhythm::check(&row.intervals_s).is_ok());
    rows
}

/// Runs `spyhop --json`, with `words` and then `paths` as its arguments, and gives its lines.
pub fn spyhop(words: &str, paths: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Vec<Value> {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_spyhop"));
    let output = command.arg("--json").args(words.split_whitespace()).args(paths).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}

pub fn numbers(list: &Value) -> Vec<f64> {
    serde_json::from_value(list.clone()).unwrap()
}

/// The share of `trials` that hold.
pub fn share(trials: impl IntoIterator<Item = bool>) -> f64 {
    let trials: Vec<bool> = trials.into_iter().collect();
    trials.iter().filter(|&&holds| holds).count() as f64 / trials.len() as f64
}
