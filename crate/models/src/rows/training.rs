//! What the row transformer is trained on: honest proofs, end to end, with hard cases stressed.

use super::format::{Layout, length};
use super::network::VISIBLE_ROWS;
use super::teacher::Teacher;
use super::{RowConfig, RowTransformer};
use crate::Result;
use crate::device::upload;
use crate::ops::Memory;
use crate::train::{Shard, cross_entropy};
use crate::weights::Weights;
use burn::tensor::Tensor;
use rand::RngExt;
use spyhop_proofs::inputs::{Inputs, Pair, Spread, is_held_out};
use spyhop_proofs::random::{Rng, index};

/// How often the teacher subtracts less than it could, so that a model's timid guess is nothing new.
const TIMID_SHARE: f64 = 0.02;
/// The weight of the two tokens that choose the multiplier, where most errors are made.
const CHOICE_WEIGHT: f32 = 3.0;

/// The mean loss on `shard.examples` rows, all of one width.
pub fn loss(config: RowConfig, weights: &mut dyn Weights, mut shard: Shard) -> Result<Tensor<1>> {
    let network = RowTransformer::new(config, weights)?;
    let layout = draw_layout(&mut shard.rng, config.max_input);
    let mut rows = Rows::draw(&mut shard.rng, layout, config.max_input, shard.examples);
    let total: f32 = rows.weights[1..].iter().sum();
    let shares = rows.weights[1..].iter().map(|weight| weight / total.max(1.0)).collect();
    let targets = rows.tokens[1..].to_vec();
    rows.tokens.pop();
    Ok(cross_entropy(rows.logits(&network, layout, &weights.device()), &targets, shares))
}

/// Proofs end to end.
#[derive(Default)]
struct Rows {
    /// The rows' tokens, and one more for the last to predict.
    tokens: Vec<u32>,
    /// How much each token counts as a target.
    weights: Vec<f32>,
    /// For each row, how many rows of its proof come before it.
    depths: Vec<usize>,
}

impl Rows {
    fn draw(rng: &mut Rng, layout: Layout, max_input: u64, count: usize) -> Self {
        let mut rows = Self::default();
        while rows.depths.len() <= count {
            let (pair, most_rows) = draw_problem(rng, layout, max_input);
            if !is_held_out(pair) {
                rows.add_proof(rng, layout, pair, most_rows);
            }
        }
        rows.tokens.truncate(count * layout.row_length() + 1);
        rows.weights.truncate(rows.tokens.len());
        rows.depths.truncate(count);
        rows
    }

    fn add_proof(&mut self, rng: &mut Rng, layout: Layout, pair: Pair, most_rows: usize) {
        self.tokens.extend(layout.prompt(pair));
        self.weights.resize(self.tokens.len(), 0.0);
        self.depths.extend([0, 1]);
        let mut teacher = Teacher::new(pair);
        for depth in 2..most_rows {
            let best = teacher.multiplier();
            let written = match best {
                Some((d @ 2.., k)) if rng.random_bool(TIMID_SHARE) => {
                    Some((rng.random_range(1..d), k))
                }
                _ => best,
            };
            teacher.write(&mut self.tokens, written);
            self.weights.extend([CHOICE_WEIGHT, if written == best { CHOICE_WEIGHT } else { 0.0 }]);
            self.weights.resize(self.tokens.len(), 1.0);
            self.depths.push(depth);
            if best.is_none() {
                break;
            }
        }
    }

    /// [rows, row length, vocabulary], for tokens that fill whole rows.
    fn logits(
        &self,
        network: &RowTransformer,
        layout: Layout,
        device: &burn::tensor::Device,
    ) -> Tensor<3> {
        let (count, row, earlier) = (self.depths.len(), layout.row_length(), VISIBLE_ROWS - 1);
        let hide_other_proofs = |&depth: &usize| {
            (0..VISIBLE_ROWS * row)
                .map(move |key| if depth + key / row < earlier { Memory::HIDDEN } else { 0.0 })
        };
        let mask = upload(
            self.depths.iter().flat_map(hide_other_proofs).collect(),
            [count, 1, 1, VISIBLE_ROWS * row],
            device,
        );
        let memories =
            std::iter::repeat_with(|| Memory::EarlierRows { rows: earlier, mask: mask.clone() });
        // Every row takes the ring's last position, where the rows before it are in order.
        network.logits(network.forward(
            network.geometry(layout),
            &self.tokens,
            [count, earlier * row],
            memories,
        ))
    }
}

