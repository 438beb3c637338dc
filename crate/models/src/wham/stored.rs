//! The converted copy: one ZIP archive with an entry for each part, ready to be packed.
//!
//! The archive gives each entry a checksum. The manifest comes last, so a copy that was
//! interrupted has none and is never taken for a whole one.

use std::error::Error;
use std::io::{Read, Write};

use bytemuck::Pod;
use serde::{Deserialize, Serialize};
use spyhop_kernels::int8::Quantised;
use zip::write::{SimpleFileOptions, StreamWriter};
use zip::{ZipArchive, ZipWriter};

use super::parts::{Converted, Part};
use super::published::Source;
use super::{Named, Origin, Precision, Sizes};
use crate::checkpoint::{check_ends, read_checked};
use crate::{ModelError, Result};

/// The version that this build writes and reads.
const FORMAT: u32 = 1;
const MANIFEST: &str = "spyhop-wham.json";

type Attempt<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Serialize, Deserialize)]
pub(super) struct Manifest {
    format: u32,
    pub precision: Precision,
    pub sizes: Sizes,
    pub fingerprint: u64,
}

fn scales_key(part: &Part) -> String {
    format!("{}.scales", part.key())
}

/// A copy being written. A failure, such as a full disk, ends the copy and not the load.
pub struct CopyWriter {
    archive: Attempt<ZipWriter<StreamWriter<Box<dyn Write>>>>,
}

impl CopyWriter {
    /// Starts a copy in `sink`.
    pub fn new(sink: Box<dyn Write>) -> Self {
        Self { archive: Ok(ZipWriter::new_stream(sink)) }
    }

    pub(super) fn write(&mut self, part: &Part, converted: &Converted) {
        match converted {
            Converted::Exact(values) => self.entry(&part.key(), bytemuck::cast_slice(values)),
            Converted::Rounded(Quantised { values, scales }) => {
                self.entry(&part.key(), bytemuck::cast_slice(values));
                self.entry(&scales_key(part), bytemuck::cast_slice(scales));
            }
        }
    }

    fn entry(&mut self, name: &str, bytes: &[u8]) {
        let Ok(archive) = &mut self.archive else { return };
        let mut write = || -> Attempt<()> {
            archive.start_file(name, SimpleFileOptions::DEFAULT)?;
            Ok(archive.write_all(bytes)?)
        };
        if let Err(error) = write() {
            self.archive = Err(error);
        }
    }

    /// Ends the copy of `origin`, or says why there is none.
    pub fn finish(mut self, origin: &Origin) -> Attempt<()> {
        let manifest = Manifest {
            format: FORMAT,
            precision: origin.precision(),
            fingerprint: origin.fingerprint(),
            sizes: origin.sizes().clone(),
        };
        self.entry(MANIFEST, &serde_json::to_vec(&manifest)?);
        Ok(self.archive?.finish()?.flush()?)
    }
}

/// An open copy.
pub struct CopyReader {
    name: String,
    archive: ZipArchive<Box<dyn Source>>,
    pub(super) manifest: Manifest,
}

fn unusable(name: &str, cause: &str) -> ModelError {
    ModelError::File(format!(
        "the stored copy {name} {cause}: delete it and convert the files again"
    ))
}

impl CopyReader {
    /// Reads the manifest.
    pub fn open(Named { name, mut source }: Named) -> Result<Self> {
        let incomplete = || unusable(&name, "is incomplete");
        check_ends(&mut source).map_err(|_| incomplete())?;
        let mut archive = ZipArchive::new(source).map_err(|_| incomplete())?;
        let entry = archive.by_name(MANIFEST).map_err(|_| incomplete())?;
        let manifest = serde_json::from_reader(entry.take(1 << 16)).ok();
        let manifest = manifest
            .filter(|manifest: &Manifest| manifest.format == FORMAT)
            .ok_or_else(|| unusable(&name, "is from another version of Spyhop"))?;
        manifest.sizes.check()?;
        Ok(Self { name, archive, manifest })
    }

    pub(super) fn read(&mut self, part: &Part) -> Result<Converted> {
        if !part.is_rounded(self.manifest.precision) {
            return self.entry(&part.key(), part.count()).map(Converted::Exact);
        }
        let scales = self.entry(&scales_key(part), part.count() / part.shape[1])?;
        Ok(Converted::Rounded(Quantised { values: self.entry(&part.key(), part.count())?, scales }))
    }

    fn entry<T: Pod>(&mut self, key: &str, count: usize) -> Result<Vec<T>> {
        let damaged = || unusable(&self.name, &format!("is damaged at {key}"));
        let entry = self.archive.by_name(key).map_err(|_| damaged())?;
        let mut values = bytemuck::zeroed_vec(count);
        read_checked(entry, bytemuck::cast_slice_mut(&mut values), key).map_err(|_| damaged())?;
        Ok(values)
    }
}
