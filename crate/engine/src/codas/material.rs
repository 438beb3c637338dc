//! Reads a folder of recordings into what a coda model learns from and is validated on.

use super::analysis::read_text;
use super::excerpt;
use crate::{Context, Fault, FileRef, JobError, Result};
use spyhop_audio::split::{Part, Split};
use spyhop_audio::table::Table;
use spyhop_audio::{Sound, rhythm};
use std::collections::BTreeMap;

/// Recordings are taken in equal windows of at most this many seconds.
const WINDOW_S: f64 = 8.0;

/// Recordings, and what is known of them.
#[derive(Clone, Debug, Default)]
pub struct Material {
    /// The recordings. Beside them may be a `labels.csv` (`file`, `group`), which says which belong
    /// together, and a `clicks.csv` (`file`, `t_peak_s`, perhaps `coda`), which marks their codas.
    pub files: Vec<FileRef>,
    /// Tables of intervals, which add rhythms.
    pub rhythms: Vec<FileRef>,
    /// A table (`name`, `part`) of the files, groups and dates to hold out. By default every fifth
    /// group is kept for validation.
    pub split: Option<FileRef>,
}

/// Something to learn from.
pub(crate) enum Piece<'a> {
    /// A window that is not silent, with its codas' click times if they are marked.
    Sound(&'a Sound, Option<Vec<Vec<f64>>>),
    /// A coda's intervals.
    Rhythm(&'a [f64]),
}

/// What the tables beside the recordings say, by file name.
#[derive(Default)]
struct Labels {
    groups: BTreeMap<String, String>,
    codas: BTreeMap<String, BTreeMap<String, Vec<f64>>>,
}

impl Labels {
    fn add(&mut self, name: &str, text: &str) -> Result<()> {
        let table = Table::parse(text, &["file"])?;
        let file = table.required("file")?;
        if name == "labels.csv" {
            let group = table.required("group")?;
            self.groups.extend(
                table.rows.iter().map(|row| (row.text(file).into(), row.text(group).into())),
            );
            return Ok(());
        }
        let (time, coda) = (table.required("t_peak_s")?, table.column(&["coda"]));
        for row in &table.rows {
            let codas = self.codas.entry(row.text(file).into()).or_default();
            codas.entry(row.text(coda).into()).or_default().extend(row.number(time)?);
        }
        Ok(())
    }
}

impl Material {
    /// Hands each piece to `take`, with whether it is for validation. The test part is never
    /// opened. Gives the reasons for which files were left out.
    pub(crate) async fn read(
        &self,
        context: &Context,
        mut take: impl FnMut(bool, Piece),
    ) -> Result<Vec<String>> {
        let is_table = |file: &&FileRef| ["labels.csv", "clicks.csv"].contains(&file.name.as_str());
        let (tables, recordings): (Vec<_>, Vec<_>) = self.files.iter().partition(is_table);
        let mut labels = Labels::default();
        for table in tables {
            labels
                .add(&table.name, &read_text(table, context)?)
                .map_err(|e| e.within(&table.name))?;
        }
        let group = |file: &FileRef| labels.groups.get(&file.name).unwrap_or(&file.name).clone();
        let groups: Vec<String> = recordings.iter().map(|file| group(file)).collect();
        let split = match &self.split {
            Some(file) => Split::parse(&read_text(file, context)?)
                .map_err(|error| JobError::from(error).within(&file.name))?,
            None => Split::every_fifth(groups.iter().map(String::as_str)),
        };

        let mut skipped = Vec::new();
        for (file, group) in recordings.into_iter().zip(&groups) {
            let part = split.part(&[&file.name, group]);
            let read = async {
                let mut recording = excerpt::open(file, context)?;
                let count = (recording.duration_s() / WINDOW_S).ceil();
                let length_s = recording.duration_s() / count;
                for start_s in (0..count as u64).map(|window| window as f64 * length_s) {
                    let window_s = start_s..start_s + length_s;
                    let sound = recording.read(1, window_s.clone());
                    let sound = sound.map_err(|error| JobError::from(error).within(&file.name))?;
                    let inside = |coda: &&Vec<f64>| coda.iter().all(|at_s| window_s.contains(at_s));
                    let shifted =
                        |coda: &Vec<f64>| coda.iter().map(|at_s| at_s - start_s).collect();
                    let marked = labels.codas.get(&file.name);
                    let codas =
                        marked.map(|codas| codas.values().filter(inside).map(shifted).collect());
                    if !sound.is_silent() {
                        take(part == Part::Validation, Piece::Sound(&sound, codas));
                    }
                    context.breathe().await?;
                }
                Ok::<_, JobError>(())
            };
            match if part == Part::Test { Ok(()) } else { read.await } {
                Err(error) if error.fault == Fault::Input => skipped.push(error.message),
                other => other?,
            }
        }
        for table in &self.rhythms {
            let rows = rhythm::read_table(&read_text(table, context)?);
            for row in rows.map_err(|error| JobError::from(error).within(&table.name))? {
                match split.part(&[&row.date]) {
                    Part::Test => {}
                    part => take(part == Part::Validation, Piece::Rhythm(&row.intervals_s)),
                }
            }
        }
        Ok(skipped)
    }
}
