//! `spyhop wham`, and the options of the published WhAM that other commands share.

use crate::console::{Console, progress_bar};
use crate::host::file_ref;
use crate::inputs::{Window, for_each, model_files, recordings};
use serde_json::json;
use spyhop_engine::codas::CodaRequest;
use spyhop_engine::models::wham::{PRESETS, golden};
use spyhop_engine::wham::{self, Precision, WhamChoice, WhamProgress};
use spyhop_engine::{FileRef, JobError, Result};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(next_help_heading = "With the published WhAM")]
pub struct Options {
    /// Hold the transformers in 8 bits: a third of the memory, and faster, but not exact
    #[arg(long)]
    compact: bool,
    /// Multiplies the LoRA term: 1 is the reference, 0 probably the model as trained [default: 1]
    #[arg(long, value_name = "FACTOR")]
    lora_strength: Option<f32>,
    /// A lora.pth whose adapters replace those in coarse.pth
    #[arg(long, value_name = "FILE")]
    coarse_lora: Option<PathBuf>,
    /// Likewise for c2f.pth
    #[arg(long, value_name = "FILE")]
    c2f_lora: Option<PathBuf>,
    /// Adapters from `spyhop train lora`, which are added
    #[arg(long, value_name = "FILE")]
    adapter: Option<PathBuf>,
}

impl Options {
    /// The published WhAM with these options, or none if `files` are of another model.
    pub fn choice(&self, files: &[FileRef]) -> Result<Option<WhamChoice>> {
        let paths = [&self.coarse_lora, &self.c2f_lora, &self.adapter];
        let [coarse_lora, c2f_lora, adapter] = paths.map(|path| path.as_ref().map(file_ref));
        let (precision, lora_strength) =
            (self.compact.then_some(Precision::Compact), self.lora_strength);
        let is_used =
            self.compact || lora_strength.is_some() || paths.iter().any(|path| path.is_some());
        match WhamChoice::of(files) {
            Some(plain) => Ok(Some(WhamChoice {
                precision,
                lora_strength,
                coarse_lora,
                c2f_lora,
                adapter,
                ..plain
            })),
            None if is_used => Err(JobError::input(
                "--compact, --adapter and the LoRA options need --model DIR with the published WhAM",
            )),
            None => Ok(None),
        }
    }
}

#[derive(clap::Args)]
pub struct Model {
    /// A folder with codec.pth, coarse.pth and c2f.pth
    #[arg(long, value_name = "DIR")]
    model: PathBuf,
    #[command(flatten)]
    options: Options,
}

impl Model {
    fn choice(&self) -> Result<WhamChoice> {
        let choice = self.options.choice(&model_files(Some(&self.model))?)?;
        choice
            .ok_or_else(|| JobError::input(format!("{} holds no .pth files", self.model.display())))
    }
}

/// Draws the model's progress on a terminal.
pub fn bar() -> impl Fn(WhamProgress) {
    let bar = std::cell::LazyCell::new(|| progress_bar(1000));
    move |WhamProgress { phase, share }| {
        bar.set_position((1000.0 * share) as u64);
        bar.set_message(format!("({phase:?})").to_lowercase());
    }
}

/// Says how long the published WhAM will take over `request`, if that is minutes.
pub fn announce_if_long(console: &Console, request: &CodaRequest, output: &Path) -> Result<()> {
    if request.wham.is_some() {
        let minutes = console.run(wham::estimate, request.clone(), bar())?.seconds / 60.0;
        if minutes > 1.5 {
            eprintln!("spyhop: {} will take about {minutes:.0} minutes", output.display());
        }
    }
    Ok(())
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Compare this device with the reference; exit with 1 if a vector is out of tolerance
    Check {
        /// The test vectors and their tiny checkpoints, as in tests/fixtures/wham
        folder: PathBuf,
    },
    /// Print the mean of one layer over each recording
    Embed {
        /// Recordings, or folders of them
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// A layer of the coarse network, from 0, or codec [default: 10, as in the thesis]
        #[arg(long)]
        layer: Option<String>,
        #[command(flatten)]
        window: Window,
        #[command(flatten)]
        model: Model,
    },
    /// List the presets and their settings
    Presets,
    /// Time loading, one pass of each network, and the codec
    Time {
        /// How often each part runs
        #[arg(long, default_value_t = 3)]
        runs: u32,
        #[command(flatten)]
        model: Model,
    },
}

