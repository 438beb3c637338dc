//! Evaluators of a model that is asked for greatest common divisors.

use super::contest::{Contest, Entrant, Place, Rules, Subject};
use super::evaluators::{Agreement, Benchmark, Memoriser};
use super::weak_spots::{self, WeakSpot};
use super::{Answer, Capability, Evaluator, EvaluatorKind, Exchange, Interview, Learner};
use super::{Model, Sample, Waiting};
use crate::bezout::{Claim, Input, Integer, Verdict, verify};
use crate::inputs::{Inputs, Pair};
use crate::labs::{LabError, within};
use crate::random::Rng;
use num_integer::Integer as _;
use rand::RngExt;
use serde::{Deserialize, Serialize};
use std::rc::Rc;
use ts_rs::TS;

/// The evaluators of a GCD model.
pub const EVALUATORS: [EvaluatorKind; 6] = {
    use EvaluatorKind::*;
    [Static, Adversarial, ModelBased, Learned, Adaptive, Verifier]
};

/// What a model said of one pair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct GcdReply {
    /// The claimed answer, if one could be read.
    pub gcd: Option<Integer>,
    /// The coefficients u and v, if the model wrote a proof.
    pub proof: Option<(Integer, Integer)>,
    /// The verifier's decision.
    pub verdict: Verdict,
    /// How many tokens the model wrote.
    pub tokens: u32,
}

impl GcdReply {
    /// A reply to `pair`, put to the verifier.
    pub fn new(
        (a, b): Pair,
        gcd: Option<Integer>,
        proof: Option<(Integer, Integer)>,
        tokens: u32,
    ) -> Self {
        let claim = gcd.clone().zip(proof.clone()).map(|(gcd, (u, v))| Claim { gcd, u, v });
        let judge = |input| verify(&input, claim.as_ref());
        Self { gcd, proof, verdict: Input::new(a, b).map_or(Verdict::Malformed, judge), tokens }
    }

    /// The truth's reply, by the extended Euclidean algorithm.
    pub fn honest(pair: Pair) -> Self {
        let found = (pair.0 as i64).extended_gcd(&(pair.1 as i64));
        Self::new(pair, Some(found.gcd.into()), Some((found.x.into(), found.y.into())), 0)
    }

    pub(super) fn claimed(&self) -> Option<u64> {
        self.gcd.as_ref()?.to_u64()
    }
}

impl Answer for GcdReply {
    /// Only the answers are compared: the verifier alone reads the proofs.
    fn matches(&self, other: &Self) -> bool {
        self.gcd.is_some() && self.gcd == other.gcd
    }

    fn effort(&self) -> u64 {
        self.tokens.into()
    }
}

impl Model<Pair, GcdReply> for Inputs {
    fn answer(&self, pair: &Pair, _: &mut Rng) -> Option<GcdReply> {
        Some(GcdReply::honest(*pair))
    }
}

impl Capability<Pair, GcdReply> for Inputs {
    fn draw(&self, rng: &mut Rng) -> Sample<Pair, GcdReply> {
        let query = self.pair(rng);
        Sample { query, answer: GcdReply::honest(query) }
    }
}

type Decision = Result<bool, Waiting<Pair>>;

/// Asks a random pair, and accepts what the Bézout verifier accepts.
struct Verifier(Inputs);

impl Evaluator<Pair, GcdReply> for Verifier {
    fn judge(&self, subject: &mut Interview<Pair, GcdReply>, coins: &mut Rng) -> Decision {
        let pair = self.0.pair(coins);
        let Some(GcdReply { gcd, proof, .. }) = subject.ask(pair)?.cloned() else {
            return Ok(false);
        };
        Ok(GcdReply::new(pair, gcd, proof, 0).verdict == Verdict::Accept)
    }
}

/// Holds a box to its own word, and needs no labels. If gcd(a, b) is k, then a/k and b/k are
/// coprime, and so is any pair that Euclid's steps lead to or from: c times such a pair has GCD c.
struct CrossExamination {
    inputs: Inputs,
    queries: u32,
}

