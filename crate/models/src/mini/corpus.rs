//! What WhAM-mini learns from, and the endless variants of it that training sees.
//!
//! There are minutes of sound and thousands of rhythms. So real clicks are also set to other
//! rhythms, and each example is heard as if from another whale, through another recorder.

use std::f32::consts::PI;

use rand::RngExt;
use rand_distr::StandardNormal;
use spyhop_audio::clicks::Envelope;
use spyhop_audio::{Sound, dsp, onsets, rhythm};
use spyhop_proofs::random::{Rng, index};

use super::codec::Cast;
use super::scene::{BANDS, Background, ClickShape, MAIN, PULSE, PULSE_LEAD, Scene, bin_gains};
use super::{MOST_CLICKS, WINDOW};
use crate::{ModelError, Result};

/// Measured recordings, and rhythms.
#[derive(Clone, Debug, Default)]
pub struct Corpus {
    /// Every click of each recording, or none where it is only noise.
    scenes: Vec<Scene>,
    /// The clicks of each coda.
    codas: Vec<Scene>,
    /// Intervals in seconds.
    rhythms: Vec<Vec<f64>>,
}

impl Corpus {
    /// Adds a recording of some seconds, with the click times of each coda known to be in it.
    pub fn add_recording(&mut self, sound: &Sound, codas_s: &[Vec<f64>]) {
        let samples = sound.standardised().samples;
        let envelope = Envelope::of(&samples);
        let times_s: Vec<f64> = envelope.clicks().iter().map(|click| click.time_s).collect();
        let scene = Scene::measure(&samples, &envelope, &times_s);
        for coda_s in codas_s {
            let near = |time_s: &f64| {
                scene.clicks.iter().find(|click| (click.time_s - time_s).abs() < 0.005)
            };
            let clicks: Vec<ClickShape> = coda_s.iter().filter_map(near).cloned().collect();
            self.add_rhythm(&rhythm::intervals(coda_s));
            if clicks.len() >= 3 {
                self.codas.push(Scene { clicks, ..scene.clone() });
            }
        }
        self.scenes.push(scene);
    }

    /// Adds some seconds of any animal's sound, whose onsets stand for a coda's clicks.
    pub fn add_other_sound(&mut self, sound: &Sound) {
        let sound = sound.standardised();
        let times_s = onsets::onsets(&sound);
        let scene = Scene::measure(&sound.samples, &Envelope::of(&sound.samples), &times_s);
        times_s.chunks(6).for_each(|run_s| self.add_rhythm(&rhythm::intervals(run_s)));
        if !scene.clicks.is_empty() {
            self.codas.push(scene.clone());
        }
        self.scenes.push(scene);
    }

    /// Adds a coda's intervals in seconds, unless they are too few, too many or impossible.
    pub fn add_rhythm(&mut self, intervals_s: &[f64]) {
        let possible = intervals_s.iter().all(|interval| (0.01..1.2).contains(interval));
        if possible && (2..MOST_CLICKS).contains(&intervals_s.len()) {
            self.rhythms.push(intervals_s.into());
        }
    }

    /// The numbers of recordings, of codas in them, and of rhythms.
    pub fn sizes(&self) -> [usize; 3] {
        [self.scenes.len(), self.codas.len(), self.rhythms.len()]
    }

    /// Refuses a corpus with nothing to learn from.
    pub fn check(&self) -> Result<()> {
        match self.codas.is_empty() || self.rhythms.is_empty() {
            true => Err(ModelError::Setting("no coda was found in these recordings".into())),
            false => Ok(()),
        }
    }

    /// Click times from 0, for a rhythm at a slightly other tempo.
    pub(super) fn draw_rhythm(&self, rng: &mut Rng) -> Vec<f64> {
        let tempo = f64::from(0.015 * normal(rng)).exp();
        let intervals = pick(rng, &self.rhythms).iter();
        starts(intervals.map(|interval| interval * tempo * f64::from(0.005 * normal(rng)).exp()))
    }

    /// How many clicks the examples of a batch have: mostly a coda's, sometimes a long train's.
    pub(super) fn draw_count(&self, rng: &mut Rng) -> usize {
        match rng.random_bool(0.6) {
            true => pick(rng, &self.rhythms).len() + 1,
            false => 1 + index(rng, WINDOW),
        }
    }

    /// An example of `count` clicks. Unless `varied`, its sound is as it was recorded.
    pub(super) fn draw(&self, count: usize, varied: bool, rng: &mut Rng) -> (Scene, Cast) {
        let long_enough: Vec<&Scene> =
            self.scenes.iter().filter(|scene| scene.clicks.len() >= count).collect();
        let (mut scene, cast) = if !long_enough.is_empty() && rng.random_bool(0.55) {
            let scene = *pick(rng, &long_enough);
            let first = index(rng, scene.clicks.len() - count + 1);
            let clicks = scene.clicks[first..first + count].to_vec();
            (
                Scene {
                    clicks,
                    background: scene.background.clone(),
                    duration_s: scene.duration_s,
                },
                Cast::Everyone,
            )
        } else {
            (self.draw_solo(count, rng), Cast::Solo)
        };
        if varied {
            // What is generated from nothing is a solo, so solos stay near the real thing.
            let foreign = cast == Cast::Everyone && rng.random_bool(0.6);
            if foreign && rng.random_bool(0.4) {
                scene.background.spectrum_db =
                    pick(rng, &self.scenes).background.spectrum_db.clone();
            }
            scene = vary(scene, foreign, rng);
        }
        (scene, cast)
    }

