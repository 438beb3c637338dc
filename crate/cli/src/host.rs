//! The command line as a host: embedded weights, the file system and the system's clock.

use spyhop_engine::host::{Backend, Host, Pending, Source};
use spyhop_engine::{Fault, FileRef, JobError, Result};
use std::borrow::Cow;
use std::path::Path;
use std::time::Instant;

static WEIGHTS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/weights.rs"));

/// A path as a job's file.
pub fn file_ref(path: impl AsRef<Path>) -> FileRef {
    let path = path.as_ref();
    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into();
    FileRef { name, handle: path.to_string_lossy().into() }
}

/// Writes a whole file or leaves the old one, and makes its folder if need be.
pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        // A device or a pipe cannot be replaced by renaming.
        if path.exists() && !path.is_file() {
            return std::fs::write(path, bytes);
        }
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        let partial = path.with_added_extension("partial");
        std::fs::write(&partial, bytes)?;
        std::fs::rename(partial, path)
    };
    write().map_err(|error| JobError::from(error).within(path.display()))
}

pub struct NativeHost {
    pub started: Instant,
    pub backend: Backend,
}

impl Host for NativeHost {
    fn asset<'a>(&'a self, name: &'a str) -> Pending<'a, Result<Cow<'static, [u8]>>> {
        let found = WEIGHTS.iter().find(|(file, _)| *file == name).map(|&(_, bytes)| bytes.into());
        Box::pin(async move {
            found.ok_or_else(|| JobError::new(Fault::Asset, format!("this build lacks {name}")))
        })
    }

    fn open(&self, file: &FileRef) -> Result<Box<dyn Source>> {
        Ok(Box::new(std::io::BufReader::new(std::fs::File::open(&file.handle)?)))
    }

    fn now_ms(&self) -> f64 {
        self.started.elapsed().as_secs_f64() * 1000.0
    }

    fn entropy(&self) -> [u8; 32] {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).expect("the system has randomness");
        bytes
    }

    fn pause(&self) -> Pending<'_, bool> {
        Box::pin(async { true })
    }

    fn backend(&self) -> Backend {
        self.backend
    }
}
