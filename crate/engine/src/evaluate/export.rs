//! The main results of each kind of report, as a [`Figure`].

use super::figure::{Figure, FigureRow};
use super::recheck::{AnyReport, ReportRequest};
use super::report::{Report, ReportStatus};
use crate::{Result, Run};
use serde::Serialize;
use spyhop_proofs::evaluation::contest::Outcome;
use spyhop_proofs::stats::{Interval, Rate};
use ts_rs::TS;

fn row(label: impl Into<String>, value: f64, interval: Interval, cells: Vec<String>) -> FigureRow {
    FigureRow { label: label.into(), value, interval: Some(interval), cells }
}

/// The name that an enum has in JSON, or `none`.
fn word(value: impl Serialize) -> String {
    serde_json::to_value(value)
        .ok()
        .and_then(|it| it.as_str().map(String::from))
        .unwrap_or("none".into())
}

fn share(rate: &Rate) -> String {
    format!("{} of {}", rate.successes, rate.trials)
}

fn number(value: Option<f64>) -> String {
    value.map_or("none".into(), |value| format!("{value:.3}"))
}

impl Figure {
    fn new<S, U, R>(
        report: &Report<S, U, R>,
        title: &str,
        columns: &[&'static str],
        rows: Vec<FigureRow>,
    ) -> Self {
        let model = report.provenance.model.as_ref().map(|model| format!(": {model}"));
        let cancelled =
            (report.status != ReportStatus::Complete).then(|| "The run was cancelled.".into());
        let skipped = &report.provenance.skipped;
        let listed = skipped.iter().take(5).map(|cause| format!("Left out: {cause}."));
        let rest =
            (skipped.len() > 5).then(|| format!("The report names {} more.", skipped.len() - 5));
        let notes = cancelled.into_iter().chain(listed).chain(rest).collect();
        Self {
            title: format!("{title}{}", model.unwrap_or_default()),
            columns: columns.into(),
            band: None,
            rows,
            notes,
        }
    }

    fn with_band(self, low: f64, high: f64) -> Self {
        Self { band: Some(Interval { low, high }), ..self }
    }

    fn with_notes(mut self, notes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        for note in notes.into_iter().map(Into::into) {
            self.notes.extend((!self.notes.contains(&note)).then_some(note));
        }
        self
    }

    fn contest<S, U, R>(
        report: &Report<S, U, R>,
        title: &str,
        outcomes: &[Outcome],
        epsilon: f64,
    ) -> Self {
        let columns = [
            "evaluator",
            "gap",
            "verdict",
            "accepts model",
            "accepts truth",
            "samples",
            "queries",
            "evaluator steps",
            "model steps",
        ];
        let rows = outcomes
            .iter()
            .map(|Outcome { budget, model, truth, .. }| (budget, [model, truth].map(share)));
        let rows = rows.zip(outcomes).map(|((budget, shares), it)| {
            let samples = budget.samples.map_or("unlimited".into(), |samples| samples.to_string());
            let spent = [
                budget.scouting_queries + budget.queries,
                budget.evaluator_steps,
                budget.model_steps,
            ];
            let cells = [word(it.verdict)]
                .into_iter()
                .chain(shares)
                .chain([samples])
                .chain(spent.map(|n| n.to_string()));
            row(it.evaluator.to_string(), it.gap, it.interval, cells.collect())
        });
        let method = |it: &Outcome| {
            format!("{}: {} {}", it.evaluator, it.method, it.caveat.as_deref().unwrap_or(""))
        };
        let methods = outcomes.iter().map(|it| method(it).trim().to_owned());
        Self::new(report, title, &columns, rows.collect())
            .with_band(-epsilon, epsilon)
            .with_notes(methods)
    }
}

impl AnyReport {
    /// Its main results.
    pub fn figure(&self) -> Figure {
        match self {
            Self::Game(it) => {
                let curtain = format!(
                    "The model is really wrong {:.1}% of the time.",
                    100.0 * it.summary.error
                );
                let peeks = it.summary.outcomes.iter().zip(&it.summary.curtains).filter_map(|(outcome, curtain)| {
                    let (found, kind) = (curtain.peeked?, outcome.evaluator);
                    let (Interval { low, high }, trials) = (found.interval, found.model.trials);
                    Some(format!("Not valid: stopped after {trials} trials, a fixed-t test of {kind} shows {low:.3} to {high:.3}."))
                });
                Figure::contest(it, "Distinction", &it.summary.outcomes, it.settings.rules.epsilon)
                    .with_notes(peeks.chain([curtain]))
            }
            Self::Gcd(it) => {
                let title = format!(
                    "Distinction on {} pairs to {}",
                    word(it.settings.inputs.spread),
                    it.settings.inputs.max
                );
                Figure::contest(it, &title, &it.summary, it.settings.rules.epsilon)
            }
            Self::Task(it) => Figure::contest(
                it,
                "Distinction on a table",
                &it.summary,
                it.settings.rules.epsilon,
            ),
            Self::Grid(it) => {
                let rows = it.summary.cells.iter().map(|cell| {
                    let cells = vec![
                        word(cell.verdict),
                        number(cell.predicted),
                        number(Some(cell.distinction)),
                    ];
                    row(
                        format!("m = {}, n = {}", cell.model_samples, cell.samples),
                        cell.pass_rate,
                        cell.interval,
                        cells,
                    )
                });
                let title = format!(
                    "Definition 3.3 on {}, {} evaluator",
                    word(it.settings.toy.capability),
                    word(it.settings.evaluator)
                );
                let scope = format!(
                    "A verdict speaks of the {} tested, not of the whole class.",
                    it.summary.capabilities
                );
                Figure::new(
                    it,
                    &title,
                    &["samples", "pass rate", "verdict", "closed form", "mean distinction"],
                    rows.collect(),
                )
                .with_band(1.0 - it.settings.delta, 1.0)
                .with_notes([scope])
            }
            Self::Codas(it) => {
                let rows = it.summary.iter().map(|point| {
                    let controls = [point.real, point.fake]
                        .map(|it| format!("{:.2} ({})", it.gap, it.verdict));
                    let own = [
                        word(point.model.verdict),
                        share(&point.model.model),
                        share(&point.model.truth),
                    ];
                    row(
                        format!("{}, n = {}", point.aspect, point.samples),
                        point.model.gap,
                        point.model.interval,
                        [&own[..], &controls].concat(),
                    )
                });
                let columns = [
                    "evaluator",
                    "gap",
                    "verdict",
                    "accepts model",
                    "accepts truth",
                    "real against real",
                    "beeps",
                ];
                Figure::new(
                    it,
                    &format!("Distinction of {}", it.settings.judged),
                    &columns,
                    rows.collect(),
                )
                .with_band(-it.settings.epsilon, it.settings.epsilon)
                .with_notes([
                    "The verdicts hold only if the model was not trained on these natural codas.",
                ])
            }
            Self::Fad(it) => {
                let rows = it.summary.rows.iter().map(|row| {
                    let (found, [a, b]) = (&row.figures, row.figures.counts);
                    let counts = [found.equal_clips, a.clips, b.clips, found.dimensions]
                        .map(|n| n.to_string());
                    FigureRow {
                        label: format!("{} ({})", row.set, row.embedding),
                        value: found.fad,
                        interval: found.interval.map(|[low, high]| Interval { low, high }),
                        cells: [&[number(found.floor), number(found.equal_size)][..], &counts]
                            .concat(),
                    }
                });
                let columns = [
                    "set",
                    "fad",
                    "floor",
                    "equal size",
                    "clips a side",
                    "reference clips",
                    "clips",
                    "dimensions",
                ];
                let ratios = it
                    .summary
                    .ratios
                    .iter()
                    .map(|(name, ratio)| format!("Noise over denoised, {name}: {ratio:.2}."));
                Figure::new(
                    it,
                    "Fréchet audio distance from the reference",
                    &columns,
                    rows.collect(),
                )
                .with_notes(ratios)
                .with_notes(it.summary.rows.iter().flat_map(|row| &row.figures.warnings))
                .with_notes([&it.summary.caution])
            }
            Self::Probe(it) => {
                let rows = it.summary.iter().map(|score| {
                    let seeds: Vec<String> =
                        score.by_seed.iter().map(|share| format!("{share:.3}")).collect();
                    row(
                        &score.embedding,
                        score.accuracy,
                        score.interval,
                        vec![number(Some(score.balanced_accuracy)), seeds.join(" ")],
                    )
                });
                let split = if it.settings.by_clip {
                    "by clip, so clips of one bout leak into each other"
                } else {
                    "by group"
                };
                let method = format!(
                    "{} clips with the labels {}, split {split}.",
                    it.records.len(),
                    it.settings.classes.join(", ")
                );
                Figure::new(
                    it,
                    &format!("Probe for {}", it.settings.label),
                    &["embedding", "accuracy", "balanced", "by seed"],
                    rows.collect(),
                )
                .with_notes([method])
            }
            Self::Listening(it) => {
                let rows = it.summary.iter().map(|part| {
                    let cells = vec![
                        number(part.kappa),
                        share(&part.accuracy),
                        part.listeners.len().to_string(),
                        number(part.experts),
                    ];
                    row(word(part.part), part.accuracy.rate, part.accuracy.interval, cells)
                });
                let spoke = it.records.iter().filter(|sheet| !sheet.comments.trim().is_empty());
                Figure::new(it, "Listening test", &["part", "accuracy", "kappa", "right", "listeners", "thesis's experts"], rows.collect())
                    .with_band(0.5, 0.5)
                    .with_notes(["Guessing scores 0.5. The thesis's experts heard the published WhAM, and other clips."])
                    .with_notes(spoke.map(|sheet| format!("{:?} says: {:?}", sheet.listener, sheet.comments)))
            }
        }
    }
}

/// A report in its other forms.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Exports {
    /// Its main results.
    pub figure: Figure,
    /// The same as a table of text, with a header.
    pub cells: Vec<Vec<String>>,
    /// The same as CSV.
    pub csv: String,
    /// The same as SVG.
    pub svg: String,
}

/// Exports a saved report as it stands, without rechecking it.
pub async fn export(request: ReportRequest, run: Run<()>) -> Result<Exports> {
    let figure = AnyReport::read(&request.report, &run)?.1.figure();
    Ok(Exports { cells: figure.cells(3), csv: figure.csv(), svg: figure.svg(), figure })
}
