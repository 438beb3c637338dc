//! Error against samples: the thesis's figures 4.4 and 4.5, and the tree model, which has none.

use super::{DELTA, TreeSize, node_budget};
use crate::labs::pace::Paced;
use crate::proofs::labs::translation::bounds::{self, Bound};
use crate::proofs::labs::translation::graph::{self, Metric};
use crate::proofs::labs::translation::{Curve, nonsense, tree};
use crate::proofs::random::{Rng, seeded};
use crate::{Result, Run, within};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// What the thesis reports for figures 4.4 and 4.5 together: 2.5 and 4 CPU-hours.
const THESIS_MILLISECONDS: f64 = 6.5 * 3_600_000.0;

/// One panel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "TranslationFigure")]
pub enum Figure {
    /// Figure 4.4 as α varies.
    Agreement,
    /// Figure 4.4 as r varies.
    Richness,
    /// Figure 4.5.
    Nonsense,
    /// The tree model.
    Tree,
}

/// The thesis and its authors' code differ in their settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "TranslationPreset")]
pub enum Preset {
    /// α = 0.5 when r varies, error by edge, and five seeds of 10⁵ translators.
    #[default]
    Thesis,
    /// α = 0.8, error by node, and six seeds of 10⁶, logged as 1 until under 1,000 survive.
    Code,
}

impl Preset {
    fn pick<T>(self, thesis: T, code: T) -> T {
        if self == Self::Thesis { thesis } else { code }
    }
}

/// The panels to draw. Whatever is left out follows the preset.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields, rename = "TranslationRequest")]
pub struct FiguresRequest {
    /// By default, both panels of figure 4.4 and figure 4.5.
    pub figures: Option<Vec<Figure>>,
    /// Whose settings: the thesis's.
    pub preset: Option<Preset>,
    /// The worlds behind each curve.
    pub seeds: Option<u32>,
    /// Where the curves end.
    pub samples: Option<u32>,
    /// A curve for each α.
    pub alpha: Option<Vec<f64>>,
    /// Graphs: the target nodes.
    pub n: Option<u32>,
    /// Graphs: a curve for each number of source nodes.
    pub r: Option<Vec<u32>>,
    /// Graphs: the chance of an edge.
    pub p: Option<f64>,
    /// Graphs: the error shown.
    pub metric: Option<Metric>,
    /// Graphs: the search nodes after which a world is left out; 20 million.
    pub node_budget: Option<u64>,
    /// Nonsense: the size of the family.
    pub translators: Option<u32>,
    /// The tree's parameters.
    pub tree: Option<TreeSize>,
    /// Repeats an earlier run.
    pub seed: Option<u64>,
}

/// One curve.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "TranslationLine")]
pub struct Line {
    /// The parameters that vary in its panel.
    pub name: String,
    /// The exact MLE's error.
    pub curve: Curve,
    /// The worlds left out because their search was not proven optimal.
    pub left_out: u32,
    /// The closed form, where there is one.
    pub expected: Option<Vec<f64>>,
    /// The model's theorem at the last sample and δ = 0.01.
    pub bound: Bound,
}

/// One panel's curves.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "TranslationPanel")]
pub struct Panel {
    /// Which it is.
    pub figure: Figure,
    /// The parameters that its curves share, in words.
    pub setting: String,
    /// The error shown, in words.
    pub error: String,
    /// Its curves.
    pub lines: Vec<Line>,
}

/// The panels, and the time that they took.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "TranslationReport")]
pub struct FiguresReport {
    /// Whose settings filled in the request.
    pub preset: Preset,
    /// The panels.
    pub panels: Vec<Panel>,
    /// Repeats this run.
    pub seed: u64,
    /// On one core.
    pub milliseconds: f64,
    /// The thesis's reported 6.5 CPU-hours over that time, if this run was its two figures.
    pub times_faster: Option<f64>,
}

enum Experiment {
    Graph { model: graph::Model, metric: Metric, node_budget: u64 },
    Nonsense { model: nonsense::Model, error: fn(u32) -> f64 },
    Tree(tree::Model),
}

impl Experiment {
    /// The errors in one new world, unless its search ran out of nodes.
    async fn run(&self, samples: u32, rng: &mut Rng, paced: &Paced) -> Result<Option<Vec<f64>>> {
        Ok(match *self {
            Self::Graph { model, metric, node_budget } => {
                model.draw(rng)?.curve(samples, metric, node_budget, paced).await?
            }
            Self::Nonsense { model, error } => {
                Some(model.rivals(samples, rng, paced).await?.into_iter().map(error).collect())
            }
            Self::Tree(model) => Some(model.draw(rng).curve(samples, rng)),
        })
    }

    fn theory(&self, samples: u32) -> (Bound, Option<Vec<f64>>) {
        match self {
            Self::Graph { model, .. } => (bounds::graph(model, samples, DELTA), None),
            Self::Nonsense { model, .. } => (
                bounds::nonsense(model, samples, DELTA),
                Some((0..=samples).map(|m| model.expected_error(m)).collect()),
            ),
            Self::Tree(model) => (bounds::tree(model, samples, DELTA), None),
        }
    }
}

/// A panel that has been checked and not yet run.
struct Plan {
    panel: Panel,
    experiments: Vec<(String, Experiment)>,
    seeds: u32,
    samples: u32,
}

