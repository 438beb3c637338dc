//! A host for the jobs' tests: weights from the checkout, and files from memory or the disk.

use crate::host::{Backend, Host, Pending, Source};
use crate::{Context, FileRef, Result, Run};
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

thread_local!(static FILES: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) });

/// A file with the given contents.
pub fn file(name: &str, contents: impl Into<Vec<u8>>) -> FileRef {
    FILES.with_borrow_mut(|files| {
        files.push(contents.into());
        FileRef { name: name.into(), handle: (files.len() - 1).to_string() }
    })
}

/// Runs a job to its end.
pub fn run<Q, P: 'static, R>(
    job: impl AsyncFnOnce(Q, Run<P>) -> Result<R>,
    request: Q,
) -> Result<R> {
    watch(job, request, u32::MAX).0
}

/// Runs a job, cancels it after `pauses` pauses, and also gives its progress.
pub fn watch<Q, P: 'static, R>(
    job: impl AsyncFnOnce(Q, Run<P>) -> Result<R>,
    request: Q,
    pauses: u32,
) -> (Result<R>, Vec<P>) {
    let events = Rc::new(RefCell::new(Vec::new()));
    let sink = events.clone();
    let context =
        Context::new(Rc::new(TestHost { clock: Cell::new(0.0), pauses: Cell::new(pauses) }));
    let run = Run::new(context, move |progress| sink.borrow_mut().push(progress));
    (futures_lite::future::block_on(job(request, run)), events.take())
}

struct TestHost {
    /// Moves on at each reading, so that no test depends on the machine's speed.
    clock: Cell<f64>,
    pauses: Cell<u32>,
}

impl Host for TestHost {
    fn asset<'a>(&'a self, name: &'a str) -> Pending<'a, Result<Cow<'static, [u8]>>> {
        let path = format!("../models/weights/{name}");
        Box::pin(async move { Ok(std::fs::read(path)?.into()) })
    }

    /// A handle is the number of a file in memory, or else a path.
    fn open(&self, file: &FileRef) -> Result<Box<dyn Source>> {
        let bytes = match file.handle.parse::<usize>() {
            Ok(index) => FILES.with_borrow(|files| files[index].clone()),
            Err(_) => std::fs::read(&file.handle)?,
        };
        Ok(Box::new(std::io::Cursor::new(bytes)))
    }

    fn now_ms(&self) -> f64 {
        self.clock.replace(self.clock.get() + 10.0)
    }

    fn entropy(&self) -> [u8; 32] {
        use std::hash::{BuildHasher, RandomState};
        std::array::from_fn(|index| RandomState::new().hash_one(index) as u8)
    }

    fn pause(&self) -> Pending<'_, bool> {
        Box::pin(async { self.pauses.replace(self.pauses.get().saturating_sub(1)) > 0 })
    }

    fn backend(&self) -> Backend {
        Backend::Cpu
    }
}
