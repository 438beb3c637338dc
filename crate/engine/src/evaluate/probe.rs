//! A two-layer head on frozen embeddings of labelled clips, beside its baselines.

use super::clips::{Contents, Embedding, MAX_NUMBERS, Reader};
use super::report::{Evaluation, Fingerprint, Report, ReportKind, checked_seed};
use crate::{Context, FileRef, JobError, Result, within};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use spyhop_audio::frechet;
use spyhop_audio::table::Table;
use spyhop_proofs::evaluation::probe::{ProbeRecord, ProbeScore, Split, scores, usable_labels};
use spyhop_proofs::random::seeded;
use std::collections::BTreeMap;
use ts_rs::TS;

/// Probes an embedding for a label.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields)]
pub struct ProbeRequest {
    /// Audio, or one `.npy` file for each clip.
    pub files: Vec<FileRef>,
    /// A table with the columns `file`, `label` and `group`, and perhaps `recorder`, `start_s` and
    /// `end_s`. Without one, a file's name must be `label/file` or `label/group/file`.
    pub labels: Option<FileRef>,
    /// The column to predict, if it is not `label`.
    pub label: Option<String>,
    /// The column of groups, if it is not `group`.
    pub group: Option<String>,
    /// Splits by clip and not by group. Neighbouring clips then leak into each other.
    pub by_clip: Option<bool>,
    /// The embedding of audio.
    pub embedding: Embedding,
    /// The model's files; with none, the shipped WhAM-mini.
    pub model: Vec<FileRef>,
    /// How many of the commonest labels are kept; all if absent.
    pub classes: Option<usize>,
    /// How many splits and heads; 3 if absent.
    pub seeds: Option<u64>,
    /// The most epochs; 40 if absent.
    pub epochs: Option<u32>,
    /// The first seed; 1 if absent.
    pub seed: Option<u64>,
}

/// The settings of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ProbeSettings {
    /// The column that was predicted.
    pub label: String,
    /// The labels that were kept.
    pub classes: Vec<String>,
    /// The embedding that was asked for. The others are baselines.
    pub embedding: String,
    /// Whether the split ignored groups.
    pub by_clip: bool,
    /// The seeds.
    pub seeds: Vec<u64>,
    /// The most epochs.
    pub epochs: u32,
}

/// The report of a run.
pub type ProbeReport = Report<ProbeSettings, Vec<ProbeScore>, ProbeRecord>;

/// A clip that has a label.
struct Labelled<'a> {
    file: &'a FileRef,
    record: ProbeRecord,
}

/// A file's name without its folder, its extension or its case.
fn stem(name: &str) -> String {
    let name = name.rsplit(['/', '\\']).next().unwrap_or(name);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_lowercase()
}

impl ProbeRequest {
    /// The clips whose names hold their labels.
    fn by_folder(&self) -> Vec<Labelled<'_>> {
        let labelled = self.files.iter().filter_map(|file| {
            let (label, rest) = file.name.split_once('/')?;
            let group = rest.split_once('/').map_or("", |(group, _)| group).into();
            let (name, label) = (file.name.clone(), label.into());
            Some(Labelled {
                file,
                record: ProbeRecord { name, label, group, ..ProbeRecord::default() },
            })
        });
        labelled.collect()
    }

    /// The clips that the table labels.
    fn by_table(&self, bytes: &[u8], skipped: &mut Vec<String>) -> Result<Vec<Labelled<'_>>> {
        let table = Table::parse(str::from_utf8(bytes)?, &["file", "filename"])?;
        table.check_widths()?;
        let label = table.required(self.label.as_deref().unwrap_or("label"))?;
        let group = self.group.as_deref().map(|name| table.required(name)).transpose()?;
        let [name, usual_group, recorder, start, end] =
            [&["file", "filename"][..], &["group"], &["recorder", "rig"], &["start_s"], &["end_s"]]
                .map(|names| table.column(names));
        let mut files = BTreeMap::<_, Vec<_>>::new();
        self.files.iter().for_each(|file| files.entry(stem(&file.name)).or_default().push(file));
        let (mut clips, mut unused) = (Vec::new(), 0);
        for row in &table.rows {
            let [name, label, group, recorder] =
                [name, Some(label), group.or(usual_group), recorder]
                    .map(|at| row.text(at).to_owned());
            let span_s = (row.number(start)?.unwrap_or(0.0), row.number(end)?);
            let file = match files.get(&stem(&name)).map(Vec::as_slice) {
                Some([file]) if !label.is_empty() => *file,
                Some(several @ [_, _, ..]) => *several
                    .iter()
                    .find(|file| file.name == name)
                    .ok_or_else(|| row.fault(&format!("several files could be {name:?}")))?,
                _ => {
                    unused += 1;
                    continue;
                }
            };
            let record = ProbeRecord {
                name: file.name.clone(),
                label,
                group,
                recorder,
                span_s,
                ..ProbeRecord::default()
            };
            clips.push(Labelled { file, record });
        }
        skipped.extend(
            (unused > 0)
                .then(|| format!("{unused} rows have no label, or no file among those given")),
        );
        Ok(clips)
    }
}

