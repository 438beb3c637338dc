//! Where a network gets its tensors: a file, a checkpoint, or the parameters being trained.

use crate::Result;
use crate::ops::Linear;
use burn::tensor::{Device, Tensor};

/// How a tensor starts when it is trained from nothing. Sources that read files ignore this.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Init {
    /// Every value the same, as for gains and biases. Never decayed.
    Constant(f32),
    /// Normal with this deviation, as for embeddings and output layers.
    Normal(f32),
    /// Normal with this deviation, for a matrix inside a block: the tensors that Muon suits.
    Hidden(f32),
}

/// A source of named tensors. A network's constructor asks it for each one, once.
pub trait Weights {
    /// The device that the tensors are on.
    fn device(&self) -> Device;

    /// The values of the tensor `name`, row-major. It is an error if it has another shape.
    fn flat(&mut self, name: &str, shape: &[usize], init: Init) -> Result<Tensor<1>>;

    /// One projection by the matrices `names`, each [outputs, inputs], with their outputs end to
    /// end. A source that can join them before they reach the device overrides this.
    fn linear(&mut self, names: &[String], shape: [usize; 2], init: Init) -> Result<Linear> {
        let matrices = names.iter().map(|name| Ok(self.flat(name, &shape, init)?.reshape(shape)));
        Ok(Linear::new(Tensor::cat(matrices.collect::<Result<_>>()?, 0)))
    }
}

impl dyn Weights + '_ {
    /// The tensor `name`.
    pub fn tensor<const D: usize>(
        &mut self,
        name: &str,
        shape: [usize; D],
        init: Init,
    ) -> Result<Tensor<D>> {
        Ok(self.flat(name, &shape, init)?.reshape(shape))
    }
}