impl Command {
    pub fn run(self, console: &Console) -> Result<ExitCode> {
        match self {
            Self::Check { folder } => {
                return check(console, golden::FILES.map(|name| file_ref(folder.join(name))));
            }
            Self::Embed { files, layer, window, model } => {
                let (wham, excerpt) = (model.choice()?, Some(window.excerpt()));
                let request =
                    wham::EmbedRequest { wham, excerpt, layer: layer.map(Into::into), file: None };
                return for_each(recordings(&files, &[])?, |path| {
                    let request =
                        wham::EmbedRequest { file: Some(file_ref(path)), ..request.clone() };
                    let embedding = console.run(wham::embed, request, bar())?;
                    let values = embedding.values.iter().map(|value| format!(",{value}"));
                    let name = spyhop_engine::table::text_cell(&embedding.file);
                    console.print(&embedding, || format!("{name}{}", values.collect::<String>()))
                });
            }
            Self::Presets => {
                for preset in PRESETS {
                    let (name, set) = (preset.name, preset.settings());
                    console.print(&json!({ "preset": name, "settings": set }), || {
                        format!(
                            "{name:25} periodic_p={:<2} onset_mask_width={:<2} num_steps={:<3} sample_cutoff={:<4} prefix_s={}",
                            set.periodic_p, set.onset_mask_width, set.num_steps, set.sample_cutoff, set.prefix_s
                        )
                    })?;
                }
            }
            Self::Time { runs, model } => time(console, model.choice()?, runs)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn check(console: &Console, files: [FileRef; 7]) -> Result<ExitCode> {
    let report =
        console.run(wham::check, wham::CheckRequest { files: files.into(), groups: None }, drop)?;
    console.print(&report, || {
        let line = |check: &golden::Check| {
            let verdict = if check.matches { "ok" } else { "FAILED" };
            format!(
                "{:24} off by {:<7.1e} of {:<5.0e} {verdict}\n",
                check.name, check.error, check.tolerance
            )
        };
        let matched = report.checks.iter().filter(|check| check.matches).count();
        let lines: String = report.checks.iter().map(line).collect();
        format!(
            "{lines}{matched} of {} vectors match on the {}",
            report.checks.len(),
            report.backend
        )
    })?;
    Ok(ExitCode::from(u8::from(!report.matches)))
}

fn time(console: &Console, wham: WhamChoice, runs: u32) -> Result<()> {
    let loaded =
        console.run(wham::load, wham::LoadRequest { wham: wham.clone(), store: None }, bar())?;
    let request = wham::TimeRequest { wham, runs: Some(runs), only: None };
    let timings = console.run(wham::time, request, drop)?;
    let (backend, precision, bytes) = (&loaded.backend, loaded.precision, loaded.bytes);
    let line = json!({ "backend": backend, "precision": precision, "bytes": bytes, "load": loaded.seconds, "parts": timings });
    console.print(&line, || {
        let line = |wham::Timing { part, seconds, .. }: &wham::Timing| {
            let work = match part {
                wham::Part::Coarse => "coarse pass, 2 s",
                wham::Part::Fine => "c2f pass, 3 s",
                wham::Part::Decode => "decoding 0.5 s",
                wham::Part::Encode => "encoding 0.5 s",
            };
            format!("\n{work:17} {seconds:.3?} s")
        };
        let parts: String = timings.iter().map(line).collect();
        format!(
            "{} MB loaded on the {backend} in {:.1} s{parts}",
            bytes / 1_000_000,
            loaded.seconds
        )
    })
}
