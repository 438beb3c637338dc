//! Makes the clips of a listening test alike in all but their sound: one rate and bandwidth, one
//! length, one level, and the first click at a time that says nothing.

use crate::embedding::main_clicks;
use crate::{RATE, Sound, dsp};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

/// The longest that a clip may last, in seconds.
const LONGEST_S: f64 = 4.0;
/// A clip starts this long before its first loud click, where it has the room.
const LEAD_IN_S: std::ops::Range<f64> = 0.08..0.2;
/// The fades at both ends, in samples: 10 ms.
const FADE: usize = 441;

/// Brings clips to [`RATE`], with the bandwidth of the narrowest, the length of the shortest and
/// equal power. Padding is never used, since its silence would be heard.
pub struct Equaliser {
    narrowest: u32,
    window: Vec<f32>,
    done: Vec<Sound>,
}

impl Equaliser {
    /// Finds what all of `sounds` can be brought to.
    pub fn new(sounds: &[Sound]) -> Self {
        let shortest_s = sounds.iter().map(Sound::duration_s).fold(LONGEST_S, f64::min);
        let length = (shortest_s * f64::from(RATE)) as usize;
        Self {
            narrowest: sounds.iter().map(|sound| sound.rate).fold(RATE, u32::min),
            window: dsp::tapered(length, FADE.min(length / 2), FADE.min(length / 2)),
            done: Vec::new(),
        }
    }

    /// Takes one of those sounds.
    pub fn add(&mut self, sound: &Sound, secret: &mut ChaCha8Rng) {
        let mut sound = sound.clone();
        sound.remove_offset();
        let sound = sound.resampled(self.narrowest).standardised();
        let first_s = main_clicks(&sound).first().copied().unwrap_or(0.0);
        let start = ((first_s - secret.random_range(LEAD_IN_S)) * f64::from(RATE)) as usize;
        let start = start.min(sound.samples.len().saturating_sub(self.window.len()));
        let mut samples = dsp::excerpt(&sound.samples, start as isize, self.window.len());
        samples.iter_mut().zip(&self.window).for_each(|(sample, gain)| *sample *= gain);
        let gain = 1.0 / dsp::power(&samples).max(1e-30).sqrt();
        let mut cropped = Sound { samples, rate: RATE };
        cropped.amplify(gain);
        self.done.push(cropped);
    }

    /// The sounds in the order taken, as loud as the peakiest of them allows.
    pub fn finish(mut self) -> Vec<Sound> {
        let peak = self.done.iter().map(Sound::peak).fold(1.0, f32::max);
        self.done.iter_mut().for_each(|sound| sound.amplify(0.9 / peak));
        self.done
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clicks;
    use rand::SeedableRng;

    #[test]
    fn level_length_rate_bandwidth_and_lead_in_give_nothing_away() {
        let mut quiet = clicks::test_signal(&[1.5, 1.7], 3.0, 120_000);
        quiet.amplify(0.01);
        quiet.samples.iter_mut().for_each(|sample| *sample -= 0.06);
        let sounds = [
            quiet,
            clicks::test_signal(&[0.15, 0.5, 0.8], 1.2, 24_000),
            clicks::test_signal(&[0.5, 0.7], 2.0, RATE),
        ];
        let (mut equaliser, rng) = (Equaliser::new(&sounds), &mut ChaCha8Rng::seed_from_u64(1));
        sounds.iter().for_each(|sound| equaliser.add(sound, rng));
        let blind = equaliser.finish();
        for sound in &blind {
            assert_eq!((sound.rate, sound.samples.len()), (RATE, blind[1].samples.len()));
            assert!(
                (dsp::power(&sound.samples) / dsp::power(&blind[0].samples) - 1.0).abs() < 1e-3
            );
            assert!(
                sound.peak() < 0.901 && (0.07..0.21).contains(&clicks::detect(sound)[0].time_s)
            );
            let bands = dsp::background_bands(&sound.samples, &[2e3, 8e3, 14e3, 20e3]);
            assert!(bands[2] < 1e-4 * bands[0], "{bands:?}");
        }
    }
}
