//! The click codec: a [`Scene`] as a grid of tokens in which a position is a click.
//!
//! Position 0 holds the background. The rows run from coarse to fine, so keeping the first two
//! keeps the rhythm, and the last four, the waveform, are the first to be given up.

use std::f32::consts::PI;

use spyhop_audio::clicks::PULSE_INTERVALS_MS;
use spyhop_audio::dsp;
use spyhop_proofs::random::Rng;

use super::quantiser::{AXES, CODES, Quantiser};
use super::scene::{BANDS, Background, ClickShape, MAIN, PULSE, STRETCHES, Scene};
use crate::Result;
use crate::file::ModelFile;
use crate::masked::Tokens;

/// What each row says of a click.
pub const ROW_NAMES: [&str; ROWS] = [
    "interval",
    "interval, fine",
    "loudness",
    "spectrum 1",
    "envelope 1",
    "pulse interval",
    "spectrum 2",
    "envelope 2",
    "spectrum 3",
    "envelope 3",
    "waveform 1",
    "waveform 2",
    "waveform 3",
    "waveform 4",
];
/// The rows of a grid.
pub const ROWS: usize = 14;
/// The first rows, which are the rhythm.
pub const RHYTHM_ROWS: usize = 2;
/// The time to the next click, and its place within that bin.
pub const INTERVAL: usize = 0;
const REMAINDER: usize = 1;
const LEVEL: usize = 2;
const PULSE_INTERVAL: usize = 5;
const SPECTRUM: [usize; 3] = [3, 6, 8];
const ENVELOPE: [usize; 3] = [4, 7, 9];
const WAVEFORM: [usize; 4] = [10, 11, 12, 13];
/// At position 0 these rows are the background's spectrum, and [`LEVEL`] is its level.
const BACKGROUND: [usize; 6] = [3, 4, 6, 7, 8, 9];

/// The tokens of every row but the first.
pub const VOCABULARY: usize = CODES;
/// The tokens of the interval row: its bins, then [`END`] and [`START`].
pub const INTERVAL_VOCABULARY: usize = INTERVAL_BINS + 2;
const INTERVAL_BINS: usize = 96;
/// No click follows within the longest interval.
pub const END: u16 = INTERVAL_BINS as u16;
/// The interval row's token at position 0.
pub const START: u16 = END + 1;
/// The numbers that a network reads for a token.
pub const LATENT: usize = 2 * AXES;

const INTERVALS_S: Scale = Scale { least: 0.008, most: 1.2, bins: INTERVAL_BINS * VOCABULARY };
const PULSE_INTERVALS: Scale = Scale {
    least: PULSE_INTERVALS_MS[0] as f64,
    most: PULSE_INTERVALS_MS[1] as f64,
    bins: CODES - 2,
};
/// Steps under the loudest click, in decibels.
const LEVEL_STEP_DB: f32 = 0.9;
const BACKGROUND_STEP_DB: f32 = 1.5;

/// Whose clicks a grid holds. It stands in the pulse interval's row at position 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cast {
    /// One whale's coda and nothing else.
    Solo = CODES as isize - 2,
    /// Whatever a recorder heard: codas, echoes, other whales.
    Everyone,
}

/// Bins of equal width in the logarithm.
struct Scale {
    least: f64,
    most: f64,
    bins: usize,
}

impl Scale {
    fn bin(&self, value: f64) -> u16 {
        let share = (value / self.least).max(1.0).ln() / (self.most / self.least).ln();
        ((share * self.bins as f64) as usize).min(self.bins - 1) as u16
    }

    fn value(&self, bin: u16) -> f64 {
        self.least * (self.most / self.least).powf((f64::from(bin) + 0.5) / self.bins as f64)
    }
}

/// A grid, with the silences that are too long for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoded {
    /// [`ROWS`] by 1 + clicks.
    pub tokens: Tokens,
    /// The seconds after each position. They count only after [`START`] and [`END`].
    pub gaps_s: Vec<f64>,
}

impl Encoded {
    /// The rhythm rows of clicks at `times_s`, in a sound of `duration_s`. The other rows hold 0.
    pub fn rhythm(times_s: &[f64], duration_s: f64, cast: Cast) -> Self {
        let mut tokens = Tokens::from_fn(ROWS, 1 + times_s.len(), |_, _| 0);
        (tokens[(INTERVAL, 0)], tokens[(PULSE_INTERVAL, 0)]) = (START, cast as u16);
        let mut gaps_s = vec![times_s.first().copied().unwrap_or(duration_s)];
        // Each interval is measured from where the decoder will be, so that errors do not add up.
        let mut now_s = gaps_s[0];
        for position in 1..=times_s.len() {
            let next_s = times_s.get(position);
            let gap_s = (next_s.unwrap_or(&duration_s) - now_s).max(0.0);
            gaps_s.push(gap_s);
            if next_s.is_some() && gap_s < INTERVALS_S.most {
                let bin = INTERVALS_S.bin(gap_s);
                tokens[(INTERVAL, position)] = bin / VOCABULARY as u16;
                tokens[(REMAINDER, position)] = bin % VOCABULARY as u16;
                now_s += INTERVALS_S.value(bin);
            } else {
                tokens[(INTERVAL, position)] = END;
                now_s += gap_s;
            }
        }
        Self { tokens, gaps_s }
    }

