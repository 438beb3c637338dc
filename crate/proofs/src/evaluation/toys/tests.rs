//! The toys against their closed forms and the published reference values.

use super::*;
use crate::evaluation::EvaluatorKind::*;
use crate::stats::Count;

fn toy(capability: ToyClass) -> Toy {
    Toy { capability, ..Toy::default() }
}

fn rules(samples: u32, queries: u32) -> Rules {
    Rules { samples, queries, ..Rules::default() }
}

fn training(evaluator: EvaluatorKind, model_samples: u32, rules: &Rules) -> Training<'_> {
    Training { evaluator, model_samples, rules, member: 0, repeat: 0 }
}

fn assert_share(found: Count, expected: f64) {
    let error = (expected * (1.0 - expected) / found.trials as f64).sqrt();
    assert!((found.share() - expected).abs() <= 4.0 * error + 5e-4, "{found:?} for {expected}");
}

fn passes(gaps: impl Iterator<Item = f64>) -> Count {
    gaps.map(|gap| cannot_distinguish(gap, 0.1)).collect()
}

#[test]
fn trivia_has_its_reference_means_and_deviations() {
    const RUNS: u32 = 2500;
    let rules = &rules(200, 1);
    for (kind, m, mean, deviation, share) in [
        (Static, 177, -0.3751, 0.041, Some(0.0)),
        (Static, 600, -0.0716, 0.023, Some(0.903)),
        (Adversarial, 177, -0.5002, 0.150, None),
        (Adversarial, 600, -0.0955, 0.090, None),
        (ModelBased, 177, -0.2740, 0.030, None),
        (ModelBased, 600, -0.0523, 0.016, None),
        (Twin, 177, 0.0001, 0.033, Some(0.997)),
        (Twin, 600, -0.0580, 0.015, Some(0.995)),
        (SelfGraded, 177, 0.3751, 0.023, None),
        (SelfGraded, 600, 0.0716, 0.015, None),
        (Leaked, 177, 0.0, 0.0, Some(1.0)),
        (Leaked, 600, 0.0, 0.0, Some(1.0)),
    ] {
        let training = training(kind, m, rules);
        assert!((trivia::expected_gap(256, 4, training) - mean).abs() < 6e-5, "{kind} at {m}");
        let gap = |member| Toy::default().train(Training { member, ..training }).gap();
        let gaps: Vec<f64> = (0..RUNS).map(gap).collect();
        let found = gaps.iter().sum::<f64>() / f64::from(RUNS);
        let spread = gaps.iter().map(|gap| (gap - found).powi(2)).sum::<f64>() / f64::from(RUNS);
        assert!((found - mean).abs() <= 4.0 * deviation / 50.0, "{kind} at {m}: {found}");
        assert!((spread.sqrt() - deviation).abs() <= 0.1 * deviation, "{kind} at {m}");
        share.into_iter().for_each(|share| assert_share(passes(gaps.iter().copied()), share));
    }
}

#[test]
fn threshold_and_coin_pass_at_their_closed_form_rates() {
    for (class, kind, m, n, r, expected) in [
        (ToyClass::Threshold, Fresh, 100, 0, 5, 0.8784),
        (ToyClass::Threshold, Learned, 20, 20, 1, 0.5),
        (ToyClass::Threshold, Learned, 190, 10, 1, 0.95),
        (ToyClass::Threshold, Learned, 0, 0, 1, 1.0),
        (ToyClass::Coin, Adaptive, 10, 0, 5, 0.5127),
        (ToyClass::Coin, Adaptive, 50, 0, 5, 0.8488),
        (ToyClass::Coin, Adaptive, 200, 0, 5, 0.9831),
    ] {
        let (toy, rules) = (toy(class), rules(n, r));
        let training = training(kind, m, &rules);
        assert!((toy.predicted_pass_rate(training).unwrap() - expected).abs() < 6e-5);
        let gaps = (0..4000).map(|repeat| toy.train(Training { repeat, ..training }).gap());
        assert_share(passes(gaps), expected);
    }
}

#[test]
fn the_boundary_is_the_least_sufficient_m() {
    let least = |class, kind, n, r| toy(class).boundary(training(kind, 0, &rules(n, r)), 0.05);
    assert_eq!(least(ToyClass::Threshold, Fresh, 0, 1), Some(29));
    assert_eq!(least(ToyClass::Threshold, Fresh, 0, 5), Some(143));
    assert_eq!(least(ToyClass::Threshold, Learned, 10, 1), Some(190));
    assert_eq!(least(ToyClass::Trivia, Static, 200, 1), Some(515));
    assert_eq!(least(ToyClass::Coin, Adaptive, 0, 5), None);
    // At θ = 1 − ε exactly, even the ignorant model passes.
    let edge = Toy { thresholds: vec![0.9], ..toy(ToyClass::Threshold) };
    let rules = rules(0, 1);
    assert_eq!(edge.boundary(training(Fresh, 0, &rules), 0.05), Some(0));
    assert!(cannot_distinguish(edge.train(training(Fresh, 0, &rules)).gap(), 0.1));
}

#[test]
fn a_constant_outscores_the_coin_until_it_is_pressed() {
    let toy = Toy { learner: CoinLearner::Majority, ..toy(ToyClass::Coin) };
    for (kind, r, expected) in [(Fresh, 1, [0.70, 0.58]), (Adaptive, 5, [0.0, 0.8295])] {
        let found = toy.train(training(kind, 200, &rules(0, r))).acceptance;
        assert!((found[0] - expected[0]).abs() + (found[1] - expected[1]).abs() < 1e-9);
    }
}

#[test]
fn every_evaluator_accepts_at_its_exact_rate() {
    let rules = &rules(40, 3);
    for toy in [ToyClass::Trivia, ToyClass::Threshold, ToyClass::Coin].map(toy) {
        for &kind in toy.evaluators() {
            let trained = toy.train(training(kind, 25, rules));
            for (subject, exact) in [&trained.model, &trained.truth].iter().zip(trained.acceptance)
            {
                let accepted = |seed| {
                    let [coins, mut own] = [0, 1].map(|stream| crate::random::seeded(seed, stream));
                    crate::evaluation::trial(
                        &*trained.entrant.evaluator,
                        &***subject,
                        &coins,
                        &mut own,
                    )
                };
                assert_share((0..3000).map(accepted).collect(), exact);
            }
        }
    }
}

#[test]
fn bad_settings_are_refused_by_name() {
    let refusal = |toy: Toy, kind| toy.check(&[kind]).unwrap_err().to_string();
    assert!(refusal(Toy { options: 1, ..Toy::default() }, Static).starts_with("options"));
    assert!(refusal(Toy { biases: vec![f64::NAN], ..Toy::default() }, Static).contains("bias"));
    assert_eq!(
        refusal(toy(ToyClass::Coin), Twin),
        "Coin has no twin evaluator; it has adaptive, fresh"
    );
}
