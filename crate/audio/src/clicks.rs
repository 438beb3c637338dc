//! Finds clicks as peaks of energy in the band of 2 to 16 kHz.
//!
//! A sperm whale's click is a decaying train of pulses about 3 ms apart, often followed by an echo
//! from the surface, while the clicks of a fast coda come 15 ms apart. So no dead time serves:
//! a peak is judged against the peaks before it.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::dsp::{self, PER_MS};
use crate::{RATE, Sound};

/// Samples between two values of an [`Envelope`]: a quarter of a millisecond.
pub const HOP: usize = 11;

/// A click stands this far over the background, in decibels.
const THRESHOLD_DB: f32 = 9.5;
/// A peak that is no click may still complete a coda, if it stands this far over the background...
const DOUBTFUL_DB: f32 = 7.0;
/// ...and this far over the median of the 40 ms around it.
const DISTINCT_DB: f32 = 6.0;
/// A peak this far under the loudest within 0.6 s is an echo or a distant whale...
const FAINT_DB: f32 = 16.5;
/// ...unless it stands this far over the background.
const CLEAR_DB: f32 = 34.0;
/// A peak belongs to an earlier click if within so many milliseconds one was so much louder...
const SHADOWS: [(usize, f32); 2] = [(15, 3.0), (30, 8.0)];
/// ...unless it stands this far over the background and breaks sharply out of the other's decay.
const SHARP_DB: f32 = 40.0;
/// The lags at which a surface echo is told by its recurrence, in steps of [`HOP`]: 16 to 40 ms.
const ECHO_LAGS: RangeInclusive<usize> = 65..=160;
/// The background counts as no lower than this under the loudest peak: digital silence has none.
const DEEPEST_DB: f32 = 100.0;

/// A detected click.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Click {
    /// The middle of its loudest millisecond, in seconds.
    pub time_s: f64,
    /// That millisecond's power over the background's, in decibels.
    pub snr_db: f32,
}

/// The power of each millisecond in the click band.
pub struct Envelope {
    /// The band itself, at [`RATE`].
    pub band: Vec<f32>,
    /// The power of the millisecond around every [`HOP`]th sample, in decibels over `background`.
    pub levels: Vec<f32>,
    /// The median power of a millisecond.
    pub background: f32,
}

impl Envelope {
    /// Measures samples at [`RATE`].
    pub fn of(samples: &[f32]) -> Self {
        let band = dsp::click_band(samples);
        let hops: Vec<f32> = band.chunks(HOP).map(dsp::power).collect();
        let around = |at: usize| &hops[at.saturating_sub(2)..hops.len().min(at + 2)];
        let powers: Vec<f32> =
            (0..hops.len()).map(|at| around(at).iter().sum::<f32>() / 4.0).collect();
        let floor = dsp::greatest(&powers) * dsp::from_decibels(-DEEPEST_DB);
        let background = dsp::median(powers.iter().copied()).max(floor).max(1e-24);
        let levels = powers.iter().map(|power| dsp::decibels(power / background)).collect();
        Self { band, levels, background }
    }

    /// The loudest millisecond within `reach_s` of `time_s`.
    pub fn peak_near(&self, time_s: f64, reach_s: f64) -> Click {
        let last = self.levels.len().saturating_sub(1);
        let index = |time_s: f64| ((time_s * f64::from(RATE)) as usize / HOP).min(last);
        let (first, last) = (index(time_s - reach_s), index(time_s + reach_s));
        self.click_at(first + self.levels.get(first..=last).map_or(0, dsp::argmax))
    }

    fn click_at(&self, index: usize) -> Click {
        let snr_db = self.levels.get(index).copied().unwrap_or(0.0);
        Click { time_s: (index * HOP) as f64 / f64::from(RATE), snr_db }
    }

    /// The indices of `levels` from so many milliseconds before `at` to so many after it.
    fn span(&self, at: usize, before_ms: usize, after_ms: usize) -> Range<usize> {
        at.saturating_sub(4 * before_ms)..self.levels.len().min(at + 4 * after_ms + 1)
    }

