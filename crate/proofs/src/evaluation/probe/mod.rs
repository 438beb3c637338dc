//! Probes: how much of a label a small head can read from frozen embeddings.
//!
//! Groups of clips, such as days, are dealt whole into folds. Each fold is tested once, by a head
//! that trains on all but the next fold and stops where its loss on that next fold is least.

mod head;
#[cfg(test)]
mod tests;

use crate::labs::LabError;
use crate::random::{Rng, index, seeded};
use crate::stats::{Count, Interval};
use head::{Example, Head};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use ts_rs::TS;

/// Training, choosing the epoch and testing each need a group.
const MIN_GROUPS: usize = 3;
const MIN_CLIPS: usize = 6;
const FOLDS: usize = 5;

/// One labelled clip.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ProbeRecord {
    /// Its file.
    pub name: String,
    /// Where in the file it starts, and ends if not with the file, in seconds.
    pub span_s: (f64, Option<f64>),
    /// What is to be predicted.
    pub label: String,
    /// Clips of one group never lie on both sides of a split.
    pub group: String,
    /// What it was recorded with.
    pub recorder: String,
    /// Its place on the embedding's two principal axes.
    pub point: [f64; 2],
    /// For each embedding, the label that each seed's head gave it while it was held out.
    pub predictions: BTreeMap<String, Vec<String>>,
}

/// The clips of each value of `key`.
fn by<'a>(
    clips: &'a [ProbeRecord],
    key: impl Fn(&'a ProbeRecord) -> &'a String,
) -> BTreeMap<&'a String, Vec<&'a ProbeRecord>> {
    let mut sorted = BTreeMap::<_, Vec<_>>::new();
    clips.iter().for_each(|clip| sorted.entry(key(clip)).or_default().push(clip));
    sorted
}

/// The labels that can be probed, at most `most` of them and the commonest first. It is an error
/// if a label cannot be told from its group or its recorder: a score would then measure those.
pub fn usable_labels(clips: &[ProbeRecord], most: usize) -> Result<Vec<String>, LabError> {
    let mut labels: Vec<_> = by(clips, |clip| &clip.label).into_iter().collect();
    labels.retain(|(_, clips)| clips.len() >= MIN_CLIPS);
    if labels.len() < 2 {
        let reason = format!("a probe needs two labels with at least {MIN_CLIPS} clips each");
        return Err(LabError::invalid(reason));
    }
    let groups =
        |clips: &[&ProbeRecord]| clips.iter().map(|it| &it.group).collect::<BTreeSet<_>>().len();
    let (mut labels, narrow): (Vec<_>, Vec<_>) =
        labels.into_iter().partition(|(_, clips)| groups(clips) >= MIN_GROUPS);
    if labels.len() < 2 {
        return Err(LabError::invalid(format!(
            "label and group are confounded, so there is no score: \"{}\" occurs in {} of the \
             groups, and needs {MIN_GROUPS}",
            narrow[0].0,
            groups(&narrow[0].1)
        )));
    }
    labels.sort_by_key(|(_, clips)| std::cmp::Reverse(clips.len()));
    labels.truncate(most);
    let kept: Vec<&ProbeRecord> = labels.iter().flat_map(|(_, clips)| clips.clone()).collect();
    for (label, own) in &labels {
        // The recorders that give next to nothing but this label.
        let mut tallies = BTreeMap::<_, Count>::new();
        kept.iter()
            .for_each(|it| tallies.entry(&it.recorder).or_default().record(&it.label == *label));
        let recorders = tallies.len();
        tallies.retain(|_, tally| tally.share() >= 0.95);
        let given_away: u64 = tallies.values().map(|tally| tally.successes).sum();
        if given_away as f64 >= 0.95 * own.len() as f64 && tallies.len() < recorders {
            let recorders: Vec<&str> = tallies.keys().take(3).map(|name| name.as_str()).collect();
            return Err(LabError::invalid(format!(
                "label and recorder are confounded, so there is no score: \"{label}\" is what \
                 {} recorded, and a probe would learn the recorder",
                recorders.join(", ")
            )));
        }
    }
    Ok(labels.into_iter().map(|(label, _)| label.clone()).collect())
}

/// One seed's folds.
pub struct Split {
    labels: Vec<String>,
    /// Each clip's class and fold.
    clips: Vec<(usize, usize)>,
    /// The number of folds.
    pub folds: usize,
    seed: u64,
}

impl Split {
    /// Deals each group, in random order, to the fold that is shortest of that group's labels.
    pub fn new(clips: &[ProbeRecord], seed: u64) -> Self {
        let labels: Vec<String> = by(clips, |clip| &clip.label).into_keys().cloned().collect();
        let class = |clip: &ProbeRecord| labels.binary_search(&clip.label).unwrap_or(0);
        let mut groups: Vec<_> = by(clips, |clip| &clip.group).into_iter().collect();
        groups.shuffle(&mut seeded(seed, 0));
        let folds = FOLDS.min(groups.len());
        let mut held = vec![vec![0u64; labels.len()]; folds];
        let mut fold_of = BTreeMap::new();
        for (group, members) in groups {
            let crowding = |&fold: &usize| {
                let alike: u64 = members.iter().map(|clip| held[fold][class(clip)]).sum();
                (alike, held[fold].iter().sum::<u64>())
            };
            let fold = (0..folds).min_by_key(crowding).unwrap_or(0);
            members.iter().for_each(|clip| held[fold][class(clip)] += 1);
            fold_of.insert(group, fold);
        }
        let clips = clips.iter().map(|clip| (class(clip), fold_of[&clip.group])).collect();
        Self { labels, clips, folds, seed }
    }

