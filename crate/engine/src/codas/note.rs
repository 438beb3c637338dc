//! What each generated WAV says of itself: that it is synthetic, and how to make it again.

use super::Excerpt;
use crate::{JobError, Result};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use spyhop_audio::{Recording, Sound, wav};
use spyhop_models::masked::Settings;
use ts_rs::TS;

/// The version that this build writes, and the newest that it reads.
pub const FORMAT: u32 = 1;

/// The JSON in a generated WAV's comment tag.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Note {
    /// The version of this record.
    pub format: u32,
    /// Always true.
    pub synthetic: bool,
    /// The model's name.
    pub model: String,
    /// What tells its weights from others.
    pub model_id: String,
    /// The prompt, if it was a recording.
    pub recording: Option<Heard>,
    /// The prompt's intervals in seconds, if it was a rhythm.
    pub rhythm: Option<Vec<f64>>,
    /// The preset.
    pub preset: String,
    /// Every setting.
    pub settings: Settings,
    /// The seed.
    pub seed: u64,
}

/// A recording that was a prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Heard {
    /// The file's name.
    pub file: String,
    /// The part of it.
    pub excerpt: Excerpt,
    /// What tells those samples from others.
    pub samples_id: String,
}

/// The first 64 bits of a SHA-256, in hexadecimal.
pub(super) fn short_hash(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Note {
    /// The note of a file that Spyhop made.
    pub(super) fn of(recording: &Recording) -> Result<Self> {
        let absent = || JobError::input("this file does not say how Spyhop made it");
        let json = recording.comment().and_then(|text| serde_json::from_str(text).ok());
        let json: serde_json::Value = json.ok_or_else(absent)?;
        if json["synthetic"] == true && json["format"].as_u64() > Some(FORMAT.into()) {
            return Err(JobError::input("this file was made by a newer Spyhop"));
        }
        serde_json::from_value(json).map_err(|_| absent())
    }

    /// The WAV of `sound`, with this note in it.
    pub(super) fn wav(&self, sound: &Sound) -> Vec<u8> {
        let json = serde_json::to_string(self).expect("a note is plain data");
        let title = "Synthetic coda. Not a whale, and not for playback to wild whales.";
        let software = concat!("Spyhop ", env!("CARGO_PKG_VERSION"));
        wav::write(sound, &[(b"INAM", title), (b"ISFT", software), (b"ICMT", &json)])
    }
}
