//! WhAM's preparation of audio, to the sample: its resampler, loudness meter and level.
//!
//! These follow `julius.resample_frac` and the meter of `audiotools`, which the reference calls,
//! and so differ on purpose from the resampler used elsewhere and from ITU-R BS.1770.

use std::f64::consts::PI;

/// The rate that the meter's filters are made for, in hertz.
pub const RATE: u32 = 44_100;

/// The loudness that the codec expects, in LUFS.
pub const TARGET_LUFS: f64 = -24.0;

/// Nothing measures quieter than this, in LUFS, which caps one [`normalise`] at +46 dB.
pub const FLOOR_LUFS: f64 = -70.0;

/// Resamples by a windowed sinc with 24 zero crossings a side. The edge samples repeat outward.
pub fn resample(samples: &[f32], from_rate: u32, to_rate: u32) -> Vec<f32> {
    const ZEROS: f64 = 24.0;
    if from_rate == to_rate || samples.is_empty() {
        return samples.to_vec();
    }
    let (mut divisor, mut rest) = (from_rate, to_rate);
    while rest > 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    let (old, new) = (f64::from(from_rate / divisor), f64::from(to_rate / divisor));
    let cutoff = 0.945 * old.min(new);
    let reach = (ZEROS * old / cutoff).ceil() as i64;
    // The reference rounds the length to f32 before it takes the floor.
    let mut output = vec![0.0; (samples.len() as f64 * new / old) as f32 as usize];

    for phase in 0..output.len().min(new as usize) {
        // The window is zero further than `reach` from the phase's centre.
        let first = (phase as f64 * old / new) as i64 - reach;
        let tap = |j: i64| {
            let t = PI * ((j as f64 / old - phase as f64 / new) * cutoff).clamp(-ZEROS, ZEROS);
            if t == 0.0 { 1.0 } else { t.sin() / t * (t / ZEROS / 2.0).cos().powi(2) }
        };
        let taps: Vec<f64> = (first..first + 2 * reach + 2).map(tap).collect();
        let total: f64 = taps.iter().sum();
        for (period, out) in output[phase..].iter_mut().step_by(new as usize).enumerate() {
            let places = first + period as i64 * old as i64..;
            let sample = |place: i64| samples[place.clamp(0, samples.len() as i64 - 1) as usize];
            let terms = places.zip(&taps).map(|(place, tap)| tap * f64::from(sample(place)));
            *out = (terms.sum::<f64>() / total) as f32;
        }
    }
    output
}

/// The mean of equally long channels, each resampled to [`RATE`].
pub fn mono(channels: &[&[f32]], rate: u32) -> Vec<f32> {
    let resampled = channels.iter().map(|channel| resample(channel, rate, RATE));
    let sum = resampled.reduce(|sum, next| sum.iter().zip(next).map(|(a, b)| a + b).collect());
    sum.into_iter().flatten().map(|sum| sum / channels.len() as f32).collect()
}

/// The gated loudness of mono audio at [`RATE`], in LUFS.
pub fn loudness(samples: &[f32]) -> f64 {
    /// Blocks of 400 ms start every 100 ms.
    const HOP: usize = 4410;
    const HOPS_A_BLOCK: usize = 4;
    let seconds = samples.len() as f64 / f64::from(RATE);
    let padding = ((0.5 - seconds) * f64::from(RATE)) as usize;
    // A shelf of +4 dB above 1500 Hz, and a high-pass at 38 Hz.
    let mut shelf =
        biquad([1.5309095946, -2.6511690324, 1.1691668585], [-1.6637501102, 0.712657531]);
    let mut high_pass =
        biquad([0.9946078094, -1.9892156189, 0.9946078094], [-1.9892010417, 0.9892301961]);

    let mut energies = vec![0.0; (samples.len() + padding).div_ceil(HOP)];
    for (index, &sample) in samples.iter().chain(std::iter::repeat_n(&0.0, padding)).enumerate() {
        energies[index / HOP] += high_pass(shelf(f64::from(sample))).powi(2);
    }
    let power = |hops: &[f64]| hops.iter().sum::<f64>() / (HOP * HOPS_A_BLOCK) as f64;
    let mut blocks: Vec<f64> = energies.windows(HOPS_A_BLOCK).map(power).collect();

    let units = |power: f64| -0.691 + 10.0 * power.log10();
    let mean_units = |blocks: &[f64]| units(blocks.iter().sum::<f64>() / blocks.len() as f64);
    blocks.retain(|&block| units(block) > FLOOR_LUFS);
    let gate = mean_units(&blocks) - 10.0;
    blocks.retain(|&block| units(block) > gate);
    if blocks.is_empty() { FLOOR_LUFS } else { mean_units(&blocks).max(FLOOR_LUFS) }
}

/// A filter in transposed direct form II, from a zero state; a₀ is 1.
fn biquad([b0, b1, b2]: [f64; 3], [a1, a2]: [f64; 2]) -> impl FnMut(f64) -> f64 {
    let mut state = [0.0; 2];
    move |x| {
        let y = b0 * x + state[0];
        state = [b1 * x - a1 * y + state[1], b2 * x - a2 * y];
        y
    }
}

/// Scales to the given loudness, and returns the gain in decibels. Peaks may then exceed 1.
pub fn set_loudness(samples: &mut [f32], lufs: f64) -> f64 {
    let decibels = lufs - loudness(samples);
    let gain = 10f64.powf(decibels / 20.0) as f32;
    samples.iter_mut().for_each(|sample| *sample *= gain);
    decibels
}

/// Scales down if a peak exceeds 1, and returns the gain in decibels.
pub fn limit_peak(samples: &mut [f32]) -> f64 {
    let peak = samples.iter().fold(1f32, |peak, sample| peak.max(sample.abs()));
    samples.iter_mut().for_each(|sample| *sample /= peak);
    0.0 - 20.0 * f64::from(peak).log10()
}

/// Brings mono audio at [`RATE`] to [`TARGET_LUFS`], or as near as its peaks allow, and returns the
/// gain in decibels.
pub fn normalise(samples: &mut [f32]) -> f64 {
    set_loudness(samples, TARGET_LUFS) + limit_peak(samples)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tone(rate: u32, count: usize) -> Vec<f32> {
        (0..count).map(|i| (2.0 * PI * 997.0 * i as f64 / f64::from(rate)).sin() as f32).collect()
    }

    #[test]
    fn a_tone_survives_resampling_from_any_rate() {
        for rate in [8000, 44_101, 96_000, 576_000] {
            let output = resample(&tone(rate, rate as usize / 20), rate, RATE);
            assert!(output.len().abs_diff(2205) <= 1);
            for (ours, exact) in output.iter().zip(tone(RATE, 2000)).skip(200) {
                assert!((ours - exact).abs() < 1e-3, "from {rate} Hz");
            }
        }
    }

    #[test]
    fn silence_stays_finite_and_its_gain_is_capped() {
        for count in [0, 1, 50_000] {
            let mut silence = vec![0.0; count];
            assert_eq!(normalise(&mut silence), TARGET_LUFS - FLOOR_LUFS);
            assert!(silence.iter().all(|&sample| sample == 0.0));
        }
    }
}
