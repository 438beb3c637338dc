//! The verifier for greatest common divisors (thesis, Claim 2.18).
//!
//! Every common divisor of a and b divides u·a + v·b. So if that sum is k, and k is a positive
//! common divisor, no common divisor is greater. The arithmetic is exact, and no wrong claim is
//! ever accepted. The thesis omits the check that k is positive, without which −k would pass.

use num_bigint::BigInt;
use num_traits::{Signed, Zero};
use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};
use ts_rs::TS;

/// The most digits in a number. Reading one takes time quadratic in its length.
pub const MAX_DIGITS: usize = 200_000;

/// The largest integer that JSON readers, JavaScript's included, all hold exactly.
const MAX_SAFE: u64 = (1 << 53) - 1;

/// An integer of any size. In JSON it is a number while that is exact, and a string of digits beyond.
#[derive(Clone, Debug, PartialEq, Eq, TS)]
#[ts(type = "number | string")]
pub struct Integer(pub BigInt);

/// Why some text or value is no usable number.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NumberError {
    /// Not an optional sign followed by digits.
    #[error("\"{0}\" is not a whole number written in digits")]
    NotWhole(String),
    /// Over [`MAX_DIGITS`].
    #[error("a number may have at most {MAX_DIGITS} digits")]
    TooLong,
    /// An input below 1.
    #[error("{0} must be at least 1")]
    InputNotPositive(&'static str),
}

impl Integer {
    /// The value, if it is neither negative nor too large.
    pub fn to_u64(&self) -> Option<u64> {
        u64::try_from(&self.0).ok()
    }

    /// Reads a number as a spreadsheet may show it: `1,234,567`, `1 234`, `53.0`, or `(7)` for −7.
    ///
    /// A single point before three digits, as in `5.000`, may be a decimal point and is refused.
    pub fn from_cell(text: &str) -> Result<Self, NumberError> {
        text.parse().or_else(|error| {
            let text = text.trim();
            let in_brackets = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
            let negated = in_brackets.or(text.strip_suffix('-')).map(|size| format!("-{size}"));
            let text = negated.as_deref().unwrap_or(text);
            let whole = [".0", ".00", ",0", ",00"]
                .iter()
                .find_map(|zeros| text.strip_suffix(zeros))
                .unwrap_or(text);
            let marks = [',', ' ', '\u{a0}', '\u{202f}', '\'', '’', '.'];
            let mark = marks.into_iter().find(|&mark| whole.contains(mark)).unwrap_or(',');
            let groups: Vec<&str> = whole.split(mark).collect();
            let first = groups[0].trim_start_matches(['-', '−', '+']);
            let is_grouped = (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && groups[1..].iter().all(|group| group.len() == 3);
            let is_ambiguous = mark == '.' && groups.len() == 2;
            let readable = groups.len() == 1 || (is_grouped && !is_ambiguous);
            readable.then(|| groups.concat().parse().ok()).flatten().ok_or(error)
        })
    }
}

impl<T: Into<BigInt>> From<T> for Integer {
    fn from(value: T) -> Self {
        Self(value.into())
    }
}

impl FromStr for Integer {
    type Err = NumberError;

    fn from_str(text: &str) -> Result<Self, NumberError> {
        let text = text.trim();
        // U+2212 is the minus that the page itself prints.
        let negated = text.strip_prefix(['-', '−']);
        let digits = negated.or(text.strip_prefix('+')).unwrap_or(text);
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            let shown = text.chars().take(40).collect::<String>();
            return Err(NumberError::NotWhole(shown.escape_debug().to_string()));
        }
        if digits.len() > MAX_DIGITS {
            return Err(NumberError::TooLong);
        }
        let magnitude = match digits.parse::<u64>() {
            Ok(small) => BigInt::from(small),
            Err(_) => digits.parse().expect("only digits"),
        };
        Ok(Self(if negated.is_some() { -magnitude } else { magnitude }))
    }
}

impl fmt::Display for Integer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for Integer {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match i64::try_from(&self.0) {
            Ok(small) if small.unsigned_abs() <= MAX_SAFE => serializer.serialize_i64(small),
            _ => serializer.collect_str(&self.0),
        }
    }
}

impl<'de> Deserialize<'de> for Integer {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(IntegerVisitor)
    }
}

struct IntegerVisitor;

