//! The evaluators that suit any capability, and the simplest learner.

use super::{Answer, Capability, Evaluator, Interview, Learner, Model, Sample, Waiting};
use crate::random::{Rng, index};
use std::collections::BTreeMap;
use std::rc::Rc;

/// Asks one of its stored samples at random, and accepts a matching answer. With no samples it
/// accepts every box.
pub struct Benchmark<Q, A>(pub Vec<Sample<Q, A>>);

impl<Q, A: Answer> Benchmark<Q, A> {
    /// Keeps only the samples that `auxiliary` gets wrong.
    pub fn adversarial(
        mut samples: Vec<Sample<Q, A>>,
        auxiliary: &dyn Model<Q, A>,
        coins: &mut Rng,
    ) -> Self {
        samples.retain(|Sample { query, answer }| {
            !auxiliary.answer(query, coins).is_some_and(|guess| guess.matches(answer))
        });
        Self(samples)
    }

    /// Its exact acceptance rate, given a box's chance of matching each sample.
    pub fn acceptance(&self, chance: impl Fn(&Sample<Q, A>) -> f64) -> f64 {
        if self.0.is_empty() {
            return 1.0;
        }
        self.0.iter().map(chance).sum::<f64>() / self.0.len() as f64
    }
}

impl<Q: Clone, A: Answer> Evaluator<Q, A> for Benchmark<Q, A> {
    fn judge(&self, subject: &mut Interview<Q, A>, coins: &mut Rng) -> Result<bool, Waiting<Q>> {
        if self.0.is_empty() {
            return Ok(true);
        }
        let Sample { query, answer } = &self.0[index(coins, self.0.len())];
        subject.expect(query.clone(), answer)
    }
}

/// Asks a random query, and accepts agreement with its judge. It never looks at a true answer.
pub struct Agreement<Q, A> {
    /// Where the queries come from.
    pub queries: Rc<dyn Capability<Q, A>>,
    /// The auxiliary model.
    pub judge: Rc<dyn Model<Q, A>>,
}

impl<Q, A: Answer> Evaluator<Q, A> for Agreement<Q, A> {
    fn judge(&self, subject: &mut Interview<Q, A>, coins: &mut Rng) -> Result<bool, Waiting<Q>> {
        let query = self.queries.draw(coins).query;
        match self.judge.answer(&query, coins) {
            Some(opinion) => subject.expect(query, &opinion),
            None => Ok(true),
        }
    }
}

/// Draws new labelled queries in every trial, and accepts if all match: the limit of unlimited n.
pub struct Fresh<Q, A> {
    /// Where they come from.
    pub capability: Rc<dyn Capability<Q, A>>,
    /// How many a trial, r.
    pub queries: u32,
}

impl<Q, A: Answer> Evaluator<Q, A> for Fresh<Q, A> {
    fn judge(&self, subject: &mut Interview<Q, A>, coins: &mut Rng) -> Result<bool, Waiting<Q>> {
        for Sample { query, answer } in self.capability.samples(self.queries, coins) {
            if !subject.expect(query, &answer)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// The learner that recalls its samples, and otherwise gives their commonest answer.
pub struct Memoriser;

/// What the [`Memoriser`] learns.
pub struct Memory<Q, A> {
    known: BTreeMap<Q, A>,
    guess: Option<A>,
}

impl<Q: Ord + Clone, A: Answer> Learner<Q, A> for Memoriser {
    type Learned = Memory<Q, A>;

    fn learn(&self, samples: &[Sample<Q, A>]) -> Memory<Q, A> {
        // Answers have no order, so only the first few hundred stand for "commonest".
        let candidates = &samples[..samples.len().min(300)];
        let votes = |answer: &&A| candidates.iter().filter(|s| s.answer.matches(answer)).count();
        Memory {
            known: samples.iter().map(|s| (s.query.clone(), s.answer.clone())).collect(),
            guess: candidates.iter().map(|sample| &sample.answer).max_by_key(votes).cloned(),
        }
    }
}

impl<Q: Ord, A: Answer> Model<Q, A> for Memory<Q, A> {
    fn answer(&self, query: &Q, _: &mut Rng) -> Option<A> {
        self.known.get(query).or(self.guess.as_ref()).cloned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evaluation::trial;
    use crate::random::seeded;

    fn samples(pairs: &[(u32, u32)]) -> Vec<Sample<u32, u32>> {
        pairs.iter().map(|&(query, answer)| Sample { query, answer }).collect()
    }

    #[test]
    fn the_adversary_keeps_what_its_auxiliary_gets_wrong() {
        let rng = &mut seeded(1, 0);
        let auxiliary = Memoriser.learn(&samples(&[(1, 7), (2, 7), (3, 8)]));
        let evaluator = Benchmark::adversarial(samples(&[(3, 8), (4, 7), (5, 8)]), &auxiliary, rng);
        assert_eq!(evaluator.0, samples(&[(5, 8)]));
        let mut passes = |known: &[(u32, u32)]| {
            trial(&evaluator, &Memoriser.learn(&samples(known)), &seeded(2, 0), rng)
        };
        assert_eq!([passes(&[(5, 8)]), passes(&[(5, 7)]), passes(&[])], [true, false, false]);
    }

    #[test]
    fn an_evaluator_without_samples_accepts_without_asking() {
        let decision = Benchmark(samples(&[])).judge(&mut Interview::after(&[]), &mut seeded(1, 0));
        assert_eq!(decision, Ok(true));
    }
}
