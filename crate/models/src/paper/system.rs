//! What the learners need to know of a proof system (thesis, section 2.1), and the loop in which a
//! network takes the prover's part.

use super::gpt::Gpt;
use crate::Result;
use crate::device::download;
use crate::prover::{Decoder, choose_token, draw_token, probabilities};
use serde::{Deserialize, Serialize};
use spyhop_proofs::random::{Rng, seeded};
use spyhop_proofs::stats::{Count, Rate};
use ts_rs::TS;

/// Who writes the next token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    /// The prover, as part of its answer, its working or a message.
    Prover,
    /// The verifier, whose question ends a round.
    Verifier,
    /// Nobody: the verifier now decides.
    Over,
}

/// An interactive proof whose whole run is one row of tokens: the input, then the prover's tokens
/// with the verifier's questions between them.
pub trait ProofSystem: Sync {
    /// A problem.
    type Input: Clone;
    /// What the verifier is shown of a row: the answer, the messages and its own questions.
    type Exchange;

    /// Refuses settings that cannot work. The other methods may assume that this passed.
    fn check(&self) -> Result<()>;

    /// The number of different tokens.
    fn vocabulary(&self) -> usize;

    /// The most tokens that an honest prover reads before it writes one.
    fn context(&self) -> usize;

    /// The greatest chance that any prover has of getting a wrong answer accepted.
    fn soundness_error(&self) -> f64;

    /// Draws a problem from the distribution that a model is judged on.
    fn sample_input(&self, rng: &mut Rng) -> Self::Input;

    /// Draws a problem to learn from.
    fn sample_exercise(&self, rng: &mut Rng) -> Self::Input {
        self.sample_input(rng)
    }

    /// Whether training must never set this problem.
    fn is_held_out(&self, input: &Self::Input) -> bool;

    /// The tokens that state the problem.
    fn prompt(&self, input: &Self::Input) -> Vec<u32>;

    /// Who goes on from `row`, which holds at least the prompt.
    fn turn(&self, row: &[u32]) -> Turn;

    /// The verifier's next question. It is asked only on [`Turn::Verifier`].
    fn question(&self, rng: &mut Rng) -> u32;

    /// A whole row in which the honest prover answers random questions.
    fn honest_transcript(&self, input: &Self::Input, rng: &mut Rng) -> Vec<u32>;

    /// Whether Transcript Learning predicts the token that follows `before` in an honest row.
    fn is_target(&self, prompt_length: usize, before: &[u32]) -> bool {
        before.len() >= prompt_length && self.turn(before) == Turn::Prover
    }

    /// Strips the annotations from a finished row.
    fn extract(&self, row: &[u32]) -> Self::Exchange;

    /// The verifier's decision.
    fn verify(&self, input: &Self::Input, exchange: &Self::Exchange) -> bool;

    /// Whether the answer is the true one, proved or not. Only scores use this.
    fn is_correct(&self, input: &Self::Input, exchange: &Self::Exchange) -> bool;
}

/// The finished rows in which `network` plays the prover on each input, greedily or at a
/// temperature, and the number of tokens that it read. A question is drawn only once the message
/// before it is written.
pub async fn play<S: ProofSystem>(
    system: &S,
    network: &Gpt,
    inputs: &[S::Input],
    temperature: Option<f32>,
    rng: &mut Rng,
) -> Result<(Vec<Vec<u32>>, u64)> {
    let mut rows: Vec<Vec<u32>> = inputs.iter().map(|input| system.prompt(input)).collect();
    let goes_on = |row: &[u32]| system.turn(row) == Turn::Prover && row.len() <= network.context();
    // Each unfinished row, after its sequence in the decoder. Rows share one until they differ,
    // which makes many attempts at one input little dearer than one.
    let mut live: Vec<(u32, usize)> =
        (0..rows.len()).filter(|&row| goes_on(&rows[row])).map(|row| (0, row)).collect();
    let (mut decoder, mut fed, mut tokens_read) = (network.decoder(), 0, 0);
    // Rows advance in step, as far as the shortest has got: a longer one is still being read.
    while let Some(shortest) = live.iter().map(|&(_, row)| rows[row].len()).min() {
        let key = |&(sequence, row): &(u32, usize)| (sequence, &rows[row][fed..shortest]);
        live.sort_by_key(key);
        let branches: Vec<&[(u32, usize)]> = live.chunk_by(|a, b| key(a) == key(b)).collect();
        let parents: Vec<u32> = branches.iter().map(|branch| branch[0].0).collect();
        let unread: Vec<u32> =
            branches.iter().flat_map(|branch| key(&branch[0]).1).copied().collect();
        decoder.caches().iter_mut().for_each(|cache| cache.select(&parents));
        let logits = download(decoder.feed(&unread, branches.len())).await?;
        (fed, tokens_read) = (shortest, tokens_read + unread.len() as u64);

        let mut unfinished = Vec::with_capacity(live.len());
        for ((sequence, branch), logits) in
            (0..).zip(branches).zip(logits.chunks(system.vocabulary()))
        {
            let chances = temperature.map(|temperature| probabilities(logits, temperature));
            for &(_, index) in branch {
                let row = &mut rows[index];
                if row.len() == fed {
                    row.push(match &chances {
                        Some(chances) => draw_token(chances, rng),
                        None => choose_token(logits, None),
                    });
                    while system.turn(row) == Turn::Verifier {
                        row.push(system.question(rng));
                    }
                }
                unfinished.extend(goes_on(row).then_some((sequence, index)));
            }
        }
        live = unfinished;
    }
    Ok((rows, tokens_read))
}

