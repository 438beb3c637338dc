//! `spyhop shelf`

use super::prove::model_choice;
use crate::console::{Console, emit, rate_in_words};
use crate::host::save;
use serde_json::json;
use spyhop_engine::Result;
use spyhop_engine::models::paper::Trial;
use spyhop_engine::prove::ModelChoice;
use spyhop_engine::shelf::{
    CardRequest, Listed, MeasureRequest, Phase, Row, ShelfRequest, Subject, card, measure, shelf,
};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Show this model's card and measure it now, in place of the recorded table
    #[arg(value_name = "NAME_OR_FILE", value_parser = model_choice)]
    model: Option<ModelChoice>,
    /// How many inputs each score rests on
    #[arg(long, default_value_t = 1000, requires = "model")]
    count: u32,
    /// The largest number [default: the paper's 10000, or the model's limit]
    #[arg(long, requires = "model")]
    max: Option<u64>,
    /// Seeds the inputs, the sampling and the verifier
    #[arg(long, default_value_t = 1, requires = "model")]
    seed: u32,
    /// Measure each row whose weights have changed, and write the record to this file
    #[arg(long, value_name = "FILE", conflicts_with = "model")]
    update: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { model, count, max, seed, update } = self;
        let Some(model) = model else { return table(console, update) };
        let card = console.run(card, CardRequest { model: model.clone() }, drop)?;
        console.print(&card, || {
            let phases = card.phases.iter().map(|phase| format!("\n{}", phase_in_words(phase)));
            format!("{}: {} weights{}", model.name(), card.weights, phases.collect::<String>())
        })?;
        for trial in (Trial { inputs: count, held_out: false, sampled: false, seed }).variants() {
            let request = MeasureRequest { subject: Subject::Model(model.clone()), max, trial };
            let score = console.run(measure, request, drop)?;
            console.print(&json!({ "trial": trial, "score": score }), || {
                let [verified, correct] =
                    [&score.verifiability, &score.correctness].map(rate_in_words);
                format!("{}: verified {verified}, correct {correct}", trial_in_words(trial))
            })?;
        }
        Ok(())
    }
}

fn table(console: &Console, update: Option<PathBuf>) -> Result<()> {
    let request = ShelfRequest { update: Some(update.is_some()) };
    let shelf = console.run(shelf, request, |row: Row| eprintln!("measured {}", row.title))?;
    if let Some(path) = update {
        save(&path, (serde_json::to_string(&shelf)? + "\n").as_bytes())?;
    }
    if let Some(first) = shelf.rows.first().filter(|_| !console.json) {
        let heads = first.scores.iter().map(|(trial, _)| format!("{:>19}", trial_in_words(*trial)));
        emit(&format!(
            "{:<50}{:>7}{}\n",
            "Correct / verified, %",
            "Up to",
            heads.collect::<String>()
        ));
    }
    shelf.rows.iter().try_for_each(|row| {
        console.print(row, || {
            let name = if let Listed::Model { name, .. } = &row.prover { name } else { &row.title };
            let cells = row.scores.iter().map(|(_, score)| {
                format!(
                    "{:>11.1} /{:>6.1}",
                    100.0 * score.correctness.rate,
                    100.0 * score.verifiability.rate
                )
            });
            let max = row.max.map_or(String::new(), |max| max.to_string());
            format!("{name:<50}{max:>7}{}", cells.collect::<String>())
        })
    })
}

fn phase_in_words(
    Phase { method, command, step, steps, passes, seconds, backend, .. }: &Phase,
) -> String {
    format!(
        "{method}: {step} of {steps} steps, {passes} token passes, {seconds:.0} s on the {backend}\n  {command}"
    )
}

fn trial_in_words(Trial { held_out, sampled, .. }: Trial) -> String {
    let inputs = if held_out { "held out" } else { "fresh" };
    format!("{inputs}, {}", if sampled { "sampled" } else { "greedy" })
}
