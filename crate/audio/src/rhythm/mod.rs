//! A coda's rhythm is its inter-click intervals, in seconds.

mod intervals;
mod types;

use std::ops::RangeInclusive;

pub use intervals::{TimedCoda, read_table};
pub(crate) use types::{Expectation, likeliest, pace};
pub use types::{RhythmType, classify, types};

use crate::{Error, Sound, dsp};

/// The intervals that a typed or tapped rhythm may have.
pub const INTERVALS_S: RangeInclusive<f64> = 0.01..=5.0;
/// The most intervals that it may have.
pub const MOST_INTERVALS: usize = 200;

/// `first_s`, and the time of the click after each interval.
pub fn click_times(first_s: f64, intervals_s: &[f64]) -> Vec<f64> {
    let mut times_s = vec![first_s];
    intervals_s.iter().for_each(|interval| times_s.push(times_s[times_s.len() - 1] + interval));
    times_s
}

/// The inverse of [`click_times`].
pub fn intervals(times_s: &[f64]) -> Vec<f64> {
    times_s.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

/// A rhythm made audible: a beep of 1 kHz for each click, with 0.4 s of silence at either end.
pub fn beeps(intervals_s: &[f64], rate: u32) -> Sound {
    let frames = |seconds: f64| (seconds * f64::from(rate)) as usize;
    let tone = |at: usize| (std::f32::consts::TAU * 1_000.0 * at as f32 / rate as f32).sin();
    let shape = dsp::tapered(frames(0.03), frames(0.001), frames(0.025)).into_iter().enumerate();
    let beep: Vec<f32> = shape.map(|(at, gain)| gain * tone(at)).collect();
    let mut samples = vec![0.0; frames(0.8 + intervals_s.iter().sum::<f64>())];
    for time_s in click_times(0.4, intervals_s) {
        dsp::mix_in(&mut samples, frames(time_s) as isize, &beep, 0.5);
    }
    Sound { samples, rate }
}

/// The intervals of a type's name, such as `1+1+3`, or of a list such as `0.3, 0.3, 0.15`.
pub fn parse(text: &str) -> Result<Vec<f64>, Error> {
    let name: String = text.split_whitespace().collect();
    if let Some(known) = types().iter().find(|known| known.name.eq_ignore_ascii_case(&name)) {
        return Ok(known.typical_intervals());
    }
    let words = text.split(|c: char| c.is_whitespace() || ",;[]".contains(c));
    let numbers: Result<Vec<f64>, _> = words.filter(|w| !w.is_empty()).map(str::parse).collect();
    let intervals_s = numbers.map_err(|_| {
        let names: Vec<&str> = types().iter().map(|known| known.name.as_str()).collect();
        Error::Text(format!(
            "the rhythm {text:?} is neither intervals in seconds, such as 0.3,0.3,0.15, nor one of {}",
            names.join(", ")
        ))
    })?;
    check(&intervals_s).map(|()| intervals_s)
}

/// Refuses intervals that cannot be a prompt.
pub fn check(intervals_s: &[f64]) -> Result<(), Error> {
    let (least, most) = (INTERVALS_S.start(), INTERVALS_S.end());
    match intervals_s.iter().find(|interval| !INTERVALS_S.contains(interval)) {
        Some(interval) => Err(Error::Text(format!(
            "an interval is from {least} to {most} seconds, written with a decimal point, not {interval}"
        ))),
        None if (1..=MOST_INTERVALS).contains(&intervals_s.len()) => Ok(()),
        None => Err(Error::Text(format!("a rhythm has 1 to {MOST_INTERVALS} intervals"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_lists_are_read_as_people_type_them() {
        assert_eq!(parse(" 1 + 1 + 3").unwrap().len(), 4);
        assert_eq!(parse("5r1").unwrap(), parse("5R1").unwrap());
        for text in ["0.3,0.15", "[0.3, .15]", "0.3 0.15 "] {
            assert_eq!(parse(text).unwrap(), [0.3, 0.15]);
        }
        for (text, cause) in
            [("waltz", "1+1+3, 5R1"), ("300,150", "not 300"), ("", "1 to 200"), ("nan", "not NaN")]
        {
            assert!(parse(text).unwrap_err().to_string().contains(cause), "{text}");
        }
    }

    #[test]
    fn times_and_intervals_invert() {
        assert_eq!(intervals(&click_times(1.0, &[0.5, 0.25])), [0.5, 0.25]);
    }
}
