//! WhAM-mini's passes on fixed grids, for the benchmark.

use super::{Family, Voice};
use crate::{Bytes, Result, Run, within};
use serde::{Deserialize, Serialize};
use spyhop_models::device::download;
use spyhop_models::masked::{Mask, Network, Tokens, masked_share};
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
    /// Whether to report each network's last pass.
    pub reveal: bool,
}

/// What one network read and wrote in its last pass, for another runtime to be checked against.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Pass {
    /// The codec's vectors [positions, rows, channels], as floats.
    pub input: Bytes,
    /// The logits, as floats.
    pub output: Bytes,
    /// For each cell of the logits, whether it was masked. Only those were asked for.
    pub masked: Vec<bool>,
}

/// Runs the rhythm network, then the sound network, reading every pass back as decoding does.
pub async fn passes(request: PassesRequest, run: Run<()>) -> Result<Vec<Pass>> {
    let voice = Voice::load(&[], &run).await?;
    let Family::Mini(mini) = &voice.family else { unreachable!("no files mean WhAM-mini") };
    let work = [(request.rhythm, 1 + MOST_CLICKS), (request.sound, 6)];
    let mut passes = Vec::new();
    for (network, (count, positions)) in mini.networks().into_iter().zip(work) {
        for pass in 0..within("the number of passes", count, 0..=10_000)? {
            let grid = partly_decoded(network, positions, pass as f32 / count as f32);
            let logits = network.masked_logits(&grid).await?;
            if request.reveal && pass + 1 == count {
                passes.push(Pass {
                    input: Bytes::from_floats(
                        &download(network.vectors(std::slice::from_ref(&grid))).await?,
                    ),
                    output: Bytes::from_floats(&logits),
                    masked: network.masked_cells(&grid),
                });
            }
            run.breathe().await?;
        }
    }
    Ok(passes)
}

/// A grid at `progress` from 0 to 1 through its decoding, which began with every cell masked.
fn partly_decoded(network: &Network, positions: usize, progress: f32) -> Tokens {
    /// A prime that divides neither network's count of cells, to scatter them.
    const STRIDE: usize = 29;
    let shape = network.shape();
    let cells = shape.predicted() * positions;
    let masked = (masked_share(progress) * cells as f32).ceil() as usize;
    let is_masked = |row: usize, position| {
        row >= shape.conditioning && (row * positions + position) * STRIDE % cells < masked
    };
    Tokens::pattern(shape.rows, positions, shape.vocabulary)
        .masked(&Mask::from_fn(shape.rows, positions, is_masked))
}