impl serde::de::Visitor<'_> for IntegerVisitor {
    type Value = Integer;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a whole number, as a string of digits if it is beyond 2^53")
    }

    fn visit_i64<E>(self, value: i64) -> Result<Integer, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Integer, E> {
        Ok(value.into())
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<Integer, E> {
        Integer::from_cell(text).map_err(E::custom)
    }
}

/// The two positive numbers whose greatest common divisor is asked for.
#[derive(Clone, Debug)]
pub struct Input {
    a: BigInt,
    b: BigInt,
}

impl Input {
    /// Refuses a number below 1.
    pub fn new(a: impl Into<Integer>, b: impl Into<Integer>) -> Result<Self, NumberError> {
        let (a, b) = (a.into().0, b.into().0);
        match (a.is_positive(), b.is_positive()) {
            (false, _) => Err(NumberError::InputNotPositive("a")),
            (_, false) => Err(NumberError::InputNotPositive("b")),
            _ => Ok(Self { a, b }),
        }
    }
}

/// A claimed greatest common divisor with its proof: u·a + v·b = gcd.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Claim {
    /// The claimed answer.
    pub gcd: Integer,
    /// The coefficient of a.
    pub u: Integer,
    /// The coefficient of b.
    pub v: Integer,
}

impl Claim {
    /// A claim from integers of any type.
    pub fn new(gcd: impl Into<Integer>, u: impl Into<Integer>, v: impl Into<Integer>) -> Self {
        Self { gcd: gcd.into(), u: u.into(), v: v.into() }
    }
}

/// Acceptance, or the first check that failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The claim is the greatest common divisor.
    Accept,
    /// The prover wrote no readable claim.
    Malformed,
    /// The claim is below 1.
    NotPositive,
    /// The claim does not divide both inputs.
    NotDivisor,
    /// u·a + v·b is not the claim.
    BadIdentity,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// One check that the verifier made, with the figures that decided it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "check", rename_all = "snake_case")]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Check {
    /// There is a claim to check.
    WellFormed { passed: bool },
    /// The claim is at least 1.
    Positive { passed: bool },
    /// `dividend`, an input, is `quotient` times the claim plus `remainder`, which must be 0.
    Divides { passed: bool, dividend: Integer, quotient: Integer, remainder: Integer },
    /// u·a + v·b is `sum`, which must be the claim.
    Identity { passed: bool, sum: Integer },
}

/// The verifier's decision.
pub fn verify(input: &Input, claim: Option<&Claim>) -> Verdict {
    examine(input, claim, |_| {})
}

