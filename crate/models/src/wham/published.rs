//! Project CETI's files: checked in full when opened, then converted one tensor at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::io::{Read, Seek};

use spyhop_kernels::int8::Quantised;

use super::parts::{self, Converted, Part};
use super::sizes::read_network;
use super::{CodecShape, Precision, Sizes, Stage};
use crate::checkpoint::{Checkpoint, StoredTensor, Value};
use crate::file::ModelFile;
use crate::masked::{LORA_RANK, Shape, adapter_names, add_adapter, is_adapter};
use crate::{ModelError, Result};

/// The kind of a Spyhop model file that holds adapters for WhAM, as `coarse.NAME` and `c2f.NAME`.
pub const ADAPTER_KIND: &str = "wham-lora";

pub(super) trait Source: Read + Seek {}

impl<T: Read + Seek> Source for T {}

/// A file's contents, and its name for messages.
pub struct Named {
    pub(super) name: String,
    pub(super) source: Box<dyn Source>,
}

impl Named {
    /// Small reads are many, so give it a buffered source.
    pub fn new(name: &str, source: impl Read + Seek + 'static) -> Self {
        Self { name: name.into(), source: Box::new(source) }
    }
}

/// What a model is loaded from.
pub struct Files {
    /// `codec.pth`, `coarse.pth` and `c2f.pth`.
    pub checkpoints: [Named; 3],
    /// For coarse and for c2f, a `lora.pth` whose adapters replace those in the checkpoint.
    pub loras: [Option<Named>; 2],
    /// Multiplies those adapters. The reference has 1, which probably counts them twice, since its
    /// trainer saves matrices that already include them.
    pub lora_strength: f32,
    /// Adapters trained here, of [`ADAPTER_KIND`], which are added to all that.
    pub adapter: Option<ModelFile>,
}

impl Files {
    /// The three published files, as the reference loads them.
    pub fn new(checkpoints: [Named; 3]) -> Self {
        Self { checkpoints, loras: [None, None], lora_strength: 1.0, adapter: None }
    }
}

/// One open file's tensors.
struct Archive {
    name: String,
    checkpoint: Checkpoint<Box<dyn Source>>,
    tensors: BTreeMap<String, StoredTensor>,
}

fn refusal(file: &str, predicate: impl Display) -> ModelError {
    ModelError::File(format!("{file} {predicate}"))
}

impl Archive {
    /// Opens a model's file or a LoRA file.
    fn open(Named { name, source }: Named) -> Result<Self> {
        let checkpoint = Checkpoint::open(source).map_err(|error| refusal(&name, error))?;
        let path = checkpoint.root().get("state_dict").map(|_| "state_dict");
        let tensors = checkpoint.tensors(path.as_slice()).map_err(|error| refusal(&name, error))?;
        Ok(Self { name, checkpoint, tensors })
    }

    fn blame(&self, error: impl Display) -> ModelError {
        ModelError::File(format!("{}: {error}", self.name))
    }

    /// The sizes of the network, which must be the one for `stage`.
    fn sizes<T>(&self, stage: Stage, read: fn(Value) -> Result<T>) -> Result<T> {
        let kwargs = self.checkpoint.root().get("metadata").and_then(|data| data.get("kwargs"));
        let found = match kwargs.and_then(|kwargs| Some((Stage::of(kwargs)?, kwargs))) {
            Some((found, kwargs)) if found == stage => {
                return read(kwargs).map_err(|e| self.blame(e));
            }
            Some((found, _)) => format!("WhAM's {} model", found.name()),
            None if self.tensors.keys().any(|name| is_adapter(name)) => "LoRA adapters".into(),
            None => "some other model".into(),
        };
        Err(refusal(&self.name, format!("holds {found}, where the {} model belongs", stage.name())))
    }

    fn expect(&self, name: &str, expected: &[usize]) -> Result<()> {
        Err(self.blame(match self.tensors.get(name).map(StoredTensor::shape) {
            Some(found) if found == expected => return Ok(()),
            Some(found) => ModelError::WrongShape {
                name: name.into(),
                expected: expected.into(),
                found: found.into(),
            },
            None => ModelError::MissingTensor(name.into()),
        }))
    }