    /// Says whose clicks these are.
    pub fn set_cast(&mut self, cast: Cast) {
        self.tokens[(PULSE_INTERVAL, 0)] = cast as u16;
    }

    /// The time of each click, and after them the time at which the sound ends.
    pub fn times_s(&self) -> Vec<f64> {
        let gap_s = |position: usize| match self.tokens[(INTERVAL, position)] {
            END | START => self.gaps_s[position],
            bin => INTERVALS_S.value(bin * VOCABULARY as u16 + self.tokens[(REMAINDER, position)]),
        };
        let advance = |now_s: &mut f64, position| {
            *now_s += gap_s(position);
            Some(*now_s)
        };
        (0..self.tokens.positions()).scan(0.0, advance).collect()
    }
}

/// Whether `row` at position 0 describes the background. The other cells there are fixed.
pub fn is_background(row: usize) -> bool {
    row == LEVEL || BACKGROUND.contains(&row)
}

/// Rules out a [`Cast`] as a click's pulse interval, in logits [positions, rows but the first, tokens].
pub fn forbid_casts(logits: &mut [f32]) {
    for cell in logits.chunks_mut(VOCABULARY).skip(PULSE_INTERVAL - 1).step_by(ROWS - 1) {
        cell[PULSE_INTERVALS.bins..].fill(f32::NEG_INFINITY);
    }
}

/// The quantisers, which are all that the codec learns.
#[derive(Clone, Debug, PartialEq)]
pub struct Codec {
    spectrum: Quantiser,
    envelope: Quantiser,
    waveform: Quantiser,
    background: Quantiser,
}

/// Spectra are quantised as the fourth root of power: in decibels the troughs, which nobody
/// hears, would count as much as the peaks.
fn spectrum_vector(click: &ClickShape) -> Vec<f32> {
    click.spectrum_db.iter().map(|&db| dsp::from_decibels(db / 4.0)).collect()
}

/// The stretches next to the main pulse hold most of the energy, and so count for most.
fn envelope_weight(stretch: usize) -> f32 {
    0.5 + 1.0 / (1.0 + (stretch.abs_diff(MAIN + 1) as f32 / 3.0).powi(2))
}

fn envelope_vector(click: &ClickShape) -> Vec<f32> {
    click.envelope_db.iter().enumerate().map(|(at, db)| db * envelope_weight(at)).collect()
}

impl Codec {
    /// Fits the quantisers to `scenes`, of which there must be several.
    pub fn fit(scenes: &[Scene], rng: &mut Rng) -> Self {
        let clicks = || scenes.iter().flat_map(|scene| &scene.clicks);
        let backgrounds = scenes.iter().map(|scene| scene.background.spectrum_db.clone());
        let pulses = clicks().map(|click| click.pulse.clone());
        Self {
            spectrum: Quantiser::fit(clicks().map(spectrum_vector).collect(), SPECTRUM.len(), rng),
            envelope: Quantiser::fit(clicks().map(envelope_vector).collect(), ENVELOPE.len(), rng),
            waveform: Quantiser::fit(pulses.collect(), WAVEFORM.len(), rng),
            background: Quantiser::fit(backgrounds.collect(), BACKGROUND.len(), rng),
        }
    }

    /// Stores the quantisers.
    pub fn save(&self, file: &mut ModelFile) {
        self.spectrum.save("spectrum", file);
        self.envelope.save("envelope", file);
        self.waveform.save("waveform", file);
        self.background.save("background", file);
    }

    /// The inverse of [`Self::save`].
    pub fn load(file: &ModelFile) -> Result<Self> {
        Ok(Self {
            spectrum: Quantiser::load("spectrum", SPECTRUM.len(), BANDS, file)?,
            envelope: Quantiser::load("envelope", ENVELOPE.len(), STRETCHES, file)?,
            waveform: Quantiser::load("waveform", WAVEFORM.len(), PULSE, file)?,
            background: Quantiser::load("background", BACKGROUND.len(), BANDS, file)?,
        })
    }

    /// The tokens of a scene.
    pub fn encode(&self, scene: &Scene, cast: Cast) -> Encoded {
        let times_s: Vec<f64> = scene.clicks.iter().map(|click| click.time_s).collect();
        let mut encoded = Encoded::rhythm(&times_s, scene.duration_s, cast);
        let mut put = |position: usize, rows: &[usize], tokens: &[u16]| {
            for (&row, &token) in rows.iter().zip(tokens) {
                encoded.tokens[(row, position)] = token;
            }
        };
        let levels = scene.clicks.iter().map(|click| click.level_db);
        let loudest = levels.fold(scene.background.level_db, f32::max);
        let level =
            |db: f32, step: f32| (((loudest - db) / step).round() as u16).min(CODES as u16 - 1);
        put(0, &[LEVEL], &[level(scene.background.level_db, BACKGROUND_STEP_DB)]);
        put(0, &BACKGROUND, &self.background.encode(scene.background.spectrum_db.clone()));
        for (click, position) in scene.clicks.iter().zip(1..) {
            let pulse_interval = PULSE_INTERVALS.bin(click.pulse_interval_ms.into());
            put(
                position,
                &[LEVEL, PULSE_INTERVAL],
                &[level(click.level_db, LEVEL_STEP_DB), pulse_interval],
            );
            put(position, &SPECTRUM, &self.spectrum.encode(spectrum_vector(click)));
            put(position, &ENVELOPE, &self.envelope.encode(envelope_vector(click)));
            put(position, &WAVEFORM, &self.waveform.encode(click.pulse.clone()));
        }
        encoded
    }

