//! SIMD loops beneath the networks, over plain `f32` slices.
//!
//! Nothing here defines a network: `spyhop-models` holds each operation's reference body and calls
//! these when it runs on the CPU. The instruction set is chosen at run time.

pub mod activation;
pub mod attention;
pub mod conv;
pub mod gradient;
pub mod int8;
pub mod norm;
pub mod packed;
mod panels;
mod simd;

pub(crate) use simd::vectorised;

/// Sixteen floats on one cache line: a whole number of registers under every instruction set.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Line([f32; LINE]);

pub(crate) const LINE: usize = 16;

/// Sums `term` over the values lane by lane, an order that the compiler can vectorise.
#[inline(always)]
pub(crate) fn sum_by(values: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    let (lines, rest) = values.as_chunks::<LINE>();
    let mut sums = [0.0; LINE];
    for line in lines {
        for (sum, &value) in sums.iter_mut().zip(line) {
            *sum += term(value);
        }
    }
    fold_lanes(sums, |a, b| a + b) + rest.iter().map(|&value| term(value)).sum::<f32>()
}

/// Folds a line in halves, so that no step waits for fifteen others.
#[inline(always)]
pub(crate) fn fold_lanes(lanes: [f32; LINE], join: impl Fn(f32, f32) -> f32) -> f32 {
    let eight: [f32; 8] = std::array::from_fn(|i| join(lanes[i], lanes[i + 8]));
    let four: [f32; 4] = std::array::from_fn(|i| join(eight[i], eight[i + 4]));
    join(join(four[0], four[2]), join(four[1], four[3]))
}