/// The width of a random problem. A width is drawn about as often as it has things to teach.
fn draw_layout(rng: &mut Rng, max_input: u64) -> Layout {
    let share = |width: u32| match width {
        // A round limit such as 1,000,000 is the only number of its width.
        _ if 10u64.pow(width - 1) == max_input => 3,
        _ => [1, 3, 8, 20, 22, 43, 50][width as usize - 1],
    };
    let widths =
        (1..=length(max_input)).flat_map(|width| std::iter::repeat_n(width as usize, share(width)));
    let widths: Vec<usize> = widths.collect();
    Layout { width: widths[index(rng, widths.len())] }
}

/// A pair of the given width, with the number of rows of its proof that are worth teaching.
fn draw_problem(rng: &mut Rng, layout: Layout, max_input: u64) -> (Pair, usize) {
    const WHOLE: usize = usize::MAX;
    let least = 10u64.pow(layout.width as u32 - 1);
    let most = max_input.min(10 * least - 1);
    let log_uniform = |rng: &mut Rng, max| Inputs { spread: Spread::LogUniform, max }.number(rng);
    // Numbers such as 90,099, whose carries run far, and which people like to type.
    let round = |rng: &mut Rng, digits| {
        (0..digits)
            .fold(0, |n, _| 10 * n + [0, 0, 0, 9, 9, 1, 5, rng.random_range(0..10)][index(rng, 8)])
    };
    let large = match index(rng, 10) {
        0 => round(rng, layout.width),
        1..=4 => (least as f64 * 10f64.powf(rng.random())) as u64,
        _ => 0,
    };
    let large =
        if (least..=most).contains(&large) { large } else { rng.random_range(least..=most) };
    let near = |rng: &mut Rng, centre: u64| {
        let offset = log_uniform(rng, 1 + centre / 8) - 1;
        if rng.random() { centre + offset } else { centre - offset }
    };
    let ((a, b), rows) = match index(rng, 100) {
        0..22 => ((large, log_uniform(rng, most)), WHOLE),
        22..34 => ((large, rng.random_range(1..=most)), WHOLE),
        // A large common factor.
        34..44 => {
            let factor = log_uniform(rng, large);
            ((large / factor * factor, log_uniform(rng, large / factor) * factor), WHOLE)
        }
        44..50 => {
            let digits = 1 + index(rng, layout.width);
            ((large, round(rng, digits)), WHOLE)
        }
        // Small quotients all the way down: the deepest runs of Euclid's algorithm.
        50..52 => {
            let (mut a, mut b) = (rng.random_range(1..4), 0);
            while a < least {
                (a, b) = (a * [1, 1, 1, 1, 2][index(rng, 5)] + b, a);
            }
            ((a, b), WHOLE)
        }
        // The same leading digits, so that only the lower ones tell which is greater.
        52..68 => ((large, near(rng, large)), 5),
        // Almost a multiple: the multiplier is on a knife's edge, and the remainder collapses.
        68..80 => {
            let times =
                rng.random_range(1..10) * 10u64.pow(rng.random_range(0..layout.width as u32));
            ((large, near(rng, large / times)), 6)
        }
        // Every pair of leading digits equally often.
        _ => {
            let digits = rng.random_range(1..=layout.width as u32);
            ((large, rng.random_range(10u64.pow(digits - 1)..10u64.pow(digits))), 6)
        }
    };
    let pair = if rng.random_bool(0.6) { (a, b) } else { (b, a) };
    if a.min(b) >= 1 && (least..=most).contains(&a.max(b)) {
        (pair, rows)
    } else {
        draw_problem(rng, layout, max_input)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::{cpu, download};
    use crate::file::{ModelFile, Precision};
    use crate::prover::Prover;
    use crate::train::{Decay, Optimiser, Recipe, Trainer};
    use futures_lite::future::block_on;
    use spyhop_proofs::random::seeded;

    const TINY: RowConfig = RowConfig { layers: 2, heads: 2, width: 16, max_input: 1000 };

    fn trainer() -> Trainer {
        let optimiser = Optimiser::Muon { rate: 0.02, adam_rate: 0.02, weight_decay: 0.01 };
        let recipe = Recipe {
            seed: 1,
            steps: 24,
            batch: 24,
            shards: 2,
            optimiser,
            warm_up: 2,
            decay: Decay::Linear { share: 0.5 },
            clip: 1.0,
        };
        Trainer::new(ModelFile::new(super::super::KIND, &TINY), recipe, |weights| {
            RowTransformer::new(TINY, weights)
        })
        .unwrap()
    }

    fn train(trainer: &mut Trainer, steps: usize) -> Vec<f32> {
        (0..steps)
            .map(|_| {
                block_on(trainer.step(&cpu(), |weights, shard| loss(TINY, weights, shard))).unwrap()
            })
            .collect()
    }

    #[test]
    fn the_loss_falls_and_a_resumed_run_is_the_same_run() {
        let mut whole = trainer();
        train(&mut whole, 10);
        let saved = whole.checkpoint().to_bytes(Precision::Full);
        let losses = train(&mut whole, 14);
        assert!(whole.is_finished() && losses[13] < 0.6 * 100f32.ln(), "{losses:?}");

        let mut resumed = trainer();
        resumed.resume(&ModelFile::from_bytes(&saved).unwrap()).unwrap();
        assert_eq!(train(&mut resumed, 14), losses);
        assert_eq!(resumed.model(), whole.model());
    }

    #[test]
    fn decoding_with_the_ring_cache_sees_what_training_saw() {
        let (trainer, layout, device) = (trainer(), Layout { width: 3 }, cpu().autodiff());
        let mut rows = Rows::default();
        rows.add_proof(&mut seeded(1, 0), layout, (77, 300), usize::MAX);
        let start = rows.tokens.len();
        rows.add_proof(&mut seeded(1, 0), layout, (610, 377), usize::MAX);
        let trained = RowTransformer::load(trainer.model(), &device).unwrap();
        let expected = block_on(download(rows.logits(&trained, layout, &device))).unwrap();

        let network = RowTransformer::load(trainer.model(), &cpu()).unwrap();
        let mut decoder = network.decoder(2 * layout.row_length());
        let mut fed = start;
        for end in start + 2 * layout.row_length()..=rows.tokens.len() {
            let logits = block_on(download(decoder.feed(&rows.tokens[fed..end], 1))).unwrap();
            assert!(
                logits
                    .iter()
                    .zip(&expected[(end - 1) * 100..])
                    .all(|(ours, theirs)| (ours - theirs).abs() < 1e-4)
            );
            fed = end;
        }
    }

    #[test]
    fn no_held_out_or_oversized_pair_is_ever_set() {
        let rng = &mut seeded(2, 0);
        for max_input in [9, 10, 10_000, 54_321, 1_000_000] {
            for _ in 0..30 {
                let layout = draw_layout(rng, max_input);
                let rows = Rows::draw(rng, layout, max_input, 300);
                let lines = layout.read(&rows.tokens).lines;
                let remainder = |index: usize| match lines[index].content {
                    crate::prover::LineContent::Row { r, .. } => r,
                    _ => unreachable!(),
                };
                for second in (1..300).filter(|&row| rows.depths[row] == 1) {
                    let pair = (remainder(second - 1), remainder(second));
                    assert!(!is_held_out(pair) && pair.0.max(pair.1) <= max_input);
                }
            }
        }
    }
}
