//! Tables as people save them, read a row at a time, and CSV that spreadsheets open safely.

use crate::{JobError, Result};
use std::borrow::Cow;
use std::io::{BufRead, BufReader, Cursor, Read};

/// How much of a file is searched for its header.
const HEAD_BYTES: u64 = 1 << 16;

/// The longest line. Five numbers of the greatest length fit.
const MAX_LINE_BYTES: u64 = 1 << 21;

/// In order of preference. A space stands for any run of white space.
const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', b' '];

/// The names that a column may have, in lower case and without spaces or punctuation.
pub type Column = &'static [&'static str];

/// A row of a table, with a cell for each column that was asked for.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Its line in the file, from 1.
    pub line: u64,
    /// The trimmed cells, or why the row cannot be read.
    pub cells: std::result::Result<Vec<String>, String>,
}

/// A table of one-line rows. A stray quote spoils its own row and no other.
pub struct Table<R> {
    reader: BufReader<std::io::Chain<Cursor<Vec<u8>>, R>>,
    line: u64,
    bytes_read: u64,
    separator: u8,
    /// The place of each column asked for, if the table has it.
    places: Vec<Option<usize>>,
    /// The cells of the header. A row with more that are not empty may be misaligned.
    width: usize,
}

impl<R: Read> Table<R> {
    /// Finds the separator and the header, below any title. The first `required` columns must be
    /// there. Without a header, rows must hold numbers only: those columns, or all, in order.
    pub fn open(mut source: R, columns: &[Column], required: usize) -> Result<Self> {
        let mut head = Vec::new();
        source.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        let text = String::from_utf8_lossy(&head).into_owned();
        if text.contains('\0') {
            return Err(JobError::input("this is not UTF-8 text: save the table as CSV UTF-8"));
        }
        let candidates = || {
            text.split(['\n', '\r']).flat_map(|line| {
                SEPARATORS.map(|separator| (line, separator, split(line, separator)))
            })
        };
        let by_name = candidates().find_map(|(line, separator, cells)| {
            let names: Vec<String> = cells.iter().map(|cell| plain_name(cell)).collect();
            let places: Vec<_> = columns
                .iter()
                .map(|column| names.iter().position(|name| column.contains(&name.as_str())))
                .collect();
            places[..required]
                .iter()
                .all(Option::is_some)
                .then_some((line, true, separator, places, names))
        });
        let by_order = || {
            candidates().find_map(|(line, separator, cells)| {
                let first = cells.iter().position(|cell| !cell.is_empty())?;
                let filled = &cells[first..=cells.iter().rposition(|cell| !cell.is_empty())?];
                let fits = [required, columns.len()].contains(&filled.len())
                    && filled
                        .iter()
                        .all(|cell| crate::proofs::bezout::Integer::from_cell(cell).is_ok());
                let places = (0..columns.len())
                    .map(|index| (index < filled.len()).then_some(first + index))
                    .collect();
                fits.then(|| {
                    (line, false, separator, places, vec![String::new(); first + filled.len()])
                })
            })
        };
        let Some((first_line, is_header, separator, places, names)) = by_name.or_else(by_order)
        else {
            let names: Vec<&str> = columns[..required].iter().map(|column| column[0]).collect();
            return Err(JobError::input(format!(
                "no header names the columns {}",
                names.join(", ")
            )));
        };
        if let Some(column) =
            columns.iter().find(|column| names.iter().filter(|name| *name == column[0]).count() > 1)
        {
            return Err(JobError::input(format!("two columns are named {}", column[0])));
        }
        let reader = BufReader::new(Cursor::new(head).chain(source));
        let mut table =
            Self { reader, line: 0, bytes_read: 0, separator, places, width: names.len() };
        // Without a header nothing is skipped, so that a bad first row is reported like any other.
        while is_header
            && table.next_line()?.is_some_and(|line| line.as_deref() != Some(first_line))
        {}
        Ok(table)
    }

    /// Whether the table has the column at `index` of those asked for.
    pub fn has(&self, index: usize) -> bool {
        self.places[index].is_some()
    }

    /// How far into the file the rows so far reach.
    pub fn bytes_read(&self) -> u64 {
        self.bytes_read
    }

    /// The next row that is not empty. A column that the table lacks gives empty cells.
    pub fn next_row(&mut self) -> Result<Option<Row>> {
        while let Some(text) = self.next_line()? {
            let Some(text) = text else {
                return Ok(Some(Row {
                    line: self.line,
                    cells: Err("this line is over the limit of 2 MB".into()),
                }));
            };
            let cells = split(&text, self.separator);
            let Some(last) = cells.iter().rposition(|cell| !cell.is_empty()) else { continue };
            let cell = |place: &Option<usize>| {
                place
                    .and_then(|place| cells.get(place))
                    .map_or(String::new(), |cell| cell.to_string())
            };
            let cells = if last < self.width {
                Ok(self.places.iter().map(cell).collect())
            } else {
                Err(format!("this row has {} cells, and the table {}", last + 1, self.width))
            };
            return Ok(Some(Row { line: self.line, cells }));
        }
        Ok(None)
    }

