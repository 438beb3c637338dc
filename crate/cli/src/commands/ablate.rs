//! `spyhop ablate`

use super::train::Scale;
use crate::console::{Console, emit, rate_in_words};
use spyhop_engine::Result;
use spyhop_engine::shelf::{Ablation, AblationRow, PaperSettings, Varied, ablate};

#[derive(clap::Args)]
pub struct Shared {
    #[command(flatten)]
    scale: Scale,
    /// The largest input
    #[arg(long)]
    max: Option<u64>,
    /// How many held-out pairs each model is scored on
    #[arg(long, default_value_t = 1000)]
    count: u32,
}

#[derive(clap::Subcommand)]
pub enum Study {
    /// Vary how many steps of Euclid's algorithm a transcript shows
    Annotation {
        /// The numbers of steps, where 0 is plain TL
        #[arg(long, value_delimiter = ',', default_value = "0,3,4,5,6,7")]
        lengths: Vec<u32>,
        /// The base of the digits [default: 210]
        #[arg(long)]
        base: Option<u32>,
        #[command(flatten)]
        shared: Shared,
    },
    /// Vary the base of TL's digits
    Base {
        /// The bases, as in 10,30,210
        #[arg(long, value_delimiter = ',', conflicts_with = "each")]
        bases: Option<Vec<u32>>,
        /// Draw this many bases for each count of prime factors from 1 to 4; the paper has 17
        #[arg(long, default_value_t = 1)]
        each: u32,
        #[command(flatten)]
        shared: Shared,
    },
}

impl Study {
    pub fn run(self, console: &Console) -> Result<()> {
        let (varied, base, Shared { scale, max, count }) = match self {
            Self::Annotation { lengths, base, shared } => {
                (Varied::Annotation(lengths), base, shared)
            }
            Self::Base { bases, each, shared } => {
                (bases.map_or(Varied::BasesByFactors(each), Varied::Bases), None, shared)
            }
        };
        let settings = PaperSettings { base, max, ..scale.settings() };
        let json = console.json;
        let print = move |row: AblationRow| {
            let line = if json { serde_json::json!(row).to_string() } else { in_words(&row) };
            emit(&(line + "\n"));
        };
        console.run(ablate, Ablation { settings, varied, pairs: count }, print).map(drop)
    }
}

fn in_words(AblationRow { system, prime_factors, depth_bound, score }: &AblationRow) -> String {
    format!(
        "{} in base {} (prime factors: {prime_factors}): verified {}, correct {:.1}%, depth bound {:.1}%",
        system.encoding.format,
        system.encoding.base,
        rate_in_words(&score.verifiability),
        100.0 * score.correctness.rate,
        100.0 * depth_bound.rate,
    )
}
