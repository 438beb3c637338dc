//! `spyhop study`

use super::output::{Output, watch};
use super::sounds::{CodaModel, clips};
use crate::Console;
use crate::host::{file_ref, save};
use spyhop_engine::evaluate::recheck::AnyReport;
use spyhop_engine::evaluate::study::{self, MergeRequest, StudyRequest};
use spyhop_engine::{JobError, Result};
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Study {
    /// Write a study to send to listeners, and beside it the key to keep
    Build {
        /// A folder of natural clips
        natural: PathBuf,
        /// A folder of synthetic clips; without it, the model makes them
        synthetic: Option<PathBuf>,
        /// The study's file. The key gets the same name, with .key.json
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        /// What listeners see as its name
        #[arg(long)]
        title: Option<String>,
        /// Questions by ear, on single clips, and with spectrograms [default: all the clips, evenly]
        #[arg(long, value_name = "A,B,C", value_delimiter = ',')]
        questions: Option<Vec<u32>>,
        #[command(flatten)]
        model: CodaModel,
    },
    /// Score the listeners' answers
    Merge {
        /// The study's key, and the answer sheets
        #[arg(required = true)]
        files: Vec<PathBuf>,
        #[command(flatten)]
        output: Output,
    },
}

impl Study {
    pub fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Build { natural, synthetic, output, title, questions, model } => {
                // No seed can bring a key back, and answers without their key are lost.
                let key = output.with_extension("key.json");
                if key.exists() {
                    return Err(JobError::input(format!(
                        "{} exists, and would be lost",
                        key.display()
                    )));
                }
                let questions = questions.map(<[u32; 3]>::try_from).transpose();
                let questions =
                    questions.map_err(|_| JobError::input("--questions takes three counts"))?;
                let (natural, synthetic, model) =
                    (clips([&natural])?, clips(&synthetic)?, model.files()?);
                let request = StudyRequest { natural, synthetic, model, title, questions };
                let built = console.run(study::build, request, watch())?;
                built
                    .key
                    .provenance
                    .skipped
                    .iter()
                    .for_each(|cause| eprintln!("spyhop: left out {cause}"));
                save(&output, &built.study.0)?;
                save(&key, &serde_json::to_vec(&built.key)?)?;
                let (study, key, count) =
                    (output.to_string_lossy(), key.to_string_lossy(), built.key.items.len());
                let line = serde_json::json!({ "study": study, "key": key, "questions": count });
                console.print(&line, || {
                    format!("Send out {study}, with {count} questions. Keep {key}.")
                })
            }
            Self::Merge { files, output } => {
                let request = MergeRequest { files: files.iter().map(file_ref).collect() };
                output.finish(
                    console,
                    AnyReport::Listening(console.run(study::merge, request, |()| {})?),
                )
            }
        }
    }
}
