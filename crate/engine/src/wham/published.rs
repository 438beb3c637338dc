//! A loaded WhAM, and what other jobs ask of it.

use crate::host::Pending;
use crate::{Context, JobError, Result};
use serde::Serialize;
use spyhop_audio::Sound;
use spyhop_audio::preprocess::limit_peak;
use spyhop_models::masked::{Settings, Tokens};
use spyhop_models::wham::{Layer, Observer, Origin, PRESETS, Phase, Precision, Preset, Take, Wham};
use std::cell::OnceCell;
use ts_rs::TS;

/// Where the model stands.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
pub struct WhamProgress {
    /// What it is doing.
    pub phase: Phase,
    /// The share done of a load, or of a whole generation.
    pub share: f64,
}

/// Lets a job pause the model and watch it.
pub(super) struct Listener<'a> {
    context: &'a Context,
    watch: &'a dyn Fn(WhamProgress),
    grid: &'a dyn Fn(&Tokens),
}

impl<'a> Listener<'a> {
    pub fn new(context: &'a Context, watch: &'a dyn Fn(WhamProgress)) -> Self {
        Self { context, watch, grid: &|_| {} }
    }
}

impl Observer for Listener<'_> {
    fn pause(&self, phase: Phase, share: f64) -> Pending<'_, bool> {
        Box::pin(async move {
            let breath = self.context.breathe().await;
            if breath == Ok(true) {
                (self.watch)(WhamProgress { phase, share });
            }
            breath.is_ok()
        })
    }

    fn grid(&self, tokens: &Tokens) {
        (self.grid)(tokens);
    }
}

/// The published WhAM, on a device.
pub struct Published {
    /// The networks.
    pub model: Wham,
    /// What tells its weights from others.
    pub id: String,
    /// Where it runs.
    pub backend: &'static str,
    pub(super) precision: Precision,
    pub(super) bytes: u64,
    pub(super) load_seconds: f64,
    /// Seconds a multiply-add, for the transformers and for the codec, once measured.
    pub(super) paces: OnceCell<[f64; 2]>,
}

impl Published {
    pub(super) fn new(
        model: Wham,
        origin: &Origin,
        backend: &'static str,
        load_seconds: f64,
    ) -> Result<Self> {
        let (id, precision) = (Self::id_of(origin), origin.precision());
        let bytes = origin.sizes().bytes(precision)?;
        Ok(Self { model, id, backend, precision, bytes, load_seconds, paces: OnceCell::new() })
    }

    pub(super) fn id_of(origin: &Origin) -> String {
        format!("{:?}-{:016x}", origin.precision(), origin.fingerprint()).to_lowercase()
    }

    /// One of the reference's presets; by default the one for sperm whale codas.
    pub fn preset(name: Option<&str>) -> Result<&'static Preset> {
        let Some(name) = name else { return Ok(&PRESETS[0]) };
        let plain = name.trim().to_lowercase().replace([' ', '_'], "-").replace(['\'', '’'], "");
        PRESETS.iter().find(|preset| preset.name == plain).ok_or_else(|| {
            let names = PRESETS.map(|preset| preset.name).join(", ");
            JobError::input(format!("WhAM has no preset {name:?}; it has {names}"))
        })
    }

    /// Regenerates `sound` as `settings` say. Unlike the reference's, the result never clips.
    pub async fn take(
        &self,
        sound: &Sound,
        (settings, seed): (&Settings, u64),
        context: &Context,
        watch: &dyn Fn(WhamProgress),
        grid: &dyn Fn(&Tokens),
    ) -> Result<Take> {
        let mut take =
            self.model.generate(sound, settings, seed, &Listener { context, watch, grid }).await?;
        limit_peak(&mut take.sound.samples);
        Ok(take)
    }

    /// Answers `sound` with the preset for codas.
    pub async fn generate(&self, sound: &Sound, seed: u64, context: &Context) -> Result<Sound> {
        let settings = Self::preset(None)?.settings();
        Ok(self.take(sound, (&settings, seed), context, &drop, &|_| {}).await?.sound)
    }

    /// `sound` through the codec alone.
    pub async fn reconstruct(&self, sound: &Sound, context: &Context) -> Result<Sound> {
        let listener = &Listener::new(context, &drop);
        let (codes, lufs) = self.model.encode(sound, listener).await?;
        let mut sound = self.model.decode(&codes, lufs, listener).await?;
        limit_peak(&mut sound.samples);
        Ok(sound)
    }

    /// The mean over time of one layer.
    pub async fn embed(&self, sound: &Sound, layer: Layer, context: &Context) -> Result<Vec<f32>> {
        let listener = &Listener::new(context, &drop);
        let (codes, _) = self.model.encode(sound, listener).await?;
        Ok(self.model.embed(&codes, layer, listener).await?)
    }
}
