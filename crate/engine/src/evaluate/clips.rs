//! Reading sets of clips, and embedding them.

use super::report::{Evaluation, Fingerprint, MAX_FILE_MB, Provenance};
use super::sound_model::SoundModel;
use crate::{Bytes, Context, Fault, FileRef, JobError, Result, Run};
use serde::{Deserialize, Serialize};
use spyhop_audio::embedding::{ACOUSTIC, RHYTHM, profile};
use spyhop_audio::{Recording, Sound, npy, wav};
use std::fmt;
use std::io::Cursor;
use ts_rs::TS;

/// A longer recording gives one vector for each window of this many seconds.
const WINDOW_S: f64 = 10.0;
/// The longest clip, in seconds.
const LONGEST_S: f64 = 600.0;
/// The most numbers in all the vectors of one run.
pub(super) const MAX_NUMBERS: usize = 12_000_000;

/// A start and perhaps an end, in seconds.
type Span = (f64, Option<f64>);
/// All of a recording.
pub(super) const WHOLE: Span = (0.0, None);

/// How a sound becomes a vector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, TS)]
#[serde(try_from = "String")]
#[ts(type = r#""acoustic" | "rhythm" | "codec" | "layer" | `layer-${number}`"#)]
pub enum Embedding {
    /// 20 fixed features of the clicks and the background.
    #[default]
    Acoustic,
    /// 7 fixed features of the clicks' timing.
    Rhythm,
    /// The mean of a model's codec vectors, which no transformer has touched.
    Codec,
    /// The mean of a model's residual stream after a layer, counted from 0; by default the middle one.
    Layer(Option<usize>),
}

impl TryFrom<String> for Embedding {
    type Error = String;

    fn try_from(name: String) -> std::result::Result<Self, String> {
        Ok(match (name.as_str(), name.strip_prefix("layer-").map(str::parse)) {
            ("acoustic", _) => Self::Acoustic,
            ("rhythm", _) => Self::Rhythm,
            ("codec", _) => Self::Codec,
            ("layer", _) => Self::Layer(None),
            (_, Some(Ok(layer))) => Self::Layer(Some(layer)),
            _ => return Err(format!("{name:?} is not acoustic, rhythm, codec, layer or layer-N")),
        })
    }
}

impl Embedding {
    /// Whether it needs a model.
    pub fn is_learned(self) -> bool {
        matches!(self, Self::Codec | Self::Layer(_))
    }
}

/// What a file holds.
pub(super) enum Contents {
    /// Audio, in windows of at most [`WINDOW_S`], none of them silent.
    Sounds(Vec<Sound>),
    /// Embeddings made elsewhere.
    Vectors(Vec<Vec<f64>>),
}

impl Contents {
    /// The sound of a clip that must be short.
    pub fn into_sound(self) -> Result<Sound> {
        match self {
            Self::Sounds(mut windows) if windows.len() == 1 => Ok(windows.remove(0)),
            Self::Sounds(_) => {
                Err(JobError::input(format!("a clip may last {WINDOW_S} s at most")))
            }
            Self::Vectors(_) => Err(JobError::input("this needs audio, not embeddings")),
        }
    }
}

/// Reads files, and keeps account of them.
pub(super) struct Reader<'a> {
    context: &'a Context,
    /// The model, if the run needs one.
    pub model: Option<SoundModel>,
    /// What has been read and what left out.
    pub provenance: Provenance,
}

impl<'a> Reader<'a> {
    /// A reader with the model of `files`, or with the shipped one if there are none.
    pub async fn new(model: Option<&[FileRef]>, context: &'a Context) -> Result<Self> {
        let mut provenance = Provenance::default();
        let model = match model {
            Some(files) => Some(SoundModel::load(files, &mut provenance, context).await?),
            None => None,
        };
        Ok(Self { context, model, provenance })
    }

    /// The first channel of a recording within `span_s`, or the rows of a `.npy` file.
    pub fn read(&mut self, file: &FileRef, span_s: Span) -> Result<Contents> {
        let bytes = self.context.read(file, MAX_FILE_MB)?;
        let fingerprint = Fingerprint::of(&file.name, &bytes);
        if self.provenance.data.last() != Some(&fingerprint) {
            self.provenance.data.push(fingerprint);
        }
        decode(bytes, span_s).map_err(|error| error.within(&file.name))
    }

