//! `spyhop lab sumcheck`

use super::game::{Options, chance_in_words, outcome_in_words};
use super::text_or_file;
use crate::console::{Console, named};
use spyhop_engine::Result;
use spyhop_engine::proofs::labs::sumcheck::game::{Move, Setup, Sumcheck, Table};
use spyhop_engine::proofs::labs::sumcheck::{Residue, Strategy};
use spyhop_engine::proofs::labs::wire::name_of;

#[derive(clap::Args)]
pub struct Arguments {
    /// Text such as "forall x1 exists x2 (x1 | !x2) (!x1 | x2)", or a DIMACS or QDIMACS file
    #[arg(long, value_name = "TEXT_OR_FILE", default_value_t = Setup::default().formula)]
    formula: String,
    /// The modulus, up to 2^61 - 1 [default: 97, or a larger prime if the formula needs one]
    #[arg(long)]
    prime: Option<u64>,
    /// The count, or 1 for true and 0 for false [default: the true value]
    #[arg(long)]
    claim: Option<u64>,
    /// Claim one solution more, or the other truth value
    #[arg(long, conflicts_with = "claim")]
    lie: bool,
    /// What the prover sends while its claim is false: cheater or honest
    #[arg(long, default_value = "cheater", value_parser = named::<Strategy>)]
    strategy: Strategy,
    /// Play the verifier: the first challenges, as in 5,11,23
    #[arg(long, value_delimiter = ',')]
    challenges: Vec<u64>,
    #[command(flatten)]
    options: Options,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { formula, prime, claim, lie, strategy, challenges, options } = self;
        let (prime, claim) = (prime.map(Residue), claim.map(Residue));
        let setup = Setup { formula: text_or_file(&formula)?, prime, claim, lie, strategy };
        let chosen = challenges
            .into_iter()
            .flat_map(|r| [Move::Next, Move::Challenge { value: Residue(r) }]);
        options.play::<Sumcheck>(
            console,
            setup,
            Some(chosen.chain([Move::Finish]).collect()),
            in_words,
        )
    }
}

fn in_words(table: &Table) -> Vec<String> {
    let (Residue(claim), Residue(truth)) = (table.exchanges[0].claim, table.exchanges[0].truth);
    let mut lines = vec![format!(
        "Modulo {}, the prover claims {claim}; the true value is {truth}.",
        table.prime.0
    )];
    for (round, exchange) in table.rounds.iter().zip(&table.exchanges) {
        let (operator, variable) = (name_of(&round.operator), table.formula.number(round.variable));
        let g: Vec<u64> = exchange.polynomial.iter().map(|coefficient| coefficient.0).collect();
        let falsity = if exchange.claim == exchange.truth { "" } else { " (false)" };
        let challenge =
            exchange.challenge.map_or(String::new(), |r| format!(", challenge {}", r.0));
        lines.push(format!(
            "  {operator} x{variable}: claim {}{falsity}, g = {g:?}{challenge}",
            exchange.claim.0
        ));
    }
    lines.extend(
        table
            .last_check
            .map(|[claim, value]| format!("  last check: claim {}, formula {}", claim.0, value.0)),
    );
    lines.push(outcome_in_words(table.outcome.as_ref()));
    lines.push(format!(
        "A false claim passes with a chance of at most {}.",
        chance_in_words(table.bound)
    ));
    lines
}
