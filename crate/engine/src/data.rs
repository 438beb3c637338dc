//! The two kinds of bulk data that cross the boundary: files in, and bytes out.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A file that the caller holds. A job reads it through [`Context::open`](crate::Context::open).
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, TS)]
#[ts(type = "Blob | { path: string }")]
pub struct FileRef {
    /// Its name without a folder, for messages and for naming results.
    pub name: String,
    /// What the host finds it by. Within a process, one handle always means the same contents.
    pub handle: String,
}

/// Bytes that reach JavaScript as a `Uint8Array`.
#[derive(Clone, Debug, Default, PartialEq, TS)]
#[ts(type = "Uint8Array<ArrayBuffer>")]
pub struct Bytes(pub Vec<u8>);

impl Bytes {
    /// Little-endian floats, which the package's `floats` views without a copy.
    pub fn from_floats(values: &[f32]) -> Self {
        Self(values.iter().flat_map(|value| value.to_le_bytes()).collect())
    }
}

impl Serialize for Bytes {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}
