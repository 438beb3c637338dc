//! `spyhop lab translation` and `spyhop lab dictionary`

use super::{text_or_file, watched};
use crate::console::{Console, named, rate_in_words};
use crate::host::save;
use spyhop_engine::Result;
use spyhop_engine::labs::translation::{self, DictionaryReport, DictionaryRequest, Figure};
use spyhop_engine::labs::translation::{FiguresReport, FiguresRequest, Preset, Scored, TreeSize};
use spyhop_engine::proofs::labs::translation::graph::Metric;
use spyhop_engine::proofs::labs::wire::name_of;
use spyhop_engine::table::text_cell;
use std::path::PathBuf;

#[derive(clap::Args)]
struct Graphs {
    /// The number of target nodes [default: 10]
    #[arg(long, short)]
    n: Option<u32>,
    /// The chance of an edge [default: 0.5]
    #[arg(long, short)]
    p: Option<f64>,
    /// The search nodes after which a world is given up [default: 20000000]
    #[arg(long)]
    node_budget: Option<u64>,
    /// Repeat an earlier run
    #[arg(long)]
    seed: Option<u64>,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Any of agreement and richness (figure 4.4), nonsense (4.5) and tree [default: 4.4 and 4.5]
    #[arg(long, value_delimiter = ',', value_parser = named::<Figure>)]
    figure: Option<Vec<Figure>>,
    /// Whose settings fill in the rest: thesis or code
    #[arg(long, default_value = "thesis", value_parser = named::<Preset>)]
    preset: Preset,
    /// The worlds behind each curve
    #[arg(long)]
    seeds: Option<u32>,
    /// Where the curves end
    #[arg(long)]
    samples: Option<u32>,
    /// A curve for each of these values, as in 0.5,0.8
    #[arg(long, value_delimiter = ',')]
    alpha: Option<Vec<f64>>,
    /// A curve for each of these numbers of source nodes
    #[arg(long, short, value_delimiter = ',')]
    r: Option<Vec<u32>>,
    /// The graphs' error: node or edge
    #[arg(long, value_parser = named::<Metric>)]
    metric: Option<Metric>,
    /// The size of the family in the nonsense model
    #[arg(long)]
    translators: Option<u32>,
    /// The tree's vocabulary [default: 12]
    #[arg(long)]
    words: Option<u32>,
    /// The tree's depth [default: 6]
    #[arg(long)]
    depth: Option<u32>,
    /// The branches that the source keeps [default: 2]
    #[arg(long, short)]
    a: Option<u32>,
    /// The tree's branches [default: 3]
    #[arg(long, short)]
    b: Option<u32>,
    /// Save every point
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    #[command(flatten)]
    graphs: Graphs,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let Graphs { n, p, node_budget, seed } = self.graphs;
        let Self { seeds, samples, alpha, r, metric, translators, words, depth, a, b, .. } = self;
        let (figures, preset) = (self.figure, Some(self.preset));
        let tree = Some(TreeSize { words, depth, a, b });
        let request = FiguresRequest {
            figures,
            preset,
            seeds,
            samples,
            alpha,
            n,
            r,
            p,
            metric,
            node_budget,
            translators,
            tree,
            seed,
        };
        let report = watched(console, translation::figures, request)?;
        if let Some(path) = self.csv {
            save(&path, as_csv(&report).as_bytes())?;
        }
        console.print(&report, || figures_in_words(&report))
    }
}

fn as_csv(report: &FiguresReport) -> String {
    let mut text = String::from("figure,curve,worlds,samples,error,standard_error,expected\n");
    let cell = |values: &[f64], m: usize| values.get(m).map(f64::to_string).unwrap_or_default();
    for (panel, line) in report.panels.iter().flat_map(|p| p.lines.iter().map(move |l| (p, l))) {
        let (figure, name, curve) = (name_of(&panel.figure), text_cell(&line.name), &line.curve);
        for (m, mean) in curve.mean.iter().enumerate() {
            let expected = cell(line.expected.as_deref().unwrap_or_default(), m);
            let (runs, spread) = (curve.runs, cell(&curve.standard_error, m));
            text += &format!("{figure},{name},{runs},{m},{mean},{spread},{expected}\n");
        }
    }
    text
}

