//! Borrowing a CPU tensor's storage for a kernel, without a copy.

use burn::backend::{Flex, flex::FlexTensor};
use burn::tensor::{Tensor, TensorData};

/// A CPU tensor whose values are contiguous and row-major.
pub struct Host(FlexTensor);

impl Host {
    /// Takes a tensor on a device that has kernels.
    pub fn new<const D: usize>(tensor: Tensor<D>) -> Self {
        let flex = primitive(tensor);
        Self(if flex.as_slice::<f32>().is_some() { flex } else { flex.to_contiguous() })
    }

    /// The values.
    pub fn values(&self) -> &[f32] {
        self.0.as_slice().expect("contiguous since construction")
    }

    /// The values to overwrite. They are copied first if another tensor shares them.
    pub fn values_mut(&mut self) -> &mut [f32] {
        let (start, end) =
            self.0.layout().contiguous_offsets().expect("contiguous since construction");
        &mut self.0.storage_mut()[start..end]
    }

    /// The tensor again.
    pub fn into_tensor<const D: usize>(self) -> Tensor<D> {
        Tensor::from_primitive::<Flex>(self.0)
    }
}

/// A CPU tensor that owns the row-major `values`.
pub fn tensor<const D: usize>(values: Vec<f32>, shape: [usize; D]) -> Tensor<D> {
    Host(FlexTensor::from_data(TensorData::new(values, shape))).into_tensor()
}

/// The backend's own view of a CPU tensor, strides and all.
pub fn primitive<const D: usize>(tensor: Tensor<D>) -> FlexTensor {
    tensor.try_into_primitive::<Flex>().expect("kernels are only given CPU tensors")
}
