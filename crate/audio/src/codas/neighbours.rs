//! What each click has to do with those near it: how far off they are, and how alike.

use std::ops::Range;

use crate::voice::Voiced;

/// No two clicks of a coda are further apart, in seconds.
const LONGEST_INTERVAL_S: f64 = 0.8;
/// A click this near to another may be its echo, so leaving it out says nothing.
pub const ECHO_S: f64 = 0.016;
/// A click is compared with this many after it, at most, which bounds the work in a buzz.
const MOST: usize = 48;
/// One pair's likeness counts within these log odds.
const LIKENESS: f64 = 3.5;

/// A step from one click to a later one.
pub struct Step {
    /// The later click.
    pub to: usize,
    /// The logarithm of the seconds between them.
    pub log_interval: f64,
    /// The log odds that one whale made both.
    pub likeness: f64,
    /// The likeness to both of the clicks that it passes over.
    pub skipped: f64,
}

/// Clicks in order of time, which are named by their indices.
pub struct Neighbours<'a> {
    pub clicks: &'a [Voiced],
    /// For each click, the step to each of the next ones within reach.
    steps: Vec<Vec<Step>>,
}

impl<'a> Neighbours<'a> {
    pub fn new(clicks: &'a [Voiced]) -> Self {
        let mut near = Self { clicks, steps: clicks.iter().map(|_| Vec::new()).collect() };
        // Backwards, since a step needs those that leave the clicks which it passes over.
        for from in (0..clicks.len()).rev() {
            for to in (from + 1..clicks.len()).take(MOST) {
                if near.gap_s(from, to) >= LONGEST_INTERVAL_S {
                    break;
                }
                let like = |a, b| near.step(a, b).likeness;
                let skipped = (from + 1..to)
                    .filter(|&over| near.gap_s(from, over).min(near.gap_s(over, to)) > ECHO_S)
                    .map(|over| like(from, over).min(like(over, to)).max(0.0));
                let step = Step {
                    to,
                    log_interval: near.gap_s(from, to).ln(),
                    likeness: clicks[from].likeness(&clicks[to]).clamp(-LIKENESS, LIKENESS),
                    skipped: skipped.sum(),
                };
                near.steps[from].push(step);
            }
        }
        near
    }

    pub fn gap_s(&self, a: usize, b: usize) -> f64 {
        (self.clicks[b].click.time_s - self.clicks[a].click.time_s).abs()
    }

    /// The steps that leave `from`, the shortest first.
    pub fn steps(&self, from: usize) -> &[Step] {
        &self.steps[from]
    }

    /// The step between two clicks that are within reach of each other, in either order.
    pub fn step(&self, a: usize, b: usize) -> &Step {
        &self.steps[a.min(b)][a.abs_diff(b) - 1]
    }

    /// The likeness of two clicks, if they were compared.
    pub fn likeness(&self, a: usize, b: usize) -> Option<f64> {
        Some(self.steps[a.min(b)].get(a.abs_diff(b).checked_sub(1)?)?.likeness)
    }

    /// The clicks within reach before `click`.
    pub fn before(&self, click: usize) -> Range<usize> {
        let reaching = (0..click).rev().take_while(|&from| self.likeness(from, click).is_some());
        click - reaching.count()..click
    }

    /// The clicks within reach after `click`.
    pub fn after(&self, click: usize) -> Range<usize> {
        click + 1..click + 1 + self.steps[click].len()
    }

    /// The mean likeness of `ones` to `others`, over the pairs that were compared.
    pub fn belonging(&self, ones: &[usize], others: &[usize]) -> f64 {
        let pairs = ones.iter().flat_map(|&a| others.iter().map(move |&b| (a, b)));
        let (sum, count) = pairs
            .filter_map(|(a, b)| self.likeness(a, b))
            .fold((0.0, 0.0), |(sum, count), likeness| (sum + likeness, count + 1.0));
        sum / f64::max(count, 1.0)
    }

    /// 1 for a click that the detector doubts, or else 0.
    pub fn doubt(&self, click: usize) -> f64 {
        f64::from(self.clicks[click].is_doubtful)
    }
}
