//! One channel of audio in memory.

use std::borrow::Cow;

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler};

/// The rate at which clicks are measured and made, in hertz. A click has a twentieth of its
/// energy above 12 kHz, and next to none above 22.
pub const RATE: u32 = 44_100;

/// Mono samples, with full scale at ±1.
#[derive(Clone, Debug, PartialEq)]
pub struct Sound {
    /// The samples, all finite.
    pub samples: Vec<f32>,
    /// Samples a second.
    pub rate: u32,
}

impl Sound {
    /// The length in seconds.
    pub fn duration_s(&self) -> f64 {
        self.samples.len() as f64 / f64::from(self.rate)
    }

    /// The greatest magnitude of a sample.
    pub fn peak(&self) -> f32 {
        self.samples.iter().fold(0.0, |peak, sample| peak.max(sample.abs()))
    }

    /// Whether every sample is the same, as in silence with a DC offset.
    pub fn is_silent(&self) -> bool {
        self.samples.windows(2).all(|pair| pair[0] == pair[1])
    }

    /// Multiplies every sample.
    pub fn amplify(&mut self, gain: f32) {
        self.samples.iter_mut().for_each(|sample| *sample *= gain);
    }

    /// Subtracts the mean. Whale-borne tags record with an offset far above their background.
    pub fn remove_offset(&mut self) {
        let sum: f64 = self.samples.iter().map(|&sample| f64::from(sample)).sum();
        let mean = (sum / self.samples.len().max(1) as f64) as f32;
        self.samples.iter_mut().for_each(|sample| *sample -= mean);
    }

    /// The same sound at another rate, without delay.
    pub fn resampled(&self, rate: u32) -> Cow<'_, Self> {
        if rate == self.rate {
            return Cow::Borrowed(self);
        }
        let length = self.samples.len();
        // The resampler takes silence to lie beyond both ends, and a step to it would ring like a
        // click. So the line from the first sample to the last is taken out, and put back after.
        let [first, last] =
            [self.samples.first(), self.samples.last()].map(|end| end.copied().unwrap_or(0.0));
        let add_line = |samples: &mut [f32], gain: f32| {
            let slope = (last - first) / samples.len().saturating_sub(1).max(1) as f32;
            for (at, sample) in samples.iter_mut().enumerate() {
                *sample += gain * (first + slope * at as f32);
            }
        };
        let mut level = self.samples.clone();
        add_line(&mut level, -1.0);
        let input = InterleavedSlice::new(&level, 1, length).expect("one whole channel");
        let mut resampler = Fft::new(self.rate as usize, rate as usize, 1024, 1, FixedSync::Input)
            .expect("rates are positive");
        let output = resampler.process_all(&input, length, None).expect("one whole channel");
        let mut samples = output.take_data();
        add_line(&mut samples, 1.0);
        Cow::Owned(Self { samples, rate })
    }

    /// The sound as every analysis takes it: at [`RATE`] and without an offset.
    pub fn standardised(&self) -> Self {
        let mut centred = self.clone();
        centred.remove_offset();
        centred.resampled(RATE).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resampling_keeps_a_pulse_in_its_place() {
        for rate in [4_000, 8_000, 10_240, 48_000, 81_920, 120_000, 576_000] {
            let pulse = |index| (-((index as f32 / rate as f32 - 0.25) / 0.001).powi(2)).exp();
            let sound = Sound { samples: (0..rate / 2).map(pulse).collect(), rate };
            let resampled = sound.resampled(RATE);
            assert!((resampled.duration_s() - 0.5).abs() < 1e-4, "{rate} Hz");
            let peak = crate::dsp::argmax(&resampled.samples) as f64 / f64::from(RATE);
            assert!((peak - 0.25).abs() < 2e-4, "{rate} Hz: {peak}");
            assert!((resampled.peak() - 1.0).abs() < 0.01, "{rate} Hz");
        }
    }
}
