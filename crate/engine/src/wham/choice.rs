//! Which files make the model, and loading them.

use super::published::{Listener, Published, WhamProgress};
use crate::device::{Workload, backend_name};
use crate::{Context, FileRef, JobError, Result, within};
use serde::Deserialize;
use spyhop_models::Device;
use spyhop_models::device::is_cpu;
use spyhop_models::file::ModelFile;
use spyhop_models::wham::{
    Checkpoints, CopyReader, CopyWriter, Files, Named, Origin, Precision, Stage, Wham,
};
use std::rc::Rc;
use ts_rs::TS;

/// What the cache's keys for this model start with.
pub(super) const CACHE_PREFIX: &str = "wham ";
/// The largest file of adapters that is read. At the published size one has 10 MB.
const MAX_ADAPTER_MB: u64 = 200;
/// What a run needs beside the weights, in bytes. A longer prompt needs up to four times this.
const WORKING_BYTES: u64 = 120 << 20;

/// The published WhAM, as the user holds it.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields)]
pub struct WhamChoice {
    /// `codec.pth`, `coarse.pth` and `c2f.pth`, known by their names, or one stored copy. Other
    /// files among them are ignored.
    pub files: Vec<FileRef>,
    /// By default f32, but compact where that would take over 2 GB of a browser's memory.
    pub precision: Option<Precision>,
    /// Multiplies the LoRA term, from 0 to 2. The default, 1, is what the reference does.
    pub lora_strength: Option<f32>,
    /// A `lora.pth` whose adapters replace those in `coarse.pth`.
    pub coarse_lora: Option<FileRef>,
    /// Likewise for `c2f.pth`.
    pub c2f_lora: Option<FileRef>,
    /// Adapters from Spyhop's own fine-tuning, which are added.
    pub adapter: Option<FileRef>,
}

fn has_ending(file: &FileRef, ending: &str) -> bool {
    file.name.to_lowercase().ends_with(ending)
}

pub(super) fn named(file: &FileRef, context: &Context) -> Result<Named> {
    Ok(Named::new(&file.name, context.open(file)?))
}

impl WhamChoice {
    /// The model of `files`, as published, unless they are of another kind of model.
    pub fn of(files: &[FileRef]) -> Option<Self> {
        let is_wham = files.iter().any(|file| has_ending(file, ".pth") || has_ending(file, ".zip"));
        is_wham.then(|| Self { files: files.into(), ..Self::default() })
    }

    /// The file of a stage. Browsers name a second download `coarse (1).pth`, so that will do too.
    fn file(&self, stage: Stage) -> Result<&FileRef> {
        let (stem, whole) = (stage.name(), format!("{}.pth", stage.name()));
        let is_like = |file: &&FileRef| {
            let name = file.name.to_lowercase();
            name.contains(stem) && name.ends_with(".pth") && !name.contains("lora")
        };
        let exact = self.files.iter().find(|file| file.name.eq_ignore_ascii_case(&whole));
        match (exact, &self.files.iter().filter(is_like).collect::<Vec<_>>()[..]) {
            (Some(file), _) | (None, &[file]) => Ok(file),
            (None, []) => Err(JobError::input(format!(
                "{whole} is missing: WhAM is codec.pth, coarse.pth and c2f.pth"
            ))),
            (None, [one, other, ..]) => Err(JobError::input(format!(
                "both {} and {} could be {whole}",
                one.name, other.name
            ))),
        }
    }

    /// Opens the published files and checks every name and shape in them.
    pub(super) fn checkpoints(&self, context: &Context) -> Result<Checkpoints> {
        let open = |stage| named(self.file(stage)?, context);
        let lora =
            |file: &Option<FileRef>| file.as_ref().map(|file| named(file, context)).transpose();
        let adapter = self.adapter.as_ref().map(|file| {
            let model = ModelFile::from_bytes(&context.read(file, MAX_ADAPTER_MB)?);
            model.map_err(|error| JobError::from(error).within(&file.name))
        });
        Ok(Checkpoints::open(Files {
            checkpoints: [open(Stage::Codec)?, open(Stage::Coarse)?, open(Stage::Fine)?],
            loras: [lora(&self.coarse_lora)?, lora(&self.c2f_lora)?],
            lora_strength: within("lora_strength", self.lora_strength.unwrap_or(1.0), 0.0..=2.0)?,
            adapter: adapter.transpose()?,
        })?)
    }

