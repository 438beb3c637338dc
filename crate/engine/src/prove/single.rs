//! One proof, and one verification.

use super::ModelChoice;
use crate::device::backend_name;
use crate::{JobError, Result, Run, within};
use serde::{Deserialize, Serialize};
use spyhop_models::prover::{Attempt, Attempts, Line};
use spyhop_proofs::bezout::{Check, Claim, Input, Integer, Verdict, examine};
use spyhop_proofs::random::seeded;
use ts_rs::TS;

/// The most attempts at one pair.
const MAX_ATTEMPTS: u32 = 1000;

/// Retries must sample, since a greedy attempt would only repeat itself.
const RETRY_TEMPERATURE: f32 = 1.0;

/// Asks a model for the greatest common divisor of two numbers, with a proof.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct ProveRequest {
    /// The first number.
    pub a: Integer,
    /// The second number.
    pub b: Integer,
    /// The default model if absent.
    pub model: Option<ModelChoice>,
    /// From 0, which is greedy and the default, to 10.
    pub temperature: Option<f32>,
    /// Seeds the sampling. If absent, one is drawn and reported.
    pub seed: Option<u64>,
    /// Tries again until accepted, at most this often. Such a result is no measure of the model.
    pub attempts: Option<u32>,
    /// Tokens that follow the prompt in place of the model's own; it goes on from there.
    pub forced: Option<Vec<u32>>,
}

/// A model's attempt and the verifier's decision. Unless `verdict` is `accept`, `gcd` is no answer.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Proof {
    /// The first number.
    pub a: u64,
    /// The second number.
    pub b: u64,
    /// The model's claim, or null if it wrote none.
    pub gcd: Option<Integer>,
    /// The coefficient of a, or null if the proof is malformed.
    pub u: Option<Integer>,
    /// The coefficient of b, likewise.
    pub v: Option<Integer>,
    /// Acceptance, or the first check that failed.
    pub verdict: Verdict,
    /// The verifier's checks, up to the first that failed.
    pub checks: Vec<Check>,
    /// The model's working.
    pub lines: Vec<Line>,
    /// The prompt, then all that the model wrote.
    pub tokens: Vec<u32>,
    /// How many of the tokens are the prompt.
    pub prompt_length: usize,
    /// How many attempts were made. This is the last.
    pub attempts: u32,
    /// The seed, if anything was sampled.
    pub seed: Option<u64>,
    /// The model's name.
    pub model: String,
    /// `cpu` or `gpu`.
    pub backend: &'static str,
    /// The time that the model took, without loading.
    pub milliseconds: f64,
}

/// Runs the model, sending its working so far as progress, and then the verifier.
pub async fn prove(request: ProveRequest, run: Run<Vec<Line>>) -> Result<Proof> {
    let input = Input::new(request.a.clone(), request.b.clone())?;
    let temperature = within("the temperature", request.temperature.unwrap_or(0.0), 0.0..=10.0)?;
    let most_attempts =
        within("the number of attempts", request.attempts.unwrap_or(1), 1..=MAX_ATTEMPTS)?;
    let model = request.model.unwrap_or_default().load(&run).await?;
    let (prover, (a, b)) = (model.prover.as_ref(), model.admit(&request.a, &request.b)?);
    let forced = request.forced.unwrap_or_default();
    if let Some(token) = forced.iter().find(|&&token| token as usize >= prover.vocabulary()) {
        return Err(JobError::input(format!("this model has no token {token}")));
    }

    let (prompt, seed, started_ms) =
        (prover.prompt((a, b)), run.seed(request.seed), run.elapsed_ms());
    let mut made = 0;
    loop {
        let temperature =
            if temperature == 0.0 && made > 0 { RETRY_TEMPERATURE } else { temperature };
        let sampling = (temperature > 0.0).then(|| (temperature, seeded(seed, made.into())));
        let mut attempts = Attempts::new(
            prover,
            vec![Attempt { tokens: prompt.clone(), forced: forced.clone(), sampling }],
        );
        while !attempts.are_finished() {
            attempts.step().await?;
            run.tick(|| prover.read(prompt.len(), &attempts.all()[0].tokens).lines).await?;
        }
        made += 1;
        let tokens = &attempts.all()[0].tokens;
        let transcript = prover.read(prompt.len(), tokens);
        let Examination { verdict, checks } = Examination::of(&input, transcript.claim.as_ref());
        if verdict == Verdict::Accept || made == most_attempts {
            let (u, v) = transcript.claim.map(|claim| (claim.u, claim.v)).unzip();
            return Ok(Proof {
                a,
                b,
                gcd: transcript.gcd,
                u,
                v,
                verdict,
                checks,
                lines: transcript.lines,
                tokens: tokens.clone(),
                prompt_length: prompt.len(),
                attempts: made,
                seed: (temperature > 0.0).then_some(seed),
                model: model.name.clone(),
                backend: backend_name(&model.device),
                milliseconds: run.elapsed_ms() - started_ms,
            });
        }
    }
}

/// Anyone's claim that `gcd` is the greatest common divisor, because u·a + v·b = gcd.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the type explains its fields")]
pub struct VerifyRequest {
    pub a: Integer,
    pub b: Integer,
    pub gcd: Integer,
    pub u: Integer,
    pub v: Integer,
}

/// The verifier's decision with its reasons.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Examination {
    /// Acceptance, or the first check that failed.
    pub verdict: Verdict,
    /// The checks, up to the first that failed.
    pub checks: Vec<Check>,
}

impl Examination {
    fn of(input: &Input, claim: Option<&Claim>) -> Self {
        let mut checks = Vec::new();
        Self { verdict: examine(input, claim, |check| checks.push(check)), checks }
    }
}

/// Runs the verifier alone.
pub async fn verify(request: VerifyRequest, _: Run<()>) -> Result<Examination> {
    let VerifyRequest { a, b, gcd, u, v } = request;
    Ok(Examination::of(&Input::new(a, b)?, Some(&Claim { gcd, u, v })))
}