    /// One whale's clicks, in their own rhythm, another coda's, or one that no whale has.
    fn draw_solo(&self, count: usize, rng: &mut Rng) -> Scene {
        let fitting: Vec<&Scene> =
            self.codas.iter().filter(|coda| coda.clicks.len() == count).collect();
        if fitting.len() >= 10 && rng.random_bool(0.4) {
            return (*pick(rng, &fitting)).clone();
        }
        let rhythms: Vec<&Vec<f64>> =
            self.rhythms.iter().filter(|rhythm| rhythm.len() + 1 == count).collect();
        let times_s = match !rhythms.is_empty() && rng.random_bool(0.6) {
            true => starts(pick(rng, &rhythms).iter().copied()),
            false => starts((1..count).map(|_| 0.03 * 50f64.powf(rng.random()))),
        };
        let coda = pick(rng, &self.codas);
        let click = |time_s| ClickShape { time_s, ..pick(rng, &coda.clicks).clone() };
        let clicks = times_s.into_iter().map(click).collect();
        Scene { clicks, background: coda.background.clone(), duration_s: coda.duration_s }
    }
}

fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    &items[index(rng, items.len())]
}

fn normal(rng: &mut Rng) -> f32 {
    rng.sample(StandardNormal)
}

/// 0, and the running sums of `intervals`.
fn starts(intervals: impl Iterator<Item = f64>) -> Vec<f64> {
    rhythm::click_times(0.0, &intervals.collect::<Vec<_>>())
}

/// A smooth random curve of about `deviation` over `length` points.
fn ripple(length: usize, deviation: f32, rng: &mut Rng) -> Vec<f32> {
    let weights: Vec<f32> =
        (1..=5).map(|wave| deviation * normal(rng) / (wave as f32).sqrt()).collect();
    let value = |at: usize| {
        let angle = PI * at as f32 / length as f32;
        weights.iter().zip(1..).map(|(weight, wave)| weight * (wave as f32 * angle).cos()).sum()
    };
    (0..length).map(value).collect()
}

/// The scene from a whale of another size, through another filter, over more or less noise.
/// A `foreign` one differs as much as another recorder's would, and may lack the top of the band.
fn vary(scene: Scene, foreign: bool, rng: &mut Rng) -> Scene {
    let strength = if foreign { 2.5 } else { 1.0 };
    let mut filter_db = ripple(BANDS, 1.6 * strength, rng);
    if foreign && rng.random_bool(0.2) {
        let cutoff = 11 + index(rng, BANDS - 12);
        filter_db[cutoff..]
            .iter_mut()
            .zip(1..)
            .for_each(|(db, step)| *db -= 15.0 * step.min(3) as f32);
    }
    let pitch = (0.035 * strength * normal(rng)).exp();
    let head = (0.06 * strength * normal(rng) + if foreign { 0.1 } else { 0.0 }).exp();
    let echoes_db = ripple(super::scene::STRETCHES, 1.2 * strength, rng);
    let gains = bin_gains(&filter_db, 2 * PULSE);
    let centres = super::scene::band_centres();

    let mut background_db = scene.background.spectrum_db;
    dsp::mix_in(&mut background_db, 0, &filter_db, 1.0);
    dsp::mix_in(&mut background_db, 0, &ripple(BANDS, 0.8 * strength, rng), 1.0);
    let faintest = scene.clicks.iter().map(|click| click.level_db).fold(f32::INFINITY, f32::min);
    let noise_db = (2.0 * strength * normal(rng)).min((faintest - 10.0).max(0.0));

    let click = |mut click: ClickShape| {
        let shifted = |hz: &f32| dsp::interpolate(&centres, &click.spectrum_db, hz / pitch);
        click.spectrum_db = centres.iter().map(shifted).collect();
        dsp::mix_in(&mut click.spectrum_db, 0, &filter_db, 1.0);
        dsp::mix_in(&mut click.spectrum_db, 0, &ripple(BANDS, 0.4, rng), 1.0);
        for (db, echo_db) in click.envelope_db.iter_mut().zip(&echoes_db) {
            *db = (*db + echo_db + 0.5 * normal(rng)).min(0.0);
        }
        click.envelope_db[MAIN] = 0.0;
        click.level_db += 0.4 * normal(rng);
        click.pulse_interval_ms *= head;
        click.pulse = reshaped(&click.pulse, pitch, &gains);
        click.normalised()
    };
    let clicks = scene.clicks.into_iter().map(click).collect();
    Scene {
        background: Background::new(noise_db, background_db),
        clicks,
        duration_s: scene.duration_s,
    }
}

/// `pulse` played `pitch` times as fast about its peak, then filtered by `gains`.
fn reshaped(pulse: &[f32], pitch: f32, gains: &[f32]) -> Vec<f32> {
    const FINE: usize = 4;
    let mut bins = dsp::spectrum(pulse, 2 * PULSE);
    bins.iter_mut().zip(gains).for_each(|(bin, gain)| *bin *= gain);
    bins.resize(FINE * PULSE + 1, dsp::Complex32::ZERO);
    let fine = dsp::waveform(bins);
    let sample = |at: usize| {
        let place = FINE as f32 * (PULSE_LEAD as f32 + (at as f32 - PULSE_LEAD as f32) * pitch);
        let (left, share) = (place.max(0.0) as usize % (fine.len() - 1), place.fract().max(0.0));
        fine[left] + share * (fine[left + 1] - fine[left])
    };
    (0..PULSE).map(sample).collect()
}
