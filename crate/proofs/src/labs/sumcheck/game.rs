//! The game: claim a wrong value and place the roots, or pick the challenges.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::cheater::{self, Lie};
use super::{
    Check, EXAMPLE, Field, Formula, Instance, Message, Prover, Residue, Round, Strategy, Verifier,
    is_prime, play,
};
use crate::labs::game::{Protocol, out_of_turn};
use crate::labs::transcript::Recording;
use crate::labs::wire::{Bytes32, Referee, Turn};
use crate::labs::{LabError, Rejection, Verdict, within};
use crate::random::Rng;

/// A plot shows every element of a field up to this size, and this many of a larger one.
const PLOTTED: u64 = 128;

/// A formula and what is claimed of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(rename = "SumcheckSetup")]
pub struct Setup {
    /// DIMACS, QDIMACS, or text such as `forall x1 exists x2 (x1 | !x2) (!x1 | x2)`.
    pub formula: String,
    /// The modulus. By default 97, or a larger prime if the formula needs one.
    pub prime: Option<Residue>,
    /// The count or truth value that the prover claims. By default the true one.
    pub claim: Option<Residue>,
    /// Without a claim, whether to make a false one: a solution more, or the other truth value.
    pub lie: bool,
    /// What the prover sends while its claim is false.
    pub strategy: Strategy,
}

impl Default for Setup {
    fn default() -> Self {
        let (formula, strategy) = (EXAMPLE.into(), Strategy::Cheater);
        Self { formula, prime: None, claim: None, lie: false, strategy }
    }
}

/// What a player can do once the claim is made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "do", rename_all = "kebab-case")]
#[ts(rename = "SumcheckMove")]
pub enum Move {
    /// The party on turn sends its message.
    Next,
    /// They go on to the end.
    Finish,
    /// The cheater redraws its next polynomial to meet the true one at these points.
    Roots {
        /// Distinct, and below p.
        roots: Vec<Residue>,
    },
    /// The prover sends the player's polynomial.
    Polynomial {
        /// From the constant term up.
        coefficients: Vec<Residue>,
    },
    /// The verifier sends the player's challenge.
    Challenge {
        /// That challenge.
        value: Residue,
    },
}

/// A round, as far as it has got. What is true is shown to the player, never to the verifier.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "SumcheckExchange")]
pub struct Exchange {
    /// The claim that it starts from.
    pub claim: Residue,
    /// What that claim should be.
    pub truth: Residue,
    /// The polynomial that was sent, or is about to be.
    pub polynomial: Vec<Residue>,
    /// Its values at 0 and 1.
    pub ends: [Residue; 2],
    /// The true polynomial.
    pub true_polynomial: Vec<Residue>,
    /// Where the cheater has made the two meet.
    pub roots: Vec<Residue>,
    /// Whether it has been sent, and has passed.
    pub sent: bool,
    /// The verifier's value for the round's variable.
    pub challenge: Option<Residue>,
}

/// The two polynomials of the latest round at one element. Heights are shares of p.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "SumcheckDot")]
pub struct Dot {
    /// The element.
    pub x: Residue,
    /// The same, as a share of p.
    pub across: f64,
    /// The height of the prover's polynomial.
    pub sent: f64,
    /// The height of the true one.
    pub truth: f64,
    /// Whether they are equal.
    pub meets: bool,
}

/// A prime that the formula allows, with the cheater's chance there.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "SumcheckRung")]
pub struct Rung {
    /// The prime.
    pub prime: Residue,
    /// 1 − Π(1 − d/p).
    pub bound: f64,
}

/// A game after some moves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "SumcheckTable")]
pub struct Table {
    /// The formula.
    pub formula: Formula,
    /// The modulus.
    pub prime: Residue,
    /// Primes from 97 to 2^61 − 1, each about twice the last.
    pub ladder: Vec<Rung>,
    /// All the rounds.
    pub rounds: Vec<Round>,
    /// The best chance of a false claim.
    pub bound: f64,
    /// Those begun. The first holds the opening claim and the true value.
    pub exchanges: Vec<Exchange>,
    /// The latest of them, drawn.
    pub plot: Vec<Dot>,
    /// Whose move it is, until the game is over.
    pub turn: Option<Turn>,
    /// After the last challenge: the claim, and the formula's value at the challenges.
    pub last_check: Option<[Residue; 2]>,
    /// The decision, once the game is over.
    pub outcome: Option<Verdict<Check>>,
}

