//! `spyhop eval`, and the commands that share its reports.

mod contests;
pub mod output;
pub mod sounds;
pub mod study;

use crate::Console;
use spyhop_engine::Result;

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    evaluation: Option<Evaluation>,
    #[command(flatten)]
    gcd: contests::Gcd,
}

#[derive(clap::Subcommand)]
enum Evaluation {
    /// Six evaluators against a GCD model; this is the default
    Gcd(contests::Gcd),
    /// Evaluators against a toy model whose true error is known
    Game(contests::Game),
    /// Definition 3.3 as an experiment, over a grid of sample sizes
    Grid(contests::Grid),
    /// Evaluators against your own model's answers to a table of queries
    Table(contests::OwnTask),
    /// Print a table's queries without their answers, for your model to fill in
    Queries(contests::Queries),
    /// Evaluators learned from natural codas, against a coda model
    Codas(sounds::Codas),
    /// The distance of each source from natural codas, before and after translation
    Translation(sounds::Translation),
    /// Choose an embedding, by comparing codas with their denoised and noise-only selves
    Embeddings(sounds::Embeddings),
    /// Train a two-layer head on the frozen embeddings of a labelled folder
    Probe(sounds::Probe),
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        match self.evaluation.unwrap_or(Evaluation::Gcd(self.gcd)) {
            Evaluation::Gcd(arguments) => arguments.run(console),
            Evaluation::Game(arguments) => arguments.run(console),
            Evaluation::Grid(arguments) => arguments.run(console),
            Evaluation::Table(arguments) => arguments.run(console),
            Evaluation::Queries(arguments) => arguments.run(console),
            Evaluation::Codas(arguments) => arguments.run(console),
            Evaluation::Translation(arguments) => arguments.run(console),
            Evaluation::Embeddings(arguments) => arguments.run(console),
            Evaluation::Probe(arguments) => arguments.run(console),
        }
    }
}
