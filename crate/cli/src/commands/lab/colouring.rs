//! `spyhop lab colouring` and `spyhop lab bid`

use super::game::{Options, chance_in_words, outcome_in_words};
use super::text_or_file;
use crate::console::{Console, named};
use spyhop_engine::Result;
use spyhop_engine::proofs::labs::colouring::auction::{self, Auction};
use spyhop_engine::proofs::labs::colouring::game::{Colouring, Setup, Table};
use spyhop_engine::proofs::labs::colouring::{Opened, Picker, Rules, Simulator, Strategy};

/// The rounds that are printed one by one, counted back from the last.
const ROUNDS_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// k4, k5, wheel, grotzsch, petersen or prism; edges, as in "0-1 1-2"; or an edge list or DIMACS file
    #[arg(long, value_name = "NAME_OR_FILE", default_value_t = Setup::default().graph)]
    graph: String,
    /// The prover's painting, as in 0,1,2,0 [default: the best there is]
    #[arg(long, value_delimiter = ',')]
    colours: Option<Vec<u8>>,
    /// What the prover does about bad edges: bluff, extra-colours or switch
    #[arg(long, default_value = "bluff", value_parser = named::<Strategy>)]
    strategy: Strategy,
    /// Forge the game by rewinding, with no painting: guess or scatter
    #[arg(long, value_parser = named::<Simulator>, conflicts_with_all = ["colours", "strategy"])]
    simulator: Option<Simulator>,
    /// The most tries that the simulator makes at one round
    #[arg(long, default_value_t = Setup::default().cap, requires = "simulator")]
    cap: u32,
    /// How the verifier picks its edge: honest or hashing
    #[arg(long, default_value = "honest", value_parser = named::<Picker>)]
    verifier: Picker,
    /// Sabotage: keep the same names for the colours in every round
    #[arg(long)]
    no_renaming: bool,
    /// Sabotage: seal envelopes without nonces
    #[arg(long)]
    no_nonces: bool,
    /// Sabotage: accept colours beyond the third
    #[arg(long)]
    no_range_check: bool,
    /// The length of a game
    #[arg(long, default_value_t = Setup::default().rounds)]
    rounds: u32,
    #[command(flatten)]
    options: Options,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { colours, strategy, simulator, cap, verifier: picker, rounds, .. } = self;
        let rules = Rules {
            renaming: !self.no_renaming,
            nonces: !self.no_nonces,
            range: !self.no_range_check,
        };
        let setup = Setup {
            graph: text_or_file(&self.graph)?,
            colours,
            strategy,
            simulator,
            cap,
            picker,
            rules,
            rounds,
        };
        self.options.play::<Colouring>(console, setup, None, in_words)
    }
}

fn in_words(table: &Table) -> Vec<String> {
    let Table { graph, facts, opened, passed, rewinds, .. } = table;
    let (vertices, edges) = (graph.vertices(), graph.edges().len());
    let mut lines = vec![
        format!(
            "{vertices} vertices, {edges} edges, {} proper colourings; fewest bad edges: {}.",
            facts.colourings, facts.least_bad
        ),
        format!("{} rounds bring any bluff down to 2^-40.", facts.rounds_for_40_bits),
        match table.expected_tries {
            Some(tries) => {
                format!("The simulator rewound {rewinds} times; it expects {tries} tries a round.")
            }
            None => format!(
                "The prover paints {:?}; bad edges: {}.",
                table.colours,
                table.bad_edges.len()
            ),
        },
    ];
    for (round, Opened { edge, colours: [a, b] }) in
        opened.iter().enumerate().skip(opened.len().saturating_sub(ROUNDS_SHOWN))
    {
        let [u, v] = edge.map(|end| graph.name(end));
        lines.push(format!("  round {:>2}: edge {u}-{v} opens to {a} and {b}", round + 1));
    }
    if table.stolen {
        let noted: Vec<_> = table
            .notebook
            .iter()
            .map(|colour| colour.map_or("?".into(), |c| c.to_string()))
            .collect();
        lines.push(format!("The verifier has stolen the painting: {}.", noted.join(", ")));
    }
    lines.push(format!("Rounds passed: {passed}; {}", outcome_in_words(table.outcome.as_ref())));
    lines
}

#[derive(clap::Args)]
pub struct BidArguments {
    /// The width of the bid, from 1 to 8
    #[arg(long, default_value_t = auction::Setup::default().bits)]
    bits: u32,
    /// The secret number under the seal
    #[arg(long, default_value_t = auction::Setup::default().bid)]
    bid: u32,
    /// The public number to beat
    #[arg(long, default_value_t = auction::Setup::default().price)]
    price: u32,
    /// Cheat: prove with this bid after sealing the other
    #[arg(long, value_name = "BID")]
    swap: Option<u32>,
    /// The rounds in the seal; a batch plays at most 60 [default: enough for an error of 2^-40]
    #[arg(long)]
    rounds: Option<u32>,
    #[command(flatten)]
    options: Options,
}

impl BidArguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { bits, bid, price, swap, rounds, options } = self;
        options.play::<Auction>(console, auction::Setup { bits, bid, price, swap, rounds }, None, |table| {
            let (vertices, edges) = (table.graph.vertices(), table.graph.edges().len());
            let outcome = outcome_in_words(table.outcome.as_ref());
            vec![
                format!("\"The bid is above {price}\" is a graph of {vertices} vertices and {edges} edges."),
                format!("Seal: {}", table.seal.unwrap_or_default()),
                format!("Rounds passed: {} of {}; {outcome}", table.passed, table.rounds),
                format!("A losing bid gets this far with a chance of at most {}.", chance_in_words(table.bound)),
            ]
        })
    }
}
