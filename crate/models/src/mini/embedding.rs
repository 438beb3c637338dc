//! A sound as one vector, for distances and probes.

use super::codec::LATENT;
use super::{Mini, ROWS, WINDOW};
use crate::Result;
use crate::device::download;
use crate::file::ModelFile;
use crate::masked::Tokens;
use rand::seq::SliceRandom;
use spyhop_proofs::random::seeded;

impl Mini {
    /// The sound network's layers.
    pub fn layers(&self) -> usize {
        self.networks.sound.shape().layers
    }

    /// The mean over the positions of the sound network's residual stream after `layer`, counted
    /// from 0; or, with none, of the codec's own vectors.
    pub async fn embed(&self, tokens: &Tokens, layer: Option<usize>) -> Result<Vec<f32>> {
        let mut values = Vec::new();
        let Some(layer) = layer else {
            let latents = self.codec.latents();
            for (at, row) in
                (0..tokens.positions()).flat_map(|at| (0..ROWS).map(move |row| (at, row)))
            {
                values.extend(&latents[row][usize::from(tokens[(row, at)]) * LATENT..][..LATENT]);
            }
            return Ok(mean(&values, ROWS * LATENT));
        };
        // As in generation, the network sees the background and a window of clicks at a time.
        for first in (1..tokens.positions().max(2)).step_by(WINDOW) {
            let cell = |row, at| tokens[(row, if at == 0 { 0 } else { first + at - 1 })];
            let window = Tokens::from_fn(ROWS, 1 + WINDOW.min(tokens.positions() - first), cell);
            values.extend(download(self.networks.sound.hidden(&[window], layer + 1)).await?);
        }
        Ok(mean(&values, self.networks.sound.shape().width))
    }
}

fn mean(values: &[f32], width: usize) -> Vec<f32> {
    let sum = |column: usize| values[column..].iter().step_by(width).sum::<f32>();
    (0..width).map(|column| sum(column) / (values.len() / width) as f32).collect()
}

/// Shuffles each tensor of both networks, which keeps its scale and loses all that was learnt.
/// The codec stays as it is.
pub fn scramble(file: &mut ModelFile) {
    let rng = &mut seeded(0, 0);
    for (name, array) in &mut file.arrays {
        if name.starts_with("rhythm.") || name.starts_with("sound.") {
            array.values.shuffle(rng);
        }
    }
}
