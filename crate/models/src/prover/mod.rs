//! What every GCD model has in common: it continues a prompt token by token, and a claim is read
//! from what it wrote. Nothing here knows how to find a GCD.

mod attempts;
mod batch;

pub use attempts::{Attempt, Attempts, choose_token, draw_token, probabilities};
pub use batch::greedy_transcripts;

use burn::tensor::Tensor;
use serde::Serialize;
use spyhop_proofs::bezout::{Claim, Integer};
use spyhop_proofs::inputs::Pair;
use ts_rs::TS;

/// A model together with the format that it writes in.
pub trait Prover: Sync {
    /// The largest input that it was trained for.
    fn max_input(&self) -> u64;

    /// The number of different tokens.
    fn vocabulary(&self) -> usize;

    /// The tokens that state the problem.
    fn prompt(&self, pair: Pair) -> Vec<u32>;

    /// A decoder for a batch of prompts that all have this length.
    fn decoder(&self, prompt_length: usize) -> Box<dyn Decoder + '_>;

    /// Whether `tokens`, which begin with the prompt, are complete or have run out of room.
    fn is_finished(&self, prompt_length: usize, tokens: &[u32]) -> bool;

    /// Reads `tokens`, which begin with the prompt and need not be finished.
    fn read(&self, prompt_length: usize, tokens: &[u32]) -> Transcript;

    /// What `token` would mean at `position`.
    fn describe(&self, prompt_length: usize, position: usize, token: u32) -> TokenMeaning;
}

/// A network part of the way through a batch of sequences.
pub trait Decoder: Send {
    /// Reads `tokens` [batch, count] and gives the next token's logits [batch, 1, vocabulary].
    fn feed(&mut self, tokens: &[u32], batch: usize) -> Tensor<3>;

    /// Each layer's cache.
    fn caches(&mut self) -> &mut [crate::ops::Cache];

    /// The position of the token that a cache's `slot` now holds.
    fn position_in(&self, slot: usize) -> usize {
        slot
    }
}

/// What a model has written, as far as it can be read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transcript {
    /// The complete lines so far, the prompt's included.
    pub lines: Vec<Line>,
    /// The claimed answer, which some formats give without a proof.
    pub gcd: Option<Integer>,
    /// The answer with its proof, if all of it is well formed.
    pub claim: Option<Claim>,
}

/// One line of a model's working.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Line {
    /// One past the position of its last token.
    pub end: usize,
    /// What it says.
    pub content: LineContent,
}

/// What a line says.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum LineContent {
    /// A row of long division, which asserts that `r` = `u`·a + `v`·b. Unless it is given, `r` is
    /// the row two above less `times` the row above.
    Row { role: RowRole, times: u64, r: u64, u: i64, v: i64 },
    /// One named number of the paper's formats.
    Field { name: String, value: Integer },
}

/// What a row is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RowRole {
    /// One of the two inputs.
    Given,
    /// One step of a division.
    Step,
    /// The last remainder before 0, repeated as the claim.
    Answer,
}

/// A token in words.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct TokenMeaning {
    /// A few characters that stand for it.
    pub text: String,
    /// What its place is for.
    pub role: String,
}
