//! A PCP verifier as data: for every choice of coins, the cells it reads and the test it applies.

use rand::RngExt;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Cell, Matrix};
use crate::labs::{LabError, Rejection, Verdict, within};
use crate::random::Rng;

/// The most configurations that are enumerated, and the most cells in a proof.
const MOST_CONFIGURATIONS: u64 = 1 << 20;

/// One choice of the verifier's coins. In a [`Shape`], the number of values that each part takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(rename = "PcpCoins")]
pub struct Coins {
    /// The row coins.
    pub row: u32,
    /// The column coins.
    pub column: u32,
    /// The row half of the shared coins.
    pub row_half: u32,
    /// The column half of the shared coins.
    pub column_half: u32,
}

/// A choice of coins and one of the queries that it makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[ts(rename = "PcpConfiguration")]
pub struct Configuration {
    /// The coins.
    pub coins: Coins,
    /// k, from 0.
    pub query: u32,
    /// The cell that is read.
    pub cell: Cell,
}

/// The sizes of a verifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(rename = "PcpShape")]
pub struct Shape {
    /// The proof's rows and columns.
    pub proof: [u32; 2],
    /// A cell holds a number below this.
    pub field: u8,
    /// How many values each part of the coins takes.
    pub coins: Coins,
    /// q.
    pub queries: u32,
}

impl Shape {
    /// Refuses a verifier that is too large to enumerate.
    fn admit(&self) -> Result<(), LabError> {
        let Coins { row, column, row_half, column_half } = self.coins;
        let product =
            |sizes: &[u32]| sizes.iter().fold(1u64, |all, &size| all.saturating_mul(size.into()));
        let configurations = product(&[row, column, row_half, column_half, self.queries]);
        within("the number of configurations", configurations, 1..=MOST_CONFIGURATIONS)?;
        within("the number of cells", product(&self.proof), 1..=MOST_CONFIGURATIONS)?;
        within("the size of the field", self.field, 2..=13).map(drop)
    }

    /// The number of choices of all the coins.
    pub fn rolls(&self) -> u32 {
        self.coins.row * self.coins.column * self.shared_values()
    }

    pub(super) fn shared_values(&self) -> u32 {
        self.coins.row_half * self.coins.column_half
    }

    /// τ, the share of the randomness that is shared.
    pub fn tau(&self) -> f64 {
        f64::from(self.shared_values()).log2() / f64::from(self.rolls().max(2)).log2()
    }

    /// Choices of coins are numbered by (row half, column half, row, column).
    pub(super) fn coins_of(&self, roll: u32) -> Coins {
        let Coins { row, column, column_half, .. } = self.coins;
        let shared = roll / (row * column);
        Coins {
            row: roll / column % row,
            column: roll % column,
            row_half: shared / column_half,
            column_half: shared % column_half,
        }
    }

    /// Both halves of the shared coins as one number.
    pub(super) fn shared(&self, coins: Coins) -> u32 {
        coins.row_half * self.coins.column_half + coins.column_half
    }

    pub(super) fn roll_of(&self, coins: Coins) -> u32 {
        (self.shared(coins) * self.coins.row + coins.row) * self.coins.column + coins.column
    }

    /// A cell's place in row order.
    pub(super) fn place(&self, [row, column]: Cell) -> usize {
        (row * self.proof[1] + column) as usize
    }

    pub(super) fn cells(&self) -> usize {
        (self.proof[0] * self.proof[1]) as usize
    }
}

/// A test on the values read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Predicate {
    /// Indexed by the values as digits, the first query's being the highest.
    Table(Vec<bool>),
    /// The sum of the values with these weights is 0 in the field.
    Vanishes(Vec<u32>),
}

impl Predicate {
    fn holds(&self, values: impl Iterator<Item = u8>, field: u8) -> bool {
        match self {
            Self::Table(table) => {
                table[values.fold(0, |index, value| index * field as usize + value as usize)]
            }
            Self::Vanishes(weights) => {
                let terms = values.zip(weights).map(|(value, weight)| u32::from(value) * weight);
                terms.sum::<u32>().is_multiple_of(field.into())
            }
        }
    }
}

/// A verifier of the user's own, written out in full. Each list has one entry for each choice of
/// coins, in order of (row half, column half, row, column).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(rename = "PcpTables")]
pub struct Tables {
    /// The format's version: 1.
    pub version: u32,
    /// Its sizes.
    pub shape: Shape,
    /// The q cells that are read.
    pub queries: Vec<Vec<Cell>>,
    /// The truth table, as `0` or `1` for each of the fieldᵠ lists of values in increasing order.
    /// A single one serves for all coins. With none, the verifier is only a pattern of queries.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub predicates: Vec<String>,
    /// The declared parities that are fed to the predicate, one in each bit.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub parities: Vec<u32>,
    /// For each query, its key in its list of neighbours. Without them, (shared coins, k).
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub keys: Vec<Vec<u32>>,
}

