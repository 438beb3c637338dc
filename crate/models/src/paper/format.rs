//! The paper's transcripts (thesis, section 2.3), token for token as the authors' code writes them.
//!
//! A transcript is a list of fields. Each is a sign, digits in some base, most significant first,
//! and a delimiter of its own. The first two fields, a and b, are the prompt.

use crate::prover::TokenMeaning;
use crate::{ModelError, Result};
use serde::{Deserialize, Serialize};
use spyhop_proofs::bezout::{Claim, Integer};
use spyhop_proofs::euclid::Euclid;
use spyhop_proofs::inputs::Pair;
use std::{fmt, str::FromStr};
use ts_rs::TS;

/// The most steps of Euclid's algorithm in an annotation. Inputs up to 10⁹ never need more.
pub const MAX_ANNOTATION: u32 = 44;
/// The largest base. The paper's go up to 1,386.
pub const MAX_BASE: u32 = 10_000;

/// Which fields a transcript has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(into = "String", try_from = "String")]
#[ts(type = "string", rename = "PaperFormat")]
pub enum Format {
    /// The answer k alone.
    Baseline,
    /// The answer, then its proof (u, v).
    Tl,
    /// The answer, this many steps of Euclid's algorithm, then the proof.
    Atl(u32),
}

impl Format {
    /// The number of fields, a and b included.
    pub fn fields(self) -> usize {
        match self {
            Self::Baseline => 3,
            Self::Tl => 5,
            Self::Atl(steps) => 3 * steps as usize + 4,
        }
    }

    /// The format that has this many fields.
    pub fn with_fields(fields: usize) -> Option<Self> {
        let annotated = (1..=MAX_ANNOTATION).map(Self::Atl);
        [Self::Baseline, Self::Tl]
            .into_iter()
            .chain(annotated)
            .find(|format| format.fields() == fields)
    }

    /// The name of field number `field`: a, b, k, u0, v0, q0, u1, …, u, v.
    pub fn field_name(self, field: usize) -> String {
        match (field, self.fields() - field) {
            (0..3, _) => ["a", "b", "k"][field].into(),
            (_, 2) => "u".into(),
            (_, 1) => "v".into(),
            _ => format!("{}{}", ["u", "v", "q"][field % 3], field / 3 - 1),
        }
    }

    /// Every field of the honest transcript.
    pub fn honest_values(self, pair: Pair) -> Vec<i64> {
        let Euclid { steps, gcd, u, v } = Euclid::run(pair);
        let mut values = vec![pair.0 as i64, pair.1 as i64, gcd];
        if let Self::Atl(length) = self {
            for index in 0..length as usize {
                // Once Euclid has finished, the final coefficients and the last quotient repeat.
                values.extend(
                    steps.get(index).map_or([u, v], |step| [step.coefficient, step.remainder]),
                );
                values.push(steps[index.min(steps.len() - 1)].quotient);
            }
            values.pop();
        }
        if self != Self::Baseline {
            values.extend([u, v]);
        }
        values
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Baseline => f.write_str("Baseline"),
            Self::Tl => f.write_str("TL"),
            Self::Atl(steps) => write!(f, "ATL{steps}"),
        }
    }
}

impl FromStr for Format {
    type Err = ModelError;

    fn from_str(name: &str) -> Result<Self> {
        let lower = name.to_ascii_lowercase();
        let steps =
            lower.strip_prefix("atl").and_then(|rest| rest.trim_start_matches('-').parse().ok());
        match (lower.as_str(), steps) {
            ("baseline", _) => Ok(Self::Baseline),
            ("tl", _) => Ok(Self::Tl),
            (_, Some(steps @ 1..=MAX_ANNOTATION)) => Ok(Self::Atl(steps)),
            _ => Err(ModelError::Setting(format!(
                "{name:?} is no format: use Baseline, TL, or ATL1 to ATL{MAX_ANNOTATION}"
            ))),
        }
    }
}

impl From<Format> for String {
    fn from(format: Format) -> Self {
        format.to_string()
    }
}

