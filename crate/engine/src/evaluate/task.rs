//! Evaluators against anyone's model, on anyone's table of queries and answers.

use super::contests::hold;
use super::report::{Evaluation, Fingerprint, Provenance, Report, ReportKind, checked_seed};
use crate::table::text_cell;
use crate::{Context, FileRef, JobError, Result, Run};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use spyhop_audio::table::{Row, Table};
use spyhop_proofs::evaluation::Sample;
use spyhop_proofs::evaluation::contest::{Contest, Outcome, Place, Record, Rules, Subject};
use spyhop_proofs::evaluation::task::Task;
use std::collections::BTreeMap;
use std::rc::Rc;
use ts_rs::TS;

const MAX_TABLE_MB: u64 = 30;

const QUERY: &[&str] = &["query", "question", "prompt", "input"];
const ANSWER: &[&str] = &["answer", "output", "response", "target", "label"];

/// Evaluates a model that Spyhop does not run.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct TaskRequest {
    /// The capability: CSV or JSON Lines, with `query` and `answer`.
    pub table: FileRef,
    /// The model's answers, with `answer` and either `id` or `query`. A missing one is a failure.
    pub answers: Option<FileRef>,
    /// In place of a file, the answers so far of a model that answers as it is asked.
    pub given: Option<Vec<(Place, Option<String>)>>,
    /// The model's name, for the report.
    pub model: Option<String>,
    /// Whether answers that differ only in case match.
    pub ignore_case: Option<bool>,
    /// The evaluators and their budgets.
    pub rules: Option<Rules>,
}

/// The settings of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct TaskSettings {
    /// The evaluators and their budgets.
    pub rules: Rules,
    /// Whether the model answered as it was asked, and not from a file.
    pub live: bool,
    /// Whether every answer was put in lower case.
    pub ignore_case: bool,
    /// The capability.
    pub table: Vec<Sample<String, String>>,
}

/// The report of a run.
pub type TaskReport = Report<TaskSettings, Vec<Outcome>, Record<String, String>>;

type Object = BTreeMap<String, Value>;

/// Each row's line and its cells in `columns`, of which the first `required` must be there.
fn rows(text: &[u8], columns: &[&[&str]], required: usize) -> Result<Vec<(u64, Vec<String>)>> {
    let fault =
        |line, cause: &dyn std::fmt::Display| JobError::input(format!("line {line}: {cause}"));
    let not_text =
        |_| JobError::input("this is not UTF-8 text: save it as CSV UTF-8 or JSON Lines");
    let text = str::from_utf8(text).map_err(not_text)?.trim_start_matches('\u{feff}');
    if !text.trim_start().starts_with(['{', '[']) {
        let table = Table::parse(text, ANSWER)?;
        table.check_widths()?;
        let places: Vec<_> = columns.iter().map(|names| table.column(names)).collect();
        if let Some(missing) = places[..required].iter().position(Option::is_none) {
            table.required(columns[missing][0])?;
        }
        let cells = |row: &Row| places.iter().map(|&place| row.text(place).into()).collect();
        return Ok(table.rows.iter().map(|row| (row.line, cells(row))).collect());
    }
    // A list's items are counted as if each had a line.
    let objects: Vec<(u64, Option<Object>)> = match serde_json::from_str::<Vec<Object>>(text) {
        Ok(list) => (1..).zip(list.into_iter().map(Some)).collect(),
        Err(_) => {
            let lines = (1..).zip(text.lines().flat_map(|line| line.split('\r')));
            let filled = lines.filter(|(_, text)| !text.trim().is_empty());
            filled.map(|(line, text)| (line, serde_json::from_str(text).ok())).collect()
        }
    };
    let mut rows = Vec::new();
    for (line, object) in objects {
        let object = object.ok_or_else(|| {
            fault(line, &"this is not one whole JSON object, as JSON Lines needs")
        })?;
        let cell = |(at, names): (usize, &&[&str])| {
            let named = |name: &&str| object.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
            match names.iter().find_map(named).map(|(_, value)| value) {
                None if at < required => Err(fault(line, &format!("there is no {:?}", names[0]))),
                None | Some(Value::Null) => Ok(String::new()),
                Some(Value::String(text)) => Ok(text.trim().into()),
                Some(other) => Ok(other.to_string()),
            }
        };
        rows.push((line, columns.iter().enumerate().map(cell).collect::<Result<_>>()?));
    }
    Ok(rows)
}

