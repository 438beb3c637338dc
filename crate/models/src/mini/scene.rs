//! A recording as clicks over a steady background: what the codec measures before it quantises.
//!
//! A click is one short pulse, repeated ever more weakly at the inter-pulse interval, with noise
//! between the repeats and after them. Nothing here is learned.

use std::ops::Range;

use spyhop_audio::RATE;
use spyhop_audio::clicks::Envelope;
use spyhop_audio::dsp::{self, Complex32, PER_MS};

/// The edges of the bands in which spectra are measured, in hertz.
pub const EDGES_HZ: [f32; BANDS + 1] = [
    20.0, 100.0, 200.0, 400.0, 700.0, 1_000.0, 1_400.0, 1_900.0, 2_400.0, 2_900.0, 3_400.0,
    3_900.0, 4_400.0, 4_900.0, 5_400.0, 5_900.0, 6_400.0, 7_000.0, 7_600.0, 8_300.0, 9_000.0,
    10_000.0, 11_000.0, 12_500.0, 14_000.0, 16_000.0, 18_000.0, 20_000.0, 22_000.0,
];
/// The number of bands.
pub const BANDS: usize = 28;
/// The bands from 2 to 16 kHz, in which levels are measured.
const CLICK_BANDS: Range<usize> = 7..25;

/// Samples of a pulse's waveform, and how many of them come before its peak.
pub const PULSE: usize = 96;
pub const PULSE_LEAD: usize = 32;

/// The stretches of a click's envelope: pulses −1 to 7, the gaps around them, and the tail.
pub const STRETCHES: usize = 23;
/// The stretch that holds the main pulse. The odd ones before [`TAIL`] are pulses.
pub const MAIN: usize = 3;
pub const TAIL: usize = 19;
/// Nothing in an envelope is further under the main pulse, in decibels.
const ENVELOPE_FLOOR_DB: f32 = -70.0;
/// How fast a click is taken to die away where noise or the next click hides it.
const HIDDEN_DECAY_DB_PER_MS: f32 = 1.2;

/// Clicks over a background.
#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    /// The steady noise.
    pub background: Background,
    /// The clicks, in order of time.
    pub clicks: Vec<ClickShape>,
    /// The length in seconds.
    pub duration_s: f64,
}

/// Steady noise.
#[derive(Clone, Debug, PartialEq)]
pub struct Background {
    /// Its power in the click band, in decibels on the scale of the clicks' levels.
    pub level_db: f32,
    /// Each band's density against the mean of those in the click band, in decibels.
    pub spectrum_db: Vec<f32>,
}

/// One click.
#[derive(Clone, Debug, PartialEq)]
pub struct ClickShape {
    /// The main pulse's peak, in seconds.
    pub time_s: f64,
    /// The power of its loudest millisecond in the click band, in decibels.
    pub level_db: f32,
    /// The time between its pulses, in milliseconds.
    pub pulse_interval_ms: f32,
    /// Each band's density against the greatest, in decibels.
    pub spectrum_db: Vec<f32>,
    /// The power of each of its [`stretches`] against the main pulse's, in decibels.
    pub envelope_db: Vec<f32>,
    /// The main pulse, of energy 1, turned in phase so that it crests at its peak.
    pub pulse: Vec<f32>,
}

/// The stretches of a click whose pulses are `interval_ms` apart, in samples from its peak.
pub fn stretches(interval_ms: f32) -> [Range<isize>; STRETCHES] {
    let period = interval_ms * PER_MS;
    let half_width = (0.6 * PER_MS).min(period / 3.0);
    let edge = |index: usize| {
        let pulses = index.min(TAIL);
        let side = if pulses % 2 == 1 { -half_width } else { half_width };
        let tail = 8.0 * PER_MS * index.saturating_sub(TAIL) as f32;
        ((pulses.div_ceil(2) as f32 - 2.0) * period + side + tail).round() as isize
    };
    std::array::from_fn(|index| edge(index)..edge(index + 1))
}

