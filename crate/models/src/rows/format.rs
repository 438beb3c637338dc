//! The row format.
//!
//! A row (r, s, t) asserts r = ±(s·a − t·b), and signs alternate. The prompt is (a, 1, 0) and
//! (b, 0, 1). Each further row is the row two above less d·10ᵏ times the row above; with d = 0 it
//! is a copy. After r = 0 comes an answer row, the only one that the claim is read from.
//!
//! A token is a number below 100 whose meaning depends on its slot:
//!
//! | Slot    | Tens                  | Units                                        |
//! |---------|-----------------------|----------------------------------------------|
//! | head    | 1 for the minus sign  | k, or 8 in a given row and 9 in the answer   |
//! | d       |                       | d                                            |
//! | r, s, t | the carry out         | the digit; lowest first, in `width` slots    |
//! | length  |                       | r's number of digits                         |
//! | leading | r's first digit       | r's second digit, or 0                       |
//!
//! The width is the number of digits of the larger input, so small problems take few tokens.

use crate::prover::{Line, LineContent, RowRole, TokenMeaning, Transcript};
use spyhop_proofs::bezout::Claim;
use spyhop_proofs::inputs::Pair;

/// The most digits in a number.
pub const MAX_WIDTH: usize = 7;
/// The largest input that the format can state.
pub const MAX_INPUT: u64 = 10u64.pow(MAX_WIDTH as u32) - 1;
/// The slots of a row of the greatest width. Narrower rows skip some.
pub const SLOTS: usize = 4 + 3 * MAX_WIDTH;
/// The number of different tokens.
pub const VOCABULARY: usize = 100;
/// A proof is cut off here. The teacher's longest have about half as many rows.
pub const MAX_ROWS: usize = 96;

pub const GIVEN: u32 = 8;
pub const ANSWER: u32 = 9;

/// The shape of every row of one proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The digits in each number.
    pub width: usize,
}

/// What a place in a row holds. Digits count from the units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Slot {
    Head,
    Multiplier,
    R(usize),
    Length,
    Leading,
    S(usize),
    T(usize),
}

/// The number of decimal digits, which is 0 for 0.
pub fn length(number: u64) -> u32 {
    number.checked_ilog10().map_or(0, |exponent| exponent + 1)
}

/// The first two digits, with a 0 after a single one.
pub fn leading(number: u64) -> u64 {
    number * 100 / 10u64.pow(length(number))
}

impl Layout {
    pub fn for_pair((a, b): Pair) -> Self {
        Self { width: length(a.max(b)) as usize }
    }

    pub fn for_prompt(prompt_length: usize) -> Self {
        Self { width: (prompt_length / 2 - 4) / 3 }
    }

    /// The tokens in a row.
    pub fn row_length(self) -> usize {
        4 + 3 * self.width
    }

    fn slot(self, place: usize) -> Slot {
        let width = self.width;
        match place {
            0 => Slot::Head,
            1 => Slot::Multiplier,
            _ if place < 2 + width => Slot::R(place - 2),
            _ if place == 2 + width => Slot::Length,
            _ if place == 3 + width => Slot::Leading,
            _ if place < 4 + 2 * width => Slot::S(place - 4 - width),
            _ => Slot::T(place - 4 - 2 * width),
        }
    }

    /// Where a place would be in a row of the greatest width. The network sees only this, so what
    /// it learns at one width serves the others. The place after the last gives [`SLOTS`].
    pub fn widest_place(self, place: usize) -> usize {
        let skipped_fields = match self.slot(place) {
            _ if place == self.row_length() => 3,
            Slot::Head | Slot::Multiplier | Slot::R(_) => 0,
            Slot::Length | Slot::Leading | Slot::S(_) => 1,
            Slot::T(_) => 2,
        };
        place + skipped_fields * (MAX_WIDTH - self.width)
    }

