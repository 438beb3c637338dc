//! The operations as one GPU dispatch each, for inference. Their plain bodies take up to a dozen.

mod attention;
mod product;
mod rowwise;

pub use attention::{MOST_HEAD_WIDTH, attention};
pub use product::Matrix;
pub use rowwise::{gated_gelu, normalise, snake};

use burn::backend::Cube;
use burn::tensor::{Device, Tensor};
use burn_cubecl::cubecl::{calculate_cube_count_elemwise, prelude::*};
use burn_cubecl::{kernel::into_contiguous, ops::numeric, tensor::CubeTensor};

/// Whether operations on this device run as these shaders: on a GPU, when no gradient is wanted.
pub fn apply(device: &Device) -> bool {
    !device.is_autodiff() && !crate::device::is_cpu(device)
}

/// The backend's own view of a GPU tensor, strides and all.
fn primitive<const D: usize>(tensor: Tensor<D>) -> CubeTensor {
    tensor.try_into_primitive::<Cube>().expect("shaders are only given GPU tensors")
}

/// The tensor's values, row-major.
fn buffer<const D: usize>(tensor: Tensor<D>) -> BufferArg {
    into_contiguous(primitive(tensor)).into_buffer_arg()
}

/// The tensor of this shape that `launch` writes, given the client, `x` and the result's buffer.
fn compute(
    x: Tensor<3>,
    shape: [usize; 3],
    launch: impl FnOnce(&Client, BufferArg, BufferArg),
) -> Tensor<3> {
    let x = into_contiguous(primitive(x));
    let (client, device) = (x.client.clone(), x.device.clone());
    let out = numeric::empty_device_contiguous_dtype(client, device, shape.into(), x.dtype);
    launch(&out.client, x.into_buffer_arg(), out.clone().into_buffer_arg());
    Tensor::from_primitive::<Cube>(out)
}

/// The values that a thread reads at once, along axes of these lengths.
fn vector_size(lengths: &[usize]) -> usize {
    if lengths.iter().all(|length| length.is_multiple_of(4)) { 4 } else { 1 }
}

/// Workgroups with at least this many threads in all.
fn spread(client: &Client, threads: usize) -> (CubeCount, CubeDim) {
    let group = CubeDim::new_1d(64);
    (calculate_cube_count_elemwise(client, threads, group), group)
}
