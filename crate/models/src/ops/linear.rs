//! A projection, whose weight is trainable, packed or rounded to 8 bits.

use super::host::{self, Host};
#[cfg(feature = "gpu")]
use super::shaders;
use crate::device::{NEEDS_PLAIN, has_kernels, is_cpu, upload};
use burn::tensor::{Device, Tensor};
use spyhop_kernels::int8::{PackedInt8, Quantised};
use spyhop_kernels::packed::PackedMatrix;

/// x · weightᵀ + bias, along the last axis.
pub struct Linear {
    matrix: Matrix,
    /// [1, 1, outputs]
    bias: Option<Tensor<3>>,
}

enum Matrix {
    /// [inputs, outputs]
    Plain(Tensor<2>),
    Packed(PackedMatrix),
    PackedInt8(PackedInt8),
    #[cfg(feature = "gpu")]
    Shader(Box<shaders::Matrix>),
}

impl Linear {
    /// A projection by `weight` [outputs, inputs], laid out now for its device's kernels.
    pub fn new(weight: Tensor<2>) -> Self {
        let [_, inputs] = weight.dims();
        let matrix = match weight.device() {
            device if has_kernels(&device) => {
                Matrix::Packed(PackedMatrix::new(Host::new(weight).values(), inputs))
            }
            #[cfg(feature = "gpu")]
            device if shaders::apply(&device) => {
                Matrix::Shader(shaders::Matrix::new(weight).into())
            }
            _ => Matrix::Plain(weight.transpose()),
        };
        Self { matrix, bias: None }
    }

    /// A projection by an 8-bit weight, which stays that small wherever a kernel can read it so.
    pub fn compact(weight: &Quantised, device: &Device) -> Self {
        if has_kernels(device) {
            return Self { matrix: Matrix::PackedInt8(PackedInt8::new(weight)), bias: None };
        }
        #[cfg(feature = "gpu")]
        if shaders::apply(device)
            && let Some(matrix) = shaders::Matrix::compact(weight, device)
        {
            return Self { matrix: Matrix::Shader(matrix.into()), bias: None };
        }
        Self::widened(weight, device)
    }

    /// A projection by the floats that an 8-bit weight stands for.
    pub fn widened(weight: &Quantised, device: &Device) -> Self {
        let shape = [weight.scales.len(), weight.values.len() / weight.scales.len()];
        let levels = upload(weight.values.iter().map(|&it| it.into()).collect(), shape, device);
        Self::new(levels * upload(weight.scales.clone(), [shape[0], 1], device))
    }

    /// The same projection, followed by `bias` [outputs].
    pub fn with_bias(self, bias: Tensor<1>) -> Self {
        Self { bias: Some(bias.unsqueeze()), ..self }
    }

    /// [batch, tokens, inputs] → [batch, tokens, outputs]
    pub fn forward(&self, x: Tensor<3>) -> Tensor<3> {
        self.project(x, None)
    }

    /// [`Self::forward`] where it is `wanted` [batch, tokens, groups], the outputs being cut into
    /// equal groups. The other outputs are finite, and mean nothing.
    pub fn forward_wanted(&self, x: Tensor<3>, wanted: &[bool]) -> Tensor<3> {
        let Matrix::Packed(packed) = &self.matrix else { return self.forward(x) };
        self.by_kernel(x, None, packed.outputs(), |x, sums| packed.add_wanted(x, sums, wanted))
    }

    /// `residual` plus the projection of `x`.
    pub fn add_to(&self, residual: Tensor<3>, x: Tensor<3>) -> Tensor<3> {
        self.project(x, Some(residual))
    }

    fn project(&self, x: Tensor<3>, residual: Option<Tensor<3>>) -> Tensor<3> {
        match &self.matrix {
            Matrix::Plain(_) if !NEEDS_PLAIN => unreachable!("every device has kernels"),
            Matrix::Plain(weight) => {
                plus(plus(plain_product(x, weight), residual), self.bias.clone())
            }
            Matrix::Packed(packed) => {
                self.by_kernel(x, residual, packed.outputs(), |x, sums| packed.add_product(x, sums))
            }
            Matrix::PackedInt8(packed) => {
                self.by_kernel(x, residual, packed.outputs(), |x, sums| packed.add_product(x, sums))
            }
            #[cfg(feature = "gpu")]
            Matrix::Shader(matrix) => matrix.project(x, self.bias.clone(), residual),
        }
    }

    /// A kernel adds its product to the residual and the bias.
    fn by_kernel(
        &self,
        x: Tensor<3>,
        residual: Option<Tensor<3>>,
        outputs: usize,
        add_product: impl FnOnce(&[f32], &mut [f32]),
    ) -> Tensor<3> {
        let [batch, tokens, _] = x.dims();
        let shape = [batch, tokens, outputs];
        let mut sums = Host::new(match (residual, self.bias.clone()) {
            (Some(residual), bias) => plus(residual, bias),
            (None, Some(bias)) => {
                host::tensor(Host::new(bias).values().repeat(batch * tokens), shape)
            }
            (None, None) => host::tensor(vec![0.0; batch * tokens * outputs], shape),
        });
        add_product(Host::new(x).values(), sums.values_mut());
        sums.into_tensor()
    }
}

/// `x`, with the other tensor added if there is one.
pub(super) fn plus(x: Tensor<3>, other: Option<Tensor<3>>) -> Tensor<3> {
    other.into_iter().fold(x, super::add)
}

/// `x` [batch, tokens, inputs] · `weight` [inputs, outputs].
pub(super) fn plain_product(x: Tensor<3>, weight: &Tensor<2>) -> Tensor<3> {
    let [batch, tokens, inputs] = x.dims();
    let [_, outputs] = weight.dims();
    // The weight's gradient sums over every token. As one product that is a few very long loops,
    // which leave a GPU idle, so there the tokens are dealt into groups that are summed afterwards.
    let device = x.device();
    let is_split = device.is_autodiff() && !is_cpu(&device);
    let groups = if is_split { 1 << (batch * tokens).trailing_zeros().min(6) } else { 1 };
    let grouped = x.reshape([groups, batch * tokens / groups, inputs]);
    grouped.matmul(weight.clone().unsqueeze()).reshape([batch, tokens, outputs])
}
