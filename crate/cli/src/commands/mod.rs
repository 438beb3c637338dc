//! The subcommands, one to a file.

mod ablate;
mod clicks;
mod coda;
mod eval;
mod lab;
mod prove;
mod score;
mod shelf;
mod train;
mod verify;
mod wham;

use crate::Console;
use spyhop_engine::Result;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Have a model find a greatest common divisor and prove it
    Prove(prove::Arguments),
    /// Check a claimed greatest common divisor; exit with 0 on accept and 1 on reject
    Verify(verify::Arguments),
    /// Measure how often the verifier accepts a model's first attempt
    Score(score::Arguments),
    /// Compare the shelf's models, or show one model's card and measure it
    Shelf(shelf::Arguments),
    /// Rerun one of the paper's ablations, at any scale
    #[command(subcommand)]
    Ablate(ablate::Study),
    /// Run one of the labs on proofs and translation
    #[command(subcommand)]
    Lab(lab::Lab),
    /// Have a model answer a sound or a rhythm in sperm whale clicks, or make a coda from nothing
    Coda(coda::Arguments),
    /// Find the clicks of recordings, group them into codas and name their rhythms
    Clicks(clicks::Arguments),
    /// Pit evaluators against a model, and measure how well they tell it from the real thing
    Eval(Box<eval::Arguments>),
    /// Measure the Fréchet audio distance between two sets of audio or embeddings
    Fad(eval::sounds::Fad),
    /// Turn recordings into embeddings
    Embed(eval::sounds::Embed),
    /// Build a blind listening test, or merge its answers
    #[command(subcommand)]
    Study(eval::study::Study),
    /// Recheck a saved report; exit with 0 if it is consistent and 1 if not
    Report(eval::output::Recheck),
    /// Check, time or take embeddings from the published WhAM; `coda --model DIR` generates with it
    #[command(subcommand)]
    Wham(wham::Command),
    /// Train a model
    #[command(subcommand)]
    Train(train::Family),
    /// Write the package's TypeScript declarations into a folder
    #[command(hide = true)]
    Types { folder: PathBuf },
}

impl Command {
    pub fn run(self, console: &Console) -> Result<ExitCode> {
        match self {
            Self::Prove(arguments) => return arguments.run(console),
            Self::Verify(arguments) => return arguments.run(console),
            Self::Coda(arguments) => return arguments.run(console),
            Self::Clicks(arguments) => return arguments.run(console),
            Self::Score(arguments) => arguments.run(console)?,
            Self::Shelf(arguments) => arguments.run(console)?,
            Self::Ablate(study) => study.run(console)?,
            Self::Lab(lab) => return lab.run(console),
            Self::Eval(arguments) => arguments.run(console)?,
            Self::Fad(arguments) => arguments.run(console)?,
            Self::Embed(arguments) => arguments.run(console)?,
            Self::Study(study) => study.run(console)?,
            Self::Report(arguments) => return arguments.run(console),
            Self::Wham(command) => return command.run(console),
            Self::Train(family) => family.run(console)?,
            Self::Types { folder } => {
                for (name, text) in spyhop_engine::typescript::declarations()? {
                    crate::host::save(&folder.join(name), text.as_bytes())?;
                }
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
