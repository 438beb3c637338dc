//! `spyhop train paper` and `spyhop train sumcheck`

use super::sitting::Output;
use crate::commands::prove::model_choice;
use crate::console::{Console, named};
use spyhop_engine::Result;
use spyhop_engine::models::paper::{Format, GptSize, Preset, SumcheckSystem};
use spyhop_engine::prove::ModelChoice;
use spyhop_engine::shelf::{PaperSettings, PaperTraining, train};

/// The scale of a run, which the ablations also take.
#[derive(clap::Args)]
pub struct Scale {
    /// Sets all that is not given: small (a minute or two of one core), shelf (minutes of a GPU) or
    /// paper (the paper's own settings) [default: small]
    #[arg(long, value_parser = named::<Preset>)]
    preset: Option<Preset>,
    /// Layers, heads and width, as in 8x8x256
    #[arg(long)]
    size: Option<GptSize>,
    /// Optimiser steps
    #[arg(long)]
    steps: Option<u32>,
    /// Transcripts, or RLVF's attempts, in a step
    #[arg(long)]
    batch: Option<u32>,
    /// The parts of a batch, each for one core [default: 1]
    #[arg(long)]
    shards: Option<u32>,
    /// The peak learning rate
    #[arg(long)]
    rate: Option<f64>,
    /// Seeds the initial weights and every batch [default: 1]
    #[arg(long)]
    seed: Option<u64>,
}

impl Scale {
    pub fn settings(self) -> PaperSettings {
        let Self { preset, size, steps, batch, shards, rate, seed } = self;
        PaperSettings { preset, size, steps, batch, shards, rate, seed, ..PaperSettings::default() }
    }
}

/// What the two proof systems share.
#[derive(clap::Args)]
struct Learning {
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    scale: Scale,
    /// Train this model further: a name on the shelf, or a file
    #[arg(long, value_name = "NAME_OR_FILE", value_parser = model_choice)]
    from: Option<ModelChoice>,
    /// Learn from the verifier's verdicts, and not from honest transcripts
    #[arg(long, requires = "from")]
    rlvf: bool,
    /// RLVF's attempts at each input; 1 is the paper's Algorithm 2
    #[arg(long, requires = "rlvf")]
    attempts: Option<u32>,
    /// Whether RLVF weighs alike each input that has an accepted attempt, which the paper does not
    #[arg(long, requires = "rlvf")]
    balanced: Option<bool>,
    /// Take as many steps as cost the compute of this model's last phase
    #[arg(long, value_name = "NAME_OR_FILE", value_parser = model_choice, conflicts_with = "steps")]
    match_compute: Option<ModelChoice>,
    /// How often to score the model for the curve on its card [default: 20]
    #[arg(long)]
    probes: Option<u32>,
}

impl Learning {
    fn run(
        self,
        console: &Console,
        task: impl FnOnce(PaperSettings) -> PaperSettings,
    ) -> Result<()> {
        let Self { output, scale, from, rlvf, attempts, balanced, match_compute, probes } = self;
        let settings =
            task(PaperSettings { rlvf: Some(rlvf), attempts, balanced, ..scale.settings() });
        output.train(console, train, |sitting| PaperTraining {
            settings,
            from,
            match_compute,
            probes,
            sitting,
        })
    }
}

#[derive(clap::Args)]
pub struct Gcd {
    /// Baseline, TL, or ATL with a number of steps, as in ATL7 [default: TL]
    #[arg(long)]
    format: Option<Format>,
    /// The base of the digits [default: 210]
    #[arg(long)]
    base: Option<u32>,
    /// The largest input
    #[arg(long)]
    max: Option<u64>,
    #[command(flatten)]
    learning: Learning,
}

impl Gcd {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { format, base, max, learning } = self;
        learning.run(console, |settings| PaperSettings { format, base, max, ..settings })
    }
}

#[derive(clap::Args)]
pub struct Sumcheck {
    /// The size of the field
    #[arg(long, default_value_t = SumcheckSystem::DEFAULT.prime)]
    prime: u32,
    /// The polynomial's variables, and so the rounds
    #[arg(long, default_value_t = SumcheckSystem::DEFAULT.variables)]
    variables: u32,
    #[command(flatten)]
    learning: Learning,
}

impl Sumcheck {
    pub fn run(self, console: &Console) -> Result<()> {
        let sumcheck = Some(SumcheckSystem { prime: self.prime, variables: self.variables });
        self.learning.run(console, |settings| PaperSettings { sumcheck, ..settings })
    }
}
