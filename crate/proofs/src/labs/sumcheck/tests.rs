use proptest::prelude::*;
use serde_json::{Value, json};

use super::Strategy;
use super::*;
use crate::labs::agrees;
use crate::labs::wire::{damage, serialise};
use crate::random::seeded;
use crate::stats::Count;

fn instance(prefix: &str, p: u64) -> Instance {
    Instance::new(Formula::read(&format!("{prefix} {EXAMPLE}")).unwrap(), p).unwrap()
}

/// The honest messages and the claims that follow them, for the given challenges.
fn honest_game(instance: &Instance, challenges: &[u64]) -> (Vec<Vec<u64>>, Vec<u64>) {
    let (prover, mut verifier) = (Prover::new(instance), Verifier::new(instance));
    verifier.hear(&Message::Claim { value: Residue(prover.truth()) }).unwrap();
    let game = challenges.iter().map(|&r| {
        let g = prover.respond(Strategy::Honest, &verifier);
        verifier.hear(&Message::polynomial(&g)).unwrap();
        verifier.hear(&Message::Challenge { value: Residue(r) }).unwrap();
        (g, verifier.claim().unwrap())
    });
    let game = game.unzip();
    verifier.finish().unwrap();
    game
}

#[test]
fn the_reference_count() {
    let instance = instance("", 97);
    assert_eq!(Prover::new(&instance).truth(), 2);
    let (messages, claims) = honest_game(&instance, &[5, 11, 23]);
    assert_eq!(messages, [vec![0, 3, 96, 0], vec![82, 16, 4, 0], vec![61, 24, 45, 45, 21]]);
    assert_eq!(claims, [87, 63, 34]);
    assert!((instance.soundness_error() - 0.09962).abs() < 5e-6);
}

#[test]
fn the_reference_quantified_formulas() {
    let true_one = instance("∃x1 ∀x2 ∃x3", 97);
    assert_eq!(Prover::new(&true_one).truth(), 1);
    let (messages, claims) = honest_game(&true_one, &[2, 3, 5, 7, 11, 13, 17, 19, 23]);
    assert_eq!(claims, [2, 9, 3, 7, 62, 9, 57, 68, 66]);
    assert_eq!(messages[8], [78, 84, 90, 67, 94]);
    for prefix in ["∀x1 ∃x2 ∃x3", "∀x1 ∀x2 ∃x3"] {
        let instance = instance(prefix, 97);
        assert_eq!(Prover::new(&instance).truth(), 0);
        let degrees: Vec<u32> = instance.rounds().iter().map(|round| round.degree).collect();
        assert_eq!(degrees, [1, 2, 1, 2, 2, 1, 3, 3, 4]);
        assert!((instance.soundness_error() - 0.18007).abs() < 5e-6);
    }
}

#[test]
fn the_cheater_wins_at_the_predicted_rate_and_falls_only_at_the_last_check() {
    let rng = &mut seeded(1, 0);
    for prefix in ["", "∀x1 ∃x2 ∃x3", "∀x1 ∀x2 ∃x3", "∃x1 ∀x2 ∃x3"] {
        for p in [11, 97, LARGEST_PRIME] {
            let instance = instance(prefix, p);
            let prover = Prover::new(&instance);
            let trials = if p == LARGEST_PRIME { 100 } else { 5_000 };
            let games =
                (0..trials).map(|_| play(&prover, Strategy::Cheater, prover.lie(), rng, |_| ()));
            let wins: Count = games
                .map(|game| game.map_err(|no| assert_eq!(no.check, Check::Final)).is_ok())
                .collect();
            assert!(
                agrees(wins.successes, trials, instance.soundness_error()),
                "{prefix} {wins:?}"
            );
            let caught = play(&prover, Strategy::Honest, prover.lie(), rng, |_| ());
            assert_eq!(caught.unwrap_err().check, Check::Equation);
        }
    }
    assert!((instance("", LARGEST_PRIME).soundness_error() * 2f64.powi(61) - 10.0).abs() < 1e-9);
}

#[test]
fn a_quantifier_over_nothing_but_falsehood_needs_a_square_root() {
    let instance = Instance::new(Formula::read("∀x1 (x1) (!x1)").unwrap(), 97).unwrap();
    let mut verifier = Verifier::new(&instance);
    verifier.hear(&Message::Claim { value: Residue(1) }).unwrap();
    for root in [0, 1] {
        assert!(cheater::with_roots(instance.field(), &verifier, &[0, 0], vec![root]).is_err());
    }
    let lie = cheater::best(instance.field(), &verifier, &[0, 0]).unwrap();
    verifier.hear(&Message::polynomial(&lie.polynomial)).unwrap();
}

#[test]
fn primes_and_square_roots() {
    let by_division =
        |n: u64| n > 1 && (2..n).take_while(|d| d * d <= n).all(|d| !n.is_multiple_of(d));
    assert!((0..5_000).all(|n| is_prime(n) == by_division(n)));
    assert!(is_prime(LARGEST_PRIME) && !is_prime(3_215_031_751) && !is_prime(u64::MAX));
    for p in [3, 5, 17, 97, 257] {
        let field = Field::new(p).unwrap();
        let roots = (0..p).filter_map(|a| field.sqrt(a).map(|root| assert_eq!(root * root % p, a)));
        assert_eq!(roots.count() as u64, p.div_ceil(2));
    }
}

