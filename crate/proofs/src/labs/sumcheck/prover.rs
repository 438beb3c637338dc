//! The prover. It exists for every formula, but its time is exponential in the variables.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::cheater::{self, Lie};
use super::{Field, Instance, Operator, Round, Verifier};

/// What a prover sends while its claim is false. With a true claim each is the honest prover.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "SumcheckStrategy")]
pub enum Strategy {
    /// Bends g to fit the claim, meeting the true g at as many points as the degree allows.
    #[default]
    Cheater,
    /// Sends the true g, and is caught at once.
    Honest,
}

impl Strategy {
    /// What it sends in place of the true `g`. That is `g` itself, with no roots, unless it cheats.
    pub(super) fn bend(self, field: Field, verifier: &Verifier, g: Vec<u64>) -> Lie {
        let lie = (self == Self::Cheater).then(|| cheater::best(field, verifier, &g)).flatten();
        lie.unwrap_or(Lie { roots: Vec::new(), polynomial: g })
    }
}

/// A prover with its tables.
#[derive(Clone, Debug)]
pub struct Prover {
    instance: Instance,
    /// `values[k][b]`: what the operators from place k on give, with the first k variables set to
    /// the bits of b, lowest first.
    values: Vec<Vec<u64>>,
    /// When counting, for each variable: each set of clauses that the later variables can leave
    /// unsatisfied, with the number of ways. None of this depends on the challenges.
    leftovers: Vec<Vec<(u128, u64)>>,
}

impl Prover {
    /// Works the whole formula out.
    pub fn new(instance: &Instance) -> Self {
        let Instance { formula, field, .. } = instance;
        let truth_table = formula.unsatisfied(0).into_iter().map(|set| u64::from(set == 0));
        let mut values: Vec<Vec<u64>> = vec![truth_table.collect()];
        for &(operator, _) in formula.prefix.iter().rev() {
            let (zero, one) = values[0].split_at(values[0].len() / 2);
            let joined = zero.iter().zip(one).map(|(&a, &b)| operator.apply(*field, [a, b], 0));
            values.insert(0, joined.collect());
        }
        let leftovers = |variable: usize| {
            // A clause with none but later variables is 0 if they leave it unsatisfied.
            let hopeless = formula.clauses.iter().rev().fold(0, |set, clause| {
                set << 1 | u128::from(clause.iter().all(|l| l.variable as usize > variable))
            });
            let mut ways = BTreeMap::new();
            for set in formula.unsatisfied(variable + 1) {
                if set & hopeless == 0 {
                    *ways.entry(set).or_default() += 1;
                }
            }
            ways.into_iter().collect()
        };
        let counted = if formula.is_quantified() { 0 } else { formula.variables() };
        Self {
            instance: instance.clone(),
            values,
            leftovers: (0..counted).map(leftovers).collect(),
        }
    }

    /// The instance.
    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    /// The number of solutions, or the truth value.
    pub fn truth(&self) -> u64 {
        self.values[0][0]
    }

    /// A false claim: one solution more, or the other truth value.
    pub fn lie(&self) -> u64 {
        let quantified = self.instance.formula.is_quantified();
        if quantified { 1 - self.truth() } else { self.instance.field.add(self.truth(), 1) }
    }

    /// Its polynomial for the round that `verifier` is in. There is none after the last.
    pub fn respond(&self, strategy: Strategy, verifier: &Verifier) -> Vec<u64> {
        let Some(round) = verifier.round() else { return Vec::new() };
        let g = self.polynomial(round, verifier.point());
        strategy.bend(self.instance.field, verifier, g).polynomial
    }

    /// The true g of a round, with all `degree + 1` coefficients.
    pub fn polynomial(&self, round: Round, point: &[u64]) -> Vec<u64> {
        let Instance { formula, field, .. } = &self.instance;
        let Round { operator, variable, block, .. } = round;
        if operator == Operator::Sum {
            return self.weighted_formula(round, point, self.leftovers[variable].iter().copied());
        }
        if operator != Operator::Linearise {
            // What remains is linear in each variable, so its table determines it.
            let table = substitute(*field, &self.values[block + 1], &point[..block]);
            return vec![table[0], field.sub(table[1], table[0])];
        }
        // The block's later linearisations blend the 0/1 settings b of their variables.
        let weights = blend(*field, &point[variable + 1..=block]);
        let Some(&(next, _)) = formula.prefix.get(block + 1) else {
            let sets = formula.unsatisfied(variable + 1);
            return self.weighted_formula(round, point, sets.into_iter().zip(weights));
        };
        // The table's index is now x, then b, then the next quantifier's variable.
        let table = substitute(*field, &self.values[block + 2], &point[..variable]);
        let mut g = vec![0; 3];
        for (b, &weight) in weights.iter().enumerate() {
            let [zero, one] = [2 * b, 2 * b + table.len() / 2]
                .map(|at| [table[at], field.sub(table[at + 1], table[at])]);
            let both = field.product(&zero, &one);
            if next == Operator::ForAll {
                field.add_scaled(&mut g, weight, &both);
            } else {
                field.add_scaled(&mut g, weight, &zero);
                field.add_scaled(&mut g, weight, &one);
                field.add_scaled(&mut g, field.sub(0, weight), &both);
            }
        }
        g
    }

    /// Σ weight·φ(challenges, x, later variables), each setting of the later variables being given
    /// by the clauses that it leaves unsatisfied. The others are 1.
    fn weighted_formula(
        &self,
        round: Round,
        point: &[u64],
        settings: impl Iterator<Item = (u128, u64)>,
    ) -> Vec<u64> {
        let Instance { formula, field, .. } = &self.instance;
        let clause_in_x = |clause: &Vec<super::Literal>| {
            let mut polynomial = vec![field.sub(0, 1)];
            for literal in clause.iter().filter(|l| l.variable as usize <= round.variable) {
                let [at_zero, at_one] = [0, 1].map(|x| literal.falsity(*field, x));
                polynomial = match literal.variable as usize {
                    v if v < round.variable => {
                        field.product(&[literal.falsity(*field, point[v])], &polynomial)
                    }
                    _ => field.product(&[at_zero, field.sub(at_one, at_zero)], &polynomial),
                };
            }
            polynomial[0] = field.add(polynomial[0], 1);
            polynomial
        };
        let clauses: Vec<Vec<u64>> = formula.clauses.iter().map(clause_in_x).collect();
        let mut g = vec![0; round.degree as usize + 1];
        for (set, mut weight) in settings {
            let mut product = vec![1];
            for (_, clause) in clauses.iter().enumerate().filter(|(i, _)| set >> i & 1 == 1) {
                match clause[..] {
                    [constant] => weight = field.mul(weight, constant),
                    _ => product = field.product(clause, &product),
                }
            }
            field.add_scaled(&mut g, weight, &product);
        }
        g
    }
}

/// The table of a multilinear polynomial after its first variables are set to `values`.
fn substitute(field: Field, table: &[u64], values: &[u64]) -> Vec<u64> {
    values.iter().fold(table.to_vec(), |table, &value| {
        table.chunks(2).map(|pair| field.line(pair[0], pair[1], value)).collect()
    })
}

/// For each 0/1 setting b, lowest bit first: the product of r where b is 1 and 1 − r where it is 0.
fn blend(field: Field, values: &[u64]) -> Vec<u64> {
    values.iter().fold(vec![1], |weights, &r| {
        let scaled = |factor| weights.iter().map(move |&weight| field.mul(weight, factor));
        scaled(field.sub(1, r)).chain(scaled(r)).collect()
    })
}