    /// Checks that it has these tensors, these pairs of adapters whole or not at all, and no more.
    fn check(&self, required: &[Stored], pairs: &[[Stored; 2]]) -> Result<()> {
        let is_present =
            |pair: &&[Stored; 2]| pair.iter().any(|(name, _)| self.tensors.contains_key(name));
        let mut known = BTreeSet::new();
        for (name, shape) in required.iter().chain(pairs.iter().filter(is_present).flatten()) {
            self.expect(name, shape)?;
            known.insert(name);
        }
        match self.tensors.keys().find(|name| !known.contains(name)) {
            Some(name) => Err(self.blame(format!("the tensor {name} has no place in this model"))),
            None => Ok(()),
        }
    }

    fn read(&mut self, name: &str) -> Result<Vec<f32>> {
        let values = self
            .checkpoint
            .read(&self.tensors[name])
            .map_err(|error| refusal(&self.name, error))?;
        // Without an early exit the loop vectorises.
        match values.iter().fold(true, |all, value| all & value.is_finite()) {
            true => Ok(values),
            false => Err(self.blame(format!("the tensor {name} holds a value that is not finite"))),
        }
    }
}

/// A tensor's name and shape in a file.
type Stored = (String, Vec<usize>);

/// What a file holds for one of our tensors: itself, or the direction and gain of its weight norm.
fn stored(part: &Part, name: &str) -> Vec<Stored> {
    let with_one_tap = || [&part.shape[..], &[1]].concat();
    let normed = |name: &str, shape: Vec<usize>| {
        let gain = (format!("{name}_g"), vec![shape[0], 1, 1]);
        vec![(format!("{name}_v"), shape), gain]
    };
    match name {
        "embedding.out_proj.weight" => vec![(name.into(), with_one_tap())],
        "classifier.weight" => normed("classifier.layers.0.weight", with_one_tap()),
        "classifier.bias" => vec![("classifier.layers.0.bias".into(), part.shape.clone())],
        _ if name.ends_with(".weight") && part.shape.len() == 3 => normed(name, part.shape.clone()),
        _ => vec![(name.into(), part.shape.clone())],
    }
}

fn adapters(part: &Part, name: &str) -> Option<[Stored; 2]> {
    let [a, b] = adapter_names(name)?;
    Some([(a, vec![LORA_RANK, part.shape[1]]), (b, vec![part.shape[0], LORA_RANK])])
}

/// The open files of one model, known to hold every tensor in its right shape.
pub struct Checkpoints {
    sizes: Sizes,
    /// These two are indexed by stage.
    archives: [Archive; 3],
    loras: [Option<Archive>; 3],
    lora_strength: f32,
    adapter: Option<ModelFile>,
}

impl Checkpoints {
    /// Reads the files' indexes, and none of their tensors.
    pub fn open(Files { checkpoints, loras, lora_strength, adapter }: Files) -> Result<Self> {
        let [codec, coarse, fine] = checkpoints.map(Archive::open);
        let archives = [codec?, coarse?, fine?];
        let [coarse, fine] = loras.map(|file| file.map(Archive::open).transpose());
        let sizes = Sizes {
            codec: archives[0].sizes(Stage::Codec, CodecShape::read)?,
            coarse: archives[1].sizes(Stage::Coarse, read_network)?,
            fine: archives[2].sizes(Stage::Fine, read_network)?,
        };
        sizes.check()?;
        let opened =
            Self { sizes, archives, loras: [None, coarse?, fine?], lora_strength, adapter };
        opened.check().map(|()| opened)
    }

    fn check(&self) -> Result<()> {
        let (parts, mut added) = (parts::list(&self.sizes)?, BTreeMap::new());
        for stage in [Stage::Codec, Stage::Coarse, Stage::Fine] {
            let of_stage = parts.iter().filter(|part| part.stage == stage);
            let tensors = of_stage.flat_map(|part| part.names.iter().map(move |name| (part, name)));
            let required: Vec<_> =
                tensors.clone().flat_map(|(part, name)| stored(part, name)).collect();
            let pairs: Vec<_> = tensors.filter_map(|(part, name)| adapters(part, name)).collect();
            self.archives[stage as usize].check(&required, &pairs)?;
            if let Some(lora) = &self.loras[stage as usize] {
                lora.check(&[], &pairs)?;
            }
            let prefixed = |(name, shape)| (format!("{}.{name}", stage.name()), shape);
            added.extend(pairs.into_iter().flatten().map(prefixed));
        }
        let Some(adapter) = &self.adapter else { return Ok(()) };
        adapter.config::<serde::de::IgnoredAny>(ADAPTER_KIND)?;
        match adapter.arrays.iter().find(|(name, array)| added.get(*name) != Some(&array.shape)) {
            Some((name, _)) => {
                Err(refusal("the adapter", format!("has a {name} that does not fit this model")))
            }
            None => Ok(()),
        }
    }

