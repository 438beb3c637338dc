//! Sounds whose codas are known, made from the clips outside the test part. The clips alone hold
//! too few hard cases to fit the grouping to.

use crate::data::{self, Clip};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use spyhop_engine::audio::clicks::Envelope;
use spyhop_engine::audio::split::Part;
use spyhop_engine::audio::{RATE, dsp, rhythm};

/// What a scene is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Clip,
    TwoClips,
    ClipInNoise,
    /// A row of the Dominica table, in a clip's clicks.
    TableRhythm,
    /// The same with each interval stretched at random, to stand for another ocean's.
    StrangeRhythm,
    Echolocation,
    /// Clicks of many whales at random times, as of shrimp.
    Crackle,
}

pub struct Scene {
    pub kind: Kind,
    /// Scenes of two folds share no clip.
    pub fold: usize,
    pub samples: Vec<f32>,
    /// The type and the clicks of each annotated coda. A clip may hold others.
    pub codas: Vec<(String, Vec<f64>)>,
}

pub const FOLDS: usize = 5;

struct Source {
    clip: Clip,
    samples: Vec<f32>,
    /// The amplitude of its background, and that of its clicks.
    floor: f32,
    loudness: f32,
}

impl Source {
    fn new(clip: Clip) -> Self {
        let samples = data::read(&clip.path).samples;
        let envelope = Envelope::of(&samples);
        let snr_db =
            dsp::median(clip.clicks_s.iter().map(|&s| envelope.peak_near(s, 0.002).snr_db));
        let floor = envelope.background.sqrt();
        Self { clip, samples, floor, loudness: floor * gain(snr_db) }
    }

    fn coda(&self, delay_s: f64) -> (String, Vec<f64>) {
        (self.clip.kind.clone(), self.clip.clicks_s.iter().map(|at_s| at_s + delay_s).collect())
    }

    /// Puts one of its clicks into `samples`, about so far over a background of amplitude 1.
    fn click(&self, samples: &mut [f32], time_s: f64, snr_db: f32, rng: &mut ChaCha8Rng) {
        let own_s = *self.clip.clicks_s.choose(rng).unwrap();
        let mut click = dsp::excerpt(&self.samples, frame(own_s) - 130, 600);
        click.iter_mut().zip(dsp::tapered(600, 60, 60)).for_each(|(sample, by)| *sample *= by);
        let snr_db = snr_db + 1.5 * normal(rng);
        dsp::mix_in(samples, frame(time_s) - 130, &click, gain(snr_db) / self.loudness);
    }
}

fn gain(decibels: f32) -> f32 {
    dsp::from_decibels(decibels).sqrt()
}

fn frame(time_s: f64) -> isize {
    (time_s * f64::from(RATE)) as isize
}

fn normal(rng: &mut ChaCha8Rng) -> f32 {
    rng.sample(StandardNormal)
}

/// White noise, with this amplitude in the band of clicks.
fn hiss(length: usize, amplitude: f32, rng: &mut ChaCha8Rng) -> Vec<f32> {
    (0..length).map(|_| 1.25 * amplitude * normal(rng)).collect()
}

/// Eight scenes for each clip.
pub fn all(mut each: impl FnMut(Scene)) {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let rows = data::rhythms(Part::Training);
    let clips = data::clips(|clip| clip.part != Part::Test);
    let sources: Vec<Source> = clips.into_iter().map(Source::new).collect();
    // The clips are in order of time, so each fold is a run of dates or bouts.
    for (fold, sources) in sources.chunks(sources.len().div_ceil(FOLDS)).enumerate() {
        for (at, source) in sources.iter().enumerate() {
            let mut put = |kind, samples, codas| each(Scene { kind, fold, samples, codas });
            put(Kind::Clip, source.samples.clone(), vec![source.coda(0.0)]);

            // Neighbouring clips can hold the same coda.
            let far = sources.iter().enumerate().filter(|it| it.0.abs_diff(at) > 3);
            let far: Vec<&Source> = far.map(|it| it.1).collect();
            for &other in far.sample(rng, 3).collect::<Vec<_>>() {
                let delay_s = rng.random_range(0.0..*source.clip.clicks_s.last().unwrap() - 0.2);
                let by = source.loudness / other.loudness * gain(7.0 * normal(rng));
                let length =
                    source.samples.len().max(frame(delay_s) as usize + other.samples.len());
                let mut samples = hiss(length, source.floor.min(by * other.floor) / 2.0, rng);
                dsp::mix_in(&mut samples, 0, &source.samples, 1.0);
                dsp::mix_in(&mut samples, frame(delay_s), &other.samples, by);
                put(Kind::TwoClips, samples, vec![source.coda(0.0), other.coda(delay_s)]);
            }

            let noise = source.loudness / gain(rng.random_range(10.0..18.0));
            let mut samples = hiss(source.samples.len(), noise, rng);
            dsp::mix_in(&mut samples, 0, &source.samples, 1.0);
            put(Kind::ClipInNoise, samples, vec![source.coda(0.0)]);

            for (kind, spread) in [(Kind::TableRhythm, 0.0), (Kind::StrangeRhythm, 0.5)] {
                let (row, snr_db) = (rows.choose(rng).unwrap(), rng.random_range(14.0..45.0));
                let stretch = |it: &f64| (it * f64::from(spread * normal(rng)).exp()).min(0.75);
                let intervals_s: Vec<f64> = row.intervals_s.iter().map(stretch).collect();
                let times_s = rhythm::click_times(0.3, &intervals_s);
                let mut samples = hiss(frame(times_s[intervals_s.len()] + 0.5) as usize, 1.0, rng);
                times_s.iter().for_each(|&time_s| source.click(&mut samples, time_s, snr_db, rng));
                let name = if kind == Kind::TableRhythm { row.kind.clone() } else { String::new() };
                put(kind, samples, vec![(name, times_s)]);
            }

            let mut samples = hiss(frame(3.0) as usize, 1.0, rng);
            let kind = [Kind::Echolocation, Kind::Crackle][at % 2];
            let fill = if kind == Kind::Crackle { crackle } else { echolocation };
            fill(&mut samples, sources, rng);
            put(kind, samples, Vec::new());
        }
    }
}

fn echolocation(samples: &mut [f32], sources: &[Source], rng: &mut ChaCha8Rng) {
    for _ in 0..rng.random_range(1..5) {
        let (whale, snr_db) = (sources.choose(rng).unwrap(), rng.random_range(12.0..45.0));
        let interval_s = rng.random_range(0.42..1.2);
        let mut time_s = rng.random_range(0.0..interval_s);
        while time_s < 2.95 {
            whale.click(samples, time_s, snr_db, rng);
            time_s += interval_s * f64::from(0.04 * normal(rng)).exp();
        }
    }
}

fn crackle(samples: &mut [f32], sources: &[Source], rng: &mut ChaCha8Rng) {
    let typical_db = rng.random_range(8.0..22.0);
    for _ in 0..rng.random_range(6..60) {
        let (time_s, snr_db) = (rng.random_range(0.0..2.95), typical_db + 5.0 * normal(rng));
        sources.choose(rng).unwrap().click(samples, time_s, snr_db, rng);
    }
}
