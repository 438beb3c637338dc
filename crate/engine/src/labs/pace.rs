//! Runs the labs' long computations under a job's clock, progress and cancelling.

use crate::proofs::labs::pace::Pace;
use crate::proofs::random::{Rng, seeded};
use crate::{JobError, Result, Run};
use std::cell::Cell;

/// A run whose progress is the share of its work that is done.
pub(super) struct Paced {
    pub run: Run<f64>,
    done: Cell<f64>,
}

impl Paced {
    pub fn new(run: Run<f64>) -> Self {
        Self { run, done: Cell::new(0.0) }
    }

    /// Notes that `step` of `steps` is about to start, and pauses if that is due.
    pub async fn reach(&self, step: u32, steps: u32) -> Result<()> {
        self.done.set(f64::from(step) / f64::from(steps));
        self.pause().await
    }

    /// One stream of the seed of a replay, and otherwise coins that nobody can predict.
    pub fn rng(&self, seed: Option<u64>, stream: u64) -> Rng {
        seed.map_or_else(|| self.run.fresh_rng(), |seed| seeded(seed, stream))
    }
}

impl Pace for Paced {
    type Stop = JobError;

    async fn pause(&self) -> Result<()> {
        self.run.tick(|| self.done.get()).await
    }
}
