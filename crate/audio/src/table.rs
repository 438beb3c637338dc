//! Delimited text as spreadsheets and annotation tools save it.

use crate::Error;

/// The longest table that is read, in bytes.
pub const LONGEST: usize = 32 << 20;
/// The header is looked for among this many lines, below any title.
const HEADER_WITHIN: usize = 30;

/// The rows under a header.
pub struct Table {
    header: Vec<String>,
    /// The rows that hold something.
    pub rows: Vec<Row>,
}

/// One row's cells, trimmed.
pub struct Row {
    /// Its line in the text, counted from 1.
    pub line: u64,
    cells: Vec<String>,
}

/// A column's name without case, spaces or punctuation.
fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

/// The rows of `text` that hold something, split at `delimiter`.
pub(crate) fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    // Tab-separated tables quote nothing, so a lone quotation mark there must not swallow rows.
    reader.quoting(delimiter != b'\t');
    let unquoted = |cell: &str| {
        cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell).to_owned()
    };
    // The reader's own count misses the ends of lines that it has yet to skip, and a lone CR.
    let (bytes, mut counted, mut line) = (text.as_bytes(), 0, 1);
    let row = move |record: csv::StringRecord| {
        let start = record.position().map_or(0, |position| position.byte() as usize);
        while counted < bytes.len() && (counted < start || b"\r\n".contains(&bytes[counted])) {
            let rest = &bytes[counted..];
            line += u64::from(b"\r\n".contains(&rest[0]) && !rest.starts_with(b"\r\n"));
            counted += 1;
        }
        Row { line, cells: record.iter().map(unquoted).collect() }
    };
    let records = reader.from_reader(text.as_bytes()).into_records();
    records.flatten().map(row).filter(|row| row.cells.iter().any(|cell| !cell.is_empty()))
}

/// Refuses a text longer than [`LONGEST`].
pub(crate) fn check_length(text: &str) -> Result<(), Error> {
    match text.len() > LONGEST {
        true => Err(Error::Text(format!("a table may hold {} MB at most", LONGEST >> 20))),
        false => Ok(()),
    }
}

impl Table {
    /// Reads a table whose header is the first row to name one of the `key` columns.
    pub fn parse(text: &str, key: &[&str]) -> Result<Self, Error> {
        check_length(text)?;
        for delimiter in *b"\t,;|" {
            let mut rows = rows(text, delimiter);
            let is_header = |row: &Row| {
                row.cells.iter().any(|cell| key.iter().any(|name| plain(name) == plain(cell)))
            };
            if let Some(header) = rows.by_ref().take(HEADER_WITHIN).find(is_header) {
                let rows = rows.filter(|row| row.cells != header.cells).collect();
                return Ok(Self { header: header.cells.iter().map(|c| plain(c)).collect(), rows });
            }
        }
        Err(Error::Text(format!("the table has no column named {}", key.join(" or "))))
    }

    /// The first of the columns `names` that the table has.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.header.iter().position(|cell| *cell == plain(name)))
    }

    /// Likewise, where the table is of no use without it.
    pub fn required(&self, name: &str) -> Result<usize, Error> {
        self.column(&[name])
            .ok_or_else(|| Error::Text(format!("the table has no column named {name}")))
    }

    /// Refuses a row that reaches past the header: its cells are no longer under their names.
    pub fn check_widths(&self) -> Result<(), Error> {
        let is_wide = |row: &&Row| row.cells.iter().skip(self.header.len()).any(|c| !c.is_empty());
        match self.rows.iter().find(is_wide) {
            Some(row) => Err(row.fault("the row has more cells than the header")),
            None => Ok(()),
        }
    }
}

impl Row {
    /// The cell in `column`; empty if there is no such column or the row ends before it.
    pub fn text(&self, column: impl Into<Option<usize>>) -> &str {
        column.into().and_then(|column| self.cells.get(column)).map_or("", String::as_str)
    }

    /// The number in `column`, or `None` if the cell is empty or says that it has no value.
    pub fn number(&self, column: impl Into<Option<usize>>) -> Result<Option<f64>, Error> {
        self.parse(self.text(column))
    }

    /// A number written with a decimal point or comma.
    pub fn parse(&self, text: &str) -> Result<Option<f64>, Error> {
        if matches!(text.to_lowercase().as_str(), "" | "na" | "n/a" | "#n/a" | "nan" | "null") {
            return Ok(None);
        }
        match text.replace(',', ".").parse::<f64>() {
            Ok(number) if number.is_finite() => Ok(Some(number)),
            _ => Err(self.fault(&format!("{text:?} is not a number"))),
        }
    }

    /// An error that names this row's line.
    pub fn fault(&self, what: &str) -> Error {
        Error::Text(format!("line {}: {what}", self.line))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_reads_the_same_however_it_was_saved() {
        for text in [
            "File,Time (s)\na.wav,0.5\n",
            "\u{feff}My clicks\r\n\r\nFILE;time_s\r\n;\r\n a.wav ;0,5",
            "\"file\"\t\"Time (s)\"\n\"a.wav\"\t5e-1\t\n",
        ] {
            let table = Table::parse(text, &["file"]).unwrap();
            let [row] = &table.rows[..] else { panic!("{text:?} has one row") };
            assert_eq!(row.text(table.column(&["file"])), "a.wav");
            assert_eq!(row.number(table.column(&["time s"])).unwrap(), Some(0.5));
        }
    }

    #[test]
    fn lines_are_counted_alike_under_every_line_end() {
        for end in ["\n", "\r\n", "\r"] {
            let table = Table::parse(&["", "a,b", "1,2", "", "3,4"].join(end), &["a"]).unwrap();
            assert_eq!(table.rows.iter().map(|row| row.line).collect::<Vec<_>>(), [3, 5]);
        }
    }

    #[test]
    fn faults_name_the_column_or_the_line() {
        let message = Table::parse("a,b\n1,2", &["file"]).err().unwrap().to_string();
        assert_eq!(message, "the table has no column named file");
        let table = Table::parse("a,b\n1,soon\n0,5,1", &["a"]).unwrap();
        let message = table.rows[0].number(1).unwrap_err().to_string();
        assert_eq!(message, "line 2: \"soon\" is not a number");
        assert!(table.check_widths().unwrap_err().to_string().starts_with("line 3"));
    }
}
