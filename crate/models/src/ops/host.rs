//! Borrowing a CPU tensor's storage for a kernel, without a copy.

use burn::backend::{Flex, flex::FlexTensor};
use burn::tensor::{Tensor, TensorData};
use std::ops::Range;

/// A CPU tensor whose values are contiguous and row-major.
pub struct Host {
    flex: FlexTensor,
    /// Where they lie in its storage.
    span: Range<usize>,
}

impl Host {
    /// Takes a tensor on a device that has kernels.
    pub fn new<const D: usize>(tensor: Tensor<D>) -> Self {
        Self::from_flex(primitive(tensor))
    }

    fn from_flex(flex: FlexTensor) -> Self {
        match flex.layout().contiguous_offsets() {
            Some((start, end)) => Self { flex, span: start..end },
            None => Self::from_flex(flex.to_contiguous()),
        }
    }

    /// The values.
    pub fn values(&self) -> &[f32] {
        &self.flex.storage()[self.span.clone()]
    }

    /// The values to overwrite. They are copied first if another tensor shares them.
    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.flex.storage_mut()[self.span.clone()]
    }

    /// The tensor again.
    pub fn into_tensor<const D: usize>(self) -> Tensor<D> {
        Tensor::from_primitive::<Flex>(self.flex)
    }
}

/// A CPU tensor that owns the row-major `values`.
pub fn tensor<const D: usize>(values: Vec<f32>, shape: [usize; D]) -> Tensor<D> {
    Tensor::from_primitive::<Flex>(FlexTensor::from_data(TensorData::new(values, shape)))
}

/// The backend's own view of a CPU tensor, strides and all.
pub fn primitive<const D: usize>(tensor: Tensor<D>) -> FlexTensor {
    tensor.try_into_primitive::<Flex>().expect("kernels are only given CPU tensors")
}
