//! The decoding loop: a batch of attempts that advance a token at a time.

use super::{Decoder, Prover};
use crate::Result;
use crate::device::download;
use rand::RngExt;
use spyhop_proofs::random::Rng;

/// One sequence being written.
pub struct Attempt {
    /// The prompt, then what has been written.
    pub tokens: Vec<u32>,
    /// Tokens to put after the prompt in place of the model's own choices, while they last.
    pub forced: Vec<u32>,
    /// The temperature and this attempt's own randomness; none for greedy decoding.
    pub sampling: Option<(f32, Rng)>,
}

impl Attempt {
    /// The model's best guess at every step.
    pub fn greedy(prompt: Vec<u32>) -> Self {
        Self { tokens: prompt, forced: Vec::new(), sampling: None }
    }
}

/// Attempts whose prompts have one length. A finished one leaves the batch and costs nothing more.
pub struct Attempts<'a> {
    prover: &'a dyn Prover,
    decoder: Box<dyn Decoder + 'a>,
    prompt_length: usize,
    attempts: Vec<Attempt>,
    /// Indices of the unfinished attempts.
    live: Vec<usize>,
    /// How many tokens of each the decoder has read.
    fed: usize,
}

impl<'a> Attempts<'a> {
    /// Starts at least one attempt, each holding only its prompt.
    pub fn new(prover: &'a dyn Prover, attempts: Vec<Attempt>) -> Self {
        let prompt_length = attempts[0].tokens.len();
        assert!(attempts.iter().all(|attempt| attempt.tokens.len() == prompt_length));
        let live = (0..attempts.len()).collect();
        Self {
            prover,
            decoder: prover.decoder(prompt_length),
            prompt_length,
            attempts,
            live,
            fed: 0,
        }
    }

    /// Whether every attempt is finished.
    pub fn are_finished(&self) -> bool {
        self.live.is_empty()
    }

    /// The attempts, in their first order.
    pub fn all(&self) -> &[Attempt] {
        &self.attempts
    }

    /// The network, for a look at its attention.
    pub fn decoder(&mut self) -> &mut dyn Decoder {
        self.decoder.as_mut()
    }

    /// Adds a token to each unfinished attempt, and returns their logits [attempts, vocabulary].
    pub async fn step(&mut self) -> Result<Vec<f32>> {
        let unread = self.live.iter().flat_map(|&index| &self.attempts[index].tokens[self.fed..]);
        let unread: Vec<u32> = unread.copied().collect();
        self.fed += unread.len() / self.live.len();
        let logits = download(self.decoder.feed(&unread, self.live.len())).await?;

        let mut keep = Vec::with_capacity(self.live.len());
        for (&index, logits) in self.live.iter().zip(logits.chunks(self.prover.vocabulary())) {
            let Attempt { tokens, forced, sampling } = &mut self.attempts[index];
            let chosen = choose_token(
                logits,
                sampling.as_mut().map(|(temperature, rng)| (*temperature, rng)),
            );
            tokens.push(forced.get(self.fed - self.prompt_length).copied().unwrap_or(chosen));
            keep.push(!self.prover.is_finished(self.prompt_length, tokens));
        }
        if keep.contains(&false) {
            self.live = self
                .live
                .iter()
                .zip(&keep)
                .filter_map(|(&index, &keep)| keep.then_some(index))
                .collect();
            if !self.live.is_empty() {
                self.decoder.caches().iter_mut().for_each(|cache| cache.retain(&keep));
            }
        }
        Ok(logits)
    }
}

/// softmax(logits / temperature)
pub fn probabilities(logits: &[f32], temperature: f32) -> Vec<f32> {
    let peak = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let weights =
        logits.iter().map(|logit| spyhop_kernels::activation::exp((logit - peak) / temperature));
    let mut weights: Vec<f32> = weights.collect();
    let total: f32 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= total);
    weights
}

/// A draw at the given temperature, or without one the first of the greatest logits.
pub fn choose_token(logits: &[f32], sampling: Option<(f32, &mut Rng)>) -> u32 {
    match sampling {
        Some((temperature, rng)) => draw_token(&probabilities(logits, temperature), rng),
        None => greatest(logits),
    }
}

/// A draw from `probabilities`. What rounding leaves over goes to the likeliest token.
pub fn draw_token(probabilities: &[f32], rng: &mut Rng) -> u32 {
    let mut left: f32 = rng.random();
    let drawn = probabilities.iter().position(|probability| {
        left -= probability;
        left < 0.0
    });
    drawn.map_or_else(|| greatest(probabilities), |token| token as u32)
}

fn greatest(values: &[f32]) -> u32 {
    (0..values.len()).fold(0, |best, token| if values[token] > values[best] { token } else { best })
        as u32
}
