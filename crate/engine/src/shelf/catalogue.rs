//! The shelf: which models are on it, what they are compared with, and their recorded scores.

use super::{Card, MeasureRequest, Subject, measure};
use crate::prove::{DEFAULT_MODEL, ModelChoice};
use crate::{Context, Fault, JobError, Result, Run};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use spyhop_models::file::ModelFile;
use spyhop_models::paper::{Score, Trial};
use spyhop_proofs::euclid::Yardstick;
use spyhop_proofs::inputs::Inputs;
use ts_rs::TS;

/// The version of `shelf.json`.
const FORMAT: u32 = 1;

/// How every recorded score was drawn. No training or tuning used this seed.
const RECORDED: Trial = Trial { inputs: 2000, held_out: false, sampled: false, seed: 2027 };

/// The largest input of the shelf's models in the paper's formats.
const SHELF_MAX: u64 = 100;

/// A model's name, its title, the largest input that it is scored on, and the correctness and
/// Verifiability of its counterpart in the thesis's Table 2.2.
type Listing = (&'static str, &'static str, Option<u64>, Option<(f64, Option<f64>)>);

const MODELS: [Listing; 7] = [
    ("baseline", "Baseline", Some(SHELF_MAX), Some((0.998, None))),
    ("tl", "TL", Some(SHELF_MAX), Some((0.988, Some(0.603)))),
    ("tl-rlvf", "TL + RLVF", Some(SHELF_MAX), Some((0.989, Some(0.783)))),
    ("tl-longer", "TL + more TL", Some(SHELF_MAX), None),
    ("atl", "ATL", Some(SHELF_MAX), Some((0.986, Some(0.96)))),
    (DEFAULT_MODEL, "Default: long division", Some(SHELF_MAX), None),
    ("sumcheck", "Sum-check", None, None),
];

/// The shipped file of a model on the shelf, without `.safetensors`.
pub fn model_file(name: &str) -> Result<String> {
    if MODELS.iter().any(|(listed, ..)| *listed == name) {
        return Ok(format!("shelf-{name}"));
    }
    let names = MODELS.map(|(name, ..)| name).join(", ");
    Err(JobError::input(format!("no model is named {name:?}: the names are {names}")))
}

/// Everything that is compared.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Shelf {
    /// The version of this record.
    pub format: u32,
    /// The models, then the yardsticks.
    pub rows: Vec<Row>,
}

/// A model or a yardstick, on one range of inputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "ShelfRow")]
pub struct Row {
    /// What it is called in a table.
    pub title: String,
    /// What it is.
    pub prover: Listed,
    /// The largest input; none for sum-check.
    pub max: Option<u64>,
    /// Its counterpart's correctness and Verifiability in the paper, on pairs up to 10,000.
    pub paper: Option<(f64, Option<f64>)>,
    /// Its scores on fresh and on held-out inputs, sampled and greedy.
    pub scores: Vec<(Trial, Score)>,
}

/// What a row measures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Listed {
    /// A shipped model, by its `name`, with the SHA-256 `digest` of the weights that were scored.
    Model { name: String, digest: String, card: Card },
    /// A prover that needs no learning.
    Yardstick { yardstick: Yardstick },
}

/// Asks for the shelf.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields)]
pub struct ShelfRequest {
    /// Measures again each row whose weights are not those recorded, which can take minutes.
    pub update: Option<bool>,
}

/// The shelf as it is recorded. Progress is each row that an update has measured.
pub async fn shelf(request: ShelfRequest, run: Run<Row>) -> Result<Shelf> {
    let recorded: Shelf = serde_json::from_slice(&run.host.asset("shelf.json").await?)
        .map_err(|error| JobError::new(Fault::Asset, error))?;
    if request.update != Some(true) {
        return Ok(recorded);
    }
    let mut rows = unscored_rows(&run).await?;
    for row in &mut rows {
        let known =
            recorded.rows.iter().find(|old| (&old.prover, old.max) == (&row.prover, row.max));
        if let Some(known) = known {
            row.scores = known.scores.clone();
            continue;
        }
        for trial in RECORDED.variants() {
            row.scores.push((trial, measure(row.request(trial), Run::quiet(&run)).await?));
        }
        run.send(row.clone());
    }
    Ok(Shelf { format: FORMAT, rows })
}

pub(super) async fn unscored_rows(context: &Context) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for (name, title, max, paper) in MODELS {
        let model = ModelChoice::Name(name.into()).read(context).await?;
        let prover =
            Listed::Model { name: name.into(), digest: digest(&model), card: Card::of(&model)? };
        rows.push(Row { title: title.into(), prover, max, paper, scores: Vec::new() });
    }
    let depths = [1, 3, 5, 7].map(|steps| Yardstick::Depth { steps });
    let yardsticks = [&Yardstick::TRIVIAL[..], &depths].concat();
    let on_range = |max| yardsticks.iter().map(move |&yardstick| (yardstick, max));
    for (yardstick, max) in on_range(SHELF_MAX).chain(on_range(Inputs::PAPER.max)) {
        let (title, prover) = (yardstick.to_string(), Listed::Yardstick { yardstick });
        rows.push(Row { title, prover, max: Some(max), paper: None, scores: Vec::new() });
    }
    Ok(rows)
}

fn digest(model: &ModelFile) -> String {
    let mut hash = Sha256::new();
    let values = model.arrays.values().flat_map(|array| &array.values);
    values.for_each(|value| hash.update(value.to_le_bytes()));
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Row {
    /// The request that measures this row.
    pub fn request(&self, trial: Trial) -> MeasureRequest {
        let subject = match &self.prover {
            Listed::Model { name, .. } => Subject::Model(ModelChoice::Name(name.clone())),
            Listed::Yardstick { yardstick } => Subject::Yardstick(*yardstick),
        };
        MeasureRequest { subject, max: self.max, trial }
    }
}
