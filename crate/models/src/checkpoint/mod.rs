//! A strict reader of PyTorch checkpoints: the ZIP archives that `torch.save` writes.
//!
//! Opening a file reads only its index, and checks that every tensor lies within the archive.
//! Values are then read one tensor at a time, so a file may be larger than memory.

mod pickle;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom};

use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use pickle::Pickle;
pub use pickle::Value;

/// The largest index read. That of WhAM's codec, with 680 tensors, has 130 kB.
const MAX_INDEX_BYTES: u64 = 16 << 20;

/// The largest tensor read, 1 GiB. WhAM's largest has 13 million values.
const MAX_TENSOR_VALUES: usize = 1 << 28;

/// What `torch.compile` puts before every name.
const COMPILED_PREFIX: &str = "_orig_mod.";

/// Why a file was refused. Each message reads on from the file's name.
#[derive(Debug, thiserror::Error)]
pub enum CheckpointError {
    /// Some other kind of file.
    #[error("is not a PyTorch checkpoint (a ZIP archive with a data.pkl, as torch.save writes)")]
    NotACheckpoint,
    /// The archive starts well and has no end.
    #[error("is truncated: it stops after {0} bytes, before its ZIP directory; download it again")]
    Truncated(u64),
    /// The pickle refers to Python code.
    #[error("names the pickle global {0:?}; only dicts and float32 tensors are read")]
    UnknownGlobal(String),
    /// Valid, perhaps, but not what `torch.save` writes by default.
    #[error("uses {0}, which is not supported")]
    Unsupported(String),
    /// The contents contradict themselves.
    #[error("is damaged: {0}")]
    Damaged(String),
    /// A dict of tensors is not where the caller expects it.
    #[error("has no dict of tensors {0}")]
    NoTensors(String),
    /// The byte source failed.
    #[error("cannot be read: {0}")]
    Io(#[from] io::Error),
}

impl From<ZipError> for CheckpointError {
    fn from(error: ZipError) -> Self {
        match error {
            ZipError::Io(error) => Self::Io(error),
            other => Self::Damaged(other.to_string()),
        }
    }
}

/// Where a tensor's values lie in the file.
#[derive(Clone, Debug, PartialEq)]
pub struct StoredTensor {
    shape: Vec<usize>,
    /// In elements, as are `offset`, `span` and `storage_len`.
    strides: Vec<usize>,
    offset: usize,
    /// From the first element to just after the last.
    span: usize,
    storage: String,
    storage_len: usize,
}

impl StoredTensor {
    /// `None` unless every element lies inside the storage.
    fn new(
        storage: &str,
        storage_len: usize,
        offset: usize,
        shape: Vec<usize>,
        strides: Vec<usize>,
    ) -> Option<Self> {
        let count = shape.iter().try_fold(1usize, |count, &size| count.checked_mul(size))?;
        let mut span = usize::from(count > 0);
        for (size, stride) in shape.iter().zip(&strides).filter(|_| count > 0) {
            span = span.checked_add((size - 1).checked_mul(*stride)?)?;
        }
        let fits = shape.len() == strides.len()
            && shape.len() <= 8
            && offset.checked_add(span)? <= storage_len;
        fits.then(|| Self { shape, strides, offset, span, storage: storage.into(), storage_len })
    }

    /// The size of each axis; empty for a scalar.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The number of values.
    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    /// Puts the values of `span` into row-major order.
    fn gather(&self, span: Vec<f32>) -> Vec<f32> {
        let axes = || self.shape.iter().zip(&self.strides).rev();
        let packed = axes().try_fold(1, |expected, (&size, &stride)| {
            (size == 1 || stride == expected).then_some(expected * size)
        });
        if packed.is_some() {
            return span;
        }
        let place = |index: usize| {
            let step = |(rest, place): (usize, usize), (size, stride): (&usize, &usize)| {
                (rest / size, place + rest % size * stride)
            };
            axes().fold((index, 0), step).1
        };
        (0..self.count()).map(|index| span[place(index)]).collect()
    }
}

/// An open checkpoint.
pub struct Checkpoint<R> {
    archive: ZipArchive<R>,
    /// The archive's one top folder, with its slash. It need not be the file's name.
    folder: String,
    pickle: Pickle,
    checksums: Vec<u32>,
}

impl<R: Read + Seek> Checkpoint<R> {
    /// Reads the index. Small reads are many, so give it a buffered source.
    pub fn open(mut source: R) -> Result<Self, CheckpointError> {
        let file_len = check_ends(&mut source)?;
        let mut archive = ZipArchive::new(source)?;
        let folder = archive
            .file_names()
            .flatten()
            .find_map(|name| Some(format!("{}/", name.strip_suffix("/data.pkl")?)))
            .ok_or(CheckpointError::NotACheckpoint)?;

        let (mut sizes, mut checksums) = (BTreeMap::new(), Vec::new());
        for index in 0..archive.len() {
            let entry = archive.by_index_data(index)?;
            if entry.compression() != CompressionMethod::Stored {
                return Err(CheckpointError::Unsupported("ZIP compression".into()));
            }
            checksums.push(entry.crc32());
            sizes.insert(entry.name()?.into_owned(), entry.size().min(file_len));
        }
        let index_name = format!("{folder}data.pkl");
        if sizes[&index_name] > MAX_INDEX_BYTES {
            return Err(CheckpointError::Unsupported("a data.pkl of over 16 MiB".into()));
        }
        let mut index = vec![0; sizes[&index_name] as usize];
        read_checked(archive.by_name(&index_name)?, &mut index, &index_name)?;
        let pickle = Pickle::parse(&index)?;

        for tensor in pickle.tensors() {
            let name = format!("{folder}data/{}", tensor.storage);
            if sizes.get(&name).copied() != (tensor.storage_len as u64).checked_mul(4) {
                let fault = format!("its entry {name:?} is missing or of the wrong size");
                return Err(CheckpointError::Damaged(fault));
            }
            if tensor.count().max(tensor.span) > MAX_TENSOR_VALUES {
                return Err(CheckpointError::Unsupported("a tensor of over 1 GiB".into()));
            }
        }
        Ok(Self { archive, folder, pickle, checksums })
    }

