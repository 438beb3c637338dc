//! Residual vector quantisation on a learned basis.
//!
//! As in the published codec, each stage projects what is left of a vector to eight dimensions and
//! looks for the nearest code there. Here the projection is the residual's principal axes and the
//! codes come from k-means, so fitting takes seconds.

use spyhop_audio::{dsp, frechet};
use spyhop_proofs::random::{Rng, index};

use crate::Result;
use crate::file::{Array, ModelFile};

/// The codes of a stage.
pub const CODES: usize = 64;
/// The dimensions in which a stage works.
pub const AXES: usize = 8;

const K_MEANS_ROUNDS: usize = 20;

type Point = [f32; AXES];

/// Maps vectors of one width to one token a stage, and back.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantiser {
    mean: Vec<f32>,
    stages: Vec<Stage>,
}

#[derive(Clone, Debug, PartialEq)]
struct Stage {
    /// [AXES, width], orthonormal.
    axes: Vec<f32>,
    codes: Vec<Point>,
}

impl Stage {
    fn project(&self, vector: &[f32]) -> Point {
        std::array::from_fn(|axis| dsp::dot(&self.axes[axis * vector.len()..], vector))
    }

    fn nearest(&self, point: &Point) -> usize {
        let distance = |code: &Point| code.iter().zip(point).map(|(a, b)| (a - b) * (a - b)).sum();
        let distances = self.codes.iter().map(distance).enumerate();
        distances.min_by(|a: &(_, f32), b| a.1.total_cmp(&b.1)).map_or(0, |nearest| nearest.0)
    }

    /// Adds `gain` times a code to `vector`.
    fn add(&self, code: usize, gain: f32, vector: &mut [f32]) {
        for (axis, weight) in self.axes.chunks(vector.len()).zip(self.codes[code]) {
            dsp::mix_in(vector, 0, axis, gain * weight);
        }
    }

    /// Takes the nearest code out of `residual`, and names it.
    fn subtract(&self, residual: &mut [f32]) -> u16 {
        let code = self.nearest(&self.project(residual));
        self.add(code, -1.0, residual);
        code as u16
    }

    fn fit(residuals: &[Vec<f32>], rng: &mut Rng) -> Self {
        let wide = |vector: &Vec<f32>| vector.iter().copied().map(f64::from).collect();
        let axes = frechet::principal_axes(&residuals.iter().map(wide).collect::<Vec<_>>());
        let axes = axes.expect("several vectors")[..AXES].concat();
        let mut stage = Self { axes: axes.into_iter().map(|x| x as f32).collect(), codes: vec![] };
        let points: Vec<Point> = residuals.iter().map(|vector| stage.project(vector)).collect();
        let mut any = || points[index(rng, points.len())];
        stage.codes = (0..CODES).map(|_| any()).collect();
        for _ in 0..K_MEANS_ROUNDS {
            let mut clusters = [([0.0; AXES], 0.0); CODES];
            for point in &points {
                let (sum, count) = &mut clusters[stage.nearest(point)];
                dsp::mix_in(sum, 0, point, 1.0);
                *count += 1.0;
            }
            let mean = |(sum, count): (Point, f32)| match count > 0.0 {
                true => sum.map(|total| total / count),
                false => any(),
            };
            stage.codes = clusters.map(mean).to_vec();
        }
        stage
    }
}

impl Quantiser {
    /// Fits `stages` stages to at least two `vectors`.
    pub fn fit(mut vectors: Vec<Vec<f32>>, stages: usize, rng: &mut Rng) -> Self {
        let mut mean = vec![0.0; vectors[0].len()];
        let share = 1.0 / vectors.len() as f32;
        vectors.iter().for_each(|vector| dsp::mix_in(&mut mean, 0, vector, share));
        vectors.iter_mut().for_each(|vector| dsp::mix_in(vector, 0, &mean, -1.0));
        let stage = |_| {
            let stage = Stage::fit(&vectors, rng);
            vectors.iter_mut().for_each(|residual| _ = stage.subtract(residual));
            stage
        };
        Self { stages: (0..stages).map(stage).collect(), mean }
    }

    /// One token a stage.
    pub fn encode(&self, mut vector: Vec<f32>) -> Vec<u16> {
        dsp::mix_in(&mut vector, 0, &self.mean, -1.0);
        self.stages.iter().map(|stage| stage.subtract(&mut vector)).collect()
    }

    /// The vector of one token a stage.
    pub fn decode(&self, tokens: impl Iterator<Item = u16>) -> Vec<f32> {
        let mut vector = self.mean.clone();
        for (stage, token) in self.stages.iter().zip(tokens) {
            stage.add(token.into(), 1.0, &mut vector);
        }
        vector
    }

    /// A stage's codes at a mean square of 1: what a network reads for its tokens.
    pub fn latents(&self, stage: usize) -> Vec<Point> {
        let codes = &self.stages[stage].codes;
        let scale = dsp::power(codes.as_flattened()).sqrt().max(1e-12);
        codes.iter().map(|code| code.map(|value| value / scale)).collect()
    }

    /// Stores the quantiser under `name`.
    pub fn save(&self, name: &str, file: &mut ModelFile) {
        let (stages, width) = (self.stages.len(), self.mean.len());
        let axes = self.stages.iter().flat_map(|stage| stage.axes.clone()).collect();
        let codes = self.stages.iter().flat_map(|stage| stage.codes.concat()).collect();
        for (part, shape, values) in [
            ("mean", vec![width], self.mean.clone()),
            ("axes", vec![stages, AXES, width], axes),
            ("codes", vec![stages, CODES, AXES], codes),
        ] {
            file.arrays.insert(format!("codec.{name}.{part}"), Array { shape, values });
        }
    }

    /// The inverse of [`Self::save`].
    pub fn load(name: &str, stages: usize, width: usize, file: &ModelFile) -> Result<Self> {
        let part = |part: &str, shape: &[usize]| file.array(&format!("codec.{name}.{part}"), shape);
        let axes = part("axes", &[stages, AXES, width])?.values.chunks(AXES * width);
        let codes = part("codes", &[stages, CODES, AXES])?.values.as_chunks().0.chunks(CODES);
        let stage =
            |(axes, codes): (&[f32], &[Point])| Stage { axes: axes.into(), codes: codes.into() };
        Ok(Self {
            mean: part("mean", &[width])?.values.clone(),
            stages: axes.zip(codes).map(stage).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use spyhop_proofs::random::seeded;

    use super::*;

    #[test]
    fn each_stage_lowers_the_error_on_unseen_vectors() {
        let rng = &mut seeded(1, 0);
        let mut vector = |_| (1..=12).map(|at| 5.0 + rng.random::<f32>() / at as f32).collect();
        let vectors: Vec<Vec<f32>> = (0..1100).map(&mut vector).collect();
        let quantiser = Quantiser::fit(vectors[100..].to_vec(), 3, rng);
        let error = |stages: usize| {
            let miss = |vector: &Vec<f32>| {
                let mut back =
                    quantiser.decode(quantiser.encode(vector.clone()).into_iter().take(stages));
                dsp::mix_in(&mut back, 0, vector, -1.0);
                dsp::energy(&back)
            };
            vectors[..100].iter().map(miss).sum::<f32>()
        };
        assert!((0..3).all(|stages| error(stages + 1) < 0.8 * error(stages)));

        let mut file = ModelFile::new("test", &());
        quantiser.save("q", &mut file);
        assert_eq!(Quantiser::load("q", 3, 12, &file).unwrap(), quantiser);
    }
}
