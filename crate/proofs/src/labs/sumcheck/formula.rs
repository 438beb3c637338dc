//! Formulas in conjunctive normal form, with or without quantifiers, and their arithmetic.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Field;
use crate::labs::{LabError, within};

/// The most variables when counting: the honest prover is exponential.
pub const MOST_COUNTED: u32 = 16;
/// The most variables under quantifiers.
pub const MOST_QUANTIFIED: u32 = 8;
/// The most clauses. A set of them is one `u128`.
pub const MOST_CLAUSES: usize = 128;
/// The most occurrences of one variable, which is the highest degree of a message.
pub const MOST_OCCURRENCES: u32 = 64;

/// What is done with a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "SumcheckOperator")]
pub enum Operator {
    /// g(0) + g(1).
    Sum,
    /// g(0)·g(1).
    ForAll,
    /// g(0) + g(1) − g(0)·g(1).
    Exists,
    /// (1 − r)·g(0) + r·g(1), r being the variable's current value.
    Linearise,
}

impl Operator {
    /// The operator's value on a polynomial that is `at[0]` at 0 and `at[1]` at 1.
    pub fn apply(self, field: Field, at: [u64; 2], current: u64) -> u64 {
        match self {
            Self::Sum => field.add(at[0], at[1]),
            Self::ForAll => field.mul(at[0], at[1]),
            Self::Exists => field.line(at[0], 1, at[1]),
            Self::Linearise => field.line(at[0], at[1], current),
        }
    }
}

/// A variable or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "SumcheckLiteral")]
pub struct Literal {
    /// Its place in the prefix, from 0.
    pub variable: u32,
    /// Whether it is negated.
    pub negated: bool,
}

impl Literal {
    /// 1 − the literal, when its variable is `value`.
    pub(super) fn falsity(self, field: Field, value: u64) -> u64 {
        if self.negated { value } else { field.sub(1, value) }
    }
}

/// A formula whose variables are in the order of their operators.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "SumcheckFormula")]
pub struct Formula {
    /// For each variable, outermost first: its operator and the number that its author gave it.
    pub(super) prefix: Vec<(Operator, u32)>,
    pub(super) clauses: Vec<Vec<Literal>>,
}

impl Formula {
    /// Takes clauses as in DIMACS, over variables 1 to `variables`. Without quantifiers the
    /// solutions are counted; with some, the other variables are existential and outermost.
    pub fn new(
        variables: u32,
        quantifiers: &[(Operator, u32)],
        clauses: &[Vec<i32>],
    ) -> Result<Self, LabError> {
        let (what, most, free) = match quantifiers {
            [] => ("the number of variables", MOST_COUNTED, Operator::Sum),
            _ => ("the number of quantified variables", MOST_QUANTIFIED, Operator::Exists),
        };
        within(what, variables, 1..=most)?;
        within("the number of clauses", clauses.len(), 1..=MOST_CLAUSES)?;
        let bound = |number: u32| quantifiers.iter().filter(|&&(_, v)| v == number).count();
        for &(_, number) in quantifiers {
            within("a variable's number", number, 1..=variables)?;
            if bound(number) > 1 {
                return Err(LabError::invalid(format!("x{number} is quantified twice")));
            }
        }
        let unbound = (1..=variables).filter(|&number| bound(number) == 0);
        let prefix: Vec<_> =
            unbound.map(|v| (free, v)).chain(quantifiers.iter().copied()).collect();

        let literal = |&signed: &i32| {
            let number = within("a variable's number", signed.unsigned_abs(), 1..=variables)?;
            let variable = prefix.iter().take_while(|&&(_, v)| v != number).count() as u32;
            Ok(Literal { variable, negated: signed < 0 })
        };
        let clauses = clauses.iter().map(|clause| clause.iter().map(literal).collect());
        let formula = Self { clauses: clauses.collect::<Result<_, LabError>>()?, prefix };
        for variable in 0..formula.variables() {
            let occurrences = formula.occurrences(variable);
            within("the occurrences of one variable", occurrences, 0..=MOST_OCCURRENCES)?;
        }
        Ok(formula)
    }

    /// The number of variables.
    pub fn variables(&self) -> usize {
        self.prefix.len()
    }

    /// The number that the author gave to the variable at a place in the prefix.
    pub fn number(&self, variable: usize) -> u32 {
        self.prefix[variable].1
    }

    /// Whether the claim is a truth value and not a count.
    pub fn is_quantified(&self) -> bool {
        self.prefix[0].0 != Operator::Sum
    }

    /// How often a variable occurs, which bounds φ's degree in it.
    pub fn occurrences(&self, variable: usize) -> u32 {
        self.clauses.iter().flatten().filter(|l| l.variable as usize == variable).count() as u32
    }

    /// φ at a point: the product over the clauses of 1 − Π(1 − literal).
    pub fn evaluate(&self, field: Field, point: &[u64]) -> u64 {
        self.clauses.iter().fold(1, |product, clause| {
            let falsities = clause.iter().map(|l| l.falsity(field, point[l.variable as usize]));
            field.mul(product, field.sub(1, falsities.fold(1, |a, b| field.mul(a, b))))
        })
    }

    /// For each assignment of the variables from `first` on (the lowest bit is `first`), the set of
    /// clauses that it leaves unsatisfied.
    pub(super) fn unsatisfied(&self, first: usize) -> Vec<u128> {
        let mut sets = vec![u128::MAX >> (128 - self.clauses.len())];
        for variable in first as u32..self.variables() as u32 {
            let [at_zero, at_one] = [true, false].map(|negated| {
                let satisfied =
                    |clause: &Vec<Literal>| clause.contains(&Literal { variable, negated });
                self.clauses.iter().rev().fold(0, |set, c| set << 1 | u128::from(satisfied(c)))
            });
            let (zero, one) = (sets.iter().map(|s| s & !at_zero), sets.iter().map(|s| s & !at_one));
            sets = zero.chain(one).collect();
        }
        sets
    }
}
