//! `spyhop clicks`

use crate::console::{Console, named, progress_bar};
use crate::host::{file_ref, save};
use crate::inputs::{Window, for_each, recordings, result_names};
use spyhop_engine::codas::{Analysis, ClicksRequest, LabelFormat, clicks};
use spyhop_engine::{JobError, Result};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {
    /// Recordings of any length, or folders of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    window: Window,
    /// A Raven table or Audacity labels, whose clicks and codas overrule the detector
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Also write a table: to this file, or into this folder for several recordings
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The table's format: raven or audacity
    #[arg(long, default_value = "raven", value_parser = named::<LabelFormat>, requires = "output")]
    format: LabelFormat,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<ExitCode> {
        let files = recordings(&self.files, &[])?;
        let ending =
            if self.format == LabelFormat::Raven { "selections.txt" } else { "labels.txt" };
        for_each(files.iter().zip(result_names(&files)), |(path, name)| {
            let request = ClicksRequest {
                file: file_ref(path),
                excerpt: Some(self.window.excerpt()),
                marks: None,
                labels: self.labels.as_ref().map(file_ref),
                export: self.output.is_some().then_some(self.format),
            };
            let bar = progress_bar(100);
            let watch = move |done: f64| bar.set_position((100.0 * done) as u64);
            let mut analysis = console.run(clicks, request, watch)?;
            if let Some((output, table)) = self.output.as_ref().zip(analysis.table.take()) {
                let is_folder = files.len() > 1 || output.is_dir();
                let target = if is_folder {
                    output.join(format!("{name}.{ending}"))
                } else {
                    output.clone()
                };
                if target
                    .canonicalize()
                    .is_ok_and(|it| path.canonicalize().is_ok_and(|own| own == it))
                {
                    return Err(JobError::input(format!("{} is the recording", target.display())));
                }
                save(&target, table.as_bytes())?;
            }
            (analysis.file, analysis.marks) = (path.display().to_string(), None);
            console.print(&analysis, || in_words(&analysis))
        })
    }
}

fn in_words(Analysis { file, info, clicks, codas, .. }: &Analysis) -> String {
    let mut lines = vec![format!("{file}: clicks {}, codas {}", clicks.len(), codas.len())];
    lines.extend(info.warnings.iter().map(|warning| format!("  {warning}")));
    for coda in codas {
        let intervals: Vec<String> =
            coda.intervals.iter().map(|s| format!("{:.0}", s * 1e3)).collect();
        let pulses =
            coda.pulse_interval_ms.map_or(String::new(), |ms| format!(", pulses {ms:.1} ms apart"));
        lines.push(format!(
            "  {:9.3} s  {:<12}  {} ms{pulses}",
            coda.clicks[0],
            coda.kind,
            intervals.join(" ")
        ));
    }
    lines.join("\n")
}
