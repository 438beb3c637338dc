//! Arithmetic modulo a prime of up to 61 bits, on numbers and on polynomials.

use rand::RngExt;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::labs::{LabError, within};
use crate::random::Rng;

/// The largest modulus, 2^61 − 1.
pub const LARGEST_PRIME: u64 = (1 << 61) - 1;

/// A whole number that JavaScript may be unable to hold. It is written as a decimal string, and
/// read from that or from a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(try_from = "serde_json::Value", into = "String")]
#[ts(type = "string")]
pub struct Residue(pub u64);

impl From<Residue> for String {
    fn from(residue: Residue) -> Self {
        residue.0.to_string()
    }
}

impl TryFrom<serde_json::Value> for Residue {
    type Error = String;

    fn try_from(value: serde_json::Value) -> Result<Self, String> {
        let number = value.as_u64().or_else(|| value.as_str()?.trim().parse().ok());
        number.map(Self).ok_or_else(|| format!("{value} is not a whole number from 0 to 2^64 − 1"))
    }
}

/// Whether `n` is prime. Miller–Rabin with these bases makes no mistake below 2^64.
pub fn is_prime(n: u64) -> bool {
    const BASES: [u64; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
    if n < 2 || BASES.iter().any(|&base| n.is_multiple_of(base)) {
        return BASES.contains(&n);
    }
    let (ring, twos) = (Field { p: n }, (n - 1).trailing_zeros());
    BASES.iter().all(|&base| {
        let first = ring.pow(base, (n - 1) >> twos);
        let squares = std::iter::successors(Some(first), |&x| Some(ring.mul(x, x)));
        first == 1 || squares.take(twos as usize).any(|x| x == n - 1)
    })
}

/// The numbers modulo a prime. Every argument is below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    p: u64,
}

impl Field {
    /// The field of a prime from 3 to 2^61 − 1.
    pub fn new(p: u64) -> Result<Self, LabError> {
        within("the prime", p, 3..=LARGEST_PRIME)?;
        match (p..).find(|&n| is_prime(n)) {
            Some(next) if next != p => {
                Err(LabError::invalid(format!("{p} is not prime; the next prime is {next}")))
            }
            _ => Ok(Self { p }),
        }
    }

    /// The modulus.
    pub fn p(self) -> u64 {
        self.p
    }

    /// A uniform element.
    pub fn random(self, rng: &mut Rng) -> u64 {
        rng.random_range(0..self.p)
    }

    pub(super) fn add(self, a: u64, b: u64) -> u64 {
        if a + b >= self.p { a + b - self.p } else { a + b }
    }

    pub(super) fn sub(self, a: u64, b: u64) -> u64 {
        if a >= b { a - b } else { a + self.p - b }
    }

    pub(super) fn mul(self, a: u64, b: u64) -> u64 {
        // WebAssembly has no 128-bit division of its own.
        if self.p >> 32 == 0 {
            a * b % self.p
        } else {
            (u128::from(a) * u128::from(b) % u128::from(self.p)) as u64
        }
    }

    /// (1 − t)·a + t·b: the line through a at 0 and b at 1.
    pub(super) fn line(self, a: u64, b: u64, t: u64) -> u64 {
        self.add(a, self.mul(t, self.sub(b, a)))
    }

    fn pow(self, base: u64, exponent: u64) -> u64 {
        (0..u64::BITS - exponent.leading_zeros()).rev().fold(1, |power, bit| {
            let squared = self.mul(power, power);
            if exponent >> bit & 1 == 1 { self.mul(squared, base) } else { squared }
        })
    }

    /// a / b, unless b is 0.
    pub(super) fn div(self, a: u64, b: u64) -> Option<u64> {
        (b != 0).then(|| self.mul(a, self.pow(b, self.p - 2)))
    }

    /// A square root, if there is one (Tonelli–Shanks).
    pub(super) fn sqrt(self, a: u64) -> Option<u64> {
        let is_square = |x: u64| x == 0 || self.pow(x, (self.p - 1) / 2) == 1;
        if !is_square(a) {
            return None;
        }
        let mut twos = (self.p - 1).trailing_zeros();
        let odd = (self.p - 1) >> twos;
        let mut generator = self.pow((2..self.p).find(|&z| !is_square(z))?, odd);
        // root² = a·error throughout, and the order of error falls until it is 1.
        let (mut root, mut error) = (self.pow(a, odd.div_ceil(2)), self.pow(a, odd));
        while error > 1 {
            let order = (1..twos).find(|&i| self.pow(error, 1 << i) == 1)?;
            let step = self.pow(generator, 1 << (twos - order - 1));
            (twos, generator) = (order, self.mul(step, step));
            (root, error) = (self.mul(root, step), self.mul(error, generator));
        }
        Some(root)
    }

    /// A polynomial's value. Its coefficients run from the constant term up.
    pub fn evaluate(self, polynomial: &[u64], x: u64) -> u64 {
        polynomial.iter().rev().fold(0, |value, &c| self.add(self.mul(value, x), c))
    }

    pub(super) fn product(self, f: &[u64], g: &[u64]) -> Vec<u64> {
        let mut product = vec![0; f.len() + g.len() - 1];
        for (shift, &scale) in f.iter().enumerate() {
            self.add_scaled(&mut product[shift..], scale, g);
        }
        product
    }

    /// f += scale·g, where f is at least as long as g.
    pub(super) fn add_scaled(self, f: &mut [u64], scale: u64, g: &[u64]) {
        debug_assert!(f.len() >= g.len());
        for (sum, &term) in f.iter_mut().zip(g) {
            *sum = self.add(*sum, self.mul(scale, term));
        }
    }
}
