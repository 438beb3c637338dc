//! The thesis's head, Linear(→128), ReLU, Linear(→classes), trained by Adam on cross-entropy.
//!
//! Every sum runs in a fixed order, so one seed gives one result on every platform.

use crate::random::Rng;
use rand::RngExt;
use rand::seq::SliceRandom;

const HIDDEN: usize = 128;
const BATCH: usize = 32;
/// Ten times the thesis's rate, since a few hundred clips give few steps.
const RATE: f32 = 1e-3;

/// A vector, with a last entry of 1 for the bias, and its class.
pub type Example = (Vec<f32>, usize);

/// A head in training.
pub struct Head {
    /// [inputs, HIDDEN], then [classes, HIDDEN + 1].
    weights: Vec<f32>,
    /// Where the second layer starts.
    split: usize,
    /// Adam's two moments, and the powers of its decay rates.
    moments: Vec<[f32; 2]>,
    decayed: [f32; 2],
}

fn add(sum: &mut [f32], scale: f32, values: &[f32]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += scale * value);
}

impl Head {
    /// Random weights, for vectors of `inputs` entries.
    pub fn new(inputs: usize, classes: usize, rng: &mut Rng) -> Self {
        let (split, length) = (inputs * HIDDEN, inputs * HIDDEN + classes * (HIDDEN + 1));
        let fan_in = |at| if at < split { inputs } else { HIDDEN } as f32;
        let weight = |at| rng.random_range(-1.0..1.0f32) / fan_in(at).sqrt();
        let weights = (0..length).map(weight).collect();
        Self { weights, split, moments: vec![[0.0; 2]; length], decayed: [1.0; 2] }
    }

    /// The hidden layer with a last entry of 1, and each class's probability.
    fn forward(&self, vector: &[f32]) -> ([f32; HIDDEN + 1], Vec<f32>) {
        let (first, second) = self.weights.split_at(self.split);
        let mut hidden = [0.0; HIDDEN + 1];
        vector.iter().zip(first.chunks(HIDDEN)).for_each(|(&x, row)| add(&mut hidden, x, row));
        hidden = hidden.map(|value| value.max(0.0));
        hidden[HIDDEN] = 1.0;
        let logit = |row: &[f32]| row.iter().zip(hidden).map(|(w, h)| w * h).sum::<f32>();
        let logits: Vec<f32> = second.chunks(HIDDEN + 1).map(logit).collect();
        let peak = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        let odds: Vec<f32> = logits.iter().map(|logit| libm::expf(logit - peak)).collect();
        let total: f32 = odds.iter().sum();
        (hidden, odds.iter().map(|odds| odds / total).collect())
    }

    /// The likeliest class.
    pub fn predict(&self, vector: &[f32]) -> usize {
        let chances = self.forward(vector).1;
        (0..chances.len()).max_by(|&a, &b| chances[a].total_cmp(&chances[b])).unwrap_or(0)
    }

    /// The summed cross-entropy.
    pub fn loss(&self, examples: &[Example]) -> f32 {
        examples.iter().map(|(x, class)| -libm::logf(self.forward(x).1[*class].max(1e-9))).sum()
    }

    /// One pass over `examples`, which it shuffles.
    pub fn epoch(&mut self, examples: &mut [Example], rng: &mut Rng) {
        examples.shuffle(rng);
        for batch in examples.chunks(BATCH) {
            let mut gradient = vec![0.0; self.weights.len()];
            batch.iter().for_each(|example| self.backward(example, &mut gradient));
            self.decayed = [self.decayed[0] * 0.9, self.decayed[1] * 0.999];
            let state = self.weights.iter_mut().zip(&mut self.moments);
            for ((weight, [mean, square]), sum) in state.zip(gradient) {
                let slope = sum / batch.len() as f32;
                // The floor keeps the moments of dead units out of the slow subnormal range.
                *mean = 0.9 * *mean + 0.1 * slope + 1e-30;
                *square = 0.999 * *square + 0.001 * slope * slope + 1e-30;
                let spread = (*square / (1.0 - self.decayed[1])).sqrt() + 1e-8;
                *weight -= RATE * *mean / (1.0 - self.decayed[0]) / spread;
            }
        }
    }

    fn backward(&self, (vector, class): &Example, gradient: &mut [f32]) {
        let (hidden, mut errors) = self.forward(vector);
        errors[*class] -= 1.0;
        let (first, second) = gradient.split_at_mut(self.split);
        let mut blame = [0.0; HIDDEN];
        let rows = second.chunks_mut(HIDDEN + 1).zip(self.weights[self.split..].chunks(HIDDEN + 1));
        for (error, (slopes, weights)) in errors.into_iter().zip(rows) {
            add(slopes, error, &hidden);
            add(&mut blame, error, weights);
        }
        blame.iter_mut().zip(hidden).for_each(|(blame, h)| *blame *= f32::from(h > 0.0));
        vector.iter().zip(first.chunks_mut(HIDDEN)).for_each(|(&x, row)| add(row, x, &blame));
    }
}
