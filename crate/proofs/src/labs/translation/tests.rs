use proptest::prelude::*;

use super::bounds::{self, Bound};
use super::graph::{Edge, Metric, Model, Prior, World, pairs};
use super::*;
use crate::labs::assert_near;
use crate::labs::pace::{Unpaced, finish};
use crate::labs::wire::damage;
use crate::random::seeded;

fn search(prior: &Prior, source_nodes: u32, sentences: &[Edge], budget: u64) -> Translation {
    let mut translator = Translator::new(prior, source_nodes, budget).unwrap();
    sentences.iter().for_each(|&sentence| translator.hear(sentence));
    finish(translator.best(&Unpaced))
}

fn mle(world: &World) -> Translation {
    finish(world.mle(usize::MAX, u64::MAX, &Unpaced))
}

fn worlds(n: u32, r: u32, alpha: f64, seeds: u64) -> impl Iterator<Item = World> {
    (0..seeds).map(move |seed| Model { n, r, p: 0.5, alpha }.draw(&mut seeded(seed, 0)).unwrap())
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.collect();
    values.iter().sum::<f64>() / values.len() as f64
}

/// Every one-to-one map from `r` things into `n`, in lexicographic order.
fn injections(n: u8, r: u8) -> Vec<Vec<u8>> {
    (0..r).fold(vec![Vec::new()], |maps, _| {
        let longer = |map: &Vec<u8>| -> Vec<Vec<u8>> {
            (0..n).filter(|t| !map.contains(t)).map(|t| [map, &[t][..]].concat()).collect()
        };
        maps.iter().flat_map(longer).collect()
    })
}

#[test]
fn the_worked_instance_has_its_translators_and_ties() {
    let prior = Prior::from_fn(7, |[a, b]| (a * a + 3 * b + a * b) % 7 < 3).unwrap();
    let sentences: Vec<Edge> = pairs(5).filter(|[a, b]| (2 * a + b * b) % 5 < 3).collect();
    assert_eq!(sentences.len(), 15);
    for (heard, dictionary, misses, tied) in
        [(15, [0, 1, 2, 4, 5], 3, 8), (6, [0, 3, 1, 2, 5], 0, 20)]
    {
        let best = search(&prior, 5, &sentences[..heard], u64::MAX);
        assert_eq!(best, Translation { dictionary: dictionary.into(), misses, proven: true });
        let census = Census::take(&prior, 5, &sentences[..heard]).unwrap();
        assert_eq!((census.fewer_than(misses), census.ambiguities(misses)), (0, tied - 1));
    }
}

#[test]
fn the_curves_of_figure_4_4_meet_their_table() {
    for (alpha, node_errors, edge_error) in [
        (0.0, [0.897, 0.905, 0.902, 0.898, 0.896, 0.903, 0.903], 0.980),
        (0.33, [0.885, 0.874, 0.862, 0.850, 0.837, 0.815, 0.811], 0.922),
        (0.66, [0.868, 0.827, 0.770, 0.676, 0.536, 0.271, 0.210], 0.284),
        (1.0, [0.840, 0.668, 0.263, 0.060, 0.017, 0.004, 0.004], 0.005),
    ] {
        let run = |world: World| finish(world.curve(81, Metric::Node, u64::MAX, &Unpaced)).unwrap();
        let curve = Curve::of(&worlds(10, 9, alpha, 300).map(run).collect::<Vec<_>>());
        for (m, expected) in [10, 15, 20, 25, 30, 40, 81].into_iter().zip(node_errors) {
            assert_near(curve.mean[m], expected, 0.10);
            assert!(curve.standard_error[m] < 0.025);
        }
        let by_edge = |world: World| world.error(&mle(&world).dictionary, Metric::Edge);
        assert_near(mean(worlds(10, 9, alpha, 300).map(by_edge)), edge_error, 0.10);
    }
}

#[test]
fn richer_languages_are_easier() {
    for (alpha, errors) in [
        (0.5, [[0.858, 0.858], [0.847, 0.925], [0.741, 0.855], [0.392, 0.493]]),
        (0.8, [[0.823, 0.823], [0.758, 0.845], [0.311, 0.395], [0.001, 0.003]]),
    ] {
        for (r, expected) in [1, 4, 7, 10].into_iter().zip(errors) {
            let runs: Vec<_> =
                worlds(10, r, alpha, 300).map(|world| (mle(&world), world)).collect();
            for (metric, expected) in [Metric::Node, Metric::Edge].into_iter().zip(expected) {
                let errors = runs.iter().map(|(best, world)| world.error(&best.dictionary, metric));
                assert_near(mean(errors), expected, 0.10);
            }
        }
    }
}

