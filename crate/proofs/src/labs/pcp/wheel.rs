//! The wheel verifier: rectangular, ROP and RNL, but with hot cells.
//!
//! The proof is 4 × 4 blocks of 3 × 3 cells. A block's first cell is the hub of a wheel and the other
//! eight are its rim. The verifier reads both ends of one edge of one wheel.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::verifier::Predicate;
use super::{Cell, Coins, Matrix, Shape, Smoothing, Verifier};

const SHAPE: Shape = Shape {
    proof: [12, 12],
    field: 2,
    coins: Coins { row: 4, column: 4, row_half: 4, column_half: 4 },
    queries: 2,
};

/// What the proof claims about the ends of every edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "PcpClaim")]
pub enum Claim {
    /// They can all be equal, which is true.
    #[default]
    Equal,
    /// They can all differ, which is false: a wheel has triangles.
    Different,
}

/// Where vertex 0 (the hub) to 8 of one of the 16 wheels lies.
fn cell(wheel: u32, vertex: u32) -> Cell {
    [wheel / 4 * 3 + vertex / 3, wheel % 4 * 3 + vertex % 3]
}

/// Edges 0 to 7 are the spokes, and 8 to 15 go round the rim.
fn ends(edge: u32) -> [u32; 2] {
    if edge < 8 { [0, edge + 1] } else { [edge - 7, (edge - 7) % 8 + 1] }
}

/// The verifier of `claim`.
pub fn verifier(claim: Claim) -> Verifier {
    let equal = claim == Claim::Equal;
    let predicate = Predicate::Table(vec![equal, !equal, !equal, equal]);
    let query = |coins: Coins, k: u32| {
        cell(coins.row * 4 + coins.column, ends(SHAPE.shared(coins))[k as usize])
    };
    Verifier::new(SHAPE, vec![predicate], query).expect("the wheel is within the limits")
}

/// The cells that hold a vertex: its own, or its copies after smoothing.
fn holders(smoothing: Option<&Smoothing>, wheel: u32, vertex: u32) -> Vec<Cell> {
    let own = cell(wheel, vertex);
    smoothing.map_or_else(|| vec![own], |smoothing| smoothing.copies(own).to_vec())
}

/// The perfect proof of the true claim that is nearest to an admitted proof: each wheel's majority.
pub fn nearest_perfect(smoothing: Option<&Smoothing>, proof: &Matrix) -> Matrix {
    let mut perfect = proof.clone();
    for wheel in 0..16 {
        let cells: Vec<Cell> =
            (0..9).flat_map(|vertex| holders(smoothing, wheel, vertex)).collect();
        let ones = cells.iter().filter(|&&cell| proof[cell] == 1).count();
        cells.iter().for_each(|&cell| perfect[cell] = u8::from(2 * ones > cells.len()));
    }
    perfect
}

/// A proof that `wheel`, or its smoothing, accepts as often as any.
///
/// The wheels are independent and alike, so one is solved: every pattern of the hub's copies is
/// tried, with dynamic programming round the rim.
pub fn best_proof(wheel: &Verifier, smoothing: Option<&Smoothing>) -> Matrix {
    let verifier = smoothing.map_or(wheel, |smoothing| &smoothing.verifier);
    let mut proof = Matrix::from_fn(verifier.shape.proof, |_| 0);
    let patterns = |vertex| 0..1usize << holders(smoothing, 0, vertex).len();
    let paint = |proof: &mut Matrix, wheel, vertex, pattern: usize| {
        for (bit, cell) in holders(smoothing, wheel, vertex).into_iter().enumerate() {
            proof[cell] = (pattern >> bit & 1) as u8;
        }
    };
    // passes[edge][pattern of its first end][pattern of its second], as the verifier itself judges.
    let mut passes = vec![Vec::new(); 16];
    for (edge, table) in (0..).zip(&mut passes) {
        let [from, to] = ends(edge);
        let coins = Coins { row: 0, column: 0, row_half: edge / 4, column_half: edge % 4 };
        for first in patterns(from) {
            paint(&mut proof, 0, from, first);
            let judge = |second| {
                paint(&mut proof, 0, to, second);
                u32::from(verifier.failure(&proof, SHAPE.roll_of(coins)).is_none())
            };
            table.push(patterns(to).map(judge).collect::<Vec<u32>>());
        }
    }

    let rim = patterns(1);
    let best_from = |(hub, start): (usize, usize)| {
        // For each pattern of the latest vertex: the most edges passed, and the patterns so far.
        let mut paths = vec![(passes[0][hub][start], [hub, start, 0, 0, 0, 0, 0, 0, 0])];
        for vertex in 2..=8 {
            let extend = |next: usize| {
                let step = |&(passed, mut path): &(u32, [usize; 9])| {
                    path[vertex] = next;
                    let along = passes[vertex + 6][path[vertex - 1]][next];
                    (passed + along + passes[vertex - 1][hub][next], path)
                };
                paths.iter().map(step).max_by_key(|path| path.0)
            };
            paths = rim.clone().filter_map(extend).collect();
        }
        paths.into_iter().map(|(passed, path)| (passed + passes[15][path[8]][start], path)).max()
    };
    let starts = patterns(0).flat_map(|hub| rim.clone().map(move |start| (hub, start)));
    let (_, best) = starts.filter_map(best_from).max().expect("there is a pattern");
    for wheel in 0..16 {
        (0..).zip(best).for_each(|(vertex, pattern)| paint(&mut proof, wheel, vertex, pattern));
    }
    proof
}