    /// Passes a value on, or notes why a file is left out.
    pub fn or_skip<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if error.fault == Fault::Input => {
                self.provenance.skipped.push(error.message)
            }
            other => return other.map(Some),
        }
        Ok(None)
    }

    /// One short clip, or none if the file has to be left out.
    pub fn clip(&mut self, file: &FileRef) -> Result<Option<Sound>> {
        let contents = self.read(file, WHOLE);
        self.or_skip(
            contents.and_then(|it| it.into_sound().map_err(|error| error.within(&file.name))),
        )
    }

    /// The refusal of a set that is too small, with the first cause of that.
    pub fn too_few(&self, what: impl fmt::Display) -> JobError {
        let cause = self.provenance.skipped.first().map(|cause| format!(" (left out: {cause})"));
        JobError::input(format!("{what}{}", cause.unwrap_or_default()))
    }

    /// The model. The reader must have been given one.
    pub fn model(&self) -> &SoundModel {
        self.model.as_ref().expect("a job that needs a model asks for one")
    }

    /// An embedding's full name.
    pub fn name(&self, embedding: Embedding) -> Result<String> {
        Ok(match embedding {
            Embedding::Acoustic => "acoustic features".into(),
            Embedding::Rhythm => "rhythm features".into(),
            Embedding::Codec => format!("{} codec", self.model().name()),
            Embedding::Layer(layer) => {
                format!("{} layer {}", self.model().name(), self.model().layer(layer)?)
            }
        })
    }

    /// A vector for each sound.
    pub async fn embed(&self, embedding: Embedding, sounds: &[Sound]) -> Result<Vec<Vec<f64>>> {
        let mut vectors = Vec::new();
        for sound in sounds {
            self.context.breathe().await?;
            vectors.push(match embedding {
                Embedding::Acoustic => profile(sound)[ACOUSTIC].to_vec(),
                Embedding::Rhythm => profile(sound)[RHYTHM].to_vec(),
                Embedding::Codec => self.model().embed(sound, None, self.context).await?,
                Embedding::Layer(layer) => {
                    self.model()
                        .embed(sound, Some(self.model().layer(layer)?), self.context)
                        .await?
                }
            });
        }
        Ok(vectors)
    }
}

fn decode(bytes: Vec<u8>, span_s: Span) -> Result<Contents> {
    if bytes.starts_with(npy::MAGIC) {
        return Ok(Contents::Vectors(npy::read(&bytes)?));
    }
    let span_s = span_s.0..span_s.1.unwrap_or(f64::INFINITY);
    let mut recording = Recording::open(Cursor::new(bytes))?;
    if span_s.end.min(recording.duration_s()) - span_s.start > LONGEST_S {
        return Err(JobError::input(format!("this is longer than the limit of {LONGEST_S} s")));
    }
    let Sound { samples, rate } = recording.read(1, span_s)?;
    // Equal windows, so that none is a stub.
    let count = samples.len().div_ceil((WINDOW_S * f64::from(rate)) as usize).max(1);
    let windows = samples.chunks(samples.len().div_ceil(count).max(1));
    let windows = windows.map(|samples| Sound { samples: samples.into(), rate });
    match windows.filter(|sound| !sound.is_silent()).collect::<Vec<_>>() {
        windows if windows.is_empty() => Err(spyhop_audio::Error::Silent.into()),
        windows => Ok(Contents::Sounds(windows)),
    }
}

/// Embeds recordings.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct EmbedRequest {
    /// The recordings.
    pub files: Vec<FileRef>,
    /// The embedding.
    pub embedding: Embedding,
    /// The model's files; with none, the shipped WhAM-mini.
    pub model: Vec<FileRef>,
}

/// One recording's embedding.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Embedded {
    /// The recording's name.
    pub file: String,
    /// A vector for every ten seconds or less.
    pub vectors: Vec<Vec<f64>>,
    /// The same as a `.npy` file.
    pub npy: Bytes,
}

/// The embeddings of some recordings.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Embeddings {
    /// The embedding's full name.
    pub embedding: String,
    /// Each recording that could be read.
    pub clips: Vec<Embedded>,
    /// What went in, and what was left out.
    pub provenance: Provenance,
}

/// Embeds each recording. One that cannot be read is left out and named.
pub async fn embed(request: EmbedRequest, run: Evaluation<()>) -> Result<Embeddings> {
    let EmbedRequest { files, embedding, model } = request;
    let mut reader = Reader::new(embedding.is_learned().then_some(&model), &run).await?;
    let (name, mut clips) = (reader.name(embedding)?, Vec::new());
    for (at, file) in files.iter().enumerate() {
        run.announce("Embedding", at, files.len());
        let contents = reader.read(file, WHOLE);
        match reader.or_skip(contents)? {
            Some(Contents::Sounds(sounds)) => {
                let vectors = reader.embed(embedding, &sounds).await?;
                clips.push(Embedded {
                    file: file.name.clone(),
                    npy: Bytes(npy::write(&vectors)),
                    vectors,
                });
            }
            Some(_) => reader.provenance.skipped.push(format!("{}: this is not audio", file.name)),
            None => {}
        }
    }
    if clips.is_empty() {
        return Err(reader.too_few("there is no recording to embed"));
    }
    Ok(Embeddings { embedding: name, clips, provenance: reader.provenance })
}

/// Asks to hear a clip.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct HearRequest {
    /// Its file.
    pub file: FileRef,
    /// Where in the file it starts and ends, in seconds.
    pub span_s: (f64, Option<f64>),
}

/// The clip's first window as a WAV file that any browser plays, at a fixed peak.
pub async fn hear(request: HearRequest, run: Run<()>) -> Result<Bytes> {
    match Reader::new(None, &run).await?.read(&request.file, request.span_s)? {
        Contents::Sounds(sounds) => {
            let mut sound = sounds[0].standardised();
            sound.amplify(0.8 / sound.peak().max(1e-9));
            Ok(Bytes(wav::write(&sound, &[])))
        }
        Contents::Vectors(_) => Err(JobError::input("an embedding has no sound to play")),
    }
}
