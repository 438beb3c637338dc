//! Recordings in, clicks and codas out: decoding, resampling, detection and acoustic features.
//!
//! Nothing here knows of a model, a file system or a browser.

pub mod blind;
pub mod clicks;
pub mod codas;
pub mod denoise;
pub mod dsp;
pub mod embedding;
mod error;
pub mod fad;
pub mod features;
pub mod frechet;
pub mod labels;
pub mod npy;
pub mod onsets;
pub mod picture;
pub mod preprocess;
pub mod recording;
pub mod rhythm;
pub mod scan;
mod sound;
pub mod split;
pub mod table;
pub mod voice;
pub mod wav;

pub use error::Error;
pub use recording::Recording;
pub use sound::{RATE, Sound};
