//! Tables of inter-click intervals, such as `DominicaCodas.csv`: one coda a row.

use crate::Error;
use crate::table::{Row, Table};

/// One row of such a table.
#[derive(Clone, Debug, PartialEq)]
pub struct TimedCoda {
    /// Its line in the text.
    pub line: u64,
    /// Its intervals, without the padding.
    pub intervals_s: Vec<f64>,
    /// The type that the table gives it, or nothing.
    pub kind: String,
    /// Its date as year-month-day, or nothing.
    pub date: String,
}

/// Reads the columns `ICI1`, `ICI2` and so on, or one column `icis_s` with spaces in it.
pub fn read_table(text: &str) -> Result<Vec<TimedCoda>, Error> {
    let table = Table::parse(text, &["ICI1", "icis_s"])?;
    table.check_widths()?;
    let numbered: Vec<usize> = (1..).map_while(|n| table.column(&[&format!("ICI{n}")])).collect();
    let (listed, date) = (table.column(&["icis_s"]), table.column(&["date"]));
    let kind = table.column(&["coda type", "type"]);
    let coda = |row: &Row| {
        let cells = numbered.iter().map(|&column| row.text(column));
        let mut intervals_s = Vec::new();
        for cell in cells.chain(row.text(listed).split_whitespace()) {
            intervals_s.push(row.parse(cell)?.unwrap_or(0.0));
        }
        while intervals_s.pop_if(|interval| *interval == 0.0).is_some() {}
        let (kind, date) = (row.text(kind).into(), year_first(row.text(date)));
        Ok(TimedCoda { line: row.line, intervals_s, kind, date })
    };
    let is_summary = |row: &&Row| {
        ["total", "sum", "mean", "average"]
            .iter()
            .any(|word| row.text(0).eq_ignore_ascii_case(word))
    };
    table.rows.iter().filter(|row| !is_summary(row)).map(coda).collect()
}

/// The Dominica table writes the day first, with slashes or with hyphens.
fn year_first(date: &str) -> String {
    match date.split(['/', '-', '.']).collect::<Vec<_>>()[..] {
        [day, month, year] if year.len() == 4 => format!("{year}-{month:0>2}-{day:0>2}"),
        _ => date.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_goes_and_both_date_forms_agree() {
        let text = "\u{feff}Date,ICI1,ICI2,ICI3,CodaType\r\n02/03/2015,0.2,0.1,0,3D\r\n02-03-2015,0.5,#N/A,,\r\nTotal,0.7";
        let codas = read_table(text).unwrap();
        assert_eq!((&codas[0].intervals_s[..], &codas[0].kind[..]), (&[0.2, 0.1][..], "3D"));
        assert_eq!(codas[1].intervals_s, [0.5]);
        assert!(codas.iter().all(|coda| coda.date == "2015-03-02"));
        assert_eq!(read_table("file,icis_s\na,0.2 0.1").unwrap()[0].intervals_s, [0.2, 0.1]);
    }
}
