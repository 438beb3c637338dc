//! Works a report out again from its settings and records, without the model.
//!
//! A report that passes is consistent. Whether its answers came from the model that it names,
//! nothing in it can show.

use super::codas::{self, CodasReport};
use super::contests::{self, GameReport, GridReport};
use super::fad::{self, FadReport};
use super::gcd::{self, GcdReport};
use super::probe::ProbeReport;
use super::report::{FORMAT, MAX_FILE_MB, Report, ReportKind, parse};
use super::study::ListeningReport;
use super::task::{self, TaskReport};
use crate::{Context, FileRef, Result, Run};
use serde::{Deserialize, Serialize};
use serde_json::{Value, to_value};
use spyhop_proofs::evaluation::contest::{Record, Replay};
use spyhop_proofs::evaluation::gcd::GcdReply;
use spyhop_proofs::evaluation::{Exchange, listening, probe};
use ts_rs::TS;

/// How many disagreements are listed.
const LISTED: usize = 30;

/// Names a saved report.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ReportRequest {
    /// Its file.
    pub report: FileRef,
}

/// A report of any kind.
#[derive(Serialize)]
#[serde(untagged)]
#[expect(missing_docs, reason = "each is named after its kind")]
pub enum AnyReport {
    Game(GameReport),
    Grid(GridReport),
    Gcd(GcdReport),
    Task(TaskReport),
    Codas(CodasReport),
    Fad(FadReport),
    Probe(ProbeReport),
    Listening(ListeningReport),
}

impl AnyReport {
    /// Reads a saved report.
    pub fn read(file: &FileRef, context: &Context) -> Result<(ReportKind, Self)> {
        #[derive(Deserialize)]
        struct Stated {
            kind: ReportKind,
        }
        let bytes = &context.read(file, MAX_FILE_MB)?;
        let read = || {
            let Stated { kind } = parse(bytes, FORMAT)?;
            let report = match kind {
                ReportKind::Game => Self::Game(parse(bytes, FORMAT)?),
                ReportKind::Grid => Self::Grid(parse(bytes, FORMAT)?),
                ReportKind::Gcd => Self::Gcd(parse(bytes, FORMAT)?),
                ReportKind::Task => Self::Task(parse(bytes, FORMAT)?),
                ReportKind::Codas => Self::Codas(parse(bytes, FORMAT)?),
                ReportKind::Fad => Self::Fad(parse(bytes, FORMAT)?),
                ReportKind::Probe => Self::Probe(parse(bytes, FORMAT)?),
                ReportKind::Listening => Self::Listening(parse(bytes, FORMAT)?),
            };
            Ok((kind, report))
        };
        read().map_err(|error: crate::JobError| error.within(&file.name))
    }

    /// The report that its settings and records lead to, and how many proofs that verified.
    async fn rework(self, context: &Context) -> Result<(Self, u64)> {
        let mut proofs = 0;
        let report = match self {
            Self::Game(it) => Self::Game(
                contests::play(it.settings, trials(&it.records), &Run::quiet(context)).await?,
            ),
            Self::Grid(it) => Self::Grid(
                contests::fill(it.settings, it.records.len(), &Run::quiet(context)).await?,
            ),
            Self::Gcd(Report { settings, provenance, records, .. }) => {
                let mut replay = Replay::of(&records);
                for Exchange { query, answer } in replay.0.values_mut() {
                    *answer =
                        answer.take().map(|it| GcdReply::new(*query, it.gcd, it.proof, it.tokens));
                    proofs += u64::from(answer.as_ref().is_some_and(|it| it.proof.is_some()));
                }
                Self::Gcd(
                    gcd::against(
                        &mut replay,
                        settings,
                        provenance,
                        trials(&records),
                        &Run::quiet(context),
                    )
                    .await?,
                )
            }
            Self::Task(Report { settings, provenance, records, .. }) => {
                let replay = &mut Replay::of(&records);
                Self::Task(
                    task::against(
                        replay,
                        settings,
                        provenance,
                        trials(&records),
                        &Run::quiet(context),
                    )
                    .await?,
                )
            }
            Self::Codas(it) => {
                Self::Codas(codas::summarise(it.settings, it.provenance, it.records)?)
            }
            Self::Fad(it) => Self::Fad(
                fad::summarise(it.settings, it.provenance, it.records, &Run::quiet(context))
                    .await?,
            ),
            Self::Probe(it) => Self::Probe(Report { summary: probe::scores(&it.records), ..it }),
            Self::Listening(it) => Self::Listening(Report {
                summary: listening::merge(&it.settings, &it.records)?,
                ..it
            }),
        };
        Ok((report, proofs))
    }
}