    /// The scene of a grid without masks.
    pub fn decode(&self, encoded: &Encoded) -> Scene {
        let tokens = &encoded.tokens;
        let vector = |quantiser: &Quantiser, rows: &[usize], position: usize| {
            quantiser.decode(rows.iter().map(|&row| tokens[(row, position)]))
        };
        let click = |(&time_s, position): (&f64, usize)| {
            let spectrum = vector(&self.spectrum, &SPECTRUM, position).into_iter();
            let envelope = vector(&self.envelope, &ENVELOPE, position).into_iter().enumerate();
            ClickShape {
                time_s,
                level_db: -LEVEL_STEP_DB * f32::from(tokens[(LEVEL, position)]),
                pulse_interval_ms: PULSE_INTERVALS.value(tokens[(PULSE_INTERVAL, position)]) as f32,
                spectrum_db: spectrum.map(|root| 4.0 * dsp::decibels(root)).collect(),
                envelope_db: envelope.map(|(at, db)| (db / envelope_weight(at)).min(0.0)).collect(),
                pulse: vector(&self.waveform, &WAVEFORM, position),
            }
            .normalised()
        };
        let mut times_s = encoded.times_s();
        let duration_s = times_s.pop().expect("a grid has its first position");
        let level_db = -BACKGROUND_STEP_DB * f32::from(tokens[(LEVEL, 0)]);
        Scene {
            background: Background::new(level_db, vector(&self.background, &BACKGROUND, 0)),
            clicks: times_s.iter().zip(1..).map(click).collect(),
            duration_s,
        }
    }

    /// For each row, [tokens, [`LATENT`]]: what the networks read. As in WhAM these are the codec's
    /// own vectors, so tokens that sound alike look alike.
    pub fn latents(&self) -> Vec<Vec<f32>> {
        let mut latents = vec![Vec::new(); ROWS];
        latents[INTERVAL] = scalar_latents(INTERVAL_BINS, INTERVAL_VOCABULARY);
        latents[REMAINDER] = vec![0.0; CODES * LATENT];
        latents[LEVEL] = scalar_latents(CODES, CODES);
        latents[PULSE_INTERVAL] = scalar_latents(PULSE_INTERVALS.bins, CODES);
        let of_clicks = [
            (&self.spectrum, &SPECTRUM[..]),
            (&self.envelope, &ENVELOPE),
            (&self.waveform, &WAVEFORM),
        ];
        for (quantiser, rows) in of_clicks {
            for (stage, &row) in rows.iter().enumerate() {
                // The second half is what the token would mean at position 0.
                let second = match BACKGROUND.iter().position(|&shared| shared == row) {
                    Some(stage) => self.background.latents(stage),
                    None => vec![[0.0; AXES]; CODES],
                };
                let halves = quantiser.latents(stage).into_iter().zip(second);
                latents[row] =
                    halves.flat_map(|(first, second)| [first, second].concat()).collect();
            }
        }
        latents
    }
}

/// A ramp and waves over the first `bins` tokens; a sign on an axis of their own for two others.
fn scalar_latents(bins: usize, tokens: usize) -> Vec<f32> {
    let value = |cell: usize| {
        let (token, axis) = (cell / LATENT, cell % LATENT);
        let share = token as f32 / bins as f32;
        match (token.checked_sub(bins), axis) {
            (Some(special), 1) => 4.0 - 8.0 * special as f32,
            (Some(_), _) | (None, 1) => 0.0,
            (None, 0) => 4.0 * share - 2.0,
            (None, _) => {
                (PI * (share * 1.7f32.powi(axis as i32 / 2 - 1) + (axis % 2) as f32 / 2.0)).cos()
            }
        }
    };
    (0..tokens * LATENT).map(value).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_rhythm_is_kept_to_the_millisecond(gaps in prop::collection::vec(0.009..2.0f64, 1..200)) {
            let times: Vec<f64> = (1..=gaps.len()).map(|count| gaps[..count].iter().sum()).collect();
            let back = Encoded::rhythm(&times[..gaps.len() - 1], times[gaps.len() - 1], Cast::Solo).times_s();
            prop_assert_eq!(back.len(), times.len());
            prop_assert!(back.iter().zip(times).all(|(a, b)| (a - b).abs() < 0.000_5));
        }
    }
}
