//! What the readers of graphs and formulas share.

use super::{LabError, within};

/// Above any graph, formula or transcript that a lab can run, comments included.
const MOST_BYTES: usize = 16 << 20;

/// After their `#`, which would otherwise hide the rest of the row as a comment.
const SPREADSHEET_ERRORS: [&str; 6] = ["N/A", "REF!", "DIV/0!", "VALUE!", "NAME?", "NUM!"];

/// A line with something on it.
pub struct Line<'a> {
    /// Counted from 1.
    pub number: usize,
    /// Without its `#` comment.
    pub text: &'a str,
}

impl<'a> Line<'a> {
    /// Its words, whether spaces, tabs, commas, semicolons or bars part them.
    pub fn fields(&self) -> Vec<&'a str> {
        self.text
            .split(|c: char| c.is_whitespace() || ",;|\"".contains(c))
            .filter(|field| !field.is_empty())
            .collect()
    }

    /// Whether its first word is `word`, in any case.
    pub fn opens_with(&self, word: &str) -> bool {
        let first = self.fields().first().copied();
        first.is_some_and(|first| first.eq_ignore_ascii_case(word))
    }

    /// An error that names this line.
    pub fn fault(&self, what: impl std::fmt::Display) -> LabError {
        LabError::invalid(format!("line {}: {what}", self.number))
    }
}

/// The text without its byte-order mark, if it is not too long.
pub fn bounded(text: &str) -> Result<&str, LabError> {
    within("the size of the text in bytes", text.len(), 0..=MOST_BYTES)?;
    if text.contains('\0') {
        return Err(LabError::invalid("this is not UTF-8 text; save the file as UTF-8"));
    }
    Ok(text.trim_start_matches('\u{feff}'))
}

/// The lines of `text` that are neither blank nor comments.
pub fn lines(text: &str) -> Result<Vec<Line<'_>>, LabError> {
    let raw = bounded(text)?.lines().flat_map(|line| line.split('\r'));
    let mut lines = Vec::new();
    for (raw, number) in raw.zip(1..) {
        let (text, comment) = raw.split_once('#').unwrap_or((raw, ""));
        // Tabs stay, since in a table they mark empty cells.
        let line = Line { number, text: text.trim_matches(' ') };
        if SPREADSHEET_ERRORS.iter().any(|error| comment.starts_with(error)) {
            return Err(line.fault("a cell holds a spreadsheet's error"));
        }
        if !line.fields().is_empty() && !line.text.starts_with("```") {
            lines.push(line);
        }
    }
    Ok(lines)
}

/// A DIMACS file from its problem line on. Anything above that line is a comment or a title.
pub struct Dimacs<'a> {
    /// The two counts of the problem line.
    pub counts: [u32; 2],
    /// The lines below it, without comments.
    pub body: Vec<&'a Line<'a>>,
}

/// Finds a problem line `p FORMAT N M` for one of `formats`.
pub fn dimacs<'a>(lines: &'a [Line], formats: &[&str]) -> Result<Option<Dimacs<'a>>, LabError> {
    let is_problem = |line: &Line| line.opens_with("p") && line.fields().len() > 2;
    let Some(start) = lines.iter().position(is_problem) else {
        return Ok(None);
    };
    let fields = lines[start].fields();
    let counts: Option<Vec<u32>> = fields[2..].iter().map(|n| n.parse().ok()).collect();
    match counts.as_deref() {
        Some(&[n, m]) if formats.contains(&fields[1].to_lowercase().as_str()) => {
            let body = lines[start + 1..].iter();
            Ok(Some(Dimacs {
                counts: [n, m],
                body: body.filter(|line| !line.text.trim_start().starts_with(['c', 'C'])).collect(),
            }))
        }
        _ => Err(lines[start].fault(format!("expected \"p {}\" and two counts", formats[0]))),
    }
}
