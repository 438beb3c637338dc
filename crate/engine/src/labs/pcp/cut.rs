//! Grades a low-rank cut of a product graph.

use super::Given;
use crate::proofs::labs::pcp::Matrix;
use crate::proofs::labs::pcp::cut::Cut;
use crate::{JobError, Result, Run};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The example's size, or two factors of your own.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct CutRequest {
    /// ℓ, the vertices of each factor graph: 65,536.
    pub vertices: Option<u32>,
    /// ρ: 8.
    pub rank: Option<u32>,
    /// P over GF(2), with a row for each vertex.
    pub p: Option<Given>,
    /// Q, likewise.
    pub q: Option<Given>,
}

/// The exact count.
#[derive(Clone, Debug, Serialize, TS)]
pub struct CutReport {
    /// ℓ.
    pub vertices: u32,
    /// ρ.
    pub rank: u32,
    /// The edges of the product.
    pub edges: u64,
    /// Those cut, by the transform.
    pub cut: u64,
    /// The transform's additions and products.
    pub steps: u64,
    /// The transform's time.
    pub milliseconds: f64,
    /// Those cut, by looking at each, if there are at most 2²⁴.
    pub direct: Option<u64>,
    /// The first 48 rows of P and of Q, and that corner of the cut.
    pub corner: [Matrix; 3],
}

/// Counts the edges cut.
pub async fn cut(request: CutRequest, run: Run<()>) -> Result<CutReport> {
    let cut = match (request.p, request.q) {
        (None, None) => {
            Cut::example(request.vertices.unwrap_or(65_536), request.rank.unwrap_or(8))?
        }
        (Some(p), Some(q)) => {
            let factor = |given: Given, name| given.matrix(2).map_err(|error| error.within(name));
            Cut::new(&factor(p, "P")?, &factor(q, "Q")?)?
        }
        _ => return Err(JobError::input("give both factors, P and Q, or neither")),
    };
    let started = run.elapsed_ms();
    let count = cut.count();
    Ok(CutReport {
        milliseconds: run.elapsed_ms() - started,
        vertices: cut.vertices(),
        rank: cut.rank(),
        edges: cut.edges(),
        cut: count,
        steps: cut.transform_steps(),
        direct: cut.count_directly(),
        corner: cut.corner(48),
    })
}
