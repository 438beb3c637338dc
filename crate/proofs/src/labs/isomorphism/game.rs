//! The game: name the shuffled graph, set the question, or spy with a third graph.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{
    Answer, Check, Demand, Instance, MOST_VERTICES, Matrix, Message, Round, SavedRound, Secret,
    Strategy, Verifier,
};
use crate::labs::game::{Protocol, out_of_turn, powers};
use crate::labs::graph::Graph;
use crate::labs::transcript::Recording;
use crate::labs::wire::{Bytes32, Referee, Turn};
use crate::labs::{LabError, Rejection, Verdict, within};
use crate::random::Rng;

/// After this many rounds a lucky guesser's chance is 2^-200.
const MOST_ROUNDS: u32 = 200;

/// Two graphs and who plays on them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(rename = "IsomorphismSetup")]
pub struct Setup {
    /// G0: a name such as `prism`, an edge list, or DIMACS.
    pub first: String,
    /// G1.
    pub second: String,
    /// How the prover answers.
    pub strategy: Strategy,
    /// A third graph, about which a dishonest verifier asks.
    pub spy: Option<String>,
    /// The pairs that the repair asks for. With 0 there is no repair.
    pub pairs: u32,
    /// The demand for which the spy prepares each pair. It tosses coins for the rest.
    pub bets: Vec<Demand>,
    /// The length of a whole game. A spy needs one round only.
    pub rounds: u32,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            first: "hexagon".into(),
            second: "triangles".into(),
            strategy: Strategy::Search,
            spy: None,
            pairs: 0,
            bets: Vec::new(),
            rounds: 10,
        }
    }
}

/// What a player can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "do", rename_all = "kebab-case")]
#[ts(rename = "IsomorphismMove")]
pub enum Move {
    /// The party on turn sends its message.
    Next,
    /// They go on until this many more rounds are over.
    Rounds {
        /// How many.
        count: u32,
    },
    /// The verifier shuffles a graph of the player's choice.
    Ask {
        /// Whether it is G1.
        second: bool,
    },
    /// The prover gives the player's answer.
    Answer {
        /// That answer.
        answer: Answer,
    },
}

/// The latest round, as far as it has got.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "IsomorphismExchange")]
pub struct Exchange {
    /// The graph to be named.
    pub question: Option<Matrix>,
    /// The repair's pairs.
    pub pairs: Vec<[Matrix; 2]>,
    /// The prover's demand on each.
    pub demands: Vec<Demand>,
    /// Whether the verifier met it.
    pub met: Vec<bool>,
    /// The prover's answer.
    pub answer: Option<Answer>,
    /// Once that is given, the verifier's coins. A simulator answers by repeating them; a spy has none.
    pub secret: Option<Secret>,
}

/// A game after some moves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "IsomorphismTable")]
pub struct Table {
    /// G0 and G1.
    pub graphs: [Graph; 2],
    /// Their matrices.
    pub matrices: [Matrix; 2],
    /// How many labelled copies each has.
    pub copies: [u32; 2],
    /// Whether the claim "they differ" is false.
    pub isomorphic: bool,
    /// The spy's graph.
    pub spy: Option<Graph>,
    /// Whose move it is, unless the game is lost.
    pub turn: Option<Turn>,
    /// The rounds survived.
    pub passed: u32,
    /// The chance of getting this far by luck: 2^-passed, or 2^-pairs a round for a spy.
    pub bound: f64,
    /// The decision, whenever no round is half played.
    pub outcome: Option<Verdict<Check>>,
    /// The latest round.
    pub exchange: Exchange,
}

/// Graph non-isomorphism, ready to play.
pub struct NonIsomorphism {
    setup: Setup,
    graphs: [Graph; 2],
    instance: Instance,
    spy: Option<(Graph, Matrix)>,
}

impl NonIsomorphism {
    fn verifier(&self, rng: &mut Rng) -> Verifier {
        match self.spy {
            Some((_, question)) => Verifier::spy(&self.instance, question, &self.setup.bets, rng),
            None => Verifier::honest(&self.instance, rng),
        }
    }

    fn rounds(&self) -> u32 {
        if self.spy.is_some() { 1 } else { self.setup.rounds }
    }

    /// The coins that a bluffer must guess in one round.
    fn coins_a_round(&self) -> u32 {
        if self.spy.is_some() { self.setup.pairs } else { 1 }
    }
}

impl Protocol for NonIsomorphism {
    type Setup = Setup;
    type Move = Move;
    type Table = Table;
    type Check = Check;

    fn new(setup: Setup) -> Result<Self, LabError> {
        within("the number of rounds", setup.rounds, 1..=MOST_ROUNDS)?;
        let read = |text: &str| Graph::read(text, MOST_VERTICES);
        let graphs = [read(&setup.first)?, read(&setup.second)?];
        let instance = Instance::new(&graphs[0], &graphs[1], setup.pairs)?;
        let spy = match setup.spy.as_deref().map(read).transpose()? {
            Some(graph) => Some((graph.clone(), instance.matrix(&graph)?)),
            None => None,
        };
        Ok(Self { setup, graphs, instance, spy })
    }

