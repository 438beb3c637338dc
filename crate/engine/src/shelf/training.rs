//! Training a nanoGPT by TL or RLVF, with a record of its compute and its scores along the way.

use super::PaperSettings;
use super::card::{CurvePoint, Phase, Shares, phases};
use crate::device::{Workload, backend_name};
use crate::prove::ModelChoice;
use crate::train::{Sitting, TrainProgress, Trained};
use crate::{JobError, Result, Run, within};
use futures_lite::future::block_on;
use serde::Deserialize;
use spyhop_models::device::cpu;
use spyhop_models::file::ModelFile;
use spyhop_models::paper::{Format, KIND, Learner, Method, PaperConfig, Plan, Tally, Task, Trial};
use spyhop_models::parallel::in_parallel;
use spyhop_models::train::Trainer;
use ts_rs::TS;

/// A point of a curve rests on this many batches of this trial, sampled and greedy.
const PROBE_BATCHES: u32 = 10;
const PROBE: Trial = Trial { inputs: 50, held_out: false, sampled: false, seed: u32::MAX };

/// A run of one of the paper's learners.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields)]
pub struct PaperTraining {
    /// What to learn, and how.
    pub settings: PaperSettings,
    /// A model to train further.
    pub from: Option<ModelChoice>,
    /// Takes as many steps as cost the compute of this model's last phase.
    pub match_compute: Option<ModelChoice>,
    /// How many times the model is scored along the way, on 500 inputs; 20 if absent.
    pub probes: Option<u32>,
    /// How much of the run to do now.
    pub sitting: Sitting,
}

/// Trains a nanoGPT. The file that it leaves holds its card.
pub async fn train(request: PaperTraining, run: Run<TrainProgress>) -> Result<Trained> {
    let PaperTraining { settings, from, match_compute, probes, sitting } = request;
    let probes = within("the number of probes", probes.unwrap_or(20), 0..=1000)?;
    let start = match &from {
        Some(choice) => Some(choice.read(&run).await?),
        None => None,
    };
    let mut plan = settings.plan(start.as_ref().map(|start| start.config(KIND)).transpose()?)?;
    let device = run.device(workload(&plan)).await?;
    if let Some(other) = match_compute {
        let phase = phases(&other.read(&run).await?).pop().filter(|phase| phase.passes > 0);
        let phase =
            phase.ok_or_else(|| JobError::input(format!("{} records no compute", other.name())))?;
        let (learner, trainer) = Learner::start(&plan, start.as_ref())?;
        let passes = learner.passes_a_step(&trainer, &device).await?;
        plan.recipe.steps = phase.passes.div_ceil(passes.max(1)).try_into()?;
    }
    let (learner, mut trainer) = Learner::start(&plan, start.as_ref())?;

    let command = settings.command(&plan, from.as_ref().map(ModelChoice::name));
    let earlier = start.as_ref().map(phases).unwrap_or_default();
    let fresh = Phase {
        method: method_name(&plan).into(),
        command,
        seed: plan.recipe.seed,
        steps: plan.recipe.steps,
        batch: plan.recipe.batch,
        backend: backend_name(&device).into(),
        ..Phase::default()
    };
    trainer.note("phases", &[&earlier[..], std::slice::from_ref(&fresh)].concat());

    let step = async |trainer: &mut Trainer| {
        // The header holds the record, so that a resumed run goes on with it.
        let mut history = phases(trainer.model());
        let Some((phase, _)) = history
            .split_last_mut()
            .filter(|(phase, before)| phase.command == fresh.command && *before == &earlier[..])
        else {
            return Err(JobError::input("the checkpoint is of a run with other settings"));
        };
        if phase.step == 0 && probes > 0 {
            phase.curve.push(probe(trainer.model(), phase)?);
        }
        let started_ms = run.elapsed_ms();
        let (loss, passes) = learner.step(trainer, &device).await?;
        phase.seconds += (run.elapsed_ms() - started_ms) / 1000.0;
        phase.passes += passes;
        phase.step += 1;
        let probes_due = |step: u32| u64::from(step) * u64::from(probes) / u64::from(phase.steps);
        if probes_due(phase.step) > probes_due(phase.step - 1) {
            phase.curve.push(probe(trainer.model(), phase)?);
        }
        trainer.note("phases", &history);
        Ok(loss)
    };
    sitting.train(trainer, &run, step).await
}

/// A GPU's round trips outlast the whole of a tiny step on the CPU.
fn workload(Plan { size, recipe, .. }: &Plan) -> Workload {
    let products = (size.layers as f64) * (size.width as f64).powi(2) * f64::from(recipe.batch);
    if products > 4e6 { Workload::Heavy } else { Workload::Light }
}

fn method_name(plan: &Plan) -> &'static str {
    match (plan.method, plan.task) {
        (Method::Rlvf { .. }, _) => "RLVF",
        (_, Task::Gcd(system)) if !matches!(system.encoding.format, Format::Atl(_)) => "TL",
        _ => "ATL",
    }
}

fn probe(model: &ModelFile, phase: &Phase) -> Result<CurvePoint> {
    let (config, network) = PaperConfig::load(model, &cpu())?;
    let shares = |sampled| -> Result<Shares> {
        let batch =
            |stream| block_on(config.task.tally(&network, Trial { sampled, ..PROBE }, stream));
        let mut total = Tally::default();
        for tally in in_parallel((0..PROBE_BATCHES).collect(), batch) {
            total.add(tally?);
        }
        Ok(total.into())
    };
    Ok(CurvePoint {
        step: phase.step,
        passes: phase.passes,
        sampled: shares(true)?,
        greedy: shares(false)?,
    })
}
