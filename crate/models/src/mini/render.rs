//! Turns a [`Scene`] into sound.

use std::f32::consts::TAU;

use rand::RngExt;
use rand_distr::StandardNormal;
use spyhop_audio::dsp::{self, Complex32};
use spyhop_audio::{RATE, Sound};
use spyhop_proofs::random::Rng;

use super::scene::{
    Background, ClickShape, EDGES_HZ, MAIN, PULSE, PULSE_LEAD, STRETCHES, Scene, TAIL, bin_gains,
    stretches, turned,
};

/// The buffer in which a pulse is filtered, and the place of the peak in it.
const PULSE_BUFFER: usize = 256;
const PULSE_PEAK: usize = 96;
/// No click is rendered nearer to the background than this, in decibels: it would not be one.
const FAINTEST_DB: f32 = 12.0;

impl Scene {
    /// The sound, with its greatest sample at `peak`. `rng` draws the noise and the pulses' phases.
    pub fn render(&self, peak: f32, rng: &mut Rng) -> Sound {
        // One whale's clicks reach one hydrophone by one path, so they share their phases.
        let phases: [f32; STRETCHES] = std::array::from_fn(|_| TAU * rng.random::<f32>());
        let length = (self.duration_s * f64::from(RATE)).round() as usize;
        let mut samples = self.background.render(length, rng);
        for click in &self.clicks {
            let (lead, waveform) = click.render(&phases, rng);
            let level_db = (click.level_db - self.background.level_db).max(FAINTEST_DB);
            let start = (click.time_s * f64::from(RATE)).round() as isize - lead;
            dsp::mix_in(&mut samples, start, &waveform, dsp::from_decibels(level_db / 2.0));
        }
        let mut sound = Sound { samples, rate: RATE };
        sound.amplify(peak / sound.peak().max(1e-12));
        sound
    }
}

impl Background {
    /// Steady Gaussian noise whose median millisecond has power 1 in the click band.
    fn render(&self, length: usize, rng: &mut Rng) -> Vec<f32> {
        const FRAME: usize = 2048;
        /// A millisecond's median power over its mean, for noise some kilohertz wide.
        const MEDIAN_SHARE: f32 = 0.94;
        let gains = bin_gains(&self.spectrum_db, FRAME);
        let window: Vec<f32> = dsp::hann(FRAME).into_iter().map(f32::sqrt).collect();
        let mut samples = vec![0.0; length];
        for start in (-(FRAME as isize) / 2..length as isize).step_by(FRAME / 2) {
            let mut frame = noise(&gains, rng);
            frame.iter_mut().zip(&window).for_each(|(sample, weight)| *sample *= weight);
            dsp::mix_in(&mut samples, start, &frame, 1.0);
        }
        let power = dsp::power(&dsp::click_band(&samples[..length.min(RATE as usize)]));
        let gain = (MEDIAN_SHARE * power).max(1e-24).sqrt().recip();
        samples.into_iter().map(|sample| gain * sample).collect()
    }
}

/// Gaussian noise with the amplitude `gains` in its bins.
fn noise(gains: &[f32], rng: &mut Rng) -> Vec<f32> {
    let mut normal = || rng.sample::<f32, _>(StandardNormal);
    let mut bins: Vec<_> =
        gains.iter().map(|gain| gain * Complex32::new(normal(), normal())).collect();
    bins[0] = Complex32::ZERO;
    dsp::waveform(bins)
}

impl ClickShape {
    /// The samples before the peak, and a waveform whose loudest millisecond has power 1.
    fn render(&self, phases: &[f32; STRETCHES], rng: &mut Rng) -> (isize, Vec<f32>) {
        let stretches = stretches(self.pulse_interval_ms);
        let lead = PULSE_PEAK as isize - stretches[0].start;
        let length = (lead + stretches[STRETCHES - 1].end) as usize;
        let within = |index: usize| {
            (lead + stretches[index].start) as usize..(lead + stretches[index].end) as usize
        };
        let middle = |index: usize| (within(index).start + within(index).end) / 2;
        let target = |index: usize| dsp::from_decibels(self.envelope_db[index]);
        let is_pulse = |index: &usize| index % 2 == 1 && *index < TAIL;

        // Each pulse supplies what its stretch has over the noise on either side.
        let pulse = self.coloured_pulse();
        let mut samples = vec![0.0; length];
        for index in (0..STRETCHES).filter(is_pulse) {
            let noise = (target(index - 1) * target(index + 1)).sqrt();
            let power = if index == MAIN { 1.0 } else { (target(index) - noise).max(0.0) };
            let start = middle(index) as isize - PULSE_PEAK as isize;
            dsp::mix_in(&mut samples, start, &turned(&pulse, phases[index]), power.sqrt());
        }

        // Noise of the click's own colour supplies what the gaps and the tail still lack.
        let band = dsp::click_band(&samples);
        let unit = dsp::power(&band[within(MAIN)]);
        let lacking = |index: usize| {
            let wanted = unit * target(index);
            let missing = (wanted - dsp::power(&band[within(index)])).max(0.1 * wanted);
            (middle(index) as f32, dsp::decibels(missing))
        };
        let gaps = (0..STRETCHES).filter(|index| !is_pulse(index));
        let (places, levels_db): (Vec<f32>, Vec<f32>) = gaps.map(lacking).unzip();
        let hiss = noise(&bin_gains(&self.spectrum_db, length.next_power_of_two()), rng);
        let hiss_db = dsp::decibels(dsp::power(&dsp::click_band(&hiss)));
        let fade = dsp::tapered(length, within(0).end, within(STRETCHES - 1).len());
        for (at, sample) in samples.iter_mut().enumerate() {
            let level_db = dsp::interpolate(&places, &levels_db, at as f32) - hiss_db;
            *sample += fade[at] * hiss[at] * dsp::from_decibels(level_db / 2.0);
        }

        let band = dsp::click_band(&samples[..within(MAIN + 2).end]);
        let loudest = band.windows(44).step_by(4).map(dsp::power).fold(1e-24, f32::max);
        (lead, samples.into_iter().map(|sample| sample / loudest.sqrt()).collect())
    }

    /// The pulse, filtered towards the click's spectrum, which the tokens hold more exactly.
    fn coloured_pulse(&self) -> Vec<f32> {
        let start = PULSE_PEAK - PULSE_LEAD;
        let mut pulse = dsp::excerpt(&self.pulse, -(start as isize), PULSE_BUFFER);
        let window = dsp::tapered(PULSE + 32, 30, 44);
        let window = dsp::excerpt(&window, 16 - start as isize, PULSE_BUFFER);
        // Filtering lengthens the pulse and cutting it blurs its spectrum, so the two alternate.
        for _ in 0..3 {
            let bins = dsp::spectrum(&pulse, PULSE_BUFFER);
            let powers: Vec<f32> = bins.iter().map(Complex32::norm_sqr).collect();
            let bands = dsp::band_means(&powers, &EDGES_HZ);
            let peak = dsp::greatest(&bands).max(1e-24);
            let change =
                |(wanted, has): (&f32, &f32)| (wanted - dsp::decibels(has / peak)).min(12.0);
            let curve: Vec<f32> = self.spectrum_db.iter().zip(&bands).map(change).collect();
            let gains = bin_gains(&curve, PULSE_BUFFER);
            pulse = dsp::waveform(bins.iter().zip(gains).map(|(bin, gain)| bin * gain).collect());
            pulse.iter_mut().zip(&window).for_each(|(sample, weight)| *sample *= weight);
        }
        pulse
    }
}
