//! The published WhAM (thesis, chapter 5; github.com/Project-CETI/wham at `00a8b78`), from the
//! user's own copies of its files.
//!
//! A codec turns audio into a grid of tokens and back. The coarse network regenerates the grid's
//! first rows, and the coarse-to-fine network the rest. Both are [`Network`]s.

mod codec;
mod conv;
mod flow;
pub mod golden;
mod meter;
mod parts;
mod presets;
mod published;
mod quantiser;
mod sizes;
mod stored;
#[cfg(test)]
mod tests;
#[cfg(feature = "train")]
pub mod tuning;

pub use codec::Codec;
pub use flow::{Cost, Layer, Take};
pub use meter::{Meter, Observer, Phase, Unobserved};
pub use presets::{PRESETS, Preset};
pub use published::{ADAPTER_KIND, Checkpoints, Files, Named};
pub use sizes::{CodecShape, Precision, Sizes, Stage};
pub use stored::{CopyReader, CopyWriter};

use burn::tensor::Device;

use crate::Result;
use crate::device::{download, is_cpu, upload};
use crate::masked::Network;
use parts::{Converted, Part, Shelf};

/// The bytes sent to a GPU between two waits for it. Unawaited uploads pile up in the browser.
const UPLOAD_BYTES: usize = 1 << 27;

/// Where a model's tensors come from.
pub enum Origin {
    /// The published files, to be converted to this precision.
    Published(Box<Checkpoints>, Precision),
    /// A copy that an earlier load has converted.
    Copy(Box<CopyReader>),
}

impl Origin {
    /// The model's sizes.
    pub fn sizes(&self) -> &Sizes {
        match self {
            Self::Published(checkpoints, _) => checkpoints.sizes(),
            Self::Copy(copy) => &copy.manifest.sizes,
        }
    }

    /// How its transformers' matrices are held.
    pub fn precision(&self) -> Precision {
        match self {
            Self::Published(_, precision) => *precision,
            Self::Copy(copy) => copy.manifest.precision,
        }
    }

    /// What tells the files that it is made from, and their LoRA, from others.
    pub fn fingerprint(&self) -> u64 {
        match self {
            Self::Published(checkpoints, _) => checkpoints.fingerprint(),
            Self::Copy(copy) => copy.manifest.fingerprint,
        }
    }

    fn fetch(&mut self, part: &Part) -> Result<Converted> {
        match self {
            Self::Published(checkpoints, precision) => checkpoints.convert(part, *precision),
            Self::Copy(copy) => copy.read(part),
        }
    }
}

/// The model, on a device.
pub struct Wham {
    /// Audio to tokens and back.
    pub codec: Codec,
    /// Predicts the first rows.
    pub coarse: Network,
    /// Predicts the other rows from the first.
    pub fine: Network,
}

impl Wham {
    /// Puts the model on `device` one tensor at a time, and writes each to `copy` on its way.
    pub async fn load(
        origin: &mut Origin,
        device: &Device,
        mut copy: Option<&mut CopyWriter>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let meter = Meter::new(observer, origin.sizes().bytes(origin.precision())?);
        let (mut shelf, mut unawaited) = (Shelf::empty(device), 0);
        for part in parts::list(origin.sizes())? {
            let converted = origin.fetch(&part)?;
            if let Some(copy) = &mut copy {
                copy.write(&part, &converted);
            }
            shelf.put(&part, converted);
            let bytes = part.bytes(origin.precision());
            unawaited += bytes;
            if unawaited > UPLOAD_BYTES && !is_cpu(device) {
                download(upload(vec![0.0], [1], device)).await?;
                unawaited = 0;
            }
            meter.spend(bytes as u64).await?;
        }
        Self::assemble(origin.sizes(), &mut shelf)
    }

    /// The one place that says which tensors the model has. See [`parts::list`].
    fn assemble(sizes: &Sizes, shelf: &mut Shelf) -> Result<Self> {
        let codec = Codec::new(&sizes.codec, shelf.of(Stage::Codec))?;
        let latents = |rows| codec.latents()[..rows].to_vec();
        Ok(Self {
            coarse: Network::load(
                shelf.of(Stage::Coarse),
                sizes.coarse,
                latents(sizes.coarse.rows),
            )?,
            fine: Network::load(shelf.of(Stage::Fine), sizes.fine, latents(sizes.fine.rows))?,
            codec,
        })
    }
}
