//! Choosing the device for a job, and loading our own model files.

use crate::host::Backend;
use crate::{Context, Fault, JobError, Result};
use spyhop_models::file::ModelFile;
use spyhop_models::{Device, device};

/// What kind of work a job gives its device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    /// Many small steps, each read back. One round trip to a GPU outlasts a whole step on the CPU.
    Light,
    /// Large products, which any real GPU does faster.
    Heavy,
}

impl Context {
    /// The device that the caller asked for, or else the faster one. Never a software adapter unasked.
    pub async fn device(&self, workload: Workload) -> Result<Device> {
        match (self.host.backend(), workload) {
            (Backend::Gpu, _) => Ok(gpu().await?.0),
            (Backend::Auto, Workload::Heavy) => match gpu().await {
                Ok((device, false)) => Ok(device),
                _ => Ok(device::cpu()),
            },
            _ => Ok(device::cpu()),
        }
    }

    /// One of the shipped models, by its name without `.safetensors`.
    pub async fn shipped_model(&self, name: &str) -> Result<ModelFile> {
        let bytes = self.host.asset(&format!("{name}.safetensors")).await?;
        ModelFile::from_bytes(&bytes).map_err(|error| JobError::new(Fault::Asset, error))
    }
}

/// The backend that a device belongs to, as reports and cache keys name it.
pub fn backend_name(device: &Device) -> &'static str {
    if device::is_cpu(device) { "cpu" } else { "gpu" }
}

/// The GPU, opened and checked once, and whether it is a software adapter.
#[cfg(feature = "gpu")]
async fn gpu() -> Result<(Device, bool)> {
    thread_local!(static OPENED: std::cell::OnceCell<(Device, bool)> = const { std::cell::OnceCell::new() });
    if let Some(opened) = OPENED.with(|opened| opened.get().cloned()) {
        return Ok(opened);
    }
    let gpu = device::gpu().await?;
    spyhop_models::ops::check_against_cpu(&gpu.0).await?;
    Ok(OPENED.with(|opened| opened.get_or_init(|| gpu).clone()))
}

#[cfg(not(feature = "gpu"))]
async fn gpu() -> Result<(Device, bool)> {
    Err(JobError::new(Fault::Device, "this build has no GPU backend: build it with --features gpu"))
}
