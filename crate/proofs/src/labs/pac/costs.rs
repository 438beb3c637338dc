//! How many samples verifying and learning really take, found by running both.

use super::runs::best_runs;
use super::seller::sorted_sample;
use super::terms::least;
use super::{Buyer, Classifier, Seller, Tabulation, Terms, World};
use crate::labs::pace::Pace;
use crate::random::Rng;

/// The worlds tried on the learner, as multiples of ε for γ. The hardest grows with d.
const HARD_WORLDS: [f64; 4] = [2.2, 2.0, 1.5, 1.2];

/// The ratio between neighbouring sample sizes that a measurement can report.
const RESOLUTION: f64 = 1.04;

/// The excess of the union of d intervals that errs least on `samples` fresh points.
pub fn learner_excess(world: &World, samples: u32, rng: &mut Rng) -> f64 {
    let points = sorted_sample(world, samples as usize, rng);
    let weights = points.iter().map(|point| 2 * i32::from(point.1) - 1);
    let midway = |index: usize| match index {
        0 => 0.0,
        _ if index == points.len() => 1.0,
        _ => points[index - 1].0.midpoint(points[index].0),
    };
    let runs = best_runs(weights, world.d).1.into_iter();
    let intervals = runs.map(|run| [midway(run.start), midway(run.end)]);
    world.excess(&Classifier(intervals.collect()))
}

/// The most of `runs` that may fail, if a share 1 − δ is to succeed.
fn failures_allowed(terms: &Terms, runs: u32) -> u32 {
    (terms.delta * f64::from(runs) + 1e-9) as u32
}

/// The fewest samples with which the learner's excess is at most ε in a share 1 − δ of `runs` runs,
/// in each of the hard worlds.
pub async fn learner_cost<P: Pace>(
    terms: &Terms,
    runs: u32,
    rng: &mut Rng,
    pace: &P,
) -> Result<u32, P::Stop> {
    let mut succeeds = async |samples: f64| -> Result<bool, P::Stop> {
        for multiple in HARD_WORLDS {
            let world = World::striped(terms, multiple * terms.epsilon, false)?;
            let mut failures = 0;
            for _ in 0..runs {
                failures += u32::from(learner_excess(&world, samples as u32, rng) > terms.epsilon);
                pace.pause().await?;
                if failures > failures_allowed(terms, runs) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    };
    // A failure is found out early and a success is not, so the search climbs from below.
    let mut samples = f64::from(terms.d) / terms.epsilon;
    while !succeeds(samples).await? {
        samples *= RESOLUTION;
    }
    Ok(samples as u32)
}

/// The fewest samples from which on the buyer accepts an honest seller in a share 1 − δ of `runs`
/// runs, both in pure noise (γ = 0) and without noise (γ = ½). `None` if that is above half as much
/// again as the calibrated size (or, for another δ, above the proved size).
pub async fn buyer_cost<P: Pace>(
    terms: &Terms,
    runs: u32,
    rng: &mut Rng,
    pace: &P,
) -> Result<Option<u32>, P::Stop> {
    let most = terms
        .calibrated_samples()
        .map_or_else(|| terms.proved_samples(), |samples| samples / 2 * 3);
    let mut sizes: Vec<u32> =
        std::iter::successors(Some(f64::from(most)), |m| Some(m / RESOLUTION))
            .take_while(|&m| m >= f64::from(most) / 8.0)
            .map(|m| m as u32)
            .collect();
    sizes.reverse();

    // A large table averages out its own noise, so it can serve several runs.
    let runs_a_table = terms.bins.div_ceil(1000).min(20);
    let mut worst_failures = vec![0; sizes.len()];
    for gamma in [0.0, 0.5] {
        let world = World::striped(terms, gamma, false)?;
        let mut failures = vec![0; sizes.len()];
        for first in (0..runs).step_by(runs_a_table as usize) {
            let offer = Seller::Honest.offer(terms, &world, Tabulation::Simulated, rng, pace);
            let offer = offer.await?;
            let mut buyer = Buyer::receive(terms, &offer).expect("an honest offer is well formed");
            for _ in first..runs.min(first + runs_a_table) {
                // One stream of samples is judged at every size on its way.
                buyer.start_afresh();
                for (&size, failures) in sizes.iter().zip(&mut failures) {
                    let readings = buyer.sample_up_to(size, || world.draw(rng), pace).await?;
                    *failures += u32::from(!readings.verdict(true).accepted());
                }
            }
        }
        for (worst, failures) in worst_failures.iter_mut().zip(failures) {
            *worst = failures.max(*worst);
        }
    }
    let passing = sizes.into_iter().zip(worst_failures).rev();
    Ok(passing
        .take_while(|&(_, failures)| failures <= failures_allowed(terms, runs))
        .last()
        .map(|(size, _)| size))
}

/// The least d at which a buyer who needs `samples` undercuts a learner who needs `per_interval`·d,
/// with the ε and δ of `terms`. `None` if there is none up to [`Terms::MOST_D`].
pub fn break_even(
    terms: &Terms,
    per_interval: f64,
    samples: impl Fn(&Terms) -> Option<u32>,
) -> Option<u32> {
    let cheaper = |d: u32| {
        let needed = samples(&Terms::on_paper(d, terms.epsilon, terms.delta).ok()?)?;
        Some(f64::from(needed) < per_interval * f64::from(d))
    };
    cheaper(Terms::MOST_D)?.then(|| least(0, Terms::MOST_D, |d| cheaper(d) == Some(true)))
}
