//! LAC, the codec of VampNet and WhAM. It is a forerunner of the Descript Audio Codec with the
//! same encoder and another decoder, whose stages average three branches as HiFi-GAN's do.

use std::ops::Range;

use burn::tensor::Device;

use super::conv::{Conv, Geometry, Kind, Signal};
use super::parts::Shelf;
use super::quantiser::Quantiser;
use super::{CodecShape, Meter};
use crate::Result;
use crate::masked::Tokens;
use crate::weights::Weights;

/// The most frames in a piece. At the published size, one convolution of it is 3 G multiply-adds.
const PIECE_FRAMES: usize = 48;
/// The most values in a piece's buffers, apart from its margins: 96 of WebGPU's default 128 MiB.
const PIECE_VALUES: usize = 24 << 20;
/// The most frames whose activations are held at once: 10 s, or 340 MB at the published size.
const SECTION_FRAMES: usize = 576;

enum Layer {
    Conv(Box<Conv>),
    /// The mean of branches, each a chain of units x ← x + second(first(x)).
    Residual(Vec<Vec<[Conv; 2]>>),
}

/// The encoder or the decoder.
pub(super) struct Stack {
    /// The layers of each of the reference's numbered blocks.
    blocks: Vec<Vec<Layer>>,
    /// The steps of time in one frame of its input, and their channels.
    frame: [usize; 2],
    device: Device,
}

fn same(taps: usize, dilation: usize, inputs: usize, outputs: usize) -> Geometry {
    Geometry { kind: Kind::Same { taps, dilation }, inputs, outputs }
}

/// The convolution `{prefix}.{index}`, after the snake numbered before it if `index` is not 0.
fn conv(shelf: &mut Shelf, prefix: &str, index: usize, geometry: Geometry) -> Result<Conv> {
    let snake = index.checked_sub(1).map(|before| format!("{prefix}.{before}"));
    Conv::load(shelf, snake.as_deref(), &format!("{prefix}.{index}"), geometry)
}

fn layer(shelf: &mut Shelf, prefix: &str, index: usize, geometry: Geometry) -> Result<Layer> {
    Ok(Layer::Conv(Box::new(conv(shelf, prefix, index, geometry)?)))
}

/// Three residual units, with the given taps in their two convolutions and dilations in the first.
fn branch(
    shelf: &mut Shelf,
    prefix: impl Fn(usize) -> String,
    channels: usize,
    [first, second]: [usize; 2],
    dilations: [usize; 3],
) -> Result<Vec<[Conv; 2]>> {
    let unit = |(unit, dilation)| {
        Ok([
            conv(shelf, &prefix(unit), 1, same(first, dilation, channels, channels))?,
            conv(shelf, &prefix(unit), 3, same(second, 1, channels, channels))?,
        ])
    };
    dilations.into_iter().enumerate().map(unit).collect()
}

impl Stack {
    fn encoder(shape: &CodecShape, shelf: &mut Shelf) -> Result<Self> {
        let mut channels = shape.encoder_dim;
        let mut blocks = vec![vec![layer(shelf, "encoder.block", 0, same(7, 1, 1, channels))?]];
        for &stride in &shape.encoder_rates {
            let prefix = format!("encoder.block.{}.block", blocks.len());
            let units = branch(
                shelf,
                |unit| format!("{prefix}.{unit}.block"),
                channels,
                [7, 1],
                [1, 3, 9],
            )?;
            let down =
                Geometry { kind: Kind::Down(stride), inputs: channels, outputs: 2 * channels };
            blocks.push(vec![Layer::Residual(vec![units]), layer(shelf, &prefix, 4, down)?]);
            channels *= 2;
        }
        let last = layer(shelf, "encoder.block", blocks.len() + 1, same(3, 1, channels, channels))?;
        blocks.push(vec![last]);
        Ok(Self { blocks, frame: [shape.hop(), 1], device: shelf.device() })
    }

    fn decoder(shape: &CodecShape, shelf: &mut Shelf) -> Result<Self> {
        let (latent, mut channels) = (shape.latent_channels(), shape.decoder_dim);
        let mut blocks =
            vec![vec![layer(shelf, "decoder.model", 0, same(7, 1, latent, channels))?]];
        for &stride in &shape.decoder_rates {
            let prefix = format!("decoder.model.{}.block", blocks.len());
            let up = Geometry { kind: Kind::Up(stride), inputs: channels, outputs: channels / 2 };
            let up = layer(shelf, &prefix, 1, up)?;
            channels /= 2;
            let branches = [3, 7, 11].into_iter().enumerate().map(|(index, taps)| {
                let unit = |unit| format!("{prefix}.2.mrf_blocks.{index}.block.{unit}.layer");
                branch(shelf, unit, channels, [taps; 2], [1, 3, 5])
            });
            blocks.push(vec![up, Layer::Residual(branches.collect::<Result<_>>()?)]);
        }
        let last = layer(shelf, "decoder.model", blocks.len() + 1, same(7, 1, channels, 1))?;
        blocks.push(vec![last]);
        Ok(Self { blocks, frame: [1, latent], device: shelf.device() })
    }

    /// Every convolution in order, with the steps of time in one frame of its input.
    fn geometries(&self) -> impl Iterator<Item = (Geometry, usize)> {
        let convs = self.blocks.iter().flatten().flat_map(|layer| match layer {
            Layer::Conv(conv) => vec![&**conv],
            Layer::Residual(branches) => branches.iter().flatten().flatten().collect(),
        });
        convs.scan(self.frame[0], |steps, conv| {
            Some((conv.geometry, std::mem::replace(steps, conv.geometry.output_length(*steps))))
        })
    }

