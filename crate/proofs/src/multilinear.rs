//! Sum-check for a multilinear polynomial given by its coefficients, over a small prime field:
//! the interactive proof that a model is taught.
//!
//! The prover claims the sum of f over {0, 1}ⁿ. In round i it sends the line gᵢ(X), the sum of
//! f(r₁, …, rᵢ₋₁, X, ·) over the remaining Boolean variables, and the verifier then draws rᵢ.

/// One round as the verifier saw it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Round {
    /// The prover's line: its constant, then its slope.
    pub line: [u32; 2],
    /// The verifier's random point, drawn after the line was sent.
    pub challenge: u32,
}

/// A claimed sum with the rounds that defend it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exchange {
    /// The claimed sum.
    pub sum: u32,
    /// One round for each variable.
    pub rounds: Vec<Round>,
}

/// A multilinear polynomial.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Polynomial {
    /// The size of the field.
    pub prime: u32,
    /// 2ⁿ coefficients. The bits of an index say which variables its term has, x₁ the highest.
    pub coefficients: Vec<u32>,
}

impl Polynomial {
    /// Its number of variables.
    pub fn variables(&self) -> usize {
        self.coefficients.len().ilog2() as usize
    }

    /// Its value at a point with one coordinate for each variable.
    pub fn at(&self, point: impl DoubleEndedIterator<Item = u32> + Clone) -> u32 {
        let terms = self.coefficients.iter().enumerate().map(|(index, &coefficient)| {
            let present = point.clone().rev().enumerate().filter(|(bit, _)| index >> bit & 1 == 1);
            present.fold(coefficient, |term, (_, x)| self.line_at([0, term], x))
        });
        terms.fold(0, |sum, term| self.line_at([sum, term], 1))
    }

    /// The true sum, from every corner of the cube. The verifier never works this out.
    pub fn sum(&self) -> u32 {
        let corners = 0..self.coefficients.len() as u32;
        let values = corners.map(|corner| self.at((0..self.variables()).map(|i| corner >> i & 1)));
        values.fold(0, |sum, value| self.line_at([sum, value], 1))
    }

    /// Whether the verifier accepts. It evaluates the polynomial once.
    pub fn verify(&self, Exchange { sum, rounds }: &Exchange) -> bool {
        let last_claim = rounds.iter().try_fold(*sum, |claim, &Round { line, challenge }| {
            let total = self.line_at([self.line_at(line, 0), self.line_at(line, 1)], 1);
            (total == claim).then(|| self.line_at(line, challenge))
        });
        rounds.len() == self.variables()
            && last_claim == Some(self.at(rounds.iter().map(|round| round.challenge)))
    }

    fn line_at(&self, [constant, slope]: [u32; 2], x: u32) -> u32 {
        ((u64::from(constant) + u64::from(slope) * u64::from(x)) % u64::from(self.prime)) as u32
    }
}

/// The best chance of getting a wrong sum accepted: a false line meets the true one at one point
/// at most, and the cheater needs the challenge to fall there in some round.
pub fn soundness_error(prime: u32, variables: u32) -> f64 {
    1.0 - (1.0 - 1.0 / f64::from(prime)).powi(variables as i32)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The chance of acceptance under the best of all strategies, by searching the whole game.
    fn best_chance(f: &Polynomial, exchange: &Exchange) -> f64 {
        if exchange.rounds.len() == f.variables() {
            return f64::from(u8::from(f.verify(exchange)));
        }
        let chance = |line| {
            let after = |challenge| {
                let rounds = [&exchange.rounds[..], &[Round { line, challenge }]].concat();
                best_chance(f, &Exchange { sum: exchange.sum, rounds })
            };
            (0..f.prime).map(after).sum::<f64>() / f64::from(f.prime)
        };
        (0..f.prime.pow(2)).map(|line| chance([line / f.prime, line % f.prime])).fold(0.0, f64::max)
    }

    #[test]
    fn the_best_cheater_wins_with_exactly_the_soundness_error() {
        // 1 + 2·x₂ + 3·x₁ + 4·x₁·x₂ takes the values 1, 3, 4 and 10.
        let f = Polynomial { prime: 5, coefficients: vec![1, 2, 3, 4] };
        assert_eq!((f.at([1, 0].into_iter()), f.sum()), (4, 18 % 5));
        for sum in 0..5 {
            let expected = if sum == f.sum() { 1.0 } else { soundness_error(5, 2) };
            assert!((best_chance(&f, &Exchange { sum, rounds: vec![] }) - expected).abs() < 1e-12);
        }
        assert!(!f.verify(&Exchange { sum: 1, rounds: vec![] }), "f(0, 0) with no rounds");
    }
}
