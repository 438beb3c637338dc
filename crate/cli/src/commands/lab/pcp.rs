//! `spyhop lab pcp`, `spyhop lab rigidity` and `spyhop lab cut`

use super::{read_text, watched};
use crate::console::{Console, named, rate_in_words};
use spyhop_engine::Result;
use spyhop_engine::labs::pcp::{self, CutRequest, Example, Given, Kind, Painting};
use spyhop_engine::labs::pcp::{ProofReport, ProofRequest, RigidityRequest};
use spyhop_engine::proofs::labs::pcp::Split;
use spyhop_engine::proofs::labs::pcp::wheel::Claim;
use std::path::PathBuf;

fn matrix(path: Option<PathBuf>) -> Result<Option<Given>> {
    path.map(|path| read_text(&path).map(Given::Text)).transpose()
}

#[derive(clap::Args)]
pub struct Arguments {
    /// wheel, linearity, low-degree or chapter [default: wheel]
    #[arg(long, value_parser = named::<Kind>)]
    verifier: Option<Kind>,
    /// Your own verifier, as JSON tables
    #[arg(long, value_name = "FILE", conflicts_with = "verifier")]
    tables: Option<PathBuf>,
    /// The wheel's claim: equal, which is true, or different [default: equal]
    #[arg(long, value_parser = named::<Claim>)]
    claim: Option<Claim>,
    /// Half the bits of the linearity test's points [default: 3]
    #[arg(long)]
    h: Option<u32>,
    /// The linearity test's row coins: halves or points [default: halves]
    #[arg(long, value_parser = named::<Split>)]
    split: Option<Split>,
    /// The low-degree test's prime [default: 7]
    #[arg(long, short)]
    p: Option<u32>,
    /// The low-degree test's degree [default: 2]
    #[arg(long)]
    degree: Option<u32>,
    /// Smooth the verifier, with each query reading this many copies
    #[arg(long, short)]
    window: Option<u32>,
    /// zeros; hubs or best; honest, nudged or origin; majority, inner-product or complement; too-high
    #[arg(long, value_parser = named::<Example>)]
    example: Option<Example>,
    /// Your own proof, one row a line
    #[arg(long, value_name = "FILE", conflicts_with = "example")]
    proof: Option<PathBuf>,
    /// Also run on this many tosses of the coins
    #[arg(long)]
    trials: Option<u32>,
    /// Repeat the tosses
    #[arg(long)]
    seed: Option<u64>,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let request = ProofRequest {
            tables: self.tables.as_deref().map(read_text).transpose()?,
            proof: matrix(self.proof)?,
            verifier: self.verifier,
            claim: self.claim,
            h: self.h,
            split: self.split,
            p: self.p,
            degree: self.degree,
            window: self.window,
            example: self.example,
            trials: self.trials,
            seed: self.seed,
            ..Default::default()
        };
        let report = watched(console, pcp::examine, request)?;
        console.print(&report, || proof_in_words(&report))
    }
}

fn proof_in_words(report: &ProofReport) -> String {
    let ([rows, columns], queries) = (report.shape.proof, report.shape.queries);
    let mut lines = vec![
        "These are the chapter's building blocks, not its PCP or its rigid matrices.".into(),
        format!(
            "A {rows} × {columns} proof, {queries} queries, {} configurations, τ = {:.3}.",
            report.configurations, report.tau
        ),
    ];
    for property in &report.properties {
        let answer = match (&property.counterexample, property.holds) {
            (Some(counterexample), _) => format!("no. {}", counterexample.reason),
            (None, Some(_)) => "yes".into(),
            (None, None) => "there is no predicate".into(),
        };
        lines.push(format!("  {}: {answer}", property.name));
    }
    if let Some(grade) = &report.grade {
        let best = report.best.map_or(String::new(), |best| format!("; the best proof, on {best}"));
        lines.push(format!(
            "Accepted on {} of {} choices of coins{best}.",
            grade.accepted, grade.of
        ));
    }
    lines.extend(report.damage.iter().map(|damage| {
        format!(
            "{} cells from a perfect proof. A smooth verifier would accept at least {:.4}{}.",
            damage.cells.len(),
            damage.promise,
            if damage.broken { ", and this one does not" } else { "" }
        )
    }));
    if report.sampled.trials > 0 {
        lines.push(format!("Accepted on tossed coins: {}.", rate_in_words(&report.sampled)));
    }
    lines.join("\n")
}

#[derive(clap::Args)]
pub struct RigidityArguments {
    /// A matrix of 0 and 1, one row a line, up to 8 x 8
    #[arg(conflicts_with = "example")]
    file: Option<PathBuf>,
    /// triangle, identity, inner-product or circulant [default: triangle]
    #[arg(long, value_parser = named::<Painting>)]
    example: Option<Painting>,
    /// The rank for which the flips are listed [default: 2]
    #[arg(long)]
    rank: Option<u32>,
}

impl RigidityArguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { file, example, rank } = self;
        let request = RigidityRequest { example, matrix: matrix(file)?, rank, attempt: None };
        let report = console.run(pcp::rigidity, request, drop)?;
        console.print(&report, || {
            format!(
                "The fewest flips for rank 0, 1, 2 and so on: {:?}\nTo reach rank {}, flip {:?}",
                report.rigidity, report.rank, report.witness
            )
        })
    }
}

#[derive(clap::Args)]
pub struct CutArguments {
    /// The vertices of each factor graph [default: 65536]
    #[arg(long, conflicts_with = "p")]
    vertices: Option<u32>,
    /// The rank of the cut [default: 8]
    #[arg(long, conflicts_with = "p")]
    rank: Option<u32>,
    /// Your own first factor: a row of 0 and 1 for each vertex
    #[arg(long, short, value_name = "FILE")]
    p: Option<PathBuf>,
    /// Your own second factor
    #[arg(long, short, value_name = "FILE")]
    q: Option<PathBuf>,
}

impl CutArguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { vertices, rank, p, q } = self;
        let request = CutRequest { vertices, rank, p: matrix(p)?, q: matrix(q)? };
        let report = console.run(pcp::cut, request, drop)?;
        console.print(&report, || {
            let pcp::CutReport { cut, edges, steps, direct, .. } = &report;
            let direct = direct.map_or(String::new(), |cut| format!(" Counted one by one: {cut}."));
            format!("{cut} of {edges} edges are cut, found in {steps} steps.{direct}")
        })
    }
}
