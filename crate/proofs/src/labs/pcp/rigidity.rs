//! Exact rigidity over GF(2), up to 8 × 8: the fewest flips that bring the rank down to ρ.

use super::{Cell, Matrix};
use crate::labs::{LabError, within};

const MOST_SIDE: u32 = 8;

/// One small count for each row of the matrix.
type PerRow = [u8; MOST_SIDE as usize];

/// A matrix over GF(2) that is small enough to search.
pub struct Small {
    rows: Vec<u32>,
    columns: u32,
}

impl Small {
    /// Refuses a matrix above 8 × 8.
    pub fn new(matrix: &Matrix) -> Result<Self, LabError> {
        let [rows, columns] = matrix.size();
        within("the number of rows", rows, 1..=MOST_SIDE)?;
        Ok(Self { rows: matrix.words("the number of columns", MOST_SIDE)?, columns })
    }

    /// Its rank.
    pub fn rank(&self) -> u32 {
        let mut basis: Vec<u32> = Vec::new();
        for &row in &self.rows {
            let rest = basis.iter().fold(row, |rest, vector| rest.min(rest ^ vector));
            basis.extend((rest != 0).then_some(rest));
        }
        basis.len() as u32
    }

    /// A smallest set of flips that leaves rank at most `rank`. Its size is R(A, ρ).
    pub fn fewest_flips(&self, rank: u32) -> Vec<Cell> {
        if rank >= self.rank() {
            return Vec::new();
        }
        let space = self.search(rank).best_space;
        let flips = |(i, &row): (u32, &u32)| {
            let gaps = space.iter().map(|vector| vector ^ row);
            let gap = gaps.min_by_key(|gap| gap.count_ones()).unwrap_or(row);
            (0..self.columns).filter(move |j| gap >> j & 1 == 1).map(move |j| [i, j])
        };
        (0..).zip(&self.rows).flat_map(flips).collect()
    }

    /// Tries every row space of dimension `rank`.
    pub(super) fn search(&self, rank: u32) -> Search {
        let distances = |vector: u32| -> PerRow {
            std::array::from_fn(|i| self.rows.get(i).map_or(0, |r| (r ^ vector).count_ones() as u8))
        };
        let mut search = Search {
            distances: (0..1 << self.columns).map(distances).collect(),
            columns: self.columns,
            space: vec![0],
            best_space: Vec::new(),
            fewest: u8::MAX,
            spaces_tried: 0,
        };
        search.extend(rank, 0, distances(0));
        search
    }
}

pub(super) struct Search {
    /// From each vector to each row.
    distances: Vec<PerRow>,
    columns: u32,
    /// Every vector that the basis so far spans.
    space: Vec<u32>,
    best_space: Vec<u32>,
    fewest: u8,
    pub(super) spaces_tried: u32,
}

impl Search {
    /// Adds `wanted` more vectors to a basis in reduced echelon form. Each has a leading bit above
    /// the earlier `pivots` and is 0 at them, so each space comes up once.
    fn extend(&mut self, wanted: u32, pivots: u32, nearest: PerRow) {
        if wanted == 0 {
            self.spaces_tried += 1;
            let flips = nearest.iter().sum();
            if flips < self.fewest {
                self.fewest = flips;
                self.best_space.clone_from(&self.space);
            }
            return;
        }
        let size = self.space.len();
        let (lowest, highest) = (u32::BITS - pivots.leading_zeros(), self.columns - wanted);
        for vector in (1u32 << lowest..2 << highest).filter(|vector| vector & pivots == 0) {
            let mut nearest = nearest;
            for i in 0..size {
                let new = self.space[i] ^ vector;
                let distances = self.distances[new as usize];
                nearest = std::array::from_fn(|row| nearest[row].min(distances[row]));
                self.space.push(new);
            }
            self.extend(wanted - 1, pivots | 1 << vector.ilog2(), nearest);
            self.space.truncate(size);
        }
    }
}
