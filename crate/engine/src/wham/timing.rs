//! How long the model takes on this device: measured, or estimated from a short rehearsal.

use super::published::Listener;
use super::{Published, WhamChoice, WhamProgress};
use crate::codas::CodaRequest;
use crate::{Bytes, Context, Result, Run, within};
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

/// A piece of the model's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "WhamPart")]
pub enum Part {
    /// One pass of the coarse network over 2 s of audio.
    Coarse,
    /// One pass of the coarse-to-fine network over its chunk of 3 s.
    Fine,
    /// Decoding 0.5 s.
    Decode,
    /// Encoding 0.5 s.
    Encode,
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
    /// Times this part alone, and gives its output.
    pub only: Option<Part>,
}

/// How long one part took.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "WhamTiming")]
pub struct Timing {
    /// Which.
    pub part: Part,
    /// Each run, with the read from the device.
    pub seconds: Vec<f64>,
    /// Its logits, samples or tokens, as floats, for another runtime to be checked against.
    pub output: Option<Bytes>,
}

/// Times one pass of each network, and the codec in both directions.
pub async fn time(request: TimeRequest, run: Run<WhamProgress>) -> Result<Vec<Timing>> {
    let runs = within("runs", request.runs.unwrap_or(3), 1..=100)?;
    let published = request.wham.load(&run, |progress| run.send(progress)).await?;
    let (model, listener) = (&published.model, Listener::new(&run, &drop));
    let (shape, meter) = (model.codec.shape(), Meter::new(&listener, u64::MAX));
    let grid = |rows, seconds| Tokens::pattern(rows, shape.frames(seconds), shape.codebook_size);
    let work = async |part| match part {
        Part::Coarse => model.coarse.logits(&grid(model.coarse.shape().rows, 2.0)).await,
        Part::Fine => model.fine.logits(&grid(model.fine.shape().rows, 3.0)).await,
        Part::Decode => model.codec.decode(&grid(shape.n_codebooks, 0.5), &meter).await,
        Part::Encode => {
            let tone: Vec<f32> = (0..22_050).map(|at| (at as f32).sin() / 10.0).collect();
            let tokens = model.codec.encode(&tone, &meter).await?;
            Ok(tokens.cells().iter().map(|&token| token.into()).collect())
        }
    };
    let all = [Part::Coarse, Part::Fine, Part::Decode, Part::Encode];
    let mut timings = Vec::new();
    for part in all.into_iter().filter(|&part| request.only.is_none_or(|only| only == part)) {
        let mut timing = Timing { part, seconds: Vec::new(), output: None };
        for _ in 0..runs {
            let (seconds, output) = timed(&run, work(part)).await?;
            timing.seconds.push(seconds);
            timing.output = request.only.map(|_| Bytes::from_floats(&output));
            run.breathe().await?;
        }
        timings.push(timing);
    }
    Ok(timings)
}
