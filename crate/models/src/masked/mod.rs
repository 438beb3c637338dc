//! Masked token models: what the published WhAM and WhAM-mini share.

mod decoding;
mod grid;
mod lora;
#[cfg(feature = "train")]
mod loss;
pub mod masks;
mod network;
mod settings;

pub use decoding::{Decoding, Sampling, masked_share, scheduled};
pub use grid::{Grid, MASK, Mask, Tokens};
pub use lora::{Adapted, LORA_RANK, adapter_names, add_adapter, is_adapter, merge_adapters};
pub use masks::MaskRecipe;
pub use network::{Network, Shape, bucket};
pub use settings::{SettingError, Settings};