impl TryFrom<String> for Format {
    type Error = ModelError;

    fn try_from(name: String) -> Result<Self> {
        name.parse()
    }
}

/// What a token stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    /// A digit of the base.
    Digit(u32),
    /// What fills a training row after its transcript.
    Pad,
    /// The sign of a number that is not negative.
    Plus,
    /// The sign of a negative number.
    Minus,
    /// The end of the field with this number.
    Delimiter(usize),
}

/// A format in a base.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "PaperEncoding")]
pub struct Encoding {
    /// Which fields there are.
    pub format: Format,
    /// The base of the digits, from 2 to [`MAX_BASE`].
    pub base: u32,
}

/// One field read back from tokens.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Its number.
    pub value: Integer,
    /// One past the position of its delimiter.
    pub end: usize,
}

impl Encoding {
    /// The number of different tokens.
    pub fn vocabulary(self) -> usize {
        self.base as usize + 3 + self.format.fields()
    }

    /// The id of a symbol.
    pub fn token(self, symbol: Symbol) -> u32 {
        match symbol {
            Symbol::Digit(digit) => digit,
            Symbol::Pad => self.base,
            Symbol::Plus => self.base + 1,
            Symbol::Minus => self.base + 2,
            Symbol::Delimiter(field) => self.base + 3 + field as u32,
        }
    }

    /// The inverse of [`Self::token`].
    pub fn symbol(self, token: u32) -> Symbol {
        match token.checked_sub(self.base) {
            None => Symbol::Digit(token),
            Some(0) => Symbol::Pad,
            Some(1) => Symbol::Plus,
            Some(2) => Symbol::Minus,
            Some(beyond) => Symbol::Delimiter(beyond as usize - 3),
        }
    }

    /// A token in words.
    pub fn describe(self, token: u32) -> TokenMeaning {
        let (text, role) = match self.symbol(token) {
            Symbol::Digit(digit) => (digit.to_string(), format!("a digit in base {}", self.base)),
            Symbol::Pad => ("·".into(), "padding".into()),
            Symbol::Plus => ("+".into(), "a sign".into()),
            Symbol::Minus => ("−".into(), "a sign".into()),
            Symbol::Delimiter(field) => {
                let name = self.format.field_name(field);
                (name.clone(), format!("the end of {name}"))
            }
        };
        TokenMeaning { text, role }
    }

    /// The most tokens in a field whose magnitude is at most `max`, which must be positive.
    pub fn field_length(self, max: u64) -> usize {
        max.ilog(self.base.into()) as usize + 3
    }

    /// The tokens of the first fields of a transcript.
    pub fn write(self, values: &[i64]) -> Vec<u32> {
        let (mut tokens, base) = (Vec::new(), u64::from(self.base));
        for (field, &value) in values.iter().enumerate() {
            tokens.push(self.token(if value < 0 { Symbol::Minus } else { Symbol::Plus }));
            let magnitude = value.unsigned_abs();
            let places = (0..=magnitude.max(1).ilog(base)).rev();
            tokens.extend(places.map(|place| (magnitude / base.pow(place) % base) as u32));
            tokens.push(self.token(Symbol::Delimiter(field)));
        }
        tokens
    }

    /// The tokens that state the problem.
    pub fn prompt(self, (a, b): Pair) -> Vec<u32> {
        self.write(&[a as i64, b as i64])
    }

    /// Whether writing stops here: at the last field's delimiter, or one token past the context.
    pub fn is_finished(self, tokens: &[u32], context: usize) -> bool {
        tokens.len() > context
            || tokens.last() == Some(&self.token(Symbol::Delimiter(self.format.fields() - 1)))
    }

