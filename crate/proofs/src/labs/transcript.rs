//! Saved transcripts, and their judgement by the referees of the live games.
//!
//! A transcript that passes shows that its messages fit together. It does not show that the claim
//! is true: whoever wrote it down may have known the challenges in advance.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::colouring::{self, Rules, bid};
use super::sumcheck::{self, Residue};
use super::wire::{Bytes32, Referee, name_of};
use super::{LabError, Rejection, Verdict, isomorphism, text};

const VERSION: u32 = 1;

/// An instance and the messages that were sent about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "lab", rename_all = "kebab-case")]
pub enum Recording {
    /// Three-colouring.
    Colouring {
        /// As the user gave it.
        graph: String,
        /// The rules that it was played by. It is judged by all three, whatever this says.
        rules: Rules,
        /// In the order sent.
        messages: Vec<Value>,
    },
    /// Three-colouring of the graph that compares a sealed bid with a price.
    Bid {
        /// The width of the bid.
        bits: u32,
        /// The number to beat.
        price: u32,
        /// The hash of the seal that was handed in.
        seal: Bytes32,
        /// In the order sent.
        messages: Vec<Value>,
    },
    /// Graph non-isomorphism.
    Isomorphism {
        /// G0 and G1, as the user gave them.
        graphs: [String; 2],
        /// The pairs that the repair asks for.
        pairs: u32,
        /// In the order played.
        rounds: Vec<isomorphism::SavedRound>,
    },
    /// Sum-check, with or without quantifiers.
    Sumcheck {
        /// As the user gave it.
        formula: String,
        /// The modulus.
        prime: Residue,
        /// In the order sent.
        messages: Vec<Value>,
    },
}

#[derive(Serialize)]
struct Saved<'a> {
    version: u32,
    /// Present when the coins came from a seed, and so were no secret.
    seed: Option<u64>,
    #[serde(flatten)]
    recording: &'a Recording,
}

impl Recording {
    /// The text of a transcript file.
    pub fn save(&self, seed: Option<u64>) -> String {
        let saved = Saved { version: VERSION, seed, recording: self };
        serde_json::to_string(&saved).expect("a transcript is plain data") + "\n"
    }

    /// Reads the text of a transcript file.
    pub fn read(text: &str) -> Result<Self, LabError> {
        let unreadable = |error| LabError::invalid(format!("this is not a transcript: {error}"));
        let file: Value = serde_json::from_str(text::bounded(text)?).map_err(unreadable)?;
        let recording = Self::deserialize(&file).map_err(unreadable);
        match &file["version"] {
            version if *version == VERSION => recording,
            Value::Null => Err(LabError::invalid("this is not a transcript: it has no version")),
            version => Err(LabError::invalid(format!(
                "the transcript has version {version}, and only {VERSION} can be read"
            ))),
        }
    }

    /// Runs every check of the live game on the messages.
    pub fn judge(&self) -> Result<Judgement, LabError> {
        Ok(match self {
            Self::Colouring { graph, messages, .. } => {
                let graph = colouring::read_graph(graph)?;
                let mut verifier = colouring::Verifier::new(&graph, Rules::default());
                let checks = verifier.replay(messages).and_then(|()| verifier.finish());
                Judgement::new("colouring", verifier.round(), checks)
            }
            Self::Bid { bits, price, seal, messages } => {
                let (passed, checks) = bid::Comparison::new(*bits, *price)?.judge(*seal, messages);
                Judgement::new("bid", passed, checks)
            }
            Self::Isomorphism { graphs: [first, second], pairs, rounds } => {
                let instance = isomorphism::Instance::read(first, second, *pairs)?;
                let (passed, checks) = instance.judge(rounds);
                Judgement::new("isomorphism", passed, checks)
            }
            Self::Sumcheck { formula, prime, messages } => {
                let instance = sumcheck::Instance::new(sumcheck::Formula::read(formula)?, prime.0)?;
                let mut verifier = sumcheck::Verifier::new(&instance);
                let checks = verifier.replay(messages).and_then(|()| verifier.finish());
                Judgement::new("sumcheck", verifier.done() as u32, checks)
            }
        })
    }
}

/// What the verifier makes of a transcript.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "TranscriptJudgement")]
pub struct Judgement {
    /// The protocol that it records.
    pub lab: String,
    /// The rounds that were played to their end.
    pub rounds: u32,
    /// Whether the messages pass.
    pub outcome: Verdict<String>,
}

impl Judgement {
    fn new(lab: &str, rounds: u32, checks: Result<(), Rejection<impl Serialize>>) -> Self {
        let named =
            checks.map_err(|Rejection { check, reason }| Rejection::new(name_of(&check), reason));
        Self { lab: lab.into(), rounds, outcome: named.into() }
    }
}
