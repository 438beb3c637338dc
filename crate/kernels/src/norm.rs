//! RMS and layer normalisation.

use crate::sum_by;
use crate::vectorised;

/// Scales each row, of `gain.len()` values, to unit mean square and applies the gain.
/// With `centre`, the row's mean is removed first, which makes it a layer norm.
pub fn normalise(rows: &[f32], gain: &[f32], centre: bool, epsilon: f32) -> Vec<f32> {
    let mut normalised = vec![0.0; rows.len()];
    let width = gain.len();
    vectorised(
        #[inline(always)]
        || {
            for (out, row) in normalised.chunks_mut(width).zip(rows.chunks(width)) {
                let (mean, scale) = moments(row, centre, epsilon);
                for ((out, x), gain) in out.iter_mut().zip(row).zip(gain) {
                    *out = (x - mean) * scale * gain;
                }
            }
        },
    );
    normalised
}

/// What is taken from a row, and what it is then multiplied by.
#[inline(always)]
pub(crate) fn moments(row: &[f32], centre: bool, epsilon: f32) -> (f32, f32) {
    let mean = if centre { sum_by(row, |x| x) / row.len() as f32 } else { 0.0 };
    let variance = sum_by(row, |x| (x - mean) * (x - mean)) / row.len() as f32;
    (mean, 1.0 / (variance + epsilon).sqrt())
}