    /// The checksum of each entry, which tells one file from another without reading either.
    pub fn checksums(&self) -> &[u32] {
        &self.checksums
    }

    /// The object that was saved.
    pub fn root(&self) -> Value<'_> {
        self.pickle.root()
    }

    /// The dict of tensors found by following `path` from the root, by name, without the
    /// `_orig_mod.` that a compiled model's names start with.
    pub fn tensors(
        &self,
        path: &[&str],
    ) -> Result<BTreeMap<String, StoredTensor>, CheckpointError> {
        let named = |(name, value): (Value, Value)| {
            let name = name.as_str()?;
            let name = name.strip_prefix(COMPILED_PREFIX).unwrap_or(name);
            Some((name.to_owned(), value.as_tensor()?.clone()))
        };
        let dict = path.iter().try_fold(self.root(), |value, key| value.get(key));
        dict.and_then(|dict| dict.entries()?.map(named).collect()).ok_or_else(|| {
            CheckpointError::NoTensors(match path {
                [] => "at its top".into(),
                _ => format!("under {:?}", path.join(".")),
            })
        })
    }

    /// A tensor's values, row-major. One that fills its storage, as all do in the published
    /// files, is checked against the archive's CRC.
    pub fn read(&mut self, tensor: &StoredTensor) -> Result<Vec<f32>, CheckpointError> {
        const { assert!(cfg!(target_endian = "little"), "storages are read in place") };
        let name = format!("{}data/{}", self.folder, tensor.storage);
        let mut span = vec![0f32; tensor.span];
        let bytes = bytemuck::cast_slice_mut(&mut span);
        if tensor.span == tensor.storage_len {
            read_checked(self.archive.by_name(&name)?, bytes, &name)?;
        } else {
            let mut entry = self.archive.by_name_seek(&name)?;
            entry.seek(SeekFrom::Start(tensor.offset as u64 * 4))?;
            entry.read_exact(bytes)?;
        }
        Ok(tensor.gather(span))
    }
}

/// Checks that the file starts and ends as a ZIP archive does, and returns its length. Left to
/// itself, the ZIP library would search all of a truncated file for its directory.
pub(crate) fn check_ends(source: &mut (impl Read + Seek)) -> Result<u64, CheckpointError> {
    /// The end record and the longest comment that may follow it.
    const TAIL_BYTES: u64 = 22 + 0xffff;
    let len = source.seek(SeekFrom::End(0))?;
    let mut read = |start: u64, count: u64| -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; count.min(len - start) as usize];
        source.seek(SeekFrom::Start(start))?;
        source.read_exact(&mut bytes).map(|()| bytes)
    };
    if read(0, 4)? != b"PK\x03\x04" {
        return Err(CheckpointError::NotACheckpoint);
    }
    let tail = read(len.saturating_sub(TAIL_BYTES), TAIL_BYTES)?;
    let ends = tail.windows(22).any(|record| record.starts_with(b"PK\x05\x06"));
    if ends { Ok(len) } else { Err(CheckpointError::Truncated(len)) }
}

/// Fills `bytes` with a whole entry. The CRC is compared by the read that meets the entry's end.
pub(crate) fn read_checked(
    mut entry: impl Read,
    bytes: &mut [u8],
    name: &str,
) -> Result<(), CheckpointError> {
    match entry.read_exact(bytes).and_then(|()| entry.read(&mut [0])) {
        Ok(0) => Ok(()),
        Err(error)
            if !matches!(
                error.kind(),
                io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof
            ) =>
        {
            Err(error.into())
        }
        _ => Err(CheckpointError::Damaged(format!(
            "its entry {name:?} does not match its checksum; download it again"
        ))),
    }
}
