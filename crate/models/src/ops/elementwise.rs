//! Sums and products of two tensors. burn's own would put its code for every type of element into
//! the first download.

use super::host::Host;
use crate::device::has_kernels;
use burn::tensor::Tensor;

/// x + y, where any axis of `y` may be 1.
pub fn add(x: Tensor<3>, y: Tensor<3>) -> Tensor<3> {
    if has_kernels(&x.device()) { combine(x, y, |x, y| x + y) } else { x + y }
}

/// x · y, where any axis of `y` may be 1.
pub fn multiply(x: Tensor<3>, y: Tensor<3>) -> Tensor<3> {
    if has_kernels(&x.device()) { combine(x, y, |x, y| x * y) } else { x * y }
}

fn combine(x: Tensor<3>, y: Tensor<3>, join: impl Fn(f32, f32) -> f32) -> Tensor<3> {
    // Along its leading axes of 1, `y` is read again and not copied.
    let (mut period, shape) = (x.dims(), y.dims());
    period[..shape.iter().take_while(|&&length| length == 1).count()].fill(1);
    let (mut x, y) = (Host::new(x), Host::new(if shape == period { y } else { y.expand(period) }));
    for values in x.values_mut().chunks_mut(y.values().len()) {
        values.iter_mut().zip(y.values()).for_each(|(x, &y)| *x = join(*x, y));
    }
    x.into_tensor()
}
