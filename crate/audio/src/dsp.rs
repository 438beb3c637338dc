//! Small pieces of signal processing that detection, features and the click codec share.

use std::cell::RefCell;
use std::f32::consts::{FRAC_1_SQRT_2, PI, TAU};

use realfft::RealFftPlanner;
pub use realfft::num_complex::Complex32;

use crate::RATE;

/// Samples in a millisecond at [`RATE`].
pub const PER_MS: f32 = RATE as f32 / 1000.0;

thread_local! {
    static PLANNER: RefCell<RealFftPlanner<f32>> = RefCell::default();
}

/// The `size / 2 + 1` bins of `samples`, cut or padded with zeros to the even length `size`.
pub fn spectrum(samples: &[f32], size: usize) -> Vec<Complex32> {
    let plan = PLANNER.with_borrow_mut(|planner| planner.plan_fft_forward(size));
    let (mut input, mut bins) = (samples.to_vec(), plan.make_output_vec());
    input.resize(size, 0.0);
    plan.process(&mut input, &mut bins).expect("the buffers have the plan's lengths");
    bins
}

/// The inverse of [`spectrum`].
pub fn waveform(mut bins: Vec<Complex32>) -> Vec<f32> {
    let size = 2 * (bins.len() - 1);
    let plan = PLANNER.with_borrow_mut(|planner| planner.plan_fft_inverse(size));
    (bins[0].im, bins[size / 2].im) = (0.0, 0.0);
    let mut samples = plan.make_output_vec();
    plan.process(&mut bins, &mut samples).expect("the buffers have the plan's lengths");
    samples.iter_mut().for_each(|sample| *sample /= size as f32);
    samples
}

/// The power in each bin of `samples` under `window`, scaled so that white noise of variance 1
/// gives 1 in every bin.
pub fn power_spectrum(samples: &[f32], window: &[f32]) -> Vec<f32> {
    let windowed: Vec<f32> = samples.iter().zip(window).map(|(x, weight)| x * weight).collect();
    let energy = energy(window);
    spectrum(&windowed, window.len()).iter().map(|bin| bin.norm_sqr() / energy).collect()
}

/// The periodic Hann window, whose copies half a length apart sum to 1.
pub fn hann(size: usize) -> Vec<f32> {
    (0..size).map(|index| (PI * index as f32 / size as f32).sin().powi(2)).collect()
}

/// A window that is flat but for half-cosine edges of `rise` and `fall` samples.
pub fn tapered(size: usize, rise: usize, fall: usize) -> Vec<f32> {
    let edge = |index: usize, length: usize| {
        (PI / 2.0 * ((index as f32 + 0.5) / length as f32).min(1.0)).sin().powi(2)
    };
    (0..size).map(|index| edge(index, rise) * edge(size - 1 - index, fall)).collect()
}

/// `length` samples from `start` on, with zeros wherever that lies outside `samples`.
pub fn excerpt(samples: &[f32], start: isize, length: usize) -> Vec<f32> {
    let sample = |index| usize::try_from(index).ok().and_then(|index| samples.get(index).copied());
    (start..start + length as isize).map(|index| sample(index).unwrap_or(0.0)).collect()
}

/// Adds `gain` times `part` to `samples` from `start` on, dropping what lies outside.
pub fn mix_in(samples: &mut [f32], start: isize, part: &[f32], gain: f32) {
    let targets = samples.iter_mut().skip(start.max(0) as usize);
    for (target, value) in targets.zip(part.iter().skip((-start).max(0) as usize)) {
        *target += gain * value;
    }
}

/// Keeps 2 to 16 kHz of samples at [`RATE`]: the band where clicks stand out from the sea.
pub fn click_band(samples: &[f32]) -> Vec<f32> {
    let high_pass = Biquad::butterworth(2_000.0, true);
    let mut stages = [high_pass, high_pass, Biquad::butterworth(16_000.0, false)];
    // The filters start at rest, so a first sample that is not 0 would ring like a click.
    let first = samples.first().copied().unwrap_or(0.0);
    samples.iter().map(|&x| stages.iter_mut().fold(x - first, |x, stage| stage.next(x))).collect()
}

/// A second-order filter in transposed direct form II.
#[derive(Clone, Copy)]
struct Biquad {
    b: [f32; 3],
    a: [f32; 2],
    state: [f32; 2],
}

impl Biquad {
    fn butterworth(cutoff_hz: f32, high_pass: bool) -> Self {
        let (sin, cos) = (TAU * cutoff_hz / RATE as f32).sin_cos();
        let alpha = sin * FRAC_1_SQRT_2;
        let middle = if high_pass { -1.0 - cos } else { 1.0 - cos };
        let b = [middle.abs() / 2.0, middle, middle.abs() / 2.0].map(|b| b / (1.0 + alpha));
        Self { b, a: [-2.0 * cos, 1.0 - alpha].map(|a| a / (1.0 + alpha)), state: [0.0; 2] }
    }

    fn next(&mut self, x: f32) -> f32 {
        // The offset keeps the state from decaying into denormal numbers, which are slow.
        let y = self.b[0] * x + self.state[0] + 1e-18;
        self.state = [self.b[1] * x - self.a[0] * y + self.state[1], self.b[2] * x - self.a[1] * y];
        y
    }
}

