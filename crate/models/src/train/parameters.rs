//! The two sources of weights that training adds: one that creates them and one that tracks them.

use crate::Result;
use crate::device::{cpu, upload};
use crate::file::{Array, ModelFile};
use crate::weights::{Init, Weights};
use burn::tensor::{Device, Tensor};
use rand::RngExt;
use rand_distr::StandardNormal;
use spyhop_proofs::random::Rng;
use std::collections::BTreeMap;

/// Notes each tensor that a network asks for, and draws those that the model lacks.
pub(super) struct Initialiser<'a> {
    pub model: &'a mut ModelFile,
    pub asked: BTreeMap<String, Init>,
    pub rng: Rng,
}

impl Weights for Initialiser<'_> {
    fn device(&self) -> Device {
        cpu()
    }

    fn flat(&mut self, name: &str, shape: &[usize], init: Init) -> Result<Tensor<1>> {
        self.asked.insert(name.into(), init);
        self.model.arrays.entry(name.into()).or_insert_with(|| {
            let draw = |_| match init {
                Init::Constant(value) => value,
                Init::Normal(deviation) | Init::Hidden(deviation) => {
                    deviation * self.rng.sample::<f32, _>(StandardNormal)
                }
            };
            Array {
                shape: shape.into(),
                values: (0..shape.iter().product::<usize>()).map(draw).collect(),
            }
        });
        self.model.on(&cpu()).flat(name, shape, init)
    }
}

/// One shard's own copies of the parameters, on a device that records gradients.
pub(super) struct Tracked<'a> {
    pub model: &'a ModelFile,
    pub device: Device,
    /// A tensor for each parameter being trained. The model's other tensors are constants.
    pub leaves: BTreeMap<&'a str, Tensor<1>>,
}

impl<'a> Tracked<'a> {
    pub fn new(
        model: &'a ModelFile,
        trained: impl Iterator<Item = &'a String>,
        device: &Device,
    ) -> Self {
        let device = device.clone().autodiff();
        let leaf = |name: &'a String| {
            let values = &model.arrays[name].values;
            (name.as_str(), upload(values.clone(), [values.len()], &device).require_grad())
        };
        Self { model, leaves: trained.map(leaf).collect(), device }
    }

    /// The gradient of `loss` for every leaf in order of name, then the loss itself, end to end.
    pub fn gradient_and_loss(&self, loss: Tensor<1>) -> Tensor<1> {
        let mut gradients = loss.backward();
        let gradient = |leaf: &Tensor<1>| {
            leaf.grad_remove(&mut gradients).unwrap_or_else(|| leaf.clone().inner().zeros_like())
        };
        Tensor::cat(self.leaves.values().map(gradient).chain([loss.inner()]).collect(), 0)
    }
}

impl Weights for Tracked<'_> {
    fn device(&self) -> Device {
        self.device.clone()
    }

    fn flat(&mut self, name: &str, shape: &[usize], init: Init) -> Result<Tensor<1>> {
        match self.leaves.get(name) {
            Some(leaf) => self.model.array(name, shape).map(|_| leaf.clone()),
            None => self.model.on(&self.device).flat(name, shape, init),
        }
    }
}
