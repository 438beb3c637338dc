//! The codec's three kinds of convolution, over signals that are held in pieces.
//!
//! A piece reads what it needs of its neighbours, so nothing is computed twice, no buffer grows
//! with the length of the audio, and a job can yield between any two pieces.

use std::ops::Range;

use burn::tensor::{Device, Tensor};

use super::Meter;
use super::parts::Shelf;
use crate::Result;
use crate::device::{download, upload};
use crate::ops::{Filter, Snake};
use crate::weights::Weights;

/// [time, channels], cut into pieces [1, time, channels] at the same frames in every layer.
#[derive(Clone)]
pub(super) struct Signal(pub Vec<Tensor<3>>);

impl Signal {
    /// Cuts row-major `values` into pieces of `length` steps of time.
    pub fn upload(values: &[f32], channels: usize, length: usize, device: &Device) -> Self {
        let piece =
            |piece: &[f32]| upload(piece.into(), [1, piece.len() / channels, channels], device);
        Self(values.chunks(length * channels).map(piece).collect())
    }

    /// The row-major values, in one read of the device.
    pub async fn download(self) -> Result<Vec<f32>> {
        download(Tensor::cat(self.0, 1)).await
    }

    /// The steps of time that each piece covers.
    fn spans(&self) -> impl Iterator<Item = Range<isize>> {
        self.0.iter().scan(0, |end, piece| {
            let start = std::mem::replace(end, *end + piece.dims()[1] as isize);
            Some(start..*end)
        })
    }

