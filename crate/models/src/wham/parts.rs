//! The model as a list of parts, each of which is read, converted and put on the device alone.
//!
//! The networks' constructors are run twice. The first run is handed stand-ins and only says what
//! it asks for, so a file is checked in full before any tensor is read. The second takes the parts
//! that have been loaded since, between which a job is free to yield.

use std::collections::BTreeMap;

use burn::tensor::{Device, Tensor};
use spyhop_kernels::int8::Quantised;

use super::conv::Geometry;
use super::{Precision, Sizes, Stage, Wham};
use crate::device::{cpu, upload};
use crate::ops::{Filter, Linear};
use crate::weights::{Init, Weights};
use crate::{ModelError, Result};

/// What a part becomes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Values,
    Linear,
    Filter(Geometry),
}

/// One or more tensors of one shape, end to end.
#[derive(Clone, Debug)]
pub(super) struct Part {
    pub stage: Stage,
    pub names: Vec<String>,
    pub shape: Vec<usize>,
    pub role: Role,
}

impl Part {
    pub fn key(&self) -> String {
        format!("{}/{}", self.stage.name(), self.names[0])
    }

    /// The number of values.
    pub fn count(&self) -> usize {
        self.names.len() * self.shape.iter().product::<usize>()
    }

    /// Whether it is held in 8 bits. The embedding is small, and its error would reach every layer.
    pub fn is_rounded(&self, precision: Precision) -> bool {
        (precision, self.role) == (Precision::Compact, Role::Linear)
            && !self.names[0].starts_with("embedding.")
    }

    pub fn bytes(&self, precision: Precision) -> usize {
        match self.is_rounded(precision) {
            true => self.count() + 4 * self.names.len() * self.shape[0],
            false => 4 * self.count(),
        }
    }
}

/// A part's values, with weight norm folded and LoRA added.
pub(super) enum Converted {
    Exact(Vec<f32>),
    Rounded(Quantised),
}

/// Every part of a model of these sizes.
pub(super) fn list(sizes: &Sizes) -> Result<Vec<Part>> {
    let mut shelf = Shelf { asked: Some(Vec::new()), ..Shelf::empty(&cpu()) };
    Wham::assemble(sizes, &mut shelf)?;
    Ok(shelf.asked.unwrap_or_default())
}

enum Ready {
    Values(Vec<f32>),
    Linear(Box<Linear>),
    Filter(Filter),
}

/// Parts that wait for the constructors.
pub(super) struct Shelf {
    device: Device,
    stage: Stage,
    ready: BTreeMap<String, Ready>,
    /// Present on the first run.
    asked: Option<Vec<Part>>,
}

impl Shelf {
    pub fn empty(device: &Device) -> Self {
        Self { device: device.clone(), stage: Stage::Codec, ready: BTreeMap::new(), asked: None }
    }

    /// The shelf, as the source of one stage's tensors.
    pub fn of(&mut self, stage: Stage) -> &mut Self {
        self.stage = stage;
        self
    }

    pub fn put(&mut self, part: &Part, converted: Converted) {
        let device = &self.device;
        let ready = match (converted, part.role) {
            (Converted::Rounded(weight), _) => {
                Ready::Linear(Box::new(Linear::compact(&weight, device)))
            }
            (Converted::Exact(values), Role::Values) => Ready::Values(values),
            (Converted::Exact(values), Role::Linear) => {
                let shape = [values.len() / part.shape[1], part.shape[1]];
                Ready::Linear(Box::new(Linear::new(upload(values, shape, device))))
            }
            (Converted::Exact(values), Role::Filter(geometry)) => {
                Ready::Filter(geometry.filter(&values, device))
            }
        };
        self.ready.insert(part.key(), ready);
    }

    fn take(&mut self, names: &[String], shape: &[usize], role: Role) -> Option<Ready> {
        let part = Part { stage: self.stage, names: names.into(), shape: shape.into(), role };
        let Some(asked) = &mut self.asked else { return self.ready.remove(&part.key()) };
        let stand_in = match role {
            Role::Values => Ready::Values(vec![0.0; part.count()]),
            Role::Linear => {
                Ready::Linear(Box::new(Linear::new(upload(vec![0.0], [1, 1], &self.device))))
            }
            Role::Filter(_) => Ready::Filter(Filter::new(vec![0.0], [1; 3], &self.device)),
        };
        asked.push(part);
        Some(stand_in)
    }

    /// A tensor that stays on the host.
    pub fn values(&mut self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        match self.take(&[name.into()], shape, Role::Values) {
            Some(Ready::Values(values)) => Ok(values),
            _ => Err(ModelError::MissingTensor(name.into())),
        }
    }

    pub fn filter(&mut self, name: &str, geometry: Geometry) -> Result<Filter> {
        match self.take(&[name.into()], &geometry.stored_shape(), Role::Filter(geometry)) {
            Some(Ready::Filter(filter)) => Ok(filter),
            _ => Err(ModelError::MissingTensor(name.into())),
        }
    }
}

impl Weights for Shelf {
    fn device(&self) -> Device {
        self.device.clone()
    }

    fn flat(&mut self, name: &str, shape: &[usize], _: Init) -> Result<Tensor<1>> {
        let values = self.values(name, shape)?;
        Ok(upload(values, [shape.iter().product()], &self.device))
    }

    fn linear(&mut self, names: &[String], shape: [usize; 2], _: Init) -> Result<Linear> {
        match self.take(names, &shape, Role::Linear) {
            Some(Ready::Linear(linear)) => Ok(*linear),
            _ => Err(ModelError::MissingTensor(names[0].clone())),
        }
    }
}
