//! Graphs of up to eight vertices as adjacency matrices, and isomorphisms between them.

use std::collections::BTreeSet;

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::MOST_VERTICES;
use crate::labs::graph::Graph;
use crate::random::Rng;

/// A symmetric matrix of 0s and 1s with a zero diagonal. Unlike an edge list it has no order of
/// its own that could betray where it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(try_from = "Vec<Vec<u8>>", into = "Vec<Vec<u8>>")]
#[ts(type = "number[][]", rename = "AdjacencyMatrix")]
pub struct Matrix {
    size: u8,
    /// Bit 8u + v is entry (u, v).
    bits: u64,
}

impl Matrix {
    /// The matrix of a graph of at most eight vertices.
    pub(super) fn of(graph: &Graph) -> Self {
        Self::from_fn(graph.vertices() as u8, |u, v| graph.has([u.into(), v.into()]))
    }

    fn from_fn(size: u8, joined: impl Fn(u8, u8) -> bool) -> Self {
        let cells = (0..size).flat_map(|u| (0..size).map(move |v| (u, v)));
        let bits = cells.fold(0, |bits, (u, v)| bits | u64::from(joined(u, v)) << (8 * u + v));
        Self { size, bits }
    }

    /// The number of vertices.
    pub fn size(self) -> u8 {
        self.size
    }

    fn joined(self, u: u8, v: u8) -> bool {
        self.bits >> (8 * u + v) & 1 == 1
    }

    /// The number of entries in which two matrices differ.
    pub fn distance(self, other: Self) -> u32 {
        (self.bits ^ other.bits).count_ones()
    }

    /// The copy whose vertex i is this graph's vertex `order[i]`, if `order` is a permutation.
    pub fn relabelled(self, order: &[u8]) -> Option<Self> {
        let permutes =
            order.len() == usize::from(self.size) && (0..self.size).all(|v| order.contains(&v));
        let joined = |u: u8, v: u8| self.joined(order[u as usize], order[v as usize]);
        permutes.then(|| Self::from_fn(self.size, joined))
    }

    /// A uniformly relabelled copy, with the order that gives it.
    pub fn shuffled(self, rng: &mut Rng) -> (Self, Vec<u8>) {
        let mut order: Vec<u8> = (0..self.size).collect();
        order.shuffle(rng);
        (self.relabelled(&order).expect("a shuffle is a permutation"), order)
    }

    /// An order that relabels this graph into `copy`, by exhaustive search.
    pub fn isomorphism(self, copy: Self) -> Option<Vec<u8>> {
        let mut order = Vec::new();
        (self.size == copy.size && self.extend(copy, &mut order)).then_some(order)
    }

    fn extend(self, copy: Self, order: &mut Vec<u8>) -> bool {
        let next = order.len() as u8;
        next == self.size
            || (0..self.size).any(|v| {
                let fits = |(&u, i): (&u8, u8)| u != v && self.joined(u, v) == copy.joined(i, next);
                if !order.iter().zip(0..).all(fits) {
                    return false;
                }
                order.push(v);
                self.extend(copy, order) || order.pop().is_none()
            })
    }

    /// Every labelled copy, by closing the graph under swaps of neighbouring labels.
    pub fn copies(self) -> BTreeSet<Self> {
        let (mut copies, mut unvisited) = (BTreeSet::from([self]), vec![self]);
        while let Some(copy) = unvisited.pop() {
            for i in 1..self.size {
                let swap = |v: u8| if v == i || v == i - 1 { 2 * i - 1 - v } else { v };
                let swapped = Self::from_fn(self.size, |u, v| copy.joined(swap(u), swap(v)));
                if copies.insert(swapped) {
                    unvisited.push(swapped);
                }
            }
        }
        copies
    }
}

impl From<Matrix> for Vec<Vec<u8>> {
    fn from(matrix: Matrix) -> Self {
        let row = |u| (0..matrix.size).map(|v| matrix.joined(u, v).into()).collect();
        (0..matrix.size).map(row).collect()
    }
}

impl TryFrom<Vec<Vec<u8>>> for Matrix {
    type Error = &'static str;

    fn try_from(rows: Vec<Vec<u8>>) -> Result<Self, Self::Error> {
        if rows.len() > MOST_VERTICES as usize || rows.iter().any(|row| row.len() != rows.len()) {
            return Err("a matrix must be square, with at most 8 rows");
        }
        let entry = |u: u8, v: u8| rows[u as usize][v as usize];
        let matrix =
            Self::from_fn(rows.len() as u8, |u, v| u != v && entry(u, v) & entry(v, u) == 1);
        if Vec::from(matrix) != rows {
            return Err("a matrix must be symmetric, of 0s and 1s, with a zero diagonal");
        }
        Ok(matrix)
    }
}
