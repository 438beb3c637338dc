//! WhAM-mini: WhAM's transformer, masks and decoding, at a small size, over a codec made for clicks.
//!
//! It is not the published model. Like that model it has two networks. The rhythm network writes
//! the interval row, and the sound network, given that row, writes all the others.

mod codec;
#[cfg(feature = "train")]
mod corpus;
mod embedding;
mod generation;
mod quantiser;
mod render;
mod scene;
#[cfg(feature = "train")]
pub mod training;

use burn::tensor::{Device, Tensor};
pub use codec::{Cast, Codec, Encoded, RHYTHM_ROWS, ROW_NAMES, ROWS};
#[cfg(feature = "train")]
pub use corpus::Corpus;
pub use embedding::scramble;
pub use generation::{Generation, Plan};
pub use scene::Scene;
use serde::{Deserialize, Serialize};

use self::codec::{INTERVAL_VOCABULARY, VOCABULARY};
use crate::Result;
use crate::file::ModelFile;
use crate::masked::{Network, Shape, merge_adapters};
use crate::weights::{Init, Weights};

/// The kind that this model's files state.
pub const KIND: &str = "wham-mini";

/// The rhythm network writes on this many positions, filling those after the last click with END.
pub const MOST_CLICKS: usize = 12;
/// The most clicks that the sound network sees at once.
const WINDOW: usize = 24;

/// The size of one network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    /// Transformer layers.
    pub layers: usize,
    /// Attention heads.
    pub heads: usize,
    /// The width of the residual stream.
    pub width: usize,
}

impl std::str::FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        match text.split(['x', 'X', '×']).map(|part| part.trim().parse()).collect::<Vec<_>>()[..] {
            [Ok(layers), Ok(heads), Ok(width)] => Ok(Self { layers, heads, width }),
            _ => Err("a size is layers, heads and width, as in 3x4x64".into()),
        }
    }
}

/// The sizes of both networks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MiniConfig {
    /// The network that writes intervals.
    pub rhythm: Size,
    /// The network that writes the rest.
    pub sound: Size,
}

/// Both networks.
struct Networks {
    rhythm: Network,
    sound: Network,
}

impl Networks {
    /// Builds them from the tensors `rhythm.*` and `sound.*`, to read the codec's `latents`.
    fn new(config: MiniConfig, latents: &[Vec<f32>], weights: &mut dyn Weights) -> Result<Self> {
        let mut load = |prefix, size: Size, rows, conditioning, vocabulary| {
            let Size { layers, heads, width } = size;
            let shape = Shape {
                rows,
                conditioning,
                vocabulary,
                latent_dim: codec::LATENT,
                width,
                heads,
                layers,
            };
            Network::load(
                &mut Prefixed { prefix, weights: &mut *weights },
                shape,
                latents[..rows].to_vec(),
            )
        };
        Ok(Self {
            rhythm: load("rhythm", config.rhythm, 1, 0, INTERVAL_VOCABULARY)?,
            sound: load("sound", config.sound, ROWS, 1, VOCABULARY)?,
        })
    }
}

/// The tensors whose names begin with a prefix and a dot.
struct Prefixed<'a> {
    prefix: &'a str,
    weights: &'a mut dyn Weights,
}

impl Weights for Prefixed<'_> {
    fn device(&self) -> Device {
        self.weights.device()
    }

    fn flat(&mut self, name: &str, shape: &[usize], init: Init) -> Result<Tensor<1>> {
        self.weights.flat(&format!("{}.{name}", self.prefix), shape, init)
    }
}

/// The model, on a device.
pub struct Mini {
    /// Turns scenes into tokens and back.
    pub codec: Codec,
    networks: Networks,
}

impl Mini {
    /// Puts a model file on `device`, with the adapters that fine-tuning may have left in it.
    pub fn load(mut file: ModelFile, device: &Device) -> Result<Self> {
        merge_adapters(&mut file)?;
        let config = file.config(KIND)?;
        let codec = Codec::load(&file)?;
        let networks = Networks::new(config, &codec.latents(), &mut file.on(device))?;
        Ok(Self { codec, networks })
    }

    /// The rhythm network and the sound network.
    pub fn networks(&self) -> [&Network; 2] {
        [&self.networks.rhythm, &self.networks.sound]
    }
}