    /// For each clip, the commonest label outside its fold.
    pub fn majority(&self) -> Vec<String> {
        let commonest = |fold: usize| {
            let votes = |&class: &usize| {
                self.clips.iter().filter(|it| it.0 == class && it.1 != fold).count()
            };
            &self.labels[(0..self.labels.len()).max_by_key(votes).unwrap_or(0)]
        };
        let guesses: Vec<&String> = (0..self.folds).map(commonest).collect();
        self.clips.iter().map(|&(_, fold)| guesses[fold].clone()).collect()
    }

    /// Starts the head that `fold` will test, given each clip's vector.
    pub fn start(&self, fold: usize, vectors: &[Vec<f64>]) -> Fit<'_> {
        // 0 is the test, 1 chooses the epoch, and the rest train.
        let part = |at: usize| ((self.clips[at].1 + self.folds - fold) % self.folds).min(2);
        let members = |wanted| (0..vectors.len()).filter(move |&at| part(at) == wanted);
        let count = members(2).count() as f64;
        let scale = |column: usize| {
            let mean = members(2).map(|at| vectors[at][column]).sum::<f64>() / count;
            let squares = members(2).map(|at| (vectors[at][column] - mean).powi(2));
            (mean, (squares.sum::<f64>() / count).sqrt().max(1e-9))
        };
        let scales: Vec<(f64, f64)> = (0..vectors[0].len()).map(scale).collect();
        let example = |at: usize| {
            let values = vectors[at].iter().zip(&scales);
            let values =
                values.map(|(x, (mean, spread))| ((x - mean) / spread).clamp(-8.0, 8.0) as f32);
            (values.chain([1.0]).collect(), self.clips[at].0)
        };
        let mut rng = seeded(self.seed, 1 + fold as u64);
        Fit {
            labels: &self.labels,
            head: Head::new(scales.len() + 1, self.labels.len(), &mut rng),
            training: members(2).map(example).collect(),
            choosing: members(1).map(example).collect(),
            tested: members(0).map(|at| (at, example(at).0)).collect(),
            least_loss: f32::INFINITY,
            predictions: Vec::new(),
            rng,
        }
    }
}

/// One head in training. It is never given the labels of the clips that test it.
pub struct Fit<'a> {
    labels: &'a [String],
    head: Head,
    training: Vec<Example>,
    choosing: Vec<Example>,
    tested: Vec<(usize, Vec<f32>)>,
    least_loss: f32,
    rng: Rng,
    /// Each tested clip's number, with its label by the best epoch so far.
    pub predictions: Vec<(usize, String)>,
}

impl Fit<'_> {
    /// Trains for one more epoch.
    pub fn epoch(&mut self) {
        self.head.epoch(&mut self.training, &mut self.rng);
        let loss = self.head.loss(&self.choosing);
        if loss < self.least_loss {
            let label = |vector| self.labels[self.head.predict(vector)].clone();
            self.predictions =
                self.tested.iter().map(|(at, x)| (*at, label(x.as_slice()))).collect();
            self.least_loss = loss;
        }
    }
}

/// How well one embedding did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ProbeScore {
    /// The embedding or baseline.
    pub embedding: String,
    /// The share of right predictions, over all seeds.
    pub accuracy: f64,
    /// Its 95% interval, from 1,000 resamplings of whole groups.
    pub interval: Interval,
    /// The mean over the labels of the share of each that was found.
    pub balanced_accuracy: f64,
    /// The accuracy under each seed.
    pub by_seed: Vec<f64>,
}

/// The score of each embedding that the records hold predictions of.
pub fn scores(clips: &[ProbeRecord]) -> Vec<ProbeScore> {
    let (groups, labels) = (by(clips, |clip| &clip.group), by(clips, |clip| &clip.label));
    let score = |(embedding, seeds): (&String, &Vec<String>)| {
        let is_right = |clip: &ProbeRecord, seed: usize| {
            clip.predictions.get(embedding).and_then(|all| all.get(seed)) == Some(&clip.label)
        };
        let tally = |clips: &Vec<&ProbeRecord>| -> Count {
            clips
                .iter()
                .flat_map(|clip| (0..seeds.len()).map(|seed| is_right(clip, seed)))
                .collect()
        };
        let (tallies, rng) = (groups.values().map(tally).collect::<Vec<_>>(), &mut seeded(0, 0));
        let resample = |_| {
            let drawn = (0..tallies.len()).map(|_| tallies[index(rng, tallies.len())]);
            let (right, all) =
                drawn.fold((0, 0), |sum, it| (sum.0 + it.successes, sum.1 + it.trials));
            Count { successes: right, trials: all }.share()
        };
        let mut shares: Vec<f64> = (0..1000).map(resample).collect();
        shares.sort_by(f64::total_cmp);
        let of_seed =
            |seed| clips.iter().map(|clip| is_right(clip, seed)).collect::<Count>().share();
        let recalls = labels.values().map(|clips| tally(clips).share());
        ProbeScore {
            embedding: embedding.clone(),
            accuracy: tally(&clips.iter().collect()).share(),
            interval: Interval { low: shares[24], high: shares[975] },
            balanced_accuracy: recalls.sum::<f64>() / labels.len() as f64,
            by_seed: (0..seeds.len()).map(of_seed).collect(),
        }
    };
    clips.first().into_iter().flat_map(|clip| &clip.predictions).map(score).collect()
}
