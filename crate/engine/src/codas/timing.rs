//! WhAM-mini's passes on fixed grids, for the benchmark.

use super::{Family, Voice};
use crate::{Bytes, Result, Run, within};
use serde::{Deserialize, Serialize};
use spyhop_models::masked::Tokens;
use spyhop_models::mini::MOST_CLICKS;
use ts_rs::TS;

/// How often each of the shipped WhAM-mini's networks is to run.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct PassesRequest {
    /// Passes of the rhythm network, over its whole canvas.
    pub rhythm: u32,
    /// Passes of the sound network, over the 6 positions of a five-click coda.
    pub sound: u32,
}

/// What one network read and wrote in its last pass, for another runtime to be checked against.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Pass {
    /// The codec's vectors [positions, rows, channels], as floats.
    pub input: Bytes,
    /// The logits, as floats.
    pub output: Bytes,
}

/// Runs the rhythm network, then the sound network, reading every pass back as decoding does.
pub async fn passes(request: PassesRequest, run: Run<()>) -> Result<Vec<Pass>> {
    let voice = Voice::load(&[], &run).await?;
    let Family::Mini(mini) = &voice.family else { unreachable!("no files mean WhAM-mini") };
    let work = [(request.rhythm, 1 + MOST_CLICKS), (request.sound, 6)];
    let mut passes = Vec::new();
    for (network, (count, positions)) in mini.networks().into_iter().zip(work) {
        let grid = Tokens::pattern(network.shape().rows, positions, network.shape().vocabulary);
        let mut logits = Vec::new();
        for _ in 0..within("the number of passes", count, 0..=10_000)? {
            logits = network.logits(&grid).await?;
            run.breathe().await?;
        }
        let [input, output] = [network.read(&[grid]).0, logits].map(|it| Bytes::from_floats(&it));
        passes.push(Pass { input, output });
    }
    Ok(passes)
}
