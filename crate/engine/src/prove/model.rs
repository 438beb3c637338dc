//! Getting a prover, and its greedy attempts at many pairs.

use crate::device::{Workload, backend_name};
use crate::{Context, FileRef, JobError, Result};
use serde::Deserialize;
use spyhop_models::Device;
use spyhop_models::file::ModelFile;
use spyhop_models::paper;
use spyhop_models::prover::{Prover, Transcript, greedy_transcripts};
use spyhop_models::rows::RowTransformer;
use spyhop_proofs::bezout::{Input, Integer, Verdict, verify};
use spyhop_proofs::inputs::Pair;
use std::io::Cursor;
use std::rc::Rc;
use ts_rs::TS;

/// The name of the model that is used when none is named.
pub const DEFAULT_MODEL: &str = "default";

/// The largest model file that is read. The paper's checkpoints, with optimiser state, are 76 MB.
const MAX_MODEL_MB: u64 = 500;

/// A shipped model by name, or a file.
#[derive(Clone, Debug, PartialEq, Deserialize, TS)]
#[serde(untagged)]
pub enum ModelChoice {
    /// One of the shipped models.
    Name(String),
    /// A file from `spyhop train`, or one of the paper's checkpoints.
    File(FileRef),
}

impl Default for ModelChoice {
    fn default() -> Self {
        Self::Name(DEFAULT_MODEL.into())
    }
}

/// A prover on a device.
pub struct Model {
    /// The shipped model's name, or the file's.
    pub name: String,
    /// The network with its format.
    pub prover: Box<dyn Prover>,
    /// Where it runs.
    pub device: Device,
}

impl ModelChoice {
    /// The model, on the device that suits proving. It is loaded once and kept.
    pub async fn load(&self, context: &Context) -> Result<Rc<Model>> {
        let device = context.device(Workload::Light).await?;
        let key = format!("prover {} {self:?}", backend_name(&device));
        let load = async || {
            let file = self.read(context).await?;
            let prover = build(&file, &device).map_err(|error| error.within(self.name()))?;
            Ok(Model { name: self.name().into(), prover, device: device.clone() })
        };
        context.cached(&key, load).await
    }

    /// The shipped model's name, or the file's.
    pub fn name(&self) -> &str {
        match self {
            Self::Name(name) | Self::File(FileRef { name, .. }) => name,
        }
    }

    /// The weights, on no device yet.
    pub async fn read(&self, context: &Context) -> Result<ModelFile> {
        let file = match self {
            Self::Name(name) if name == DEFAULT_MODEL => {
                return context.shipped_model("gcd-default").await;
            }
            Self::Name(name) => {
                return context.shipped_model(&crate::shelf::model_file(name)?).await;
            }
            Self::File(file) => file,
        };
        let bytes = context.read(file, MAX_MODEL_MB)?;
        // Ours have a length of eight bytes and then JSON; PyTorch's are ZIP archives.
        let is_pytorch =
            bytes.get(8) != Some(&b'{') && (bytes.starts_with(b"PK") || file.name.ends_with(".pt"));
        let model = if is_pytorch {
            paper::read_checkpoint(Cursor::new(bytes), &file.name)
        } else {
            ModelFile::from_bytes(&bytes)
        };
        model.map_err(|error| JobError::from(error).within(&file.name))
    }
}

fn build(file: &ModelFile, device: &Device) -> Result<Box<dyn Prover>> {
    Ok(match file.header.kind.as_str() {
        paper::KIND => Box::new(paper::PaperProver::load(file, device)?),
        _ => Box::new(RowTransformer::load(file, device)?),
    })
}

impl Model {
    /// The two numbers, if they lie in the range that the model was trained for.
    pub fn admit(&self, a: &Integer, b: &Integer) -> Result<Pair> {
        Input::new(a.clone(), b.clone())?;
        let most = self.prover.max_input();
        let admit = |name: &str, number: &Integer| {
            let refusal = || {
                JobError::input(format!(
                    "{name} is beyond this model, which was trained on numbers up to {most}"
                ))
            };
            number.to_u64().filter(|&number| number <= most).ok_or_else(refusal)
        };
        Ok((admit("a", a)?, admit("b", b)?))
    }

    /// One greedy attempt at each pair, in order. The pairs must be in the model's range.
    pub async fn attempt_all(&self, pairs: &[Pair], context: &Context) -> Result<Vec<Transcript>> {
        greedy_transcripts(self.prover.as_ref(), &self.device, pairs, async || {
            context.breathe().await.map(drop)
        })
        .await
    }
}

/// The verifier's decision on what a model wrote for a pair of positive numbers.
pub(super) fn judge((a, b): Pair, transcript: &Transcript) -> Result<Verdict> {
    Ok(verify(&Input::new(a, b)?, transcript.claim.as_ref()))
}