fn fold(text: &str, ignore_case: bool) -> String {
    if ignore_case { text.to_lowercase() } else { text.into() }
}

fn read_task(file: &FileRef, ignore_case: bool, context: &Context) -> Result<(Task, Fingerprint)> {
    let bytes = context.read(file, MAX_TABLE_MB)?;
    let sample = |(line, cells): (u64, Vec<String>)| match &cells[..] {
        [query, answer] if !query.is_empty() && !answer.is_empty() => {
            Ok(Sample { query: query.clone(), answer: fold(answer, ignore_case) })
        }
        _ => Err(JobError::input(format!("line {line}: a row needs both a query and an answer"))),
    };
    let read = || {
        let samples = rows(&bytes, &[QUERY, ANSWER], 2)?.into_iter().map(sample);
        Ok(Task::new(samples.collect::<Result<_>>()?)?)
    };
    let task = read().map_err(|error: JobError| error.within(&file.name))?;
    Ok((task, Fingerprint::of(&file.name, &bytes)))
}

/// A file of answers, by query.
struct Sheet(BTreeMap<String, String>);

impl Sheet {
    fn read(
        bytes: &[u8],
        task: &Task,
        ignore_case: bool,
        skipped: &mut Vec<String>,
    ) -> Result<Self> {
        let queries = task.queries();
        let known: std::collections::BTreeSet<&str> = queries.iter().copied().collect();
        let mut answers = BTreeMap::new();
        for (line, cells) in rows(bytes, &[ANSWER, QUERY, &["id"]], 1)? {
            // The query decides where it is known: an id may be a column of the user's own.
            let by_text =
                known.get(cells[1].as_str()).or(known.get(cells[1].trim_start_matches('\'')));
            let by_id = || queries.get(cells[2].parse::<usize>().ok()?.checked_sub(1)?);
            let Some(query) = by_text.or_else(by_id) else {
                skipped
                    .push(format!("line {line} of the answers: the table has no such query or id"));
                continue;
            };
            let answer = fold(&cells[0], ignore_case);
            if !answer.is_empty()
                && *answers.entry(query.to_string()).or_insert(answer.clone()) != answer
            {
                return Err(JobError::input(format!(
                    "line {line}: this query already has another answer"
                )));
            }
        }
        if answers.is_empty() {
            return Err(JobError::input("no row has an answer to a query or an id of the table"));
        }
        if answers.len() < queries.len() {
            let (missing, all) = (queries.len() - answers.len(), queries.len());
            skipped.push(format!(
                "{missing} of the {all} queries have no answer, and count as failures"
            ));
        }
        Ok(Self(answers))
    }
}

impl Subject<String, String> for Sheet {
    type Error = JobError;

    async fn answer(&mut self, queries: &[(Place, String)]) -> Result<Vec<Option<String>>> {
        Ok(queries.iter().map(|(_, query)| self.0.get(query).cloned()).collect())
    }
}

/// The answers that a live model has given so far.
struct Given(BTreeMap<Place, Option<String>>);

/// The queries that it has yet to answer.
struct Unanswered(Vec<(Place, String)>);

impl From<Unanswered> for JobError {
    fn from(Unanswered(queries): Unanswered) -> Self {
        Self::input(format!("give a file of answers: {} queries have had none", queries.len()))
    }
}

impl Subject<String, String> for Given {
    type Error = Unanswered;

    async fn answer(
        &mut self,
        queries: &[(Place, String)],
    ) -> std::result::Result<Vec<Option<String>>, Unanswered> {
        let answers = queries.iter().map(|(place, _)| self.0.get(place).cloned());
        let open =
            || queries.iter().filter(|(place, _)| !self.0.contains_key(place)).cloned().collect();
        answers.collect::<Option<_>>().ok_or_else(|| Unanswered(open()))
    }
}

