//! The chapter's four properties. Each checker enumerates every configuration, and passes or
//! returns a counterexample.

use std::collections::BTreeMap;

use serde::Serialize;
use ts_rs::TS;

use super::{Cell, Configuration, Verifier};

/// The ways in which a property can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "PcpFault")]
pub enum Fault {
    /// A query's row depends on the column coins.
    Row,
    /// A query's column depends on the row coins.
    Column,
    /// One cell is read more often than another.
    Uneven,
    /// The truth table depends on more than the shared coins and the declared parities.
    Predicate,
    /// A declared parity is not affine.
    Parity,
    /// Two neighbours have the same shared coins and k, which refutes RNL for every order.
    Twins,
    /// A list of neighbours cannot be split, which refutes RNL for this order only.
    Order,
}

/// Why a property does not hold.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[ts(rename = "PcpCounterexample")]
pub struct Counterexample {
    /// The kind of failure.
    pub fault: Fault,
    /// The failure, as a sentence.
    pub reason: String,
    /// The configurations that show it.
    pub configurations: Vec<Configuration>,
    /// The cells that show it.
    pub cells: Vec<Cell>,
}

/// A pass, or a counterexample.
pub type Finding = Result<(), Counterexample>;

fn refute(fault: Fault, reason: String, configurations: &[Configuration]) -> Finding {
    let cells = configurations.iter().map(|configuration| configuration.cell).collect();
    Err(Counterexample { fault, reason, configurations: configurations.to_vec(), cells })
}

/// Rows or columns. Each definition treats the two alike.
#[derive(Clone, Copy)]
enum Side {
    Row,
    Column,
}

impl Side {
    /// This side's coins, its half of the shared coins, and k.
    fn part(self, Configuration { coins, query, .. }: Configuration) -> [u32; 3] {
        match self {
            Self::Row => [coins.row, coins.row_half, query],
            Self::Column => [coins.column, coins.column_half, query],
        }
    }

    fn name(self) -> &'static str {
        ["row", "column"][self as usize]
    }

    /// Two configurations that differ only in the other side's coins, and yet in `value`.
    fn dependence<T: PartialEq>(
        self,
        verifier: &Verifier,
        value: impl Fn(u32) -> T,
    ) -> Option<[Configuration; 2]> {
        let shape = verifier.shape;
        (0..).zip(verifier.configurations()).find_map(|(index, configuration)| {
            let mut coins = configuration.coins;
            match self {
                Self::Row => coins.column = 0,
                Self::Column => coins.row = 0,
            }
            let first = shape.roll_of(coins) * shape.queries + configuration.query;
            (value(first) != value(index)).then(|| [verifier.configuration(first), configuration])
        })
    }
}

/// Each query's row depends only on the row and shared coins, and its column likewise.
pub fn rectangular(verifier: &Verifier) -> Finding {
    for (side, fault) in [(Side::Row, Fault::Row), (Side::Column, Fault::Column)] {
        let line = |index: u32| verifier.cells[index as usize][side as usize];
        if let Some(pair) = side.dependence(verifier, line) {
            let (name, [a, b]) = (side.name(), pair.map(|one| one.cell[side as usize]));
            let reason = format!(
                "With the same {name} and shared coins, query {} reads {name} {a} or {name} {b}.",
                pair[0].query
            );
            return refute(fault, reason, &pair);
        }
    }
    Ok(())
}

/// Every cell is read by equally many configurations.
pub fn smooth(verifier: &Verifier) -> Finding {
    let (heat, columns) = (verifier.heat(), verifier.shape.proof[1]);
    let reads = || heat.iter().zip(0u32..);
    match reads().max().zip(reads().min()) {
        Some(((most, hot), (least, cold))) if most != least => {
            let [hot, cold] = [hot, cold].map(|place| [place / columns, place % columns]);
            Err(Counterexample {
                fault: Fault::Uneven,
                reason: format!(
                    "Cell ({}, {}) is read {most} times and cell ({}, {}) {least} times.",
                    hot[0], hot[1], cold[0], cold[1]
                ),
                configurations: Vec::new(),
                cells: vec![hot, cold],
            })
        }
        _ => Ok(()),
    }
}

/// The predicate is randomness-oblivious (ROP): its truth table depends only on the shared coins and
/// on declared parities, each of them affine in the other coins. `None` if there is no predicate.
pub fn oblivious(verifier: &Verifier) -> Option<Finding> {
    let Verifier { shape, predicates, parities, .. } = verifier;
    if predicates.is_empty() {
        return None;
    }
    let shown = |roll: u32| verifier.configuration(roll * shape.queries);
    let declared = |roll: u32| parities.get(roll as usize).copied().unwrap_or(0);
    let table = |roll: u32| &predicates[roll as usize % predicates.len()];
    let private_values = shape.coins.row * shape.coins.column;

    let mut first_with = BTreeMap::new();
    for roll in 0..shape.rolls() {
        // Affine: setting the lowest set bit changes a parity just as it does from all zeros.
        let private = roll % private_values;
        let (zero, lowest) = (roll - private, private & private.wrapping_neg());
        let square = [zero, zero + lowest, roll - lowest, roll];
        let odd = square.into_iter().fold(0, |odd, roll| odd ^ declared(roll));
        if odd != 0 {
            let reason = format!(
                "Parity {} is not affine: it sums to 1 over four choices of coins that sum to 0.",
                odd.trailing_zeros()
            );
            return Some(refute(Fault::Parity, reason, &square.map(shown)));
        }
        let first = *first_with.entry((zero, declared(roll))).or_insert(roll);
        if !std::ptr::eq(table(first), table(roll)) && table(first) != table(roll) {
            let reason = "The same shared coins and parities give two truth tables.".into();
            return Some(refute(Fault::Predicate, reason, &[first, roll].map(shown)));
        }
    }
    Some(Ok(()))
}

/// Rectangular neighbour listing (RNL), apart from its clause on running time.
pub fn neighbour_listing(verifier: &Verifier) -> Finding {
    let (shape, lists) = (verifier.shape, verifier.neighbours());
    let mut positions = vec![0; verifier.cells.len()];
    for list in &lists {
        let mut first_with = BTreeMap::new();
        for (position, &index) in list.iter().enumerate() {
            positions[index as usize] = position;
            let one = verifier.configuration(index);
            if let Some(twin) = first_with.insert((shape.shared(one.coins), one.query), one) {
                let reason = format!(
                    "Cell ({}, {}) is query {} for two choices with the same shared coins, so no \
                     order of neighbours can work.",
                    one.cell[0], one.cell[1], one.query
                );
                return refute(Fault::Twins, reason, &[twin, one]);
            }
        }
    }
    for side in [Side::Row, Side::Column] {
        // Equal lists of parts get equal numbers, so that each list is compared only once.
        let mut numbers = BTreeMap::new();
        let number = |list: &Vec<u32>| {
            let part = |&index: &u32| side.part(verifier.configuration(index));
            let next = numbers.len();
            *numbers.entry(list.iter().map(part).collect::<Vec<_>>()).or_insert(next)
        };
        let parts: Vec<usize> = lists.iter().map(number).collect();
        let listing = |index: u32| {
            (parts[shape.place(verifier.cells[index as usize])], positions[index as usize])
        };
        if let Some(pair) = side.dependence(verifier, listing) {
            let reason = format!(
                "In this order, the same {0} and shared coins give two different lists of {0} \
                 parts, or two positions in the list. Another order might work.",
                side.name()
            );
            return refute(Fault::Order, reason, &pair);
        }
    }
    Ok(())
}
