use proptest::prelude::*;
use rand::RngExt;

use super::*;
use crate::labs::assert_near;
use crate::labs::pace::{Unpaced, finish};
use crate::labs::wire::damage;
use crate::random::seeded;

fn terms(d: u32) -> Terms {
    Terms::new(d, 0.1, 0.05).unwrap()
}

/// What comes of many attempts at a sale.
struct Sales {
    /// The last table's.
    appraisal: Appraisal,
    /// The share accepted with a tenth of the calibrated samples, and with all of them.
    accepted: [f64; 2],
    /// T − Δ in each attempt, with all the samples.
    misfit_errors: Vec<f64>,
}

fn sell(seller: Seller, d: u32, gamma: Option<f64>, tables: u32, runs_a_table: u32) -> Sales {
    let (terms, rng) = (terms(d), &mut seeded(1, d.into()));
    let (world, samples) = (seller.world(&terms, gamma).unwrap(), terms.calibrated_samples());
    let sizes = [samples.unwrap() / 10, samples.unwrap()];
    let (mut accepted, mut misfit_errors, mut last) = ([0.0; 2], Vec::new(), None);
    for _ in 0..tables {
        let offer = finish(seller.offer(&terms, &world, Tabulation::Simulated, rng, &Unpaced));
        let mut buyer = Buyer::receive(&terms, &offer).unwrap();
        let appraisal = last.insert(Appraisal::new(&terms, &world, &offer, &buyer));
        if seller == Seller::Honest {
            assert!(appraisal.excess <= appraisal.expected.misfit.sqrt() + terms.epsilon / 5.0);
        }
        for _ in 0..runs_a_table {
            buyer.start_afresh();
            let readings =
                sizes.map(|m| finish(buyer.sample_up_to(m, || world.draw(rng), &Unpaced)));
            for (share, readings) in accepted.iter_mut().zip(readings) {
                *share += f64::from(u8::from(readings.verdict(true).accepted()));
            }
            misfit_errors.push(readings[1].misfit - appraisal.expected.misfit);
        }
    }
    let accepted = accepted.map(|count| count / f64::from(tables * runs_a_table));
    Sales { appraisal: last.unwrap(), accepted, misfit_errors }
}

impl Sales {
    fn assert_rates(&self, calibrated: f64, tenth: f64) {
        assert_near(self.accepted[1], calibrated, 0.02);
        assert_near(self.accepted[0], tenth, 0.08);
        let runs = self.misfit_errors.len() as f64;
        let squares: f64 = self.misfit_errors.iter().map(|error| error * error).sum();
        assert_near(
            self.misfit_errors.iter().sum::<f64>() / runs,
            0.0,
            4.0 * squares.sqrt() / runs,
        );
    }
}

#[test]
fn the_example_by_hand() {
    let terms = Terms { bins: 2, per_bin: 4, ..terms(1) };
    let table = Table { cuts: vec![0.5], ones: vec![3, 1] };
    let offer = Offer { model: Classifier::default(), table };
    let cells = [(0.2, false, 1), (0.2, true, 4), (0.7, false, 2), (0.7, true, 3)];
    let mut points = cells.into_iter().flat_map(|(x, label, count)| vec![(x, label); count]);
    let mut buyer = Buyer::receive(&terms, &offer).unwrap();
    let readings = finish(buyer.sample_up_to(10, || points.next().unwrap(), &Unpaced));
    assert_near(readings.misfit, -11.0 / 180.0, 1e-12);
    assert_eq!(buyer.benchmark(), 0.25);
}

#[test]
fn sample_sizes_follow_their_formulas() {
    for (d, calibrated, proved) in [
        (1, 19_243, 67_874),
        (4, 23_486, 75_638),
        (16, 31_971, 95_988),
        (64, 48_942, 142_303),
        (256, 82_883, 238_026),
        (1024, 150_765, 428_865),
        (4096, 286_530, 806_307),
        (32_768, 783_000, 2_168_000),
    ] {
        let terms = terms(d);
        assert_eq!(terms.calibrated_samples(), Some(calibrated));
        assert_near(terms.proved_samples().into(), proved.into(), 1.0);
        assert_near(terms.soundness_bound(calibrated).unwrap(), 0.28, 0.045);
        assert_eq!(terms.seller_samples(), 100_000.0 * f64::from(d));
    }
    assert_eq!(Terms::new(4, 0.1, 0.01).unwrap().calibrated_samples(), None);
}

#[test]
fn the_number_of_bins_is_exact() {
    for hundredths in 5..=20 {
        for d in 1..300 {
            let terms = Terms::new(d, f64::from(hundredths) / 100.0, 0.05).unwrap();
            assert_eq!(terms.bins, (500 * d).div_ceil(hundredths));
        }
    }
    assert_eq!(Terms::new(1, 0.05, 0.05).unwrap().per_bin, 8000);
    assert!(Terms::new(40_000, 0.1, 0.05).is_ok() && Terms::new(40_001, 0.1, 0.05).is_err());
    assert!(Terms::new(0, 0.1, 0.05).is_err() && Terms::new(1, f64::NAN, 0.05).is_err());
}