/// The verifier's decision, with each check shown to `witness` up to the first that fails.
pub fn examine(input: &Input, claim: Option<&Claim>, mut witness: impl FnMut(Check)) -> Verdict {
    witness(Check::WellFormed { passed: claim.is_some() });
    let Some(Claim { gcd: Integer(k), u: Integer(u), v: Integer(v) }) = claim else {
        return Verdict::Malformed;
    };
    witness(Check::Positive { passed: k.is_positive() });
    if !k.is_positive() {
        return Verdict::NotPositive;
    }
    for dividend in [&input.a, &input.b] {
        let (quotient, remainder) = num_integer::div_rem(dividend.clone(), k.clone());
        let passed = remainder.is_zero();
        let [dividend, quotient, remainder] = [dividend.clone(), quotient, remainder].map(Integer);
        witness(Check::Divides { passed, dividend, quotient, remainder });
        if !passed {
            return Verdict::NotDivisor;
        }
    }
    let sum = u * &input.a + v * &input.b;
    let passed = sum == *k;
    witness(Check::Identity { passed, sum: Integer(sum) });
    if passed { Verdict::Accept } else { Verdict::BadIdentity }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Rng, index, seeded};
    use num_integer::Integer as _;
    use rand::RngExt;

    fn verdict([a, b, gcd, u, v]: [i64; 5]) -> Verdict {
        verify(&Input::new(a, b).unwrap(), Some(&Claim::new(gcd, u, v)))
    }

    #[test]
    fn each_cheat_is_named() {
        assert_eq!(verdict([212, 159, 53, 1, -1]), Verdict::Accept);
        assert_eq!(verdict([212, 159, 53, -2, 3]), Verdict::Accept);
        assert_eq!(verdict([212, 159, -53, -1, 1]), Verdict::NotPositive);
        assert_eq!(verdict([212, 159, 0, 0, 0]), Verdict::NotPositive);
        assert_eq!(verdict([212, 159, 106, 2, -2]), Verdict::NotDivisor);
        assert_eq!(verdict([212, 159, 1, 1, -1]), Verdict::BadIdentity);
        // Passes if 64-bit products wrap.
        assert_eq!(verdict([3, 3, 1, -6148914691236517205, 0]), Verdict::BadIdentity);
        assert_eq!(verify(&Input::new(2, 4).unwrap(), None), Verdict::Malformed);
        assert_eq!(Input::new(1, 0).unwrap_err(), NumberError::InputNotPositive("b"));
    }

    #[test]
    fn on_small_inputs_only_the_true_answer_is_ever_accepted() {
        for (a, b) in (1..=14).flat_map(|a| (1..=14).map(move |b| (a, b))) {
            for gcd in -15..=15 {
                let mut proofs = (-7..=7).flat_map(|u| (-7..=7).map(move |v| (u, v)));
                let provable = proofs.any(|(u, v)| verdict([a, b, gcd, u, v]) == Verdict::Accept);
                assert_eq!(provable, gcd == a.gcd(&b), "gcd({a}, {b}) = {gcd}");
            }
        }
    }

    fn huge(rng: &mut Rng) -> BigInt {
        (0..=index(rng, 12)).fold(BigInt::from(1), |n, _| (n << 64) + rng.random::<u64>())
    }

    #[test]
    fn on_huge_inputs_only_the_true_answer_is_accepted() {
        let rng = &mut seeded(1, 0);
        for _ in 0..200 {
            let (factor, other) = (huge(rng), huge(rng));
            let (a, b) = (huge(rng) * &factor * &other, huge(rng) * &factor * &other);
            let truth = a.extended_gcd(&b);
            let input = Input::new(a.clone(), b.clone()).unwrap();
            let judge = |k: &BigInt, u: &BigInt, v: &BigInt| {
                verify(&input, Some(&Claim::new(k.clone(), u.clone(), v.clone())))
            };
            let shift = huge(rng);
            let (u, v) = (&truth.x + &shift * &b / &truth.gcd, &truth.y - &shift * &a / &truth.gcd);
            assert_eq!(judge(&truth.gcd, &u, &v), Verdict::Accept);
            assert_eq!(judge(&-&truth.gcd, &-&u, &-&v), Verdict::NotPositive);
            assert_eq!(judge(&(&truth.gcd * 3), &(&u * 3), &(&v * 3)), Verdict::NotDivisor);
            assert_eq!(judge(&factor, &u, &v), Verdict::BadIdentity);
            assert_eq!(
                judge(&truth.gcd, &(&u + (BigInt::from(1) << 64)), &v),
                Verdict::BadIdentity
            );
        }
    }

    #[test]
    fn a_spreadsheets_whole_numbers_are_read_unless_ambiguous() {
        for text in [
            "-1234567",
            "-1,234,567",
            "−1 234 567",
            "-1.234.567,00",
            "-1234567.0",
            "-1'234'567",
            "(1,234,567)",
            "1234567-",
        ] {
            assert_eq!(Integer::from_cell(text), Ok(Integer::from(-1_234_567)), "{text}");
        }
        for text in ["5.000", "1,5", "12,34", "0,123", "1.23E+15", "1,234.5", ".0", "1234,567"] {
            assert!(Integer::from_cell(text).is_err(), "{text}");
        }
    }

    #[test]
    fn integers_are_read_strictly_and_written_exactly() {
        assert_eq!(" −53 ".parse(), Ok(Integer::from(-53)));
        assert_eq!("+007".parse(), Ok(Integer::from(7)));
        for text in ["", "-", "1.5", "1e3", "1_000", "--1", "0x10"] {
            assert!(matches!(text.parse::<Integer>(), Err(NumberError::NotWhole(_))), "{text}");
        }
        assert_eq!("9".repeat(MAX_DIGITS + 1).parse::<Integer>(), Err(NumberError::TooLong));
        let json = serde_json::to_string(&[Integer::from(MAX_SAFE), Integer::from(MAX_SAFE + 2)]);
        assert_eq!(json.unwrap(), r#"[9007199254740991,"9007199254740993"]"#);
        assert!(serde_json::from_str::<Integer>("1e30").is_err());
    }
}