    /// The next line, ended in any of the three ways; the inner value is none if it is too long.
    fn next_line(&mut self) -> Result<Option<Option<String>>> {
        let (mut bytes, mut length) = (Vec::new(), 0);
        loop {
            let buffer = self.reader.fill_buf()?;
            if buffer.is_empty() && length == 0 {
                return Ok(None);
            }
            let end = buffer.iter().position(|byte| b"\r\n".contains(byte));
            let piece = &buffer[..end.unwrap_or(buffer.len())];
            length += piece.len() as u64;
            if length <= MAX_LINE_BYTES {
                bytes.extend(piece);
            }
            let (ending, used) =
                (end.map(|end| buffer[end]), piece.len() + usize::from(end.is_some()));
            self.reader.consume(used);
            if ending == Some(b'\r') && self.reader.fill_buf()?.first() == Some(&b'\n') {
                self.reader.consume(1);
                self.bytes_read += 1;
            }
            if ending.is_some() || used == 0 {
                self.line += 1;
                self.bytes_read += length + 1;
                return Ok(Some(
                    (length <= MAX_LINE_BYTES)
                        .then(|| String::from_utf8_lossy(&bytes).into_owned()),
                ));
            }
        }
    }
}

fn split(line: &str, separator: u8) -> Vec<Cow<'_, str>> {
    let line = line.trim_start_matches('\u{feff}');
    if separator == b' ' {
        return line.split_whitespace().map(Cow::from).collect();
    }
    if !line.contains('"') {
        return line.split(char::from(separator)).map(|cell| cell.trim().into()).collect();
    }
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).delimiter(separator).buffer_capacity(line.len());
    let record =
        builder.from_reader(line.as_bytes()).into_records().next().and_then(|record| record.ok());
    record.unwrap_or_default().iter().map(|cell| cell.trim().to_owned().into()).collect()
}

fn plain_name(cell: &str) -> String {
    cell.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A CSV cell that a spreadsheet shows as the given text, and never runs as a formula.
pub fn text_cell(text: &str) -> Cow<'_, str> {
    let guard = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    if guard.is_empty() && !text.contains([',', ';', '"', '\n', '\r', '\t']) {
        return text.into();
    }
    format!("\"{guard}{}\"", text.replace('"', "\"\"")).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &str) -> Result<Vec<Row>> {
        let mut table = Table::open(text.as_bytes(), &[&["a", "x0"], &["b", "x1"]], 2)?;
        std::iter::from_fn(|| table.next_row().transpose()).collect()
    }

    #[test]
    fn tables_as_people_save_them_read_as_the_clean_one() {
        for text in [
            "a,b\n12,18\n7,5\n",
            "12,18\n7,5",
            "12 18\n\n  7   5\n",
            "\u{feff}A;B\r\n12;18\r\n;\r\n7;5\r\n",
            "sep=;\nMy pairs, January\n\n\"a\";\"b\"\n\"12\";\"18\"\n7;5\n",
            "note\tX1\tx_0\nfirst, really\t18\t12\n\t5\t7\t\t\n",
            ",a , b,\r,12 , 18,\r,7,5,\r",
            "| a | b |\n| 12 | 18 |\n| 7 | 5 |\n",
        ] {
            let cells: Vec<_> =
                rows(text).unwrap().into_iter().map(|row| row.cells.unwrap()).collect();
            assert_eq!(cells, [["12", "18"], ["7", "5"]], "{text:?}");
        }
    }

    #[test]
    fn a_bad_row_is_named_by_line_and_spoils_no_other() {
        let long = "9".repeat(3 << 20);
        let rows = rows(&format!("a,b\r\n\r\n1,234,5\r\n\"3,4\r\n{long}\r\n5,6")).unwrap();
        assert_eq!(
            rows[0],
            Row { line: 3, cells: Err("this row has 3 cells, and the table 2".into()) }
        );
        assert!(rows[2].cells.as_ref().unwrap_err().contains("limit"));
        assert_eq!(rows[3], Row { line: 6, cells: Ok(vec!["5".into(), "6".into()]) });
    }

    #[test]
    fn what_is_no_table_is_refused_with_its_cause() {
        for (text, cause) in [
            ("", "no header"),
            ("x,y,z\n1,2,3", "columns a, b"),
            ("a,b,a\n1,2,3", "two columns"),
            ("a\0,\0b\0", "UTF-8"),
        ] {
            assert!(rows(text).unwrap_err().message.contains(cause), "{text:?}");
        }
    }

    #[test]
    fn text_stays_text_in_a_spreadsheet() {
        assert_eq!(text_cell("=1+1"), "\"'=1+1\"");
        assert_eq!(text_cell("say \"a,b\""), "\"say \"\"a,b\"\"\"");
        assert_eq!(text_cell("plain"), "plain");
    }
}
