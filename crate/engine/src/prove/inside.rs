//! A look inside: what the model expected at each token, and what it attended to at one.

use super::ModelChoice;
use crate::{JobError, Result, Run};
use serde::{Deserialize, Serialize};
use spyhop_models::device::download;
use spyhop_models::prover::{Attempt, Attempts, TokenMeaning, probabilities};
use spyhop_proofs::bezout::Integer;
use ts_rs::TS;

/// How many of the likeliest tokens are listed at the focus.
const CANDIDATES: usize = 8;

/// Replays what a model wrote.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct InsideRequest {
    /// The first number.
    pub a: Integer,
    /// The second number.
    pub b: Integer,
    /// The default model if absent.
    pub model: Option<ModelChoice>,
    /// The tokens after the prompt.
    pub written: Vec<u32>,
    /// The position, counting the prompt, of the token to look at closely.
    pub focus: Option<usize>,
}

/// A token with the probability that the model gave it, at temperature 1.
#[derive(Clone, Debug, Serialize, TS)]
pub struct SeenToken {
    /// Its number.
    pub token: u32,
    /// What it means there.
    pub meaning: TokenMeaning,
    /// Null in the prompt.
    pub probability: Option<f32>,
}

/// The model's state as it wrote.
#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Inside {
    /// Every token, the prompt's included.
    pub tokens: Vec<SeenToken>,
    /// The likeliest tokens at the focus, best first.
    pub candidates: Vec<SeenToken>,
    /// [layers, heads, positions before the focus]: the attention paid in choosing that token.
    pub attention: Vec<Vec<Vec<f32>>>,
}

/// Feeds the tokens to the model again, and records what it makes of them.
pub async fn inside(request: InsideRequest, run: Run<()>) -> Result<Inside> {
    let model = request.model.unwrap_or_default().load(&run).await?;
    let prover = model.prover.as_ref();
    if request.written.iter().any(|&token| token as usize >= prover.vocabulary()) {
        return Err(JobError::input("these tokens are not this model's"));
    }
    let prompt = prover.prompt(model.admit(&request.a, &request.b)?);
    let seen = |position, token, probability| SeenToken {
        token,
        meaning: prover.describe(prompt.len(), position, token),
        probability,
    };
    let mut inside = Inside::default();
    inside
        .tokens
        .extend(prompt.iter().enumerate().map(|(position, &token)| seen(position, token, None)));

    let mut attempts = Attempts::new(
        prover,
        vec![Attempt { forced: request.written, ..Attempt::greedy(prompt.clone()) }],
    );
    while !attempts.are_finished() {
        let position = inside.tokens.len();
        let is_focus = request.focus == Some(position);
        if is_focus {
            attempts.decoder().caches().iter_mut().for_each(|cache| cache.watch());
        }
        let chances = probabilities(&attempts.step().await?, 1.0);
        let token = attempts.all()[0].tokens[position];
        inside.tokens.push(seen(position, token, Some(chances[token as usize])));
        if is_focus {
            let mut ranked: Vec<(u32, f32)> = (0..).zip(chances).collect();
            ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
            inside.candidates = ranked
                .into_iter()
                .take(CANDIDATES)
                .map(|(token, chance)| seen(position, token, Some(chance)))
                .collect();
            inside.attention = attention(&mut attempts, position).await?;
        }
        run.breathe().await?;
    }
    Ok(inside)
}

/// The last token's attention in each layer and head, by position instead of by cache slot.
async fn attention(attempts: &mut Attempts<'_>, positions: usize) -> Result<Vec<Vec<Vec<f32>>>> {
    let decoder = attempts.decoder();
    let watched: Vec<_> =
        decoder.caches().iter_mut().filter_map(|cache| cache.take_weights()).collect();
    let mut layers = Vec::new();
    for weights in watched {
        let [_, _, queries, slots] = weights.dims();
        let weights = download(weights.narrow(2, queries - 1, 1)).await?;
        let by_position = |head: &[f32]| {
            let mut paid = vec![0.0; positions];
            for (slot, &weight) in head.iter().enumerate() {
                paid[decoder.position_in(slot)] = weight;
            }
            paid
        };
        layers.push(weights.chunks(slots).map(by_position).collect());
    }
    Ok(layers)
}
