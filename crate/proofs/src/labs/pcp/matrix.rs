//! A proof, written as a matrix over a small field.

use serde::Serialize;
use ts_rs::TS;

use crate::labs::{LabError, text, within};

/// A row and a column, from 0.
pub type Cell = [u32; 2];

/// A matrix with at least one cell. It travels as a list of rows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[ts(rename = "PcpMatrix")]
pub struct Matrix(Vec<Vec<u8>>);

impl Matrix {
    /// The matrix with the given entries, asked for in row order.
    pub fn from_fn([rows, columns]: [u32; 2], mut entry: impl FnMut(Cell) -> u8) -> Self {
        Self((0..rows).map(|i| (0..columns).map(|j| entry([i, j])).collect()).collect())
    }

    /// Refuses rows that are ragged or hold anything but the numbers below `field`.
    pub fn new(rows: &[Vec<i64>], field: u8) -> Result<Self, LabError> {
        let width = rows.first().map_or(0, Vec::len);
        if width == 0 {
            return Err(LabError::invalid("the matrix is empty"));
        }
        for (number, row) in (1..).zip(rows) {
            if row.len() != width {
                return Err(LabError::invalid(format!(
                    "the matrix is ragged: row {number} has {} entries and row 1 has {width}",
                    row.len()
                )));
            }
            if let Some(entry) = row.iter().find(|entry| !(0..field.into()).contains(*entry)) {
                return Err(LabError::invalid(format!(
                    "row {number} holds {entry}, outside the field 0 to {}",
                    field - 1
                )));
            }
        }
        Ok(Self(rows.iter().map(|row| row.iter().map(|&entry| entry as u8).collect()).collect()))
    }

    /// Reads one row a line, below any lines of words. Entries are separated, or are single digits
    /// written together: `0110`.
    pub fn read(text: &str, field: u8) -> Result<Self, LabError> {
        let row = |line: &text::Line| {
            let mut entries = line.fields();
            if let [digits] = entries[..]
                && digits.bytes().all(|byte| byte.is_ascii_digit())
            {
                entries = digits.split_inclusive(|_| true).collect();
            }
            let number = |entry: &str| match entry.parse::<f64>() {
                Ok(number) if number.fract() == 0.0 => Ok(number as i64),
                _ => Err(line.fault(format!("\"{entry}\" is not a whole number"))),
            };
            entries.into_iter().map(number).collect::<Result<Vec<_>, _>>()
        };
        let is_title = |line: &&text::Line| {
            line.fields().iter().all(|field| field.starts_with(char::is_alphabetic))
        };
        let lines = text::lines(text)?;
        Self::new(
            &lines.iter().skip_while(is_title).map(row).collect::<Result<Vec<_>, _>>()?,
            field,
        )
    }

    /// The number of rows and of columns.
    pub fn size(&self) -> [u32; 2] {
        [self.0.len() as u32, self.0[0].len() as u32]
    }

    /// Every cell, in row order.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let [rows, columns] = self.size();
        (0..rows).flat_map(move |i| (0..columns).map(move |j| [i, j]))
    }

    /// The cells in which another matrix of this size differs.
    pub fn differences(&self, other: &Self) -> Vec<Cell> {
        self.cells().filter(|&cell| self[cell] != other[cell]).collect()
    }

    /// The rows of a matrix over GF(2) as words, column j being bit j.
    pub(super) fn words(&self, what: &'static str, most_bits: u32) -> Result<Vec<u32>, LabError> {
        within(what, self.size()[1], 1..=most_bits)?;
        let word = |row: &Vec<u8>| row.iter().rfold(0, |word, &bit| word << 1 | u32::from(bit));
        Ok(self.0.iter().map(word).collect())
    }
}

impl std::ops::Index<Cell> for Matrix {
    type Output = u8;

    fn index(&self, [row, column]: Cell) -> &u8 {
        &self.0[row as usize][column as usize]
    }
}

impl std::ops::IndexMut<Cell> for Matrix {
    fn index_mut(&mut self, [row, column]: Cell) -> &mut u8 {
        &mut self.0[row as usize][column as usize]
    }
}

/// 1 when an odd number of bits are set.
pub(super) fn parity(word: u32) -> u8 {
    (word.count_ones() % 2) as u8
}

/// Replaces each `values[a]` with Σₓ (−1)^parity(a AND x)·`values[x]`. The length is a power of two.
pub(super) fn walsh_hadamard(values: &mut [i64]) {
    for half in (0..values.len().ilog2()).map(|level| 1 << level) {
        for block in values.chunks_exact_mut(2 * half) {
            let (low, high) = block.split_at_mut(half);
            for (a, b) in low.iter_mut().zip(high) {
                (*a, *b) = (*a + *b, *a - *b);
            }
        }
    }
}