    /// The indices of the levels over `least_db` that are the highest within 6 ms.
    fn peaks(&self, least_db: f32) -> impl Iterator<Item = usize> {
        (0..self.levels.len()).filter(move |&at| {
            let (level, around) = (self.levels[at], self.span(at, 6, 6));
            // Outwards, since most levels lose to their nearest neighbour.
            level > least_db
                && self.levels.get(at + 1).is_none_or(|&next| next <= level)
                && self.levels[around.start..at].iter().rev().all(|&before| before < level)
                && self.levels[at..around.end].iter().all(|&after| after <= level)
        })
    }

    /// The peaks that are not among `clicks`, being faint or in another's shadow, yet stand out.
    pub fn doubtful(&self, clicks: &[Click]) -> Vec<Click> {
        let is_distinct = |&at: &usize| {
            let around = self.levels[self.span(at, 20, 20)].iter().copied();
            self.levels[at] - dsp::median(around) >= DISTINCT_DB
        };
        let is_new =
            |peak: &Click| clicks.binary_search_by(|it| it.time_s.total_cmp(&peak.time_s)).is_err();
        let distinct = self.peaks(DOUBTFUL_DB).filter(is_distinct);
        distinct.map(|at| self.click_at(at)).filter(is_new).collect()
    }

    /// How far `click` stands over all of the 3 to 40 ms before it, in decibels. An echo does not.
    pub fn rise_db(&self, click: Click) -> f32 {
        let at = (click.time_s * f64::from(RATE)).round() as usize / HOP;
        let before = self.levels.get(at.saturating_sub(160)..at.saturating_sub(12));
        click.snr_db - before.unwrap_or_default().iter().copied().fold(0.0, f32::max)
    }

    /// The clicks, in order of time.
    pub fn clicks(&self) -> Vec<Click> {
        let levels = &self.levels;
        let span = |at, before_ms, after_ms| self.span(at, before_ms, after_ms);
        let peaks: Vec<usize> = self.peaks(THRESHOLD_DB).collect();
        let loudest = |span: Range<usize>| {
            let inside = peaks[peaks.partition_point(|&peak| peak < span.start)..].iter();
            inside
                .take_while(|&&peak| peak < span.end)
                .map(|&peak| levels[peak])
                .fold(0.0, f32::max)
        };
        let is_click = |&&at: &&usize| {
            let level = levels[at];
            let rises =
                at < 8 || levels[span(at, 10, 0)].iter().any(|before| level - before >= 6.0);
            let shadowed = SHADOWS.iter().any(|&(ms, db)| loudest(span(at, ms, 0)) - level > db);
            let decay = &levels[at.saturating_sub(32)..at.saturating_sub(16)];
            let is_sharp = level > SHARP_DB && level - dsp::greatest(decay) > 6.0;
            let least = CLEAR_DB.min(loudest(span(at, 600, 600)) - FAINT_DB);
            rises && (is_sharp || !shadowed) && level >= least
        };
        let clicks: Vec<usize> = peaks.iter().filter(is_click).copied().collect();
        without_echoes(&clicks).into_iter().map(|at| self.click_at(at)).collect()
    }

    /// The time between the pulses of the click at `time_s`, in milliseconds, and how clearly
    /// they repeat, from 0 to 1. It grows with the length of the whale's head.
    pub fn pulse_interval(&self, time_s: f64) -> (f32, f32) {
        const SIZE: usize = 1024;
        let start = (time_s * f64::from(RATE)) as isize - (4.0 * PER_MS) as isize;
        let band = dsp::excerpt(&self.band, start, SIZE * 3 / 4);
        // The root of the amplitude, so that the later and weaker pulses count too.
        let smooth: Vec<f32> = band.windows(16).map(|part| dsp::power(part).powf(0.25)).collect();
        let trend = |at: usize| {
            let around = &smooth[at.saturating_sub(70)..smooth.len().min(at + 70)];
            around.iter().sum::<f32>() / around.len() as f32
        };
        let ripple: Vec<f32> = (0..smooth.len()).map(|at| smooth[at] - trend(at)).collect();
        let bins = dsp::spectrum(&ripple, 2 * SIZE).into_iter().map(|bin| bin * bin.conj());
        let lags = dsp::waveform(bins.collect());
        let [first, last] = PULSE_INTERVALS_MS.map(|ms| (ms * PER_MS) as usize);
        let lag = first + dsp::argmax(&lags[first..last]);
        (lag as f32 / PER_MS, (lags[lag] / lags[0].max(1e-30)).max(0.0))
    }
}