fn trials<Q, A>(records: &[Record<Q, A>]) -> u32 {
    records.iter().map(|record| record.trial).max().unwrap_or(0)
}

/// A place where a report says one thing and its records another.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Disagreement {
    /// The place, such as `records[7].accepted`.
    pub path: String,
    /// What the report says there.
    pub stated: String,
    /// What follows from the rest of it.
    pub recomputed: String,
}

/// The result of a recheck.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Recheck {
    /// Which evaluation the report is of.
    pub kind: ReportKind,
    /// Whether everything agrees. This does not show where the records came from.
    pub consistent: bool,
    /// How many records it has.
    pub records: usize,
    /// How many proofs were verified again.
    pub proofs: u64,
    /// How many places disagree.
    pub disagreeing: usize,
    /// The first of them, those in the records first.
    pub disagreements: Vec<Disagreement>,
}

impl Recheck {
    fn compare(&mut self, path: &dyn Fn() -> String, stated: &Value, recomputed: &Value) {
        match (stated, recomputed) {
            _ if stated == recomputed => {}
            (Value::Object(stated), Value::Object(recomputed)) => {
                let missing = recomputed.keys().filter(|key| !stated.contains_key(*key));
                for key in stated.keys().chain(missing) {
                    let [a, b] = [stated, recomputed].map(|it| it.get(key).unwrap_or(&Value::Null));
                    self.compare(&|| format!("{}.{key}", path()), a, b);
                }
            }
            (Value::Array(stated), Value::Array(recomputed)) => {
                self.compare(
                    &|| format!("{}.length", path()),
                    &stated.len().into(),
                    &recomputed.len().into(),
                );
                for (at, (a, b)) in stated.iter().zip(recomputed).enumerate() {
                    self.compare(&|| format!("{}[{at}]", path()), a, b);
                }
            }
            // The last digits of an eigenvalue or a logarithm differ between machines.
            (Value::Number(a), Value::Number(b))
                if a.is_f64() && is_close(a.as_f64(), b.as_f64()) => {}
            _ => {
                self.disagreeing += 1;
                if self.disagreements.len() < LISTED {
                    let [stated, recomputed] =
                        [stated, recomputed].map(|it| format!("{:.120}", it.to_string()));
                    self.disagreements.push(Disagreement { path: path(), stated, recomputed });
                }
            }
        }
    }
}

fn is_close(a: Option<f64>, b: Option<f64>) -> bool {
    a.zip(b).is_some_and(|(a, b)| (a - b).abs() <= 1e-6 * a.abs().max(1.0))
}

/// Verifies every proof again, replays every evaluator, and recomputes every count and interval.
pub async fn recheck(request: ReportRequest, run: Run<()>) -> Result<Recheck> {
    let (kind, report) = AnyReport::read(&request.report, &run)?;
    let stated = to_value(&report)?;
    let (reworked, proofs) =
        report.rework(&run).await.map_err(|error| error.within(&request.report.name))?;
    let recomputed = to_value(reworked)?;
    let records = stated["records"].as_array().map_or(0, Vec::len);
    let mut found = Recheck {
        kind,
        consistent: true,
        records,
        proofs,
        disagreeing: 0,
        disagreements: Vec::new(),
    };
    for part in ["records", "status", "settings", "summary"] {
        found.compare(&|| part.into(), &stated[part], &recomputed[part]);
    }
    Ok(Recheck { consistent: found.disagreeing == 0, ..found })
}
