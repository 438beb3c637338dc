//! `spyhop score`

use super::prove::model_choice;
use crate::console::{Console, named, progress_bar, rate_in_words};
use spyhop_engine::Result;
use spyhop_engine::proofs::inputs::Spread;
use spyhop_engine::prove::{ModelChoice, Score, ScoreRequest, score};

#[derive(clap::Args)]
pub struct Arguments {
    /// A shipped model's name, or a model's file
    #[arg(long, value_name = "NAME_OR_FILE", value_parser = model_choice)]
    model: Option<ModelChoice>,
    /// How the numbers are drawn: log-uniform, as in the paper, or uniform
    #[arg(long, value_parser = named::<Spread>)]
    spread: Option<Spread>,
    /// The largest number [default: the paper's 10000]
    #[arg(long)]
    max: Option<u64>,
    /// How many pairs
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// Draw only pairs that training never sets
    #[arg(long)]
    held_out: bool,
    /// Seeds the pairs
    #[arg(long)]
    seed: Option<u64>,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { model, spread, max, count, held_out, seed } = self;
        let request =
            ScoreRequest { model, spread, max, count: Some(count), held_out: Some(held_out), seed };
        let bar = progress_bar(count);
        let score = console
            .run(score, request, move |so_far: Score| bar.set_position(so_far.verified.trials))?;
        console.print(&score, || {
            let (verified, correct) =
                (rate_in_words(&score.verified), rate_in_words(&score.correct));
            format!("verified {verified}\ncorrect  {correct}\nseed {}", score.seed)
        })
    }
}
