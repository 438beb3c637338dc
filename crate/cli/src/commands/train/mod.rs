//! `spyhop train`: one subcommand for each family of model.

mod rows;
mod sitting;

use crate::Console;
use spyhop_engine::Result;

#[derive(clap::Subcommand)]
pub enum Family {
    /// A GCD prover that writes long division; the defaults make the shipped one
    Rows(rows::Arguments),
}

impl Family {
    pub fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Rows(arguments) => arguments.run(console),
        }
    }
}
