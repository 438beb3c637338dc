//! What a job needs from the place where it runs.

use crate::{FileRef, JobError, Result};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::io::{Read, Seek, Write};
use std::pin::Pin;

/// A future that stays on its thread.
pub type Pending<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;

/// A file's contents, read piece by piece. The audio decoders ask for `Send` and `Sync`.
pub trait Source: Read + Seek + Send + Sync {}

impl<T: Read + Seek + Send + Sync> Source for T {}

/// Where the caller wants networks to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    /// Wherever the job is faster.
    #[default]
    Auto,
    /// Flex and our SIMD kernels.
    Cpu,
    /// wgpu: WebGPU in a browser, and Vulkan, Metal or DirectX elsewhere.
    Gpu,
}

/// A browser's worker, Node, or the command line.
pub trait Host {
    /// One of the shipped files in `crate/models/weights`, by name.
    fn asset<'a>(&'a self, name: &'a str) -> Pending<'a, Result<Cow<'static, [u8]>>>;

    /// Opens a file of the request. Small reads are buffered.
    fn open(&self, file: &FileRef) -> Result<Box<dyn Source>>;

    /// Starts a file in the host's private store, if it has one. Dropping the writer closes it.
    fn create<'a>(&'a self, _name: &'a str) -> Pending<'a, Result<Box<dyn Write>>> {
        Box::pin(async { Err(JobError::input("only a browser has a private file system")) })
    }

    /// Removes a closed file from that store, if it is there.
    fn discard<'a>(&'a self, _name: &'a str) -> Pending<'a, ()> {
        Box::pin(async {})
    }

    /// Milliseconds since some fixed moment.
    fn now_ms(&self) -> f64;

    /// Fresh randomness from the system.
    fn entropy(&self) -> [u8; 32];

    /// Lets the host hear its messages, then says whether the job should go on.
    fn pause(&self) -> Pending<'_, bool>;

    /// The caller's choice of backend.
    fn backend(&self) -> Backend;
}