impl TaskRequest {
    fn open(self, context: &Context) -> Result<(Task, TaskSettings, Provenance, Given)> {
        let (ignore_case, live) = (self.ignore_case.unwrap_or(false), self.answers.is_none());
        let (task, table) = read_task(&self.table, ignore_case, context)?;
        let rules = task.check(self.rules.unwrap_or_default(), live)?;
        let settings = TaskSettings { rules, live, ignore_case, table: task.rows().to_vec() };
        let given = self.given.into_iter().flatten();
        let given = given.map(|(place, answer)| (place, answer.map(|it| fold(&it, ignore_case))));
        let (model, backend) = (self.model, "the caller's own".into());
        let provenance = Provenance { model, backend, data: vec![table], ..Provenance::default() };
        Ok((task, settings, provenance, Given(given.collect())))
    }
}

/// Runs the evaluators against a file of answers, or against the answers given.
pub async fn evaluate(request: TaskRequest, run: Evaluation<TaskReport>) -> Result<TaskReport> {
    let file = request.answers.clone();
    let (task, settings, mut provenance, mut given) = request.open(&run)?;
    let Some(file) = file else {
        return against(&mut given, settings, provenance, u32::MAX, &run).await;
    };
    let bytes = run.read(&file, MAX_TABLE_MB)?;
    provenance.data.push(Fingerprint::of(&file.name, &bytes));
    let sheet = Sheet::read(&bytes, &task, settings.ignore_case, &mut provenance.skipped);
    against(
        &mut sheet.map_err(|error| error.within(&file.name))?,
        settings,
        provenance,
        u32::MAX,
        &run,
    )
    .await
}

/// The first `trials` trials against a model or its records.
pub(super) async fn against<M: Subject<String, String>>(
    subject: &mut M,
    mut settings: TaskSettings,
    provenance: Provenance,
    trials: u32,
    run: &Evaluation<TaskReport>,
) -> Result<TaskReport>
where
    JobError: From<M::Error>,
{
    checked_seed(settings.rules.seed)?;
    let task = Rc::new(Task::new(settings.table.clone())?);
    settings.rules = task.check(settings.rules, settings.live)?;
    let report = |contest: &Contest<_, _>| {
        Report::new(
            ReportKind::Task,
            provenance.clone(),
            settings.clone(),
            contest.outcomes(),
            Vec::new(),
        )
    };
    hold(task.contest(&settings.rules), subject, trials, report, run).await
}

/// What the evaluators ask next of a live model, given its answers so far. Once this is empty, the
/// same request can be [evaluated](evaluate).
pub async fn unanswered(request: TaskRequest, run: Run<()>) -> Result<Vec<(Place, String)>> {
    let (task, settings, _, mut given) = request.open(&run)?;
    let (mut contest, mut open) = (Rc::new(task).contest(&settings.rules), Vec::new());
    while contest.remaining() > 0 && open.is_empty() {
        run.breathe().await?;
        open = contest.run(1000, &mut given).await.err().map_or(open, |Unanswered(open)| open);
    }
    Ok(open)
}

/// Exports a table's queries, without their answers.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct QueriesRequest {
    /// The capability.
    pub table: FileRef,
    /// JSON Lines in place of CSV.
    pub json_lines: Option<bool>,
}

/// Each query once, with an id and an empty answer to fill in.
pub async fn queries(request: QueriesRequest, run: Run<()>) -> Result<String> {
    let (task, json_lines) =
        (read_task(&request.table, false, &run)?.0, request.json_lines == Some(true));
    let line = |(id, query): (u32, &str)| match json_lines {
        true => format!("{{\"id\":{id},\"query\":{},\"answer\":null}}\n", Value::from(query)),
        false => format!("{id},{},\n", text_cell(query)),
    };
    let header = (!json_lines).then(|| "id,query,answer\n".into());
    Ok(header.into_iter().chain((1..).zip(task.queries()).map(line)).collect())
}
