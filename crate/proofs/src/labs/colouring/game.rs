//! The game: bluff with a painting, question a prover, or forge with a rewind button.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::exact::{self, Facts};
use super::{
    Challenger, Check, Envelopes, Message, Opened, Opening, Picker, Prover, Rules, Simulator,
    Strategy, Verifier, crack, play_round, read_graph,
};
use crate::labs::game::{MOST_ROUNDS, Protocol, out_of_turn, powers};
use crate::labs::graph::{Edge, Graph};
use crate::labs::transcript::Recording;
use crate::labs::wire::{Bytes32, Referee, Turn};
use crate::labs::{LabError, Rejection, Verdict, within};
use crate::random::Rng;

/// A graph and who plays on it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(rename = "ColouringSetup")]
pub struct Setup {
    /// A name such as `petersen`, an edge list, or DIMACS.
    pub graph: String,
    /// The prover's painting. Without one it takes the best there is.
    pub colours: Option<Vec<u8>>,
    /// What it does about bad edges.
    pub strategy: Strategy,
    /// A simulator to take the prover's place.
    pub simulator: Option<Simulator>,
    /// The most tries that the simulator makes at one round.
    pub cap: u32,
    /// How the verifier picks its edge.
    pub picker: Picker,
    /// The rules in force.
    pub rules: Rules,
    /// The length of a whole game.
    pub rounds: u32,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            graph: "k4".into(),
            colours: None,
            strategy: Strategy::Bluff,
            simulator: None,
            cap: 2_000,
            picker: Picker::Honest,
            rules: Rules::default(),
            rounds: 20,
        }
    }
}

/// What a player can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "do", rename_all = "kebab-case")]
#[ts(rename = "ColouringMove")]
pub enum Move {
    /// The party on turn sends its message.
    Next,
    /// They go on until this many more rounds are over.
    Rounds {
        /// How many.
        count: u32,
    },
    /// The verifier asks for a pair of the player's choice.
    Ask {
        /// The prover refuses unless it is an edge.
        edge: Edge,
    },
    /// A forger seals envelopes that answer one edge.
    Bet {
        /// That edge.
        edge: Edge,
    },
    /// A forger puts the verifier back to the start of the round, with the coins it had then.
    Rewind,
}

/// The latest envelopes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "ColouringEnvelopes")]
pub struct Laid {
    /// One a vertex, or none before the first are sealed.
    pub hashes: Vec<Bytes32>,
    /// The edge that was asked for.
    pub edge: Option<Edge>,
    /// What its ends showed.
    pub openings: Option<[Opening; 2]>,
}

impl Laid {
    /// Follows a message.
    pub(super) fn see(&mut self, message: &Message) {
        match message {
            Message::Commit { commitments } => {
                *self = Self { hashes: commitments.clone(), ..Self::default() };
            }
            Message::Challenge { edge } => self.edge = Some(*edge),
            Message::Open { openings } => self.openings = Some(*openings),
        }
    }
}

/// A game after some moves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "ColouringTable")]
pub struct Table {
    /// The graph.
    pub graph: Graph,
    /// What search and closed forms say of it.
    pub facts: Facts,
    /// The prover's painting.
    pub colours: Vec<u8>,
    /// The edges on which that painting is caught.
    pub bad_edges: Vec<Edge>,
    /// Whose move it is, unless the game is lost.
    pub turn: Option<Turn>,
    /// The rounds survived.
    pub passed: u32,
    /// The decision, whenever no round is half played.
    pub outcome: Option<Verdict<Check>>,
    /// The chance that this prover gets this far.
    pub chance: f64,
    /// The most that any painting with a bad edge could have: (1 − 1/E)^passed.
    pub bound: f64,
    /// The latest envelopes.
    pub laid: Laid,
    /// The edge that a forger has bet on in this round.
    pub bet: Option<Edge>,
    /// Every pair opened.
    pub opened: Vec<Opened>,
    /// How often each ordered pair of the three colours was opened.
    pub pairs: [[u32; 3]; 3],
    /// The last colour that the verifier saw at each vertex, in an opening or by three hashes.
    pub notebook: Vec<Option<u8>>,
    /// Whether a missing rule has let the verifier note the whole painting.
    pub stolen: bool,
    /// How often the verifier was rewound.
    pub rewinds: u32,
    /// The simulator's mean number of tries a round, in theory.
    pub expected_tries: Option<f64>,
}

