//! The codec's residual vector quantiser. It is small, so it runs on the host whatever the device.

use spyhop_audio::dsp::argmax;
use spyhop_kernels::packed::PackedMatrix;

use super::CodecShape;
use super::parts::Shelf;
use crate::Result;
use crate::masked::Tokens;

/// A convolution of one tap.
struct Projection {
    weight: PackedMatrix,
    bias: Vec<f32>,
    inputs: usize,
}

impl Projection {
    fn load(shelf: &mut Shelf, name: &str, outputs: usize, inputs: usize) -> Result<Self> {
        let weight = shelf.values(&format!("{name}.weight"), &[outputs, inputs, 1])?;
        let bias = shelf.values(&format!("{name}.bias"), &[outputs])?;
        Ok(Self { weight: PackedMatrix::new(&weight, inputs), bias, inputs })
    }

    fn forward(&self, x: &[f32]) -> Vec<f32> {
        let mut sums = self.bias.repeat(x.len() / self.inputs);
        self.weight.add_product(x, &mut sums);
        sums
    }
}

struct Codebook {
    /// Z → codebook_dim
    inward: Projection,
    /// codebook_dim → Z
    outward: Projection,
    /// [tokens, codebook_dim]
    vectors: Vec<f32>,
    /// The same at unit length.
    directions: PackedMatrix,
}

impl Codebook {
    /// For each of `vectors`, the token at the smallest angle to it.
    fn nearest(&self, vectors: &[f32]) -> Vec<u16> {
        let (dim, tokens) = (self.outward.inputs, self.directions.outputs());
        let mut cosines = vec![0.0; vectors.len() / dim * tokens];
        self.directions.add_product(&unit_rows(vectors, dim), &mut cosines);
        cosines.chunks(tokens).map(|cosines| argmax(cosines) as u16).collect()
    }

    /// What `tokens` add to the latent, [frames, Z].
    fn contribution(&self, tokens: &[u16]) -> Vec<f32> {
        let dim = self.outward.inputs;
        let vector = |&token: &u16| &self.vectors[usize::from(token) * dim..][..dim];
        self.outward.forward(&tokens.iter().flat_map(vector).copied().collect::<Vec<_>>())
    }
}

fn unit_rows(values: &[f32], dim: usize) -> Vec<f32> {
    let rows = values.chunks(dim).flat_map(|row| {
        let norm = row.iter().map(|value| value * value).sum::<f32>().sqrt().max(1e-12);
        row.iter().map(move |value| value / norm)
    });
    rows.collect()
}

pub(super) struct Quantiser(Vec<Codebook>);

impl Quantiser {
    pub fn new(shape: &CodecShape, shelf: &mut Shelf) -> Result<Self> {
        let (channels, dim) = (shape.latent_channels(), shape.codebook_dim);
        let codebook = |row| {
            let name = |part| format!("quantizer.quantizers.{row}.{part}");
            let vectors = shelf.values(&name("codebook.weight"), &[shape.codebook_size, dim])?;
            Ok(Codebook {
                inward: Projection::load(shelf, &name("in_proj"), dim, channels)?,
                outward: Projection::load(shelf, &name("out_proj"), channels, dim)?,
                directions: PackedMatrix::new(&unit_rows(&vectors, dim), dim),
                vectors,
            })
        };
        (0..shape.n_codebooks).map(codebook).collect::<Result<_>>().map(Self)
    }

    pub fn codebooks(&self) -> Vec<Vec<f32>> {
        self.0.iter().map(|codebook| codebook.vectors.clone()).collect()
    }

    /// The tokens of the encoder's output [frames, Z], and for each row the vectors
    /// [frames, codebook_dim] that were rounded to them.
    pub fn quantise(&self, mut residual: Vec<f32>) -> (Tokens, Vec<Vec<f32>>) {
        let (mut cells, mut projected) = (Vec::new(), Vec::new());
        for codebook in &self.0 {
            let vectors = codebook.inward.forward(&residual);
            let tokens = codebook.nearest(&vectors);
            let explained = codebook.contribution(&tokens);
            residual.iter_mut().zip(explained).for_each(|(rest, explained)| *rest -= explained);
            cells.extend(tokens);
            projected.push(vectors);
        }
        (Tokens::new(self.0.len(), cells), projected)
    }

    /// The token of `row` at the smallest angle to `vector`.
    pub fn nearest(&self, row: usize, vector: &[f32]) -> u16 {
        self.0[row].nearest(vector)[0]
    }

    /// The quantised latent [frames, Z] of a grid's rows.
    pub fn latent(&self, tokens: &Tokens) -> Vec<f32> {
        let rows = (0..tokens.rows()).map(|row| self.0[row].contribution(tokens.row(row)));
        let add =
            |sum: Vec<f32>, row| sum.into_iter().zip(row).map(|(a, b): (f32, f32)| a + b).collect();
        rows.reduce(add).unwrap_or_default()
    }
}