#[test]
fn the_truth_can_be_beaten_only_when_the_languages_disagree() {
    let beaten = |r, alpha, seeds| {
        let wins = |w: World| mle(&w).misses < w.prior.misses(&w.truth, &w.sentences);
        mean(worlds(10, r, alpha, seeds).map(|world| f64::from(u8::from(wins(world)))))
    };
    assert_near(beaten(9, 0.33, 300), 0.98, 0.035);
    assert_near(beaten(9, 0.66, 1000), 0.35, 0.06);
    assert_eq!(beaten(9, 1.0, 300), 0.0);
    assert_near(beaten(10, 0.8, 2000), 0.001, 0.003);
}

#[test]
fn large_languages_are_recovered() {
    let recovered = |n, alpha, seeds| {
        worlds(n, n, alpha, seeds).filter(|world| mle(world).dictionary == world.truth).count()
    };
    assert!(recovered(12, 0.66, 100) >= 88);
    assert_eq!([recovered(14, 0.8, 20), recovered(14, 0.66, 2), recovered(16, 0.8, 3)], [20, 2, 3]);
    assert_eq!([recovered(40, 1.0, 100), recovered(64, 1.0, 3)], [100, 3]);
}

#[test]
fn a_search_that_runs_out_of_nodes_says_so() {
    let world = worlds(30, 30, 0.1, 1).next().unwrap();
    let guess = search(&world.prior, 30, &world.sentences, 1000);
    assert!(!guess.proven);
    let entries: Vec<_> = guess.dictionary.into_iter().map(Some).collect();
    assert_eq!(world.prior.admit_dictionary(&entries, 30), Ok(()));
    assert_eq!(finish(world.curve(900, Metric::Edge, 1000, &Unpaced)), None);
}

#[test]
fn the_closed_form_meets_its_values() {
    let model = |alpha, size| nonsense::Model::new(alpha, size).unwrap();
    for (alpha, m, error) in [
        (0.1, 100, 0.6499),
        (0.2, 50, 0.4675),
        (0.3, 30, 0.6029),
        (0.5, 15, 0.6878),
        (0.5, 20, 0.0462),
        (0.8, 7, 0.4360),
    ] {
        assert_near(model(alpha, 100_000).expected_error(m), error, 5e-5);
    }
    let halved = |size| {
        [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]
            .map(|alpha| (0..200).position(|m| model(alpha, size).expected_error(m) < 0.5).unwrap())
    };
    assert_eq!(halved(100_000), [105, 50, 31, 22, 16, 13, 10, 7]);
    assert_eq!(halved(1_000_000), [127, 60, 38, 27, 20, 15, 12, 9]);
}

#[test]
fn real_eliminations_follow_the_closed_form() {
    for (alpha, m) in [(0.0, 5), (0.1, 100), (0.2, 50), (0.3, 30), (0.5, 15), (0.5, 20), (0.8, 7)] {
        let model = nonsense::Model::new(alpha, 100_000).unwrap();
        let error = |seed| {
            nonsense::error(finish(model.rivals(m, &mut seeded(seed, 0), &Unpaced))[m as usize])
        };
        assert_near(mean((0..64).map(error)), model.expected_error(m), 1.2 / 8.0);
    }
}

#[test]
fn a_translator_is_a_permutation() {
    let mut images: Vec<u32> = (0..1_000_000).map(|text| nonsense::translate(7, text)).collect();
    images.sort_unstable();
    assert!(images.into_iter().eq(0..1_000_000));
}

#[test]
fn the_tree_model_meets_its_values() {
    let model = tree::Model::new(12, 6, 2, 3).unwrap();
    let run = |seed| {
        let rng = &mut seeded(seed, 0);
        model.draw(rng).curve(16, rng)
    };
    let curve = Curve::of(&(0..2000).map(run).collect::<Vec<_>>());
    let expected = [0.994, 0.889, 0.572, 0.347, 0.127, 0.042, 0.001];
    for (m, expected) in [1, 2, 3, 4, 6, 8, 16].into_iter().zip(expected) {
        assert_near(curve.mean[m], expected, 0.04);
    }
}