fn figures_in_words(report: &FiguresReport) -> String {
    let mut lines = Vec::new();
    for panel in &report.panels {
        lines.push(format!("{}: {}. {}:", name_of(&panel.figure), panel.setting, panel.error));
        for line in &panel.lines {
            let mean = &line.curve.mean;
            let last = mean.len().saturating_sub(1);
            let at = |m: usize| mean.get(m).map(|error| format!("{error:.3} at m = {m}, "));
            let errors: String =
                [last / 8, last / 4, last / 2, last].into_iter().filter_map(at).collect();
            let left_out = match line.left_out {
                0 => String::new(),
                count => format!(" ({count} left out as not proven optimal)"),
            };
            let (name, runs, bound) = (&line.name, line.curve.runs, line.bound);
            lines.push(format!("  {name}: {errors}over {runs} worlds{left_out}; bound: {bound}"));
        }
    }
    let (preset, seconds) = (name_of(&report.preset), report.milliseconds / 1000.0);
    lines.push(format!("Preset {preset}, seed {}, {seconds:.2} s on one core.", report.seed));
    lines.extend(report.times_faster.map(|times| {
        format!("The thesis reports 6.5 CPU-hours for these figures, {times:.0} times as long.")
    }));
    lines.join("\n")
}

#[derive(clap::Args)]
pub struct DictionaryArguments {
    /// The number of source nodes [default: n - 1]
    #[arg(long, short)]
    r: Option<u32>,
    /// The chance that the source copies the target [default: 0.66]
    #[arg(long)]
    alpha: Option<f64>,
    /// Your own target language: a directed edge list or a DIMACS graph
    #[arg(long, value_name = "TEXT_OR_FILE", conflicts_with = "n")]
    target: Option<String>,
    /// The sentences heard [default: all]
    #[arg(long)]
    heard: Option<u32>,
    /// Your dictionary: a target node, from 0, for each source node
    #[arg(long, value_delimiter = ',')]
    guess: Option<Vec<u8>>,
    /// Ask in this many further worlds whether a wrong dictionary beats the truth
    #[arg(long)]
    worlds: Option<u32>,
    #[command(flatten)]
    graphs: Graphs,
}

impl DictionaryArguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { r, alpha, heard, worlds, graphs: Graphs { n, p, node_budget, seed }, .. } = self;
        let request = DictionaryRequest {
            target: self.target.as_deref().map(text_or_file).transpose()?,
            guess: self.guess.map(|guess| guess.into_iter().map(Some).collect()),
            ..DictionaryRequest {
                n,
                r,
                p,
                alpha,
                seed,
                heard,
                node_budget,
                worlds,
                ..Default::default()
            }
        };
        let report = watched(console, translation::dictionary, request)?;
        console.print(&report, || dictionary_in_words(&report))
    }
}

fn dictionary_in_words(report: &DictionaryReport) -> String {
    let (seed, heard, all) = (report.seed, report.heard.len(), report.sentences);
    let mut lines = vec![format!("World {seed}: {heard} of {all} sentences heard.")];
    let mle = if report.proven { "MLE" } else { "Greedy guess, not proven optimal" };
    let players = [
        ("Truth", report.truth.as_ref()),
        (mle, Some(&report.mle)),
        ("Yours", report.guess.as_ref()),
    ];
    for (name, scored) in players {
        if let Some(Scored {
            dictionary,
            misses,
            node_error: Some(node),
            edge_error: Some(edge),
            ..
        }) = scored
        {
            lines.push(format!(
                "{name}: {dictionary:?}, {misses} misses, node error {node:.3}, edge error {edge:.3}"
            ));
        }
    }
    let translators = report.translators;
    lines.push(match report.census.as_ref().and_then(|census| census.plausible) {
        Some(count) => {
            format!("The prior cannot rule out {count} wrong translators of {translators}.")
        }
        None => format!("There are {translators:.3e} translators; at most 4 million are counted."),
    });
    lines.push(format!("Theorem 4.18: {}.", report.bound));
    if report.beaten.trials + u64::from(report.left_out) > 0 {
        let (rate, left_out) = (rate_in_words(&report.beaten), report.left_out);
        lines
            .push(format!("Worlds in which the truth can be beaten: {rate}; {left_out} left out."));
    }
    lines.join("\n")
}
