//! `spyhop lab`

mod colouring;
mod game;
mod isomorphism;
mod pac;
mod pcp;
mod sumcheck;
mod translation;

use crate::Console;
use crate::console::progress_bar;
use spyhop_engine::{JobError, Result, Run};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Lab {
    /// Three-colouring in zero knowledge; by default a bluff on K4
    Colouring(colouring::Arguments),
    /// Prove in zero knowledge that a sealed bid beats a public price
    Bid(colouring::BidArguments),
    /// Prove that two graphs are not isomorphic
    Isomorphism(isomorphism::Arguments),
    /// Prove a formula's number of solutions, or the truth of a quantified one
    Sumcheck(sumcheck::Arguments),
    /// Check a saved transcript; exit with 0 on accept and 1 on reject
    Check {
        /// A file written by --transcript or by the page
        file: PathBuf,
    },
    /// Sell a union of intervals to a buyer who verifies it with about √d samples
    Pac(pac::Arguments),
    /// Compare the samples that verifying and learning take
    PacCosts(pac::CostsArguments),
    /// Redraw the thesis's figures on translation without a dictionary
    Translation(translation::Arguments),
    /// Translate in one world of the knowledge-graph model, and count its ambiguities
    Dictionary(translation::DictionaryArguments),
    /// Grade a proof matrix, and check the properties of its verifier
    Pcp(pcp::Arguments),
    /// Find the fewest flips that lower a small matrix's rank
    Rigidity(pcp::RigidityArguments),
    /// Count the edges in a low-rank cut of a product graph
    Cut(pcp::CutArguments),
}

impl Lab {
    pub fn run(self, console: &Console) -> Result<ExitCode> {
        match self {
            Self::Colouring(arguments) => arguments.run(console)?,
            Self::Bid(arguments) => arguments.run(console)?,
            Self::Isomorphism(arguments) => arguments.run(console)?,
            Self::Sumcheck(arguments) => arguments.run(console)?,
            Self::Pac(arguments) => arguments.run(console)?,
            Self::PacCosts(arguments) => arguments.run(console)?,
            Self::Translation(arguments) => arguments.run(console)?,
            Self::Dictionary(arguments) => arguments.run(console)?,
            Self::Pcp(arguments) => arguments.run(console)?,
            Self::Rigidity(arguments) => arguments.run(console)?,
            Self::Cut(arguments) => arguments.run(console)?,
            Self::Check { file } => return game::check(console, &file),
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Runs a job whose progress is the share done, under a bar.
fn watched<Q, R>(
    console: &Console,
    job: impl AsyncFnOnce(Q, Run<f64>) -> Result<R>,
    request: Q,
) -> Result<R> {
    let bar = progress_bar(100);
    console.run(job, request, move |done| bar.set_position((100.0 * done) as u64))
}

/// The text of a file. The labs refuse texts far shorter than the point where reading stops.
fn read_text(path: &Path) -> Result<String> {
    let read = || std::io::read_to_string(std::fs::File::open(path)?.take(32 << 20));
    read().map_err(|error| JobError::from(error).within(path.display()))
}

/// The text of the file that an argument names or seems to name, and otherwise the argument itself.
fn text_or_file(argument: &str) -> Result<String> {
    let path = Path::new(argument);
    let one_word = !argument.contains(|c: char| c.is_whitespace() || c == '(');
    let like_a_path = one_word && (argument.contains('/') || path.extension().is_some());
    if like_a_path || path.is_file() { read_text(path) } else { Ok(argument.into()) }
}
