//! Grading a low-rank cut of a product graph from its thin factors, without reading the cut.

use super::Matrix;
use super::matrix::{parity, walsh_hadamard};
use crate::labs::{LabError, within};

const MOST_RANK: u32 = 10;
const MOST_VERTICES: u32 = 65_536;

/// The most product edges that are counted one by one.
pub const MOST_DIRECT: u64 = 1 << 24;

/// The cut S(u, v) = parity(P(u) AND Q(v)) of G × G, where G has the edges u → u + 1, 3u + 1 and
/// 5u + 2 modulo its number of vertices, loops and repeats included.
#[derive(Clone, Debug)]
pub struct Cut {
    rank: u32,
    p: Vec<u32>,
    q: Vec<u32>,
}

impl Cut {
    /// The cut with the given factors over GF(2), each with a row for every vertex.
    pub fn new(p: &Matrix, q: &Matrix) -> Result<Self, LabError> {
        let ([vertices, rank], [other_vertices, other_rank]) = (p.size(), q.size());
        if p.size() != q.size() {
            return Err(LabError::invalid(format!(
                "the factors do not match: P has {vertices} rows and rank {rank}, and Q has \
                 {other_vertices} rows and rank {other_rank}"
            )));
        }
        within("ℓ, the number of vertices,", vertices, 1..=MOST_VERTICES)?;
        let words = |factor: &Matrix| factor.words("the rank ρ", MOST_RANK);
        Ok(Self { rank, p: words(p)?, q: words(q)? })
    }

    /// P(u) = u³ + u and Q(v) = 7v² + 3, modulo 65,537 and then modulo 2^ρ.
    pub fn example(vertices: u32, rank: u32) -> Result<Self, LabError> {
        within("ℓ, the number of vertices,", vertices, 1..=MOST_VERTICES)?;
        within("the rank ρ", rank, 1..=MOST_RANK)?;
        let factor = |f: fn(u64) -> u64| {
            (0..vertices).map(|u| (f(u.into()) % 65_537) as u32 % (1 << rank)).collect()
        };
        Ok(Self { rank, p: factor(|u| u * u * u + u), q: factor(|v| 7 * v * v + 3) })
    }

    /// ℓ.
    pub fn vertices(&self) -> u32 {
        self.p.len() as u32
    }

    /// ρ.
    pub fn rank(&self) -> u32 {
        self.rank
    }

    /// The first `count` vertices' rows of P and of Q, and that corner of S.
    pub fn corner(&self, count: u32) -> [Matrix; 3] {
        let count = count.clamp(1, self.vertices());
        let bits = |words: &[u32]| {
            Matrix::from_fn([count, self.rank], |[u, bit]| (words[u as usize] >> bit & 1) as u8)
        };
        let side = |[u, v]: [u32; 2]| self.side(u as usize, v as usize);
        [bits(&self.p), bits(&self.q), Matrix::from_fn([count, count], side)]
    }

    fn side(&self, u: usize, v: usize) -> u8 {
        parity(self.p[u] & self.q[v])
    }

    fn factor_edges(&self) -> impl Iterator<Item = (usize, usize)> {
        let size = self.p.len();
        (0..size).flat_map(move |u| [u + 1, 3 * u + 1, 5 * u + 2].map(|to| (u, to % size)))
    }

    /// E², the number of edges of the product.
    pub fn edges(&self) -> u64 {
        (3 * u64::from(self.vertices())).pow(2)
    }

    /// 2E + (2ρ + 1)·4^ρ: the histograms' entries, the transform's additions and the dot product.
    pub fn transform_steps(&self) -> u64 {
        6 * u64::from(self.vertices()) + (u64::from(2 * self.rank + 1) << (2 * self.rank))
    }

    /// The edges cut, in O(E + ρ·4^ρ) steps.
    ///
    /// Join the words at the two ends of each factor edge. A product edge is cut exactly when the
    /// AND of its two joined words has odd parity, and the transform sums those signs.
    pub fn count(&self) -> u64 {
        let histogram = |words: &[u32]| {
            let mut counts = vec![0; 1 << (2 * self.rank)];
            for (from, to) in self.factor_edges() {
                counts[(words[from] << self.rank | words[to]) as usize] += 1;
            }
            counts
        };
        let mut signs = histogram(&self.p);
        walsh_hadamard(&mut signs);
        let balance: i64 = signs.iter().zip(histogram(&self.q)).map(|(a, b)| a * b).sum();
        (self.edges() as i64 - balance) as u64 / 2
    }

    /// The edges cut, by looking at each. `None` for more than [`MOST_DIRECT`] edges.
    pub fn count_directly(&self) -> Option<u64> {
        let edges: Vec<_> = self.factor_edges().collect();
        let cut_with = |&(u, next_u): &(usize, usize)| {
            let is_cut = |&&(v, next_v): &&_| self.side(u, v) != self.side(next_u, next_v);
            edges.iter().filter(is_cut).count() as u64
        };
        (self.edges() <= MOST_DIRECT).then(|| edges.iter().map(cut_with).sum())
    }
}
