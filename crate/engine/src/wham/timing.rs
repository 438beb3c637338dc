//! How long the model takes on this device: measured, or estimated from a short rehearsal.

use super::published::Listener;
use super::{Published, WhamChoice, WhamProgress};
use crate::codas::LONGEST_S;
use crate::{Context, Result, Run, within};
use serde::{Deserialize, Serialize};
use spyhop_models::masked::Tokens;
use spyhop_models::wham::{Meter, Phase};
use ts_rs::TS;

/// Asks how long a generation would take.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields, rename = "WhamEstimateRequest")]
pub struct EstimateRequest {
    /// The model.
    pub wham: WhamChoice,
    /// The prompt's length in seconds; by default 2.
    pub duration_s: Option<f64>,
    /// The preset, which gives the number of steps.
    pub preset: Option<String>,
    /// Another number of steps.
    pub num_steps: Option<u32>,
}

/// The time of one generation.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "WhamEstimate")]
pub struct Estimate {
    /// In seconds.
    pub seconds: f64,
    /// The steps that this is for.
    pub num_steps: u32,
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
    /// The seconds that one generation would take. The first call rehearses for a few seconds.
    pub async fn estimate(
        &self,
        duration_s: f64,
        steps: u32,
        context: &Context,
        watch: &dyn Fn(WhamProgress),
    ) -> Result<f64> {
        if self.paces.get().is_none() {
            let (listener, mut paces) = (Listener::new(context, watch), [0.0; 2]);
            let meter = Meter::new(&listener, u64::MAX);
            meter.enter(Phase::WarmingUp);
            // A GPU's first run compiles its shaders, and it needs more work to reach its pace.
            let (runs, frames) = if self.backend == "gpu" { (2, 48) } else { (1, 16) };
            for (pace, (phase, frames)) in
                paces.iter_mut().zip([(Phase::Coarse, 128), (Phase::Decoding, frames)])
            {
                for _ in 0..runs {
                    let (seconds, cost) =
                        timed(context, self.model.rehearse(phase, frames, &meter)).await?;
                    *pace = seconds / cost as f64;
                }
            }
            self.paces.get_or_init(|| paces);
        }
        let [transformers, codec] = self.paces.get().copied().unwrap_or_default();
        let cost = self.model.cost(self.model.codec.shape().frames(duration_s), steps as usize);
        Ok(transformers * cost.transformers as f64 + codec * cost.codec as f64)
    }
}

/// Estimates the time of one generation.
pub async fn estimate(request: EstimateRequest, run: Run<WhamProgress>) -> Result<Estimate> {
    let duration_s = within("duration_s", request.duration_s.unwrap_or(2.0), 0.0..=LONGEST_S)?;
    let usual = Published::preset(request.preset.as_deref())?.settings().num_steps;
    let num_steps = within("num_steps", request.num_steps.unwrap_or(usual), 1..=128)?;
    let watch = |progress| run.send(progress);
    let published = request.wham.load(&run, watch).await?;
    Ok(Estimate {
        seconds: published.estimate(duration_s, num_steps, &run, &watch).await?,
        num_steps,
    })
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
