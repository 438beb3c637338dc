//! Tables of pairs to prove or of claims to verify, streamed in constant memory.

use super::ModelChoice;
use crate::table::{Column, Row, Table, text_cell};
use crate::{FileRef, JobError, Result, Run};
use serde::{Deserialize, Serialize};
use spyhop_proofs::bezout::{Claim, Input, Integer, Verdict, verify};
use std::collections::BTreeMap;
use std::fmt::Write;
use std::io::{Seek, SeekFrom};
use ts_rs::TS;

/// The thesis calls the inputs x0 and x1, the answer y, and the coefficients z0 and z1.
const COLUMNS: [Column; 5] =
    [&["a", "x0"], &["b", "x1"], &["gcd", "y", "claim"], &["u", "z0"], &["v", "z1"]];

/// Rows in memory at once, unless they are very long.
const CHUNK_ROWS: usize = 1024;
const CHUNK_BYTES: u64 = 1 << 20;

/// How verdicts are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// With a header.
    #[default]
    Csv,
    /// One JSON object a line.
    Jsonl,
}

/// A table with the columns a and b, and for claims also gcd, u and v.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct BatchRequest {
    /// The table.
    pub file: FileRef,
    /// Whether to verify the table's claims or have the model prove its pairs. If absent, its columns decide.
    pub claims: Option<bool>,
    /// The default model if absent.
    pub model: Option<ModelChoice>,
    /// CSV if absent.
    pub format: Option<Format>,
}

/// The next piece of the output.
#[derive(Clone, Debug, Serialize, TS)]
pub struct BatchProgress {
    /// Whole lines.
    pub text: String,
    /// The share of the file that has been read.
    pub done: f64,
}

/// The totals of a table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct BatchReport {
    /// Whether the table's own claims were verified.
    pub claims: bool,
    /// How many rows got each verdict.
    pub verdicts: BTreeMap<Verdict, u64>,
    /// How many rows could not be run.
    pub bad_rows: u64,
    /// The line and the fault of the first ten of those.
    pub faults: Vec<(u64, String)>,
}

/// One row of the output.
#[derive(Default, Serialize)]
struct Outcome {
    line: u64,
    a: Option<Integer>,
    b: Option<Integer>,
    gcd: Option<Integer>,
    u: Option<Integer>,
    v: Option<Integer>,
    verdict: Option<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl Outcome {
    /// Reads a row's inputs. A claim that is no number is its prover's fault, and is malformed.
    fn read(row: Row, has_claim: bool) -> Self {
        let mut outcome = Self { line: row.line, ..Self::default() };
        let read = |cells: Vec<String>| {
            let input = |index: usize| {
                Integer::from_cell(&cells[index])
                    .map_err(|error| format!("{}: {error}", COLUMNS[index][0]))
            };
            (outcome.a, outcome.b) = (Some(input(0)?), Some(input(1)?));
            if has_claim {
                [outcome.gcd, outcome.u, outcome.v] =
                    [2, 3, 4].map(|index| Integer::from_cell(&cells[index]).ok());
            }
            Ok(())
        };
        outcome.error = row.cells.and_then(read).err();
        outcome
    }

    fn judge(&mut self) {
        let (Some(a), Some(b), None) = (self.a.clone(), self.b.clone(), &self.error) else {
            return;
        };
        let claim =
            || Some(Claim { gcd: self.gcd.clone()?, u: self.u.clone()?, v: self.v.clone()? });
        match Input::new(a, b) {
            Ok(input) => self.verdict = Some(verify(&input, claim().as_ref())),
            Err(error) => self.error = Some(error.to_string()),
        }
    }

    fn write(&self, text: &mut String, format: Format) -> Result<()> {
        if format == Format::Jsonl {
            return Ok(writeln!(text, "{}", serde_json::to_string(self)?)?);
        }
        write!(text, "{},", self.line)?;
        for number in [&self.a, &self.b, &self.gcd, &self.u, &self.v] {
            number.iter().try_for_each(|number| write!(text, "{number}"))?;
            text.push(',');
        }
        self.verdict.iter().try_for_each(|verdict| write!(text, "{verdict}"))?;
        Ok(writeln!(text, ",{}", text_cell(self.error.as_deref().unwrap_or("")))?)
    }
}

/// Gives each row a verdict, or names its fault and goes on. The output arrives as progress.
pub async fn batch(request: BatchRequest, run: Run<BatchProgress>) -> Result<BatchReport> {
    let in_file = |error: JobError| error.within(&request.file.name);
    let mut source = run.open(&request.file)?;
    // A pipe has no length, and then no progress.
    let length = source
        .seek(SeekFrom::End(0))
        .and_then(|length| source.rewind().map(|()| length))
        .unwrap_or(u64::MAX);
    let mut table = Table::open(source, &COLUMNS, 2).map_err(in_file)?;
    let claims = request.claims.unwrap_or(table.has(3) || table.has(4));
    if let Some(missing) = (2..5).find(|&column| claims && !table.has(column)) {
        return Err(in_file(JobError::input(format!(
            "claims need a column {}",
            COLUMNS[missing][0]
        ))));
    }
    let model = if claims {
        None
    } else {
        Some(request.model.clone().unwrap_or_default().load(&run).await?)
    };
    let format = request.format.unwrap_or_default();
    let mut text =
        String::from(if format == Format::Csv { "line,a,b,gcd,u,v,verdict,error\n" } else { "" });
    let mut report = BatchReport { claims, ..BatchReport::default() };
    loop {
        let (mut outcomes, end) = (Vec::new(), table.bytes_read() + CHUNK_BYTES);
        while outcomes.len() < CHUNK_ROWS && table.bytes_read() < end {
            let Some(row) = table.next_row().map_err(in_file)? else { break };
            outcomes.push(Outcome::read(row, claims));
        }
        if let Some(model) = &model {
            let (mut pairs, mut admitted) = (Vec::new(), Vec::new());
            for outcome in &mut outcomes {
                let (Some(a), Some(b)) = (&outcome.a, &outcome.b) else { continue };
                match model.admit(a, b) {
                    Ok(pair) => {
                        pairs.push(pair);
                        admitted.push(outcome);
                    }
                    Err(error) => outcome.error = Some(error.message),
                }
            }
            for (outcome, transcript) in
                admitted.into_iter().zip(model.attempt_all(&pairs, &run).await?)
            {
                outcome.gcd = transcript.gcd;
                (outcome.u, outcome.v) = transcript.claim.map(|claim| (claim.u, claim.v)).unzip();
            }
        }
        for outcome in &mut outcomes {
            outcome.judge();
            outcome.write(&mut text, format)?;
            report.count(outcome);
        }
        run.send(BatchProgress {
            text: std::mem::take(&mut text),
            done: (table.bytes_read() as f64 / length as f64).min(1.0),
        });
        if outcomes.is_empty() {
            return Ok(report);
        }
        run.breathe().await?;
    }
}

impl BatchReport {
    fn count(&mut self, outcome: &Outcome) {
        if let Some(verdict) = outcome.verdict {
            *self.verdicts.entry(verdict).or_default() += 1;
        }
        if let Some(error) = &outcome.error {
            self.bad_rows += 1;
            if self.faults.len() < 10 {
                self.faults.push((outcome.line, error.clone()));
            }
        }
    }
}
