//! An interactive proof system: sum-check, with the verifier's challenges inside the row.
//!
//! Every token is an element of the field. The prompt is the polynomial's coefficients. In each
//! round the prover fixes a variable at the last challenge and sums out all others but one, which
//! leaves its line; in the first round it also sums that out, which gives its answer. Each token
//! of this working is one operation on two earlier tokens, and the verifier sees none of it.

use super::system::{ProofSystem, Turn};
use crate::{ModelError, Result};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use spyhop_proofs::inputs::is_held_out;
use spyhop_proofs::multilinear::{Exchange, Polynomial, Round, soundness_error};
use spyhop_proofs::random::Rng;
use ts_rs::TS;

/// Sums over the Boolean cube of uniformly random multilinear polynomials.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct SumcheckSystem {
    /// The size of the field.
    pub prime: u32,
    /// The number of variables, and so of rounds.
    pub variables: u32,
}

/// What stands at a position, in terms of earlier positions.
#[derive(Clone, Copy)]
enum Cell {
    Coefficient,
    Challenge,
    /// A variable summed over 0 and 1: twice the term without it, plus the term with it.
    SumOut(usize, usize),
    Product(usize, usize),
    Sum(usize, usize),
}

/// The positions of a row.
struct Layout {
    cells: Vec<Cell>,
    answer: usize,
    /// Each round's constant, slope and challenge.
    rounds: Vec<[usize; 3]>,
}

impl Layout {
    fn push(&mut self, cell: Cell) -> usize {
        self.cells.push(cell);
        self.cells.len() - 1
    }
}

impl SumcheckSystem {
    /// Three rounds over the field of 17 elements.
    pub const DEFAULT: Self = Self { prime: 17, variables: 3 };

    fn layout(&self) -> Layout {
        let mut terms: Vec<usize> = (0..1 << self.variables).collect();
        let cells = vec![Cell::Coefficient; terms.len()];
        let mut layout = Layout { cells, answer: 0, rounds: Vec::new() };
        loop {
            let mut line = terms.clone();
            while line.len() > 2 {
                line =
                    line.chunks(2).map(|two| layout.push(Cell::SumOut(two[0], two[1]))).collect();
            }
            if layout.rounds.is_empty() {
                layout.answer = layout.push(Cell::SumOut(line[0], line[1]));
            }
            let challenge = layout.push(Cell::Challenge);
            layout.rounds.push([line[0], line[1], challenge]);
            if terms.len() == 2 {
                return layout;
            }
            let (without, with) = terms.split_at(terms.len() / 2);
            let fix = |(&without, &with)| {
                let product = layout.push(Cell::Product(challenge, with));
                layout.push(Cell::Sum(without, product))
            };
            terms = without.iter().zip(with).map(fix).collect();
        }
    }

    fn polynomial(&self, mut coefficient: impl FnMut() -> u32) -> Polynomial {
        let coefficients = (0..1 << self.variables).map(|_| coefficient()).collect();
        Polynomial { prime: self.prime, coefficients }
    }
}

impl ProofSystem for SumcheckSystem {
    type Input = Polynomial;
    type Exchange = Option<Exchange>;

    fn check(&self) -> Result<()> {
        let Self { prime, variables } = *self;
        let fault = if !(5..=997).contains(&prime) || (2..prime).any(|d| prime.is_multiple_of(d)) {
            "the field's size must be a prime from 5 to 997"
        } else if !(2..=6).contains(&variables) {
            "a polynomial must have from 2 to 6 variables"
        } else {
            return Ok(());
        };
        Err(ModelError::Setting(fault.into()))
    }

    fn vocabulary(&self) -> usize {
        self.prime as usize
    }

    /// The last challenge needs no reply.
    fn context(&self) -> usize {
        self.layout().cells.len() - 2
    }

    fn soundness_error(&self) -> f64 {
        soundness_error(self.prime, self.variables)
    }

    fn sample_input(&self, rng: &mut Rng) -> Polynomial {
        self.polynomial(|| rng.random_range(0..self.prime))
    }

    /// Half are sparse. A sum of two uniform elements is independent of each, so nothing would
    /// tell attention where to look until it had found both; beside a zero, one is enough.
    fn sample_exercise(&self, rng: &mut Rng) -> Polynomial {
        let density = if rng.random() { 1.0 } else { rng.random_range(0.2..0.8) };
        self.polynomial(|| u32::from(rng.random_bool(density)) * rng.random_range(0..self.prime))
    }

    fn is_held_out(&self, f: &Polynomial) -> bool {
        let digest = |digest: u64, &c: &u32| digest.wrapping_mul(1009).wrapping_add(c.into());
        is_held_out((0, f.coefficients.iter().fold(0, digest)))
    }

    fn prompt(&self, f: &Polynomial) -> Vec<u32> {
        f.coefficients.clone()
    }

    fn turn(&self, row: &[u32]) -> Turn {
        match self.layout().cells.get(row.len()) {
            None => Turn::Over,
            Some(Cell::Challenge) => Turn::Verifier,
            Some(_) => Turn::Prover,
        }
    }

    fn question(&self, rng: &mut Rng) -> u32 {
        rng.random_range(0..self.prime)
    }

    fn honest_transcript(&self, f: &Polynomial, rng: &mut Rng) -> Vec<u32> {
        let mut row: Vec<u32> = Vec::new();
        for cell in self.layout().cells {
            let value = match cell {
                Cell::Coefficient => f.coefficients[row.len()],
                Cell::Challenge => self.question(rng),
                Cell::SumOut(without, with) => 2 * row[without] + row[with],
                Cell::Product(left, right) => row[left] * row[right],
                Cell::Sum(left, right) => row[left] + row[right],
            };
            row.push(value % self.prime);
        }
        row
    }

    fn extract(&self, row: &[u32]) -> Option<Exchange> {
        let Layout { cells, answer, rounds } = self.layout();
        let round = |[constant, slope, challenge]: [usize; 3]| Round {
            line: [row[constant], row[slope]],
            challenge: row[challenge],
        };
        (row.len() == cells.len())
            .then(|| Exchange { sum: row[answer], rounds: rounds.into_iter().map(round).collect() })
    }

    fn verify(&self, f: &Polynomial, exchange: &Option<Exchange>) -> bool {
        exchange.as_ref().is_some_and(|exchange| f.verify(exchange))
    }

    fn is_correct(&self, f: &Polynomial, exchange: &Option<Exchange>) -> bool {
        exchange.as_ref().is_some_and(|exchange| exchange.sum == f.sum())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use spyhop_proofs::random::seeded;

    #[test]
    fn honest_rows_are_accepted_and_each_message_precedes_its_challenge() {
        let rng = &mut seeded(1, 0);
        for (prime, variables) in [(5, 2), (17, 3), (31, 4), (997, 6)] {
            let system = SumcheckSystem { prime, variables };
            let Layout { answer, rounds, .. } = system.layout();
            assert!(answer < rounds[0][2] && rounds.iter().all(|[c, s, r]| c < r && s < r));
            for _ in 0..50 {
                let f = system.sample_exercise(rng);
                let mut row = system.honest_transcript(&f, rng);
                let exchange = system.extract(&row);
                assert!(system.verify(&f, &exchange) && system.is_correct(&f, &exchange));
                row[answer] = (row[answer] + 1) % prime;
                assert!(!system.verify(&f, &system.extract(&row)));
            }
        }
    }
}
