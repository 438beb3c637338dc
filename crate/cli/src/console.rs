//! What every subcommand shares: running a job, its progress bar, and printing.

use crate::host::NativeHost;
use indicatif::{ProgressBar, ProgressStyle};
use serde::{Serialize, de::DeserializeOwned};
use spyhop_engine::host::Backend;
use spyhop_engine::proofs::stats::Rate;
use spyhop_engine::{Context, Result, Run};
use std::io::Write;
use std::rc::Rc;

#[derive(clap::Args)]
pub struct Console {
    /// Print one JSON object a line
    #[arg(long, global = true)]
    pub json: bool,
    /// Where networks run: auto, cpu or gpu
    #[arg(long, global = true, default_value = "auto", value_parser = named::<Backend>)]
    backend: Backend,
}

impl Console {
    /// Runs a job to its end, handing its progress to `watch`.
    pub fn run<Q, P, R>(
        &self,
        job: impl AsyncFnOnce(Q, Run<P>) -> Result<R>,
        request: Q,
        watch: impl Fn(P) + 'static,
    ) -> Result<R> {
        let host = NativeHost { started: std::time::Instant::now(), backend: self.backend };
        futures_lite::future::block_on(job(request, Run::new(Context::new(Rc::new(host)), watch)))
    }

    /// Prints a report as one line of JSON under `--json`, and otherwise in words.
    pub fn print(&self, report: &impl Serialize, in_words: impl FnOnce() -> String) -> Result<()> {
        let text = if self.json { serde_json::to_string(report)? } else { in_words() };
        emit(&(text + "\n"));
        Ok(())
    }
}

/// Writes to standard output. A reader that has left, as `head` does, ends the program quietly.
pub fn emit(text: &str) {
    if let Err(error) = std::io::stdout().write_all(text.as_bytes()) {
        if error.kind() == std::io::ErrorKind::BrokenPipe {
            std::process::exit(0);
        }
        eprintln!("spyhop: the output could not be written: {error}");
        std::process::exit(3);
    }
}

/// A bar on standard error, drawn only on a terminal and cleared when dropped.
pub fn progress_bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left {msg}")
        .expect("a valid template");
    ProgressBar::new(length).with_style(style)
}

/// Parses an argument by the name that the engine's enum has in JSON.
pub fn named<T: DeserializeOwned>(text: &str) -> std::result::Result<T, serde_json::Error> {
    serde_json::from_value(text.to_lowercase().into())
}

/// A rate with its counts and its interval.
pub fn rate_in_words(rate: &Rate) -> String {
    let [share, low, high] =
        [rate.rate, rate.interval.low, rate.interval.high].map(|share| 100.0 * share);
    format!("{share:.2}% ({} of {}; interval {low:.2}% to {high:.2}%)", rate.successes, rate.trials)
}
