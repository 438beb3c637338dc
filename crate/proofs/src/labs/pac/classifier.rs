//! Classifiers on [0, 1), and fast look-up among sorted points.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A classifier that says 1 on a union of intervals `[from, to)`, listed from left to right.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "PacClassifier")]
pub struct Classifier(pub Vec<[f64; 2]>);

impl Classifier {
    /// The points at which the answer changes, starting from 0.
    pub fn edges(&self) -> &[f64] {
        self.0.as_flattened()
    }

    /// The same classifier with its answers inverted on `x < until`.
    pub fn spoiled(&self, until: f64) -> Self {
        let mut edges = [self.edges(), &[0.0, until]].concat();
        edges.sort_by(f64::total_cmp);
        // Two changes at one point cancel.
        let changes: Vec<f64> = edges
            .chunk_by(|a, b| a == b)
            .filter(|same| same.len() % 2 == 1)
            .map(|same| same[0])
            .collect();
        Self(changes.as_chunks().0.to_vec())
    }
}

/// Why `points` are not an ascending list within [0, 1], if they are not.
pub(super) fn ascending_in_unit_interval(points: &[f64], name: &str) -> Result<(), String> {
    let mut previous = 0.0;
    for (place, &point) in (1..).zip(points) {
        if !(0.0..=1.0).contains(&point) {
            return Err(format!("{name} {place} is {point}, outside 0 to 1."));
        }
        if point < previous {
            return Err(format!("{name} {place} is {point}, left of the one before it."));
        }
        previous = point;
    }
    Ok(())
}

/// Ascending points in [0, 1] with an index, so that a sample finds its place in a step or two
/// when the points are evenly spread, and by bisection when they are not.
pub(super) struct Ruler<'a> {
    points: &'a [f64],
    /// How many points lie before each of `slots` equal slots.
    before: Vec<u32>,
    slots: f64,
}

impl<'a> Ruler<'a> {
    pub fn new(points: &'a [f64]) -> Self {
        let slots = points.len() as f64;
        let mut before = vec![0; points.len() + 2];
        for point in points {
            before[(point * slots) as usize + 1] += 1;
        }
        for slot in 1..before.len() {
            before[slot] += before[slot - 1];
        }
        Self { points, before, slots }
    }

    /// How many points are at most `x`, which lies in [0, 1).
    #[inline]
    pub fn rank(&self, x: f64) -> usize {
        let slot = (x * self.slots) as u32 as usize;
        let (from, to) = (self.before[slot] as usize, self.before[slot + 1] as usize);
        match self.points.get(from..from + 2) {
            // Points in later slots are above x, so two comparisons do, with no branch to mispredict.
            Some(&[first, second]) if to - from <= 2 => {
                from + usize::from(first <= x) + usize::from(second <= x)
            }
            _ => from + self.points[from..to].partition_point(|&point| point <= x),
        }
    }
}