/// The middle of each band, in hertz.
pub fn band_centres() -> Vec<f32> {
    EDGES_HZ.windows(2).map(|edges| (edges[0] + edges[1]) / 2.0).collect()
}

/// The amplitude gain, for each bin of a spectrum of `size` samples, of a curve over the bands.
pub fn bin_gains(curve_db: &[f32], size: usize) -> Vec<f32> {
    let centres = band_centres();
    let gain = |bin: usize| {
        let hz = bin as f32 * RATE as f32 / size as f32;
        dsp::from_decibels(dsp::interpolate(&centres, curve_db, hz) / 2.0)
    };
    (0..=size / 2).map(gain).collect()
}

/// `samples`, of even length, with every frequency's phase advanced by `angle`.
pub fn turned(samples: &[f32], angle: f32) -> Vec<f32> {
    let turn = Complex32::from_polar(1.0, angle);
    dsp::waveform(dsp::spectrum(samples, samples.len()).into_iter().map(|bin| bin * turn).collect())
}

impl Background {
    /// The background with the band densities `spectrum_db`, on any scale.
    pub fn new(level_db: f32, mut spectrum_db: Vec<f32>) -> Self {
        let powers = spectrum_db[CLICK_BANDS].iter().map(|&db| dsp::from_decibels(db));
        let reference = dsp::decibels(powers.sum::<f32>() / CLICK_BANDS.len() as f32);
        spectrum_db.iter_mut().for_each(|db| *db = (*db - reference).clamp(-35.0, 50.0));
        Self { level_db, spectrum_db }
    }
}

impl ClickShape {
    /// Puts spectrum and pulse back on their scales after a change.
    pub fn normalised(mut self) -> Self {
        let peak = dsp::greatest(&self.spectrum_db);
        self.spectrum_db.iter_mut().for_each(|db| *db = (*db - peak).max(-50.0));
        let norm = dsp::energy(&self.pulse).sqrt().max(1e-15);
        self.pulse.iter_mut().for_each(|sample| *sample /= norm);
        self
    }
}

impl Scene {
    /// Measures `samples` at [`RATE`], whose `envelope` is given, with a click at each time.
    pub fn measure(samples: &[f32], envelope: &Envelope, times_s: &[f64]) -> Self {
        let noise = dsp::background_bands(samples, &EDGES_HZ);
        let click = |(index, &time_s): (usize, &f64)| {
            let room_s = times_s.get(index + 1).map_or(1.0, |next| next - time_s);
            measure_click(samples, envelope, &noise, time_s, room_s)
        };
        let noise_db = noise.iter().map(|&power| dsp::decibels(power)).collect();
        Self {
            background: Background::new(0.0, noise_db),
            clicks: times_s.iter().enumerate().map(click).collect(),
            duration_s: samples.len() as f64 / f64::from(RATE),
        }
    }
}

/// The click near `time_s`, which has `room_s` until the next.
fn measure_click(
    samples: &[f32],
    envelope: &Envelope,
    noise: &[f32],
    time_s: f64,
    room_s: f64,
) -> ClickShape {
    let peak = envelope.peak_near(time_s, 0.000_5);
    let (centre, pulse) = main_pulse(samples, (peak.time_s * f64::from(RATE)) as isize);
    let pulse_interval_ms = envelope.pulse_interval(peak.time_s).0;
    // The next click's own envelope begins a pulse ahead of its peak.
    let room = ((room_s as f32 * 1000.0 - 4.0).max(3.0) * PER_MS) as isize;
    ClickShape {
        time_s: centre.max(0) as f64 / f64::from(RATE),
        level_db: peak.snr_db,
        pulse_interval_ms,
        spectrum_db: click_spectrum(samples, centre, room, noise),
        envelope_db: click_envelope(envelope, centre, room, pulse_interval_ms),
        pulse,
    }
    .normalised()
}

