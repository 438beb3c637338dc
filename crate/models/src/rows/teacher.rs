//! The honest prover in the row format. It is compiled for training only.

use super::format::{ANSWER, Layout, leading, length};
use spyhop_proofs::inputs::Pair;

/// Writes an honest proof, a row at a time.
pub struct Teacher {
    layout: Layout,
    /// (r, s, t) of the row two above the next, and of the row above it.
    rows: [[u64; 3]; 2],
    is_minus: bool,
}

impl Teacher {
    /// The teacher just after the prompt.
    pub fn new((a, b): Pair) -> Self {
        Self { layout: Layout::for_pair((a, b)), rows: [[a, 1, 0], [b, 0, 1]], is_minus: false }
    }

    /// The next multiplier as (d, k), or none when the answer is due.
    ///
    /// It is judged from lengths and leading digits alone, except when these cannot tell which
    /// number is the greater. Any d that does not overshoot is valid: a timid one only costs rows.
    pub fn multiplier(&self) -> Option<(u64, u32)> {
        let [[dividend, ..], [divisor, ..]] = self.rows;
        if divisor == 0 {
            return None;
        }
        if dividend < divisor {
            return Some((0, 0));
        }
        // 1 would cover a long divisor's unseen digits; 2 also forgives a model's near miss.
        let (top, bottom) =
            (leading(dividend), leading(divisor) + if divisor >= 100 { 2 } else { 0 });
        Some(match length(dividend) - length(divisor) {
            shift if top >= bottom => (top / bottom, shift),
            0 => (1, 0),
            shift => ((10 * top / bottom).max(1), shift - 1),
        })
    }

    /// Appends the row for this multiplier, or for none the answer row.
    pub fn write(&mut self, tokens: &mut Vec<u32>, multiplier: Option<(u64, u32)>) {
        let [older, newer] = self.rows;
        let (d, k) = multiplier.unwrap_or((0, 0));
        let scaled = newer.map(|number| number * 10u64.pow(k));
        let next = [older[0] - d * scaled[0], older[1] + d * scaled[1], older[2] + d * scaled[2]];
        let head = 10 * u32::from(self.is_minus) + if multiplier.is_some() { k } else { ANSWER };
        self.layout.write(tokens, [head, d as u32], next[0], |number, digit| {
            // The carry out of a digit is whatever the digits up to it leave over, or owe.
            let above = 10u64.pow(digit as u32 + 1);
            let (kept, moved) = (older[number] % above, d * (scaled[number] % above));
            let carry = if number == 0 {
                moved.saturating_sub(kept).div_ceil(above)
            } else {
                (kept + moved) / above
            };
            10 * carry + next[number] % above / (above / 10)
        });
        self.rows = [newer, next];
        self.is_minus = !self.is_minus;
    }
}

#[cfg(test)]
mod tests {
    use super::super::format::{MAX_INPUT, MAX_ROWS, VOCABULARY};
    use super::*;
    use spyhop_proofs::bezout::{Input, Verdict, verify};
    use spyhop_proofs::inputs::{Inputs, Spread};
    use spyhop_proofs::random::seeded;

    fn proof(pair: Pair) -> Vec<u32> {
        let (layout, mut teacher) = (Layout::for_pair(pair), Teacher::new(pair));
        let mut tokens = layout.prompt(pair);
        while !layout.is_finished(&tokens) {
            teacher.write(&mut tokens, teacher.multiplier());
        }
        tokens
    }

    #[test]
    fn the_thesis_example_token_for_token() {
        #[rustfmt::skip]
        assert_eq!(proof((212, 159)), [
             8, 0,   2,  1, 2,  3, 21,  1, 0, 0,  0, 0, 0,
            18, 0,   9,  5, 1,  3, 15,  0, 0, 0,  1, 0, 0,
             0, 1,  13, 15, 0,  2, 53,  1, 0, 0,  1, 0, 0,
            10, 2,   3, 15, 0,  2, 53,  2, 0, 0,  3, 0, 0,
             0, 1,   0,  0, 0,  0,  0,  3, 0, 0,  4, 0, 0,
            19, 0,   3,  5, 0,  2, 53,  2, 0, 0,  3, 0, 0,
        ]);
    }

    #[test]
    fn every_honest_proof_fits_the_format_and_is_accepted() {
        let rng = &mut seeded(1, 0);
        let spreads = [Spread::LogUniform, Spread::Uniform];
        let drawn = (0..6000).map(|n| Inputs { spread: spreads[n % 2], max: MAX_INPUT }.pair(rng));
        let edges = [(1, 1), (MAX_INPUT, 1), (1, 1_000_000), (9_227_465, 5_702_887), (1000, 999)];
        for pair in drawn.chain(edges) {
            let (layout, tokens) = (Layout::for_pair(pair), proof(pair));
            assert!(tokens.iter().all(|&token| (token as usize) < VOCABULARY));
            assert!(tokens.len() < MAX_ROWS * layout.row_length() * 2 / 3, "{pair:?}");
            let input = Input::new(pair.0, pair.1).unwrap();
            assert_eq!(
                verify(&input, layout.read(&tokens).claim.as_ref()),
                Verdict::Accept,
                "{pair:?}"
            );
        }
    }
}
