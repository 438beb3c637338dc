//! Rectangular PCPs: grading a proof and checking its verifier, rigidity, and low-rank cuts.

mod cut;
mod proof;
mod rigidity;
#[cfg(all(test, not(target_family = "wasm")))]
mod tests;

pub use cut::{CutReport, CutRequest, cut};
pub use proof::{Example, Kind, ProofReport, ProofRequest, examine};
pub use rigidity::{Painting, RigidityReport, RigidityRequest, rigidity};

use crate::Result;
use crate::proofs::labs::pcp::Matrix;
use serde::Deserialize;
use ts_rs::TS;

/// A matrix as a caller gives it.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(untagged, expecting = "expected a matrix: rows of whole numbers, or text")]
#[ts(rename = "PcpGivenMatrix")]
pub enum Given {
    /// Its rows.
    Rows(Vec<Vec<i64>>),
    /// One row a line.
    Text(String),
}

impl Given {
    fn matrix(&self, field: u8) -> Result<Matrix> {
        Ok(match self {
            Self::Rows(rows) => Matrix::new(rows, field)?,
            Self::Text(text) => Matrix::read(text, field)?,
        })
    }
}