/// A verifier small enough to enumerate. Configuration `roll · q + k` is query k of choice `roll`.
#[derive(Clone, Debug)]
pub struct Verifier {
    pub(super) shape: Shape,
    /// The cell that each configuration reads.
    pub(super) cells: Vec<Cell>,
    /// Orders each configuration among its neighbours.
    pub(super) keys: Vec<u32>,
    /// None, one for all coins, or one for each choice.
    pub(super) predicates: Vec<Predicate>,
    /// None, or the declared parities of each choice, one in each bit.
    pub(super) parities: Vec<u32>,
    /// Each run of this many queries must agree, and the predicate sees one value of each.
    pub(super) window: u32,
}

/// One run of a verifier.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[ts(rename = "PcpRoll")]
pub struct Roll {
    /// The coins.
    pub coins: Coins,
    /// The cells read.
    pub cells: Vec<Cell>,
    /// What they hold.
    pub values: Vec<u8>,
    /// The decision; none for a verifier without a predicate.
    pub verdict: Option<Verdict<Check>>,
}

/// What a verifier checks, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "PcpCheck")]
pub enum Check {
    /// After smoothing, the copies of one old cell agree.
    Consistency,
    /// The values pass the verifier's test.
    Predicate,
}

/// How a proof fares over every choice of coins.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[ts(rename = "PcpGrade")]
pub struct Grade {
    /// The choices on which it is accepted.
    pub accepted: u32,
    /// All the choices.
    pub of: u32,
    /// For each cell in row order, how often a rejecting run reads it.
    pub blame: Vec<u32>,
}

impl Verifier {
    /// Tabulates `query`, with neighbours ordered by (shared coins, k).
    pub(super) fn new(
        shape: Shape,
        predicates: Vec<Predicate>,
        query: impl Fn(Coins, u32) -> Cell,
    ) -> Result<Self, LabError> {
        shape.admit()?;
        let q = shape.queries;
        let all = || (0..shape.rolls() * q).map(|index| (shape.coins_of(index / q), index % q));
        let cells: Vec<Cell> = all().map(|(coins, k)| query(coins, k)).collect();
        let [rows, columns] = shape.proof;
        if let Some([i, j]) = cells.iter().find(|[i, j]| *i >= rows || *j >= columns) {
            return Err(LabError::invalid(format!(
                "a query reads ({i}, {j}), outside the {rows} × {columns} proof"
            )));
        }
        let keys = all().map(|(coins, k)| shape.shared(coins) * q + k).collect();
        Ok(Self { shape, cells, keys, predicates, parities: Vec::new(), window: 1 })
    }

    /// Checks a user's tables.
    pub fn from_tables(tables: &Tables) -> Result<Self, LabError> {
        let Tables { version, shape, queries, predicates, parities, keys } = tables;
        within("the version of the verifier's format", *version, 1..=1)?;
        shape.admit()?;
        let (rolls, q) = (shape.rolls() as usize, shape.queries as usize);
        let expect = |what: &str, found: usize, allowed: &[usize]| match allowed {
            [.., wanted] if !allowed.contains(&found) => {
                Err(LabError::invalid(format!("expected {wanted} {what}, found {found}")))
            }
            _ => Ok(()),
        };
        expect("lists of queries", queries.len(), &[rolls])?;
        expect("predicates", predicates.len(), &[0, 1, rolls])?;
        expect("parities", parities.len(), &[0, rolls])?;
        expect("lists of keys", keys.len(), &[0, rolls])?;
        for length in queries.iter().map(Vec::len).chain(keys.iter().map(Vec::len)) {
            expect("entries for each choice of coins", length, &[q])?;
        }
        let in_bits = shape.coins.row.is_power_of_two() && shape.coins.column.is_power_of_two();
        if !parities.is_empty() && !in_bits {
            return Err(LabError::invalid(
                "parities need row and column coins whose numbers of values are powers of two",
            ));
        }
        let entries = u32::from(shape.field).saturating_pow(shape.queries) as usize;
        let predicate = |table: &String| {
            if table.contains(|digit| !matches!(digit, '0' | '1')) {
                return Err(LabError::invalid("a truth table holds only 0 and 1"));
            }
            expect("entries in a truth table", table.len(), &[entries])?;
            Ok(Predicate::Table(table.bytes().map(|digit| digit == b'1').collect()))
        };
        let predicates = predicates.iter().map(predicate).collect::<Result<_, _>>()?;
        let query = |coins, k| queries[shape.roll_of(coins) as usize][k as usize];
        let mut verifier = Self::new(*shape, predicates, query)?;
        verifier.parities.clone_from(parities);
        if !keys.is_empty() {
            verifier.keys = keys.concat();
        }
        Ok(verifier)
    }