/// How a model is put to the test: one attempt at each input, judged by the verifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "ShelfTrial")]
pub struct Trial {
    /// How many inputs are drawn.
    pub inputs: u32,
    /// Whether only inputs that training never sets are kept. Otherwise a draw may repeat one.
    pub held_out: bool,
    /// Whether tokens are drawn at temperature 1, as in the paper, or greedily.
    pub sampled: bool,
    /// Seeds the inputs, the sampling and the verifier.
    pub seed: u32,
}

impl Trial {
    /// The same trial on fresh and on held-out inputs, sampled and greedy.
    pub fn variants(self) -> [Self; 4] {
        [(false, true), (false, false), (true, true), (true, false)]
            .map(|(held_out, sampled)| Self { held_out, sampled, ..self })
    }

    /// The inputs of one batch, and the generator for playing them.
    pub fn draw<S: ProofSystem>(self, system: &S, stream: u32) -> (Vec<S::Input>, Rng) {
        let mut rng = seeded(self.seed.into(), stream.into());
        let is_wanted = |input: &S::Input| !self.held_out || system.is_held_out(input);
        let inputs =
            (0..self.inputs).map(|_| draw_until(|| system.sample_input(&mut rng), is_wanted));
        (inputs.collect(), rng)
    }
}

/// Answers and verdicts so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The answers that were true.
    pub correct: Count,
    /// The answers that the verifier accepted.
    pub accepted: Count,
}

/// The paper's two measures, with 95% intervals.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "ShelfScore")]
pub struct Score {
    /// How often the answer is true.
    pub correctness: Rate,
    /// How often the verifier accepts.
    pub verifiability: Rate,
}

impl Tally {
    /// Adds one attempt.
    pub fn record(&mut self, is_correct: bool, is_accepted: bool) {
        self.correct.record(is_correct);
        self.accepted.record(is_accepted);
    }

    /// Adds the attempts of another tally.
    pub fn add(&mut self, other: Self) {
        for (sum, part) in
            [(&mut self.correct, other.correct), (&mut self.accepted, other.accepted)]
        {
            sum.successes += part.successes;
            sum.trials += part.trials;
        }
    }

    /// The rates.
    pub fn score(self) -> Score {
        Score { correctness: self.correct.rate(), verifiability: self.accepted.rate() }
    }
}

pub(super) async fn tally<S: ProofSystem>(
    system: &S,
    network: &Gpt,
    trial: Trial,
    stream: u32,
) -> Result<Tally> {
    let (inputs, mut rng) = trial.draw(system, stream);
    let (rows, _) = play(system, network, &inputs, trial.sampled.then_some(1.0), &mut rng).await?;
    let mut tally = Tally::default();
    for (input, row) in inputs.iter().zip(rows) {
        let exchange = system.extract(&row);
        tally.record(system.is_correct(input, &exchange), system.verify(input, &exchange));
    }
    Ok(tally)
}

/// The first of `draw`'s results that passes `test`.
pub(super) fn draw_until<T>(mut draw: impl FnMut() -> T, test: impl Fn(&T) -> bool) -> T {
    loop {
        let drawn = draw();
        if test(&drawn) {
            return drawn;
        }
    }
}