impl FiguresRequest {
    fn plan(&self, figure: Figure) -> Result<Plan> {
        let preset = self.preset.unwrap_or_default();
        let alphas = |usual: &[f64]| self.alpha.clone().unwrap_or_else(|| usual.to_vec());
        let mut experiments = Vec::new();
        let (setting, error, seeds, samples) = match figure {
            Figure::Agreement | Figure::Richness => {
                let (n, p) = (self.n.unwrap_or(10), self.p.unwrap_or(0.5));
                within("n, the number of target nodes,", n, 1..=graph::MOST_NODES)?;
                let (alphas, mut sizes) = match figure {
                    Figure::Agreement => (alphas(&[0.0, 0.33, 0.66, 1.0]), vec![n.max(2) - 1]),
                    _ => (
                        alphas(&[preset.pick(0.5, 0.8)]),
                        (0..4).map(|i| 1 + (n - 1) * i / 3).collect(),
                    ),
                };
                sizes.dedup();
                let sizes = self.r.clone().unwrap_or(sizes);
                within("the number of curves", alphas.len().saturating_mul(sizes.len()), 1..=32)?;
                let metric = self.metric.unwrap_or(preset.pick(Metric::Edge, Metric::Node));
                let node_budget = node_budget(self.node_budget)?;
                for (&alpha, &r) in alphas.iter().flat_map(|a| sizes.iter().map(move |r| (a, r))) {
                    let model = graph::Model { n, r, p, alpha };
                    model.draw(&mut seeded(0, 0))?; // Refuses a bad model before any search starts.
                    let experiment = Experiment::Graph { model, metric, node_budget };
                    experiments.push((format!("α = {alpha}, r = {r}"), experiment));
                }
                let most = sizes.iter().max().map_or(1, |r| r * r);
                let error = if metric == Metric::Edge { "Edge error" } else { "Node error" };
                (format!("n = {n}, p = {p}"), error, 20, most)
            }
            Figure::Nonsense => {
                let translators = self.translators.unwrap_or(preset.pick(100_000, 1_000_000));
                let error = preset.pick::<fn(u32) -> f64>(nonsense::error, nonsense::logged_error);
                let alphas = alphas(&[0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]);
                within("the number of curves", alphas.len(), 1..=32)?;
                for alpha in alphas {
                    let model = nonsense::Model::new(alpha, translators)?;
                    experiments
                        .push((format!("α = {alpha}"), Experiment::Nonsense { model, error }));
                }
                let setting = format!("{translators} translators");
                (setting, "Mean error of the survivors", preset.pick(5, 6), 175)
            }
            Figure::Tree => {
                let model = self.tree.unwrap_or_default().model()?;
                let tree::Model { words, depth, a, b } = model;
                experiments.push((format!("a = {a}, b = {b}"), Experiment::Tree(model)));
                (format!("W = {words}, depth {depth}"), "Share of texts mistranslated", 500, 16)
            }
        };
        Ok(Plan {
            panel: Panel { figure, setting, error: error.into(), lines: Vec::new() },
            experiments,
            seeds: within("the number of seeds", self.seeds.unwrap_or(seeds), 1..=5000)?,
            samples: within("the number of samples", self.samples.unwrap_or(samples), 1..=4096)?,
        })
    }

    /// Whether nothing but the seed departs from the thesis.
    fn is_the_thesis(&self) -> bool {
        let sizes = [self.seeds, self.samples, self.n, self.translators];
        self.preset.unwrap_or_default() == Preset::Thesis
            && sizes == [None; 4]
            && (&self.figures, &self.alpha, &self.r) == (&None, &None, &None)
            && (self.p, self.metric, self.node_budget) == (None, None, None)
    }
}

/// Runs the experiments. Progress is the share of the worlds done.
pub async fn figures(request: FiguresRequest, run: Run<f64>) -> Result<FiguresReport> {
    let (seed, paced) = (run.seed(request.seed), Paced::new(run));
    let usual = [Figure::Agreement, Figure::Richness, Figure::Nonsense];
    let figures = request.figures.as_deref().unwrap_or(&usual);
    within("the number of figures", figures.len(), 1..=4)?;
    let plans = figures.iter().map(|&figure| request.plan(figure)).collect::<Result<Vec<_>>>()?;
    let worlds = plans.iter().map(|plan| plan.seeds * plan.experiments.len() as u32).sum();

    let (mut panels, mut done) = (Vec::new(), 0);
    for Plan { mut panel, experiments, seeds, samples } in plans {
        for (line, (name, experiment)) in (0u64..).zip(experiments) {
            let mut runs = Vec::new();
            for world in 0..seeds {
                paced.reach(done, worlds).await?;
                let stream = (panel.figure as u64) << 48 | line << 32 | u64::from(world);
                runs.extend(experiment.run(samples, &mut seeded(seed, stream), &paced).await?);
                done += 1;
            }
            let (curve, (bound, expected)) = (Curve::of(&runs), experiment.theory(samples));
            panel.lines.push(Line { name, left_out: seeds - curve.runs, curve, expected, bound });
        }
        panels.push(panel);
    }
    let milliseconds = paced.run.elapsed_ms();
    Ok(FiguresReport {
        preset: request.preset.unwrap_or_default(),
        panels,
        seed,
        milliseconds,
        times_faster: request.is_the_thesis().then(|| THESIS_MILLISECONDS / milliseconds),
    })
}