    /// Appends a row's tokens. `digits` gives those of r, s and t, as number 0, 1 and 2.
    pub fn write(
        self,
        tokens: &mut Vec<u32>,
        head: [u32; 2],
        r: u64,
        digits: impl Fn(usize, usize) -> u64,
    ) {
        tokens.extend((0..self.row_length()).map(|place| match self.slot(place) {
            Slot::Head | Slot::Multiplier => head[place],
            Slot::R(digit) => digits(0, digit) as u32,
            Slot::Length => length(r),
            Slot::Leading => leading(r) as u32,
            Slot::S(digit) => digits(1, digit) as u32,
            Slot::T(digit) => digits(2, digit) as u32,
        }));
    }

    /// The two given rows.
    pub fn prompt(self, (a, b): Pair) -> Vec<u32> {
        let mut tokens = Vec::new();
        for (head, numbers) in [(GIVEN, [a, 1, 0]), (10 + GIVEN, [b, 0, 1])] {
            self.write(&mut tokens, [head, 0], numbers[0], |number, digit| {
                numbers[number] / 10u64.pow(digit as u32) % 10
            });
        }
        tokens
    }

    /// Whether the last row is a whole answer row, or no room is left.
    pub fn is_finished(self, tokens: &[u32]) -> bool {
        let row = self.row_length();
        tokens.len().is_multiple_of(row)
            && (tokens[tokens.len() - row] % 10 == ANSWER || tokens.len() >= MAX_ROWS * row)
    }

    /// Reads each whole row. The claim is the answer row's digits and sign, and nothing else.
    pub fn read(self, tokens: &[u32]) -> Transcript {
        let mut transcript = Transcript::default();
        for (index, row) in tokens.chunks_exact(self.row_length()).enumerate() {
            let number = |first: usize| {
                row[first..first + self.width]
                    .iter()
                    .rev()
                    .fold(0, |n, token| n * 10 + i64::from(token % 10))
            };
            let (r, s, t) = (number(2), number(4 + self.width), number(4 + 2 * self.width));
            let (u, v) = if row[0] / 10 == 0 { (s, -t) } else { (-s, t) };
            let (role, times) = match row[0] % 10 {
                _ if index < 2 => (RowRole::Given, 0),
                ANSWER => (RowRole::Answer, 0),
                k => (RowRole::Step, u64::from(row[1]) * 10u64.pow(k)),
            };
            if role == RowRole::Answer && row[0] / 10 < 2 {
                transcript.gcd = Some(r.into());
                transcript.claim = Some(Claim::new(r, u, v));
            }
            let content = LineContent::Row { role, times, r: r as u64, u, v };
            transcript.lines.push(Line { end: (index + 1) * row.len(), content });
        }
        transcript
    }

    /// What `token` would mean at `position`.
    pub fn describe(self, position: usize, token: u32) -> TokenMeaning {
        const PLACES: [&str; MAX_WIDTH] = [
            "units",
            "tens",
            "hundreds",
            "thousands",
            "ten thousands",
            "hundred thousands",
            "millions",
        ];
        const RAISED: [&str; 10] = ["", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"];
        let (tens, units) = (token / 10, token % 10);
        let digit = |of: &str, place: usize| {
            (
                format!("{units}{}", RAISED[tens as usize]),
                format!("{} of {of}, with the carry raised", PLACES[place]),
            )
        };
        let (text, role) = match self.slot(position % self.row_length()) {
            Slot::Head => {
                let sign = ["+", "−"].get(tens as usize).unwrap_or(&"?");
                let text = match units {
                    GIVEN => format!("{sign}in"),
                    ANSWER => format!("{sign}out"),
                    k => format!("{sign}e{k}"),
                };
                (text, "the row's sign, and the power of ten in its multiplier".into())
            }
            Slot::Multiplier => (format!("×{token}"), "the multiplier's digit".into()),
            Slot::R(place) => digit("the remainder", place),
            Slot::Length => (format!("#{token}"), "the remainder's number of digits".into()),
            Slot::Leading => (format!("{token:02}…"), "the remainder's first two digits".into()),
            Slot::S(place) => digit("a's coefficient", place),
            Slot::T(place) => digit("b's coefficient", place),
        };
        TokenMeaning { text, role }
    }
}
