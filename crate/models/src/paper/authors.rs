//! The checkpoints that the authors' trainer writes (`orrp/self-proving-models`).

use super::{Encoding, Format, GcdSystem, GptSize, KIND, PaperConfig, Task};
use crate::checkpoint::{Checkpoint, CheckpointError};
use crate::file::{Array, ModelFile};
use crate::{ModelError, Result};
use serde_json::json;
use spyhop_proofs::inputs::Inputs;
use std::io::{Read, Seek};

/// Reads a checkpoint as one of our own models. The `file_name` matters only if the
/// checkpoint itself names no base.
pub fn read_checkpoint(source: impl Read + Seek, file_name: &str) -> Result<ModelFile> {
    let unreadable = |error: CheckpointError| ModelError::File(format!("this file {error}"));
    let mut checkpoint = Checkpoint::open(source).map_err(unreadable)?;
    let root = checkpoint.root();
    let lacks = |key: &str| {
        ModelError::File(format!("this is not a self-proving model's checkpoint: it has no {key}"))
    };
    let settings = root.get("config").ok_or_else(|| lacks("config"))?;
    let number = |dict: crate::checkpoint::Value, key| {
        dict.get(key).and_then(|value| value.as_usize()).ok_or_else(|| lacks(key))
    };
    let size = GptSize {
        layers: number(settings, "n_layer")?,
        heads: number(settings, "n_head")?,
        width: number(settings, "n_embd")?,
    };
    size.check()?;
    if settings.get("bias").and_then(|bias| bias.as_bool()) == Some(true) {
        return Err(ModelError::File("this model has biases, which the paper's do not".into()));
    }
    let data = settings.get("data").and_then(|data| data.as_str()).unwrap_or_default();
    let task = Task::Gcd(infer_system(data, number(root, "vocab_size")?, file_name)?);
    let mut model =
        ModelFile::new(KIND, &PaperConfig { task, size, context: number(root, "block_size")? });
    model.header.training = json!({ "data": data, "step": number(root, "iter_num").ok() });

    for (name, tensor) in checkpoint.tensors(&["model"]).map_err(unreadable)? {
        let values = checkpoint.read(&tensor).map_err(unreadable)?;
        if !values.iter().all(|value| value.is_finite()) {
            return Err(ModelError::File(format!(
                "the tensor {name} holds a value that is not finite"
            )));
        }
        model.arrays.insert(name, Array { shape: tensor.shape().into(), values });
    }
    let head = model.arrays.remove("lm_head.weight");
    if head.is_some_and(|head| Some(&head) != model.arrays.get("transformer.wte.weight")) {
        return Err(ModelError::File("this model's output layer is not its embedding".into()));
    }
    Ok(model)
}

/// Reads a data set's name, such as `ATL7_1e4_m1e7_b210`. Given the base, the size of the
/// vocabulary fixes the format.
fn infer_system(data: &str, vocabulary: usize, file_name: &str) -> Result<GcdSystem> {
    let parts = || data.split('_');
    let base_in = |name: &str| {
        name.split(['_', '.']).find_map(|part| part.strip_prefix('b')?.parse::<u32>().ok())
    };
    let base = base_in(data).or(base_in(file_name)).ok_or_else(|| {
        ModelError::Setting(format!(
            "this checkpoint's data set, {data:?}, names no base: give it in the file's \
             name, as in model_b210.pt for the paper's 210"
        ))
    })?;
    let fields = vocabulary.saturating_sub(base as usize).saturating_sub(3);
    let format = Format::with_fields(fields).ok_or_else(|| {
        ModelError::File(format!("no format has a vocabulary of {vocabulary} in base {base}"))
    })?;
    if let Some(Ok(named)) = parts().next().map(str::parse::<Format>)
        && named != format
    {
        return Err(ModelError::File(format!(
            "this checkpoint's data set is {named}, but its vocabulary is that of {format}"
        )));
    }
    let bound = parts().nth(1).and_then(|part| part.parse::<f64>().ok());
    let max_input = bound.map_or(Inputs::PAPER.max, |bound| bound as u64);
    Ok(GcdSystem { encoding: Encoding { format, base }, max_input })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_base_and_range_are_inferred_or_the_obstacle_is_named() {
        let infer = |data, vocabulary, name| match infer_system(data, vocabulary, name) {
            Ok(GcdSystem { encoding, max_input }) => {
                format!("{} {} {max_input}", encoding.format, encoding.base)
            }
            Err(error) => error.to_string(),
        };
        assert_eq!(infer("ATL7_1e4_m1e7_b210", 238, "x.pt"), "ATL7 210 10000");
        assert_eq!(infer("Baseline_1e3_m1e7_b10", 16, "x_b210.pt"), "Baseline 10 1000");
        assert_eq!(infer("TLPlus3_1e4_m1e7_b210_old", 226, "x.pt"), "ATL3 210 10000");
        assert_eq!(infer("diffbases_b1386_s2", 1394, "x.pt"), "TL 1386 10000");
        assert_eq!(infer("mine", 218, "x_b210.pt"), "TL 210 10000");
        assert!(infer("mine", 218, "x.pt").contains("names no base"));
        assert!(infer("TL_1e4_m1e7_b210", 226, "x.pt").contains("is that of ATL3"));
        assert!(infer("TL_1e4_m1e7_b210", 100, "x.pt").contains("no format"));
    }
}
