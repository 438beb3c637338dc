//! Opening devices and moving numbers on and off them.

use crate::ops::host::{self, Host};
use crate::{ModelError, Result};
use burn::backend::DispatchDevice;
use burn::tensor::{Device, Tensor, TensorData};

/// The CPU, through burn's Flex backend and our kernels.
pub fn cpu() -> Device {
    Device::flex()
}

/// The best GPU that wgpu finds, and whether it is only the CPU playing one.
#[cfg(feature = "gpu")]
pub async fn gpu() -> Result<(Device, bool)> {
    let opened = Device::wgpu_options().init_with_setup_async().await;
    let (device, setup) =
        opened.map_err(|error| ModelError::Device(format!("no GPU could be opened: {error}")))?;
    // burn does not export the enum itself.
    Ok((device, format!("{:?}", setup.adapter.get_info().device_type) == "Cpu"))
}

/// Whether this is the CPU, with or without gradients.
pub fn is_cpu(device: &Device) -> bool {
    matches!(device.clone().without_autodiff().as_dispatch(), DispatchDevice::Flex(_))
}

/// Whether this build has a device that needs the plain bodies of the operations. In one that has
/// none they are dead code, and with them most of burn.
pub(crate) const NEEDS_PLAIN: bool = cfg!(any(feature = "gpu", feature = "train"));

/// Whether operations on this device run as SIMD kernels: on the CPU, when no gradient is wanted.
#[inline]
pub fn has_kernels(device: &Device) -> bool {
    !NEEDS_PLAIN || (!device.is_autodiff() && is_cpu(device))
}

/// A tensor of the row-major `values`.
pub fn upload<const D: usize>(values: Vec<f32>, shape: [usize; D], device: &Device) -> Tensor<D> {
    if has_kernels(device) {
        return host::tensor(values, shape);
    }
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// The tensor's values, row-major. A browser cannot block on the GPU, so every read is awaited.
pub async fn download<const D: usize>(tensor: Tensor<D>) -> Result<Vec<f32>> {
    if has_kernels(&tensor.device()) {
        return Ok(Host::new(tensor).values().to_vec());
    }
    let failed =
        |error: &dyn std::fmt::Display| ModelError::Device(format!("the device failed: {error}"));
    let data = tensor.into_data_async().await.map_err(|error| failed(&error))?;
    data.try_into_vec().map_err(|error| failed(&error))
}
