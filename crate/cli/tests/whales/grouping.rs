//! Fits the weights that group clicks into codas, and measures them on scenes left out of the fit.

use crate::data::{COMMONEST, share};
use crate::scenes::{self, FOLDS, Kind, Scene};
use nalgebra::{SMatrix, SVector};
use spyhop_engine::audio::clicks::Envelope;
use spyhop_engine::audio::codas::{self, Candidate, MEASURES, WEIGHTS};
use spyhop_engine::audio::rhythm;
use spyhop_engine::audio::voice::Voiced;
use std::collections::BTreeMap;

type Weights = SVector<f64, MEASURES>;
type Curvature = SMatrix<f64, MEASURES, MEASURES>;

/// How hard each weight is drawn towards 0.
const RIDGE: f64 = 0.01;

/// A scene without its samples, and what the search makes of it.
struct Searched {
    scene: Scene,
    peaks: Vec<Voiced>,
    candidates: Vec<Candidate>,
}

impl Searched {
    fn new(mut scene: Scene) -> Self {
        let peaks = Voiced::all(&Envelope::of(&std::mem::take(&mut scene.samples)));
        Self { candidates: codas::candidates(&peaks).collect(), peaks, scene }
    }

    fn times_s(&self, chain: &[usize]) -> Vec<f64> {
        chain.iter().map(|&at| self.peaks[at].click.time_s).collect()
    }

    /// How many of the clicks at `coda_s` have one of `chain` within `reach_s`.
    fn shared(&self, chain: &[usize], coda_s: &[f64], reach_s: f64) -> usize {
        let times_s = self.times_s(chain);
        coda_s.iter().filter(|&at_s| times_s.iter().any(|it| (it - at_s).abs() < reach_s)).count()
    }

    /// Whether `chain` is that coda, or its echo.
    fn is_exact(&self, chain: &[usize], coda_s: &[f64]) -> bool {
        let pairs = self.times_s(chain).into_iter().zip(coda_s);
        chain.len() == coda_s.len() && pairs.into_iter().all(|(a, b)| (a - b).abs() < 0.016)
    }

    /// One for each annotated coda that the search found, or one that nothing should win.
    fn contests(&self) -> Vec<Contest> {
        let measures = |it: &Candidate| Weights::from(it.measures);
        let Scene { fold, codas, .. } = &self.scene;
        if codas.is_empty() {
            let wrong = self.candidates.iter().map(measures).collect();
            return vec![Contest { fold: *fold, right: vec![Weights::zeros()], wrong }];
        }
        let contest = |(_, coda_s): &(String, Vec<f64>)| {
            let (right, others): (Vec<_>, Vec<_>) =
                self.candidates.iter().partition(|it| self.is_exact(&it.chain, coda_s));
            // Any other chain may be a coda that nobody annotated.
            let wrong = others.into_iter().filter(|it| self.shared(&it.chain, coda_s, 0.005) > 1);
            Contest {
                fold: *fold,
                right: right.into_iter().map(measures).collect(),
                wrong: wrong.map(measures).chain([Weights::zeros()]).collect(),
            }
        };
        codas.iter().map(contest).filter(|it| !it.right.is_empty()).collect()
    }
}

/// The measures of chains, of which a right one should have the best odds. Zeros are "no coda".
struct Contest {
    fold: usize,
    right: Vec<Weights>,
    wrong: Vec<Weights>,
}

/// The negative log likelihood that right chains win under a softmax, its gradient, and a bound on
/// its curvature.
fn loss(contests: &[&Contest], weights: &Weights) -> (f64, Weights, Curvature) {
    let moments = |chains: &[Weights]| {
        let mut sums = (0.0, Weights::zeros(), Curvature::zeros());
        for measures in chains {
            let odds = measures.dot(weights).exp();
            (sums.0, sums.1) = (sums.0 + odds, sums.1 + odds * measures);
            sums.2.ger(odds, measures, measures, 1.0);
        }
        sums
    };
    let mut loss = RIDGE * weights.norm_squared() / 2.0;
    let (mut gradient, mut curvature) = (RIDGE * weights, RIDGE * Curvature::identity());
    for contest in contests {
        let (right, wrong) = (moments(&contest.right), moments(&contest.wrong));
        let total = right.0 + wrong.0;
        let mean = (right.1 + wrong.1) / total;
        loss += (total / right.0).ln();
        gradient += mean - right.1 / right.0;
        curvature += (right.2 + wrong.2) / total - mean * mean.transpose();
    }
    (loss, gradient, curvature)
}

/// Newton's method from zero, halving any step that does not descend.
fn fit(contests: &[&Contest]) -> Weights {
    let mut weights = Weights::zeros();
    let mut here = loss(contests, &weights);
    loop {
        let step = here.2.cholesky().unwrap().solve(&here.1);
        let tries = (0..20).map(|halvings| weights - step / 2f64.powi(halvings));
        match tries.map(|it| (it, loss(contests, &it))).find(|it| it.1.0 < here.0) {
            Some((better, there)) if there.0 < here.0 - 1e-3 => (weights, here) = (better, there),
            _ => return weights,
        }
    }
}

#[test]
#[ignore = "needs the recordings"]
fn the_grouping_weights_are_the_best_fit_and_hold_on_scenes_left_out() {
    let mut scenes = Vec::new();
    scenes::all(|scene| scenes.push(Searched::new(scene)));
    let contests: Vec<Contest> = scenes.iter().flat_map(Searched::contests).collect();
    let outside = |fold| contests.iter().filter(|it| it.fold != fold).collect::<Vec<_>>();
    let weights: Vec<Weights> = (0..FOLDS).map(|fold| fit(&outside(fold))).collect();

    // For each kind of scene: whether each coda is exact, whether it is named, and codas found.
    let mut tallies = BTreeMap::<Kind, (Vec<bool>, Vec<bool>, Vec<usize>)>::new();
    for it in &scenes {
        let weights = weights[it.scene.fold].as_slice();
        let found = codas::choose(&it.peaks, it.candidates.iter().cloned(), weights);
        let (exact, named, counts) = tallies.entry(it.scene.kind).or_default();
        counts.push(found.len());
        for (kind, coda_s) in &it.scene.codas {
            exact.push(found.iter().any(|chain| it.is_exact(chain, coda_s)));
            let shared = |chain: &&Vec<usize>| it.shared(chain, coda_s, 0.016);
            let nearest = found.iter().max_by_key(shared).filter(|chain| shared(chain) > 0);
            let name =
                nearest.map(|chain| rhythm::classify(&rhythm::intervals(&it.times_s(chain))));
            named.extend(COMMONEST.contains(&kind.as_str()).then_some(name == Some(kind)));
        }
    }
    for (kind, (exact, named, counts)) in &tallies {
        let each = counts.iter().sum::<usize>() as f64 / counts.len() as f64;
        let of = |trials: &[bool], what| match trials.len() {
            0 => String::new(),
            count => format!(", {:.3} of {count} {what}", share(trials.iter().copied())),
        };
        let (scenes, exact, named) = (counts.len(), of(exact, "exact"), of(named, "named"));
        println!("{kind:?}: {each:.2} codas in each of {scenes} scenes{exact}{named}");
    }
    assert!(share(tallies[&Kind::Clip].1.iter().copied()) >= 0.92);

    let all = outside(FOLDS);
    let best = fit(&all);
    let excess = loss(&all, &Weights::from(WEIGHTS)).0 / loss(&all, &best).0;
    assert!(excess < 1.003, "WEIGHTS should be {:.2?}", best.as_slice());
}