/// The mean of a clip's vectors.
fn mean(vectors: &[Vec<f64>]) -> Vec<f64> {
    let column =
        |at: usize| vectors.iter().map(|vector| vector[at]).sum::<f64>() / vectors.len() as f64;
    (0..vectors[0].len()).map(column).collect()
}

/// The labelled clips that can be read, each with its recorder, and that a probe may score.
async fn admit<'a>(
    request: &'a ProbeRequest,
    reader: &mut Reader<'_>,
    run: &Evaluation<ProbeReport>,
) -> Result<(Vec<Labelled<'a>>, Vec<String>)> {
    let listed = match &request.labels {
        Some(file) => {
            let bytes = run.read(file, 30)?;
            reader.provenance.data.push(Fingerprint::of(&file.name, &bytes));
            request
                .by_table(&bytes, &mut reader.provenance.skipped)
                .map_err(|error| error.within(&file.name))?
        }
        None => request.by_folder(),
    };
    let (count, mut clips) =
        (within("the number of labelled clips", listed.len(), 1..=20_000)?, Vec::new());
    for (at, mut clip) in listed.into_iter().enumerate() {
        run.at("Reading", at, count).await?;
        if request.by_clip == Some(true) {
            clip.record.group = format!("clip {}", at + 1);
        } else if clip.record.group.is_empty() {
            let name = &clip.file.name;
            return Err(JobError::input(format!(
                "{name} has no group, such as its day: give every clip one, or ask for a split by clip"
            )));
        }
        let contents = reader.read(clip.file, clip.record.span_s);
        let Some(contents) = reader.or_skip(contents)? else { continue };
        if let (Contents::Sounds(sounds), "") = (contents, clip.record.recorder.as_str()) {
            clip.record.recorder = format!("the recorder at {} Hz", sounds[0].rate);
        }
        clips.push(clip);
    }
    let records: Vec<ProbeRecord> = clips.iter().map(|clip| clip.record.clone()).collect();
    let most = within("classes", request.classes.unwrap_or(1000), 2..=1000)?;
    let classes = usable_labels(&records, most)?;
    clips.retain(|clip| classes.contains(&clip.record.label));
    let rare = records.len() - clips.len();
    let note = || format!("{rare} clips have a label that is too rare, or is in too few groups");
    reader.provenance.skipped.extend((rare > 0).then(note));
    Ok((clips, classes))
}

