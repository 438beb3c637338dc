//! What passes between the two parties of an interactive proof, and how a transcript is judged.

use std::fmt;

use rand::{RngExt, SeedableRng};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::Rejection;
use crate::random::Rng;

/// A hash, a nonce or a key. It travels as 64 hexadecimal digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(try_from = "String", into = "String")]
#[ts(type = "string")]
pub struct Bytes32(pub [u8; 32]);

impl Bytes32 {
    /// Fresh uniform bytes.
    pub fn random(rng: &mut Rng) -> Self {
        Self(rng.random())
    }

    /// The coins of a party whose private key this is. Keeping the key is keeping its whole state.
    pub fn coins(self) -> Rng {
        Rng::from_seed(self.0)
    }
}

impl fmt::Display for Bytes32 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .as_chunks()
            .0
            .iter()
            .try_for_each(|&half| write!(f, "{:032x}", u128::from_be_bytes(half)))
    }
}

impl From<Bytes32> for String {
    fn from(bytes: Bytes32) -> Self {
        bytes.to_string()
    }
}

impl TryFrom<String> for Bytes32 {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let digits: Option<Vec<u32>> = text.chars().map(|c| c.to_digit(16)).collect();
        let digits =
            digits.filter(|digits| digits.len() == 64).ok_or("expected 64 hexadecimal digits")?;
        Ok(Self(std::array::from_fn(|i| (digits[2 * i] * 16 + digits[2 * i + 1]) as u8)))
    }
}

/// Whose move it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "LabTurn")]
pub enum Turn {
    /// The party that makes the claim.
    Prover,
    /// The party that doubts it.
    Verifier,
}

/// The public checks of a protocol, as a state machine. It hears both sides' messages and holds no
/// secret, so the same code judges a live game, a batch of trials and a saved transcript.
pub trait Referee {
    /// Any message of either party.
    type Message: Serialize + DeserializeOwned;
    /// The protocol's checks.
    type Check;
    /// The check failed by something that is no message at all.
    const MALFORMED: Self::Check;

    /// Checks the next message. After a rejection the game is over.
    fn hear(&mut self, message: &Self::Message) -> Result<(), Rejection<Self::Check>>;

    /// Checks serialised messages in order, up to the first that fails.
    fn replay(&mut self, transcript: &[Value]) -> Result<(), Rejection<Self::Check>> {
        transcript.iter().try_for_each(|value| {
            let message = Self::Message::deserialize(value).map_err(|error| {
                Rejection::new(Self::MALFORMED, format!("the message is malformed: {error}"))
            })?;
            self.hear(&message)
        })
    }

    /// Writes a message into the transcript, and checks what was written.
    fn receive(
        &mut self,
        message: &Self::Message,
        transcript: &mut Vec<Value>,
    ) -> Result<(), Rejection<Self::Check>> {
        transcript.push(serialise(message));
        self.replay(&transcript[transcript.len() - 1..])
    }
}

/// A message as it travels.
pub fn serialise(message: &impl Serialize) -> Value {
    serde_json::to_value(message).expect("messages are plain data")
}

/// The name under which a check or an operator travels.
pub fn name_of(variant: &impl Serialize) -> String {
    serialise(variant).as_str().unwrap_or_default().to_owned()
}

/// Damages transcripts for the protocols' property tests.
#[cfg(test)]
pub(super) mod damage {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::{Value, json};

    /// Quick, and the same on every run.
    pub fn config() -> Config {
        Config {
            cases: 2_000,
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..Config::default()
        }
    }

    /// One change to one place in a transcript.
    #[derive(Clone, Debug)]
    pub enum Edit {
        Replace(Value),
        Remove,
        Repeat,
    }

    /// A place and a change.
    pub fn edits() -> impl Strategy<Value = (prop::sample::Index, Edit)> {
        let junk = prop_oneof![
            (0..20u64).prop_map(Value::from),
            any::<i64>().prop_map(Value::from),
            any::<u64>().prop_map(|n| Value::from(n.to_string())),
            "[0-9a-fé-]{0,66}".prop_map(Value::from),
            "[0-9a-f]{64}".prop_map(Value::from),
            prop::sample::select(vec![
                json!(null),
                json!(true),
                json!(0.5),
                json!([]),
                json!({}),
                json!([[]]),
                json!(u32::MAX),
            ]),
        ];
        let edit = prop_oneof![
            3 => junk.prop_map(Edit::Replace),
            1 => Just(Edit::Remove),
            1 => Just(Edit::Repeat),
        ];
        (any::<prop::sample::Index>(), edit)
    }

    fn places(value: &Value, path: String, found: &mut Vec<(String, String)>) {
        let children: Vec<(String, &Value)> = match value {
            Value::Array(items) => (0..).map(|i: u32| i.to_string()).zip(items).collect(),
            Value::Object(fields) => fields.iter().map(|(k, v)| (k.clone(), v)).collect(),
            _ => Vec::new(),
        };
        for (key, child) in children {
            places(child, format!("{path}/{key}"), found);
            found.push((path.clone(), key));
        }
    }

    /// The transcript after the edit, and the JSON pointer of the place edited.
    pub fn apply(
        transcript: &[Value],
        (place, edit): (prop::sample::Index, Edit),
    ) -> (Vec<Value>, String) {
        let mut root = Value::from(transcript);
        let mut found = Vec::new();
        places(&root, String::new(), &mut found);
        let (parent, key) = place.get(&found);
        match (root.pointer_mut(parent).unwrap(), edit) {
            (Value::Array(items), edit) => {
                let i: usize = key.parse().unwrap();
                match edit {
                    Edit::Replace(junk) => items[i] = junk,
                    Edit::Remove => drop(items.remove(i)),
                    Edit::Repeat => items.insert(i, items[i].clone()),
                }
            }
            (Value::Object(fields), Edit::Replace(junk)) => fields[key] = junk,
            (Value::Object(fields), _) => drop(fields.remove(key)),
            _ => unreachable!("a parent is an array or an object"),
        }
        (root.as_array().unwrap().clone(), format!("{parent}/{key}"))
    }
}
