//! The evaluations of sound: `spyhop fad`, `spyhop embed`, and `spyhop eval` on codas.

use super::output::{Output, watch};
use crate::console::{Console, named};
use crate::host::{file_ref, save};
use spyhop_engine::evaluate::clips::{EmbedRequest, Embedding, embed};
use spyhop_engine::evaluate::codas::{self, CodasRequest};
use spyhop_engine::evaluate::fad::{self, FadRequest, SoundSource};
use spyhop_engine::evaluate::probe::{ProbeRequest, probe};
use spyhop_engine::evaluate::recheck::AnyReport;
use spyhop_engine::{FileRef, JobError, Result};
use std::path::{Path, PathBuf};

const CLIPS: &[&str] = &["wav", "flac", "aif", "aiff", "mp3", "ogg", "npy"];

/// A file, or the files with these `extensions` up to three folders down, in order of name. Each
/// is named by its path within the folder.
fn files_in(path: &Path, extensions: &[&str]) -> Result<Vec<FileRef>> {
    let in_place = |error: std::io::Error| JobError::from(error).within(path.display());
    if !path.metadata().map_err(in_place)?.is_dir() {
        return Ok(vec![file_ref(path)]);
    }
    let (mut folders, mut files) = (vec![(path.to_owned(), String::new())], Vec::new());
    while let Some((folder, prefix)) = folders.pop() {
        for entry in folder.read_dir().map_err(in_place)? {
            let path = entry.map_err(in_place)?.path();
            let FileRef { name, handle } = file_ref(&path);
            let extension = path.extension().unwrap_or_default();
            if name.starts_with('.') {
                continue;
            } else if path.is_dir() && prefix.matches('/').count() < 3 {
                folders.push((path, format!("{prefix}{name}/")));
            } else if extensions.iter().any(|known| extension.eq_ignore_ascii_case(known)) {
                files.push(FileRef { name: format!("{prefix}{name}"), handle });
            }
        }
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    let none =
        || JobError::input(format!("{} has no {} file", path.display(), extensions.join(", ")));
    if files.is_empty() { Err(none()) } else { Ok(files) }
}

/// The clips of some files and folders.
pub fn clips<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<Vec<FileRef>> {
    let folders = paths.into_iter().map(|path| files_in(path, CLIPS));
    Ok(folders.collect::<Result<Vec<_>>>()?.concat())
}

#[derive(clap::Args)]
pub struct CodaModel {
    /// A WhAM-mini file, or the folder of the published WhAM [default: the shipped WhAM-mini]
    #[arg(long, value_name = "FILE_OR_DIR")]
    model: Option<PathBuf>,
}

impl CodaModel {
    pub fn files(&self) -> Result<Vec<FileRef>> {
        self.model.as_ref().map_or(Ok(Vec::new()), |path| files_in(path, &["pth", "safetensors"]))
    }
}

#[derive(clap::Args)]
struct Distances {
    /// The embedding of audio: acoustic, rhythm, or a model's codec, layer or layer-N
    #[arg(long, value_delimiter = ',', value_parser = named::<Embedding>)]
    embedding: Vec<Embedding>,
    #[command(flatten)]
    model: CodaModel,
    /// Bootstrap resamples [default: 200, or 40 for wide embeddings]
    #[arg(long)]
    resamples: Option<usize>,
    /// Seeds the resampling, and any generation [default: 1]
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    output: Output,
}

impl Distances {
    fn request(&self, reference: &PathBuf) -> Result<FadRequest> {
        let (reference, embeddings, model) =
            (clips([reference])?, self.embedding.clone(), self.model.files()?);
        let Self { resamples, seed, .. } = *self;
        Ok(FadRequest { reference, embeddings, model, resamples, seed, ..FadRequest::default() })
    }
}

#[derive(clap::Args)]
pub struct Fad {
    /// The reference: a folder of audio or of .npy files, or one .npy file with a row for each clip
    a: PathBuf,
    /// The set to compare with it
    b: PathBuf,
    #[command(flatten)]
    distances: Distances,
}

impl Fad {
    pub fn run(self, console: &Console) -> Result<()> {
        if self.distances.embedding.len() > 1 {
            return Err(JobError::input("a distance has one embedding"));
        }
        let request = FadRequest { other: clips([&self.b])?, ..self.distances.request(&self.a)? };
        let report = console.run(fad::compare, request, watch())?;
        let mut row = serde_json::to_value(&report.summary.rows[0])?;
        row["caution"] = report.summary.caution.as_str().into();
        row["skipped"] = report.provenance.skipped.as_slice().into();
        self.distances.output.finish_with(console, &AnyReport::Fad(report), &row)
    }
}

#[derive(clap::Args)]
pub struct Translation {
    /// A folder of natural codas
    reference: PathBuf,
    /// A folder of clips for each source
    #[arg(required = true)]
    sources: Vec<PathBuf>,
    /// The model before its fine-tuning, for that ablation [default: an untrained WhAM-mini]
    #[arg(long, value_name = "FILE_OR_DIR")]
    base: Option<PathBuf>,
    #[command(flatten)]
    distances: Distances,
}

impl Translation {
    pub fn run(self, console: &Console) -> Result<()> {
        let source = |path: &PathBuf| {
            Ok(SoundSource { name: path.display().to_string(), files: clips([path])? })
        };
        let sources = self.sources.iter().map(source).collect::<Result<_>>()?;
        let base = CodaModel { model: self.base }.files()?;
        let request = FadRequest { sources, base, ..self.distances.request(&self.reference)? };
        self.distances
            .output
            .finish(console, AnyReport::Fad(console.run(fad::translate, request, watch())?))
    }
}

#[derive(clap::Args)]
pub struct Embeddings {
    /// A folder of natural codas
    reference: PathBuf,
    #[command(flatten)]
    distances: Distances,
}

impl Embeddings {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut request = self.distances.request(&self.reference)?;
        if request.embeddings.is_empty() {
            request.embeddings =
                vec![Embedding::Acoustic, Embedding::Codec, Embedding::Layer(None)];
        }
        self.distances
            .output
            .finish(console, AnyReport::Fad(console.run(fad::choose, request, watch())?))
    }
}