/// The peak of the analytic signal within 0.6 ms of `near`, and the pulse around it.
fn main_pulse(samples: &[f32], near: isize) -> (isize, Vec<f32>) {
    const SIZE: usize = 512;
    const REACH: usize = 26;
    let start = near - SIZE as isize / 2;
    let part = dsp::excerpt(samples, start, SIZE).into_iter().zip(dsp::tapered(SIZE, 128, 128));
    let mut bins = dsp::spectrum(&part.map(|(x, weight)| x * weight).collect::<Vec<_>>(), SIZE);
    // The sea's rumble is faded out below 1.7 kHz.
    for (index, bin) in bins.iter_mut().enumerate() {
        *bin *= ((index as f32 - 8.0) / 12.0).clamp(0.0, 1.0);
    }
    let real = dsp::waveform(bins);
    let imaginary = turned(&real, -std::f32::consts::FRAC_PI_2);
    let nearby = SIZE / 2 - REACH..SIZE / 2 + REACH;
    let powers: Vec<f32> = nearby.clone().map(|at| real[at].hypot(imaginary[at])).collect();
    let peak = nearby.start + dsp::argmax(&powers);
    let (sin, cos) = imaginary[peak].atan2(real[peak]).sin_cos();
    let window = dsp::tapered(PULSE, 14, 28).into_iter().zip(peak - PULSE_LEAD..);
    let pulse = window.map(|(weight, at)| weight * (cos * real[at] + sin * imaginary[at]));
    (start + peak as isize, pulse.collect())
}

/// The spectrum of a click's first 8 ms, less the background's `noise`.
fn click_spectrum(samples: &[f32], centre: isize, room: isize, noise: &[f32]) -> Vec<f32> {
    const LEAD: isize = 88;
    let mut window = dsp::tapered((LEAD + room.min(350)) as usize, 60, 80);
    window.resize(512, 0.0);
    let bins = dsp::power_spectrum(&dsp::excerpt(samples, centre - LEAD, 512), &window);
    let bands = dsp::band_means(&bins, &EDGES_HZ);
    let ceiling = dsp::greatest(&bands[CLICK_BANDS]);
    let clean = |(band, (&power, &noise)): (usize, (&f32, &f32))| {
        // So short a window cannot tell a click from rumble in the lowest bands.
        let most = ceiling * dsp::from_decibels(6.0 * (band as f32 - 7.0).min(1.0));
        dsp::decibels((power - 1.5 * noise).max(0.15 * noise.min(power)).min(most))
    };
    bands.iter().zip(noise).enumerate().map(clean).collect()
}

/// The power of each stretch, less the background's, against the main pulse.
fn click_envelope(envelope: &Envelope, centre: isize, room: isize, interval_ms: f32) -> Vec<f32> {
    let stretches = stretches(interval_ms);
    let power = |stretch: &Range<isize>| {
        dsp::power(&dsp::excerpt(&envelope.band, centre + stretch.start, stretch.len()))
    };
    let (noise, main) = (envelope.background, power(&stretches[MAIN]).max(envelope.background));
    let mut levels: Vec<f32> = Vec::with_capacity(STRETCHES);
    for (index, stretch) in stretches.iter().enumerate() {
        // The last stretch of the same kind, faded.
        let faded = || {
            let before = if index < TAIL { index - 2 } else { index - 1 };
            let elapsed_ms = (stretch.end - stretches[before].end) as f32 / PER_MS;
            levels[before] - HIDDEN_DECAY_DB_PER_MS * elapsed_ms
        };
        let (measured, under_noise) = (power(stretch), dsp::decibels(0.3 * noise / main));
        let level = match index {
            MAIN => 0.0,
            _ if index > MAIN + 1 && stretch.end > room => faded().min(-12.0),
            _ if measured > 1.8 * noise => dsp::decibels((measured - noise) / main),
            _ if index > MAIN + 1 => faded().min(under_noise),
            _ => under_noise - 3.0,
        };
        levels.push(level.clamp(ENVELOPE_FLOOR_DB, 0.0));
    }
    levels
}
