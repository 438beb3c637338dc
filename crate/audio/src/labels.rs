//! Raven selection tables and Audacity labels, in and out, in the source recording's time.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use crate::Error;
use crate::scan::{Findings, Marks};
use crate::table::{self, Row, Table};

/// A selection no longer than this is a click, and a longer one a coda, in seconds.
const LONGEST_CLICK_S: f64 = 0.06;
/// How far a written selection reaches before its first peak and after its last, in seconds.
const PADDING_S: (f64, f64) = (0.002, 0.008);
const RAVEN_HEADER: &str = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\t\
    High Freq (Hz)\tBegin File\tFile Offset (s)\tPeak Time (s)\tAnnotation\tCoda\tType\n";

/// Whose findings are written or read.
#[derive(Clone, Copy, Debug)]
pub struct Origin<'a> {
    /// The recording's file name.
    pub file: &'a str,
    /// Its channel, counted from 1.
    pub channel: u32,
}

/// A coda or a click, as a row.
struct Entry<'a> {
    first_s: f64,
    last_s: f64,
    /// Its coda's number and type.
    coda: Option<(usize, &'a str)>,
}

/// Each coda followed by its clicks, and the other clicks, in order of time.
fn entries(findings: &Findings) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    let mut grouped = BTreeSet::new();
    for (coda, number) in findings.codas.iter().zip(1..) {
        let entry = |first_s, last_s| Entry { first_s, last_s, coda: Some((number, &coda.kind)) };
        entries.push(entry(coda.clicks[0], coda.clicks[coda.clicks.len() - 1]));
        entries.extend(coda.clicks.iter().map(|&time_s| entry(time_s, time_s)));
        grouped.extend(coda.clicks.iter().map(|time_s| time_s.to_bits()));
    }
    let loose = findings.clicks.iter().filter(|click| !grouped.contains(&click.time_s.to_bits()));
    entries.extend(loose.map(|c| Entry { first_s: c.time_s, last_s: c.time_s, coda: None }));
    entries.sort_by(|a, b| a.first_s.total_cmp(&b.first_s));
    entries
}

/// A Raven selection table with a row for each coda and for each click.
pub fn write_raven(findings: &Findings, origin: Origin, rate: u32) -> String {
    // A name stays text in a spreadsheet, and in its own cell.
    let guard = if origin.file.starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    let file = guard.to_owned() + &origin.file.replace(char::is_control, " ");
    let high_hz = (rate / 2).min(16_000);
    let (channel, low_hz) = (origin.channel, (high_hz / 2).min(2_000));
    let mut text = String::from(RAVEN_HEADER);
    for (Entry { first_s, last_s, coda }, selection) in entries(findings).into_iter().zip(1..) {
        let (begin_s, end_s) = ((first_s - PADDING_S.0).max(0.0), last_s + PADDING_S.1);
        let (peak, what) = match first_s == last_s {
            true => (format!("{first_s:.6}"), "click"),
            false => (String::new(), "coda"),
        };
        let (number, kind) = coda.map_or((String::new(), ""), |(n, kind)| (n.to_string(), kind));
        _ = writeln!(
            text,
            "{selection}\tSpectrogram 1\t{channel}\t{begin_s:.6}\t{end_s:.6}\t{low_hz}\t{high_hz}\t\
             {file}\t{begin_s:.6}\t{peak}\t{what}\t{number}\t{kind}"
        );
    }
    text
}

/// An Audacity label track with a region for each coda and a point for each click.
pub fn write_audacity(findings: &Findings) -> String {
    let line = |Entry { first_s, last_s, coda }| {
        let label = match coda {
            None => "click".into(),
            Some((number, _)) if first_s == last_s => format!("click of coda {number}"),
            Some((number, kind)) => format!("coda {number}: {kind}"),
        };
        format!("{first_s:.6}\t{last_s:.6}\t{label}\n")
    };
    entries(findings).into_iter().map(line).collect()
}

/// A row of either format.
struct Selection {
    begin_s: f64,
    end_s: f64,
    peak_s: Option<f64>,
    /// The coda that it names, or nothing.
    coda: String,
}

/// Reads either format. Clicks in it replace the detector's; with codas alone the detector's stay.
pub fn read(text: &str, origin: Origin) -> Result<Marks, Error> {
    table::check_length(text)?;
    let selections = match Table::parse(text, &["Begin Time (s)"]) {
        Ok(table) => read_raven(&table, origin)?,
        Err(_) => read_audacity(text)?,
    };
    let mut marks = Marks::default();
    let mut named: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
    let (clicks, spans): (Vec<_>, Vec<_>) =
        selections.iter().partition(|row| row.end_s - row.begin_s <= LONGEST_CLICK_S);
    for click in clicks.into_iter().filter(|row| row.peak_s.is_some() || row.coda.is_empty()) {
        let time_s = click.peak_s.unwrap_or((click.begin_s + click.end_s) / 2.0);
        marks.added.push(time_s);
        if !click.coda.is_empty() {
            named.entry(&click.coda).or_default().push(time_s);
        }
    }
    let unnamed = spans.into_iter().filter(|span| !named.contains_key(span.coda.as_str()));
    let unnamed: Vec<_> = unnamed.map(|span| vec![span.begin_s, span.end_s]).collect();
    // Codas whose clicks are named take them before a stretch that overlaps them can.
    marks.codas = named.into_values().chain(unnamed).collect();
    marks.codas.iter_mut().for_each(|times_s| times_s.sort_by(f64::total_cmp));
    marks.replace = !marks.added.is_empty();
    Ok(marks)
}

