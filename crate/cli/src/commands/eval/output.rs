//! Printing and saving a report, and `spyhop report`.

use crate::console::{Console, progress_bar};
use crate::host::{file_ref, save};
use spyhop_engine::Result;
use spyhop_engine::evaluate::recheck::{AnyReport, Disagreement, ReportRequest, recheck};
use spyhop_engine::evaluate::report::Progress;
use spyhop_engine::evaluate::{export::export, figure::Figure};
use std::path::PathBuf;
use std::process::ExitCode;

/// Shows an evaluation's progress.
pub fn watch<R>() -> impl Fn(Progress<R>) {
    let bar = progress_bar(100);
    move |progress| {
        bar.set_position((100.0 * progress.share) as u64);
        bar.set_message(progress.stage);
    }
}

#[derive(clap::Args)]
struct Exports {
    /// Save the main results as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Save them as a figure
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

impl Exports {
    fn save(&self, figure: &Figure) -> Result<()> {
        self.csv.iter().try_for_each(|path| save(path, figure.csv().as_bytes()))?;
        self.svg.iter().try_for_each(|path| save(path, figure.svg().as_bytes()))
    }
}

#[derive(clap::Args)]
pub struct Output {
    /// Save the whole report, which `spyhop report` can recheck
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    exports: Exports,
}

impl Output {
    /// Prints the report, whole under `--json`, and saves what was asked for.
    pub fn finish(&self, console: &Console, report: AnyReport) -> Result<()> {
        self.finish_with(console, &report, &report)
    }

    /// The same, with something else to print under `--json`.
    pub fn finish_with(
        &self,
        console: &Console,
        report: &AnyReport,
        json: &impl serde::Serialize,
    ) -> Result<()> {
        let figure = report.figure();
        // Saved first, since a reader that leaves ends the program; printed even if saving fails.
        let saved =
            self.report.iter().try_for_each(|path| save(path, &serde_json::to_vec(report)?));
        let saved = saved.and_then(|()| self.exports.save(&figure));
        console.print(json, || in_words(&figure)).and(saved)
    }
}

/// A figure as a table with aligned columns, then its notes.
fn in_words(figure: &Figure) -> String {
    let rows = figure.cells(3);
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let lines = rows.iter().map(|row| {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  "));
        cells.collect::<String>().trim_end().to_owned()
    });
    let all = [figure.title.clone(), String::new()].into_iter().chain(lines).chain([String::new()]);
    // Names in a report are anyone's text, and must not steer the terminal.
    let all = all.chain(figure.notes.clone()).map(|line| line.replace(char::is_control, " "));
    all.collect::<Vec<_>>().join("\n").trim_end().into()
}

#[derive(clap::Args)]
pub struct Recheck {
    /// The report's JSON file
    report: PathBuf,
    #[command(flatten)]
    exports: Exports,
}

impl Recheck {
    pub fn run(self, console: &Console) -> Result<ExitCode> {
        let request = ReportRequest { report: file_ref(&self.report) };
        let found = console.run(recheck, request.clone(), |()| {})?;
        let figure = console.run(export, request, |()| {})?.figure;
        self.exports.save(&figure)?;
        console.print(&found, || {
            if found.consistent {
                return format!(
                    "{}\n\nconsistent: the results follow from the {} records, with {} proofs \
                     verified again. That does not show where the records came from.",
                    in_words(&figure),
                    found.records,
                    found.proofs
                );
            }
            let line = |Disagreement { path, stated, recomputed }: &Disagreement| {
                format!("\n  {} is {stated}, and should be {recomputed}", path.escape_debug())
            };
            let lines: String = found.disagreements.iter().map(line).collect();
            format!("inconsistent in {} places:{lines}", found.disagreeing)
        })?;
        Ok(ExitCode::from(u8::from(!found.consistent)))
    }
}