    /// Its sizes.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Refuses a proof of another size than the verifier reads.
    pub fn admit(&self, proof: &Matrix) -> Result<(), LabError> {
        let ([rows, columns], [height, width]) = (proof.size(), self.shape.proof);
        if proof.size() == self.shape.proof {
            return Ok(());
        }
        Err(LabError::invalid(format!(
            "the proof is {rows} × {columns}, and this verifier reads one of {height} × {width}"
        )))
    }

    pub(super) fn configuration(&self, index: u32) -> Configuration {
        let q = self.shape.queries;
        let (coins, query) = (self.shape.coins_of(index / q), index % q);
        Configuration { coins, query, cell: self.cells[index as usize] }
    }

    pub(super) fn configurations(&self) -> impl Iterator<Item = Configuration> {
        (0..self.cells.len() as u32).map(|index| self.configuration(index))
    }

    /// For each cell in row order, how many configurations read it.
    pub fn heat(&self) -> Vec<u32> {
        let mut reads = vec![0; self.shape.cells()];
        self.cells.iter().for_each(|&cell| reads[self.shape.place(cell)] += 1);
        reads
    }

    /// For each cell in row order, the configurations that read it, ordered by their keys.
    pub(super) fn neighbours(&self) -> Vec<Vec<u32>> {
        let mut lists = vec![Vec::new(); self.shape.cells()];
        for (index, &cell) in (0..).zip(&self.cells) {
            lists[self.shape.place(cell)].push(index);
        }
        for list in &mut lists {
            list.sort_by_key(|&index| self.keys[index as usize]);
        }
        lists
    }

    fn reads(&self, roll: u32) -> &[Cell] {
        let q = self.shape.queries as usize;
        &self.cells[roll as usize * q..][..q]
    }

    /// The check that an admitted proof fails on one choice of coins. There must be a predicate.
    pub(super) fn failure(&self, proof: &Matrix, roll: u32) -> Option<Check> {
        let windows = self.reads(roll).chunks(self.window as usize);
        if windows.clone().any(|copies| copies.iter().any(|&cell| proof[cell] != proof[copies[0]]))
        {
            return Some(Check::Consistency);
        }
        let predicate = &self.predicates[roll as usize % self.predicates.len()];
        let holds = predicate.holds(windows.map(|copies| proof[copies[0]]), self.shape.field);
        (!holds).then_some(Check::Predicate)
    }

    /// Uniform coins.
    pub fn toss(&self, rng: &mut Rng) -> Coins {
        self.shape.coins_of(rng.random_range(0..self.shape.rolls()))
    }

    /// One run on the given coins.
    pub fn run(&self, proof: &Matrix, coins: Coins) -> Result<Roll, LabError> {
        self.admit(proof)?;
        let sizes = self.shape.coins;
        within("the row coins", coins.row, 0..=sizes.row - 1)?;
        within("the column coins", coins.column, 0..=sizes.column - 1)?;
        within("the shared coins' row half", coins.row_half, 0..=sizes.row_half - 1)?;
        within("the shared coins' column half", coins.column_half, 0..=sizes.column_half - 1)?;
        let roll = self.shape.roll_of(coins);
        let cells = self.reads(roll).to_vec();
        let values: Vec<u8> = cells.iter().map(|&cell| proof[cell]).collect();
        let verdict = (!self.predicates.is_empty()).then(|| {
            let Some(check) = self.failure(proof, roll) else { return Verdict::Accept };
            let reason = match check {
                Check::Consistency => format!("Copies of one cell disagree among {values:?}."),
                Check::Predicate => format!("The values {values:?} fail the test."),
            };
            Verdict::Reject(Rejection::new(check, reason))
        });
        Ok(Roll { coins, cells, values, verdict })
    }

    /// Runs on every choice of coins. `None` for a verifier without a predicate.
    pub fn grade(&self, proof: &Matrix) -> Result<Option<Grade>, LabError> {
        self.admit(proof)?;
        if self.predicates.is_empty() {
            return Ok(None);
        }
        let of = self.shape.rolls();
        let mut grade = Grade { accepted: of, of, blame: vec![0; self.shape.cells()] };
        for roll in (0..of).filter(|&roll| self.failure(proof, roll).is_some()) {
            grade.accepted -= 1;
            self.reads(roll).iter().for_each(|&cell| grade.blame[self.shape.place(cell)] += 1);
        }
        Ok(Some(grade))
    }
}
