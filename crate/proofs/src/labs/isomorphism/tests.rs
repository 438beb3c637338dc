use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::json;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::Strategy;
use super::*;
use crate::labs::agrees;
use crate::labs::wire::{damage, serialise};
use crate::random::{Rng, seeded};

fn graph(text: &str) -> Graph {
    Graph::read(text, MOST_VERTICES).unwrap()
}

fn instance(first: &str, second: &str, pairs: u32) -> Instance {
    Instance::new(&graph(first), &graph(second), pairs).unwrap()
}

fn wins(instance: &Instance, prover: Strategy, rng: &mut Rng) -> bool {
    let verifier = Verifier::honest(instance, rng);
    let round = Round::new(instance).play(prover, &verifier, rng, |_| ());
    round.map_err(|no| assert_eq!(no.check, Check::Answer)).is_ok()
}

#[test]
fn shuffling_is_uniform_over_the_labelled_copies() {
    let rng = &mut seeded(1, 0);
    for (name, copies, degree) in
        [("hexagon", 60, 2), ("triangles", 10, 2), ("prism", 60, 3), ("k33", 10, 3)]
    {
        assert!(graph(name).neighbours().iter().all(|mask| mask.count_ones() == degree));
        let matrix = Matrix::of(&graph(name));
        assert_eq!(matrix.copies().len(), copies);
        let mut seen: BTreeMap<Matrix, f64> = BTreeMap::new();
        for _ in 0..500 * copies {
            *seen.entry(matrix.shuffled(rng).0).or_default() += 1.0;
        }
        assert!(seen.keys().eq(&matrix.copies()));
        let statistic: f64 = seen.values().map(|n| (n - 500.0).powi(2) / 500.0).sum();
        assert!(ChiSquared::new(copies as f64 - 1.0).unwrap().cdf(statistic) < 0.9999, "{name}");
    }
}

#[test]
fn different_graphs_are_always_told_apart() {
    let rng = &mut seeded(2, 0);
    for (first, second) in [("hexagon", "triangles"), ("prism", "k33")] {
        for pairs in [0, 5] {
            let instance = instance(first, second, pairs);
            assert!(!instance.isomorphic());
            assert!((0..500).all(|_| wins(&instance, Strategy::Search, rng)));
        }
    }
}

#[test]
fn every_prover_wins_at_its_predicted_rate() {
    let rng = &mut seeded(3, 0);
    for prover in [Strategy::Search, Strategy::Guess, Strategy::First, Strategy::Nearest] {
        let (same, different) =
            (instance("hexagon", "hexagon-tangled", 0), instance("prism", "k33", 0));
        assert_eq!(prover.chance(&same), 0.5);
        for (instance, rounds) in [(&same, 1), (&same, 4), (&different, 1)] {
            let survived = (0..10_000).filter(|_| (0..rounds).all(|_| wins(instance, prover, rng)));
            let predicted = prover.chance(instance).powi(rounds);
            assert!(agrees(survived.count() as u64, 10_000, predicted), "{prover:?}");
        }
    }
}

#[test]
fn a_spy_learns_what_no_simulator_knows_until_the_repair() {
    let rng = &mut seeded(4, 0);
    let thirds = [
        ("hexagon-tangled", Answer::First),
        ("0-1-2-0 3-4-5-3", Answer::Second),
        ("prism", Answer::Neither),
    ];
    for (third, learnt) in thirds {
        for pairs in [0, 1, 3, 6] {
            let instance = instance("hexagon", "triangles", pairs);
            let question = instance.matrix(&graph(third)).unwrap();
            let answered = (0..4_000).filter(|_| {
                let (spy, mut round) =
                    (Verifier::spy(&instance, question, &[], rng), Round::new(&instance));
                assert_eq!(spy.simulate(), None);
                match round.play(Strategy::Search, &spy, rng, |_| ()) {
                    Ok(()) => assert_eq!(round.answer(), Some(learnt)),
                    Err(no) => assert_eq!((no.check, round.answer()), (Check::Pair, None)),
                }
                round.answer().is_some()
            });
            assert!(agrees(answered.count() as u64, 4_000, 0.5f64.powi(pairs as i32)));
        }
    }
}

#[test]
fn the_simulator_says_what_the_honest_prover_says() {
    let (instance, rng) = (instance("prism", "k33", 0), &mut seeded(5, 0));
    for _ in 0..100 {
        let (verifier, mut round) = (Verifier::honest(&instance, rng), Round::new(&instance));
        round.play(Strategy::Search, &verifier, rng, |_| ()).unwrap();
        assert_eq!(verifier.simulate(), round.answer());
    }
}

#[test]
fn sizes_and_turns_are_checked() {
    let unequal = Instance::new(&graph("k4"), &graph("k5"), 0).unwrap_err();
    assert!(unequal.to_string().contains("equally many vertices, not 4 and 5"));
    let instance = instance("0-1", "0\n1", 0);
    let question = |matrix| json!({"kind": "question", "matrix": matrix, "pairs": []});
    for (message, check) in [
        (question(json!([[0, 1], [0, 0]])), Check::Format),
        (question(json!([[1, 0], [0, 0]])), Check::Format),
        (question(json!([[0, 3], [3, 0]])), Check::Format),
        (question(json!([[0, 1], [1]])), Check::Format),
        (question(json!([[0]])), Check::Length),
        (json!({"kind": "answer", "answer": "first"}), Check::Order),
    ] {
        assert_eq!(Round::new(&instance).replay(&[message]).unwrap_err().check, check);
    }
}

proptest! {
    #![proptest_config(damage::config())]

    #[test]
    fn a_damaged_transcript_is_rejected(edit in damage::edits(), seed: u64) {
        let (instance, rng) = (instance("prism", "k33", 3), &mut seeded(seed, 0));
        let (verifier, mut sound) = (Verifier::honest(&instance, rng), Vec::new());
        let record = |message: &Message| sound.push(serialise(message));
        Round::new(&instance).play(Strategy::Search, &verifier, rng, record).unwrap();
        let (damaged, place) = damage::apply(&sound, edit);
        let mut round = Round::new(&instance);
        if round.replay(&damaged).is_ok() && round.answer().is_some() {
            // Only a pair's member that no demand reached may have changed unseen.
            prop_assert!(damaged == sound || place.starts_with("/0/pairs/"), "{}", place);
        }
    }

    #[test]
    fn the_search_agrees_with_enumeration(edges: [u16; 2]) {
        let [a, b] = edges.map(|bits| {
            let entry = |u: u16, v: u16| u8::from(u != v && bits >> (u.max(v) * (u.max(v) + 1) / 2 + u.min(v)) & 1 == 1);
            let rows: Vec<Vec<u8>> = (0..5).map(|u| (0..5).map(|v| entry(u, v)).collect()).collect();
            Matrix::try_from(rows).unwrap()
        });
        let copy = a.isomorphism(b).and_then(|order| a.relabelled(&order));
        prop_assert_eq!(copy, a.copies().get(&b).copied());
    }
}
