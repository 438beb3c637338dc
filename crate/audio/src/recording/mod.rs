//! Opens an audio file by its content and reads any stretch of any channel, never the whole.

mod compressed;
mod riff;
#[cfg(test)]
mod tests;

use std::io::{Read, Seek};
use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Error, Sound};

/// The sample rates that are read, in hertz.
pub const RATES: RangeInclusive<u32> = 1_000..=768_000;

/// What a file holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RecordingInfo {
    /// The container, as people call it.
    pub format: String,
    /// Samples a second.
    pub rate: u32,
    /// The number of channels.
    pub channels: u32,
    /// The length in seconds.
    pub duration_s: f64,
    /// What was wrong with the file and has been worked around.
    pub warnings: Vec<String>,
}

/// What a format's header says.
struct Header {
    format: String,
    rate: u32,
    channels: u32,
    frames: u64,
    comment: Option<String>,
    warnings: Vec<String>,
}

/// A format's samples.
trait Frames {
    /// The `frames` of `channel`, counted from 0; fewer if the file ends early.
    fn read(&mut self, channel: usize, frames: Range<u64>) -> Result<Vec<f32>, Error>;
}

/// An open audio file.
pub struct Recording {
    header: Header,
    frames: Box<dyn Frames>,
}

impl Recording {
    /// Reads the header of a WAV, RF64, FLAC, AIFF, MP3 or Ogg Vorbis file.
    pub fn open(mut source: impl Read + Seek + Send + Sync + 'static) -> Result<Self, Error> {
        let (header, frames): (_, Box<dyn Frames>) = match riff::parse(&mut source)? {
            Some((header, layout)) => (header, Box::new(riff::Pcm { source, layout })),
            None => {
                let (header, stream) = compressed::open(source)?;
                (header, Box::new(stream))
            }
        };
        if !RATES.contains(&header.rate) {
            return Err(Error::Rate(header.rate));
        }
        if header.frames == 0 {
            return Err(Error::NoSamples);
        }
        Ok(Self { header, frames })
    }

    /// What the file holds.
    pub fn info(&self) -> RecordingInfo {
        let Header { format, rate, channels, warnings, .. } = &self.header;
        let (format, warnings) = (format.clone(), warnings.clone());
        RecordingInfo {
            format,
            rate: *rate,
            channels: *channels,
            duration_s: self.duration_s(),
            warnings,
        }
    }

    /// The length in seconds.
    pub fn duration_s(&self) -> f64 {
        self.header.frames as f64 / f64::from(self.header.rate)
    }

    /// A WAV file's comment tag.
    pub fn comment(&self) -> Option<&str> {
        self.header.comment.as_deref()
    }

    /// Reads `window_s` of `channel`, counted from 1, at the file's rate. The window may reach
    /// past the end. Reading on from where the last window ended needs no seek.
    pub fn read(&mut self, channel: u32, window_s: Range<f64>) -> Result<Sound, Error> {
        let Header { rate, channels, frames, .. } = self.header;
        if !(1..=channels).contains(&channel) {
            return Err(Error::Channel { wanted: channel, present: channels });
        }
        let frame = |time_s: f64| ((time_s * f64::from(rate)).round() as u64).min(frames);
        let window = frame(window_s.start)..frame(window_s.end);
        let mut samples = match window_s.start >= 0.0 && !window.is_empty() {
            true => self.frames.read(channel as usize - 1, window)?,
            false => Vec::new(),
        };
        if samples.is_empty() {
            return Err(Error::EmptyWindow {
                start_s: window_s.start,
                duration_s: self.duration_s(),
            });
        }
        // Float files may hold anything, and some hold samples on the scale of 32-bit integers.
        for sample in &mut samples {
            *sample = if sample.is_finite() { sample.clamp(-4e9, 4e9) } else { 0.0 };
        }
        Ok(Sound { samples, rate })
    }

    /// The whole first channel of a short file.
    pub fn read_all(&mut self) -> Result<Sound, Error> {
        self.read(1, 0.0..f64::INFINITY)
    }
}
