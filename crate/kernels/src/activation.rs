//! Activations, written without branches or library calls so that their loops vectorise.

use crate::vectorised;

/// eˣ to a relative error of about 2e-7, and exactly 0 below −87, so that −∞ masks an entry.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    if x < -87.0 { 0.0 } else { exp_within(if 88.0 < x { 88.0 } else { x }) }
}

/// eˣ for x from −87 to 88, and nonsense beyond.
#[inline(always)]
pub(crate) fn exp_within(x: f32) -> f32 {
    // Adding 1.5·2²³ rounds to an integer and leaves it in the low bits of the mantissa.
    const ROUND: f32 = 12_582_912.0;
    let shifted = x * std::f32::consts::LOG2_E + ROUND;
    let n = shifted - ROUND;
    // ln 2 in two parts, the first short enough for its product with n to be exact.
    let r = x - n * 0.693_359_4 + n * 2.121_944_4e-4;
    // Pairs of terms, which need not wait for each other.
    let square = r * r;
    let tail = (1.0 / 24.0 + r * (1.0 / 120.0)) + square * (1.0 / 720.0);
    let series = (1.0 + r) + square * ((0.5 + r * (1.0 / 6.0)) + square * tail);
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

/// max(x, 0)², in place.
pub fn squared_relu(values: &mut [f32]) {
    map(values, |x| if x < 0.0 { 0.0 } else { x * x });
}

/// The exact GELU, x·Φ(x), in place.
pub fn gelu(values: &mut [f32]) {
    map(
        values,
        #[inline(always)]
        |x| x * normal_share(x),
    );
}

/// Φ(x), by Abramowitz and Stegun's 7.1.26, which is good to 1e-7.
#[inline(always)]
pub(crate) fn normal_share(x: f32) -> f32 {
    let z = x.abs() * std::f32::consts::FRAC_1_SQRT_2;
    let t = 1.0 / (1.0 + 0.327_591_1 * z);
    let inner = 1.421_413_8 + t * (-1.453_152_1 + t * 1.061_405_4);
    let tail = 0.5 * t * (0.254_829_6 + t * (-0.284_496_72 + t * inner)) * exp(-z * z);
    if x < 0.0 { tail } else { 1.0 - tail }
}

/// The tanh GELU's stand-in for Φ(x), since ½·(1 + tanh u) = 1 / (1 + e^(−2u)).
#[inline(always)]
pub(crate) fn gate(x: f32) -> f32 {
    const SCALE: f32 = -2.0 * 0.797_884_6;
    1.0 / (1.0 + exp_within((x * (SCALE + SCALE * 0.044_715 * (x * x))).clamp(-87.0, 88.0)))
}

/// Multiplies the first half of each row of `2 · half` values by the tanh GELU of the second half.
pub fn gated_gelu(values: &[f32], half: usize) -> Vec<f32> {
    let mut gated = vec![0.0; values.len() / 2];
    vectorised(
        #[inline(always)]
        || {
            for (out, row) in gated.chunks_mut(half).zip(values.chunks(2 * half)) {
                let (signal, gates) = row.split_at(half);
                for ((out, &signal), &x) in out.iter_mut().zip(signal).zip(gates) {
                    *out = signal * x * gate(x);
                }
            }
        },
    );
    gated
}

#[inline(always)]
fn map(values: &mut [f32], function: impl Fn(f32) -> f32) {
    vectorised(
        #[inline(always)]
        || {
            for value in values {
                *value = function(*value);
            }
        },
    );
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_follows_the_standard_library() {
        for step in -8600..8700 {
            let x = step as f32 / 100.0;
            let error = f64::from(super::exp(x)) / f64::from(x).exp() - 1.0;
            assert!(error.abs() < 5e-7, "exp({x}) is off by {error}");
        }
        assert_eq!(super::exp(f32::NEG_INFINITY), 0.0);
    }
}
