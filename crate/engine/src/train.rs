//! The loop that every training job shares: steps, progress, checkpoints and a time limit.

use crate::{Bytes, Context, FileRef, Result, Run};
use serde::{Deserialize, Serialize};
use spyhop_models::file::{ModelFile, Precision};
use spyhop_models::train::Trainer;
use ts_rs::TS;

/// How much work a crash can lose.
const CHECKPOINT_MS: f64 = 30_000.0;

/// The largest checkpoint that is read.
const MAX_CHECKPOINT_MB: u64 = 1000;

/// How much of a run one job does. None of this changes the weights that the run ends with.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Sitting {
    /// A checkpoint of the same run, to go on from.
    pub resume: Option<FileRef>,
    /// Stops with a checkpoint after about this many seconds.
    pub seconds: Option<f64>,
}

/// Where a run stands.
#[derive(Clone, Debug, Serialize, TS)]
pub struct TrainProgress {
    /// The steps taken.
    pub step: u32,
    /// The steps of the whole run.
    pub steps: u32,
    /// The mean loss since the last progress.
    pub loss: f32,
    /// Now and then, and on cancelling, a file to resume from.
    pub checkpoint: Option<Bytes>,
}

/// What a sitting leaves.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Trained {
    /// Whether the run's last step has been taken.
    pub finished: bool,
    /// The model in half precision if finished, and otherwise a checkpoint to resume from.
    pub file: Bytes,
    /// The steps taken in all.
    pub step: u32,
    /// The time that this sitting took.
    pub seconds: f64,
}

impl Sitting {
    /// Moves a fresh run to this sitting's checkpoint, if it has one.
    pub fn restore(&self, trainer: &mut Trainer, context: &Context) -> Result<()> {
        let Some(file) = &self.resume else { return Ok(()) };
        let bytes = context.read(file, MAX_CHECKPOINT_MB)?;
        let resumed =
            ModelFile::from_bytes(&bytes).and_then(|checkpoint| trainer.resume(&checkpoint));
        resumed.map_err(|error| crate::JobError::from(error).within(&file.name))
    }

    /// Resumes, then calls `step`, which returns the loss, until the run or the sitting ends.
    pub async fn train(
        &self,
        mut trainer: Trainer,
        run: &Run<TrainProgress>,
        mut step: impl AsyncFnMut(&mut Trainer) -> Result<f32>,
    ) -> Result<Trained> {
        self.restore(&mut trainer, run)?;
        let checkpoint = |trainer: &Trainer| Bytes(trainer.checkpoint().to_bytes(Precision::Full));
        let limit_ms = self.seconds.map_or(f64::INFINITY, |seconds| seconds * 1000.0);
        let (mut losses, mut saved_ms) = (Vec::new(), 0.0);
        while !trainer.is_finished() && run.elapsed_ms() < limit_ms {
            losses.push(step(&mut trainer).await?);
            let breath = run.breathe().await;
            if breath != Ok(false) || trainer.is_finished() {
                let is_due = breath.is_err() || run.elapsed_ms() - saved_ms > CHECKPOINT_MS;
                if is_due {
                    saved_ms = run.elapsed_ms();
                }
                run.send(TrainProgress {
                    step: trainer.steps_done(),
                    steps: trainer.recipe().steps,
                    loss: losses.iter().sum::<f32>() / losses.len() as f32,
                    checkpoint: is_due.then(|| checkpoint(&trainer)),
                });
                losses.clear();
            }
            breath?;
        }
        let finished = trainer.is_finished();
        let file = if finished {
            Bytes(trainer.model().to_bytes(Precision::Half))
        } else {
            checkpoint(&trainer)
        };
        Ok(Trained {
            finished,
            file,
            step: trainer.steps_done(),
            seconds: run.elapsed_ms() / 1000.0,
        })
    }
}