/// Three-colouring, ready to play.
pub struct Colouring {
    setup: Setup,
    graph: Graph,
    facts: Facts,
    prover: Prover,
}

impl Colouring {
    /// This round's envelopes, with the rewinds that they cost.
    fn seal(
        &self,
        round: u32,
        challenger: &mut Option<Challenger>,
        rng: &mut Rng,
    ) -> Result<(Envelopes, u32), Rejection<Check>> {
        let Setup { simulator, cap, picker, rules, .. } = self.setup;
        let Some(simulator) = simulator else { return Ok((self.prover.seal(round, rng), 0)) };
        let challenger = challenger.get_or_insert_with(|| Challenger::new(picker, rng));
        let forgery = simulator.forge(&self.graph, challenger, round, rules, cap, rng);
        forgery.map(|forgery| (forgery.envelopes, forgery.tries - 1)).ok_or_else(|| {
            Rejection::new(Check::Cap, format!("the simulator gave up at its cap of {cap} tries"))
        })
    }

    fn chance_a_round(&self) -> f64 {
        let Some(simulator) = self.setup.simulator else {
            let bad = self.prover.bad_edges(&self.graph).len();
            return exact::survival(bad, self.graph.edges().len(), 1);
        };
        let miss = 1.0 - 1.0 / simulator.expected_tries(&self.graph);
        1.0 - libm::pow(miss, self.setup.cap.into())
    }
}

impl Protocol for Colouring {
    type Setup = Setup;
    type Move = Move;
    type Table = Table;
    type Check = Check;

    fn new(setup: Setup) -> Result<Self, LabError> {
        within("the number of rounds", setup.rounds, 1..=MOST_ROUNDS)?;
        within("the simulator's cap", setup.cap, 1..=100_000)?;
        let graph = read_graph(&setup.graph)?;
        let facts = Facts::of(&graph);
        let colours = setup.colours.clone().unwrap_or_else(|| facts.best.clone());
        let prover = Prover::new(&graph, colours, setup.strategy, setup.rules)?;
        Ok(Self { setup, graph, facts, prover })
    }

    fn whole_game(&self) -> Vec<Move> {
        vec![Move::Rounds { count: self.setup.rounds }]
    }

    fn play(&self, moves: &[(Move, Bytes32)]) -> Result<(Table, Recording), LabError> {
        let mut game = Game {
            lab: self,
            verifier: Verifier::new(&self.graph, self.setup.rules),
            challenger: None,
            envelopes: None,
            bet: None,
            laid: Laid::default(),
            notebook: vec![None; self.graph.vertices() as usize],
            messages: Vec::new(),
            rejection: None,
            rewinds: 0,
        };
        for &(chosen, key) in moves {
            game.make(chosen, &mut key.coins())?;
        }
        let Setup { graph, rules, .. } = self.setup.clone();
        Ok((game.table(), Recording::Colouring { graph, rules, messages: game.messages }))
    }

    fn trial(&self, rng: &mut Rng) -> (u32, Result<(), Rejection<Check>>) {
        let mut verifier = Verifier::new(&self.graph, self.setup.rules);
        let mut challenger = Some(Challenger::new(self.setup.picker, rng));
        let outcome = (0..self.setup.rounds).try_for_each(|round| {
            let (envelopes, _) = self.seal(round, &mut challenger, rng)?;
            let challenger = challenger.as_mut().expect("made above");
            play_round(&envelopes, challenger, &mut verifier, |_| ())
        });
        (verifier.round(), outcome)
    }

    fn predicted(&self) -> Vec<f64> {
        powers(self.chance_a_round(), self.setup.rounds)
    }
}

struct Game<'a> {
    lab: &'a Colouring,
    verifier: Verifier<'a>,
    /// The verifier's coins for this round. They are tossed at first need and outlast a rewind.
    challenger: Option<Challenger>,
    envelopes: Option<Envelopes>,
    bet: Option<Edge>,
    laid: Laid,
    notebook: Vec<Option<u8>>,
    messages: Vec<Value>,
    rejection: Option<Rejection<Check>>,
    rewinds: u32,
}

