//! Section 1.3's transformation: one cell for each configuration, so that no cell is hot.
//!
//! A cyclic window over each list of neighbours replaces the chapter's sampler graph, so Theorem
//! 1.31's general bound on soundness is not claimed.

use super::{Cell, Configuration, Matrix, Shape, Verifier};
use crate::labs::{LabError, within};

/// A smooth verifier, and how its proof relates to the old one.
pub struct Smoothing {
    /// The new verifier, with q·w queries.
    pub verifier: Verifier,
    /// The old verifier's sizes.
    old: Shape,
    /// For each old cell in row order, its new cells in the order of its list of neighbours.
    copies: Vec<Vec<Cell>>,
}

impl Smoothing {
    /// Each query of `old` reads its own copy of its cell and the next `window` − 1.
    pub fn new(old: &Verifier, window: u32) -> Result<Self, LabError> {
        within("w", window, 1..=8)?;
        let Shape { coins: sizes, queries, .. } = old.shape;
        let own_cell = |Configuration { coins, query, .. }| {
            let row = (coins.row * sizes.row_half + coins.row_half) * queries + query;
            [row, coins.column * sizes.column_half + coins.column_half]
        };
        let lists = old.neighbours();
        let mut positions = vec![0; old.cells.len()];
        for (position, &index) in lists.iter().flat_map(|list| list.iter().enumerate()) {
            positions[index as usize] = position;
        }
        let cells_of = |list: &Vec<u32>| -> Vec<Cell> {
            list.iter().map(|&index| own_cell(old.configuration(index))).collect()
        };
        let copies: Vec<Vec<Cell>> = lists.iter().map(cells_of).collect();

        let proof = [sizes.row * sizes.row_half * queries, sizes.column * sizes.column_half];
        let shape = Shape { proof, queries: queries * window, ..old.shape };
        let mut verifier = Verifier::new(shape, old.predicates.clone(), |coins, k| {
            let index = (shape.roll_of(coins) * queries + k / window) as usize;
            let copies = &copies[old.shape.place(old.cells[index])];
            copies[(positions[index] + (k % window) as usize) % copies.len()]
        })?;
        verifier.parities.clone_from(&old.parities);
        verifier.window = window * old.window;
        Ok(Self { verifier, old: old.shape, copies })
    }

    /// The new cells that stand for an old one.
    pub fn copies(&self, old: Cell) -> &[Cell] {
        &self.copies[self.old.place(old)]
    }

    /// The new proof in which each configuration finds what it would have read in `proof`, which the
    /// old verifier admits.
    pub fn lift(&self, proof: &Matrix) -> Matrix {
        let mut lifted = Matrix::from_fn(self.verifier.shape.proof, |_| 0);
        for old in proof.cells() {
            self.copies(old).iter().for_each(|&copy| lifted[copy] = proof[old]);
        }
        lifted
    }
}
