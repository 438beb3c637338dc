//! Runs the test vectors that the reference computed from tiny checkpoints with random weights.
//!
//! This is not test code only, so that any device can be checked: a browser's, or a server's GPU.

mod networks;
mod rules;

use std::collections::BTreeMap;
use std::io::Read;

use burn::tensor::Device;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Checkpoints, Files, Meter, Named, Observer, Origin, Precision, Wham};
use crate::masked::{MASK, Mask, Settings, Tokens};
use crate::{ModelError, Result};

/// The files of a set of vectors.
pub const FILES: [&str; 7] = [
    "codec.pth",
    "coarse.pth",
    "c2f.pth",
    "coarse_lora.pth",
    "c2f_lora.pth",
    "vectors.safetensors",
    "settings.json",
];

/// A part of the vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "VectorGroup")]
pub enum Group {
    /// Preprocessing, masks and the schedule, which use no network.
    Rules,
    /// The codec, block by block and whole.
    Codec,
    /// Both transformers, with and without LoRA files, and embeddings.
    Transformers,
    /// Iterative decoding, and the whole flow.
    Generation,
}

impl Group {
    /// Every group.
    pub const ALL: [Self; 4] = [Self::Rules, Self::Codec, Self::Transformers, Self::Generation];
}

/// How one vector compares.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "VectorCheck")]
pub struct Check {
    /// The vector's name.
    pub name: String,
    /// The greatest absolute difference. Infinite for another length, or a value that is no number.
    pub error: f64,
    /// The greatest that the vectors' makers allow; 0 for tokens and masks.
    pub tolerance: f64,
    /// Whether the error is within the tolerance.
    pub matches: bool,
}

/// Opens one of [`FILES`].
pub type Open<'a> = &'a dyn Fn(&str) -> Result<Named>;

/// Compares the vectors of `groups` with what `device` computes.
pub async fn check(
    open: Open<'_>,
    groups: &[Group],
    device: &Device,
    observer: &dyn Observer,
) -> Result<Vec<Check>> {
    let (mut vectors, meter) = (Vectors::read(open)?, &Meter::new(observer, u64::MAX));
    let load = async |files| {
        let mut origin = Origin::Published(Box::new(Checkpoints::open(files)?), Precision::F32);
        Wham::load(&mut origin, device, None, observer).await
    };
    let files = || Result::Ok(Files::new([open(FILES[0])?, open(FILES[1])?, open(FILES[2])?]));
    let model = load(files()?).await?;
    for group in groups {
        match group {
            Group::Rules => rules::check(&mut vectors, model.codec.shape())?,
            Group::Codec => networks::codec(&mut vectors, &model, meter).await?,
            Group::Transformers => {
                let loras = [Some(open(FILES[3])?), Some(open(FILES[4])?)];
                let adapted = load(Files { loras, ..files()? }).await?;
                networks::transformers(&mut vectors, &model, &adapted).await?;
            }
            Group::Generation => networks::generation(&mut vectors, &model, observer).await?,
        }
    }
    Ok(vectors.checks)
}

/// The vectors, and the comparisons made so far.
pub(super) struct Vectors {
    /// Shapes and values. An f64 holds each of the file's types exactly.
    tensors: BTreeMap<String, (Vec<usize>, Vec<f64>)>,
    settings: serde_json::Value,
    checks: Vec<Check>,
}

fn damaged(cause: impl std::fmt::Display) -> ModelError {
    ModelError::File(format!("these are not WhAM's test vectors: {cause}"))
}

impl Vectors {
    pub fn read(open: Open) -> Result<Self> {
        fn widen<const N: usize, T: Into<f64>>(bytes: &[u8], read: fn([u8; N]) -> T) -> Vec<f64> {
            bytes.as_chunks().0.iter().map(|&word| read(word).into()).collect()
        }
        let mut bytes = Vec::new();
        open(FILES[5])?.source.take(64 << 20).read_to_end(&mut bytes).map_err(damaged)?;
        let mut tensors = BTreeMap::new();
        for (name, view) in SafeTensors::deserialize(&bytes).map_err(damaged)?.iter() {
            let values = match view.dtype() {
                Dtype::F64 => widen(view.data(), f64::from_le_bytes),
                Dtype::F32 => widen(view.data(), f32::from_le_bytes),
                Dtype::I32 => widen(view.data(), i32::from_le_bytes),
                _ => widen(view.data(), u8::from_le_bytes),
            };
            tensors.insert(name.to_owned(), (view.shape().to_vec(), values));
        }
        let settings = serde_json::from_reader(open(FILES[6])?.source).map_err(damaged)?;
        Ok(Self { tensors, settings, checks: Vec::new() })
    }

    fn get(&self, name: &str) -> Result<&(Vec<usize>, Vec<f64>)> {
        self.tensors.get(name).ok_or_else(|| damaged(format!("{name} is missing")))
    }

    /// The length of a vector's first axis.
    fn rows(&self, name: &str) -> Result<usize> {
        Ok(self.get(name)?.0[0])
    }

    pub fn floats(&self, name: &str) -> Result<Vec<f32>> {
        Ok(self.get(name)?.1.iter().map(|&value| value as f32).collect())
    }

    fn counts(&self, name: &str) -> Result<Vec<usize>> {
        Ok(self.get(name)?.1.iter().map(|&value| value as usize).collect())
    }

    /// The reference writes MASK as the size of its vocabulary.
    pub fn tokens(&self, name: &str) -> Result<Tokens> {
        let token = |token| if token == 1024 { MASK } else { token as u16 };
        Ok(Tokens::new(self.rows(name)?, self.counts(name)?.into_iter().map(token).collect()))
    }

    fn mask(&self, name: &str) -> Result<Mask> {
        Ok(Mask::new(
            self.rows(name)?,
            self.counts(name)?.into_iter().map(|cell| cell == 1).collect(),
        ))
    }

    fn setting(&self, group: &str, name: &str) -> Result<f64> {
        self.settings[group][name].as_f64().ok_or_else(|| damaged(format!("{group} has no {name}")))
    }

    /// A group of settings that has the app's names.
    fn app_settings(&self, group: &str) -> Result<Settings> {
        let mut fields = self.settings[group].as_object().cloned().unwrap_or_default();
        fields.remove("sample_rate");
        serde_json::from_value(fields.into()).map_err(damaged)
    }

    fn compare<T: Copy + Into<f64>>(
        &mut self,
        name: &str,
        ours: &[T],
        tolerance: f64,
    ) -> Result<()> {
        let theirs = &self.get(name)?.1;
        let gaps = ours.iter().zip(theirs).map(|(&ours, theirs)| (ours.into() - theirs).abs());
        let start = if ours.len() == theirs.len() { 0.0 } else { f64::INFINITY };
        let error =
            gaps.map(|gap| if gap.is_nan() { f64::INFINITY } else { gap }).fold(start, f64::max);
        self.checks.push(Check {
            name: name.into(),
            error,
            tolerance,
            matches: error <= tolerance,
        });
        Ok(())
    }

    fn compare_counts(&mut self, name: &str, ours: impl IntoIterator<Item = usize>) -> Result<()> {
        self.compare(name, &ours.into_iter().map(|count| count as f64).collect::<Vec<_>>(), 0.0)
    }
}
