//! The loss that all of our models are trained on.

use crate::device::upload;
use crate::ops::gradient;
use burn::tensor::activation::log_softmax;
use burn::tensor::{Int, Tensor, TensorData};

/// Σ weight · −ln p(target) over the positions of `logits` [batch, tokens, classes].
///
/// Weights that sum to 1 give the mean; a position of weight 0 still needs a valid target.
pub fn cross_entropy(logits: Tensor<3>, targets: &[u32], weights: Vec<f32>) -> Tensor<1> {
    if gradient::applies(&logits.device()) {
        return gradient::cross_entropy(logits, targets, &weights);
    }
    plain(logits, targets, weights)
}

pub(crate) fn plain(logits: Tensor<3>, targets: &[u32], weights: Vec<f32>) -> Tensor<1> {
    let [batch, tokens, _] = logits.dims();
    let (shape, device) = ([batch, tokens, 1], logits.device());
    let targets = Tensor::<3, Int>::from_data(TensorData::new(targets.to_vec(), shape), &device);
    (log_softmax(logits, 2).gather(2, targets) * upload(weights, shape, &device)).sum().neg()
}
