//! A small matrix's exact rigidity, and the puzzle of reaching a rank in the fewest flips.

use super::Given;
use crate::proofs::labs::pcp::rigidity::Small;
use crate::proofs::labs::pcp::{Cell, Matrix};
use crate::{JobError, Result, Run};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// An 8 × 8 matrix, by when its entry (i, j) is 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "RigidityExample")]
pub enum Painting {
    /// j ≤ i.
    #[default]
    Triangle,
    /// i = j.
    Identity,
    /// i AND j has odd parity.
    InnerProduct,
    /// j − i is 0, 1 or 3 modulo 8.
    Circulant,
}

impl Painting {
    fn has(self, [i, j]: Cell) -> bool {
        match self {
            Self::Triangle => j <= i,
            Self::Identity => i == j,
            Self::InnerProduct => (i & j).count_ones() % 2 == 1,
            Self::Circulant => matches!((j + 8 - i) % 8, 0 | 1 | 3),
        }
    }
}

/// A matrix, and an attempt at its puzzle.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct RigidityRequest {
    /// The matrix, unless one is given: the triangle.
    pub example: Option<Painting>,
    /// A matrix over GF(2), up to 8 × 8.
    pub matrix: Option<Given>,
    /// The rank to reach: 2.
    pub rank: Option<u32>,
    /// The matrix after the visitor's flips: the same.
    pub attempt: Option<Given>,
}

/// The rigidity at every rank, and how the attempt stands.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RigidityReport {
    /// The matrix.
    pub matrix: Matrix,
    /// Index ρ holds R(A, ρ), up to the shorter side.
    pub rigidity: Vec<u32>,
    /// The rank to reach.
    pub rank: u32,
    /// A smallest set of flips that reaches it.
    pub witness: Vec<Cell>,
    /// The attempt.
    pub attempt: Matrix,
    /// Its flips.
    pub flips: Vec<Cell>,
    /// Its rank.
    pub attempt_rank: u32,
    /// Whether that is low enough.
    pub reached: bool,
    /// Whether it also took the fewest flips.
    pub optimal: bool,
}

/// Searches every row space.
pub async fn rigidity(request: RigidityRequest, _: Run<()>) -> Result<RigidityReport> {
    let (example, rank) = (request.example.unwrap_or_default(), request.rank.unwrap_or(2));
    let matrix = match request.matrix {
        Some(given) => given.matrix(2)?,
        None => Matrix::from_fn([8, 8], |cell| example.has(cell).into()),
    };
    let attempt = request.attempt.map_or_else(|| Ok(matrix.clone()), |given| given.matrix(2))?;
    if attempt.size() != matrix.size() {
        return Err(JobError::input("the attempt and the matrix differ in size"));
    }
    let (small, [rows, columns]) = (Small::new(&matrix)?, matrix.size());
    let (witness, flips) = (small.fewest_flips(rank), matrix.differences(&attempt));
    let attempt_rank = Small::new(&attempt)?.rank();
    let reached = attempt_rank <= rank;
    Ok(RigidityReport {
        rigidity: (0..=rows.min(columns))
            .map(|rank| small.fewest_flips(rank).len() as u32)
            .collect(),
        optimal: reached && flips.len() == witness.len(),
        matrix,
        rank,
        witness,
        attempt,
        flips,
        attempt_rank,
        reached,
    })
}