/// The sum of squares.
pub fn energy(samples: &[f32]) -> f32 {
    dot(samples, samples)
}

/// The mean square, or 0 of no samples.
pub fn power(samples: &[f32]) -> f32 {
    energy(samples) / samples.len().max(1) as f32
}

/// The inner product, over the length of the shorter.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The greatest magnitude of the normalised cross-correlation within `reach` samples of no shift.
pub fn best_correlation(a: &[f32], b: &[f32], reach: usize) -> f32 {
    let size = (a.len().max(b.len()) + reach).next_power_of_two();
    let bins = spectrum(a, size).into_iter().zip(spectrum(b, size)).map(|(a, b)| a * b.conj());
    let products = waveform(bins.collect());
    let near = products[..=reach].iter().chain(&products[size - reach..]);
    let scale = (f64::from(energy(a)) * f64::from(energy(b))).sqrt().max(1e-30) as f32;
    near.fold(0.0, |best: f32, product| best.max(product.abs())) / scale
}

/// A ratio of powers in decibels, no lower than −300.
pub fn decibels(power: f32) -> f32 {
    10.0 * power.max(1e-30).log10()
}

/// The inverse of [`decibels`].
pub fn from_decibels(decibels: f32) -> f32 {
    10f32.powf(decibels / 10.0)
}

/// The index of the first greatest value, or 0 of none.
pub fn argmax(values: &[f32]) -> usize {
    (1..values.len()).fold(0, |best, index| if values[index] > values[best] { index } else { best })
}

/// The greatest value, or −∞ of none.
pub fn greatest(values: &[f32]) -> f32 {
    values.iter().copied().fold(f32::NEG_INFINITY, f32::max)
}

/// The value below which `share` of the values lie, or 0 of none.
pub fn quantile(values: impl IntoIterator<Item = f32>, share: f32) -> f32 {
    let mut values: Vec<f32> = values.into_iter().collect();
    if values.is_empty() {
        return 0.0;
    }
    let rank = ((values.len() as f32 * share) as usize).min(values.len() - 1);
    *values.select_nth_unstable_by(rank, f32::total_cmp).1
}

/// The middle value, or 0 of none.
pub fn median(values: impl IntoIterator<Item = f32>) -> f32 {
    quantile(values, 0.5)
}

/// The line through the points (`xs`, `ys`) at `x`, level beyond the ends. `xs` ascends.
pub fn interpolate(xs: &[f32], ys: &[f32], x: f32) -> f32 {
    let right = xs.partition_point(|&known| known <= x).clamp(1, xs.len() - 1);
    let share = ((x - xs[right - 1]) / (xs[right] - xs[right - 1])).clamp(0.0, 1.0);
    ys[right - 1] + share * (ys[right] - ys[right - 1])
}

/// The mean of the `bins` of a spectrum at [`RATE`] between each two of `edges_hz`.
pub fn band_means(bins: &[f32], edges_hz: &[f32]) -> Vec<f32> {
    let bin = |hz: f32| (hz / (RATE / 2) as f32 * (bins.len() - 1) as f32).round() as usize;
    let mean = |edges: &[f32]| {
        let band = &bins[bin(edges[0])..bin(edges[1]).max(bin(edges[0]) + 1)];
        band.iter().sum::<f32>() / band.len() as f32
    };
    edges_hz.windows(2).map(mean).collect()
}

/// The steady part of a sound at [`RATE`]: each band's median power over frames of 23 ms, on the
/// scale of [`power_spectrum`]. Clicks fill too few frames to move it.
pub fn background_bands(samples: &[f32], edges_hz: &[f32]) -> Vec<f32> {
    let window = hann(1024);
    let frames: Vec<Vec<f32>> = samples
        .chunks(window.len())
        .map(|frame| band_means(&power_spectrum(frame, &window), edges_hz))
        .collect();
    (0..edges_hz.len() - 1).map(|band| median(frames.iter().map(|frame| frame[band]))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tone(hz: f32) -> Vec<f32> {
        (0..4410).map(|index| (TAU * hz * index as f32 / RATE as f32).sin()).collect()
    }

    #[test]
    fn the_click_band_passes_clicks_and_stops_rumble() {
        let gain = |hz| decibels(2.0 * power(&click_band(&tone(hz))[2000..]));
        assert!(gain(6_000.0).abs() < 0.5);
        assert!(gain(200.0) < -70.0);
        assert!(gain(21_000.0) < -20.0);
    }

    #[test]
    fn a_spectrum_inverts() {
        let samples = &tone(1234.0)[..256];
        let back = waveform(spectrum(samples, 256));
        assert!(samples.iter().zip(back).all(|(a, b)| (a - b).abs() < 1e-5));
    }

    #[test]
    fn correlation_finds_a_shift_within_reach_only() {
        let (a, b) = (excerpt(&[1.0, -2.0], -3, 40), excerpt(&[-1.0, 2.0], -13, 40));
        assert!((best_correlation(&a, &b, 10) - 1.0).abs() < 1e-5);
        assert!(best_correlation(&a, &b, 5) < 1e-5);
    }
}
