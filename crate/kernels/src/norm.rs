//! RMS and layer normalisation.

use crate::sum_by;
use pulp::Arch;

/// Scales each row, of `gain.len()` values, to unit mean square and applies the gain.
/// With `centre`, the row's mean is removed first, which makes it a layer norm.
pub fn normalise(rows: &[f32], gain: &[f32], centre: bool, epsilon: f32) -> Vec<f32> {
    let mut normalised = vec![0.0; rows.len()];
    let width = gain.len();
    Arch::new().dispatch(
        #[inline(always)]
        || {
            for (out, row) in normalised.chunks_mut(width).zip(rows.chunks(width)) {
                let mean = if centre { sum_by(row, |x| x) / width as f32 } else { 0.0 };
                let variance = sum_by(row, |x| (x - mean) * (x - mean)) / width as f32;
                let scale = 1.0 / (variance + epsilon).sqrt();
                for ((out, x), gain) in out.iter_mut().zip(row).zip(gain) {
                    *out = (x - mean) * scale * gain;
                }
            }
        },
    );
    normalised
}
