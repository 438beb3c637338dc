//! Whether two clicks came from one whale, by one path.

use crate::clicks::{Click, Envelope};
use crate::{RATE, dsp};

const EDGES_HZ: [f32; 10] = [2e3, 3e3, 4e3, 5e3, 6e3, 7e3, 8e3, 10e3, 12e3, 16e3];
/// Samples by which two waveforms are shifted against each other, at most.
const REACH: usize = 32;
const SPECTRUM: usize = 256;

/// A click, with what tells its maker from another.
#[derive(Clone, Debug)]
pub struct Voiced {
    /// Its time and level.
    pub click: Click,
    /// Whether it counts as a click only if a coda needs it.
    pub is_doubtful: bool,
    /// See [`Envelope::rise_db`].
    pub rise_db: f32,
    /// The time between its pulses in milliseconds, if they repeat clearly.
    pub pulse_interval_ms: Option<f32>,
    /// Each band in decibels, about their mean.
    colour: Vec<f32>,
    /// The spectrum of its first 4 ms, scaled to energy 1.
    bins: Vec<dsp::Complex32>,
}

impl Voiced {
    /// The clicks and the doubtful peaks of `envelope`, in order of time.
    pub fn all(envelope: &Envelope) -> Vec<Self> {
        let clicks = envelope.clicks();
        let doubtful = envelope.doubtful(&clicks).into_iter().map(|click| (click, true));
        let mut peaks: Vec<_> =
            clicks.iter().map(|&click| (click, false)).chain(doubtful).collect();
        peaks.sort_by(|a, b| a.0.time_s.total_cmp(&b.0.time_s));
        let measure = |(click, is_doubtful)| Self::measure(envelope, click, is_doubtful);
        peaks.into_iter().map(measure).collect()
    }

    /// Measures `click` in `envelope`.
    pub fn measure(envelope: &Envelope, click: Click, is_doubtful: bool) -> Self {
        let centre = (click.time_s * f64::from(RATE)).round() as isize;
        let around = dsp::excerpt(&envelope.band, centre - 88, SPECTRUM);
        let powers = dsp::power_spectrum(&around, &dsp::tapered(SPECTRUM, 51, 51));
        let bands = dsp::band_means(&powers, &EDGES_HZ);
        let mut colour: Vec<f32> = bands.into_iter().map(dsp::decibels).collect();
        let mean = colour.iter().sum::<f32>() / colour.len() as f32;
        colour.iter_mut().for_each(|db| *db -= mean);
        let waveform = &around[24..216];
        let norm = dsp::energy(waveform).sqrt().max(1e-15);
        let pulses = (!is_doubtful).then(|| envelope.pulse_interval(click.time_s));
        Self {
            click,
            is_doubtful,
            rise_db: envelope.rise_db(click),
            pulse_interval_ms: pulses.filter(|(_, clarity)| *clarity > 0.15).map(|it| it.0),
            colour,
            bins: dsp::spectrum(waveform, SPECTRUM).into_iter().map(|bin| bin / norm).collect(),
        }
    }

    /// The log odds that both are clicks of one coda, on their sound alone. The weights are a
    /// logistic regression on pairs of clicks in the training and validation clips.
    pub fn likeness(&self, other: &Self) -> f64 {
        let level = (self.click.snr_db - other.click.snr_db).abs();
        let differences = self.colour.iter().zip(&other.colour).map(|(a, b)| a - b);
        let colour = dsp::power(&differences.collect::<Vec<_>>()).sqrt();
        let products = self.bins.iter().zip(&other.bins).map(|(a, b)| a * b.conj());
        let lags = dsp::waveform(products.collect());
        let near = lags[..=REACH].iter().chain(&lags[SPECTRUM - REACH..]);
        let correlation = near.fold(0.0, |best: f32, lag| best.max(lag.abs()));
        f64::from(2.75 - 1.34 * level.ln_1p() - 2.3 * (0.5 + colour).ln() + 3.04 * correlation)
    }
}
