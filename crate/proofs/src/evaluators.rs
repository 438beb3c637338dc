//! Evaluators: programs that question a black box, then accept or reject it (thesis, chapter 3).
//!
//! An evaluator never learns which box it faces: it hands out a query and is handed an answer.

use crate::random::{Rng, index};

/// A query with its true answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample<Query, Answer> {
    /// What is asked.
    pub query: Query,
    /// What the capability answers.
    pub answer: Answer,
}

impl<Query, Answer: PartialEq> Sample<Query, Answer> {
    /// Whether a box that gave `answer`, or none, passes this question.
    pub fn accepts(&self, answer: Option<&Answer>) -> bool {
        answer == Some(&self.answer)
    }
}

/// Asks one of its stored samples at random, and accepts a matching answer.
#[derive(Clone, Debug)]
pub struct Benchmark<Query, Answer> {
    samples: Vec<Sample<Query, Answer>>,
}

impl<Query, Answer: PartialEq> Benchmark<Query, Answer> {
    /// The static evaluator: it keeps every sample.
    pub fn fixed(samples: Vec<Sample<Query, Answer>>) -> Self {
        Self { samples }
    }

    /// The adversarial evaluator: it keeps the samples that an auxiliary model gets wrong.
    pub fn adversarial(
        mut samples: Vec<Sample<Query, Answer>>,
        auxiliary: impl Fn(&Query) -> Option<Answer>,
    ) -> Self {
        samples.retain(|sample| !sample.accepts(auxiliary(&sample.query).as_ref()));
        Self { samples }
    }

    /// The samples that it kept.
    pub fn samples(&self) -> &[Sample<Query, Answer>] {
        &self.samples
    }

    /// The question of one trial. With no samples there is none, and every box is accepted.
    pub fn ask(&self, rng: &mut Rng) -> Option<&Sample<Query, Answer>> {
        (!self.samples.is_empty()).then(|| &self.samples[index(rng, self.samples.len())])
    }
}

/// The simplest learner: it recalls its samples, and otherwise gives their commonest answer.
#[derive(Clone, Debug)]
pub struct Memoriser<Query, Answer> {
    known: std::collections::BTreeMap<Query, Answer>,
    guess: Option<Answer>,
}

impl<Query: Ord, Answer: Ord + Clone> Memoriser<Query, Answer> {
    /// Learns in one pass.
    pub fn learn(samples: Vec<Sample<Query, Answer>>) -> Self {
        let mut tally = std::collections::BTreeMap::new();
        for sample in &samples {
            *tally.entry(&sample.answer).or_insert(0u64) += 1;
        }
        let guess =
            tally.into_iter().max_by_key(|&(_, count)| count).map(|(answer, _)| answer.clone());
        Self { known: samples.into_iter().map(|s| (s.query, s.answer)).collect(), guess }
    }

    /// Its answer, or none if it learnt from nothing.
    pub fn answer(&self, query: &Query) -> Option<Answer> {
        self.known.get(query).or(self.guess.as_ref()).cloned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::seeded;

    fn samples(pairs: &[(u8, char)]) -> Vec<Sample<u8, char>> {
        pairs.iter().map(|&(query, answer)| Sample { query, answer }).collect()
    }

    #[test]
    fn the_adversary_keeps_what_its_auxiliary_gets_wrong() {
        let auxiliary = Memoriser::learn(samples(&[(1, 'x'), (2, 'x'), (3, 'y')]));
        let pool = samples(&[(3, 'y'), (4, 'x'), (5, 'y')]);
        let evaluator = Benchmark::adversarial(pool, |query| auxiliary.answer(query));
        assert_eq!(evaluator.samples(), samples(&[(5, 'y')]));
        let question = evaluator.ask(&mut seeded(1, 0)).unwrap();
        assert!(
            question.accepts(Some(&'y'))
                && !question.accepts(Some(&'x'))
                && !question.accepts(None)
        );
    }

    #[test]
    fn an_evaluator_without_samples_asks_nothing() {
        assert_eq!(Benchmark::fixed(samples(&[])).ask(&mut seeded(1, 0)), None);
    }
}
