//! Progress and cancelling. Work is counted in multiply-adds, or in bytes while loading.

use std::cell::Cell;
use std::pin::Pin;

use serde::Serialize;
use ts_rs::TS;

use crate::masked::Tokens;
use crate::{ModelError, Result};

/// What the model is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "WhamPhase")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Phase {
    Loading,
    WarmingUp,
    Encoding,
    Coarse,
    Fine,
    Decoding,
}

/// Whoever waits for the model.
pub trait Observer {
    /// Called between bounded steps with the share of the work done. Says whether to go on.
    fn pause(&self, phase: Phase, share: f64) -> Pin<Box<dyn Future<Output = bool> + '_>>;

    /// Called with the whole grid, before the first step of decoding and after each.
    fn grid(&self, _tokens: &Tokens) {}
}

/// Nobody waits.
pub struct Unobserved;

impl Observer for Unobserved {
    fn pause(&self, _: Phase, _: f64) -> Pin<Box<dyn Future<Output = bool> + '_>> {
        Box::pin(async { true })
    }
}

/// Counts work towards a total.
pub struct Meter<'a> {
    pub(super) observer: &'a dyn Observer,
    total: u64,
    done: Cell<u64>,
    phase: Cell<Phase>,
}

impl<'a> Meter<'a> {
    /// A meter that expects `total` work.
    pub fn new(observer: &'a dyn Observer, total: u64) -> Self {
        Self { observer, total, done: Cell::new(0), phase: Cell::new(Phase::Loading) }
    }

    /// Names the work from now on.
    pub fn enter(&self, phase: Phase) {
        self.phase.set(phase);
    }

    /// Counts work as done, and fails if the observer says to stop.
    pub async fn spend(&self, work: u64) -> Result<()> {
        self.done.set(self.done.get() + work);
        let share = (self.done.get() as f64 / self.total.max(1) as f64).min(1.0);
        let goes_on = self.observer.pause(self.phase.get(), share).await;
        if goes_on { Ok(()) } else { Err(ModelError::Cancelled) }
    }
}
