//! A coda model of either family, and what is asked of it.

use super::note::short_hash;
use super::{TokenGrid, Unmasking, mini};
use crate::device::{Workload, backend_name};
use crate::wham::{Layer, Published, WhamChoice};
use crate::{Context, FileRef, JobError, Result};
use spyhop_audio::Sound;
use spyhop_models::file::ModelFile;
use spyhop_models::masked::Settings;
use spyhop_models::mini::Mini;
use std::rc::Rc;

/// The greatest sample of a sound whose level is ours to choose.
pub const PEAK: f32 = 0.8;
/// The largest WhAM-mini file that is read.
const MAX_MINI_MB: u64 = 200;

/// What a model is given to answer.
#[derive(Clone, Debug, PartialEq)]
pub enum Prompt {
    /// Nothing.
    Nothing,
    /// Intervals in seconds.
    Rhythm(Vec<f64>),
    /// A sound that is not silent: at 44.1 kHz for WhAM-mini, and as recorded for the published WhAM.
    Sound(Sound),
}

/// How it is to answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Brief {
    /// One of the family's presets.
    pub preset: String,
    /// The preset's settings, with any changes.
    pub settings: Settings,
}

/// One answer.
pub struct Take {
    /// The sound.
    pub sound: Sound,
    /// The periodic prompt's shift, given or drawn.
    pub roll: u32,
    /// Its tokens, and the order in which they came.
    pub grid: TokenGrid,
}

/// The networks and codec of one family.
pub enum Family {
    /// WhAM-mini, shipped or the user's own.
    Mini(Box<Mini>),
    /// The published WhAM, from the user's files.
    Published(Rc<Published>),
}

/// A model on a device.
pub struct Voice {
    /// What to call it.
    pub name: String,
    /// What tells its weights from others.
    pub id: String,
    /// Where it runs.
    pub backend: &'static str,
    /// The model itself.
    pub family: Family,
}

/// The shipped WhAM-mini if there is no `file`, and what tells its weights from others.
pub(super) async fn read_mini(
    file: Option<&FileRef>,
    context: &Context,
) -> Result<(ModelFile, String)> {
    let (name, bytes) = match file {
        Some(file) => (file.name.as_str(), context.read(file, MAX_MINI_MB)?.into()),
        None => ("WhAM-mini", context.host.asset("wham-mini.safetensors").await?),
    };
    let model =
        ModelFile::from_bytes(&bytes).map_err(|error| JobError::from(error).within(name))?;
    Ok((model, short_hash(&bytes)))
}

impl Voice {
    /// The model of `files`, or the shipped WhAM-mini if there are none. It is loaded once and kept.
    pub async fn load(files: &[FileRef], context: &Context) -> Result<Rc<Self>> {
        if let Some(choice) = WhamChoice::of(files) {
            return Ok(Self::published(choice.load(context, drop).await?));
        }
        if files.len() > 1 {
            return Err(JobError::input("a WhAM-mini is one file"));
        }
        let device = context.device(Workload::Light).await?;
        let backend = backend_name(&device);
        let load = async || {
            let (file, id) = read_mini(files.first(), context).await?;
            let name = files.first().map_or("WhAM-mini", |file| &file.name).to_owned();
            let mini =
                Mini::load(file, &device).map_err(|error| JobError::from(error).within(&name))?;
            Ok(Self { name, id, backend, family: Family::Mini(Box::new(mini)) })
        };
        context.cached(&format!("mini {backend} {files:?}"), load).await
    }

    /// The published WhAM, once loaded.
    pub fn published(model: Rc<Published>) -> Rc<Self> {
        let (id, backend) = (model.id.clone(), model.backend);
        Rc::new(Self { name: "WhAM".into(), id, backend, family: Family::Published(model) })
    }

    /// The `preset` by name, or else the one that suits `prompt`.
    pub fn brief(&self, prompt: &Prompt, preset: Option<&str>) -> Result<Brief> {
        match &self.family {
            Family::Mini(_) => mini::brief(prompt, preset),
            Family::Published(_) => Published::brief(prompt, preset),
        }
    }

    /// What the user should know of these settings with this model.
    pub fn remarks(&self, settings: &Settings) -> Vec<String> {
        match &self.family {
            Family::Mini(_) => mini::remarks(settings),
            Family::Published(_) => Vec::new(),
        }
    }

    /// What each row of its grid holds, if the rows have meanings.
    pub fn row_names(&self) -> &'static [&'static str] {
        match &self.family {
            Family::Mini(_) => &spyhop_models::mini::ROW_NAMES,
            Family::Published(_) => &[],
        }
    }

    /// Answers `prompt`. `watch` sees the grid whenever the job pauses.
    pub async fn answer(
        &self,
        prompt: &Prompt,
        brief: &Brief,
        seed: u64,
        context: &Context,
        watch: impl Fn(&Unmasking),
    ) -> Result<Take> {
        match &self.family {
            Family::Mini(model) => mini::answer(model, prompt, brief, seed, context, watch).await,
            Family::Published(model) => model.answer(prompt, brief, seed, context, watch).await,
        }
    }

    /// Answers a sound, or nothing, with the default settings.
    pub async fn generate(
        &self,
        sound: Option<&Sound>,
        seed: u64,
        context: &Context,
    ) -> Result<Sound> {
        let prompt = sound.map_or(Prompt::Nothing, |sound| Prompt::Sound(sound.standardised()));
        let brief = self.brief(&prompt, None)?;
        Ok(self.answer(&prompt, &brief, seed, context, |_| {}).await?.sound)
    }

    /// `sound` through the codec alone, encoded as for `preset`.
    pub async fn reconstruct(
        &self,
        sound: &Sound,
        preset: Option<&str>,
        context: &Context,
    ) -> Result<Sound> {
        context.breathe().await?;
        match &self.family {
            Family::Mini(model) => Ok(mini::reconstruct(model, &sound.standardised(), preset)),
            Family::Published(model) => model.reconstruct(sound, context).await,
        }
    }

    /// The layers that give embeddings.
    pub fn layers(&self) -> usize {
        match &self.family {
            Family::Mini(model) => model.layers(),
            Family::Published(published) => published.model.coarse.shape().layers,
        }
    }

    /// The mean of the residual stream after `layer`; or, with none, of the codec's vectors.
    pub async fn embed(
        &self,
        sound: &Sound,
        layer: Option<usize>,
        context: &Context,
    ) -> Result<Vec<f32>> {
        context.breathe().await?;
        match &self.family {
            Family::Mini(model) => {
                let encoded = mini::encode(model, &sound.standardised(), None);
                Ok(model.embed(&encoded.tokens, layer).await?)
            }
            Family::Published(model) => {
                model.embed(sound, layer.map_or(Layer::Codec, Layer::Coarse), context).await
            }
        }
    }

    /// A baseline for the WhAM-mini that was loaded from `files`: its weights in random order.
    pub async fn scrambled(&self, files: &[FileRef], context: &Context) -> Result<Option<Self>> {
        if !matches!(self.family, Family::Mini(_)) {
            return Ok(None);
        }
        let (mut file, id) = read_mini(files.first(), context).await?;
        spyhop_models::mini::scramble(&mut file);
        let family =
            Family::Mini(Box::new(Mini::load(file, &context.device(Workload::Light).await?)?));
        Ok(Some(Self {
            name: format!("untrained {}", self.name),
            id,
            backend: self.backend,
            family,
        }))
    }
}
