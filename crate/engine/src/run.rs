//! A job's view of its host: files, randomness, progress and cancelling.

use crate::host::{Host, Source};
use crate::{Fault, FileRef, JobError, Result};
use rand::SeedableRng;
use spyhop_proofs::random::Rng;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::io::{Read, Seek, SeekFrom};
use std::rc::Rc;

/// How long a job may work between pauses. A pause costs a turn of the event loop.
const SLICE_MS: f64 = 40.0;

/// How many loaded things are kept between jobs, the most recently used.
const CACHE_ENTRIES: usize = 8;

thread_local! {
    static CACHE: RefCell<Vec<(String, Rc<dyn Any>)>> = const { RefCell::new(Vec::new()) };
}

/// The part of a [`Run`] that does not depend on the job. Shared steps take this.
#[derive(Clone)]
pub struct Context {
    /// Where the job runs.
    pub host: Rc<dyn Host>,
    started_ms: f64,
    paused_ms: Rc<Cell<f64>>,
}

impl Context {
    /// The context of a job that starts now.
    pub fn new(host: Rc<dyn Host>) -> Self {
        let started_ms = host.now_ms();
        Self { host, started_ms, paused_ms: Rc::new(Cell::new(started_ms)) }
    }

    /// Milliseconds since the job started.
    pub fn elapsed_ms(&self) -> f64 {
        self.host.now_ms() - self.started_ms
    }

    /// Call between bounded steps. Pauses if one is due, and fails if the job has been cancelled.
    /// Says whether it paused.
    pub async fn breathe(&self) -> Result<bool> {
        if self.host.now_ms() - self.paused_ms.get() < SLICE_MS {
            return Ok(false);
        }
        if !self.host.pause().await {
            return Err(JobError::new(Fault::Cancelled, "cancelled"));
        }
        self.paused_ms.set(self.host.now_ms());
        Ok(true)
    }

    /// The given seed, or a fresh one short enough to type. Report it, so that the run can be repeated.
    pub fn seed(&self, given: Option<u64>) -> u64 {
        given.unwrap_or_else(|| {
            let [a, b, c, d, ..] = self.host.entropy();
            u32::from_le_bytes([a, b, c, d]).into()
        })
    }

    /// A generator that nobody can predict or replay.
    pub fn fresh_rng(&self) -> Rng {
        Rng::from_seed(self.host.entropy())
    }

    /// Opens a file of the request.
    pub fn open(&self, file: &FileRef) -> Result<Box<dyn Source>> {
        self.host.open(file).map_err(|error| error.within(&file.name))
    }

    /// A whole file of the request, which is refused if it is over `most_mb` megabytes.
    pub fn read(&self, file: &FileRef, most_mb: u64) -> Result<Vec<u8>> {
        let mut source = self.open(file)?;
        let mut read = || {
            let length = source.seek(SeekFrom::End(0))?;
            if length > most_mb * 1_000_000 {
                return Err(JobError::input(format!(
                    "this file is over the limit of {most_mb} MB"
                )));
            }
            let mut bytes = vec![0; length as usize];
            source.rewind()?;
            source.read_exact(&mut bytes)?;
            Ok(bytes)
        };
        read().map_err(|error| error.within(&file.name))
    }

    /// What `load` gives, kept for later jobs. The key must name the device too, if there is one.
    pub async fn cached<T: 'static>(
        &self,
        key: &str,
        load: impl AsyncFnOnce() -> Result<T>,
    ) -> Result<Rc<T>> {
        let found = CACHE.with_borrow_mut(|cache| {
            let index = cache.iter().position(|(name, kept)| name == key && kept.is::<T>())?;
            cache.remove(index).1.downcast().ok()
        });
        let value = match found {
            Some(value) => value,
            None => Rc::new(load().await?),
        };
        CACHE.with_borrow_mut(|cache| {
            cache.insert(0, (key.into(), value.clone()));
            cache.truncate(CACHE_ENTRIES);
        });
        Ok(value)
    }

    /// Drops what is cached under keys that start with `prefix`, to make room for another.
    pub fn forget(&self, prefix: &str) {
        CACHE.with_borrow_mut(|cache| cache.retain(|(name, _)| !name.starts_with(prefix)));
    }
}

/// One run of one job: a [`Context`], and somewhere to send progress of type `P`.
pub struct Run<P> {
    context: Context,
    sink: Rc<dyn Fn(P)>,
}

impl<P> Run<P> {
    /// A run whose progress goes to `sink`.
    pub fn new(context: Context, sink: impl Fn(P) + 'static) -> Self {
        Self { context, sink: Rc::new(sink) }
    }

    /// A run for a job inside another, whose progress nobody reads.
    pub fn quiet(context: &Context) -> Self {
        Self::new(context.clone(), |_| {})
    }

    /// Sends progress that must not be missed.
    pub fn send(&self, progress: P) {
        (self.sink)(progress);
    }

    /// [Breathes](Context::breathe), and sends progress whenever that pauses.
    pub async fn tick(&self, progress: impl FnOnce() -> P) -> Result<()> {
        if self.breathe().await? {
            self.send(progress());
        }
        Ok(())
    }
}

impl<P> std::ops::Deref for Run<P> {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.context
    }
}
