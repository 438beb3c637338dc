//! A sound's waveform and spectrogram, reduced to the columns of a plot.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Sound, dsp};

/// The rows of a spectrogram.
const ROWS: usize = 64;
/// The decibels between the darkest and the brightest cell.
const RANGE_DB: f32 = 70.0;

/// What a page needs to draw a sound.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Picture {
    /// The seconds that it spans.
    pub duration_s: f64,
    /// The frequency at the top of the spectrogram, in hertz.
    pub top_hz: u32,
    /// Each column's least sample, from −127 to 127 of the greatest magnitude.
    pub low: Vec<i8>,
    /// Each column's greatest sample.
    pub high: Vec<i8>,
    /// [columns, rows from 0 Hz up]: 0 to 255 over the top 70 dB.
    pub spectrogram: Vec<u8>,
}

impl Picture {
    /// Each of the `columns` shows the extremes of its stretch, so that no click falls between two.
    pub fn of(sound: &Sound, columns: usize) -> Self {
        let samples = &sound.samples;
        let edge = |column: usize| (column as u64 * samples.len() as u64 / columns as u64) as usize;
        // Neighbours share a sample, which joins them up when a column is less than a sample wide.
        let stretch = |column: usize| edge(column)..samples.len().min(edge(column + 1) + 2);
        let scale = 127.0 / sound.peak().max(1e-12);
        let extremes = |pick: fn(f32, f32) -> f32| {
            let extreme = |column| samples[stretch(column)].iter().copied().reduce(pick);
            (0..columns).map(|column| (scale * extreme(column).unwrap_or(0.0)) as i8).collect()
        };

        let window = dsp::hann(2 * ROWS);
        let mut powers = vec![0f32; columns * ROWS];
        for (column, cells) in powers.chunks_mut(ROWS).enumerate() {
            for centre in stretch(column).step_by(ROWS) {
                let frame = dsp::excerpt(samples, centre as isize - ROWS as isize, 2 * ROWS);
                let bins = dsp::power_spectrum(&frame, &window);
                cells.iter_mut().zip(&bins[1..]).for_each(|(cell, &bin)| *cell = cell.max(bin));
            }
        }
        let brightest = dsp::greatest(&powers).max(1e-20);
        let shade =
            |power: &f32| (255.0 * (1.0 + dsp::decibels(power / brightest) / RANGE_DB)) as u8;
        Self {
            duration_s: sound.duration_s(),
            top_hz: sound.rate / 2,
            low: extremes(f32::min),
            high: extremes(f32::max),
            spectrogram: powers.iter().map(shade).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::RATE;
    use crate::clicks::test_signal;

    #[test]
    fn a_click_shows_at_its_time_and_pitch() {
        let picture = Picture::of(&test_signal(&[7.55], 10.0, RATE), 100);
        assert!(picture.high[75] > 120 && picture.high[74] < 5);
        let brightest = picture.spectrogram.iter().position(|&shade| shade == 255).unwrap();
        let hz = (brightest % ROWS + 1) as u32 * picture.top_hz / ROWS as u32;
        assert!(brightest / ROWS == 75 && hz.abs_diff(3_500) < 350);
        assert_eq!(Picture::of(&Sound { samples: vec![0.5], rate: RATE }, 9).low.len(), 9);
    }
}
