//! The part of a recording that a job works on, and a sound as a page shows it.

use crate::{Bytes, Context, FileRef, JobError, Result};
use serde::{Deserialize, Serialize};
use spyhop_audio::picture::Picture;
use spyhop_audio::{Recording, Sound, denoise, wav};
use std::ops::Range;
use ts_rs::TS;

/// The longest window that is held in memory: a prompt, or a view.
pub const LONGEST_S: f64 = 60.0;

/// A window of one channel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Excerpt {
    /// The channel, counted from 1. The default is the first: a mix would smear the clicks.
    pub channel: Option<u32>,
    /// Where the window starts, in seconds.
    pub start_s: Option<f64>,
    /// Its length in seconds; by default to the end.
    pub duration_s: Option<f64>,
    /// Subtracts the steady noise first.
    pub denoise: Option<bool>,
}

/// Reads a recording's header.
pub(super) fn open(file: &FileRef, context: &Context) -> Result<Recording> {
    Recording::open(context.open(file)?).map_err(|error| JobError::from(error).within(&file.name))
}

impl Excerpt {
    pub(super) fn channel(&self) -> u32 {
        self.channel.unwrap_or(1)
    }

    pub(super) fn denoises(&self) -> bool {
        self.denoise == Some(true)
    }

    /// The window, which is `default_s` long if no length is given.
    pub(super) fn window_s(&self, default_s: f64) -> Result<Range<f64>> {
        let (start_s, duration_s) =
            (self.start_s.unwrap_or(0.0), self.duration_s.unwrap_or(default_s));
        match start_s >= 0.0 && duration_s > 0.0 {
            true => Ok(start_s..start_s + duration_s),
            false => {
                Err(JobError::input("a window starts at 0 s or later and lasts more than 0 s"))
            }
        }
    }

    /// The window at the file's rate, without its offset: at most [`LONGEST_S`].
    pub(super) fn read(&self, recording: &mut Recording) -> Result<Sound> {
        let mut sound = self.read_untouched(recording)?;
        sound.remove_offset();
        Ok(sound)
    }

    fn read_untouched(&self, recording: &mut Recording) -> Result<Sound> {
        let window_s = self.window_s(LONGEST_S)?;
        if window_s.end.min(recording.duration_s()) - window_s.start > LONGEST_S + 1e-6 {
            return Err(JobError::input(format!("a window may last {LONGEST_S} s at most")));
        }
        Ok(recording.read(self.channel(), window_s)?)
    }

    /// The window as the published WhAM takes it, which has a preprocessing of its own.
    pub(crate) fn untouched(&self, file: &FileRef, context: &Context) -> Result<Sound> {
        let sound =
            self.read_untouched(&mut open(file, context)?).map_err(|e| e.within(&file.name))?;
        Ok(if self.denoises() { self.prepare(&sound) } else { sound })
    }

    /// `sound` as analysis and synthesis take it.
    pub(super) fn prepare(&self, sound: &Sound) -> Sound {
        let sound = sound.standardised();
        if self.denoises() { denoise::subtract_background(&sound) } else { sound }
    }
}

/// A sound to draw and to play.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Clip {
    /// A float WAV at 44.1 kHz, scaled so that every clip plays about as loud.
    pub wav: Bytes,
    /// Its waveform and spectrogram.
    pub picture: Picture,
}

impl Clip {
    /// The columns of a picture.
    pub(super) const COLUMNS: usize = 900;

    pub(super) fn of(sound: Sound) -> Self {
        let mut sound = sound.resampled(spyhop_audio::RATE).into_owned();
        sound.amplify(super::voice::PEAK / sound.peak().max(1e-9));
        Self { wav: Bytes(wav::write(&sound, &[])), picture: Picture::of(&sound, Self::COLUMNS) }
    }
}
