//! Evaluators that learn what natural sounds are like from n of them, and have never heard a fake.
//!
//! The query is "make a sound", and the answer is that sound's features. Each sound is used for
//! one trial, so the number of trials is fixed beforehand by the number of sounds.

use super::distinction::{Distinction, Test};
use super::{Evaluator, Exchange, Interview, Learner, Sample, Waiting};
use crate::random::{Rng, seeded};
use crate::stats::Count;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use ts_rs::TS;

/// The share of its own samples that an evaluator accepts, each judged by the others.
const ACCEPTED: f64 = 0.9;

/// The learner: it attends to these features only.
pub struct Attend(pub Range<usize>);

/// Accepts a sound that lies as near one of its samples as most of them lie to each other.
pub struct Likeness {
    columns: Range<usize>,
    /// One over each feature's variance.
    weights: Vec<f64>,
    samples: Vec<Vec<f64>>,
    /// The greatest squared distance that passes.
    reach: f64,
}

impl Learner<(), Vec<f64>> for Attend {
    type Learned = Likeness;

    fn learn(&self, samples: &[Sample<(), Vec<f64>>]) -> Likeness {
        let samples: Vec<Vec<f64>> = samples.iter().map(|sample| sample.answer.clone()).collect();
        let count = samples.len() as f64;
        let weight = |column: usize| {
            let mean = samples.iter().map(|sample| sample[column]).sum::<f64>() / count;
            let squares = samples.iter().map(|sample| (sample[column] - mean).powi(2));
            // A feature on which a few samples happen to agree must not decide everything.
            1.0 / (squares.sum::<f64>() / count).max(0.01)
        };
        let (columns, weights) = (self.0.clone(), self.0.clone().map(weight).collect());
        let mut learned = Likeness { columns, weights, samples, reach: f64::INFINITY };
        let others = learned.samples.iter().enumerate();
        let mut spacings: Vec<f64> = others.map(|(at, it)| learned.nearest(it, Some(at))).collect();
        spacings.sort_by(f64::total_cmp);
        learned.reach = *spacings.get((ACCEPTED * count) as usize).unwrap_or(&f64::INFINITY);
        learned
    }
}

impl Likeness {
    fn nearest(&self, features: &[f64], except: Option<usize>) -> f64 {
        let distance = |sample: &Vec<f64>| {
            let terms = self.columns.clone().zip(&self.weights);
            terms.map(|(at, weight)| weight * (features[at] - sample[at]).powi(2)).sum::<f64>()
        };
        let others = self.samples.iter().enumerate().filter(|(at, _)| Some(*at) != except);
        others.map(|(_, sample)| distance(sample)).fold(f64::INFINITY, f64::min)
    }
}

impl Evaluator<(), Vec<f64>> for Likeness {
    fn judge(
        &self,
        subject: &mut Interview<(), Vec<f64>>,
        _: &mut Rng,
    ) -> Result<bool, Waiting<()>> {
        Ok(subject.ask(())?.is_some_and(|features| self.nearest(features, None) <= self.reach))
    }
}

/// What a sound is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SoundRole {
    /// Natural: the evaluators learn from the first n of these.
    Sample,
    /// Natural: the truth's answers.
    Truth,
    /// Natural: the first control, which takes the model's place.
    Real,
    /// The model's answers.
    Model,
    /// The second control: an obviously fake synthesiser's answers.
    Fake,
}

/// One sound.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SoundRecord {
    /// Its file, or the file that prompted it.
    pub name: String,
    /// What it is for.
    pub role: SoundRole,
    /// What it sounds like.
    pub features: Vec<f64>,
    /// Each evaluator's decision, in the order of the results: 1 for accepted and 0 for not.
    pub decisions: String,
}

/// What one evaluator found, with both controls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LikenessPoint {
    /// What it attends to.
    pub aspect: String,
    /// How many natural sounds it learnt from, n.
    pub samples: u32,
    /// The model against the truth.
    pub model: Distinction,
    /// Other natural sounds against the truth. The gap should be near 0.
    pub real: Distinction,
    /// The fake against the truth. If this is not distinguished, the evaluator is too weak to count.
    pub fake: Distinction,
}

/// Trains an evaluator for each aspect and each n of 2, 4, 8 and so on up to all the samples, and
/// writes its decisions into `sounds`.
pub fn judge(
    sounds: &mut [SoundRecord],
    aspects: &[(&str, Range<usize>)],
    test: Test,
) -> Vec<LikenessPoint> {
    let pool = sounds.iter().filter(|sound| sound.role == SoundRole::Sample);
    let pool: Vec<_> =
        pool.map(|sound| Sample { query: (), answer: sound.features.clone() }).collect();
    let doubling = (1..31).map(|power| 1 << power).take_while(|&n| n < pool.len());
    let sizes: Vec<usize> = doubling.chain([pool.len()]).collect();
    sounds.iter_mut().for_each(|sound| sound.decisions.clear());
    let (mut points, coins) = (Vec::new(), &mut seeded(0, 0));
    for (aspect, columns) in aspects {
        for &n in &sizes {
            let evaluator = Attend(columns.clone()).learn(&pool[..n]);
            let mut counts = [Count::default(); 5];
            for sound in sounds.iter_mut().filter(|sound| sound.role != SoundRole::Sample) {
                let heard = [Exchange { query: (), answer: Some(sound.features.clone()) }];
                let accepted = evaluator.judge(&mut Interview::after(&heard), coins) == Ok(true);
                counts[sound.role as usize].record(accepted);
                sound.decisions.push(if accepted { '1' } else { '0' });
            }
            let [model, real, fake] =
                [SoundRole::Model, SoundRole::Real, SoundRole::Fake].map(|role| {
                    test.estimate(counts[role as usize], counts[SoundRole::Truth as usize])
                });
            points.push(LikenessPoint {
                aspect: (*aspect).into(),
                samples: n as u32,
                model,
                real,
                fake,
            });
        }
    }
    points
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evaluation::distinction::{Finding::*, Stopping};
    use rand::RngExt;

    #[test]
    fn only_the_evaluator_that_attends_to_the_flaw_finds_it() {
        let rng = &mut seeded(1, 0);
        let mut sounds = Vec::new();
        for (role, count, shift) in [
            (SoundRole::Sample, 100, [0.0, 0.0]),
            (SoundRole::Truth, 1500, [0.0, 0.0]),
            (SoundRole::Real, 1500, [0.0, 0.0]),
            (SoundRole::Model, 1500, [0.0, 0.7]),
            (SoundRole::Fake, 1500, [9.0, 9.0]),
        ] {
            sounds.extend((0..count).map(|_| SoundRecord {
                name: String::new(),
                role,
                features: shift.iter().map(|shift| shift + rng.random::<f64>()).collect(),
                decisions: String::new(),
            }));
        }
        let test = Test::new(0.1, 0.05, Stopping::Fixed).unwrap();
        let points = judge(&mut sounds, &[("sound", 0..1), ("flawed", 1..2)], test);
        assert_eq!(
            points[..7].iter().map(|it| it.samples).collect::<Vec<_>>(),
            [2, 4, 8, 16, 32, 64, 100]
        );
        for (point, verdict) in [(&points[6], Cannot), (&points[13], Distinguishes)] {
            let found = [point.model, point.real, point.fake].map(|found| found.verdict);
            assert_eq!(found, [verdict, Cannot, Distinguishes]);
            assert!((0.75..0.99).contains(&point.model.truth.rate), "{point:?}");
        }
        assert_eq!(sounds[4600].decisions, "0".repeat(14));
    }
}
