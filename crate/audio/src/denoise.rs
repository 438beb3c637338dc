//! Spectral subtraction, which the thesis applies to WhAM's training audio.

use crate::{Sound, dsp};

/// Frames of 6 ms at 44.1 kHz, so that a click is not smeared ahead of itself.
const FRAME: usize = 256;
/// The noise is subtracted this many times over, since its power scatters about its mean.
const OVERSUBTRACTION: f32 = 4.0;
/// The least amplitude that a bin keeps: an even floor hides the noise that gets through.
const FLOOR: f32 = 0.15;

/// `sound` with its steady noise taken out. The noise is each bin's median over the sound.
pub fn subtract_background(sound: &Sound) -> Sound {
    let window: Vec<f32> = dsp::hann(FRAME).into_iter().map(f32::sqrt).collect();
    let windowed = |samples: Vec<f32>| -> Vec<f32> {
        samples.iter().zip(&window).map(|(sample, weight)| sample * weight).collect()
    };
    let starts = (-(FRAME as isize) / 2..sound.samples.len() as isize).step_by(FRAME / 2);
    let frame = |start| dsp::spectrum(&windowed(dsp::excerpt(&sound.samples, start, FRAME)), FRAME);
    let frames: Vec<_> = starts.clone().map(frame).collect();
    // The mean of an exponential variable is its median over ln 2.
    let noise = |bin: usize| {
        dsp::median(frames.iter().map(|frame| frame[bin].norm_sqr())) / std::f32::consts::LN_2
    };
    let noise: Vec<f32> = (0..=FRAME / 2).map(noise).collect();
    let mut samples = vec![0.0; sound.samples.len()];
    for (start, mut bins) in starts.zip(frames) {
        let powers: Vec<f32> = bins.iter().map(|bin| bin.norm_sqr()).collect();
        for (at, bin) in bins.iter_mut().enumerate() {
            // Judging a bin with its neighbours leaves no lone peaks, which would pass for clicks.
            let around = at.saturating_sub(3)..powers.len().min(at + 4);
            let share = noise[around.clone()].iter().sum::<f32>()
                / powers[around].iter().sum::<f32>().max(1e-30);
            *bin *= (1.0 - OVERSUBTRACTION * share).max(FLOOR * FLOOR).sqrt();
        }
        dsp::mix_in(&mut samples, start, &windowed(dsp::waveform(bins)), 1.0);
    }
    Sound { samples, rate: sound.rate }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::RATE;
    use crate::clicks::{detect, test_signal};

    #[test]
    fn the_noise_falls_and_the_clicks_stay() {
        let noisy = test_signal(&[0.5, 0.8], 1.0, RATE);
        let clean = subtract_background(&noisy);
        let noise_db = |sound: &Sound| dsp::decibels(dsp::power(&sound.samples[..20_000]));
        assert!(noise_db(&noisy) - noise_db(&clean) > 12.0);
        assert!((clean.peak() / noisy.peak() - 1.0).abs() < 0.03);
        assert_eq!(detect(&clean).len(), 2);
    }
}
