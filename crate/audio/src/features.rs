//! What a coda sounds like, as 20 numbers that owe nothing to any model or codec.
//!
//! Sets of codas are compared by the Fréchet distance between these. They do not depend on a
//! recording's gain, and they were fixed before WhAM-mini was first trained.

use crate::clicks::Envelope;
use crate::dsp::{self, PER_MS};
use crate::{RATE, Sound};

/// The features' names, in order.
pub const NAMES: [&str; 20] = [
    "energy from -4 to -1 ms",
    "energy from 1 to 2.5 ms",
    "energy from 2.5 to 5 ms",
    "energy from 5 to 10 ms",
    "energy from 10 to 20 ms",
    "energy from 20 to 40 ms",
    "clarity of the inner pulses",
    "click at 1 to 3 kHz",
    "click at 3 to 5 kHz",
    "click at 5 to 7 kHz",
    "click at 7 to 9 kHz",
    "click at 9 to 12 kHz",
    "click at 12 to 20 kHz",
    "click over background",
    "loudest over weakest click",
    "background at 0.2 to 1 kHz",
    "background at 1 to 3 kHz",
    "background at 3 to 8 kHz",
    "background at 8 to 20 kHz",
    "wavering of the background",
];

/// Describes the coda whose clicks should lie within 15 ms of `times_s`. A feature of a click is
/// the median over the clicks; all but the clarity are in decibels.
pub fn describe(sound: &Sound, times_s: &[f64]) -> Vec<f64> {
    let samples = sound.standardised().samples;
    let envelope = Envelope::of(&samples);
    let peaks: Vec<_> = times_s.iter().map(|&time_s| envelope.peak_near(time_s, 0.015)).collect();
    let clicks: Vec<Vec<f32>> =
        peaks.iter().map(|peak| describe_click(&samples, &envelope, peak.time_s)).collect();
    let mut features: Vec<f32> =
        (0..13).map(|feature| dsp::median(clicks.iter().map(|click| click[feature]))).collect();

    let level = |share| dsp::quantile(peaks.iter().map(|peak| peak.snr_db), share);
    features.extend([level(0.5), level(1.0) - level(0.0)]);
    features.extend(shares(&dsp::background_bands(&samples, &[200.0, 1e3, 3e3, 8e3, 20e3])));
    let stretches: Vec<f32> =
        envelope.levels.chunks(200).map(|part| dsp::median(part.iter().copied())).collect();
    let stretch = |share| dsp::quantile(stretches.iter().copied(), share);
    features.push(stretch(0.5) - stretch(0.1));
    features.into_iter().map(f64::from).collect()
}

fn describe_click(samples: &[f32], envelope: &Envelope, time_s: f64) -> Vec<f32> {
    let at = |ms: f32| (time_s * f64::from(RATE)) as isize + (ms * PER_MS) as isize;
    let power = |[from, to]: [f32; 2]| {
        dsp::power(&dsp::excerpt(&envelope.band, at(from), (at(to) - at(from)) as usize)) + 1e-24
    };
    let spans = [[-4.0, -1.0], [1.0, 2.5], [2.5, 5.0], [5.0, 10.0], [10.0, 20.0], [20.0, 40.0]];
    let mut features = spans.map(|span| dsp::decibels(power(span) / power([-1.0, 1.0]))).to_vec();
    features.push(envelope.pulse_interval(time_s).1);
    let bins =
        dsp::power_spectrum(&dsp::excerpt(samples, at(-2.0), 512), &dsp::tapered(512, 44, 88));
    features.extend(shares(&dsp::band_means(&bins, &[1e3, 3e3, 5e3, 7e3, 9e3, 12e3, 20e3])));
    features
}

/// Each band against the sum of all, in decibels down to −60.
fn shares(bands: &[f32]) -> Vec<f32> {
    let total = bands.iter().sum::<f32>().max(1e-30);
    bands.iter().map(|band| dsp::decibels(band / total).max(-60.0)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clicks::test_signal;

    #[test]
    fn features_ignore_gain_and_see_missing_clicks() {
        let times = [0.2, 0.5, 0.7];
        let mut sound = test_signal(&times, 1.0, RATE);
        let loud = describe(&sound, &times);
        sound.amplify(0.01);
        assert_eq!(loud.len(), NAMES.len());
        assert!(loud.iter().zip(describe(&sound, &times)).all(|(a, b)| (a - b).abs() < 0.01));
        assert!(describe(&sound, &[0.2, 0.5, 0.9])[14] > loud[14] + 20.0);
    }
}
