//! What every training command shares: the output, its checkpoint and the progress bar.

use crate::console::{Console, progress_bar};
use crate::host::{file_ref, save};
use serde_json::json;
use spyhop_engine::train::{Sitting, TrainProgress, Trained};
use spyhop_engine::{JobError, Result, Run};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Output {
    /// Where the model goes. Until it is finished, OUT.checkpoint holds the run, and the same command resumes it
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// Stop at a checkpoint after this many seconds
    #[arg(long)]
    pub seconds: Option<f64>,
}

impl Output {
    /// Runs a training job, from its checkpoint if there is one, and saves what it leaves.
    pub fn train<Q>(
        &self,
        console: &Console,
        job: impl AsyncFnOnce(Q, Run<TrainProgress>) -> Result<Trained>,
        request: impl FnOnce(Sitting) -> Q,
    ) -> Result<()> {
        let checkpoint = self.output.with_added_extension("checkpoint");
        let sitting = Sitting {
            resume: checkpoint.exists().then(|| file_ref(&checkpoint)),
            seconds: self.seconds,
        };
        // Find out now, and not after an hour, whether the result can be written.
        if self.output.is_dir() {
            return Err(JobError::input(format!("{} is a folder", self.output.display())));
        }
        let probe = self.output.with_added_extension("partial");
        save(&probe, &[])?;
        std::fs::remove_file(probe)?;

        let (bar, path) = (progress_bar(0), checkpoint.clone());
        let watch = move |progress: TrainProgress| {
            let TrainProgress { step, steps, loss, checkpoint } = progress;
            bar.update(|state| {
                state.set_len(steps.into());
                state.set_pos(step.into());
            });
            bar.set_message(format!("loss {loss:.5}"));
            match checkpoint.map(|bytes| save(&path, &bytes.0)) {
                Some(Err(error)) => {
                    bar.suspend(|| eprintln!("spyhop: no checkpoint was saved: {error}"))
                }
                Some(Ok(())) if bar.is_hidden() => {
                    eprintln!("step {step} of {steps}, loss {loss:.5}")
                }
                _ => {}
            }
        };
        let Trained { finished, file, step, seconds } =
            console.run(job, request(sitting), watch)?;
        let path = if finished { &self.output } else { &checkpoint };
        save(path, &file.0)?;
        if finished && checkpoint.exists() {
            std::fs::remove_file(&checkpoint)?;
        }
        console.print(
            &json!({ "finished": finished, "file": path, "step": step, "seconds": seconds }),
            || {
                let state = if finished { "Finished" } else { "Paused" };
                format!("{state} at step {step} after {seconds:.0} s: {}", path.display())
            },
        )
    }
}