/// Each clip's vector in the embedding asked for, and then in each baseline.
async fn embed(
    clips: &[Labelled<'_>],
    embedding: Embedding,
    reader: &mut Reader<'_>,
    run: &Evaluation<ProbeReport>,
) -> Result<Vec<(String, Vec<Vec<f64>>)>> {
    let mut embeddings = vec![embedding];
    embeddings.extend(matches!(embedding, Embedding::Layer(_)).then_some(Embedding::Codec));
    let untrained = match embedding {
        Embedding::Layer(layer) => {
            reader.model().untrained(run).await?.zip(reader.model().layer(layer).ok())
        }
        _ => None,
    };
    let mut sets = BTreeMap::<_, Vec<_>>::new();
    let data = std::mem::take(&mut reader.provenance.data);
    for (at, clip) in clips.iter().enumerate() {
        run.announce("Embedding", at, clips.len());
        match reader.read(clip.file, clip.record.span_s)? {
            Contents::Vectors(rows) => {
                sets.entry((0, "imported vectors".into())).or_default().push(mean(&rows))
            }
            Contents::Sounds(sounds) => {
                for (rank, &embedding) in embeddings.iter().enumerate() {
                    let vector = mean(&reader.embed(embedding, &sounds).await?);
                    sets.entry((rank, reader.name(embedding)?)).or_default().push(vector);
                }
                if let Some((model, layer)) = &untrained {
                    let mut vectors = Vec::new();
                    for sound in &sounds {
                        vectors.push(model.embed(sound, Some(*layer), run).await?);
                    }
                    let name = format!("{} layer {layer}", model.name());
                    sets.entry((embeddings.len(), name)).or_default().push(mean(&vectors));
                }
            }
        }
    }
    reader.provenance.data = data;
    let is_whole = |set: &Vec<Vec<f64>>| {
        set.len() == clips.len() && set.iter().all(|it| it.len() == set[0].len())
    };
    if !sets.values().all(is_whole) {
        return Err(JobError::input("give audio alone, or .npy files of one width alone"));
    }
    let mut sets: Vec<_> = sets.into_iter().map(|((_, name), vectors)| (name, vectors)).collect();
    let (width, rng) = (sets[0].1[0].len(), &mut seeded(0, 0));
    within("the count of numbers in the embeddings", width * clips.len(), 1..=MAX_NUMBERS)?;
    let noise = clips.iter().map(|_| (0..width).map(|_| rng.random()).collect()).collect();
    sets.push(("random vectors".into(), noise));
    Ok(sets)
}

/// Every clip's label by the head that it was held out from.
async fn predict(
    split: &Split,
    vectors: &[Vec<f64>],
    epochs: u32,
    context: &Context,
) -> Result<Vec<String>> {
    let mut labels = vec![String::new(); vectors.len()];
    for fold in 0..split.folds {
        let mut fit = split.start(fold, vectors);
        for _ in 0..epochs {
            context.breathe().await?;
            fit.epoch();
        }
        fit.predictions.into_iter().for_each(|(at, label)| labels[at] = label);
    }
    Ok(labels)
}

/// Trains and tests the heads. It gives no score if the label is confounded.
pub async fn probe(request: ProbeRequest, run: Evaluation<ProbeReport>) -> Result<ProbeReport> {
    let first = checked_seed(request.seed.unwrap_or(1))?;
    let seeds: Vec<u64> =
        (first..first + within("seeds", request.seeds.unwrap_or(3), 1..=50)?).collect();
    checked_seed(seeds[seeds.len() - 1])?;
    let epochs = within("epochs", request.epochs.unwrap_or(40), 1..=1000)?;
    let mut reader =
        Reader::new(request.embedding.is_learned().then_some(&request.model), &run).await?;
    let (clips, classes) = admit(&request, &mut reader, &run).await?;
    let sets = embed(&clips, request.embedding, &mut reader, &run).await?;
    let mut records: Vec<ProbeRecord> = clips.into_iter().map(|clip| clip.record).collect();
    let points = frechet::standardise(&sets[0].1, &sets[0].1).and_then(|it| frechet::project(&it));
    for (record, point) in records.iter_mut().zip(points.into_iter().flatten()) {
        record.point = point.map(|place| (place * 1e3).round() / 1e3);
    }
    for (round, &seed) in seeds.iter().enumerate() {
        let split = Split::new(&records, seed);
        let mut found = vec![("majority", split.majority())];
        for (at, (name, vectors)) in sets.iter().enumerate() {
            run.announce("Training heads", round * sets.len() + at, seeds.len() * sets.len());
            found.push((name, predict(&split, vectors, epochs, &run).await?));
        }
        for (name, labels) in found {
            for (record, label) in records.iter_mut().zip(labels) {
                record.predictions.entry(name.into()).or_default().push(label);
            }
        }
    }
    let settings = ProbeSettings {
        label: request.label.clone().unwrap_or("label".into()),
        classes,
        embedding: sets[0].0.clone(),
        by_clip: request.by_clip == Some(true),
        seeds,
        epochs,
    };
    Ok(Report::new(ReportKind::Probe, reader.provenance, settings, scores(&records), records))
}
