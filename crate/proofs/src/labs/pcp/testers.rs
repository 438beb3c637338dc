//! The linearity test, the low-degree test and the chapter's own pattern of queries.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::matrix::{parity, walsh_hadamard};
use super::verifier::Predicate;
use super::{Coins, Matrix, Shape, Verifier};
use crate::labs::{LabError, is_prime, within};

/// Which of the linearity test's coins are called the row coins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "PcpSplit")]
pub enum Split {
    /// The high halves of x and y. This is rectangular.
    #[default]
    Halves,
    /// All of x, with y as the column coins. This is the same test, and not rectangular.
    Points,
}

/// A square proof, with two of its indices in each side's coins and nothing shared.
fn square(side: u32, field: u8, queries: u32) -> Shape {
    let coins = Coins { row: side * side, column: side * side, row_half: 1, column_half: 1 };
    Shape { proof: [side, side], field, coins, queries }
}

/// Blum, Luby and Rubinfeld's test of f(x) ⊕ f(y) = f(x ⊕ y), for f on 2h bits. A point's high h
/// bits are its row.
pub fn linearity(h: u32, split: Split) -> Result<Verifier, LabError> {
    let side = 1 << within("h", h, 1..=4)?;
    let even = Predicate::Table((0..8).map(|values| parity(values) == 0).collect());
    Verifier::new(square(side, 2, 3), vec![even], |Coins { row, column, .. }, k| {
        let [x, y] = match split {
            Split::Halves => [[row / side, column / side], [row % side, column % side]],
            Split::Points => [[row / side, row % side], [column / side, column % side]],
        };
        [x, y, [x[0] ^ y[0], x[1] ^ y[1]]][k as usize]
    })
}

/// The linear function that agrees most with a proof that the linearity test admits.
pub fn nearest_linear(proof: &Matrix) -> Matrix {
    let mut agreement: Vec<i64> = proof.cells().map(|at| 1 - 2 * i64::from(proof[at])).collect();
    walsh_hadamard(&mut agreement);
    let best = (0..agreement.len() as u32).min_by_key(|&mask| -agreement[mask as usize]);
    let (mask, side) = (best.expect("a matrix has a cell"), proof.size()[1]);
    Matrix::from_fn(proof.size(), |[row, column]| parity(mask & (row * side + column)))
}

/// The test that a p × p table has total degree at most `degree`: along a random line, the
/// (d + 1)-th difference vanishes.
pub fn low_degree(p: u32, degree: u32) -> Result<Verifier, LabError> {
    if !is_prime(within("p", p, 2..=13)?.into()) {
        return Err(LabError::invalid(format!("p must be prime, and {p} is not")));
    }
    let points = within("the degree, which is at most p − 2,", degree, 0..=p - 2)? + 2;
    let weight = |t: u32| {
        let size = num_integer::binomial(points - 1, t) % p;
        if t.is_multiple_of(2) { size } else { p - size }
    };
    let predicate = Predicate::Vanishes((0..points).map(weight).collect());
    Verifier::new(square(p, p as u8, points), vec![predicate], |coins, t| {
        [coins.row, coins.column].map(|line| (line / p + t * (line % p)) % p)
    })
}

/// Algorithm 1.39 over GF(4) in seven dimensions, without its predicate. Query k is (b₁, b₂, t) in
/// binary, and a cell's first four coordinates are its row.
pub fn chapter_pattern() -> Verifier {
    const TIMES: [[u32; 4]; 4] = [[0, 0, 0, 0], [0, 1, 2, 3], [0, 2, 3, 1], [0, 3, 1, 2]];
    const AXIS: [usize; 7] = [1, 0, 0, 0, 0, 0, 0];
    // These stand in for the small-bias set.
    const DIRECTIONS: [[usize; 7]; 4] =
        [[1; 7], [1, 2, 3, 1, 2, 3, 1], [2, 0, 1, 3, 0, 1, 2], [3, 1, 0, 0, 2, 2, 1]];

    // The row half is (x₂, x₄, the direction's high bit), and the column half (x₅, x₇, its low bit).
    let direction = |coins: Coins| coins.row_half % 2 * 2 + coins.column_half % 2;
    let coins = Coins { row: 4, column: 4, row_half: 32, column_half: 32 };
    let shape = Shape { proof: [256, 64], field: 4, coins, queries: 16 };
    let query = |coins: Coins, k: u32| {
        let Coins { row, column, row_half: left, column_half: right } = coins;
        let x = [0, left / 8, row, left / 2 % 4, right / 8, column, right / 2 % 4];
        let y = if k & 4 == 0 { AXIS } else { DIRECTIONS[direction(coins) as usize] };
        let mut point: [u32; 7] = std::array::from_fn(|i| x[i] ^ TIMES[k as usize % 4][y[i]]);
        point.rotate_left(k as usize / 8);
        [&point[..4], &point[4..]].map(|digits| digits.iter().fold(0, |all, one| 4 * all + one))
    };
    let mut verifier = Verifier::new(shape, Vec::new(), query).expect("it is within the limits");
    let key = |one: super::Configuration| direction(one.coins) * 16 + one.query;
    verifier.keys = verifier.configurations().map(key).collect();
    verifier
}
