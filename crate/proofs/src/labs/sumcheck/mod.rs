//! Sum-check (Lund, Fortnow, Karloff and Nisan) and its extension to quantified formulas (Shamir,
//! with Shen's linearisation): the working core of IP = PSPACE.
//!
//! A claim is the value of a list of operators applied to φ. Each round peels one operator off: the
//! prover sends what the rest give as a polynomial g in that operator's variable, and the verifier
//! trades the claim for one about g at a random point. At the end it evaluates φ once.

pub mod cheater;
mod field;
mod formula;
pub mod game;
mod prover;
mod read;
#[cfg(test)]
mod tests;
mod verifier;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::field::{Field, LARGEST_PRIME, Residue, is_prime};
pub use self::formula::{Formula, Literal, Operator};
pub use self::prover::{Prover, Strategy};
pub use self::read::EXAMPLE;
pub use self::verifier::Verifier;
use super::wire::{Referee, Turn};
use super::{LabError, Rejection};
use crate::random::Rng;

/// One round of the protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "SumcheckRound")]
pub struct Round {
    /// The operator that it peels off.
    pub operator: Operator,
    /// That operator's variable, by its place in the prefix.
    pub variable: usize,
    /// The place of the last variable whose sum or quantifier has been reached.
    pub block: usize,
    /// The highest degree allowed for g.
    pub degree: u32,
}

/// What both parties know.
#[derive(Clone, Debug)]
pub struct Instance {
    formula: Formula,
    field: Field,
    rounds: Vec<Round>,
}

impl Instance {
    /// Lays out the rounds: n sums, or Q1 L1, Q2 L1 L2, …, Qn L1 … Ln.
    pub fn new(formula: Formula, p: u64) -> Result<Self, LabError> {
        let (field, n) = (Field::new(p)?, formula.variables());
        let mut rounds = Vec::new();
        for (block, &(operator, _)) in formula.prefix.iter().enumerate() {
            if operator == Operator::Sum {
                let degree = formula.occurrences(block);
                rounds.push(Round { operator, variable: block, block, degree });
                continue;
            }
            rounds.push(Round { operator, variable: block, block, degree: 1 });
            rounds.extend((0..=block).map(|variable| {
                let degree = if block + 1 == n { formula.occurrences(variable) } else { 2 };
                Round { operator: Operator::Linearise, variable, block, degree }
            }));
        }
        let degree = rounds.iter().map(|round| u64::from(round.degree)).max().unwrap_or(0);
        let (least, why) = match 1u64 << n {
            counts if !formula.is_quantified() && counts > degree + 2 => {
                (counts, format!("2^{n}, or the count is proved only modulo p"))
            }
            _ => (degree + 2, "the highest degree plus 2".into()),
        };
        if p <= least {
            return Err(LabError::invalid(format!(
                "the prime must be above {least} ({why}), not {p}"
            )));
        }
        Ok(Self { formula, field, rounds })
    }

    /// The formula.
    pub fn formula(&self) -> &Formula {
        &self.formula
    }

    /// The field.
    pub fn field(&self) -> Field {
        self.field
    }

    /// The rounds, in order.
    pub fn rounds(&self) -> &[Round] {
        &self.rounds
    }

    /// The best chance of any prover with a false claim, 1 − Π(1 − d/p), which the cheater attains.
    pub fn soundness_error(&self) -> f64 {
        // Summed this way round, a chance near 2^-61 is not lost next to 1.
        self.rounds.iter().fold(0.0, |lucky, round| {
            lucky + (1.0 - lucky) * f64::from(round.degree) / self.field.p() as f64
        })
    }
}

/// The messages: a claim, and then a polynomial and a challenge for each round.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[ts(rename = "SumcheckMessage")]
pub enum Message {
    /// The prover states the count, or 1 for a true formula and 0 for a false one.
    Claim {
        /// The value.
        value: Residue,
    },
    /// The prover sends g.
    Polynomial {
        /// From the constant term up.
        coefficients: Vec<Residue>,
    },
    /// The verifier sets the round's variable.
    Challenge {
        /// The value.
        value: Residue,
    },
}

impl Message {
    /// The message that carries `g`.
    pub fn polynomial(g: &[u64]) -> Self {
        Self::Polynomial { coefficients: g.iter().copied().map(Residue).collect() }
    }
}

/// What can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "SumcheckCheck")]
pub enum Check {
    /// The message cannot be read.
    Format,
    /// It came out of turn, or the transcript stops early.
    Order,
    /// A value is not below p.
    Range,
    /// g has too many coefficients, or none.
    Degree,
    /// The operator applied to g is not the current claim.
    Equation,
    /// φ at the challenges is not the last claim.
    Final,
}

/// Plays a whole game on `claim`, and hands each message to `record` as it is sent.
pub fn play(
    prover: &Prover,
    strategy: Strategy,
    claim: u64,
    rng: &mut Rng,
    mut record: impl FnMut(&Message),
) -> Result<(), Rejection<Check>> {
    let mut verifier = Verifier::new(prover.instance());
    let mut message = Message::Claim { value: Residue(claim) };
    loop {
        record(&message);
        verifier.hear(&message)?;
        message = match verifier.turn() {
            Some(Turn::Prover) => Message::polynomial(&prover.respond(strategy, &verifier)),
            Some(Turn::Verifier) => verifier.challenge(rng),
            None => return Ok(()),
        };
    }
}
