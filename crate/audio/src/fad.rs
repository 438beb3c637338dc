//! The Fréchet audio distance with what it takes to read it: an interval, the figure at equal set
//! sizes, and the distance of real from real. The distance shrinks as sets grow, so a figure alone
//! says little.

use crate::frechet::distance;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A clip's vectors. Clips are resampled whole, since the vectors of one are not independent.
pub type Clip = Vec<Vec<f64>>;

/// How many pairs of equal subsets are averaged.
const SUBSETS: usize = 20;

/// The size of a set.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SetSize {
    /// Its clips.
    pub clips: usize,
    /// Their vectors.
    pub vectors: usize,
}

/// A distance between a reference set and another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Fad {
    /// The distance over the whole of both sets.
    pub fad: f64,
    /// A 95% interval for the distance between sets of these sizes: the spread of the bootstrap's
    /// distances, about the figure. Null if a set is a single clip.
    pub interval: Option<[f64; 2]>,
    /// The sizes of the reference and of the other set.
    pub counts: [SetSize; 2],
    /// The length of a vector.
    pub dimensions: usize,
    /// The clips on each side of the next two figures: half the reference, or all of the other set.
    pub equal_clips: usize,
    /// The mean distance between random subsets of that size.
    pub equal_size: Option<f64>,
    /// The same between two disjoint subsets of the reference: what a perfect model would score.
    pub floor: Option<f64>,
    /// What a reader must know.
    pub warnings: Vec<String>,
}

/// A comparison under way. It works one distance at a time.
pub struct Comparison<'a> {
    sets: [&'a [Clip]; 2],
    resamples: usize,
    rng: ChaCha8Rng,
    whole: f64,
    /// The distances at equal size, of the floor, and of the bootstrap.
    found: [Vec<f64>; 3],
    done: usize,
}

fn between(a: &[&Clip], b: &[&Clip]) -> Option<f64> {
    let [a, b] = [a, b].map(|clips| clips.iter().copied().flatten().collect::<Vec<_>>());
    distance(&a, &b)
}

fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

impl<'a> Comparison<'a> {
    /// Finds the distance itself, or `None` if a set has under two vectors. All have one length.
    pub fn new(sets: [&'a [Clip]; 2], resamples: usize, seed: u64) -> Option<Self> {
        let [a, b] = sets.map(|set| set.iter().collect::<Vec<_>>());
        let (whole, rng) = (between(&a, &b)?, ChaCha8Rng::seed_from_u64(seed));
        Some(Self { sets, resamples, rng, whole, found: Default::default(), done: 0 })
    }

    /// The share of the work that is done.
    pub fn progress(&self) -> f64 {
        self.done as f64 / (SUBSETS + self.resamples) as f64
    }

    /// With under four reference clips there is no floor, and the sets are just made equal.
    fn equal_clips(&self) -> usize {
        let [a, b] = self.sets.map(<[Clip]>::len);
        b.min(if a < 4 { a } else { a / 2 })
    }

    /// Does one more resampling, or returns false if none is left.
    pub fn advance(&mut self) -> bool {
        if self.done == SUBSETS + self.resamples {
            return false;
        }
        let (size, rng) = (self.equal_clips(), &mut self.rng);
        if self.done < SUBSETS {
            let [a, b] = self.sets.map(|set| {
                let mut clips: Vec<&Clip> = set.iter().collect();
                clips.shuffle(rng);
                clips
            });
            self.found[0].extend(between(&a[..size], &b[..size]));
            self.found[1]
                .extend(a.get(size..2 * size).and_then(|other| between(&a[..size], other)));
        } else if self.sets.iter().all(|set| set.len() > 1) {
            let [a, b] = self.sets.map(|set| {
                let draw = |_| &set[rng.random_range(0..set.len() as u32) as usize];
                (0..set.len()).map(draw).collect::<Vec<_>>()
            });
            self.found[2].extend(between(&a, &b));
        }
        self.done += 1;
        true
    }

    /// The result.
    pub fn finish(mut self) -> Fad {
        let count =
            |set: &[Clip]| SetSize { clips: set.len(), vectors: set.iter().map(Vec::len).sum() };
        let counts = self.sets.map(count);
        let dimensions = self.sets[0].iter().flatten().next().map_or(0, Vec::len);
        let fewest = counts[0].vectors.min(counts[1].vectors);
        let warnings = Vec::from_iter((fewest <= dimensions).then(|| {
            format!(
                "A set has {fewest} vectors of {dimensions} dimensions, so its covariance is \
                 singular. The distance is defined but too large: read it against the floor."
            )
        }));
        self.found[2].sort_by(f64::total_cmp);
        let [equal, floor, resampled] = &self.found;
        // Resampling repeats clips, which raises every distance. Only the spread is kept.
        let interval = mean(resampled).map(|centre| {
            let tail = resampled.len() / 40;
            let [low, high] = [tail, resampled.len() - 1 - tail].map(|at| resampled[at] - centre);
            [(self.whole + low.min(0.0)).max(0.0), self.whole + high.max(0.0)]
        });
        Fad {
            fad: self.whole,
            interval,
            counts,
            dimensions,
            equal_clips: self.equal_clips(),
            equal_size: mean(equal),
            floor: mean(floor),
            warnings,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand_distr::StandardNormal;

    fn compare(counts: [usize; 2], dimensions: usize, shift: f64, seed: u64) -> Fad {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let [a, b] = [(counts[0], 0.0), (counts[1], shift)].map(|(count, shift)| {
            let mut value = || shift + rng.sample::<f64, _>(StandardNormal);
            (0..count)
                .map(|_| vec![(0..dimensions).map(|_| value()).collect()])
                .collect::<Vec<Clip>>()
        });
        let mut comparison = Comparison::new([&a, &b], 200, seed).unwrap();
        while comparison.advance() {}
        comparison.finish()
    }

    #[test]
    fn a_set_like_the_reference_scores_the_floor_at_equal_size() {
        let found = compare([400, 200], 12, 0.0, 1);
        let (equal, floor) = (found.equal_size.unwrap(), found.floor.unwrap());
        assert!(found.fad < equal && (equal / floor - 1.0).abs() < 0.25, "{found:?}");
        assert_eq!((found.equal_clips, found.warnings.len()), (200, 0));
    }

    #[test]
    fn the_interval_covers_the_mean_distance_at_these_sizes() {
        let runs: Vec<Fad> = (0..200).map(|seed| compare([60, 60], 3, 1.0, seed)).collect();
        let expected = mean(&runs.iter().map(|run| run.fad).collect::<Vec<_>>()).unwrap();
        let covers =
            |run: &&Fad| run.interval.is_some_and(|[low, high]| (low..high).contains(&expected));
        assert!(runs.iter().filter(covers).count() >= 180);
    }

    #[test]
    fn fewer_clips_than_dimensions_give_real_numbers_and_a_warning() {
        for counts in [[2, 2], [3, 9], [9, 4]] {
            let found = compare(counts, 512, 0.0, 1);
            let all =
                [found.fad, found.equal_size.unwrap()].into_iter().chain(found.interval.unwrap());
            assert!(all.chain(found.floor).all(|value| value.is_finite() && value >= 0.0));
            assert!(found.warnings[0].contains("512 dimensions"));
        }
    }
}