    /// The multiply-adds for this many frames.
    pub fn cost(&self, frames: usize) -> u64 {
        frames as u64 * self.geometries().map(|(conv, steps)| conv.cost(steps)).sum::<u64>()
    }

    /// Whole frames of input, cut into equal pieces that fit their buffers.
    pub fn signal(&self, values: &[f32]) -> Signal {
        let [steps, channels] = self.frame;
        let room = self.geometries().map(|(conv, steps)| conv.room(steps)).max().unwrap_or(1);
        let frames = values.len() / (steps * channels);
        let pieces = frames.div_ceil((PIECE_VALUES / room).clamp(1, PIECE_FRAMES));
        Signal::upload(values, channels, frames.div_ceil(pieces) * steps, &self.device)
    }

    /// Runs one numbered block.
    pub async fn block(&self, index: usize, mut x: Signal, meter: &Meter<'_>) -> Result<Signal> {
        for layer in &self.blocks[index] {
            x = match layer {
                Layer::Conv(conv) => conv.forward(&x, None, meter).await?,
                Layer::Residual(branches) => residual(branches, x, meter).await?,
            };
        }
        Ok(x)
    }

    /// Whole frames of row-major input to those of output.
    pub async fn forward(&self, values: &[f32], meter: &Meter<'_>) -> Result<Vec<f32>> {
        self.in_sections(values, SECTION_FRAMES, meter).await
    }

    /// Sections overlap by more than any output can see, so their seams change nothing.
    pub async fn in_sections(
        &self,
        values: &[f32],
        most: usize,
        meter: &Meter<'_>,
    ) -> Result<Vec<f32>> {
        let reach: f64 =
            self.geometries().map(|(conv, steps)| conv.reach() as f64 / steps as f64).sum();
        let (margin, size) = (reach.ceil() as usize, self.frame[0] * self.frame[1]);
        let (frames, mut output) = (values.len() / size, Vec::new());
        for kept in equal_parts(frames, most) {
            let read = kept.start.saturating_sub(margin)..frames.min(kept.end + margin);
            let mut x = self.signal(&values[read.start * size..read.end * size]);
            for index in 0..self.blocks.len() {
                x = self.block(index, x, meter).await?;
            }
            let y = x.download().await?;
            let size = y.len() / read.len();
            output.extend_from_slice(&y[(kept.start - read.start) * size..][..kept.len() * size]);
        }
        Ok(output)
    }
}

async fn residual(branches: &[Vec<[Conv; 2]>], x: Signal, meter: &Meter<'_>) -> Result<Signal> {
    let mut total: Option<Signal> = None;
    // The last branch takes the input itself, which is then freed as soon as it is used up.
    for (units, mut x) in branches.iter().zip(std::iter::repeat_n(x, branches.len())) {
        for [first, second] in units {
            let hidden = first.forward(&x, None, meter).await?;
            x = second.forward(&hidden, Some(x), meter).await?;
        }
        total = Some(match total {
            Some(total) => Signal(total.0.into_iter().zip(x.0).map(|(a, b)| a + b).collect()),
            None => x,
        });
    }
    let pieces = total.into_iter().flat_map(|total| total.0);
    Ok(Signal(pieces.map(|piece| piece / branches.len() as f32).collect()))
}

/// `0..length` in as few nearly equal parts as have at most `most` each.
pub(super) fn equal_parts(length: usize, most: usize) -> impl Iterator<Item = Range<usize>> {
    let size = length.div_ceil(length.div_ceil(most).max(1)).max(1);
    (0..length).step_by(size).map(move |start| start..length.min(start + size))
}

/// The codec, on one device.
pub struct Codec {
    shape: CodecShape,
    pub(super) encoder: Stack,
    pub(super) quantiser: Quantiser,
    pub(super) decoder: Stack,
}

impl Codec {
    pub(super) fn new(shape: &CodecShape, shelf: &mut Shelf) -> Result<Self> {
        Ok(Self {
            shape: shape.clone(),
            encoder: Stack::encoder(shape, shelf)?,
            quantiser: Quantiser::new(shape, shelf)?,
            decoder: Stack::decoder(shape, shelf)?,
        })
    }

    /// Its sizes.
    pub fn shape(&self) -> &CodecShape {
        &self.shape
    }

    /// For each row, its tokens' vectors [tokens, codebook_dim], which the transformers read.
    pub fn latents(&self) -> Vec<Vec<f32>> {
        self.quantiser.codebooks()
    }

    /// The encoder's output [frames, Z] for audio at 44.1 kHz, which is padded to whole frames.
    pub(super) async fn analyse(&self, samples: &[f32], meter: &Meter<'_>) -> Result<Vec<f32>> {
        let mut padded = samples.to_vec();
        padded.resize(samples.len().next_multiple_of(self.shape.hop()), 0.0);
        self.encoder.forward(&padded, meter).await
    }

    /// Audio at 44.1 kHz to tokens, without preprocessing.
    pub async fn encode(&self, samples: &[f32], meter: &Meter<'_>) -> Result<Tokens> {
        Ok(self.quantiser.quantise(self.analyse(samples, meter).await?).0)
    }

    /// The first rows of a grid without MASK, or all of them, to audio.
    pub async fn decode(&self, tokens: &Tokens, meter: &Meter<'_>) -> Result<Vec<f32>> {
        let mut samples = self.decoder.forward(&self.quantiser.latent(tokens), meter).await?;
        samples.iter_mut().for_each(|sample| *sample = sample.tanh());
        Ok(samples)
    }
}
