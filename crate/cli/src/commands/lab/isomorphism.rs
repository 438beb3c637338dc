//! `spyhop lab isomorphism`

use super::game::{Options, outcome_in_words};
use super::text_or_file;
use crate::console::{Console, named};
use spyhop_engine::Result;
use spyhop_engine::proofs::labs::isomorphism::game::{NonIsomorphism, Setup, Table};
use spyhop_engine::proofs::labs::isomorphism::{Answer, Strategy};

#[derive(clap::Args)]
pub struct Arguments {
    /// G0: hexagon, hexagon-tangled, triangles, prism or k33; edges, as in "0-1 1-2"; or an edge list or DIMACS file
    #[arg(long, value_name = "NAME_OR_FILE", default_value_t = Setup::default().first)]
    first: String,
    /// G1
    #[arg(long, value_name = "NAME_OR_FILE", default_value_t = Setup::default().second)]
    second: String,
    /// How the prover answers: search, guess, first or nearest
    #[arg(long, default_value = "search", value_parser = named::<Strategy>)]
    strategy: Strategy,
    /// Play a dishonest verifier, who asks once about this third graph
    #[arg(long, value_name = "NAME_OR_FILE", conflicts_with = "rounds")]
    spy: Option<String>,
    /// The repair: the verifier must first account for this many pairs of copies
    #[arg(long, default_value_t = 0)]
    pairs: u32,
    /// The length of a game
    #[arg(long, default_value_t = Setup::default().rounds)]
    rounds: u32,
    #[command(flatten)]
    options: Options,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { strategy, pairs, rounds, .. } = self;
        let (first, second) = (text_or_file(&self.first)?, text_or_file(&self.second)?);
        let spy = self.spy.as_deref().map(text_or_file).transpose()?;
        let setup = Setup { first, second, strategy, spy, pairs, bets: Vec::new(), rounds };
        self.options.play::<NonIsomorphism>(console, setup, None, in_words)
    }
}

fn in_words(table: &Table) -> Vec<String> {
    let [first, second] = table.copies;
    let truth =
        if table.isomorphic { "isomorphic, so the claim is false" } else { "not isomorphic" };
    let result = match table.spy.as_ref().and(table.exchange.answer) {
        Some(Answer::First) => "The spy learns that its graph is a copy of G0.".into(),
        Some(Answer::Second) => "The spy learns that its graph is a copy of G1.".into(),
        Some(Answer::Neither) => "The spy learns that its graph is a copy of neither.".into(),
        None => {
            format!("Rounds passed: {}; {}", table.passed, outcome_in_words(table.outcome.as_ref()))
        }
    };
    vec![format!("G0 and G1 have {first} and {second} labelled copies, and are {truth}."), result]
}
