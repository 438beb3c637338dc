//! `spyhop verify`, and the tables that it shares with `spyhop prove`.

use crate::console::{Console, emit, progress_bar};
use crate::host::file_ref;
use spyhop_engine::proofs::bezout::{Integer, Verdict};
use spyhop_engine::prove::{
    BatchProgress, BatchRequest, Format, ModelChoice, VerifyRequest, batch, verify,
};
use spyhop_engine::{JobError, Result};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    /// The two numbers, the claim, and coefficients with U × A + V × B = GCD
    #[arg(num_args = 5, value_names = ["A", "B", "GCD", "U", "V"], required_unless_present = "claims", value_parser = Integer::from_cell)]
    numbers: Vec<Integer>,
    /// A table with the columns a, b, gcd, u and v; prints a verdict for each row
    #[arg(long, value_name = "FILE", conflicts_with = "numbers")]
    claims: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<ExitCode> {
        if let Some(path) = self.claims {
            return run_table(console, &path, true, None);
        }
        let [a, b, gcd, u, v] = self
            .numbers
            .try_into()
            .map_err(|_| JobError::input("give five numbers: A B GCD U V"))?;
        let examination = console.run(verify, VerifyRequest { a, b, gcd, u, v }, drop)?;
        console.print(&examination, || verdict_in_words(examination.verdict))?;
        Ok(ExitCode::from(u8::from(examination.verdict != Verdict::Accept)))
    }
}

pub fn verdict_in_words(verdict: Verdict) -> String {
    let reason = match verdict {
        Verdict::Accept => return verdict.to_string(),
        Verdict::Malformed => "there is no readable claim with a proof",
        Verdict::NotPositive => "the claim is below 1",
        Verdict::NotDivisor => "the claim does not divide both numbers",
        Verdict::BadIdentity => "u × a + v × b is not the claim",
    };
    format!("{verdict}: rejected, because {reason}")
}

/// Prints a verdict for every row. Bad rows stop nothing, and make the status 2 at the end.
pub fn run_table(
    console: &Console,
    path: &Path,
    claims: bool,
    model: Option<ModelChoice>,
) -> Result<ExitCode> {
    let format = Some(if console.json { Format::Jsonl } else { Format::Csv });
    let bar = progress_bar(100);
    let watch = move |piece: BatchProgress| {
        bar.suspend(|| emit(&piece.text));
        bar.set_position((100.0 * piece.done) as u64);
    };
    let report = console.run(
        batch,
        BatchRequest { file: file_ref(path), claims: Some(claims), model, format },
        watch,
    )?;
    if let Some((line, fault)) = report.faults.first() {
        let others = if report.bad_rows > 1 {
            format!(" (and {} more bad rows)", report.bad_rows - 1)
        } else {
            String::new()
        };
        return Err(JobError::input(format!("{}, line {line}: {fault}{others}", path.display())));
    }
    Ok(ExitCode::from(u8::from(
        claims && report.verdicts.keys().any(|&verdict| verdict != Verdict::Accept),
    )))
}
