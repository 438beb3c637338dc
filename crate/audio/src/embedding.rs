//! Fixed embeddings of any sound, which owe nothing to a model, and a sound that is plainly fake.

use crate::codas::Coda;
use crate::scan::{self, Findings};
use crate::{RATE, Sound, dsp, features, onsets};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use std::ops::Range;

/// Where the rhythm lies in a [`profile`].
pub const RHYTHM: Range<usize> = 0..7;
/// Where the [`features`] lie.
pub const ACOUSTIC: Range<usize> = 7..27;
/// What an evaluator may attend to, and where that lies.
pub const ASPECTS: [(&str, Range<usize>); 4] =
    [("rhythm", RHYTHM), ("click shape", 7..20), ("background", 22..27), ("all", 0..27)];

/// Clicks this far under the loudest are taken for echoes or other whales, in decibels.
const FAINTEST_DB: f32 = 10.0;

/// The click times of a sound's loudest coda; or else of its loud clicks; or else of its onsets.
pub fn main_clicks(sound: &Sound) -> Vec<f64> {
    let Findings { clicks, codas } = scan::analyse(sound);
    let level = |coda: &Coda| {
        let own = clicks.iter().filter(|click| coda.clicks.contains(&click.time_s));
        dsp::median(own.map(|click| click.snr_db))
    };
    let loudest = clicks.iter().map(|click| click.snr_db).fold(0.0, f32::max);
    let loud = clicks.iter().filter(|click| click.snr_db > loudest - FAINTEST_DB);
    match codas.iter().max_by(|a, b| level(a).total_cmp(&level(b))) {
        Some(coda) => coda.clicks.clone(),
        None if clicks.is_empty() => onsets::onsets(sound),
        None => loud.map(|click| click.time_s).collect(),
    }
}

/// The rhythm of a sound's [`main_clicks`], then its acoustic features. The rhythm is logarithms:
/// of the number of clicks, of their span, and of the interval at five even steps through them.
pub fn profile(sound: &Sound) -> Vec<f64> {
    let times_s = main_clicks(sound);
    let intervals: Vec<f64> = times_s.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let interval = |step: usize| intervals.get((2 * step + 1) * intervals.len() / 10).copied();
    let spans =
        [intervals.iter().sum()].into_iter().chain((0..5).map(|at| interval(at).unwrap_or(0.0)));
    let rhythm = [times_s.len() as f64].into_iter().chain(spans).map(|value| value.max(0.01).ln());
    let values = rhythm.chain(features::describe(sound, &times_s));
    // Rounded, so that the last bits of an FFT, which differ between machines, seldom show.
    values.map(|value| if value.is_finite() { (value * 1e3).round() / 1e3 } else { 0.0 }).collect()
}

/// Four to eight beeps of 1 kHz and 50 ms at random in two seconds of hum. Hiss would not do for
/// a background: it is too like a real one.
pub fn beeps(rng: &mut ChaCha8Rng) -> Sound {
    let phase = |at: u32| std::f32::consts::TAU * 1000.0 * at as f32 / RATE as f32;
    let hum = |at| 0.01 * (0.3 * phase(at)).sin() + rng.random_range(-1e-4..1e-4);
    let mut samples: Vec<f32> = (0..2 * RATE).map(hum).collect();
    let beep: Vec<f32> = (0..RATE / 20).map(|at| phase(at).cos()).collect();
    for _ in 0..rng.random_range(4..=8u32) {
        dsp::mix_in(&mut samples, rng.random_range(0..RATE * 19 / 10) as isize, &beep, 0.3);
    }
    Sound { samples, rate: RATE }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clicks;
    use rand::SeedableRng;

    #[test]
    fn the_profile_starts_with_the_rhythm() {
        let found = profile(&clicks::test_signal(&[0.2, 0.6, 1.0, 1.1, 1.2], 1.5, RATE));
        for (found, expected) in found.iter().zip([5.0, 1.0, 0.4, 0.4, 0.1, 0.1, 0.1]) {
            assert!((found.exp() / expected - 1.0).abs() < 0.02, "{found} for {expected}");
        }
        assert!(features::NAMES[ASPECTS[2].1.start - ACOUSTIC.start].starts_with("background"));
    }

    #[test]
    fn a_sound_without_clicks_has_a_profile_too() {
        let hum = |at| (at as f32 * 0.05).sin();
        let sounds = [2, 100, 30_000]
            .map(|length| Sound { samples: (0..length).map(hum).collect(), rate: 8000 });
        for sound in sounds.into_iter().chain([beeps(&mut ChaCha8Rng::seed_from_u64(1))]) {
            assert_eq!(profile(&sound).len(), ACOUSTIC.end);
        }
    }
}
