//! `spyhop train`: one subcommand for each family of model.

mod codas;
mod paper;
mod rows;
mod sitting;

pub use paper::Scale;

use crate::Console;
use spyhop_engine::Result;

#[derive(clap::Subcommand)]
pub enum Family {
    /// A GCD prover that writes long division; the defaults make the shipped one
    Rows(rows::Arguments),
    /// A nanoGPT in one of the paper's formats, by TL, ATL or RLVF
    Paper(paper::Gcd),
    /// A nanoGPT that answers a sum-check verifier's challenges
    Sumcheck(paper::Sumcheck),
    /// WhAM-mini and its codec, from folders of recordings
    Codas(codas::Fresh),
    /// LoRA adapters that fit a coda model to your own recordings
    Lora(codas::Lora),
}

impl Family {
    pub fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Rows(arguments) => arguments.run(console),
            Self::Codas(arguments) => arguments.run(console),
            Self::Lora(arguments) => arguments.run(console),
            Self::Paper(arguments) => arguments.run(console),
            Self::Sumcheck(arguments) => arguments.run(console),
        }
    }
}
