//! `spyhop train rows`

use super::sitting::Output;
use crate::Console;
use spyhop_engine::Result;
use spyhop_engine::models::rows::RowConfig;
use spyhop_engine::models::train::{Decay, Optimiser, Recipe};
use spyhop_engine::prove::{RowTraining, train};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    output: Output,
    /// The largest input
    #[arg(long, default_value_t = 1_000_000)]
    max: u64,
    /// Transformer blocks
    #[arg(long, default_value_t = 4)]
    layers: usize,
    /// Attention heads
    #[arg(long, default_value_t = 5)]
    heads: usize,
    /// Channels
    #[arg(long, default_value_t = 80)]
    width: usize,
    /// Optimiser steps
    #[arg(long, default_value_t = 36_000)]
    steps: u32,
    /// Rows of long division in a step
    #[arg(long, default_value_t = 256)]
    batch: u32,
    /// The parts of a batch, each of one width of number and for one core
    #[arg(long, default_value_t = 4)]
    shards: u32,
    /// Muon's peak rate; Adam's is two thirds of it
    #[arg(long, default_value_t = 0.01)]
    rate: f64,
    /// Seeds the initial weights and every batch
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { output, max, layers, heads, width, steps, batch, shards, rate, seed } = self;
        let config = RowConfig { layers, heads, width, max_input: max };
        let optimiser = Optimiser::Muon { rate, adam_rate: rate * 2.0 / 3.0, weight_decay: 0.02 };
        let decay = Decay::Linear { share: 0.6 };
        let recipe = Recipe {
            seed,
            steps,
            batch,
            shards,
            optimiser,
            warm_up: steps / 100,
            decay,
            clip: 1.0,
        };
        output.train(console, train, |sitting| RowTraining { config, recipe, sitting })
    }
}
