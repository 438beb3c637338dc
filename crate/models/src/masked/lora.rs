//! Low-rank adaptation as WhAM has it: W + B·A / 8, of rank 8, on five matrices of each layer.

use burn::tensor::{Device, Tensor};
use spyhop_kernels::packed::PackedMatrix;

use crate::Result;
use crate::file::ModelFile;
use crate::weights::{Init, Weights};

/// The rank of an adapter. Its product is divided by this too.
pub const LORA_RANK: usize = 8;

/// The names of A [rank, inputs] and B [outputs, rank] for the matrix `name`, if it takes them.
pub fn adapter_names(name: &str) -> Option<[String; 2]> {
    let stem = name.strip_suffix(".weight")?;
    let adapted = [".w_qs", ".w_vs", ".fc", ".w_1", ".w_2"].iter().any(|end| stem.ends_with(end));
    adapted.then(|| [format!("{stem}.lora_A"), format!("{stem}.lora_B")])
}

/// Whether `name` is an adapter's A or B.
pub fn is_adapter(name: &str) -> bool {
    name.ends_with(".lora_A") || name.ends_with(".lora_B")
}

/// Adds `strength` · B·A / rank to `weight` [outputs, inputs].
pub fn add_adapter(weight: &mut [f32], a: &[f32], b: &[f32], strength: f32) {
    let inputs = a.len() / LORA_RANK;
    let scaled =
        |at: usize| a[at % LORA_RANK * inputs + at / LORA_RANK] * strength / LORA_RANK as f32;
    let transposed: Vec<f32> = (0..a.len()).map(scaled).collect();
    PackedMatrix::new(&transposed, LORA_RANK).add_product(b, weight);
}

/// Folds a model's adapters into its matrices, and drops them.
pub fn merge_adapters(model: &mut ModelFile) -> Result<()> {
    for name in model.arrays.keys().cloned().collect::<Vec<_>>() {
        if let Some([a, b]) = adapter_names(&name).filter(|[a, _]| model.arrays.contains_key(a))
            && let [outputs, inputs] = model.arrays[&name].shape[..]
        {
            let a = model.array(&a, &[LORA_RANK, inputs])?.values.clone();
            let b = model.array(&b, &[outputs, LORA_RANK])?.values.clone();
            let weight = model.arrays.get_mut(&name).expect("the name is the model's own");
            add_adapter(&mut weight.values, &a, &b, 1.0);
        }
    }
    model.arrays.retain(|name, _| !is_adapter(name));
    Ok(())
}

/// A source of weights with adapters added on the way, so that they get gradients.
pub struct Adapted<'a>(pub &'a mut dyn Weights);

impl Weights for Adapted<'_> {
    fn device(&self) -> Device {
        self.0.device()
    }

    fn flat(&mut self, name: &str, shape: &[usize], init: Init) -> Result<Tensor<1>> {
        let weight = self.0.flat(name, shape, init)?;
        let (Some([a, b]), &[outputs, inputs]) = (adapter_names(name), shape) else {
            return Ok(weight);
        };
        // B starts at zero, so a fresh adapter changes nothing.
        let a = self.0.tensor(&a, [LORA_RANK, inputs], Init::Normal((inputs as f32).powf(-0.5)))?;
        let b = self.0.tensor(&b, [outputs, LORA_RANK], Init::Constant(0.0))?;
        Ok(weight + (b / LORA_RANK as f32).matmul(a).flatten(0, 1))
    }
}
