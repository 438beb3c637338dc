//! Rows of estimates with intervals: in words, as CSV and as SVG.

use crate::table::text_cell;
use serde::Serialize;
use spyhop_proofs::stats::Interval;
use ts_rs::TS;

/// One estimate.
#[derive(Clone, Debug, Serialize, TS)]
pub struct FigureRow {
    /// What it is of.
    pub label: String,
    /// The estimate.
    pub value: f64,
    /// Its interval.
    pub interval: Option<Interval>,
    /// The rest of its row. The first of these is its verdict, or the next thing to it.
    pub cells: Vec<String>,
}

/// A report's main results.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Figure {
    /// What was evaluated.
    pub title: String,
    /// The names of the label, of the estimate and of each cell.
    pub columns: Vec<&'static str>,
    /// The stretch of the axis that a verdict is measured against.
    pub band: Option<Interval>,
    /// The estimates.
    pub rows: Vec<FigureRow>,
    /// What a reader must know.
    pub notes: Vec<String>,
}

impl Figure {
    /// Every cell as text, under a header. Estimates get this many `decimals`.
    pub fn cells(&self, decimals: usize) -> Vec<Vec<String>> {
        let header = [&self.columns[..2], &["low", "high"], &self.columns[2..]].concat();
        let cells = |FigureRow { label, value, interval, cells }: &FigureRow| {
            let values = [Some(*value), interval.map(|it| it.low), interval.map(|it| it.high)];
            let values = values
                .map(|value| value.map_or(String::new(), |value| format!("{value:.decimals$}")));
            [std::slice::from_ref(label), &values, cells].concat()
        };
        [header.into_iter().map(String::from).collect()]
            .into_iter()
            .chain(self.rows.iter().map(cells))
            .collect()
    }

    /// The rows as CSV.
    pub fn csv(&self) -> String {
        let cell = |text: &String| {
            if text.parse::<f64>().is_ok() { text.clone() } else { text_cell(text).into() }
        };
        self.cells(6)
            .iter()
            .map(|row| row.iter().map(cell).collect::<Vec<_>>().join(",") + "\n")
            .collect()
    }

    /// The rows as a plot of intervals, with the notes beneath.
    pub fn svg(&self) -> String {
        const LEFT: f64 = 300.0;
        const RIGHT: f64 = 740.0;
        let ranges = self.rows.iter().filter_map(|row| row.interval).chain(self.band);
        let ends =
            ranges.flat_map(|it| [it.low, it.high]).chain(self.rows.iter().map(|row| row.value));
        let (low, high) = ends.fold((0.0, 1e-9), |(low, high), end| (end.min(low), end.max(high)));
        let x = |value: f64| (LEFT + (RIGHT - LEFT) * (value - low) / (high - low)).round();
        let text = |x: f64, y: usize, anchor: &str, text: &str| {
            let text = text
                .replace(char::is_control, " ")
                .replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace('>', "&gt;");
            format!("<text x='{x}' y='{y}' text-anchor='{anchor}'>{text}</text>\n")
        };
        let bottom = 52 + 22 * self.rows.len();
        let mut parts =
            vec![format!("<g font-size='17'>{}</g>", text(16.0, 26, "start", &self.title))];
        parts.extend(self.band.map(|Interval { low, high }| {
            format!(
                "<path d='M{} 44H{}V{bottom}H{0}z' fill='#dcedec' stroke='#9cc5c6'/>\n",
                x(low),
                x(high)
            )
        }));
        for (at, row) in self.rows.iter().enumerate() {
            let (y, whole) = (60 + 22 * at, Interval { low: row.value, high: row.value });
            let Interval { low, high } = row.interval.unwrap_or(whole);
            let aside =
                format!("{} {}", self.columns[2].trim_start_matches("verdict"), row.cells[0]);
            parts.extend([
                text(LEFT - 14.0, y + 4, "end", &row.label),
                format!(
                    "<path d='M{} {y}H{}' stroke='#09646f' stroke-width='3'/>",
                    x(low),
                    x(high)
                ),
                format!("<circle cx='{}' cy='{y}' r='4.5' fill='#09646f'/>\n", x(row.value)),
                text(RIGHT + 14.0, y + 4, "start", aside.trim()),
            ]);
        }
        parts.push(format!("<path d='M{LEFT} {bottom}H{RIGHT}' stroke='#8a8576'/>\n"));
        let ticks = (0..=4).map(|tick| low + (high - low) * f64::from(tick) / 4.0);
        parts.extend(ticks.map(|tick| text(x(tick), bottom + 17, "middle", &format!("{tick:.2}"))));
        parts.push(text((LEFT + RIGHT) / 2.0, bottom + 36, "middle", self.columns[1]));
        let lines: Vec<String> = self.notes.iter().flat_map(|note| wrap(note, 125)).collect();
        parts.extend(
            lines
                .iter()
                .enumerate()
                .map(|(at, line)| text(16.0, bottom + 62 + 17 * at, "start", line)),
        );
        let height = bottom + 58 + 17 * lines.len();
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 920 {height}' width='920' height='{height}' \
             font-family='system-ui, sans-serif' font-size='13' fill='#14283a'>\n\
             <rect width='100%' height='100%' fill='#fffdf8'/>\n{}</svg>\n",
            parts.concat()
        )
    }
}

/// Breaks text between words into lines of about `width` bytes.
fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in text.split(' ') {
        match lines.last_mut().filter(|line| line.len() + word.len() < width) {
            Some(line) => line.extend([word, " "]),
            None => lines.push(format!("{word} ")),
        }
    }
    lines
}
