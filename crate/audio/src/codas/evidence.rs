//! What speaks for and against a chain of clicks being one whole coda, and how much each counts.

use std::ops::Range;

use super::neighbours::{ECHO_S, Neighbours};
use super::search::RECENT;
use crate::rhythm;

/// How many measures there are of a chain.
pub const MEASURES: usize = 17;

/// The log odds that one unit of each measure adds, in the order of [`measure`].
/// `cli/tests/whales/grouping.rs` fits them, and prints them anew when the measures have changed.
pub const WEIGHTS: [f64; MEASURES] = [
    -5.45, -2.19, 8.24, 0.58, -41.46, 0.41, -0.77, 1.16, -0.92, -0.68, -0.33, -1.03, 2.22, -0.49,
    -0.30, -0.78, -2.07,
];

/// A mean interval beyond this many seconds nears the pace of a searching whale.
const SLOW_S: f64 = 0.37;
/// A click that stands higher over the background is no more certain, in decibels.
const CERTAIN_DB: f32 = 60.0;

pub fn measure(near: &Neighbours, chain: &[usize]) -> [f64; MEASURES] {
    let (first, last, count) = (chain[0], chain[chain.len() - 1], chain.len() - 1);
    let steps = || chain.windows(2).map(|pair| near.step(pair[0], pair[1]));
    let log_intervals: Vec<f64> = steps().map(|step| step.log_interval).collect();
    let level = |click: usize| near.clicks[click].click.snr_db;
    let mean = |of: &dyn Fn(usize) -> f32| {
        f64::from(chain.iter().map(|&click| of(click)).sum::<f32>()) / chain.len() as f64
    };
    let up_to = |at: usize| &chain[at.saturating_sub(RECENT)..at];
    let from = |at: usize| &chain[at..chain.len().min(at + RECENT)];
    let around = |at: usize| &chain[at.saturating_sub(RECENT)..chain.len().min(at + 1 + RECENT)];
    let least = |within: Range<usize>, of: &dyn Fn(usize) -> f64| {
        within.map(of).fold(f64::INFINITY, f64::min)
    };
    // How well the best of `others` would carry on from `end`, in sound and in pace.
    let beyond = |end: usize, members: &[usize], log_interval: f64, others: Range<usize>| {
        let fits = others.filter(|&other| near.gap_s(end, other) > ECHO_S).map(|other| {
            let step = near.step(end, other);
            let likeness = (step.likeness + near.belonging(members, &[other])) / 2.0;
            likeness + rhythm::pace(Some(log_interval), step.log_interval) - near.doubt(other)
        });
        fits.fold(-4.0, f64::max)
    };
    let before = beyond(first, from(0), log_intervals[0], near.before(first));
    let after = beyond(last, up_to(chain.len()), log_intervals[count - 1], near.after(last));
    let doubtful = chain.iter().map(|&click| near.doubt(click)).sum();
    let sure: f64 =
        (near.before(first).start..near.after(last).end).map(|it| 1.0 - near.doubt(it)).sum();
    let others = sure + doubtful - chain.len() as f64;
    let jumps = chain.windows(2).map(|pair| (level(pair[0]) - level(pair[1])).abs());
    [
        1.0,
        // Its rhythm.
        count as f64,
        (count as f64).ln(),
        rhythm::likeliest(&log_intervals).1,
        (near.gap_s(first, last) / count as f64 - SLOW_S).max(0.0),
        // Whether it is one whale's: from click to click, at its oddest click, and across its
        // weakest link, where one coda would have run into another.
        steps().map(|step| step.likeness).sum(),
        least(0..chain.len(), &|at| near.belonging(around(at), &chain[at..=at])),
        least(1..chain.len(), &|at| near.belonging(up_to(at), from(at))),
        // Whether it is whole.
        steps().map(|step| step.skipped).sum(),
        before,
        after,
        after.max(0.0),
        // Whether these are clicks at all, and not echoes or noise.
        mean(&|click| level(click).clamp(1.0, CERTAIN_DB)).ln(),
        f64::from(jumps.fold(0.0, f32::max).ln_1p()),
        mean(&|click| near.clicks[click].rise_db.clamp(-6.0, 10.0)),
        doubtful,
        // Among many clicks, as of shrimp, some chain has any rhythm by chance.
        (others / (near.gap_s(first, last) + 1.0)).ln_1p(),
    ]
}
