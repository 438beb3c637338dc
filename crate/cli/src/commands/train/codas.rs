//! `spyhop train codas` and `spyhop train lora`

use super::sitting::Output;
use crate::Console;
use crate::host::file_ref;
use crate::inputs::{model_files, recordings};
use spyhop_engine::codas::{Material, MiniTraining, Tuning, train, tune};
use spyhop_engine::models::file::ModelFile;
use spyhop_engine::models::mini::{MiniConfig, Size};
use spyhop_engine::models::train::{Decay, Optimiser, Recipe};
use spyhop_engine::{FileRef, Result};
use std::path::PathBuf;

#[derive(clap::Args)]
struct Lessons {
    /// Folders of recordings, each perhaps with a labels.csv and a clicks.csv
    #[arg(required = true, value_name = "FOLDER")]
    folders: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
    /// A table of intervals, such as DominicaCodas.csv, which adds rhythms
    #[arg(long, value_name = "TABLE")]
    rhythms: Vec<PathBuf>,
    /// A table (name, part) of files, groups and dates to hold out [default: every fifth group]
    #[arg(long, value_name = "TABLE")]
    split: Option<PathBuf>,
    /// Seeds the initial weights and every batch
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

fn files(folders: &[PathBuf]) -> Result<Vec<FileRef>> {
    Ok(recordings(folders, &["labels.csv", "clicks.csv"])?.iter().map(file_ref).collect())
}

impl Lessons {
    fn material(&self) -> Result<Material> {
        Ok(Material {
            files: files(&self.folders)?,
            rhythms: self.rhythms.iter().map(file_ref).collect(),
            split: self.split.as_ref().map(file_ref),
        })
    }

    fn recipe(&self, steps: u32, batch: u32, shards: u32, optimiser: Optimiser) -> Recipe {
        let (warm_up, decay) = (steps / 50, Decay::Linear { share: 0.6 });
        Recipe { seed: self.seed, steps, batch, shards, optimiser, warm_up, decay, clip: 1.0 }
    }

    /// Says what a finished model left out, and how its loss on the held-out part moved.
    fn report(&self, console: &Console) -> Result<()> {
        let path = &self.output.output;
        if path.with_added_extension("checkpoint").exists() || !path.is_file() {
            return Ok(());
        }
        let training = ModelFile::from_bytes(&std::fs::read(path)?)?.header.training;
        for cause in training["skipped"].as_array().into_iter().flatten().flat_map(|it| it.as_str())
        {
            eprintln!("spyhop: left out {cause}");
        }
        let curve = training["held_out"].as_array().map_or(&[][..], Vec::as_slice);
        let [before, after] =
            [curve.first(), curve.last()].map(|it| it.and_then(|it| it["loss"].as_f64()));
        let line = serde_json::json!({ "data": training["data"], "held_out_before": before, "held_out_after": after });
        console.print(&line, || match before.zip(after) {
            Some((before, after)) => {
                format!("The held-out loss went from {before:.3} to {after:.3} nats")
            }
            None => "No coda was held out, so no loss was measured".into(),
        })
    }
}

#[derive(clap::Args)]
pub struct Fresh {
    #[command(flatten)]
    lessons: Lessons,
    /// Layers, heads and width of the network that writes intervals
    #[arg(long, default_value = "3x4x48")]
    rhythm_size: Size,
    /// The same of the network that writes the clicks
    #[arg(long, default_value = "3x4x96")]
    sound_size: Size,
    /// Optimiser steps
    #[arg(long, default_value_t = 3000)]
    steps: u32,
    /// Positions in a step, for each network
    #[arg(long, default_value_t = 1280)]
    batch: u32,
    /// The parts of a batch, each for one core
    #[arg(long, default_value_t = 5)]
    shards: u32,
    /// Muon's peak rate; Adam's is a third of it
    #[arg(long, default_value_t = 0.012)]
    rate: f64,
}

impl Fresh {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { lessons, rhythm_size, sound_size, steps, batch, shards, rate } = self;
        let (material, config) =
            (lessons.material()?, MiniConfig { rhythm: rhythm_size, sound: sound_size });
        let optimiser = Optimiser::Muon { rate, adam_rate: rate / 3.0, weight_decay: 0.05 };
        let recipe = lessons.recipe(steps, batch, shards, optimiser);
        lessons.output.train(console, train, |sitting| MiniTraining {
            material,
            config,
            recipe,
            sitting,
        })?;
        lessons.report(console)
    }
}

#[derive(clap::Args)]
pub struct Lora {
    #[command(flatten)]
    lessons: Lessons,
    /// A WhAM-mini's file, or a folder with the published WhAM [default: the shipped WhAM-mini]
    #[arg(long, value_name = "FILE_OR_DIR")]
    model: Option<PathBuf>,
    /// A folder of other animals, for a first phase of a third of the steps
    #[arg(long, value_name = "FOLDER")]
    others: Vec<PathBuf>,
    /// Optimiser steps
    #[arg(long, default_value_t = 150)]
    steps: u32,
    /// Positions in a step, for each network
    #[arg(long, default_value_t = 256)]
    batch: u32,
    /// The parts of a batch, each for one core
    #[arg(long, default_value_t = 2)]
    shards: u32,
    /// AdamW's peak rate
    #[arg(long, default_value_t = 0.003)]
    rate: f64,
}

impl Lora {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { lessons, model, others, steps, batch, shards, rate } = self;
        let (material, model, others) =
            (lessons.material()?, model_files(model.as_deref())?, files(&others)?);
        let optimiser = Optimiser::AdamW { rate, betas: (0.9, 0.98), weight_decay: 0.01 };
        let recipe = lessons.recipe(steps, batch, shards, optimiser);
        lessons.output.train(console, tune, |sitting| Tuning {
            model,
            others,
            material,
            recipe,
            sitting,
        })?;
        lessons.report(console)
    }
}