    /// The fields up to the first that is not one sign, one or more digits and its own delimiter.
    pub fn read(self, tokens: &[u32]) -> Vec<Field> {
        let mut end = 0;
        let read_field = |field| {
            let (&sign, rest) = tokens[end..].split_first()?;
            let sign = match self.symbol(sign) {
                Symbol::Plus => 1,
                Symbol::Minus => -1,
                _ => return None,
            };
            let length = rest.iter().position(|&token| token >= self.base)?;
            (length > 0 && self.symbol(rest[length]) == Symbol::Delimiter(field)).then(|| {
                end += length + 2;
                let magnitude = rest[..length]
                    .iter()
                    .fold(Integer::from(0).0, |value, &digit| value * self.base + digit);
                Field { value: Integer(magnitude * sign), end }
            })
        };
        (0..self.format.fields()).map_while(read_field).collect()
    }

    /// The answer k, and the whole claim if every field is there. Annotations are dropped unread.
    pub fn extract(self, fields: &[Field]) -> (Option<Integer>, Option<Claim>) {
        let claim = match fields {
            [_, _, k, .., u, v] if fields.len() == self.format.fields() => {
                Some(Claim::new(k.value.clone(), u.value.clone(), v.value.clone()))
            }
            _ => None,
        };
        (fields.get(2).map(|k| k.value.clone()), claim)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use spyhop_proofs::bezout::{Input, Verdict, verify};

    const TL: Encoding = Encoding { format: Format::Tl, base: 10 };

    /// The claim in a base-10 TL transcript of (6, 4) that goes on with `completion`.
    fn claim(completion: &[u32]) -> Option<Claim> {
        TL.extract(&TL.read(&[&TL.prompt((6, 4)), completion].concat())).1
    }

    #[test]
    fn only_a_sign_digits_and_the_right_delimiter_make_a_field() {
        assert_eq!(claim(&[11, 2, 15, 11, 1, 16, 12, 1, 17]), Some(Claim::new(2, 1, -1)));
        assert_eq!(
            claim(&[11, 0, 2, 15, 12, 0, 16, 12, 1, 17]),
            Some(Claim::new(2, 0, -1)),
            "read by value"
        );
        assert_eq!(claim(&[11, 15, 11, 1, 16, 12, 1, 17]), None, "no digits");
        assert_eq!(claim(&[2, 15, 11, 1, 16, 12, 1, 17]), None, "no sign");
        assert_eq!(claim(&[11, 12, 2, 15, 11, 1, 16, 12, 1, 17]), None, "two signs");
        assert_eq!(claim(&[11, 2, 16, 11, 1, 15, 12, 1, 17]), None, "delimiters swapped");
        assert_eq!(claim(&[11, 2, 15, 11, 1, 16, 12, 1]), None, "out of room");
    }

    #[test]
    fn a_field_beyond_64_bits_is_read_exactly() {
        let completion = [&[11, 2, 15, 11][..], &[9; 30], &[16, 12, 1, 17]].concat();
        assert_eq!(claim(&completion).unwrap().u.to_string(), "9".repeat(30));
    }

    #[test]
    fn formats_are_named_as_people_write_them() {
        assert_eq!(
            ["baseline", "TL", "ATL7", "atl-7"].map(|name| name.parse::<Format>().unwrap()),
            [Format::Baseline, Format::Tl, Format::Atl(7), Format::Atl(7)]
        );
        assert!(
            ["ATL", "ATL0", "ATL45", "rows"].iter().all(|name| name.parse::<Format>().is_err())
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn honest_transcripts_fit_and_are_accepted_in_every_base(a in 1..=1_000_000_000u64, b in 1..=1_000_000_000u64, base in 2..=MAX_BASE, steps in 0..=MAX_ANNOTATION) {
            let encoding = Encoding { format: if steps == 0 { Format::Tl } else { Format::Atl(steps) }, base };
            let tokens = encoding.write(&encoding.format.honest_values((a, b)));
            prop_assert!(tokens.len() <= encoding.format.fields() * encoding.field_length(a.max(b)));
            let (_, claim) = encoding.extract(&encoding.read(&tokens));
            prop_assert_eq!(verify(&Input::new(a, b).unwrap(), claim.as_ref()), Verdict::Accept);
        }
    }
}