#[derive(clap::Args)]
pub struct Codas {
    /// Natural codas that the model was not trained on: files or folders
    #[arg(required = true)]
    natural: Vec<PathBuf>,
    /// Judge the codas in this folder, in place of a model's
    #[arg(long, value_name = "DIR", conflicts_with_all = ["model", "from_nothing"])]
    generated: Option<PathBuf>,
    #[command(flatten)]
    model: CodaModel,
    /// Judge codas made from nothing, in place of variations
    #[arg(long)]
    from_nothing: bool,
    /// The greatest gap that counts as none [default: 0.1]
    #[arg(long)]
    epsilon: Option<f64>,
    /// The chance that one interval misses its gap [default: 0.05]
    #[arg(long)]
    alpha: Option<f64>,
    /// Seeds the split and the model [default: 1]
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    output: Output,
}

impl Codas {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { epsilon, alpha, seed, .. } = self;
        let (natural, generated) = (clips(&self.natural)?, clips(&self.generated)?);
        let (model, from_nothing) = (self.model.files()?, Some(self.from_nothing));
        let request =
            CodasRequest { natural, generated, model, from_nothing, epsilon, alpha, seed };
        self.output
            .finish(console, AnyReport::Codas(console.run(codas::evaluate, request, watch())?))
    }
}

#[derive(clap::Args)]
pub struct Probe {
    /// The clips, with a labels.csv or in folders label/group/
    folder: PathBuf,
    /// A table of file, label and group [default: the folder's labels.csv]
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// The column to predict [default: label]
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// The column whose groups are kept whole [default: group]
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// Split by clip and not by group, which leaks
    #[arg(long)]
    by_clip: bool,
    /// Keep only this many of the commonest labels
    #[arg(long)]
    classes: Option<usize>,
    /// The embedding of audio: acoustic, rhythm, or a model's codec, layer or layer-N
    #[arg(long, default_value = "layer", value_parser = named::<Embedding>)]
    embedding: Embedding,
    #[command(flatten)]
    model: CodaModel,
    /// How many splits and heads [default: 3]
    #[arg(long)]
    seeds: Option<u64>,
    /// The most epochs [default: 40]
    #[arg(long)]
    epochs: Option<u32>,
    /// The first seed [default: 1]
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    output: Output,
}

impl Probe {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { label, group, classes, embedding, seeds, epochs, seed, .. } = self;
        let usual = Some(self.folder.join("labels.csv")).filter(|path| path.is_file());
        let (files, labels) = (clips([&self.folder])?, self.labels.or(usual).map(file_ref));
        let (by_clip, model) = (Some(self.by_clip), self.model.files()?);
        let request = ProbeRequest {
            files,
            labels,
            label,
            group,
            by_clip,
            embedding,
            model,
            classes,
            seeds,
            epochs,
            seed,
        };
        self.output.finish(console, AnyReport::Probe(console.run(probe, request, watch())?))
    }
}

#[derive(clap::Args)]
pub struct Embed {
    /// Recordings, or folders of them
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// A folder for one .npy file a recording; without it, the vectors are printed
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// The embedding: acoustic, rhythm, or a model's codec, layer or layer-N
    #[arg(long, default_value = "acoustic", value_parser = named::<Embedding>)]
    embedding: Embedding,
    #[command(flatten)]
    model: CodaModel,
}

impl Embed {
    pub fn run(self, console: &Console) -> Result<()> {
        let (files, model) = (clips(&self.files)?, self.model.files()?);
        let target = |name: &str| Some(self.output.as_ref()?.join(name).with_extension("npy"));
        let mut targets = std::collections::BTreeSet::new();
        if let Some(twice) = files
            .iter()
            .filter_map(|file| target(&file.name))
            .find(|path| !targets.insert(path.clone()))
        {
            return Err(JobError::input(format!(
                "two recordings would be saved as {}",
                twice.display()
            )));
        }
        let found = console.run(
            embed,
            EmbedRequest { files, embedding: self.embedding, model },
            watch(),
        )?;
        found.provenance.skipped.iter().for_each(|cause| eprintln!("spyhop: left out {cause}"));
        for clip in &found.clips {
            let path = target(&clip.file);
            path.iter().try_for_each(|path| save(path, &clip.npy.0))?;
            let line = serde_json::json!({ "file": clip.file, "embedding": found.embedding, "vectors": clip.vectors });
            console.print(&line, || match &path {
                Some(path) => path.display().to_string(),
                None => format!("{} {:?}", clip.file, clip.vectors),
            })?;
        }
        Ok(())
    }
}
