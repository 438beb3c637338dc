//! What the evaluations ask of a coda model. A build without the models has a stand-in that
//! cannot be loaded, so that the same jobs run there on fixed features and imported vectors.

use super::report::Provenance;
use crate::{Context, FileRef, JobError, Result};
use spyhop_audio::Sound;

#[cfg(not(feature = "codas"))]
pub use absent::SoundModel;
#[cfg(feature = "codas")]
pub use present::SoundModel;

#[cfg(feature = "codas")]
mod present {
    use super::*;
    use crate::codas::Voice;
    use crate::evaluate::report::Fingerprint;
    use std::rc::Rc;

    pub struct SoundModel {
        voice: Rc<Voice>,
        files: Vec<FileRef>,
    }

    impl SoundModel {
        /// The model of `files`, or the shipped WhAM-mini, which is entered in `provenance`.
        pub async fn load(
            files: &[FileRef],
            provenance: &mut Provenance,
            context: &Context,
        ) -> Result<Self> {
            let voice = Voice::load(files, context).await?;
            for file in files {
                provenance.weights.push(Fingerprint::of_file(file, context).await?);
            }
            if files.is_empty() {
                let name = "wham-mini.safetensors";
                provenance.weights.push(Fingerprint::of(name, &context.host.asset(name).await?));
            }
            provenance.model.get_or_insert(voice.name.clone());
            provenance.backend = voice.backend.into();
            Ok(Self { voice, files: files.into() })
        }

        /// The same codec under networks that have learnt nothing, if this is a WhAM-mini.
        pub async fn untrained(&self, context: &Context) -> Result<Option<Self>> {
            let voice = self.voice.scrambled(&self.files, context).await?;
            Ok(voice.map(|voice| Self { voice: Rc::new(voice), files: Vec::new() }))
        }

        pub fn name(&self) -> &str {
            &self.voice.name
        }

        /// The layer asked for, or else the middle one: 10 of the published 20, as in the thesis.
        pub fn layer(&self, wanted: Option<usize>) -> Result<usize> {
            let layers = self.voice.layers();
            match wanted.unwrap_or(layers / 2) {
                layer if layer < layers => Ok(layer),
                _ => Err(JobError::input(format!(
                    "{} has the layers 0 to {}",
                    self.name(),
                    layers - 1
                ))),
            }
        }

        pub async fn embed(
            &self,
            sound: &Sound,
            layer: Option<usize>,
            context: &Context,
        ) -> Result<Vec<f64>> {
            let vector = self.voice.embed(sound, layer, context).await?;
            // Rounded, so that reports stay short.
            Ok(vector.into_iter().map(|value| (f64::from(value) * 1e5).round() / 1e5).collect())
        }

        pub async fn generate(
            &self,
            prompt: Option<&Sound>,
            seed: u64,
            context: &Context,
        ) -> Result<Sound> {
            self.voice.generate(prompt, seed, context).await
        }

        pub async fn reconstruct(&self, sound: &Sound, context: &Context) -> Result<Sound> {
            self.voice.reconstruct(sound, None, context).await
        }
    }
}

#[cfg(not(feature = "codas"))]
mod absent {
    use super::*;

    pub enum SoundModel {}

    impl SoundModel {
        pub async fn load(_: &[FileRef], _: &mut Provenance, _: &Context) -> Result<Self> {
            Err(JobError::input("this job needs a coda model, which this module lacks"))
        }

        pub async fn untrained(&self, _: &Context) -> Result<Option<Self>> {
            match *self {}
        }

        pub fn name(&self) -> &str {
            match *self {}
        }

        pub fn layer(&self, _: Option<usize>) -> Result<usize> {
            match *self {}
        }

        pub async fn embed(&self, _: &Sound, _: Option<usize>, _: &Context) -> Result<Vec<f64>> {
            match *self {}
        }

        pub async fn generate(&self, _: Option<&Sound>, _: u64, _: &Context) -> Result<Sound> {
            match *self {}
        }

        pub async fn reconstruct(&self, _: &Sound, _: &Context) -> Result<Sound> {
            match *self {}
        }
    }
}