    /// The model's sizes.
    pub fn sizes(&self) -> &Sizes {
        &self.sizes
    }

    /// Tells these weights from others. It is FNV-1a by words, so it guards against mistakes only.
    pub(super) fn fingerprint(&self) -> u64 {
        let archives = self.archives.iter().chain(self.loras.iter().flatten());
        let checksums = archives.flat_map(|archive| archive.checkpoint.checksums()).copied();
        let added = self.adapter.iter().flat_map(|adapter| adapter.arrays.values());
        let numbers = added.flat_map(|array| &array.values).chain([&self.lora_strength]);
        let words = checksums.chain(numbers.map(|number| number.to_bits()));
        words.fold(0xcbf2_9ce4_8422_2325, |hash, word| {
            (hash ^ u64::from(word)).wrapping_mul(0x100_0000_01b3)
        })
    }

    /// The sizes of the coarse or the coarse-to-fine network.
    fn shape(&self, stage: Stage) -> Shape {
        if stage == Stage::Fine { self.sizes.fine } else { self.sizes.coarse }
    }

    /// One network's converted tensors, all in memory, for training adapters on it.
    #[cfg(feature = "train")]
    pub(super) fn base(&mut self, stage: Stage) -> Result<ModelFile> {
        let mut model = ModelFile::new(ADAPTER_KIND, &self.sizes);
        for part in parts::list(&self.sizes)?.iter().filter(|part| part.stage == stage) {
            for name in &part.names {
                let array = crate::file::Array {
                    shape: part.shape.clone(),
                    values: self.tensor(part, name)?,
                };
                model.arrays.insert(name.clone(), array);
            }
        }
        Ok(model)
    }

    pub(super) fn convert(&mut self, part: &Part, precision: Precision) -> Result<Converted> {
        let mut values = self.tensor(part, &part.names[0])?;
        values.reserve_exact(part.count() - values.len());
        for name in &part.names[1..] {
            values.extend(self.tensor(part, name)?);
        }
        Ok(match part.is_rounded(precision) {
            true => Converted::Rounded(Quantised::new(&values, part.shape[1])),
            false => Converted::Exact(values),
        })
    }

    fn tensor(&mut self, part: &Part, name: &str) -> Result<Vec<f32>> {
        let (archive, sources) = (&mut self.archives[part.stage as usize], stored(part, name));
        let mut values = archive.read(&sources[0].0)?;
        let row_length = values.len() / part.shape[0];
        if let Some((gains, _)) = sources.get(1) {
            for (row, gain) in values.chunks_mut(row_length).zip(archive.read(gains)?) {
                let norm = row
                    .iter()
                    .map(|&value| f64::from(value) * f64::from(value))
                    .sum::<f64>()
                    .sqrt();
                let scale = (f64::from(gain) / norm) as f32;
                row.iter_mut().for_each(|value| *value *= scale);
            }
        }
        if let Some([(a, a_shape), (b, b_shape)]) = adapters(part, name) {
            let mut holders = self.loras[part.stage as usize].iter_mut().chain([archive]);
            if let Some(holder) = holders.find(|holder| holder.tensors.contains_key(&a)) {
                add_adapter(&mut values, &holder.read(&a)?, &holder.read(&b)?, self.lora_strength);
            }
            let [a, b] = [a, b].map(|name| format!("{}.{name}", part.stage.name()));
            if let Some(added) = self.adapter.as_ref().filter(|added| added.arrays.contains_key(&a))
            {
                let (a, b) = (added.array(&a, &a_shape)?, added.array(&b, &b_shape)?);
                add_adapter(&mut values, &a.values, &b.values, 1.0);
            }
        }
        if name.starts_with("classifier.") {
            // The reference's outputs are [vocabulary, predicted rows], and ours the reverse.
            let predicted = self.shape(part.stage).predicted();
            let rows = |row| values.chunks(row_length).skip(row).step_by(predicted);
            values = (0..predicted).flat_map(rows).collect::<Vec<_>>().concat();
        }
        Ok(values)
    }
}
