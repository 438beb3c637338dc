//! Where things begin in any sound: the syllables of speech, the calls of a seal, taps, clicks.
//!
//! An onset is a peak of spectral flux, the rise in log power summed over bands.

use crate::clicks::Envelope;
use crate::dsp;
use crate::{RATE, Sound};

const HOP: usize = 220;
const FRAME: usize = 1024;
/// Frames between the two spectra that are compared: 15 ms.
const LAG: usize = 3;
/// No two onsets are nearer than this many frames: 45 ms, the pace of the fastest common codas.
const SPACING: usize = 9;
/// Bands this far under the loudest count as silent, in decibels.
const RANGE_DB: f32 = 55.0;

/// The onsets in seconds, in order. A sound that is not silent has at least one.
pub fn onsets(sound: &Sound) -> Vec<f64> {
    if sound.is_silent() {
        return Vec::new();
    }
    let samples = sound.standardised().samples;
    let flux = flux(&samples);
    let typical = dsp::median(flux.iter().copied());
    let spread = dsp::median(flux.iter().map(|value| (value - typical).abs()));
    let strongest = dsp::greatest(&flux);
    let threshold = (typical + (6.0 * spread).max(0.2 * (strongest - typical))).min(strongest);
    let is_onset = |&at: &usize| {
        let around = at.saturating_sub(SPACING)..flux.len().min(at + SPACING + 1);
        flux[at] >= threshold && around.start + dsp::argmax(&flux[around]) == at
    };
    // A frame sees an event coming half its length ahead. Where a click is there, take its time.
    let clicks = Envelope::of(&samples).clicks();
    let place = |at: usize| {
        let time_s = ((at * HOP + HOP).min(samples.len() - 1)) as f64 / f64::from(RATE);
        let near = clicks.iter().filter(|click| (click.time_s - time_s).abs() < 0.015);
        near.max_by(|a, b| a.snr_db.total_cmp(&b.snr_db)).map_or(time_s, |click| click.time_s)
    };
    // The first frame's window fades out a click at the very start.
    let opening = clicks.first().map(|click| click.time_s).filter(|&time_s| time_s < 0.005);
    let mut times_s = Vec::from_iter(opening);
    let is_apart =
        |time_s: &f64| opening.is_none() || *time_s > (SPACING * HOP) as f64 / f64::from(RATE);
    times_s.extend((0..flux.len()).filter(is_onset).map(place).filter(is_apart));
    times_s
}

/// For the frame around every [`HOP`]th sample, the mean rise of its bands, in decibels.
///
/// Where a recording was cut, a step from or to silence would sound in every band. So no frame
/// reaches past either end.
fn flux(samples: &[f32]) -> Vec<f32> {
    let edges: Vec<f32> = (0..=24).map(|band| 80.0 * 1.255f32.powi(band)).collect();
    let window = dsp::hann(FRAME);
    let bands = |frame: usize| {
        let part = dsp::excerpt(samples, (frame * HOP).saturating_sub(FRAME / 2) as isize, FRAME);
        dsp::band_means(&dsp::power_spectrum(&part, &window), &edges)
    };
    let frames: Vec<Vec<f32>> =
        (0..=samples.len().saturating_sub(FRAME / 2) / HOP).map(bands).collect();
    let loudest = frames.iter().map(|frame| dsp::greatest(frame)).fold(1e-24, f32::max);
    // Twice a band's usual power is added to it, so that the flicker of noise makes no flux.
    let floor = |band: usize| {
        let usual = dsp::median(frames.iter().map(|frame| frame[band]));
        2.0 * usual + loudest * dsp::from_decibels(-RANGE_DB)
    };
    let floors: Vec<f32> = (0..edges.len() - 1).map(floor).collect();
    let rise = |at: usize| {
        let rises = floors.iter().enumerate().map(|(band, floor)| {
            let before = at.checked_sub(LAG).map_or(floor / 2.0, |before| frames[before][band]);
            dsp::decibels((frames[at][band] + floor) / (before + floor)).max(0.0)
        });
        rises.sum::<f32>() / floors.len() as f32
    };
    (0..frames.len()).map(rise).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clicks::test_signal;

    fn assert_near(found: &[f64], expected: &[f64], within_s: f64) {
        assert_eq!(found.len(), expected.len(), "{found:?}");
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < within_s), "{found:?}");
    }

    #[test]
    fn impulses_in_digital_silence_are_placed_to_the_millisecond() {
        let mut sound = Sound { samples: vec![0.0; 32_000], rate: 16_000 };
        [0, 4_000, 5_600, 20_000].into_iter().for_each(|at| sound.samples[at] = 1.0);
        assert_near(&onsets(&sound), &[0.0, 0.25, 0.35, 1.25], 0.001);
    }

    #[test]
    fn low_notes_start_once_each() {
        let mut sound = test_signal(&[], 2.0, RATE);
        let note = dsp::tapered(8_000, 100, 3_000).into_iter().enumerate();
        let note: Vec<f32> = note.map(|(at, gain)| gain * (at as f32 * 0.05).sin()).collect();
        for start_s in [0.3, 0.8, 1.5] {
            dsp::mix_in(&mut sound.samples, (start_s * RATE as f32) as isize, &note, 0.3);
        }
        assert_near(&onsets(&sound), &[0.3, 0.8, 1.5], 0.015);
    }

    #[test]
    fn the_cut_ends_of_a_rumbling_recording_are_neither_onsets_nor_clicks() {
        for rate in [16_000, RATE, 96_000] {
            let mut sound = test_signal(&[0.4, 0.9], 1.5, rate);
            let rumble = |at| (400.0 * at as f32 / rate as f32 + 0.3).cos();
            dsp::mix_in(&mut sound.samples, 0, &Vec::from_iter((0..2 * rate).map(rumble)), 0.5);
            assert_near(&onsets(&sound), &[0.4, 0.9], 0.002);
            let clicks = crate::clicks::detect(&sound).into_iter().map(|click| click.time_s);
            assert_near(&Vec::from_iter(clicks), &[0.4, 0.9], 0.002);
        }
    }

    #[test]
    fn only_silence_has_none() {
        assert!(onsets(&Sound { samples: vec![0.1; 999], rate: RATE }).is_empty());
        assert!(!onsets(&Sound { samples: vec![0.1, -0.1], rate: RATE }).is_empty());
    }
}