/// Sum-check, ready to play.
pub struct Sumcheck {
    setup: Setup,
    prover: Prover,
    claim: u64,
    ladder: Vec<Rung>,
}

impl Protocol for Sumcheck {
    type Setup = Setup;
    type Move = Move;
    type Table = Table;
    type Check = Check;

    fn new(setup: Setup) -> Result<Self, LabError> {
        let formula = Formula::read(&setup.formula)?;
        let below_powers = (8..=61).filter_map(|bits| (0..1 << bits).rev().find(|&n| is_prime(n)));
        let rung = |p: u64| {
            let bound = Instance::new(formula.clone(), p).ok()?.soundness_error();
            Some(Rung { prime: Residue(p), bound })
        };
        let ladder: Vec<Rung> = std::iter::once(97).chain(below_powers).filter_map(rung).collect();
        let Residue(p) = setup.prime.unwrap_or(ladder[0].prime);
        let prover = Prover::new(&Instance::new(formula, p)?);
        let claim = match setup.claim {
            Some(Residue(claim)) => within("the claim", claim, 0..=p - 1)?,
            None if setup.lie => prover.lie(),
            None => prover.truth(),
        };
        Ok(Self { setup, prover, claim, ladder })
    }

    fn whole_game(&self) -> Vec<Move> {
        vec![Move::Finish]
    }

    fn play(&self, moves: &[(Move, Bytes32)]) -> Result<(Table, Recording), LabError> {
        let instance = self.prover.instance();
        let Instance { formula, field, rounds } = instance;
        let (verifier, exchanges, messages) = (Verifier::new(instance), Vec::new(), Vec::new());
        let mut game = Game { lab: self, verifier, exchanges, messages };
        let mut checks = game.send(&Message::Claim { value: Residue(self.claim) });
        for (chosen, key) in moves {
            if checks.is_ok() && game.verifier.turn().is_some() {
                checks = game.make(chosen, &mut key.coins())?;
            }
        }
        let Game { verifier, exchanges, messages, .. } = game;
        let (prime, turn) = (Residue(field.p()), verifier.turn().filter(|_| checks.is_ok()));
        let last_claim = verifier.claim().filter(|_| verifier.round().is_none());
        let value = formula.evaluate(*field, verifier.point());
        let table = Table {
            formula: formula.clone(),
            prime,
            ladder: self.ladder.clone(),
            rounds: rounds.clone(),
            bound: instance.soundness_error(),
            plot: exchanges.last().map_or_else(Vec::new, |latest| plot(*field, latest)),
            exchanges,
            turn,
            last_check: last_claim.map(|claim| [claim, value].map(Residue)),
            outcome: turn.is_none().then(|| checks.into()),
        };
        Ok((table, Recording::Sumcheck { formula: self.setup.formula.clone(), prime, messages }))
    }

    /// A cheater is caught at the last check or not at all, so a game counts as a single round.
    fn trial(&self, rng: &mut Rng) -> (u32, Result<(), Rejection<Check>>) {
        let outcome = play(&self.prover, self.setup.strategy, self.claim, rng, |_| ());
        (outcome.is_ok().into(), outcome)
    }

    fn predicted(&self) -> Vec<f64> {
        let chance = match self.setup.strategy {
            _ if self.claim == self.prover.truth() => 1.0,
            Strategy::Cheater => self.prover.instance().soundness_error(),
            Strategy::Honest => 0.0,
        };
        vec![1.0, chance]
    }
}

struct Game<'a> {
    lab: &'a Sumcheck,
    verifier: Verifier<'a>,
    /// Never empty once the claim is made.
    exchanges: Vec<Exchange>,
    messages: Vec<Value>,
}

type Checks = Result<(), Rejection<Check>>;

