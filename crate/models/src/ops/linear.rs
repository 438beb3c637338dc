//! A projection, whose weight is trainable, packed or rounded to 8 bits.

use super::host::{self, Host};
use crate::device::{has_kernels, is_cpu, upload};
use burn::tensor::quantization::QuantScheme;
use burn::tensor::{Device, Tensor, TensorData};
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
    /// Four levels to a word, [outputs, inputs], and each output's scale, [1, 1, outputs].
    PlainInt8(Tensor<2>, Tensor<3>),
    PackedInt8(PackedInt8),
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

    /// A projection by an 8-bit weight, which stays that small on the device.
    pub fn compact(weight: Quantised, device: &Device) -> Self {
        let outputs = weight.scales.len();
        let shape = [outputs, weight.values.len() / outputs];
        let matrix = if has_kernels(device) {
            Matrix::PackedInt8(PackedInt8::new(&weight))
        } else {
            // A row that is no whole number of words cannot be packed.
            let levels = if shape[1].is_multiple_of(4) {
                let data = TensorData::quantized(
                    weight.values,
                    shape,
                    QuantScheme::default(),
                    &[1.0],
                    None,
                );
                Tensor::from_data(data, device)
            } else {
                upload(weight.values.into_iter().map(f32::from).collect(), shape, device)
            };
            Matrix::PlainInt8(levels, upload(weight.scales, [1, 1, outputs], device))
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
        let product = match &self.matrix {
            Matrix::Plain(weight) => plus(residual, plain_product(x, weight)),
            Matrix::PlainInt8(levels, scales) => {
                let levels = levels.clone().dequantize().transpose();
                plus(residual, plain_product(x, &levels) * scales.clone())
            }
            Matrix::Packed(packed) => {
                by_kernel(x, residual, packed.outputs(), |x, sums| packed.add_product(x, sums))
            }
            Matrix::PackedInt8(packed) => {
                by_kernel(x, residual, packed.outputs(), |x, sums| packed.add_product(x, sums))
            }
        };
        match &self.bias {
            Some(bias) => product + bias.clone(),
            None => product,
        }
    }
}

/// `x`, added to the residual if there is one.
pub(super) fn plus(residual: Option<Tensor<3>>, x: Tensor<3>) -> Tensor<3> {
    match residual {
        Some(residual) => residual + x,
        None => x,
    }
}

fn by_kernel(
    x: Tensor<3>,
    residual: Option<Tensor<3>>,
    outputs: usize,
    add_product: impl FnOnce(&[f32], &mut [f32]),
) -> Tensor<3> {
    let [batch, tokens, _] = x.dims();
    let zeros = || host::tensor(vec![0.0; batch * tokens * outputs], [batch, tokens, outputs]);
    let mut sums = Host::new(residual.unwrap_or_else(zeros));
    add_product(Host::new(x).values(), sums.values_mut());
    sums.into_tensor()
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