#[test]
fn cheaters_are_caught_at_their_predicted_rates() {
    for (seller, excess, benchmark, misfit, accepted, with_a_tenth) in [
        (Seller::Lazy, 0.11, 0.5, 4.84, 0.0, 0.05),
        (Seller::Braggart, 0.11, 0.25, 0.0, 0.0, 0.0),
        (Seller::Skimmer, 0.1001, 0.34, 3.24, 0.0, 0.07),
        (Seller::Grinder, 0.1001, 0.0910, 2.103, 0.0, 0.21),
        (Seller::Petty, 0.03, 0.28, 0.36, 0.994, 0.57),
    ] {
        let sales = sell(seller, 64, None, 1, 2000);
        assert_near(sales.appraisal.excess, excess, 1e-9);
        assert_eq!(sales.appraisal.lemon, seller != Seller::Petty);
        assert_near(sales.appraisal.benchmark, benchmark, 0.001);
        assert_near(sales.appraisal.expected.misfit * 100.0, misfit, 0.001);
        sales.assert_rates(accepted, with_a_tenth);
    }
}

#[test]
fn each_lie_trips_its_own_check() {
    let failed = |seller, table_check| {
        let expected = sell(seller, 4, None, 1, 1).appraisal.expected;
        expected.verdict(table_check).failed().copied()
    };
    assert_eq!(failed(Seller::Braggart, true), Some(Check::Price));
    assert_eq!(failed(Seller::Lazy, true), Some(Check::Table));
    assert_eq!(failed(Seller::Lazy, false), None);
}

#[test]
fn honest_sellers_are_paid() {
    for (gamma, accepted, with_a_tenth) in
        [(0.0, 0.997, 0.53), (0.25, 1.0, 0.6), (0.5, 0.996, 0.61)]
    {
        let sales = sell(Seller::Honest, 64, Some(gamma), 200, 10);
        assert_near(sales.appraisal.expected.misfit * 100.0, 0.10, 0.01);
        sales.assert_rates(accepted, with_a_tenth);
    }
    assert!(sell(Seller::Honest, 1, Some(0.0), 10_000, 1).accepted[1] >= 0.95);
}

#[test]
fn a_simulated_table_is_as_noisy_as_a_sampled_one() {
    let (terms, rng) = (terms(4), &mut seeded(2, 0));
    let world = World::striped(&terms, 0.25, false).unwrap();
    for tabulation in [Tabulation::Sampled, Tabulation::Simulated] {
        let misfit = |_| {
            let offer = finish(Seller::Honest.offer(&terms, &world, tabulation, rng, &Unpaced));
            let buyer = Buyer::receive(&terms, &offer).unwrap();
            Appraisal::new(&terms, &world, &offer, &buyer).expected.misfit
        };
        assert_near((0..10).map(misfit).sum::<f64>() / 10.0, 2.0 / 2000.0, 1e-4);
    }
}

#[test]
fn the_buyer_works_at_the_largest_size() {
    assert!(sell(Seller::Honest, 32_768, Some(0.5), 2, 15).accepted[1] >= 0.85);
    assert!(sell(Seller::Grinder, 32_768, None, 1, 30).accepted[1] <= 0.05);
}

#[test]
fn the_buyers_measured_cost_meets_its_table() {
    for (d, measured, runs) in [
        (1, 18_400, 2000),
        (4, 18_100, 2000),
        (16, 18_700, 1000),
        (64, 30_500, 600),
        (256, 55_700, 600),
        (1024, 125_000, 300),
        (4096, 241_000, 300),
    ] {
        let cost = finish(buyer_cost(&terms(d), runs, &mut seeded(3, d.into()), &Unpaced));
        assert_near(f64::from(cost.unwrap()) / f64::from(measured), 1.0, 0.15);
    }
}

#[test]
fn the_learners_cost_meets_its_table() {
    let rng = &mut seeded(4, 0);
    for (d, samples, gamma) in [(1, 133, 0.12), (4, 258, 0.15), (16, 688, 0.2), (64, 2100, 0.2)] {
        let world = World::striped(&terms(d), gamma, false).unwrap();
        let successes = (0..2000).filter(|_| learner_excess(&world, samples, rng) <= 0.1).count();
        assert_near(successes as f64 / 2000.0, 0.95, 0.035);
    }
    for (d, samples, runs) in
        [(256, 7600, 200), (1024, 27_900, 60), (4096, 107_000, 20), (32_768, 851_000, 2)]
    {
        let cost = finish(learner_cost(&terms(d), runs, rng, &Unpaced));
        assert_near(f64::from(cost) / f64::from(samples), 1.0, 0.10);
    }
}

