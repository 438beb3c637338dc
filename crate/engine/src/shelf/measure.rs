//! Correctness and Verifiability of anything on the shelf, on the same draws.

use crate::device::Workload;
use crate::prove::{Model, ModelChoice};
use crate::{Context, Result, Run, within};
use serde::Deserialize;
use spyhop_models::paper::{GcdSystem, KIND, PaperConfig, Score, Tally, Task, Trial};
use spyhop_models::prover::{Attempt, Attempts, Transcript};
use spyhop_proofs::bezout::{Claim, Input, Integer, Verdict, verify};
use spyhop_proofs::euclid::Yardstick;
use spyhop_proofs::inputs::{Inputs, Pair, true_gcd};
use spyhop_proofs::random::{Rng, seeded};
use ts_rs::TS;

/// Inputs between two progress events.
const CHUNK: u32 = 250;

/// Sampled attempts that advance together.
const SAMPLED_BATCH: usize = 32;

/// What is measured.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    /// A trained model.
    Model(ModelChoice),
    /// A prover that needs no learning.
    Yardstick(Yardstick),
}

/// One attempt at each of some log-uniform pairs, or of some uniform polynomials.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct MeasureRequest {
    /// Who attempts them.
    pub subject: Subject,
    /// The largest number. If absent, the paper's 10,000, or the model's limit if that is lower.
    pub max: Option<u64>,
    /// Which inputs, and how tokens are chosen.
    pub trial: Trial,
}

/// Scores a prover. Progress is the score so far.
pub async fn measure(request: MeasureRequest, run: Run<Score>) -> Result<Score> {
    let MeasureRequest { subject, max, trial } = request;
    within("the number of inputs", trial.inputs, 1..=100_000_000)?;
    let range = |limit: u64| {
        let max = max.unwrap_or(limit.min(Inputs::PAPER.max));
        within("the largest number", max, *GcdSystem::MAX_INPUTS.start()..=limit)
            .map(GcdSystem::up_to)
    };
    let choice = match subject {
        Subject::Model(choice) => choice,
        Subject::Yardstick(yardstick) => {
            let system = range(*GcdSystem::MAX_INPUTS.end())?;
            return in_chunks(trial, &run, async |trial, stream| {
                let pairs = trial.draw(&system, stream).0;
                let claims = pairs.iter().map(|&pair| yardstick.claim(pair));
                judge(&pairs, claims.map(|claim| (Some(claim.gcd.clone()), Some(claim))))
            })
            .await;
        }
    };
    let file = choice.read(&run).await?;
    if let Ok(PaperConfig { task: task @ Task::Sumcheck(_), .. }) = file.config(KIND) {
        let (_, network) = PaperConfig::load(&file, &run.device(Workload::Light).await?)?;
        return in_chunks(trial, &run, async |trial, stream| {
            Ok(task.tally(&network, trial, stream).await?)
        })
        .await;
    }
    drop(file);
    let model = choice.load(&run).await?;
    let system = range(model.prover.max_input())?;
    in_chunks(trial, &run, async |trial, stream| {
        let (mut pairs, mut rng) = trial.draw(&system, stream);
        let transcripts = if trial.sampled {
            sample_all(&model, &mut pairs, &mut rng, &run).await?
        } else {
            model.attempt_all(&pairs, &run).await?
        };
        judge(&pairs, transcripts.into_iter().map(|transcript| (transcript.gcd, transcript.claim)))
    })
    .await
}

async fn in_chunks(
    trial: Trial,
    run: &Run<Score>,
    tally: impl AsyncFn(Trial, u32) -> Result<Tally>,
) -> Result<Score> {
    let mut total = Tally::default();
    for stream in 0..trial.inputs.div_ceil(CHUNK) {
        let inputs = CHUNK.min(trial.inputs - stream * CHUNK);
        total.add(tally(Trial { inputs, ..trial }, stream).await?);
        run.breathe().await?;
        run.send(total.score());
    }
    Ok(total.score())
}

fn judge(
    pairs: &[Pair],
    answers: impl Iterator<Item = (Option<Integer>, Option<Claim>)>,
) -> Result<Tally> {
    let mut tally = Tally::default();
    for (&(a, b), (gcd, claim)) in pairs.iter().zip(answers) {
        let is_accepted = verify(&Input::new(a, b)?, claim.as_ref()) == Verdict::Accept;
        tally.record(gcd == Some(true_gcd((a, b)).into()), is_accepted);
    }
    Ok(tally)
}

/// One attempt at temperature 1 at each pair. The pairs are sorted into the order of the results.
async fn sample_all(
    model: &Model,
    pairs: &mut [Pair],
    rng: &mut Rng,
    context: &Context,
) -> Result<Vec<Transcript>> {
    let prover = model.prover.as_ref();
    pairs.sort_by_cached_key(|&pair| (prover.prompt(pair).len(), pair.0.min(pair.1)));
    let prompts: Vec<Vec<u32>> = pairs.iter().map(|&pair| prover.prompt(pair)).collect();
    let mut transcripts = Vec::new();
    for batch in
        prompts.chunk_by(|a, b| a.len() == b.len()).flat_map(|alike| alike.chunks(SAMPLED_BATCH))
    {
        let attempt = |prompt: &Vec<u32>| Attempt {
            sampling: Some((1.0, seeded(rand::RngExt::random(rng), 0))),
            ..Attempt::greedy(prompt.clone())
        };
        let mut attempts = Attempts::new(prover, batch.iter().map(attempt).collect());
        while !attempts.are_finished() {
            attempts.step().await?;
            context.breathe().await?;
        }
        transcripts.extend(
            attempts.all().iter().map(|attempt| prover.read(batch[0].len(), &attempt.tokens)),
        );
    }
    Ok(transcripts)
}
