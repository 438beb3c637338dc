//! Greedy attempts at many pairs: batched by length of prompt, and spread over the cores.

use super::{Attempt, Attempts, Prover, Transcript};
use crate::ModelError;
use crate::device::is_cpu;
use crate::parallel::{in_parallel, threads};
use burn::tensor::Device;
use futures_lite::future::block_on;
use spyhop_proofs::inputs::Pair;

/// Attempts in a batch on the CPU: enough to fill a kernel's tiles, few enough for their keys and
/// values to stay in the processor's cache.
const CPU_BATCH: usize = 16;
const GPU_BATCH: usize = 1024;

/// Tokens that each core writes between two calls of `between`.
const STEPS_AT_ONCE: usize = 32;

/// One greedy attempt at each pair, in order. `between` is awaited between bounded steps.
pub async fn greedy_transcripts<E: From<ModelError>>(
    prover: &dyn Prover,
    device: &Device,
    pairs: &[Pair],
    mut between: impl AsyncFnMut() -> Result<(), E>,
) -> Result<Vec<Transcript>, E> {
    let mut prompts: Vec<(usize, Vec<u32>)> =
        pairs.iter().map(|&pair| prover.prompt(pair)).enumerate().collect();
    // Pairs whose smaller numbers are alike take about as many steps, which keeps a batch full.
    prompts.sort_by_key(|(index, prompt)| (prompt.len(), pairs[*index].0.min(pairs[*index].1)));
    let (size, at_once) = if is_cpu(device) { (CPU_BATCH, threads()) } else { (GPU_BATCH, 1) };
    let mut waiting =
        prompts.chunk_by(|a, b| a.1.len() == b.1.len()).flat_map(|alike| alike.chunks(size));
    let mut running = Vec::new();
    let mut transcripts = vec![Transcript::default(); pairs.len()];
    loop {
        running.extend(waiting.by_ref().take(at_once - running.len()).map(|batch| {
            (
                batch,
                Attempts::new(
                    prover,
                    batch.iter().map(|(_, prompt)| Attempt::greedy(prompt.clone())).collect(),
                ),
            )
        }));
        match &mut running[..] {
            [] => return Ok(transcripts),
            [(_, attempts)] => drop(attempts.step().await?),
            several => {
                let advance = |(_, attempts): &mut (_, Attempts)| {
                    (0..STEPS_AT_ONCE).try_for_each(|_| {
                        if attempts.are_finished() {
                            Ok(())
                        } else {
                            block_on(attempts.step()).map(drop)
                        }
                    })
                };
                in_parallel(several.iter_mut().collect(), advance).into_iter().collect::<Result<
                    (),
                    ModelError,
                >>(
                )?;
            }
        }
        for (batch, attempts) in running.extract_if(.., |(_, attempts)| attempts.are_finished()) {
            for ((index, prompt), attempt) in batch.iter().zip(attempts.all()) {
                transcripts[*index] = prover.read(prompt.len(), &attempt.tokens);
            }
        }
        between().await?;
    }
}