fn span(row: &Row, begin: usize, end: usize) -> Result<(f64, f64), Error> {
    match (row.number(begin)?, row.number(end)?) {
        (Some(begin_s), Some(end_s)) if (0.0..=end_s).contains(&begin_s) => Ok((begin_s, end_s)),
        _ => Err(row.fault("a selection needs a beginning and an end after it, in seconds")),
    }
}

fn read_raven(table: &Table, origin: Origin) -> Result<Vec<Selection>, Error> {
    table.check_widths()?;
    let (begin, end) = (table.required("Begin Time (s)")?, table.required("End Time (s)")?);
    let [number, channel, offset, peak, coda, what] =
        ["Selection", "Channel", "File Offset (s)", "Peak Time (s)", "Coda", "Annotation"]
            .map(|name| table.column(&[name]));
    let file = table.column(&["Begin File", "Begin Path"]);
    let (mut selections, mut seen) = (Vec::new(), BTreeSet::new());
    for row in &table.rows {
        let (begin_s, end_s) = span(row, begin, end)?;
        let is_ours = (row.text(file).is_empty() || stem(row.text(file)) == stem(origin.file))
            && row.number(channel)?.is_none_or(|channel| channel == f64::from(origin.channel));
        // Raven lists a selection once for each view.
        if is_ours && seen.insert((row.text(number), begin_s.to_bits(), end_s.to_bits())) {
            // In a sequence of files, times count from the first; the offset is in this one.
            let shift_s = row.number(offset)?.map_or(0.0, |offset_s| offset_s - begin_s);
            let (begin_s, end_s) = (begin_s + shift_s, end_s + shift_s);
            let is_click = row.text(what).eq_ignore_ascii_case("click");
            let middle_s = is_click.then_some((begin_s + end_s) / 2.0);
            let peak_s = row.number(peak)?.map(|peak_s| peak_s + shift_s).or(middle_s);
            selections.push(Selection { begin_s, end_s, peak_s, coda: row.text(coda).into() });
        }
    }
    match table.rows.first() {
        Some(row) if selections.is_empty() => Err(Error::Text(format!(
            "no selection is in channel {} of {}: the first is in channel {} of {}",
            origin.channel,
            origin.file,
            Some(row.text(channel)).filter(|text| !text.is_empty()).unwrap_or("1"),
            Some(row.text(file)).filter(|text| !text.is_empty()).unwrap_or("this file"),
        ))),
        _ => Ok(selections),
    }
}

/// A file's name without folders, extension or case: a table still fits a WAV made into FLAC.
fn stem(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).trim_start_matches('\'');
    name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_lowercase()
}

fn read_audacity(text: &str) -> Result<Vec<Selection>, Error> {
    // A line that begins with a backslash holds the frequencies of the label above it.
    let rows: Vec<Row> = table::rows(text, b'\t').filter(|row| row.text(0) != "\\").collect();
    let has_a_time = |row: &Row| (0..2).any(|column| matches!(row.number(column), Ok(Some(_))));
    let Some(first) = rows.iter().position(has_a_time) else {
        return Err(Error::Text(
            "this is neither a Raven table, with a column named Begin Time (s), nor Audacity \
             labels, with tabs between start, end and label"
                .into(),
        ));
    };
    let selection = |row: &Row| {
        let (begin_s, end_s) = span(row, 0, 1)?;
        let label = row.text(2).to_lowercase();
        let named = label.strip_prefix("click of ").unwrap_or(&label).strip_prefix("coda ");
        let coda = named.and_then(|rest| rest.split(':').next()).unwrap_or("").into();
        Ok(Selection { begin_s, end_s, peak_s: (begin_s == end_s).then_some(begin_s), coda })
    };
    rows[first..].iter().map(selection).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const ORIGIN: Origin = Origin { file: "dive 2.flac", channel: 2 };

    #[test]
    fn ravens_own_tables_give_this_files_channel_once() {
        let text = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tBegin Path\tFile Offset (s)\r\n\
            1\tWaveform 1\t2\t610\t611.5\tC:\\Dive 2.wav\t10\r\n\
            1\tSpectrogram 1\t2\t610\t611.5\tC:\\Dive 2.wav\t10\r\n\
            2\tSpectrogram 1\t1\t620\t621\tC:\\Dive 2.wav\t20\r\n\
            3\tSpectrogram 1\t2\t30\t31\tC:\\Dive 1.wav\t30\r\n";
        let codas = vec![vec![10.0, 11.5]];
        assert_eq!(read(text, ORIGIN).unwrap(), Marks { codas, ..Marks::default() });
        let message = read(text, Origin { channel: 3, ..ORIGIN }).unwrap_err().to_string();
        assert!(message.starts_with("no selection is in channel 3 of dive 2.flac"));
    }

    #[test]
    fn audacitys_own_labels_are_read_and_other_text_is_named() {
        let marks = read("1,5\t1,5\t\n\\\t200\t900\n2.0\t3.0\tnice \"one\n4\t4\t", ORIGIN).unwrap();
        assert_eq!((marks.added, marks.codas), (vec![1.5, 4.0], vec![vec![2.0, 3.0]]));
        assert!(read("hello", ORIGIN).unwrap_err().to_string().contains("neither a Raven table"));
        assert!(read("1\t1\n3\t2", ORIGIN).unwrap_err().to_string().starts_with("line 2"));
    }
}
