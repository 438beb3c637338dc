//! Loading the model, taking embeddings, and checking a device against the test vectors.

use super::choice::named;
use super::published::Listener;
use super::{Layer, Precision, WhamChoice, WhamProgress};
use crate::codas::Excerpt;
use crate::device::{Workload, backend_name};
use crate::{FileRef, JobError, Result, Run};
use serde::{Deserialize, Serialize};
use spyhop_models::ModelError;
use spyhop_models::wham::PRESETS;
use spyhop_models::wham::golden::{self, Check, Group};
use ts_rs::TS;

/// The layer that the thesis's classifiers read, counted from 0.
const THESIS_LAYER: usize = 10;

/// Asks for a model to be loaded.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields, rename = "WhamLoadRequest")]
pub struct LoadRequest {
    /// The model.
    pub wham: WhamChoice,
    /// Also keeps the converted model in the browser's private file system.
    pub store: Option<bool>,
}

/// A model that later jobs will find loaded.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "WhamLoaded")]
pub struct Loaded {
    /// What tells its weights from others.
    pub id: String,
    /// Where it runs: `cpu` or `gpu`.
    pub backend: String,
    /// How its transformers are held.
    pub precision: Precision,
    /// The bytes that its weights take there.
    pub bytes: u64,
    /// The layers of the coarse network and of the coarse-to-fine one.
    pub layers: [usize; 2],
    /// Their channels.
    pub widths: [usize; 2],
    /// The names of its presets.
    pub presets: Vec<String>,
    /// The seconds that loading took.
    pub seconds: f64,
    /// The size of the WebAssembly memory, which never shrinks and so is its peak so far.
    pub wasm_bytes: Option<u64>,
    /// The name of the copy that this job stored.
    pub stored: Option<String>,
    /// Why it stored none, though asked to.
    pub not_stored: Option<String>,
}

/// Loads the model, unless it is loaded already.
pub async fn load(request: LoadRequest, run: Run<WhamProgress>) -> Result<Loaded> {
    let (store, watch) = (request.store == Some(true), |progress| run.send(progress));
    let (published, stored) = request.wham.load_and_store(store, &run, &watch).await?;
    let shapes = [published.model.coarse.shape(), published.model.fine.shape()];
    #[cfg(target_arch = "wasm32")]
    let wasm_bytes = Some((std::arch::wasm32::memory_size::<0>() as u64) << 16);
    #[cfg(not(target_arch = "wasm32"))]
    let wasm_bytes = None;
    Ok(Loaded {
        id: published.id.clone(),
        backend: published.backend.into(),
        precision: published.precision,
        bytes: published.bytes,
        layers: shapes.map(|shape| shape.layers),
        widths: shapes.map(|shape| shape.width),
        presets: PRESETS.iter().map(|preset| preset.name.into()).collect(),
        seconds: published.load_seconds,
        wasm_bytes,
        stored: stored.clone().and_then(Result::ok),
        not_stored: stored.and_then(Result::err).map(|error| error.message),
    })
}

/// Asks for a recording's embedding.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields, rename = "WhamEmbedRequest")]
pub struct EmbedRequest {
    /// The model.
    pub wham: WhamChoice,
    /// The recording.
    pub file: Option<FileRef>,
    /// Its channel and window; by default the first minute of the first channel.
    pub excerpt: Option<Excerpt>,
    /// A layer of the coarse network, from 0, or `codec` for the quantised latent. The default is
    /// the thesis's layer 10, or the last of a smaller model.
    #[ts(type = "number | \"codec\"", optional)]
    pub layer: Option<serde_json::Value>,
}

/// The mean of one layer over a recording.
#[derive(Clone, Debug, Serialize, TS)]
pub struct WhamEmbedding {
    /// The recording's name.
    pub file: String,
    /// The layer's number, or `codec`.
    pub layer: String,
    /// One value a channel.
    pub values: Vec<f32>,
}

/// Embeds a recording.
pub async fn embed(request: EmbedRequest, run: Run<WhamProgress>) -> Result<WhamEmbedding> {
    let file = request.file.ok_or_else(|| JobError::input("give a recording to embed"))?;
    let sound = request.excerpt.unwrap_or_default().untouched(&file, &run)?;
    let published = request.wham.load(&run, |progress| run.send(progress)).await?;
    let last = published.model.coarse.shape().layers - 1;
    let usual = THESIS_LAYER.min(last);
    let name = request.layer.map_or(usual.to_string(), |layer| {
        layer.as_str().map_or_else(|| layer.to_string(), |text| text.trim().to_lowercase())
    });
    let layer = match name.parse() {
        Ok(index) if index <= last => Layer::Coarse(index),
        Err(_) if name == "codec" => Layer::Codec,
        _ => {
            let message = format!("a layer is from 0 to {last}, or codec, not {name:?}");
            return Err(JobError::input(message));
        }
    };
    let values = published.embed(&sound, layer, &run).await.map_err(|e| e.within(&file.name))?;
    Ok(WhamEmbedding { file: file.name, layer: name, values })
}

/// Asks for a device to be checked against the reference.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields, rename = "WhamCheckRequest")]
pub struct CheckRequest {
    /// The files of `tests/fixtures/wham`.
    pub files: Vec<FileRef>,
    /// Which vectors; by default all.
    pub groups: Option<Vec<Group>>,
}

/// How a device compares with the reference.
#[derive(Clone, Debug, Serialize, TS)]
pub struct VectorReport {
    /// The device: `cpu` or `gpu`.
    pub backend: String,
    /// Whether every vector is within its tolerance.
    pub matches: bool,
    /// Each vector.
    pub checks: Vec<Check>,
}

/// Runs the test vectors.
pub async fn check(request: CheckRequest, run: Run<WhamProgress>) -> Result<VectorReport> {
    let open = |name: &str| {
        let file = request.files.iter().find(|file| file.name == name);
        let opened = file.map(|file| named(file, &run));
        let opened = opened.unwrap_or_else(|| Err(JobError::input(format!("{name} is missing"))));
        opened.map_err(|error| ModelError::File(error.message))
    };
    let groups =
        request.groups.as_deref().filter(|groups| !groups.is_empty()).unwrap_or(&Group::ALL);
    let (device, watch) = (run.device(Workload::Heavy).await?, |progress| run.send(progress));
    let checks = golden::check(&open, groups, &device, &Listener::new(&run, &watch)).await?;
    let matches = checks.iter().all(|check| check.matches);
    Ok(VectorReport { backend: backend_name(&device).into(), matches, checks })
}
