//! A projection, whose weight is trainable or packed.

use super::host::{self, Host};
use crate::device::{has_kernels, is_cpu};
use burn::tensor::Tensor;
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
}

impl Linear {
    /// A projection by `weight` [outputs, inputs], packed now if its device has kernels.
    pub fn new(weight: Tensor<2>) -> Self {
        let [_, inputs] = weight.dims();
        let matrix = if has_kernels(&weight.device()) {
            Matrix::Packed(PackedMatrix::new(Host::new(weight).values(), inputs))
        } else {
            Matrix::Plain(weight.transpose())
        };
        Self { matrix, bias: None }
    }

    /// The same projection, followed by `bias` [outputs].
    pub fn with_bias(self, bias: Tensor<1>) -> Self {
        Self { bias: Some(bias.unsqueeze()), ..self }
    }

    /// [batch, tokens, inputs] → [batch, tokens, outputs]
    pub fn forward(&self, x: Tensor<3>) -> Tensor<3> {
        self.project(x, None)
    }

    /// `residual` plus the projection of `x`.
    pub fn add_to(&self, residual: Tensor<3>, x: Tensor<3>) -> Tensor<3> {
        self.project(x, Some(residual))
    }

    fn project(&self, x: Tensor<3>, residual: Option<Tensor<3>>) -> Tensor<3> {
        let [batch, tokens, _] = x.dims();
        let product = match &self.matrix {
            Matrix::Plain(weight) => match residual {
                Some(residual) => residual + plain_product(x, weight),
                None => plain_product(x, weight),
            },
            Matrix::Packed(packed) => {
                let shape = [batch, tokens, packed.outputs()];
                let zeros = || host::tensor(vec![0.0; shape.iter().product()], shape);
                let mut sums = Host::new(residual.unwrap_or_else(zeros));
                packed.add_product(Host::new(x).values(), sums.values_mut());
                sums.into_tensor()
            }
        };
        match &self.bias {
            Some(bias) => product + bias.clone(),
            None => product,
        }
    }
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