    /// The signal over `wanted`, which is zero outside its own span.
    fn window(&self, wanted: Range<isize>) -> Tensor<3> {
        let ([.., channels], device) = (self.0[0].dims(), self.0[0].device());
        let zeros = |length: isize| {
            (length > 0).then(|| Tensor::zeros([1, length as usize, channels], &device))
        };
        let overlap = |(piece, span): (&Tensor<3>, Range<isize>)| {
            let (start, end) = (span.start.max(wanted.start), span.end.min(wanted.end));
            let (offset, length) = ((start - span.start) as usize, (end - start) as usize);
            (start < end).then(|| piece.clone().narrow(1, offset, length))
        };
        let length = self.spans().last().map_or(0, |span| span.end);
        let inside = self.0.iter().zip(self.spans()).filter_map(overlap);
        let parts =
            zeros(-wanted.start).into_iter().chain(inside).chain(zeros(wanted.end - length));
        Tensor::cat(parts.collect(), 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// Keeps the length.
    Same { taps: usize, dilation: usize },
    /// Shortens by this stride, with twice as many taps and half as much padding.
    Down(usize),
    /// The transpose of that, which lengthens.
    Up(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Geometry {
    pub kind: Kind,
    pub inputs: usize,
    pub outputs: usize,
}

impl Geometry {
    /// The weight's shape in PyTorch.
    pub fn stored_shape(self) -> [usize; 3] {
        match self.kind {
            Kind::Same { taps, .. } => [self.outputs, self.inputs, taps],
            Kind::Down(stride) => [self.outputs, self.inputs, 2 * stride],
            Kind::Up(stride) => [self.inputs, self.outputs, 2 * stride],
        }
    }

    /// PyTorch's weight as a filter of stride 1. A stride's worth of samples side by side count as
    /// the channels of one step, which leaves a strided convolution with two taps.
    pub fn filter(self, stored: &[f32], device: &Device) -> Filter {
        let Self { kind, inputs, outputs } = self;
        let [.., taps] = self.stored_shape();
        let shape = match kind {
            Kind::Same { .. } => [outputs, taps, inputs],
            Kind::Down(stride) => [outputs, 2, stride * inputs],
            Kind::Up(stride) => [stride * outputs, 2, inputs],
        };
        let mut weight = Vec::with_capacity(stored.len());
        for row in 0..stored.len() / inputs {
            let (first, step) = match kind {
                Kind::Up(stride) => {
                    let (phase, output, tap) = (row / 2 / outputs, row / 2 % outputs, row % 2);
                    (output * taps + (1 - tap) * stride + phase, outputs * taps)
                }
                _ => (row / taps * inputs * taps + row % taps, taps),
            };
            weight.extend((0..inputs).map(|input| stored[first + input * step]));
        }
        Filter::new(weight, shape, device)
    }

    /// The steps that `length` steps of input give.
    pub fn output_length(self, length: usize) -> usize {
        match self.kind {
            Kind::Same { .. } => length,
            Kind::Down(stride) => length / stride,
            Kind::Up(stride) => length * stride,
        }
    }

    /// The steps of input that are read to either side.
    pub fn reach(self) -> usize {
        match self.kind {
            Kind::Same { taps, dilation } => dilation * (taps - 1) / 2,
            Kind::Down(stride) => stride / 2,
            Kind::Up(_) => 1,
        }
    }

    /// The multiply-adds for `length` steps of input.
    pub fn cost(self, length: usize) -> u64 {
        let uses = length.min(self.output_length(length));
        self.stored_shape().iter().fold(uses as u64, |cost, &size| cost * size as u64)
    }

    /// The values in the largest buffer that `length` steps of input need on a GPU.
    pub fn room(self, length: usize) -> usize {
        let taps = if let Kind::Same { taps, .. } = self.kind { taps } else { 2 };
        (length * taps * self.inputs).max(self.output_length(length) * self.outputs)
    }
}

/// A convolution, and the snake before it if there is one.
pub(super) struct Conv {
    pub geometry: Geometry,
    snake: Option<Snake>,
    filter: Filter,
    bias: Tensor<3>,
}

impl Conv {
    pub fn load(
        shelf: &mut Shelf,
        snake: Option<&str>,
        name: &str,
        geometry: Geometry,
    ) -> Result<Self> {
        let device = shelf.device();
        let alphas =
            snake.map(|name| shelf.values(&format!("{name}.alpha"), &[1, geometry.inputs, 1]));
        let phases = if let Kind::Up(stride) = geometry.kind { stride } else { 1 };
        let bias = shelf.values(&format!("{name}.bias"), &[geometry.outputs])?.repeat(phases);
        Ok(Self {
            geometry,
            snake: alphas.transpose()?.map(|alphas| Snake::new(&alphas, &device)),
            filter: shelf.filter(&format!("{name}.weight"), geometry)?,
            bias: upload(bias, [1, 1, phases * geometry.outputs], &device),
        })
    }

    /// The convolution of `x`, plus `residual`.
    pub async fn forward(
        &self,
        x: &Signal,
        residual: Option<Signal>,
        meter: &Meter<'_>,
    ) -> Result<Signal> {
        let Geometry { kind, inputs, outputs } = self.geometry;
        let reach = self.geometry.reach() as isize;
        let mut residuals = residual.into_iter().flat_map(|signal| signal.0);
        let mut pieces = Vec::new();
        for span in x.spans() {
            // Snake keeps zero at zero, so it may follow the padding.
            let (mut x, length) = (x.window(span.start - reach..span.end + reach), span.len());
            if let Some(snake) = &self.snake {
                x = snake.forward(x);
            }
            let mut filter =
                |x, dilation| self.filter.forward(x, dilation, &self.bias, residuals.next());
            pieces.push(match kind {
                Kind::Same { dilation, .. } => filter(x, dilation),
                Kind::Down(stride) => {
                    filter(x.reshape([1, length / stride + 1, stride * inputs]), 1)
                }
                Kind::Up(stride) => {
                    let phases = filter(x, 1).reshape([1, (length + 1) * stride, outputs]);
                    phases.narrow(1, stride / 2, length * stride)
                }
            });
            meter.spend(self.geometry.cost(length)).await?;
        }
        Ok(Signal(pieces))
    }
}
