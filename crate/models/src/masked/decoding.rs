//! Iterative parallel decoding (MaskGIT), after `VampNet.generate` of github.com/Project-CETI/wham.
//!
//! Each step draws a token for every masked cell, keeps the confident ones and masks the rest
//! again. The network stays outside: a caller runs it on [`Decoding::tokens`] and hands the logits
//! to [`Decoding::step`], so a GPU is read once a step and a job can yield in between.

use rand::{Rng, RngExt};
use spyhop_audio::dsp::argmax;

use super::{MASK, Mask, Tokens};

/// How tokens are drawn. The default is the reference library's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampling {
    /// Passes of the network, S.
    pub steps: usize,
    /// τ, which divides the logits. 0 or less acts as 1.
    pub temperature: f32,
    /// μ, the weight of the noise in the choice of cells to keep. The app's `masktemp` is μ / 10.
    pub mask_temperature: f32,
    /// Draws only among the likeliest tokens that make up this probability.
    pub top_p: Option<f32>,
    /// The share of the steps that draw; later ones take the likeliest token. Negative for none.
    pub sample_cutoff: f64,
}

impl Default for Sampling {
    fn default() -> Self {
        Self {
            steps: 36,
            temperature: 1.0,
            mask_temperature: 10.5,
            top_p: None,
            sample_cutoff: 1.0,
        }
    }
}

/// The share of cells still masked at `progress` in [0, 1]. Training draws its masks from it too.
pub fn masked_share(progress: f32) -> f32 {
    // The angle is rounded to f32 as in the reference: at 2/3 the cosine must fall just under ½.
    (f64::from(progress * std::f32::consts::PI / 2.0).cos() as f32).max(1e-10)
}

/// How many of `cells` the schedule leaves masked after step `step` of `steps`.
pub fn scheduled(cells: usize, step: usize, steps: usize) -> usize {
    (masked_share(progress(step, steps)) * cells as f32) as usize
}

fn progress(step: usize, steps: usize) -> f32 {
    ((step + 1) as f64 / steps as f64) as f32
}

/// A grid on its way from masked to whole.
#[derive(Clone, Debug)]
pub struct Decoding {
    tokens: Tokens,
    conditioning: usize,
    vocabulary: usize,
    sampling: Sampling,
    masked_at_start: usize,
    steps_done: usize,
}

impl Decoding {
    /// Masks `tokens` where `mask` says, except in the first `conditioning` rows, which the
    /// network reads and does not predict.
    pub fn new(
        tokens: &Tokens,
        mask: &Mask,
        conditioning: usize,
        vocabulary: usize,
        sampling: Sampling,
    ) -> Self {
        assert!(sampling.steps > 0, "decoding takes at least one step");
        let mut mask = mask.clone();
        (0..conditioning).for_each(|row| mask.row_mut(row).fill(false));
        let tokens = tokens.masked(&mask);
        let masked_at_start = mask.cells().iter().filter(|&&masked| masked).count();
        Self { tokens, conditioning, vocabulary, sampling, masked_at_start, steps_done: 0 }
    }

    /// The grid as it stands: the network's next input, or the result.
    pub fn tokens(&self) -> &Tokens {
        &self.tokens
    }

    /// Where MASK remains.
    pub fn mask(&self) -> Mask {
        let cells = self.tokens.cells().iter().map(|&token| token == MASK);
        Mask::new(self.tokens.rows(), cells.collect())
    }

    /// The steps taken so far.
    pub fn steps_done(&self) -> usize {
        self.steps_done
    }

    /// Whether no MASK is left, which is so after the last step at the latest.
    pub fn is_done(&self) -> bool {
        !self.tokens.cells().contains(&MASK)
    }

    /// Takes a step, given the logits [positions, predicted rows, vocabulary] of [`Self::tokens`].
    /// A logit of −∞ rules its token out.
    ///
    /// The last masked cell is masked again at every step until the end. A step that leaves the
    /// grid as it was leaves its logits too, so the next is taken at once.
    pub fn step(&mut self, logits: &[f32], rng: &mut impl Rng) {
        let before = self.tokens.clone();
        while !self.is_done() && self.tokens == before {
            self.step_with(logits, |_| [rng.random(), rng.random()]);
        }
    }

