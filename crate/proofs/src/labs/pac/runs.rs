//! The heaviest choice of at most `d` runs from a row of weights, in O(k log k).
//!
//! One routine gives the buyer's benchmark, the honest seller's model and the learner.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// The sum of the two end runs: so low that fusing never makes them positive.
const MINUS_INFINITY: i64 = i64::MIN / 4;

/// A stretch of weights, in a list whose sums are alternately positive and not.
struct Run {
    sum: i64,
    start: u32,
    previous: u32,
    next: u32,
    fused: bool,
}

/// The total weight of the best choice, and its runs in order.
pub fn best_runs(weights: impl IntoIterator<Item = i32>, d: u32) -> (i64, Vec<Range<usize>>) {
    let mut runs = alternating_runs(weights);
    let last = runs.len() as u32 - 1;
    let mut lightest: BinaryHeap<_> =
        (1..last).map(|index| Reverse((runs[index as usize].sum.abs(), index))).collect();

    // Fusing a positive run drops it, and fusing another bridges a gap: one positive run fewer.
    let mut positive = last / 2;
    while positive > d
        && let Some(Reverse((_, index))) = lightest.pop()
    {
        let Run { previous, next, fused: false, .. } = runs[index as usize] else {
            continue;
        };
        let [left, middle, right] = runs
            .get_disjoint_mut([previous as usize, index as usize, next as usize])
            .expect("an inner run has two neighbours");
        (left.fused, right.fused) = (true, true);
        middle.sum += left.sum + right.sum;
        (middle.start, middle.previous, middle.next) = (left.start, left.previous, right.next);
        let (sum, previous, next) = (middle.sum, middle.previous, middle.next);
        if let Some(left) = runs.get_mut(previous as usize) {
            left.next = index;
        }
        if let Some(right) = runs.get_mut(next as usize) {
            right.previous = index;
        }
        if sum > MINUS_INFINITY / 2 {
            lightest.push(Reverse((sum.abs(), index)));
        }
        positive -= 1;
    }

    let chosen = || runs.iter().filter(|run| !run.fused && run.sum > 0);
    let span = |run: &Run| run.start as usize..runs[run.next as usize].start as usize;
    (chosen().map(|run| run.sum).sum(), chosen().map(span).collect())
}

/// Merges neighbours of one sign. The first and last runs hold −∞, and link to no further run.
fn alternating_runs(weights: impl IntoIterator<Item = i32>) -> Vec<Run> {
    let mut runs =
        vec![Run { sum: MINUS_INFINITY, start: 0, previous: u32::MAX, next: 1, fused: false }];
    let weights = weights.into_iter().map(i64::from).chain([MINUS_INFINITY]);
    for (start, weight) in (0..).zip(weights) {
        let count = runs.len() as u32;
        match runs.last_mut() {
            Some(run) if (run.sum > 0) == (weight > 0) => run.sum += weight,
            _ => runs.push(Run {
                sum: weight,
                start,
                previous: count - 1,
                next: count + 1,
                fused: false,
            }),
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The O(k·d) dynamic programme.
    fn best_weight(weights: &[i32], d: usize) -> i64 {
        // By the number of runs allowed: the best so far, and the best whose last run is still open.
        let (mut best, mut open) = (vec![0; d + 1], vec![0; d + 1]);
        for &weight in weights {
            for runs in (1..=d).rev() {
                open[runs] = open[runs].max(best[runs - 1]) + i64::from(weight);
                best[runs] = best[runs].max(open[runs]);
            }
        }
        best[d]
    }

    proptest! {
        #![proptest_config(crate::labs::wire::damage::config())]

        #[test]
        fn fusing_matches_the_dynamic_programme(
            weights in prop::collection::vec(-6..=6, 0..60),
            d in 1..8u32,
        ) {
            let (total, runs) = best_runs(weights.iter().copied(), d);
            prop_assert_eq!(total, best_weight(&weights, d as usize));
            prop_assert!(runs.len() <= d as usize);
            prop_assert!(runs.windows(2).all(|pair| pair[0].end < pair[1].start));
            let covered: i32 = runs.into_iter().flat_map(|run| &weights[run]).sum();
            prop_assert_eq!(i64::from(covered), total);
        }
    }
}
