//! `spyhop lab pac` and `spyhop lab pac-costs`

use super::{read_text, watched};
use crate::console::{Console, named, rate_in_words};
use crate::host::save;
use spyhop_engine::Result;
use spyhop_engine::labs::pac::{self, CostsReport, CostsRequest, Guarantee};
use spyhop_engine::labs::pac::{SaleReport, SaleRequest, SampleSize};
use spyhop_engine::proofs::labs::Verdict;
use spyhop_engine::proofs::labs::pac::{Seller, Tabulation};
use spyhop_engine::proofs::labs::wire::name_of;
use std::path::PathBuf;

#[derive(clap::Args)]
struct Tolerances {
    /// The excess error tolerated, from 0.05 to 0.2 [default: 0.1]
    #[arg(long)]
    epsilon: Option<f64>,
    /// The chance of failure tolerated, from 0.001 to 0.2 [default: 0.05]
    #[arg(long)]
    delta: Option<f64>,
    /// Repeat an earlier run
    #[arg(long)]
    seed: Option<u64>,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The most intervals in a classifier [default: 4]
    #[arg(long, short)]
    d: Option<u32>,
    /// honest, lazy, braggart, skimmer, grinder or petty
    #[arg(long, default_value = "honest", value_parser = named::<Seller>)]
    seller: Seller,
    /// How far the stripes are from a fair coin [default: what suits the seller]
    #[arg(long)]
    gamma: Option<f64>,
    /// Claim each bin's true rate, moved this far towards 1/2
    #[arg(long)]
    pull: Option<f64>,
    /// Sell the best classifier, inverted on x below this
    #[arg(long)]
    spoil: Option<f64>,
    /// Sell the offer in a transcript, under this command's terms and world
    #[arg(long, value_name = "FILE", conflicts_with_all = ["pull", "spoil"])]
    offer: Option<PathBuf>,
    /// The buyer's samples: proved, calibrated or a number
    #[arg(long, default_value = "proved", value_parser = sample_size)]
    samples: SampleSize,
    /// Leave only the price check
    #[arg(long)]
    no_table_check: bool,
    /// Attempts to sell the one offer, each with new samples
    #[arg(long, default_value_t = 20)]
    attempts: u32,
    /// Save the offer and the first attempt
    #[arg(long, value_name = "FILE")]
    transcript: Option<PathBuf>,
    #[command(flatten)]
    tolerances: Tolerances,
}

fn sample_size(text: &str) -> serde_json::Result<SampleSize> {
    text.parse().map(SampleSize::Chosen).or_else(|_| named(text))
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { d, gamma, pull, spoil, .. } = self;
        let Tolerances { epsilon, delta, seed } = self.tolerances;
        let request = SaleRequest {
            seller: Some(self.seller),
            offer: self.offer.as_deref().map(read_text).transpose()?,
            samples: Some(self.samples),
            table_check: Some(!self.no_table_check),
            attempts: Some(self.attempts),
            transcript: Some(self.transcript.is_some()),
            ..SaleRequest { d, epsilon, delta, gamma, pull, spoil, seed, ..Default::default() }
        };
        let mut report = watched(console, pac::sell, request)?;
        if let Some((path, text)) = self.transcript.zip(report.transcript.take()) {
            save(&path, text.as_bytes())?;
        }
        console.print(&report, || sale_in_words(&report))
    }
}

fn sale_in_words(report: &SaleReport) -> String {
    let SaleReport { terms, samples, failed_price, failed_table, .. } = report;
    let (d, epsilon, delta, bins) = (terms.d, terms.epsilon, terms.delta, terms.bins);
    let gamma = report.world.gamma;
    let mut lines =
        vec![format!("d = {d}, ε = {epsilon}, δ = {delta}, γ = {gamma:.3}; {bins} bins.")];
    if let Some(appraisal) = &report.appraisal {
        lines.push(format!(
            "The model's excess error is {:.4}, {}. The table's benchmark is {:.4}.",
            appraisal.excess,
            if appraisal.lemon { "a lemon" } else { "a fair sale" },
            appraisal.benchmark
        ));
    }
    if report.tabulation == Some(Tabulation::Simulated) {
        lines.push("The seller's table is simulated; the buyer's samples are really drawn.".into());
    }
    let promise = match report.guarantee {
        Guarantee::Proved => "proved sound",
        Guarantee::Calibrated => "calibrated, not proved sound",
        Guarantee::None => "no guarantee",
    };
    lines.push(format!("The buyer draws {samples} samples an attempt: {promise}."));
    if let Some(Verdict::Reject(rejection)) = &report.verdict {
        let check = name_of(&rejection.check);
        lines.push(format!("The first attempt fails the {check} check. {}", rejection.reason));
    }
    lines.push(format!(
        "Paid: {}. Failed the price check: {failed_price}; the table check: {failed_table}.",
        rate_in_words(&report.accepted)
    ));
    lines.extend(report.seed.map(|seed| format!("This is a replay of seed {seed}.")));
    lines.join("\n")
}

#[derive(clap::Args)]
pub struct CostsArguments {
    /// The values of d [default: 1,4,16,64,256,1024]
    #[arg(long, short, value_delimiter = ',')]
    d: Option<Vec<u32>>,
    /// Also measure the fewest samples with which the buyer pays honest sellers
    #[arg(long)]
    buyer: bool,
    /// The runs behind each measurement [default: fewer as d grows]
    #[arg(long)]
    runs: Option<u32>,
    #[command(flatten)]
    tolerances: Tolerances,
}

impl CostsArguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { d, buyer, runs, tolerances: Tolerances { epsilon, delta, seed } } = self;
        let request =
            CostsRequest { d, epsilon, delta, learner: None, buyer: Some(buyer), runs, seed };
        let report = watched(console, pac::costs, request)?;
        console.print(&report, || costs_in_words(&report))
    }
}

fn costs_in_words(report: &CostsReport) -> String {
    let or_dash = |number: Option<u32>| number.map_or("-".into(), |number| number.to_string());
    let columns = |cells: [String; 6]| cells.map(|cell| format!("{cell:>16}")).concat();
    let names = ["d", "proved m", "calibrated m", "buyer (runs)", "learner (runs)", "seller"];
    let mut lines = vec![columns(names.map(String::from))];
    for row in &report.rows {
        let [buyer, learner] = [row.buyer, row.learner].map(|measured| {
            measured.map_or("-".into(), |one| format!("{} ({})", or_dash(one.samples), one.runs))
        });
        let [d, proved, calibrated] = [Some(row.d), Some(row.proved), row.calibrated].map(or_dash);
        lines.push(columns([d, proved, calibrated, buyer, learner, row.seller.to_string()]));
    }
    if let Some(even) = &report.break_even {
        lines.push(format!(
            "If learning stays at {:.1} samples an interval, verifying is the cheaper from d = {} \
             (calibrated) or {} (proved). Seed {}.",
            even.per_interval,
            or_dash(even.calibrated),
            or_dash(even.proved),
            report.seed
        ));
    }
    lines.join("\n")
}
