//! Recordings in, clicks and codas out: decoding, resampling, detection and acoustic features.
//!
//! Nothing here knows of a model, a file system or a browser.

pub mod clicks;
pub mod dsp;
mod error;
pub mod features;
pub mod frechet;
pub mod onsets;
pub mod preprocess;
pub mod recording;
mod sound;
pub mod wav;

pub use error::Error;
pub use recording::Recording;
pub use sound::{RATE, Sound};
