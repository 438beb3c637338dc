//! RMS and layer normalisation, with a gain and no bias.

use super::host::{self, Host};
use crate::device::has_kernels;
use burn::tensor::Tensor;
use spyhop_kernels::norm::normalise;

/// Normalises each token.
#[derive(Clone)]
pub struct Norm {
    pub(super) gain: Tensor<1>,
    pub(super) centre: bool,
    pub(super) epsilon: f32,
}

impl Norm {
    /// gain · x / √(mean(x²) + 1e-6)
    pub fn rms(gain: Tensor<1>) -> Self {
        Self { gain, centre: false, epsilon: 1e-6 }
    }

    /// gain · (x − mean) / √(biased variance + 1e-5)
    pub fn layer(gain: Tensor<1>) -> Self {
        Self { gain, centre: true, epsilon: 1e-5 }
    }

    /// Keeps the shape [batch, tokens, width].
    pub fn forward(&self, x: Tensor<3>) -> Tensor<3> {
        if has_kernels(&x.device()) {
            let shape = x.dims();
            let (x, gain) = (Host::new(x), Host::new(self.gain.clone()));
            return host::tensor(
                normalise(x.values(), gain.values(), self.centre, self.epsilon),
                shape,
            );
        }
        #[cfg(feature = "gpu")]
        if super::shaders::apply(&x.device()) {
            return super::shaders::normalise(x, self.gain.clone(), self.centre, self.epsilon);
        }
        #[cfg(feature = "train")]
        if super::gradient::applies(&x.device()) {
            return super::gradient::norm(self, x);
        }
        self.plain(x)
    }

    pub(super) fn plain(&self, x: Tensor<3>) -> Tensor<3> {
        let x = if self.centre { x.clone() - x.mean_dim(2) } else { x };
        let scale = ((x.clone() * x.clone()).mean_dim(2) + self.epsilon).sqrt().recip();
        x * scale * self.gain.clone().unsqueeze()
    }
}
