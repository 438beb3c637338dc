//! `spyhop prove`

use super::verify::{run_table, verdict_in_words};
use crate::Console;
use crate::host::file_ref;
use serde_json::json;
use spyhop_engine::Result;
use spyhop_engine::models::prover::{LineContent, RowRole};
use spyhop_engine::proofs::bezout::{Integer, Verdict};
use spyhop_engine::prove::{ModelChoice, Proof, ProveRequest, prove};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    /// The first number
    #[arg(required_unless_present = "pairs", value_parser = Integer::from_cell)]
    a: Option<Integer>,
    /// The second number
    #[arg(required_unless_present = "pairs", value_parser = Integer::from_cell)]
    b: Option<Integer>,
    /// A table with the columns a and b; prints a verdict for each row, as CSV or JSON Lines
    #[arg(long, value_name = "FILE", conflicts_with_all = ["a", "temperature", "attempts", "seed"])]
    pairs: Option<PathBuf>,
    /// A shipped model's name, or a model's file
    #[arg(long, value_name = "NAME_OR_FILE", value_parser = model_choice)]
    model: Option<ModelChoice>,
    /// Sample at this temperature instead of taking the likeliest token
    #[arg(long)]
    temperature: Option<f32>,
    /// Try again until accepted, at most this often; never part of a score
    #[arg(long)]
    attempts: Option<u32>,
    /// Seeds the sampling
    #[arg(long)]
    seed: Option<u64>,
}

/// A file if there is one of that name or it looks like a path, and otherwise a shipped model.
pub fn model_choice(text: &str) -> std::result::Result<ModelChoice, std::convert::Infallible> {
    let is_file = Path::new(text).is_file() || text.contains(['.', '/']);
    Ok(if is_file { ModelChoice::File(file_ref(text)) } else { ModelChoice::Name(text.into()) })
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<ExitCode> {
        let Self { a, b, pairs, model, temperature, attempts, seed } = self;
        let (Some(a), Some(b)) = (a, b) else {
            return run_table(
                console,
                &pairs.expect("clap requires one or the other"),
                false,
                model,
            );
        };
        let proof = console.run(
            prove,
            ProveRequest { a, b, model, temperature, seed, attempts, forced: None },
            drop,
        )?;
        let Proof { a, b, gcd, u, v, verdict, attempts, seed, model, backend, .. } = &proof;
        let summary = json!({ "a": a, "b": b, "gcd": gcd, "u": u, "v": v, "verdict": verdict, "attempts": attempts, "seed": seed, "model": model, "backend": backend });
        console.print(&summary, || in_words(&proof))?;
        Ok(ExitCode::SUCCESS)
    }
}

fn in_words(proof: &Proof) -> String {
    let Proof { a, b, .. } = proof;
    let (mut lines, mut above) = (Vec::new(), [0, 0]);
    for line in &proof.lines {
        match &line.content {
            LineContent::Row { role, times, r, u, v } => {
                if *role == RowRole::Step && *times > 0 {
                    let division = format!("{} - {times} × {} = {r}", above[0], above[1]);
                    lines.push(format!("  {division:<34} = ({u}) × {a} + ({v}) × {b}"));
                }
                above = [above[1], *r];
            }
            LineContent::Field { name, value } => lines.push(format!("  {name} = {value}")),
        }
    }
    if proof.attempts > 1 {
        lines
            .push(format!("This is attempt {}, so it is no measure of the model.", proof.attempts));
    }
    lines.extend(proof.seed.map(|seed| format!("Sampled with seed {seed}.")));
    lines.push(match (&proof.gcd, &proof.u, &proof.v) {
        (Some(gcd), Some(u), Some(v)) if proof.verdict == Verdict::Accept => {
            format!(
                "accept: gcd({a}, {b}) = {gcd}, which divides both and is ({u}) × {a} + ({v}) × {b}"
            )
        }
        _ => verdict_in_words(proof.verdict),
    });
    lines.join("\n")
}
