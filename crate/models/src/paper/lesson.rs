//! The two learners (thesis, section 2.2), for any proof system.
//!
//! Both raise the log-probability of weighted rows. Transcript Learning takes its rows from the
//! honest prover; RLVF takes them from the model, and its weights from the verifier.

use super::Gpt;
use super::system::{ProofSystem, Turn, draw_until, play};
use crate::Result;
use crate::train::{Shard, cross_entropy};
use burn::tensor::Tensor;
use std::collections::BTreeMap;

/// A pass with gradients costs about three without.
const GRADIENT_PASSES: u64 = 3;

/// What one shard of one step learns from.
#[derive(Default)]
pub(super) struct Lesson {
    /// Each different row, with the weight of predicting each of its tokens but the first.
    pub rows: BTreeMap<Vec<u32>, Vec<f32>>,
    /// Tokens that the model read in writing its own rows.
    tokens_played: u64,
}

impl Lesson {
    /// Transcript Learning as the paper runs it: the mean cross-entropy of honest transcripts.
    pub fn from_teacher<S: ProofSystem>(
        system: &S,
        Shard { examples, mut rng, .. }: Shard,
    ) -> Self {
        let mut lesson = Self::default();
        for _ in 0..examples {
            let input = draw_until(|| system.sample_exercise(&mut rng), |x| !system.is_held_out(x));
            let prompt_length = system.prompt(&input).len();
            let row = system.honest_transcript(&input, &mut rng);
            lesson.add(row, 1.0, |before| system.is_target(prompt_length, before));
        }
        let targets: f32 = lesson.rows.values().flatten().sum();
        lesson.rows.values_mut().flatten().for_each(|weight| *weight /= targets);
        lesson
    }

    /// RLVF, which asks for no honest transcript.
    ///
    /// One attempt an input is the thesis's Algorithm 2, an unbiased estimate of the gradient of
    /// Verifiability. With more, each reward has the mean of the input's other attempts taken off,
    /// which keeps the expectation and lowers the variance. If `balanced`, an input's accepted
    /// attempts share a weight of 1 instead, so that a rare success teaches as much as a sure one.
    pub async fn from_verifier<S: ProofSystem>(
        system: &S,
        network: &Gpt,
        (attempts, balanced): (usize, bool),
        Shard { examples, mut rng, .. }: Shard,
    ) -> Result<Self> {
        let mut inputs = Vec::new();
        while inputs.len() < examples {
            let input = draw_until(|| system.sample_input(&mut rng), |x| !system.is_held_out(x));
            inputs.extend(std::iter::repeat_n(input, attempts));
        }
        let (rows, tokens_played) = play(system, network, &inputs, Some(1.0), &mut rng).await?;
        let mut lesson = Self { tokens_played, ..Self::default() };
        for (input, rows) in inputs.iter().step_by(attempts).zip(rows.chunks(attempts)) {
            let prompt_length = system.prompt(input).len();
            let reward = |row: &Vec<u32>| f32::from(system.verify(input, &system.extract(row)));
            let rewards: Vec<f32> = rows.iter().map(reward).collect();
            let total: f32 = rewards.iter().sum();
            for (row, reward) in rows.iter().zip(rewards) {
                let advantage = if balanced {
                    reward * attempts as f32 / total.max(1.0)
                } else {
                    reward - (total - reward) / (attempts - 1).max(1) as f32
                };
                lesson.add(row.clone(), advantage / inputs.len() as f32, |before| {
                    before.len() >= prompt_length && system.turn(before) == Turn::Prover
                });
            }
        }
        Ok(lesson)
    }

    fn add(&mut self, mut row: Vec<u32>, weight: f32, is_target: impl Fn(&[u32]) -> bool) {
        if weight == 0.0 {
            return;
        }
        let targets: Vec<bool> = (1..row.len()).map(|end| is_target(&row[..end])).collect();
        let Some(last) = targets.iter().rposition(|&is| is) else { return };
        row.truncate(last + 2);
        let weights = self.rows.entry(row).or_insert_with(|| vec![0.0; last + 1]);
        weights.iter_mut().zip(targets).for_each(|(sum, is)| *sum += weight * f32::from(is));
    }

    /// The compute that it takes, in tokens passed forward through the network.
    pub fn passes(&self) -> u64 {
        let learned: usize = self.rows.values().map(Vec::len).sum();
        self.tokens_played + GRADIENT_PASSES * learned as u64
    }

    /// Σ weight · −ln p(token). Rows of weight 0 bring their number to a multiple of `granule`.
    pub fn loss(&self, network: &Gpt, granule: usize) -> Tensor<1> {
        let batch = self.rows.len().max(1).next_multiple_of(granule);
        let count = self.rows.values().map(Vec::len).max().unwrap_or(1).min(network.context());
        let first_target = |weights: &Vec<f32>| weights.iter().position(|&weight| weight != 0.0);
        let skipped = self.rows.values().filter_map(first_target).min().unwrap_or(0).min(count - 1);
        let kept = count - skipped;
        let (mut tokens, mut targets) = (vec![0; batch * count], vec![0; batch * kept]);
        let mut weights = vec![0.0; batch * kept];
        for (index, (row, row_weights)) in self.rows.iter().enumerate() {
            let length = row_weights.len().min(count);
            tokens[index * count..][..length].copy_from_slice(&row[..length]);
            for position in skipped..length {
                targets[index * kept + position - skipped] = row[position + 1];
                weights[index * kept + position - skipped] = row_weights[position];
            }
        }
        cross_entropy(network.logits(&tokens, batch, skipped), &targets, weights)
    }
}
