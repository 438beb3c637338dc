//! `spyhop coda`

use crate::console::Console;
use crate::host::{file_ref, save};
use crate::inputs::{Window, for_each, has_extension, model_files, recordings, result_names};
use serde_json::json;
use spyhop_engine::codas::{CodaRequest, Rhythm, RhythmsRequest, coda, rhythms};
use spyhop_engine::{JobError, Result};
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {
    /// Recordings, folders of them, or .csv tables of intervals; with none, a coda from nothing
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// A float WAV, or a folder of them when there are several
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// A type such as 1+1+3, or intervals in seconds such as 0.3,0.3,0.15
    #[arg(long, conflicts_with = "inputs", num_args = 1..)]
    rhythm: Option<Vec<String>>,
    /// The lines of a table to use, as in 2-40
    #[arg(long, value_name = "FIRST-LAST", value_parser = lines)]
    lines: Option<RangeInclusive<u64>>,
    /// How many codas for each prompt, with consecutive seeds
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    count: u32,
    /// The first seed [default: a fresh one]
    #[arg(long)]
    seed: Option<u64>,
    /// A WhAM-mini's file, or a folder with the published WhAM [default: the shipped WhAM-mini]
    #[arg(long, value_name = "FILE_OR_DIR")]
    model: Option<PathBuf>,
    /// What to keep of the prompt: variation, slight, strong, translation, continuation or
    /// unconditional [default: variation for codas, translation for other sounds]. The published
    /// WhAM has its own, which `spyhop wham presets` lists
    #[arg(long)]
    preset: Option<String>,
    /// Change one of the preset's settings
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
    /// Make this WAV of Spyhop's again; give its recording and model too, if it had them
    #[arg(long, value_name = "WAV", conflicts_with_all = ["rhythm", "seed", "preset", "count"])]
    again: Option<PathBuf>,
    #[command(flatten)]
    window: Window,
    #[command(flatten)]
    wham: super::wham::Options,
}

fn setting(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("a setting is NAME=VALUE")?;
    Ok((name.trim().to_lowercase(), value.into()))
}

fn lines(text: &str) -> std::result::Result<RangeInclusive<u64>, std::num::ParseIntError> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Ok(first.trim().parse()?..=last.trim().parse()?)
}

/// One prompt: the name of its result, and its request or what is wrong with it.
type Order = (String, Result<CodaRequest>);

impl Arguments {
    pub fn run(self, console: &Console) -> Result<ExitCode> {
        let inputs = recordings(&self.inputs, &[])?;
        let orders = self.orders(&inputs, console)?;
        let is_folder = orders.len() > 1
            || self.count > 1
            || self.output.is_dir()
            || self.inputs.iter().any(|input| input.is_dir())
            || self.output.to_string_lossy().ends_with(std::path::is_separator);
        if is_folder && self.output.is_file() {
            let output = self.output.display();
            return Err(JobError::input(format!(
                "several codas need a folder, and {output} is a file"
            )));
        }
        let originals: BTreeSet<PathBuf> = inputs.iter().flat_map(|it| it.canonicalize()).collect();
        for_each(orders, |(name, request)| {
            let mut request = request?;
            for number in 1..=self.count {
                let path = match (is_folder, self.count) {
                    (false, _) => self.output.clone(),
                    (true, 1) => self.output.join(format!("{name}.wav")),
                    (true, count) => {
                        let digits = count.to_string().len();
                        self.output.join(format!("{name}-{number:0digits$}.wav"))
                    }
                };
                if path.canonicalize().is_ok_and(|path| originals.contains(&path)) {
                    return Err(JobError::input(format!(
                        "{} is an input: choose another OUT",
                        path.display()
                    )));
                }
                request.seed = Some(make(console, &request, &path, number == 1)? + 1);
                if let Some(set) = &mut request.set {
                    set.remove("seed");
                }
            }
            Ok(())
        })
    }

    fn orders(&self, inputs: &[PathBuf], console: &Console) -> Result<Vec<Order>> {
        let model = model_files(self.model.as_deref())?;
        let request = CodaRequest {
            excerpt: Some(self.window.excerpt()),
            rhythm: self.rhythm.as_ref().map(|words| Rhythm::Text(words.join(" "))),
            preset: self.preset.clone(),
            set: Some(self.set.iter().map(|(name, value)| (name.clone(), json!(value))).collect()),
            seed: self.seed,
            wham: self.wham.choice(&model)?,
            model: Some(model),
            again: self.again.as_ref().map(file_ref),
            ..CodaRequest::default()
        };
        if inputs.is_empty() {
            return Ok(vec![("coda".into(), Ok(request))]);
        }
        let mut orders = Vec::new();
        for (input, name) in inputs.iter().zip(result_names(inputs)) {
            let file = Some(file_ref(input));
            if !has_extension(input, &["csv", "tsv", "txt"]) {
                orders.push((name, Ok(CodaRequest { file, ..request.clone() })));
                continue;
            }
            let rows = console.run(rhythms, RhythmsRequest { table: file }, drop);
            for row in rows.unwrap_or_else(|error| {
                orders.push((name.clone(), Err(error)));
                Vec::new()
            }) {
                let (line, rhythm) =
                    (row.line.unwrap_or(0), Some(Rhythm::Intervals(row.intervals_s)));
                let fault = |fault| {
                    Err(JobError::input(format!("{}, line {line}: {fault}", input.display())))
                };
                if self.lines.as_ref().is_none_or(|lines| lines.contains(&line)) {
                    let order = row
                        .fault
                        .map_or_else(|| Ok(CodaRequest { rhythm, ..request.clone() }), fault);
                    orders.push((format!("{name}-line{line}"), order));
                }
            }
        }
        if orders.is_empty() {
            Err(JobError::input("those lines hold no rhythm"))
        } else {
            Ok(orders)
        }
    }
}

/// Makes and saves one coda, and gives its seed.
fn make(console: &Console, request: &CodaRequest, path: &Path, warns: bool) -> Result<u64> {
    super::wham::announce_if_long(console, request, path)?;
    let bar = super::wham::bar();
    let report = console.run(coda, request.clone(), move |now| now.status.map_or((), &bar))?;
    let made = &report.takes[0];
    save(path, &made.wav.0)?;
    for warning in report.warnings.iter().filter(|_| warns) {
        eprintln!("spyhop: {}: {warning}", path.display());
    }
    let line = json!({
        "file": path.display().to_string(), "prompt": request.file.as_ref().map(|file| &file.handle),
        "model": report.model, "preset": report.preset, "seed": made.seed, "roll": made.roll,
        "clicks": made.clicks, "codas": made.codas, "seconds": report.seconds,
    });
    console.print(&line, || {
        let kinds: String =
            made.codas.iter().take(8).map(|coda| format!(", {}", coda.kind)).collect();
        let (path, clicks) = (path.display(), made.clicks.len());
        format!(
            "{path}: {} by {}, seed {}, {clicks} clicks{kinds}",
            report.preset, report.model, made.seed
        )
    })?;
    Ok(made.seed)
}