impl Game<'_> {
    fn make(&mut self, chosen: Move, rng: &mut Rng) -> Result<(), LabError> {
        let (Colouring { graph, setup, .. }, round) = (self.lab, self.verifier.round());
        let checks = match chosen {
            Move::Rewind if self.envelopes.is_none() && self.rejection.is_none() => {
                return Err(out_of_turn("rewind: the round has not begun"));
            }
            Move::Rewind => {
                self.verifier.rewind();
                self.messages.truncate(3 * round as usize);
                (self.envelopes, self.bet, self.laid) = (None, None, Laid::default());
                self.rewinds += 1;
                Ok(())
            }
            _ if self.rejection.is_some() => return Ok(()),
            Move::Next => self.next(rng),
            Move::Rounds { count } => {
                let last = round.saturating_add(count);
                within("the number of rounds", last, 1..=MOST_ROUNDS)?;
                let mut checks = Ok(());
                while checks.is_ok() && self.verifier.round() < last {
                    checks = self.next(rng);
                }
                checks
            }
            Move::Ask { edge } => self.send(&Message::Challenge { edge }),
            Move::Bet { .. } if self.envelopes.is_some() => {
                return Err(out_of_turn("bet: the envelopes are sealed"));
            }
            Move::Bet { edge } if !graph.has(edge) => {
                return Err(LabError::invalid("a forger can bet only on an edge"));
            }
            Move::Bet { edge } => {
                self.lay(Simulator::bet_on(graph, edge, round, setup.rules, rng), Some(edge))
            }
        };
        self.rejection = checks.err();
        Ok(())
    }

    fn next(&mut self, rng: &mut Rng) -> Result<(), Rejection<Check>> {
        let Colouring { graph, setup, .. } = self.lab;
        match (&self.envelopes, self.verifier.edge()) {
            (None, _) => {
                let round = self.verifier.round();
                let (envelopes, rewinds) = self.lab.seal(round, &mut self.challenger, rng)?;
                self.rewinds += rewinds;
                self.lay(envelopes, None)
            }
            (Some(envelopes), None) => {
                let coins =
                    self.challenger.get_or_insert_with(|| Challenger::new(setup.picker, rng));
                let edge = coins.clone().pick(graph, envelopes.commitments());
                self.send(&Message::Challenge { edge })
            }
            (Some(envelopes), Some(edge)) => {
                let opening = envelopes.open(graph, edge)?;
                let checks = self.send(&opening);
                for (end, opening) in edge.into_iter().zip(self.laid.openings.into_iter().flatten())
                {
                    self.notebook[end as usize] = Some(opening.colour);
                }
                checks?;
                (self.envelopes, self.challenger) = (None, None);
                Ok(())
            }
        }
    }

    fn lay(&mut self, envelopes: Envelopes, bet: Option<Edge>) -> Result<(), Rejection<Check>> {
        let (commitments, round) = (envelopes.commitments().to_vec(), self.verifier.round());
        for ((noted, &hash), vertex) in self.notebook.iter_mut().zip(&commitments).zip(0..) {
            *noted = crack(round, vertex, hash).or(*noted);
        }
        (self.envelopes, self.bet) = (Some(envelopes), bet);
        self.send(&Message::Commit { commitments })
    }

    fn send(&mut self, message: &Message) -> Result<(), Rejection<Check>> {
        self.laid.see(message);
        self.verifier.receive(message, &mut self.messages)
    }

    fn table(&self) -> Table {
        let Colouring { setup, graph, facts, prover } = self.lab;
        let (passed, opened) = (self.verifier.round(), self.verifier.opened());
        let count =
            |pair: [u8; 2]| opened.iter().filter(|seen| seen.colours == pair).count() as u32;
        let noted = |&end: &u32| self.notebook[end as usize].is_some();
        let leaks = !(setup.rules.renaming && setup.rules.nonces) && self.rewinds == 0;
        Table {
            graph: graph.clone(),
            facts: facts.clone(),
            colours: prover.colours().to_vec(),
            bad_edges: prover.bad_edges(graph),
            turn: self.rejection.is_none().then(|| self.verifier.turn()),
            passed,
            outcome: match &self.rejection {
                Some(rejection) => Some(Verdict::Reject(rejection.clone())),
                None => self.verifier.finish().ok().map(|()| Verdict::Accept),
            },
            chance: libm::pow(self.lab.chance_a_round(), passed.into()),
            bound: exact::survival(1, graph.edges().len(), passed),
            laid: self.laid.clone(),
            bet: self.bet,
            opened: opened.to_vec(),
            pairs: [0, 1, 2].map(|a| [0, 1, 2].map(|b| count([a, b]))),
            notebook: self.notebook.clone(),
            stolen: leaks && graph.edges().iter().flatten().all(noted),
            rewinds: self.rewinds,
            expected_tries: setup.simulator.map(|simulator| simulator.expected_tries(graph)),
        }
    }
}
