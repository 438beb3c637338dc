//! The verifier. It evaluates the formula once, at the very end.

use super::{Check, Instance, Message, Operator, Residue, Round};
use crate::labs::wire::{Referee, Turn};
use crate::labs::{Rejection, check};
use crate::random::Rng;

/// All of its state is public, and is all that a prover needs to know.
#[derive(Clone, Debug)]
pub struct Verifier<'a> {
    instance: &'a Instance,
    /// The rounds completed.
    done: usize,
    claim: Option<u64>,
    /// This round's g, once it has passed.
    polynomial: Option<Vec<u64>>,
    point: Vec<u64>,
}

impl<'a> Verifier<'a> {
    /// A verifier that waits for a claim.
    pub fn new(instance: &'a Instance) -> Self {
        let point = vec![0; instance.formula.variables()];
        Self { instance, done: 0, claim: None, polynomial: None, point }
    }

    /// The round being played, until the last is over.
    pub fn round(&self) -> Option<Round> {
        self.instance.rounds.get(self.done).copied()
    }

    /// The number of rounds that are over.
    pub fn done(&self) -> usize {
        self.done
    }

    /// What the prover now stands by.
    pub fn claim(&self) -> Option<u64> {
        self.claim
    }

    /// Each variable's latest challenge, or 0 before its first.
    pub fn point(&self) -> &[u64] {
        &self.point
    }

    /// Whose move it is, until the game is over.
    pub fn turn(&self) -> Option<Turn> {
        self.round().map(|_| if self.polynomial.is_some() { Turn::Verifier } else { Turn::Prover })
    }

    /// A uniform challenge.
    pub fn challenge(&self, rng: &mut Rng) -> Message {
        Message::Challenge { value: Residue(self.instance.field.random(rng)) }
    }

    /// Accepts a transcript only if it runs to the end.
    pub fn finish(&self) -> Result<(), Rejection<Check>> {
        check(self.turn().is_none(), Check::Order, || {
            format!("the transcript stops in round {}", self.done + 1)
        })
    }

    /// What the round's operator makes of g.
    pub fn apply(&self, round: Round, g: &[u64]) -> u64 {
        let field = self.instance.field;
        round.operator.apply(
            field,
            [0, 1].map(|x| field.evaluate(g, x)),
            self.point[round.variable],
        )
    }

    fn element(&self, Residue(value): Residue) -> Result<u64, Rejection<Check>> {
        let p = self.instance.field.p();
        check(value < p, Check::Range, || format!("{value} is not below p = {p}"))?;
        Ok(value)
    }

    fn admit(
        &self,
        round: Round,
        claim: u64,
        sent: &[Residue],
    ) -> Result<Vec<u64>, Rejection<Check>> {
        let most = round.degree as usize + 1;
        check((1..=most).contains(&sent.len()), Check::Degree, || {
            format!("g has {} coefficients, where 1 to {most} are allowed", sent.len())
        })?;
        let g = sent.iter().map(|&c| self.element(c)).collect::<Result<Vec<u64>, _>>()?;
        let value = self.apply(round, &g);
        check(value == claim, Check::Equation, || {
            let side = match round.operator {
                Operator::Sum => "g(0) + g(1)",
                Operator::ForAll => "g(0)·g(1)",
                Operator::Exists => "g(0) + g(1) − g(0)·g(1)",
                Operator::Linearise => "(1 − r)·g(0) + r·g(1)",
            };
            format!("{side} is {value}, but the claim is {claim}")
        })?;
        Ok(g)
    }
}

impl Referee for Verifier<'_> {
    type Message = Message;
    type Check = Check;
    const MALFORMED: Check = Check::Format;

    fn hear(&mut self, message: &Message) -> Result<(), Rejection<Check>> {
        let Instance { field, formula, .. } = self.instance;
        match (message, self.round(), self.claim, &self.polynomial) {
            (&Message::Claim { value }, _, None, _) => self.claim = Some(self.element(value)?),
            (Message::Polynomial { coefficients }, Some(round), Some(claim), None) => {
                self.polynomial = Some(self.admit(round, claim, coefficients)?);
            }
            (&Message::Challenge { value }, Some(round), _, Some(g)) => {
                let r = self.element(value)?;
                let claim = field.evaluate(g, r);
                (self.claim, self.polynomial) = (Some(claim), None);
                self.point[round.variable] = r;
                self.done += 1;
                if self.round().is_none() {
                    let value = formula.evaluate(*field, &self.point);
                    check(value == claim, Check::Final, || {
                        format!(
                            "the formula is {value} at the challenges, but the claim is {claim}"
                        )
                    })?;
                }
            }
            _ => return Err(Rejection::new(Check::Order, "the message came out of turn")),
        }
        Ok(())
    }
}