#[test]
fn verifying_pays_only_for_a_large_class() {
    let even = |per_interval, samples: fn(&Terms) -> Option<u32>| {
        f64::from(break_even(&terms(1), per_interval, samples).unwrap())
    };
    assert_near(even(26.0, Terms::calibrated_samples), 28_000.0, 500.0);
    assert_near(even(26.0, |terms| Some(terms.proved_samples())), 200_000.0, 10_000.0);
    assert_near(even(14.2, Terms::calibrated_samples), 91_000.0, 1000.0);
}

/// With stripe ends placed at random, the stripes are a hidden Markov chain, and the best learner
/// weighs the evidence on either side of a point.
#[test]
fn the_bayes_optimal_learner_needs_14_2_samples_an_interval() {
    let (rng, points, gamma) = (&mut seeded(6, 0), 1_000_000, 0.25);
    // For each sample: its stripe (±1), its label (±1), and the stripe's correlation with the last.
    let mut stripe = 1.0;
    let mut sample = |_| {
        let link = rng.random::<f64>().powf(2.0 * 2.0 / 14.2);
        let mut sign = |mean: f64| if rng.random_bool((1.0 + mean) / 2.0) { 1.0 } else { -1.0 };
        stripe *= sign(link);
        (stripe, stripe * sign(2.0 * gamma), link)
    };
    let samples: Vec<(f64, f64, f64)> = (0..points).map(&mut sample).collect();
    // A belief is the mean of the stripe's sign.
    let join = |belief: f64, label: f64| {
        (belief + 2.0 * gamma * label) / (1.0 + belief * 2.0 * gamma * label)
    };
    let mut from_left = vec![0.0; points];
    for i in 1..points {
        from_left[i] = samples[i].2 * join(from_left[i - 1], samples[i - 1].1);
    }
    let (mut from_right, mut wrong) = (0.0, 0);
    for (&(stripe, label, link), from_left) in samples.iter().zip(from_left).rev() {
        wrong += u32::from((from_left + from_right) * stripe < 0.0);
        from_right = link * join(from_right, label);
    }
    assert_near(2.0 * gamma * f64::from(wrong) / points as f64, 0.1, 0.002);
}

fn small_offer() -> (Terms, World, Offer) {
    let terms = Terms::new(1, 0.2, 0.05).unwrap();
    let world = World::striped(&terms, 0.25, false).unwrap();
    (
        terms,
        world,
        Offer { model: world.best_classifier(), table: Table::pulled(&terms, &world, 0.0) },
    )
}

#[test]
fn a_malformed_offer_is_rejected_with_its_reason() {
    let rejected = |spoil: fn(&mut Offer), words: &str| {
        let (terms, _, mut offer) = small_offer();
        spoil(&mut offer);
        let rejection = Buyer::receive(&terms, &offer).err().expect(words);
        assert!(rejection.check == Check::Format && rejection.reason.contains(words));
    };
    rejected(|offer| offer.table.ones.truncate(3), "3 counts");
    rejected(|offer| offer.table.cuts.swap(0, 1), "left of");
    rejected(|offer| offer.table.cuts[0] = f64::NAN, "NaN");
    rejected(|offer| offer.table.cuts[23] = 1.5, "outside 0 to 1");
    rejected(|offer| offer.table.ones[0] = -1, "-1 ones");
    rejected(|offer| offer.table.ones[0] = 2001, "2001 ones");
    rejected(|offer| offer.model.0.push([0.2, 0.1]), "model");
}

proptest! {
    #![proptest_config(damage::config())]

    #[test]
    fn a_damaged_offer_never_panics(edit in damage::edits()) {
        let (terms, world, offer) = small_offer();
        let (damaged, _) = damage::apply(&[serde_json::to_value(offer).unwrap()], edit);
        let offer = damaged.into_iter().find_map(|value| serde_json::from_value(value).ok());
        match offer.as_ref().map(|offer| Buyer::receive(&terms, offer)) {
            Some(Ok(mut buyer)) => {
                let rng = &mut seeded(5, 0);
                let readings = finish(buyer.sample_up_to(50, || world.draw(rng), &Unpaced));
                prop_assert!(readings.misfit.is_finite());
            }
            Some(Err(rejection)) => prop_assert_eq!(rejection.check, Check::Format),
            None => {}
        }
    }

    #[test]
    fn a_ruler_ranks_like_a_scan(
        mut points in prop::collection::vec(prop_oneof![0.0..=1.0, Just(0.5), Just(1.0)], 0..20),
        x in prop_oneof![0.0..1.0, Just(0.5), Just(1.0f64.next_down())],
    ) {
        points.sort_by(f64::total_cmp);
        let at_most = points.iter().filter(|&&point| point <= x).count();
        prop_assert_eq!(classifier::Ruler::new(&points).rank(x), at_most);
    }
}
