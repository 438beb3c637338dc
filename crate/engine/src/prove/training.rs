//! Training the row transformer.

use crate::device::Workload;
use crate::train::{Sitting, TrainProgress, Trained};
use crate::{Result, Run};
use serde::Deserialize;
use spyhop_models::file::ModelFile;
use spyhop_models::rows::{KIND, RowConfig, RowTransformer, training::loss};
use spyhop_models::train::{Recipe, Trainer};
use ts_rs::TS;

/// A run of Annotated Transcript Learning in the row format. An example is one row.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct RowTraining {
    /// The network's sizes.
    pub config: RowConfig,
    /// The run's settings.
    pub recipe: Recipe,
    /// How much of it to do now.
    #[serde(default)]
    pub sitting: Sitting,
}

/// Trains a row transformer on honest proofs.
pub async fn train(request: RowTraining, run: Run<TrainProgress>) -> Result<Trained> {
    let RowTraining { config, recipe, sitting } = request;
    let trainer = Trainer::new(ModelFile::new(KIND, &config), recipe, |weights| {
        RowTransformer::new(config, weights)
    })?;
    let device = run.device(Workload::Heavy).await?;
    let step = async |trainer: &mut Trainer| {
        Ok(trainer.step(&device, |weights, shard| loss(config, weights, shard)).await?)
    };
    sitting.train(trainer, &run, step).await
}