    /// One step, with given draws from [0, 1): for each masked cell, numbered position · predicted
    /// rows + row, one for its token and one for the noise on its confidence.
    pub fn step_with(&mut self, logits: &[f32], mut uniforms: impl FnMut(usize) -> [f32; 2]) {
        let Sampling { steps, mask_temperature, sample_cutoff, .. } = self.sampling;
        let predicted = self.tokens.rows() - self.conditioning;
        let expected = self.tokens.positions() * predicted * self.vocabulary;
        assert_eq!(logits.len(), expected, "the logits' shape");
        let draws = self.steps_done as f64 / steps as f64 <= sample_cutoff;
        let noise = mask_temperature * (1.0 - progress(self.steps_done, steps));

        let mut filled = Vec::new();
        let mut weights = vec![0.0; self.vocabulary];
        for (cell, logits) in logits.chunks(self.vocabulary).enumerate() {
            let place = (self.conditioning + cell % predicted, cell / predicted);
            if self.tokens[place] == MASK {
                let [for_token, for_noise] = uniforms(cell);
                let total = self.sampling.weigh(logits, &mut weights);
                let token = if draws { draw(&weights, total, for_token) } else { argmax(logits) };
                let gumbel = -(-for_noise.max(1e-20).ln()).ln();
                let confidence = (f64::from(weights[token]) / total).ln() as f32 + noise * gumbel;
                self.tokens[place] = token as u16;
                filled.push((confidence, place));
            }
        }

        if self.steps_done + 1 < steps {
            let count = scheduled(self.masked_at_start, self.steps_done, steps);
            let count = count.min(filled.len().saturating_sub(1)).max(1);
            filled.sort_by(|a, b| a.0.total_cmp(&b.0));
            // Cells that held no MASK count as infinitely confident.
            let cut = filled.get(count).map_or(f32::INFINITY, |cell| cell.0);
            for &(_, place) in filled.iter().take_while(|cell| cell.0 < cut) {
                self.tokens[place] = MASK;
            }
        }
        self.steps_done += 1;
    }
}

impl Sampling {
    /// Fills `weights` in proportion to the tokens' probabilities, and returns their sum.
    fn weigh(&self, logits: &[f32], weights: &mut [f32]) -> f64 {
        let peak = logits[argmax(logits)];
        let temperature = if self.temperature > 0.0 { self.temperature } else { 1.0 };
        for (weight, logit) in weights.iter_mut().zip(logits) {
            *weight = ((logit - peak) / temperature).exp();
        }
        if let Some(top_p) = self.top_p.filter(|&top_p| top_p < 1.0) {
            // The nucleus is chosen before the temperature is applied.
            let share = |token: usize| f64::from((logits[token] - peak).exp());
            let mut order: Vec<usize> = (0..logits.len()).collect();
            order.sort_by(|&a, &b| logits[b].total_cmp(&logits[a]));
            let limit = f64::from(top_p) * (0..logits.len()).map(share).sum::<f64>();
            let mut ahead = 0.0;
            for token in order {
                if ahead > limit {
                    weights[token] = 0.0;
                }
                ahead += share(token);
            }
        }
        weights.iter().map(|&weight| f64::from(weight)).sum()
    }
}

/// The first token whose cumulative probability exceeds `uniform`.
fn draw(weights: &[f32], total: f64, uniform: f32) -> usize {
    let mut cumulative = 0.0;
    let passes = |&weight: &f32| {
        cumulative += f64::from(weight);
        cumulative > f64::from(uniform) * total
    };
    weights.iter().position(passes).unwrap_or_else(|| argmax(weights))
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn no_grid_is_run_twice_and_the_result_is_that_of_every_step() {
        let (tokens, mask) = (Tokens::new(1, vec![0; 5]), Mask::new(1, vec![true; 5]));
        let start = Decoding::new(&tokens, &mask, 0, 3, Sampling::default());
        let logits = [0.0, 0.3, 0.5].repeat(5);
        for seed in 0..20 {
            let [mut quick, mut slow] = [start.clone(), start.clone()];
            let [mut one, mut other] = [seed; 2].map(rand_chacha::ChaCha8Rng::seed_from_u64);
            (0..5).for_each(|_| quick.step(&logits, &mut one));
            (0..36).for_each(|_| slow.step_with(&logits, |_| [other.random(), other.random()]));
            assert!(quick.is_done());
            assert_eq!((quick.tokens(), one), (slow.tokens(), other));
        }
    }

    #[test]
    fn any_grid_ends_whole_with_its_prompt_kept_and_no_forbidden_token() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for case in 0..300 {
            let (positions, conditioning) = (1 + case % 7, case % 2);
            let tokens = Tokens::from_fn(3, positions, |_, _| 4);
            let mask = Mask::from_fn(3, positions, |_, _| rng.random_bool(0.6));
            let top_p = (case % 3 == 0).then_some(0.5);
            let sampling = Sampling { steps: 1 + case % 11, top_p, ..Sampling::default() };
            let mut decoding = Decoding::new(&tokens, &mask, conditioning, 5, sampling);
            let logits =
                [0.0, 1.0, 0.5, 2.0, f32::NEG_INFINITY].repeat(positions * (3 - conditioning));
            while !decoding.is_done() {
                decoding.step(&logits, &mut rng);
            }
            assert!(decoding.steps_done() <= sampling.steps);
            for (cell, &token) in decoding.tokens().cells().iter().enumerate() {
                let generated = mask.cells()[cell] && cell / positions >= conditioning;
                assert!(if generated { token < 4 } else { token == 4 });
            }
        }
    }
}
