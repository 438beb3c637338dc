//! The honest transcript that a format teaches, and how well a model predicts it.

use crate::device::Workload;
use crate::prove::ModelChoice;
use crate::{Bytes, JobError, Result, Run, within};
use serde::{Deserialize, Serialize};
use spyhop_models::device::download;
use spyhop_models::paper::{Encoding, GcdSystem, PaperConfig, ProofSystem, Task};
use spyhop_models::prover::{TokenMeaning, probabilities};
use ts_rs::TS;

/// Asks how one pair is taught.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct TranscriptRequest {
    /// The first input.
    pub a: u64,
    /// The second input.
    pub b: u64,
    /// The format and the base.
    pub encoding: Encoding,
    /// A model of that format, to predict each token from those before.
    pub model: Option<ModelChoice>,
}

/// A row of Transcript Learning.
#[derive(Clone, Debug, Serialize, TS)]
pub struct HonestTranscript {
    /// Each field's name and value.
    pub fields: Vec<(String, i64)>,
    /// The tokens' ids.
    pub tokens: Vec<u32>,
    /// The tokens in words.
    pub meanings: Vec<TokenMeaning>,
    /// Which of them the loss counts.
    pub targets: Vec<bool>,
    /// How many of them are the prompt.
    pub prompt_length: usize,
    /// The number of different tokens.
    pub vocabulary: usize,
    /// The model's logits after each token but the last, as floats [tokens − 1, vocabulary].
    pub logits: Option<Bytes>,
    /// Their mean cross-entropy on the targets.
    pub loss: Option<f32>,
}

/// Writes the honest prover's transcript. No model's proof comes from here.
pub async fn transcript(request: TranscriptRequest, run: Run<()>) -> Result<HonestTranscript> {
    let TranscriptRequest { a, b, encoding, model } = request;
    let system = GcdSystem { encoding, max_input: *GcdSystem::MAX_INPUTS.end() };
    system.check()?;
    let pair = (within("a", a, 1..=system.max_input)?, within("b", b, 1..=system.max_input)?);
    let values = encoding.format.honest_values(pair);
    let (tokens, prompt_length) = (encoding.write(&values), system.prompt(&pair).len());
    let targets: Vec<bool> =
        (0..tokens.len()).map(|end| system.is_target(prompt_length, &tokens[..end])).collect();

    let (mut logits, mut loss) = (None, None);
    if let Some(model) = model {
        let device = run.device(Workload::Light).await?;
        let (config, network) = PaperConfig::load(&model.read(&run).await?, &device)?;
        if !matches!(config.task, Task::Gcd(theirs) if theirs.encoding == encoding) {
            return Err(JobError::input(format!("{} writes another format or base", model.name())));
        }
        let count =
            within("the tokens that the model reads", tokens.len() - 1, 1..=config.context)?;
        let all = download(network.logits(&tokens[..count], 1, 0)).await?;
        let rows = all.chunks(system.vocabulary()).zip(&tokens[1..]).zip(&targets[1..]);
        let losses: Vec<f32> = rows
            .filter(|&(_, &is_target)| is_target)
            .map(|((row, &token), _)| -probabilities(row, 1.0)[token as usize].ln())
            .collect();
        loss = Some(losses.iter().sum::<f32>() / losses.len() as f32);
        logits = Some(Bytes::from_floats(&all));
    }
    Ok(HonestTranscript {
        fields: (0..)
            .map(|field| encoding.format.field_name(field))
            .take(values.len())
            .zip(values)
            .collect(),
        meanings: tokens.iter().map(|&token| encoding.describe(token)).collect(),
        vocabulary: system.vocabulary(),
        tokens,
        targets,
        prompt_length,
        logits,
        loss,
    })
}
