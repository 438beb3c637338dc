//! How long the model takes on this device: measured, or estimated from a short rehearsal.

use super::published::Listener;
use super::{Published, WhamChoice, WhamProgress};
use crate::codas::CodaRequest;
use crate::{Context, Result, Run, within};
use serde::{Deserialize, Serialize};
use spyhop_models::masked::Tokens;
use spyhop_models::wham::{Meter, Phase};
use ts_rs::TS;

/// How long a request for codas would take.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "WhamEstimate")]
pub struct Estimate {
    /// In seconds, once the model is loaded.
    pub seconds: f64,
}

/// The seconds that `work` takes, and its result.
async fn timed<T>(
    context: &Context,
    work: impl Future<Output = spyhop_models::Result<T>>,
) -> Result<(f64, T)> {
    let started_ms = context.elapsed_ms();
    let result = work.await?;
    Ok(((context.elapsed_ms() - started_ms) / 1000.0, result))
}

impl Published {
    /// Seconds a multiply-add, for the transformers and for the codec. The first call rehearses.
    async fn paces(&self, run: &Run<WhamProgress>) -> Result<[f64; 2]> {
        if let Some(&paces) = self.paces.get() {
            return Ok(paces);
        }
        let (watch, mut paces) = (|progress| run.send(progress), [0.0; 2]);
        let listener = Listener::new(run, &watch);
        let meter = Meter::new(&listener, u64::MAX);
        meter.enter(Phase::WarmingUp);
        // A GPU's first run compiles its shaders, and it needs more work to reach its pace.
        let (runs, frames) = if self.backend == "gpu" { (2, 48) } else { (1, 16) };
        for (pace, (phase, frames)) in
            paces.iter_mut().zip([(Phase::Coarse, 128), (Phase::Decoding, frames)])
        {
            for _ in 0..runs {
                let (seconds, cost) =
                    timed(run, self.model.rehearse(phase, frames, &meter)).await?;
                *pace = seconds / cost as f64;
            }
        }
        Ok(*self.paces.get_or_init(|| paces))
    }
}

/// Estimates the time that [`coda`](crate::codas::coda) would take over the same request.
pub async fn estimate(mut request: CodaRequest, run: Run<WhamProgress>) -> Result<Estimate> {
    let (duration_s, steps) = request.extent(&run)?;
    let files = request.model.unwrap_or_default();
    let choice = request.wham.unwrap_or(WhamChoice { files, ..WhamChoice::default() });
    let published = choice.load(&run, |progress| run.send(progress)).await?;
    let ([transformers, codec], model) = (published.paces(&run).await?, &published.model);
    let cost = model.cost(model.codec.shape().frames(duration_s), steps as usize);
    let count = f64::from(request.count.unwrap_or(1));
    // Showing a recording takes it through the codec once more.
    let extra = f64::from(request.show == Some(true) && request.file.is_some());
    let seconds = count * transformers * cost.transformers as f64
        + (count + extra) * codec * cost.codec as f64;
    Ok(Estimate { seconds })
}

/// Asks for the model's parts to be timed.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields, rename = "WhamTimeRequest")]
pub struct TimeRequest {
    /// The model.
    pub wham: WhamChoice,
    /// How often each part runs; by default three times.
    pub runs: Option<u32>,
}

/// The seconds of each run of each part, with the read from the device.
#[derive(Clone, Debug, Default, Serialize, TS)]
#[ts(rename = "WhamTimings")]
pub struct Timings {
    /// One pass of the coarse network over 2 s of audio.
    pub coarse: Vec<f64>,
    /// One pass of the coarse-to-fine network over its chunk of 3 s.
    pub fine: Vec<f64>,
    /// Decoding 0.5 s.
    pub decode: Vec<f64>,
    /// Encoding 0.5 s.
    pub encode: Vec<f64>,
}

/// Times one pass of each network, and the codec in both directions.
pub async fn time(request: TimeRequest, run: Run<WhamProgress>) -> Result<Timings> {
    let runs = within("runs", request.runs.unwrap_or(3), 1..=100)?;
    let published = request.wham.load(&run, |progress| run.send(progress)).await?;
    let (model, listener) = (&published.model, Listener::new(&run, &drop));
    let (shape, meter) = (model.codec.shape(), Meter::new(&listener, u64::MAX));
    let grid = |rows, seconds| {
        Tokens::from_fn(rows, shape.frames(seconds), |row, at| {
            ((row * 131 + at * 17) % shape.codebook_size) as u16
        })
    };
    let mut timings = Timings::default();
    for _ in 0..runs {
        for (times, network, seconds) in
            [(&mut timings.coarse, &model.coarse, 2.0), (&mut timings.fine, &model.fine, 3.0)]
        {
            times.push(timed(&run, network.logits(&grid(network.shape().rows, seconds))).await?.0);
            run.breathe().await?;
        }
        let (seconds, samples) =
            timed(&run, model.codec.decode(&grid(shape.n_codebooks, 0.5), &meter)).await?;
        timings.decode.push(seconds);
        timings.encode.push(timed(&run, model.codec.encode(&samples, &meter)).await?.0);
    }
    Ok(timings)
}