impl Game<'_> {
    fn field(&self) -> Field {
        self.lab.prover.instance().field
    }

    fn latest(&mut self) -> &mut Exchange {
        self.exchanges.last_mut().expect("the claim opens the first round")
    }

    fn make(&mut self, chosen: &Move, rng: &mut Rng) -> Result<Checks, LabError> {
        Ok(match chosen {
            Move::Next => self.next(rng),
            Move::Finish => {
                let mut checks = Ok(());
                while checks.is_ok() && self.verifier.turn().is_some() {
                    checks = self.next(rng);
                }
                checks
            }
            Move::Roots { .. } if self.verifier.turn() != Some(Turn::Prover) => {
                return Err(out_of_turn("move the roots: the polynomial is sent"));
            }
            Move::Roots { roots } => {
                let g = numbers(&self.latest().true_polynomial);
                let lie = cheater::with_roots(self.field(), &self.verifier, &g, numbers(roots))?;
                self.draft(lie);
                Ok(())
            }
            Move::Polynomial { coefficients } => {
                let checks = self.send(&Message::Polynomial { coefficients: coefficients.clone() });
                if checks.is_ok() {
                    self.draft(Lie { roots: Vec::new(), polynomial: numbers(coefficients) });
                }
                checks
            }
            &Move::Challenge { value } => self.send(&Message::Challenge { value }),
        })
    }

    fn next(&mut self, rng: &mut Rng) -> Checks {
        let message = match self.verifier.turn() {
            Some(Turn::Verifier) => self.verifier.challenge(rng),
            _ => Message::Polynomial { coefficients: self.latest().polynomial.clone() },
        };
        self.send(&message)
    }

    fn send(&mut self, message: &Message) -> Checks {
        let done = self.verifier.done();
        let checks = self.verifier.receive(message, &mut self.messages);
        match *message {
            Message::Polynomial { .. } => self.latest().sent |= checks.is_ok(),
            Message::Challenge { value } if self.verifier.done() > done => {
                self.latest().challenge = Some(value);
                self.open_round();
            }
            Message::Challenge { .. } => {}
            Message::Claim { .. } => self.open_round(),
        }
        checks
    }

    /// Works out the true polynomial of the next round, if there is one, and the prover's.
    fn open_round(&mut self) {
        let (Some(round), Some(claim)) = (self.verifier.round(), self.verifier.claim()) else {
            return;
        };
        let g = self.lab.prover.polynomial(round, self.verifier.point());
        self.exchanges.push(Exchange {
            claim: Residue(claim),
            truth: Residue(self.verifier.apply(round, &g)),
            polynomial: Vec::new(),
            ends: Default::default(),
            true_polynomial: residues(&g),
            roots: Vec::new(),
            sent: false,
            challenge: None,
        });
        let lie = self.lab.setup.strategy.bend(self.field(), &self.verifier, g);
        self.draft(lie);
    }

    fn draft(&mut self, Lie { roots, polynomial }: Lie) {
        let ends = [0, 1].map(|x| Residue(self.field().evaluate(&polynomial, x)));
        let latest = self.latest();
        (latest.roots, latest.polynomial) = (residues(&roots), residues(&polynomial));
        latest.ends = ends;
    }
}

fn numbers(residues: &[Residue]) -> Vec<u64> {
    residues.iter().map(|residue| residue.0).collect()
}

fn residues(numbers: &[u64]) -> Vec<Residue> {
    numbers.iter().copied().map(Residue).collect()
}

/// Evenly spread elements, with the roots and the challenge among them.
fn plot(field: Field, exchange: &Exchange) -> Vec<Dot> {
    let (p, marked) = (field.p(), exchange.roots.iter().chain(&exchange.challenge));
    let count = p.min(PLOTTED);
    let spread = (0..count).map(|i| (u128::from(i) * u128::from(p) / u128::from(count)) as u64);
    let mut elements: Vec<u64> = spread.chain(marked.map(|x| x.0)).collect();
    elements.sort_unstable();
    elements.dedup();
    let polynomials = [numbers(&exchange.polynomial), numbers(&exchange.true_polynomial)];
    let dot = |x: u64| {
        let [sent, truth] = polynomials.each_ref().map(|g| field.evaluate(g, x));
        let [across, height, true_height] = [x, sent, truth].map(|n| n as f64 / p as f64);
        Dot { x: Residue(x), across, sent: height, truth: true_height, meets: sent == truth }
    };
    elements.into_iter().map(dot).collect()
}