#[test]
fn the_tree_learner_matches_enumeration() {
    for seed in 0..5 {
        let rng = &mut seeded(seed, 0);
        let world = tree::Model::new(8, 4, 2, 2).unwrap().draw(rng);
        let (mut learner, mut plausible) = (world.learner(), injections(8, 8));
        for _ in 0..5 {
            let text = world.sample(rng);
            learner.hear(text);
            plausible.retain(|map| world.path(map, text).len() == text.len());
            assert_eq!(learner.best(), plausible[0]);
            assert_eq!(learner.ambiguities(), (plausible.len() - 1) as f64);
        }
    }
}

#[test]
fn the_theorems_are_vacuous_at_these_sizes() {
    let tree = tree::Model::new(12, 6, 2, 3).unwrap();
    assert_eq!(bounds::tree(&tree, 16, 0.01).to_string(), "26.38, vacuous here");

    let nonsense =
        |alpha, m| bounds::nonsense(&nonsense::Model::new(alpha, 100_000).unwrap(), m, 0.01);
    assert!(matches!(nonsense(0.5, 100), Bound::Vacuous(value) if (value - 2.149).abs() < 5e-4));
    assert_eq!((1..999).find(|&m| matches!(nonsense(0.5, m), Bound::Bites(_))), Some(215));
    assert_eq!(nonsense(0.6, 100).to_string(), "does not apply");

    let graph = |n, r, alpha| bounds::graph(&Model { n, r, p: 0.5, alpha }, u32::MAX, 0.01);
    assert!(matches!(graph(10, 9, 0.66), Bound::Vacuous(value) if (value - 393.5).abs() < 0.05));
    assert_eq!([graph(10, 9, 0.0), graph(10, 9, 1.0)], [Bound::DoesNotApply; 2]);
    let bites = |&n: &u32| matches!(graph(n, n, 1.0 - 1e-12), Bound::Bites(_));
    assert_eq!((1..9999).find(bites), Some(4283));
}

#[test]
fn bad_input_is_refused() {
    let draw = |n, r, p, alpha| Model { n, r, p, alpha }.draw(&mut seeded(0, 0));
    for (n, r, p, alpha) in [(65, 1, 0.5, 1.0), (5, 6, 0.5, 1.0), (5, 0, 0.5, 1.0)] {
        assert!(draw(n, r, p, alpha).is_err());
    }
    for (p, alpha) in [(0.0, 1.0), (1.0, 1.0), (f64::NAN, 1.0), (0.5, 1.1), (1e-300, 0.5)] {
        assert!(draw(2, 2, p, alpha).is_err());
    }
    let prior = draw(3, 2, 0.5, 1.0).unwrap().prior;
    assert!(prior.admit_dictionary(&[Some(1), None], 2).is_ok());
    for map in [&[Some(1), Some(1)][..], &[Some(3), None], &[None]] {
        assert!(prior.admit_dictionary(map, 2).is_err());
    }
    assert!(
        nonsense::Model::new(1.0, 10).is_err() && nonsense::Model::new(0.5, 1_000_001).is_err()
    );
    for (words, depth, a, b) in [(17, 6, 2, 3), (12, 7, 2, 3), (12, 6, 2, 4), (12, 6, 3, 2)] {
        assert!(tree::Model::new(words, depth, a, b).is_err());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, ..damage::config() })]

    #[test]
    fn the_search_matches_enumeration_after_every_sentence(
        (n, r) in (1..=7u32).prop_flat_map(|n| (Just(n), 1..=n)),
        p in 0.1..0.9,
        alpha in 0.0..=1.0,
        seed: u64,
    ) {
        let World { prior, sentences, .. } = Model { n, r, p, alpha }.draw(&mut seeded(seed, 0))?;
        let mut scored: Vec<_> = injections(n as u8, r as u8).into_iter().map(|map| (0, map)).collect();
        let mut translator = Translator::new(&prior, r, u64::MAX)?;
        for &sentence in &sentences {
            translator.hear(sentence);
            scored.iter_mut().for_each(|(misses, map)| *misses += prior.misses(map, &[sentence]));
            let best = finish(translator.best(&Unpaced));
            prop_assert_eq!(Some(&(best.misses, best.dictionary)), scored.iter().min());
        }
        for (misses, &count) in (0..).zip(&Census::take(&prior, r as u8, &sentences)?.by_misses) {
            prop_assert_eq!(scored.iter().filter(|one| one.0 == misses).count(), count as usize);
        }
    }
}
