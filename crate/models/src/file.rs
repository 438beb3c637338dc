//! Spyhop's own model files: safetensors, with one JSON header under the metadata key `spyhop`.

use crate::device::upload;
use crate::ops::Linear;
use crate::weights::{Init, Weights};
use crate::{ModelError, Result};
use burn::tensor::{Device, Tensor};
use half::f16;
use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::collections::BTreeMap;

/// The version that this build writes, and the newest that it reads.
pub const FORMAT: u32 = 1;

const HEADER_KEY: &str = "spyhop";

/// What a file says of itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// The version of the file format.
    pub format: u32,
    /// The family of network, such as `rows`.
    pub kind: String,
    /// That family's sizes.
    pub config: serde_json::Value,
    /// How the weights were made: the recipe, and how far it got.
    #[serde(default)]
    pub training: serde_json::Value,
}

/// A tensor's shape and row-major values.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    /// The length of each axis.
    pub shape: Vec<usize>,
    /// As many values as the shape holds.
    pub values: Vec<f32>,
}

/// How values are stored. Arithmetic is always in f32.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// f16: half the download, for finished models.
    Half,
    /// f32: exact, for training that is to be resumed.
    Full,
}

/// A model in memory, on no device yet.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelFile {
    /// Its description.
    pub header: Header,
    /// Its tensors, by name.
    pub arrays: BTreeMap<String, Array>,
}

impl ModelFile {
    /// A model without tensors.
    pub fn new(kind: &str, config: &impl Serialize) -> Self {
        let config = serde_json::to_value(config).expect("a config is plain data");
        let header =
            Header { format: FORMAT, kind: kind.into(), config, training: serde_json::Value::Null };
        Self { header, arrays: BTreeMap::new() }
    }

    /// Reads a file's bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let damaged = |cause: &dyn std::fmt::Display| {
            ModelError::File(format!("this is not a whole Spyhop model: {cause}"))
        };
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(|error| damaged(&error))?;
        let header = metadata.metadata().as_ref().and_then(|entries| entries.get(HEADER_KEY));
        let header = header.ok_or_else(|| damaged(&"it has no Spyhop header"))?;
        let header: Header = serde_json::from_str(header).map_err(|error| damaged(&error))?;
        if header.format > FORMAT {
            return Err(ModelError::File(format!(
                "this model has format {}, which needs a newer Spyhop",
                header.format
            )));
        }
        let mut arrays = BTreeMap::new();
        for (name, view) in SafeTensors::deserialize(bytes).map_err(|error| damaged(&error))?.iter()
        {
            let values: Vec<f32> = match view.dtype() {
                Dtype::F16 => view
                    .data()
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&b| f16::from_le_bytes(b).to_f32())
                    .collect(),
                Dtype::F32 => {
                    view.data().as_chunks().0.iter().map(|&b| f32::from_le_bytes(b)).collect()
                }
                other => return Err(damaged(&format!("the tensor {name} holds {other}"))),
            };
            if !values.iter().all(|value| value.is_finite()) {
                return Err(damaged(&format!(
                    "the tensor {name} holds a value that is not finite"
                )));
            }
            arrays.insert(name.to_owned(), Array { shape: view.shape().to_vec(), values });
        }
        Ok(Self { header, arrays })
    }

    /// The file's bytes. The same model always gives the same ones.
    pub fn to_bytes(&self, precision: Precision) -> Vec<u8> {
        let encode = |values: &[f32]| -> (Dtype, Vec<u8>) {
            match precision {
                Precision::Half => (
                    Dtype::F16,
                    values.iter().flat_map(|&v| f16::from_f32(v).to_le_bytes()).collect(),
                ),
                Precision::Full => {
                    (Dtype::F32, values.iter().flat_map(|v| v.to_le_bytes()).collect())
                }
            }
        };
        let encoded: Vec<_> = self.arrays.values().map(|array| encode(&array.values)).collect();
        let views = self.arrays.iter().zip(&encoded).map(|((name, array), (dtype, bytes))| {
            (
                name,
                TensorView::new(*dtype, array.shape.clone(), bytes)
                    .expect("an array fills its shape"),
            )
        });
        let header = serde_json::to_string(&self.header).expect("a header is plain data");
        safetensors::serialize(views, Some([(HEADER_KEY.to_owned(), header)].into()))
            .expect("the views are valid")
    }

    /// The sizes of the network, which must be of the given kind.
    pub fn config<T: DeserializeOwned>(&self, kind: &str) -> Result<T> {
        if self.header.kind != kind {
            return Err(ModelError::File(format!(
                "this is a {:?} model, not a {kind:?} model",
                self.header.kind
            )));
        }
        T::deserialize(&self.header.config)
            .map_err(|error| ModelError::File(format!("the model's sizes are damaged: {error}")))
    }

    /// The array `name`, which must have the given shape.
    pub fn array(&self, name: &str, shape: &[usize]) -> Result<&Array> {
        let array = self.arrays.get(name).ok_or_else(|| ModelError::MissingTensor(name.into()))?;
        if array.shape != shape {
            return Err(ModelError::WrongShape {
                name: name.into(),
                expected: shape.into(),
                found: array.shape.clone(),
            });
        }
        Ok(array)
    }

    /// The tensors as a network's source of weights.
    pub fn on<'a>(&'a self, device: &Device) -> impl Weights + use<'a> {
        OnDevice { file: self, device: device.clone() }
    }
}

struct OnDevice<'a> {
    file: &'a ModelFile,
    device: Device,
}

impl Weights for OnDevice<'_> {
    fn device(&self) -> Device {
        self.device.clone()
    }

    fn flat(&mut self, name: &str, shape: &[usize], _: Init) -> Result<Tensor<1>> {
        let values = &self.file.array(name, shape)?.values;
        Ok(upload(values.clone(), [values.len()], &self.device))
    }

    fn linear(&mut self, names: &[String], shape: [usize; 2], _: Init) -> Result<Linear> {
        let mut values = Vec::new();
        for name in names {
            values.extend(&self.file.array(name, &shape)?.values);
        }
        Ok(Linear::new(upload(values, [names.len() * shape[0], shape[1]], &self.device)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> ModelFile {
        let mut file = ModelFile::new("test", &[1, 2]);
        file.arrays.insert("w".into(), Array { shape: vec![2, 1], values: vec![0.5, -3.0] });
        file
    }

    #[test]
    fn a_model_survives_both_precisions() {
        for precision in [Precision::Half, Precision::Full] {
            assert_eq!(ModelFile::from_bytes(&sample().to_bytes(precision)), Ok(sample()));
        }
    }

    #[test]
    fn damage_is_named() {
        let message = |file: &ModelFile| {
            ModelFile::from_bytes(&file.to_bytes(Precision::Full)).unwrap_err().to_string()
        };
        let bytes = sample().to_bytes(Precision::Full);
        assert!((0..bytes.len()).all(|length| ModelFile::from_bytes(&bytes[..length]).is_err()));
        let mut newer = sample();
        newer.header.format += 1;
        assert!(message(&newer).contains("newer Spyhop"));
        let mut poisoned = sample();
        poisoned.arrays.get_mut("w").unwrap().values[0] = f32::NAN;
        assert!(message(&poisoned).contains("not finite"));
        assert_eq!(
            sample().array("w", &[2]).unwrap_err().to_string(),
            "the tensor w has shape [2, 1], not [2]"
        );
        assert!(
            sample()
                .config::<[u8; 2]>("rows")
                .unwrap_err()
                .to_string()
                .contains("not a \"rows\" model")
        );
    }
}
