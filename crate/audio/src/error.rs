//! What can be wrong with a recording or a table.

/// A fault in the user's input. Each message reads well after a file's name and a colon.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The bytes are in no format that we read.
    #[error("this is not audio that Spyhop reads (WAV, FLAC, AIFF, MP3 or Ogg Vorbis)")]
    NotAudio,
    /// The format is known, and the file breaks its rules or uses a part that we do not read.
    #[error("the audio cannot be decoded: {0}")]
    Undecodable(String),
    /// A header and nothing else.
    #[error("the file has a header but no samples")]
    NoSamples,
    /// Every sample is the same.
    #[error("the recording is silent")]
    Silent,
    /// The rate is outside [`crate::recording::RATES`].
    #[error("a sample rate of {0} Hz is outside the range of 1 to 768 kHz")]
    Rate(u32),
    /// The file has fewer channels.
    #[error("there is no channel {wanted}: the recording has {present}, counted from 1")]
    Channel {
        /// The channel asked for.
        wanted: u32,
        /// How many there are.
        present: u32,
    },
    /// The window holds no sample.
    #[error("the window from {start_s} s is empty: the recording lasts {duration_s:.3} s")]
    EmptyWindow {
        /// Where the window starts.
        start_s: f64,
        /// The length of the recording.
        duration_s: f64,
    },
    /// A table or a rhythm cannot be read.
    #[error("{0}")]
    Text(String),
    /// The source failed.
    #[error("the file cannot be read: {0}")]
    Io(#[from] std::io::Error),
}
