//! The grids that masked models work on: one row a codebook, one column a position.

use std::ops::{Index, IndexMut, Range};

/// The token of a cell that is still to be generated.
pub const MASK: u16 = u16::MAX;

/// Tokens, or [`MASK`].
pub type Tokens = Grid<u16>;

/// `true` where a token is to be generated, `false` where it is kept as a prompt.
pub type Mask = Grid<bool>;

/// A row-major grid, indexed by `(row, position)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid<T> {
    cells: Vec<T>,
    rows: usize,
    positions: usize,
}

impl<T: Copy> Grid<T> {
    /// Splits row-major cells into `rows` equal rows.
    pub fn new(rows: usize, cells: Vec<T>) -> Self {
        assert!(rows > 0 && cells.len().is_multiple_of(rows), "{} cells, {rows} rows", cells.len());
        Self { positions: cells.len() / rows, rows, cells }
    }

    /// Calls `cell(row, position)` for each cell, row by row.
    pub fn from_fn(rows: usize, positions: usize, mut cell: impl FnMut(usize, usize) -> T) -> Self {
        let cells = (0..rows * positions).map(|index| cell(index / positions, index % positions));
        Self { cells: cells.collect(), rows, positions }
    }

    /// The number of codebooks.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns: frames for WhAM, clicks for WhAM-mini.
    pub fn positions(&self) -> usize {
        self.positions
    }

    /// Every cell, row by row.
    pub fn cells(&self) -> &[T] {
        &self.cells
    }

    /// One codebook's cells.
    pub fn row(&self, row: usize) -> &[T] {
        &self.cells[row * self.positions..][..self.positions]
    }

    /// One codebook's cells.
    pub fn row_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.cells[row * self.positions..][..self.positions]
    }

    /// A copy of the first `rows` rows at `positions`. Those past the end hold `T::default()`.
    pub fn window(&self, rows: usize, positions: Range<usize>) -> Self
    where
        T: Default,
    {
        Self::from_fn(rows, positions.len(), |row, offset| {
            self.row(row).get(positions.start + offset).copied().unwrap_or_default()
        })
    }

    /// Writes `window` over the first rows from position `start` on, dropping what does not fit.
    pub fn paste(&mut self, start: usize, window: &Self) {
        let count = window.positions.min(self.positions - start);
        for row in 0..window.rows {
            self.row_mut(row)[start..][..count].copy_from_slice(&window.row(row)[..count]);
        }
    }
}

impl Tokens {
    /// A fixed, varied grid of tokens below `vocabulary`, to time a network on.
    pub fn pattern(rows: usize, positions: usize, vocabulary: usize) -> Self {
        Self::from_fn(rows, positions, |row, at| ((row * 131 + at * 17) % vocabulary) as u16)
    }

    /// These tokens, with [`MASK`] wherever `mask` is set.
    pub fn masked(&self, mask: &Mask) -> Self {
        assert_eq!((self.rows, self.positions), (mask.rows, mask.positions), "the mask's shape");
        Self::from_fn(self.rows, self.positions, |row, position| {
            if mask[(row, position)] { MASK } else { self[(row, position)] }
        })
    }
}

impl<T: Copy> Index<(usize, usize)> for Grid<T> {
    type Output = T;

    fn index(&self, (row, position): (usize, usize)) -> &T {
        &self.row(row)[position]
    }
}

impl<T: Copy> IndexMut<(usize, usize)> for Grid<T> {
    fn index_mut(&mut self, (row, position): (usize, usize)) -> &mut T {
        &mut self.row_mut(row)[position]
    }
}
