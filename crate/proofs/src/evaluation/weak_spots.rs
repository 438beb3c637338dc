//! The learned evaluator of GCD models: it finds a rule for the pairs that a model gets wrong,
//! and then asks new pairs that fit the rule.

use super::gcd::GcdReply;
use super::{Evaluator, Exchange, Interview, Waiting};
use crate::inputs::{Inputs, Pair, Spread, true_gcd};
use crate::random::Rng;
use crate::stats::Count;
use rand::RngExt;
use std::collections::BTreeSet;

/// What a rule may speak of, in the order of [`traits`].
const TRAITS: [&str; 7] = [
    "the GCD",
    "the larger number",
    "the smaller number",
    "the number of Euclid's steps",
    "the largest quotient",
    "the difference",
    "a over b, in percent,",
];

fn traits((a, b): Pair) -> [u64; 7] {
    let (mut x, mut y, mut steps, mut quotient) = (a.max(b), a.min(b), 0, 0);
    while y > 0 {
        (quotient, steps) = (quotient.max(x / y), steps + 1);
        (x, y) = (y, x % y);
    }
    [x, a.max(b), a.min(b), steps, quotient, a.abs_diff(b), 100 * a / b]
}

/// A pair from 1 to `max`, from one of five families that strain a model in different ways.
pub fn varied_pair(max: u64, rng: &mut Rng) -> Pair {
    let [small, any] = [Spread::LogUniform, Spread::Uniform].map(|spread| Inputs { spread, max });
    let (a, b) = match rng.random_range(0..5u32) {
        0 => any.pair(rng),
        1 => (any.number(rng), small.number(rng)),
        // A planted common factor.
        2 => {
            let factor = small.number(rng);
            let (x, y) = Inputs { max: max / factor, ..any }.pair(rng);
            (factor * x, factor * y)
        }
        // Neighbours, whose leading digits agree.
        3 => {
            let a = any.number(rng);
            (a, a + 1 - Inputs { max: a, ..small }.number(rng))
        }
        // A long run of Euclid, built backwards from small quotients.
        _ => {
            let mut pair = (Inputs { max: max.min(9), ..small }.number(rng), 0);
            loop {
                let longer = pair.0 * Inputs { max: 3, ..small }.number(rng) + pair.1;
                if longer > max {
                    break (pair.0, pair.1.max(1));
                }
                pair = (longer, pair.0);
            }
        }
    };
    if rng.random() { (a, b) } else { (b, a) }
}

/// One trait is at least, or at most, a bound.
#[derive(Clone, Copy)]
struct Condition {
    which: usize,
    at_least: bool,
    bound: u64,
}

impl Condition {
    fn holds(&self, traits: &[u64; 7]) -> bool {
        if self.at_least {
            traits[self.which] >= self.bound
        } else {
            traits[self.which] <= self.bound
        }
    }
}

/// The pairs on which a model failed most.
pub struct WeakSpot {
    max: u64,
    rule: Vec<Condition>,
    /// The failures among the scouted pairs that fit the rule.
    failures: Count,
    scouted: BTreeSet<Pair>,
}

/// How bad a set of pairs surely is. A lower bound favours a rule with evidence over a lucky one.
fn badness(failures: Count) -> f64 {
    failures.anytime(0.05).low
}

impl WeakSpot {
    /// Adds up to three conditions, each the one that most raises the failure rate's lower bound.
    pub fn find(max: u64, scouting: &[Exchange<Pair, GcdReply>]) -> Self {
        let failed = |Exchange { query, answer }: &Exchange<Pair, GcdReply>| {
            answer.as_ref().and_then(GcdReply::claimed) != Some(true_gcd(*query))
        };
        let mut cases: Vec<_> = scouting.iter().map(|it| (traits(it.query), failed(it))).collect();
        let mut failures: Count = cases.iter().map(|case| case.1).collect();
        // New pairs are found by rejection, so a rule must keep a fiftieth of them.
        let fewest = (scouting.len() as u64 / 50).max(10);
        let mut rule = Vec::new();
        while rule.len() < 3 {
            let mut best = None;
            for condition in conditions(&cases) {
                let inside = cases.iter().filter(|case| condition.holds(&case.0));
                let count: Count = inside.map(|case| case.1).collect();
                if count.trials >= fewest && badness(count) > badness(failures) + 1e-9 {
                    (best, failures) = (Some(condition), count);
                }
            }
            let Some(condition) = best else { break };
            cases.retain(|case| condition.holds(&case.0));
            // A tighter bound takes the place of a looser one.
            let side = |it: &Condition| (it.which, it.at_least);
            rule.retain(|earlier| side(earlier) != side(&condition));
            rule.push(condition);
        }
        Self { max, rule, failures, scouted: scouting.iter().map(|it| it.query).collect() }
    }

    /// What it found and what it asks, as sentences.
    pub fn describe(&self) -> String {
        let Count { successes, trials } = self.failures;
        let words = self.rule.iter().map(|Condition { which, at_least, bound }| {
            format!("{} is at {} {bound}", TRAITS[*which], if *at_least { "least" } else { "most" })
        });
        match words.collect::<Vec<_>>().join(" and ").as_str() {
            "" => format!(
                "Scouted {trials} varied pairs, and saw {successes} errors with no pattern. \
                 Asks new varied pairs."
            ),
            rule => format!(
                "Asks new pairs where {rule}: in scouting, the model got {successes} of {trials} \
                 such pairs wrong."
            ),
        }
    }
}

/// Both sides of every 40th quantile of every trait.
fn conditions(cases: &[([u64; 7], bool)]) -> Vec<Condition> {
    let of_trait = |which: usize| {
        let mut values: Vec<u64> = cases.iter().map(|case| case.0[which]).collect();
        values.sort_unstable();
        let bounds: BTreeSet<u64> = values.into_iter().step_by(cases.len() / 40 + 1).collect();
        let sides = move |bound| [true, false].map(|at_least| Condition { which, at_least, bound });
        bounds.into_iter().flat_map(sides)
    };
    (0..TRAITS.len()).flat_map(of_trait).collect()
}

impl Evaluator<Pair, GcdReply> for WeakSpot {
    fn judge(
        &self,
        subject: &mut Interview<Pair, GcdReply>,
        coins: &mut Rng,
    ) -> Result<bool, Waiting<Pair>> {
        let is_wanted = |pair: &Pair| {
            let traits = traits(*pair);
            self.rule.iter().all(|part| part.holds(&traits)) && !self.scouted.contains(pair)
        };
        // In a tiny range scouting may have used every pair up.
        let found = (0..2000).map(|_| varied_pair(self.max, coins)).find(is_wanted);
        let pair = found.unwrap_or_else(|| varied_pair(self.max, coins));
        subject.expect(pair, &GcdReply::honest(pair))
    }
}