#[test]
fn an_unfit_prime_is_refused() {
    let refusal =
        |text: &str, p| Instance::new(Formula::read(text).unwrap(), p).unwrap_err().to_string();
    assert!(refusal(EXAMPLE, 91).contains("not prime; the next prime is 97"));
    assert!(refusal(EXAMPLE, 7).contains("above 8 (2^3"));
    assert!(refusal("∃x1 (x1) (x1) (x1)", 5).contains("above 5 (the highest degree"));
    assert!(refusal(EXAMPLE, u64::MAX).contains("the prime must be from 3 to"));
}

fn transcript(instance: &Instance) -> Vec<Value> {
    let (prover, mut transcript) = (Prover::new(instance), Vec::new());
    let record = |message: &Message| transcript.push(serialise(message));
    play(&prover, Strategy::Honest, prover.truth(), &mut seeded(2, 0), record).unwrap();
    transcript
}

#[test]
fn each_malformed_message_names_its_check() {
    let instance = instance("", 97);
    let polynomial =
        |coefficients: Value| json!({"kind": "polynomial", "coefficients": coefficients});
    for (message, check) in [
        (polynomial(json!([0, 3, 96, 0, 0])), Check::Degree),
        (polynomial(json!([])), Check::Degree),
        (polynomial(json!([97, 3, 96])), Check::Range),
        (polynomial(json!([0, 3, -1])), Check::Format),
        (polynomial(json!([0, 3])), Check::Equation),
        (json!({"kind": "challenge", "value": 5}), Check::Order),
        (json!({"kind": "claim", "value": 2}), Check::Order),
        (json!("hello"), Check::Format),
    ] {
        let transcript = [json!({"kind": "claim", "value": 2}), message];
        assert_eq!(Verifier::new(&instance).replay(&transcript).unwrap_err().check, check);
    }
}

/// The definition, with no table and no arithmetic modulo p.
fn by_definition(prefix: &[Operator], clauses: &[Vec<i32>], set: &mut Vec<bool>) -> u64 {
    let Some(&operator) = prefix.get(set.len()) else {
        let holds = |literal: &i32| set[literal.unsigned_abs() as usize - 1] == (*literal > 0);
        return clauses.iter().all(|clause| clause.iter().any(holds)).into();
    };
    let [a, b] = [false, true].map(|value| {
        set.push(value);
        let rest = by_definition(prefix, clauses, set);
        set.pop();
        rest
    });
    match operator {
        Operator::ForAll => a.min(b),
        Operator::Exists => a.max(b),
        _ => a + b,
    }
}

proptest! {
    #![proptest_config(damage::config())]

    #[test]
    fn a_damaged_transcript_is_rejected(edit in damage::edits(), prefix in "|∃x1 ∀x2 ∃x3") {
        let instance = instance(&prefix, LARGEST_PRIME);
        let sound = transcript(&instance);
        let (damaged, place) = damage::apply(&sound, edit);
        let mut verifier = Verifier::new(&instance);
        if verifier.replay(&damaged).and_then(|()| verifier.finish()).is_ok() {
            // Harmless: a zero dropped from the top of g, a number respelt, or another challenge
            // where the rest of the game does not depend on it, as in the last round.
            let meaning = |transcript: &[Value]| -> Vec<Vec<Residue>> {
                let read = transcript.iter().map(|value| Message::deserialize(value).unwrap());
                read.map(|message| match message {
                    Message::Polynomial { mut coefficients } => {
                        coefficients.resize(8, Residue(0));
                        coefficients
                    }
                    Message::Claim { value } => vec![value],
                    Message::Challenge { .. } => Vec::new(),
                }).collect()
            };
            prop_assert_eq!(meaning(&damaged), meaning(&sound), "{}", place);
        }
    }

    #[test]
    fn any_formula_is_proved_and_any_lie_reaches_the_last_check(
        universal in prop::collection::vec(any::<bool>(), 1..=5),
        quantified: bool,
        clauses in prop::collection::vec(prop::collection::vec((0..5i32, any::<bool>()), 0..4), 1..6),
        p in prop::sample::select(vec![37, 97, 65_537, LARGEST_PRIME]),
        seed: u64,
    ) {
        let n = universal.len() as i32;
        let literal = |&(v, positive): &(i32, bool)| (v % n + 1) * if positive { 1 } else { -1 };
        let clauses: Vec<Vec<i32>> = clauses.iter().map(|c| c.iter().map(literal).collect()).collect();
        let prefix: Vec<Operator> = universal.iter().map(|&universal| match (quantified, universal) {
            (false, _) => Operator::Sum,
            (_, true) => Operator::ForAll,
            _ => Operator::Exists,
        }).collect();
        let quantifiers: Vec<_> = prefix.iter().copied().zip(1..).filter(|_| quantified).collect();
        let instance = Instance::new(Formula::new(n as u32, &quantifiers, &clauses).unwrap(), p).unwrap();
        let (prover, rng) = (Prover::new(&instance), &mut seeded(seed, 0));
        prop_assert_eq!(instance.rounds().len() as i32, if quantified { n + n * (n + 1) / 2 } else { n });
        prop_assert_eq!(prover.truth(), by_definition(&prefix, &clauses, &mut Vec::new()));
        prop_assert_eq!(play(&prover, Strategy::Cheater, prover.truth(), rng, |_| ()), Ok(()));
        if let Err(rejection) = play(&prover, Strategy::Cheater, prover.lie(), rng, |_| ()) {
            prop_assert_eq!(rejection.check, Check::Final);
        }
    }
}
