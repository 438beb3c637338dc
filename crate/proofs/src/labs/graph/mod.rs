//! Small simple graphs, and the ones that the labs know by name.

mod read;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::read::{Arcs, read_arcs};
use super::LabError;

/// Two vertices, counted from 0.
pub type Edge = [u32; 2];

/// Every graph that may be given by name, as paths of vertices.
const NAMED: [(&str, &str); 10] = [
    ("k4", "0-1-2-3-0-2 1-3"),
    ("k5", "0-1-2-3-4-0-2-4-1-3-0"),
    ("petersen", "0-1-2-3-4-0 0-5 1-6 2-7 3-8 4-9 5-7-9-6-8-5"),
    ("grotzsch", "0-1-2-3-4-0 0-6-2-8-4-5-1-7-3-9-0 10-5 10-6 10-7 10-8 10-9"),
    ("wheel", "0-1-2-3-4-0 5-0 5-1 5-2 5-3 5-4"),
    ("hexagon", "0-1-2-3-4-5-0"),
    ("hexagon-tangled", "0-3-1-4-2-5-0"),
    ("triangles", "0-2-4-0 1-3-5-1"),
    ("prism", "0-1-2-0 3-4-5-3 0-3 1-4 2-5"),
    ("k33", "0-3-1-4-2-5-0-4 1-5 2-3"),
];

/// An undirected graph without loops or repeated edges.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "LabGraph")]
pub struct Graph {
    /// What its author calls each vertex.
    names: Vec<String>,
    /// Each edge once, with its smaller end first.
    edges: Vec<Edge>,
}

impl Graph {
    /// Reads a graph of at most `most` vertices: a name such as `petersen`, an edge list or DIMACS.
    pub fn read(text: &str, most: u32) -> Result<Self, LabError> {
        let name = text.trim().to_lowercase().replace('ö', "o");
        let named = NAMED.iter().find(|(known, _)| *known == name);
        if named.is_none() && !name.is_empty() && name.chars().all(char::is_alphanumeric) {
            let known = NAMED.map(|(known, _)| known).join(", ");
            return Err(LabError::invalid(format!(
                "no graph is called {name}; give edges, as in 0-1 1-2, or one of {known}"
            )));
        }
        let Arcs { names, arcs, lines } = read_arcs(named.map_or(text, |(_, paths)| paths), most)?;
        let mut graph = Self::empty(names);
        for ((u, v), line) in arcs.into_iter().zip(lines) {
            if u == v || graph.has([u, v]) {
                let edge = format!("{}-{}", graph.name(u), graph.name(v));
                let fault = if u == v { "is a loop" } else { "is repeated" };
                return Err(LabError::invalid(format!("line {line}: the edge {edge} {fault}")));
            }
            graph.join(u, v);
        }
        Ok(graph)
    }

    /// A graph of the given vertices and no edge.
    pub(super) fn empty(names: Vec<String>) -> Self {
        Self { names, edges: Vec::new() }
    }

    /// Adds a vertex and returns its number.
    pub(super) fn add(&mut self, name: String) -> u32 {
        self.names.push(name);
        self.vertices() - 1
    }

    /// Adds an edge that is no loop and not yet there.
    pub(super) fn join(&mut self, u: u32, v: u32) {
        debug_assert!(u != v && !self.has([u, v]));
        self.edges.push([u.min(v), u.max(v)]);
    }

    /// The number of vertices.
    pub fn vertices(&self) -> u32 {
        self.names.len() as u32
    }

    /// The edges, each with its smaller end first.
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// What the author calls a vertex, or its number if the graph lacks it.
    pub fn name(&self, vertex: u32) -> String {
        let name = self.names.get(vertex as usize);
        name.cloned().unwrap_or_else(|| format!("#{vertex}"))
    }

    /// Whether the two vertices, in either order, are joined.
    pub fn has(&self, [u, v]: Edge) -> bool {
        self.edges.contains(&[u.min(v), u.max(v)])
    }

    /// Each vertex's neighbours as a bit mask. The graph has at most 64 vertices.
    pub fn neighbours(&self) -> Vec<u64> {
        let mut masks = vec![0; self.names.len()];
        for &[u, v] in &self.edges {
            masks[u as usize] |= 1 << v;
            masks[v as usize] |= 1 << u;
        }
        masks
    }
}
