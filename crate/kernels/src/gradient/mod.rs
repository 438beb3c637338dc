//! The backward passes that training on the CPU would otherwise spend most of its time in.
//!
//! A `slope` is the gradient of the loss with respect to the array that it is named after.

mod attention;

pub use attention::{Attention, Sizes};

use crate::activation::{exp, gate, normal_share};
use crate::sum_by;
use crate::vectorised;

/// Turns the slopes of [`squared_relu`](crate::activation::squared_relu)'s outputs into those of `x`.
pub fn squared_relu(x: &[f32], slopes: &mut [f32]) {
    scale_by(x, slopes, |x| if x < 0.0 { 0.0 } else { 2.0 * x });
}

/// Turns the slopes of [`gelu`](crate::activation::gelu)'s outputs into those of `x`.
pub fn gelu(x: &[f32], slopes: &mut [f32]) {
    scale_by(
        x,
        slopes,
        #[inline(always)]
        |x| normal_share(x) + x * 0.398_942_3 * exp(-0.5 * x * x),
    );
}

#[inline(always)]
fn scale_by(x: &[f32], slopes: &mut [f32], derivative: impl Fn(f32) -> f32) {
    vectorised(
        #[inline(always)]
        || slopes.iter_mut().zip(x).for_each(|(slope, &x)| *slope *= derivative(x)),
    );
}

/// The slopes of `x`, from those of [`gated_gelu`](crate::activation::gated_gelu)'s outputs.
pub fn gated_gelu(x: &[f32], half: usize, slopes: &[f32]) -> Vec<f32> {
    let mut found = vec![0.0; x.len()];
    vectorised(
        #[inline(always)]
        || {
            let rows = x.chunks(2 * half).zip(slopes.chunks(half));
            for (found, (row, slopes)) in found.chunks_mut(2 * half).zip(rows) {
                let (of_signals, of_gates) = found.split_at_mut(half);
                let inputs = row.iter().zip(&row[half..]).zip(slopes);
                for ((of_signal, of_gate), ((signal, &x), slope)) in
                    of_signals.iter_mut().zip(of_gates).zip(inputs)
                {
                    let (open, rise) = (gate(x), 1.595_769_2 + 0.214_064_45 * x * x);
                    *of_signal = slope * x * open;
                    *of_gate = slope * signal * open * (1.0 + x * (1.0 - open) * rise);
                }
            }
        },
    );
    found
}

/// Turns the slopes of [`normalise`](crate::norm::normalise)'s outputs into those of `rows`, and
/// returns those of the gain.
pub fn normalise(
    rows: &[f32],
    gain: &[f32],
    centre: bool,
    epsilon: f32,
    slopes: &mut [f32],
) -> Vec<f32> {
    let width = gain.len();
    let (mut of_gain, mut products) = (vec![0.0; width], vec![0.0; width]);
    let units = crate::norm::normalise(rows, &vec![1.0; width], centre, epsilon);
    vectorised(
        #[inline(always)]
        || {
            let inputs = rows.chunks(width).zip(units.chunks(width));
            for (slopes, (row, unit)) in slopes.chunks_mut(width).zip(inputs) {
                for at in 0..width {
                    of_gain[at] += slopes[at] * unit[at];
                    slopes[at] *= gain[at];
                    products[at] = slopes[at] * unit[at];
                }
                let (_, scale) = crate::norm::moments(row, centre, epsilon);
                let along = sum_by(&products, |x| x) / width as f32;
                let mean = if centre { sum_by(slopes, |x| x) / width as f32 } else { 0.0 };
                for (slope, unit) in slopes.iter_mut().zip(unit) {
                    *slope = scale * (*slope - mean - unit * along);
                }
            }
        },
    );
    of_gain
}

/// Σ weight · −ln p(target) over the rows of `logits`, which it turns into their own slopes.
pub fn cross_entropy(logits: &mut [f32], targets: &[u32], weights: &[f32]) -> f32 {
    let classes = logits.len() / targets.len();
    vectorised(
        #[inline(always)]
        || {
            let mut loss = 0.0;
            for (row, (&target, weight)) in
                logits.chunks_mut(classes).zip(targets.iter().zip(weights))
            {
                let peak = row.iter().copied().fold(f32::NEG_INFINITY, f32::max);
                let shortfall = peak - row[target as usize];
                row.iter_mut().for_each(|logit| *logit = share(*logit - peak));
                let total = sum_by(row, |x| x);
                loss += f64::from(weight * (total.ln() + shortfall));
                row.iter_mut().for_each(|slope| *slope *= weight / total);
                row[target as usize] -= weight;
            }
            loss as f32
        },
    )
}

/// A softmax's term. Far smaller ones change nothing, and their products would be slow subnormals.
#[inline(always)]
fn share(below_peak: f32) -> f32 {
    if below_peak < -30.0 { 0.0 } else { exp(below_peak) }
}