/// Drops the second of a lone pair of peaks if another pair within 1.3 s has the same lag.
fn without_echoes(peaks: &[usize]) -> Vec<usize> {
    let lag = |first: usize| Some(peaks.get(first + 1)? - peaks[first]);
    let is_pair = |&first: &usize| {
        let own = lag(first).unwrap_or(0);
        let around = [first.checked_sub(1).and_then(lag), lag(first + 1)];
        ECHO_LAGS.contains(&own) && around.into_iter().flatten().all(|gap| 10 * gap > 17 * own)
    };
    let pairs: Vec<usize> = (0..peaks.len().saturating_sub(1)).filter(is_pair).collect();
    let is_echo = |second: usize| {
        let Some(first) = second.checked_sub(1).filter(is_pair) else { return false };
        let is_twin = |&other: &usize| {
            other != first
                && peaks[other].abs_diff(peaks[first]) < 4 * 1300
                && lag(other).zip(lag(first)).is_some_and(|(a, b)| a.abs_diff(b) <= 4)
        };
        pairs.iter().any(is_twin)
    };
    (0..peaks.len()).filter(|&at| !is_echo(at)).map(|at| peaks[at]).collect()
}

/// The shortest and longest inter-pulse interval looked for: a calf's and a large bull's.
pub const PULSE_INTERVALS_MS: [f32; 2] = [1.5, 8.0];

/// The clicks of a sound of some seconds, over which the background is taken to be steady.
pub fn detect(sound: &Sound) -> Vec<Click> {
    Envelope::of(&sound.standardised().samples).clicks()
}

/// A stand-in for a recording, for tests: clicks of four pulses 3.2 ms apart, over white noise
/// some 40 dB weaker.
pub fn test_signal(times_s: &[f64], duration_s: f64, rate: u32) -> Sound {
    use rand::{RngExt, SeedableRng};
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let length = (duration_s * f64::from(rate)) as usize;
    let mut samples: Vec<f32> = (0..length).map(|_| rng.random_range(-0.005..0.005)).collect();
    let pulse = |t: f64| (-(t / 3e-4).powi(2)).exp() * (std::f64::consts::TAU * 3_500.0 * t).cos();
    let click = |t: f64| (0..4).map(|k| 0.4f64.powi(k) * pulse(t - 0.0032 * f64::from(k))).sum();
    let lead = rate as isize / 500;
    let shape: Vec<f64> = (-lead..8 * lead).map(|at| click(at as f64 / f64::from(rate))).collect();
    let shape: Vec<f32> = shape.into_iter().map(|value| value as f32).collect();
    for time_s in times_s {
        dsp::mix_in(&mut samples, (time_s * f64::from(rate)) as isize - lead, &shape, 0.5);
    }
    Sound { samples, rate }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_click_is_found_once_at_any_rate_and_offset() {
        let times = [0.2, 0.216, 0.25, 0.6, 0.95];
        for rate in [8_000, 44_100, 96_000, 576_000] {
            let mut sound = test_signal(&times, 1.2, rate);
            sound.samples.iter_mut().for_each(|sample| *sample -= 0.06);
            let found = detect(&sound);
            assert_eq!(found.len(), times.len(), "{rate} Hz: {found:?}");
            assert!(
                found.iter().zip(times).all(|(click, time)| (click.time_s - time).abs() < 1e-3)
            );
        }
    }

    #[test]
    fn an_echo_that_recurs_is_no_click() {
        assert_eq!(detect(&test_signal(&[0.2, 0.225, 0.6, 0.625], 1.0, RATE)).len(), 2);
        assert_eq!(detect(&test_signal(&[0.2, 0.225, 0.6, 0.635], 1.0, RATE)).len(), 4);
    }

    #[test]
    fn noise_silence_and_nothing_hold_no_clicks() {
        assert_eq!(detect(&test_signal(&[], 3.0, RATE)), []);
        for length in [0, 1, 5000] {
            assert_eq!(detect(&Sound { samples: vec![0.0; length], rate: RATE }), []);
        }
    }

    #[test]
    fn the_inter_pulse_interval_is_measured() {
        let envelope = Envelope::of(&test_signal(&[0.1], 0.3, RATE).samples);
        let (interval_ms, clarity) = envelope.pulse_interval(0.1);
        assert!((interval_ms - 3.2).abs() < 0.1 && clarity > 0.3, "{interval_ms} {clarity}");
    }
}
