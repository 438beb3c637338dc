//! What a masked token model is trained on: guessing the cells that were hidden from it.

use burn::tensor::Tensor;

use super::{Mask, Network, Shape, Tokens};
use crate::train::cross_entropy;

impl Network {
    /// The mean cross-entropy at the masked cells of equally long grids, in nats.
    pub fn loss(&self, examples: &[(Tokens, Mask)]) -> Tensor<1> {
        let Shape { rows, conditioning, vocabulary, .. } = self.shape();
        let inputs: Vec<Tokens> =
            examples.iter().map(|(tokens, mask)| tokens.masked(mask)).collect();
        let (mut targets, mut masked) = (Vec::new(), Vec::new());
        for (tokens, mask) in examples {
            for position in 0..tokens.positions() {
                targets.extend((conditioning..rows).map(|row| u32::from(tokens[(row, position)])));
                masked.extend((conditioning..rows).map(|row| f32::from(mask[(row, position)])));
            }
        }
        let count = masked.iter().sum::<f32>().max(1.0);
        let logits = self.forward(&inputs).reshape([1, targets.len(), vocabulary]);
        cross_entropy(logits, &targets, masked.into_iter().map(|weight| weight / count).collect())
    }
}
