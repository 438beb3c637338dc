//! A token grid as it fills, for a page to show live and to play back.

use crate::wham::WhamProgress;
use serde::Serialize;
use spyhop_models::masked::{Grid, MASK, Tokens};
use ts_rs::TS;

/// A grid, row by row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct TokenGrid {
    /// The number of rows.
    pub rows: usize,
    /// Each cell's token, or −1 where it is masked.
    pub tokens: Vec<i32>,
    /// The step at which each cell was fixed; 0 if it was kept from the prompt.
    pub fixed_at: Vec<u32>,
}

/// Follows a grid from step to step.
#[derive(Clone, Debug)]
pub struct Unmasking {
    /// What the published WhAM is doing, whose runs are long.
    pub status: Option<WhamProgress>,
    tokens: Tokens,
    fixed_at: Grid<u32>,
    steps: u32,
}

impl Unmasking {
    /// Starts from the masked prompt.
    pub fn new(tokens: &Tokens) -> Self {
        let fixed_at = Grid::from_fn(tokens.rows(), tokens.positions(), |_, _| 0);
        Self { status: None, tokens: tokens.clone(), fixed_at, steps: 0 }
    }

    /// Takes note of the grid after a step. It keeps its rows, and may change its length.
    pub fn observe(&mut self, tokens: &Tokens) {
        if *tokens == self.tokens {
            return;
        }
        self.steps += 1;
        self.fixed_at = Grid::from_fn(tokens.rows(), tokens.positions(), |row, at| {
            let was_fixed = self.tokens.row(row).get(at).is_some_and(|&token| token != MASK);
            if was_fixed { self.fixed_at[(row, at)] } else { self.steps }
        });
        self.tokens = tokens.clone();
    }

    /// The grid as it stands.
    pub fn grid(&self) -> TokenGrid {
        let token = |&token: &u16| if token == MASK { -1 } else { token.into() };
        TokenGrid {
            rows: self.tokens.rows(),
            tokens: self.tokens.cells().iter().map(token).collect(),
            fixed_at: self.fixed_at.cells().into(),
        }
    }
}