    fn whole_game(&self) -> Vec<Move> {
        vec![Move::Rounds { count: self.rounds() }]
    }

    fn play(&self, moves: &[(Move, Bytes32)]) -> Result<(Table, Recording), LabError> {
        let mut game = Game {
            lab: self,
            current: None,
            exchange: Exchange::default(),
            messages: Vec::new(),
            saved: Vec::new(),
            passed: 0,
            rejection: None,
        };
        for &(chosen, key) in moves {
            if game.rejection.is_none() {
                game.rejection = game.make(chosen, &mut key.coins())?.err();
            }
        }
        let turn = game.current.as_ref().and_then(|(round, _)| round.turn());
        let between_rounds = game.current.is_none() && game.passed > 0;
        let table = Table {
            graphs: self.graphs.clone(),
            matrices: self.instance.graphs,
            copies: self.instance.graphs.map(|graph| graph.copies().len() as u32),
            isomorphic: self.instance.isomorphic(),
            spy: self.spy.as_ref().map(|(graph, _)| graph.clone()),
            turn: game.rejection.is_none().then_some(turn.unwrap_or(Turn::Verifier)),
            passed: game.passed,
            bound: libm::pow(0.5, (game.passed * self.coins_a_round()).into()),
            outcome: game
                .rejection
                .map(Verdict::Reject)
                .or(between_rounds.then_some(Verdict::Accept)),
            exchange: game.exchange,
        };
        let mut rounds = game.saved;
        if !game.messages.is_empty() {
            rounds.push(SavedRound { messages: game.messages, secret: None });
        }
        let Setup { first, second, pairs, .. } = self.setup.clone();
        Ok((table, Recording::Isomorphism { graphs: [first, second], pairs, rounds }))
    }

    fn trial(&self, rng: &mut Rng) -> (u32, Result<(), Rejection<Check>>) {
        let mut passed = 0;
        let outcome = (0..self.rounds()).try_for_each(|_| {
            let verifier = self.verifier(rng);
            Round::new(&self.instance).play(self.setup.strategy, &verifier, rng, |_| ())?;
            passed += 1;
            Ok(())
        });
        (passed, outcome)
    }

    fn predicted(&self) -> Vec<f64> {
        let chance = match self.spy {
            Some(_) => libm::pow(0.5, self.setup.pairs.into()),
            None => self.setup.strategy.chance(&self.instance),
        };
        powers(chance, self.rounds())
    }
}

struct Game<'a> {
    lab: &'a NonIsomorphism,
    /// The round being played, and its verifier.
    current: Option<(Round<'a>, Verifier)>,
    exchange: Exchange,
    /// Those of the current round.
    messages: Vec<Value>,
    saved: Vec<SavedRound>,
    passed: u32,
    rejection: Option<Rejection<Check>>,
}

type Checks = Result<(), Rejection<Check>>;

impl Game<'_> {
    fn make(&mut self, chosen: Move, rng: &mut Rng) -> Result<Checks, LabError> {
        let lab = self.lab;
        Ok(match (chosen, &self.current) {
            (Move::Next, _) => self.send(None, rng),
            (Move::Rounds { count }, _) => {
                let last = self.passed.saturating_add(count);
                within("the number of rounds", last, 1..=MOST_ROUNDS)?;
                let mut checks = Ok(());
                while checks.is_ok() && self.passed < last {
                    checks = self.send(None, rng);
                }
                checks
            }
            (Move::Ask { second }, None) => {
                let verifier = Verifier::choosing(&lab.instance, second, rng);
                self.current = Some((Round::new(&lab.instance), verifier));
                self.send(None, rng)
            }
            (Move::Answer { answer }, Some(_)) => self.send(Some(Message::Answer { answer }), rng),
            (Move::Ask { .. }, Some(_)) => return Err(out_of_turn("ask: a question is open")),
            (Move::Answer { .. }, None) => return Err(out_of_turn("answer: nothing was asked")),
        })
    }

    /// Sends the player's message, or else that of the party on turn.
    fn send(&mut self, message: Option<Message>, rng: &mut Rng) -> Checks {
        let lab = self.lab;
        let (round, verifier) =
            self.current.get_or_insert_with(|| (Round::new(&lab.instance), lab.verifier(rng)));
        let message = message.or_else(|| round.next(lab.setup.strategy, verifier, rng));
        let message = message.expect("a round is put away with its answer");
        if let Message::Replies { replies } = &message {
            self.exchange.met = round.met(replies);
        }
        round.receive(&message, &mut self.messages)?;
        match message {
            Message::Question { matrix, pairs } => {
                self.exchange = Exchange { question: Some(matrix), pairs, ..Exchange::default() };
            }
            Message::Demands { demands } => self.exchange.demands = demands,
            Message::Replies { .. } => {}
            Message::Answer { answer } => {
                let (secret, checks) = (verifier.secret().cloned(), verifier.judge(answer));
                (self.exchange.answer, self.exchange.secret) = (Some(answer), secret.clone());
                self.saved
                    .push(SavedRound { messages: std::mem::take(&mut self.messages), secret });
                self.current = None;
                checks?;
                self.passed += 1;
            }
        }
        Ok(())
    }
}