    fn origin(&self, device: &Device, context: &Context) -> Result<Origin> {
        if let [copy] = &self.files[..]
            && has_ending(copy, ".zip")
        {
            let origin = Origin::Copy(Box::new(CopyReader::open(named(copy, context)?)?));
            let is_adapted = self.lora_strength.is_some()
                || [&self.coarse_lora, &self.c2f_lora, &self.adapter]
                    .iter()
                    .any(|file| file.is_some());
            if is_adapted || self.precision.is_some_and(|wanted| wanted != origin.precision()) {
                let cause = "a stored copy keeps its precision and its LoRA: load the .pth files";
                return Err(JobError::input(cause));
            }
            return Ok(origin);
        }
        let checkpoints = Box::new(self.checkpoints(context)?);
        let is_cramped = cfg!(target_family = "wasm")
            && is_cpu(device)
            && checkpoints.sizes().bytes(Precision::F32)? > 2_000_000_000;
        let usual = if is_cramped { Precision::Compact } else { Precision::F32 };
        Ok(Origin::Published(checkpoints, self.precision.unwrap_or(usual)))
    }

    /// The model, which is loaded once and kept until another takes its place.
    pub async fn load(
        &self,
        context: &Context,
        watch: impl Fn(WhamProgress),
    ) -> Result<Rc<Published>> {
        Ok(self.load_and_store(false, context, &watch).await?.0)
    }

    /// With `store`, loads afresh and also gives the name of the copy, or why there is none.
    pub(super) async fn load_and_store(
        &self,
        store: bool,
        context: &Context,
        watch: &dyn Fn(WhamProgress),
    ) -> Result<(Rc<Published>, Option<Result<String>>)> {
        let device = context.device(Workload::Heavy).await?;
        let key = format!("{CACHE_PREFIX}{} {self:?}", backend_name(&device));
        if store {
            context.forget(&key);
        }
        let mut stored = None;
        let load = async || {
            // A wrong file is refused before the model in use is given up.
            let mut origin = self.origin(&device, context)?;
            context.forget(CACHE_PREFIX);
            make_room(&origin, &device)?;
            let (started_ms, listener) = (context.elapsed_ms(), Listener::new(context, watch));
            let name = format!("wham-{}.zip", Published::id_of(&origin));
            let stores = store && matches!(origin, Origin::Published(..));
            let mut copy = match stores {
                true => Some(context.host.create(&name).await.map(CopyWriter::new)),
                false => None,
            };
            let writer = copy.as_mut().and_then(|copy| copy.as_mut().ok());
            let model = Wham::load(&mut origin, &device, writer, &listener).await;
            stored = copy.map(|copy| match model {
                Ok(_) => copy?.finish(&origin).map(|()| name.clone()).map_err(JobError::input),
                Err(_) => Err(JobError::input("the load did not finish")),
            });
            if let Some(Err(_)) = stored {
                context.host.discard(&name).await;
            }
            let seconds = (context.elapsed_ms() - started_ms) / 1000.0;
            Published::new(model?, &origin, backend_name(&device), seconds)
        };
        let model = context.cached(&key, load).await?;
        Ok((model, stored))
    }
}

/// Asks for the memory first. Running out of it halfway would end the worker without a word.
fn make_room(origin: &Origin, device: &Device) -> Result<()> {
    const PIECE: u64 = 1 << 26;
    let weights = if is_cpu(device) { origin.sizes().bytes(origin.precision())? } else { 0 };
    let reserve = |_| {
        let mut piece = Vec::<u8>::new();
        piece.try_reserve_exact(PIECE as usize).map(|()| std::hint::black_box(piece))
    };
    let pieces: std::result::Result<Vec<_>, _> =
        (0..(weights + WORKING_BYTES).div_ceil(PIECE)).map(reserve).collect();
    pieces.map(drop).map_err(|_| {
        let way_on = match origin.precision() {
            Precision::F32 => "choose compact mode",
            Precision::Compact => "close other tabs, or use WebGPU or the command line",
        };
        let gigabytes = (weights + WORKING_BYTES) as f64 / 1e9;
        JobError::input(format!(
            "this model needs {gigabytes:.1} GB of memory, which is not to be had: {way_on}"
        ))
    })
}