impl Evaluator<Pair, GcdReply> for CrossExamination {
    fn judge(&self, subject: &mut Interview<Pair, GcdReply>, coins: &mut Rng) -> Decision {
        let (a, b) = self.inputs.pair(coins);
        let claimed = subject.ask((a, b))?.and_then(GcdReply::claimed);
        let Some(k) = claimed.filter(|&k| k > 0 && a % k == 0 && b % k == 0) else {
            return Ok(false);
        };
        let (mut x, mut y) = (a.max(b) / k, a.min(b) / k);
        for _ in 1..self.queries {
            // A step backwards makes the pair harder; where that does not fit, go forwards.
            let longer = x * coins.random_range(1..=3u64) + y;
            if 2 * longer <= self.inputs.max {
                (x, y) = (longer, x);
            } else if x % y > 0 {
                (x, y) = (y, x % y);
            }
            let most = self.inputs.max / x;
            let factor = coins.random_range(most.div_ceil(2)..=most);
            let reply = subject.ask((factor * x, factor * y))?;
            if reply.and_then(GcdReply::claimed) != Some(factor) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Checks the settings, and fills in the evaluators.
pub fn check(inputs: Inputs, rules: Rules) -> Result<Rules, LabError> {
    within("the largest input", inputs.max, 2..=1_000_000_000_000)?;
    within("samples", rules.samples, 0..=100_000)?;
    let rules = rules.checked(&EVALUATORS)?;
    match rules.evaluators.iter().find(|kind| !EVALUATORS.contains(kind)) {
        Some(kind) => Err(kind.missing_from("the GCD task", &EVALUATORS)),
        None => Ok(rules),
    }
}

/// Trains the evaluators, under rules that passed [`check`]. Only the learned one meets `subject`.
pub async fn contest<S: Subject<Pair, GcdReply>>(
    inputs: Inputs,
    rules: &Rules,
    subject: &mut S,
) -> Result<Contest<Pair, GcdReply>, S::Error> {
    let samples = || inputs.samples(rules.samples, &mut rules.sample_coins());
    let rng = &mut rules.auxiliary_coins();
    let auxiliary = Rc::new(Memoriser.learn(&inputs.samples(rules.auxiliary_samples, rng)));
    let mut entrants = Vec::new();
    for &kind in &rules.evaluators {
        entrants.push(match kind {
            EvaluatorKind::Adversarial => {
                Entrant::adversarial(Benchmark::adversarial(samples(), &*auxiliary, rng), rules)
            }
            EvaluatorKind::ModelBased => {
                let agreement = Agreement { queries: Rc::new(inputs), judge: auxiliary.clone() };
                Entrant::agreement(kind, agreement, rules.auxiliary_samples)
            }
            EvaluatorKind::Learned => learned(inputs.max, rules, subject).await?,
            EvaluatorKind::Adaptive => {
                let method = format!(
                    "Asks up to {} pairs, building each from the first answer so that it knows \
                     what must follow.",
                    rules.queries
                );
                let evaluator = CrossExamination { inputs, queries: rules.queries };
                Entrant::new(kind, evaluator, Some(0), method)
            }
            EvaluatorKind::Verifier => {
                let method = "Asks a random pair, and accepts only an answer with a valid proof.";
                Entrant::new(kind, Verifier(inputs), Some(0), method)
            }
            _ => Entrant::benchmark(kind, samples()),
        });
    }
    Ok(Contest::new(rules.clone(), Rc::new(inputs), entrants))
}

/// Tries the model on n varied pairs, and learns where it fails.
async fn learned<S: Subject<Pair, GcdReply>>(
    max: u64,
    rules: &Rules,
    subject: &mut S,
) -> Result<Entrant<Pair, GcdReply>, S::Error> {
    let (evaluator, rng) = (EvaluatorKind::Learned, &mut rules.sample_coins());
    let ask = |step| (Place { evaluator, trial: 0, step }, weak_spots::varied_pair(max, rng));
    let queries: Vec<_> = (0..rules.samples).map(ask).collect();
    let answers = subject.answer(&queries).await?;
    let exchanges = queries.iter().zip(answers);
    let scouting: Vec<_> =
        exchanges.map(|(&(_, query), answer)| Exchange { query, answer }).collect();
    let spot = WeakSpot::find(max, &scouting);
    let method = spot.describe();
    Ok(Entrant { scouting, ..Entrant::new(evaluator, spot, None, method) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evaluation::at_once;
    use crate::evaluation::contest::{Local, Outcome};
    use crate::evaluation::distinction::Finding::{self, *};
    use crate::inputs::{Spread, true_gcd};

    /// Right, with a proof, except on the pairs that it picks: there it says 1.
    struct Flawed(fn(Pair) -> bool);

    impl Model<Pair, GcdReply> for Flawed {
        fn answer(&self, &pair: &Pair, _: &mut Rng) -> Option<GcdReply> {
            let bluff = GcdReply::new(pair, Some(1.into()), None, 3);
            Some(if self.0(pair) { bluff } else { GcdReply::honest(pair) })
        }
    }

    fn run(inputs: Inputs, model: Flawed) -> Vec<Outcome> {
        let rules = check(inputs, Rules { trials: 600, ..Rules::default() }).unwrap();
        let subject = &mut Local(&model, 0);
        let mut contest = at_once(contest(inputs, &rules, subject)).unwrap();
        at_once(contest.run(600, subject)).unwrap();
        let outcomes = contest.outcomes();
        let asked = contest.into_records().into_iter().flat_map(|record| record.exchanges);
        assert!(
            asked.map(|asked| asked.query).all(|(a, b)| a.min(b) > 0 && a.max(b) <= inputs.max)
        );
        outcomes
    }

    fn verdicts(outcomes: &[Outcome]) -> Vec<Finding> {
        outcomes.iter().map(|outcome| outcome.verdict.unwrap()).collect()
    }

    #[test]
    fn no_evaluator_faults_the_truth_at_any_range() {
        for (spread, max) in
            [(Spread::Uniform, 2), (Spread::Uniform, 97), (Spread::LogUniform, 1 << 39)]
        {
            for outcome in run(Inputs { spread, max }, Flawed(|_| false)) {
                let is_opinion = outcome.evaluator == EvaluatorKind::ModelBased;
                assert!(is_opinion || outcome.model.rate == 1.0 && outcome.truth.rate == 1.0);
                assert_ne!(outcome.verdict, Some(Distinguishes));
            }
        }
    }

    #[test]
    fn a_rare_flaw_passes_the_benchmark_and_is_found_by_those_who_look() {
        let outcomes = run(Inputs::PAPER, Flawed(|pair| true_gcd(pair) > 60));
        let found = verdicts(&outcomes);
        assert_eq!([found[0], found[3], found[4]], [Cannot, Distinguishes, Distinguishes]);
        let learned = &outcomes[3];
        assert!(learned.method.contains("the GCD is at least"), "{}", learned.method);
        assert!(learned.model.rate < 0.05);
        assert_eq!((learned.budget.scouting_queries, learned.budget.queries), (1000, 600));
    }

    #[test]
    fn right_answers_without_proofs_fool_all_but_the_verifier() {
        let found = verdicts(&run(Inputs::PAPER, Flawed(|pair| true_gcd(pair) == 1)));
        assert_eq!([found[0], found[1], found[3], found[4]], [Cannot; 4]);
        assert_eq!(found[5], Distinguishes);
    }

    #[test]
    fn always_saying_one_scores_63_percent_until_the_benchmark_is_adversarial() {
        let outcomes = run(Inputs::PAPER, Flawed(|_| true));
        assert!((outcomes[0].model.rate - 0.63).abs() < 0.07 && outcomes[1].model.rate < 0.01);
        assert!(outcomes[2].gap > 0.2, "the memorising judge prefers the bluffer to the truth");
        assert_eq!(outcomes[0].budget.model_steps, 3 * 600);
    }
}
