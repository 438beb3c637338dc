//! Snake with convolution, over [1, time, channels].

use super::host::{self, Host};
use super::linear::{Linear, plus};
use crate::device::{has_kernels, upload};
use burn::tensor::{Device, Tensor};
use spyhop_kernels::conv::{self as kernel, PackedFilter, SINE};

/// x + sin²(α·x) / (α + 1e-9), with one α for each channel.
pub struct Snake {
    /// α / π
    frequencies: Tensor<3>,
    gains: Tensor<3>,
}

impl Snake {
    /// The activation for these values of α.
    pub fn new(alphas: &[f32], device: &Device) -> Self {
        let derive = |function: fn(f32) -> f32| {
            upload(alphas.iter().copied().map(function).collect(), [1, 1, alphas.len()], device)
        };
        Self {
            frequencies: derive(|alpha| (f64::from(alpha) / std::f64::consts::PI) as f32),
            gains: derive(|alpha| 1.0 / (alpha + 1e-9)),
        }
    }

    /// Keeps the shape.
    pub fn forward(&self, x: Tensor<3>) -> Tensor<3> {
        if has_kernels(&x.device()) {
            let [mut x, frequencies, gains] =
                [x, self.frequencies.clone(), self.gains.clone()].map(Host::new);
            kernel::snake(x.values_mut(), frequencies.values(), gains.values());
            return x.into_tensor();
        }
        #[cfg(feature = "gpu")]
        if super::shaders::apply(&x.device()) {
            return super::shaders::snake(x, self.frequencies.clone(), self.gains.clone());
        }
        // WebGPU promises only 11 bits of a sine, and none beyond ±π, so it is a polynomial here too.
        let turns = x.clone() * self.frequencies.clone();
        let r = turns.clone() - (turns + 0.5).floor();
        let squared = r.clone() * r.clone();
        let first = squared.clone() * SINE[0] + SINE[1];
        let sine = r * SINE[2..].iter().fold(first, |sum, &term| sum * squared.clone() + term);
        x + sine.clone() * sine * self.gains.clone()
    }
}

/// A convolution with stride 1 and no padding.
pub struct Filter {
    weight: Weight,
    taps: usize,
}

enum Weight {
    /// A projection of all taps side by side, since a GPU's best kernels are its products.
    Plain(Box<Linear>),
    Packed(PackedFilter),
}

impl Filter {
    /// The filter with the row-major `weight` [outputs, taps, inputs].
    pub fn new(weight: Vec<f32>, [outputs, taps, inputs]: [usize; 3], device: &Device) -> Self {
        let weight = if has_kernels(device) {
            Weight::Packed(PackedFilter::new(&weight, taps, inputs))
        } else {
            Weight::Plain(Box::new(Linear::new(upload(weight, [outputs, taps * inputs], device))))
        };
        Self { weight, taps }
    }

    /// `bias` [1, 1, outputs] plus the convolution of `x`, which is shorter than `x` by
    /// dilation · (taps − 1), plus `residual`.
    pub fn forward(
        &self,
        x: Tensor<3>,
        dilation: usize,
        bias: &Tensor<3>,
        residual: Option<Tensor<3>>,
    ) -> Tensor<3> {
        let length = x.dims()[1] - dilation * (self.taps - 1);
        let y = match &self.weight {
            Weight::Plain(linear) => {
                let shifted = (0..self.taps).map(|tap| x.clone().narrow(1, tap * dilation, length));
                linear.forward(Tensor::cat(shifted.collect(), 2)) + bias.clone()
            }
            Weight::Packed(packed) => {
                let mut sums = Host::new(bias.clone()).values().repeat(length);
                packed.add_convolution(Host::new(x).values(), dilation, &mut sums);
                host::tensor(sums, [1, length, bias.dims()[2]])
            }
        };
        plus(y, residual)
    }
}
