//! PAC verification: selling a union of intervals, and what verifying and learning cost.

mod costs;
mod offer;
mod sale;
#[cfg(all(test, not(target_family = "wasm")))]
mod tests;

pub use costs::{CostsReport, CostsRequest, costs};
pub use sale::{Guarantee, Rule, SaleReport, SaleRequest, SampleSize, sell};

use crate::Result;
use crate::proofs::labs::LabError;
use crate::proofs::labs::pac::Terms;

/// Terms with the default ε and δ filled in. `make` is [`Terms::new`] or [`Terms::on_paper`].
fn terms(
    make: fn(u32, f64, f64) -> std::result::Result<Terms, LabError>,
    d: u32,
    epsilon: Option<f64>,
    delta: Option<f64>,
) -> Result<Terms> {
    Ok(make(d, epsilon.unwrap_or(0.1), delta.unwrap_or(Terms::CALIBRATED_DELTA))?)
}
