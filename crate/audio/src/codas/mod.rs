//! Groups clicks into codas, where whales overlap and the surface echoes.
//!
//! Every chain of clicks that might be a coda gets log odds, from its rhythm, the likeness of its
//! clicks, and the like clicks that it skips or stops short of. The best chains that share no click
//! are the codas.

mod evidence;
mod neighbours;
mod search;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::rhythm;
use crate::voice::Voiced;
pub use evidence::{MEASURES, WEIGHTS};
use neighbours::Neighbours;

/// The log odds that a coda needs.
const THRESHOLD: f64 = -0.5;

/// A coda.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Coda {
    /// Its clicks, in seconds of the recording.
    pub clicks: Vec<f64>,
    /// Its rhythm type, or `unclassified`.
    #[serde(rename = "type")]
    pub kind: String,
    /// The seconds from each click to the next.
    pub intervals: Vec<f64>,
    /// The median inter-pulse interval in milliseconds, if most clicks show their pulses.
    pub pulse_interval_ms: Option<f32>,
}

impl Coda {
    /// The coda of these clicks, which are in order of time.
    pub fn of(clicks: &[&Voiced]) -> Self {
        let times_s: Vec<f64> = clicks.iter().map(|voiced| voiced.click.time_s).collect();
        let intervals = rhythm::intervals(&times_s);
        let pulses: Vec<f32> =
            clicks.iter().filter_map(|voiced| voiced.pulse_interval_ms).collect();
        Self {
            kind: rhythm::classify(&intervals).into(),
            intervals: intervals.iter().map(|interval| (interval * 1e6).round() / 1e6).collect(),
            clicks: times_s,
            pulse_interval_ms: (2 * pulses.len() > clicks.len())
                .then(|| crate::dsp::median(pulses)),
        }
    }
}

/// A chain of clicks that might be a coda.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// The indices of its clicks.
    pub chain: Vec<usize>,
    /// What speaks for and against it, in the order of [`WEIGHTS`].
    pub measures: [f64; MEASURES],
}

impl Candidate {
    /// The log odds that it is one whole coda.
    pub fn odds(&self, weights: &[f64]) -> f64 {
        self.measures.iter().zip(weights).map(|(measure, weight)| measure * weight).sum()
    }
}

/// The candidates among `clicks`, which are in order of time.
pub fn candidates(clicks: &[Voiced]) -> impl Iterator<Item = Candidate> {
    let near = Neighbours::new(clicks);
    (0..clicks.len()).flat_map(move |first| {
        let measured =
            |chain: Vec<_>| Candidate { measures: evidence::measure(&near, &chain), chain };
        search::chains_from(&near, first).into_iter().map(measured).collect::<Vec<_>>()
    })
}

/// The codas among `clicks`, each as their indices. Both are in order of time.
pub fn group(clicks: &[Voiced]) -> Vec<Vec<usize>> {
    choose(clicks, candidates(clicks), &WEIGHTS)
}

/// The best of `candidates` that share no click and are not each other's echoes.
pub fn choose(
    clicks: &[Voiced],
    candidates: impl IntoIterator<Item = Candidate>,
    weights: &[f64],
) -> Vec<Vec<usize>> {
    let scored = candidates.into_iter().map(|it| (it.odds(weights), it.chain));
    let mut likely: Vec<_> = scored.filter(|it| it.0 > THRESHOLD).collect();
    likely.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut used, mut codas) = (vec![false; clicks.len()], Vec::<Vec<usize>>::new());
    for (_, chain) in likely {
        let is_free = chain.iter().all(|&click| !used[click]);
        if is_free && !codas.iter().any(|coda| is_echo(clicks, &chain, coda)) {
            chain.iter().for_each(|&click| used[click] = true);
            codas.push(chain);
        }
    }
    codas.sort();
    codas
}

/// Whether most of `chain` repeats `coda` at one short lag.
fn is_echo(clicks: &[Voiced], chain: &[usize], coda: &[usize]) -> bool {
    let time_s = |click: usize| clicks[click].click.time_s;
    let lag_s = |&click: &usize| {
        let lags = coda.iter().map(|&member| (time_s(click) - time_s(member)).abs());
        lags.min_by(f64::total_cmp).filter(|&lag| lag < 0.04)
    };
    let lags: Vec<f64> = chain.iter().filter_map(lag_s).collect();
    let shared = |lag: &f64| lags.iter().filter(|other| (*other - lag).abs() < 0.004).count();
    lags.iter().any(|lag| 10 * shared(lag) > 6 * chain.len())
}

#[cfg(test)]
mod tests {
    use crate::clicks::test_signal;
    use crate::scan::analyse;
    use crate::{RATE, dsp, rhythm};

    #[test]
    fn two_overlapping_whales_and_an_echo_make_two_codas() {
        let near = rhythm::click_times(0.3, &rhythm::parse("1+1+3").unwrap());
        let far = rhythm::click_times(0.72, &rhythm::parse("5R2").unwrap());
        let mut sound = test_signal(&near, 2.0, RATE);
        let direct = sound.samples.clone();
        dsp::mix_in(&mut sound.samples, 441, &direct, -0.9);
        // Made at half the rate and played at the full one: a whale with a higher voice.
        let slow: Vec<f64> = far.iter().map(|time_s| 2.0 * time_s).collect();
        dsp::mix_in(&mut sound.samples, 0, &test_signal(&slow, 4.0, RATE / 2).samples, 0.4);
        let kinds: Vec<String> = analyse(&sound).codas.into_iter().map(|coda| coda.kind).collect();
        assert_eq!(kinds, ["1+1+3", "5R2"]);
    }

    #[test]
    fn a_coda_that_runs_into_a_louder_one_is_not_joined_to_it() {
        let first = rhythm::click_times(0.3, &[0.26, 0.195, 0.14, 0.15]);
        let mut sound = test_signal(&first, 2.4, RATE);
        let second = rhythm::click_times(1.17, &rhythm::parse("5R2").unwrap());
        dsp::mix_in(&mut sound.samples, 0, &test_signal(&second, 2.4, RATE).samples, 3.0);
        let kinds: Vec<String> = analyse(&sound).codas.into_iter().map(|coda| coda.kind).collect();
        assert_eq!(kinds, ["1+1+3", "5R2"]);
    }

    #[test]
    fn a_lone_rhythm_of_no_type_is_kept_whole() {
        for intervals_s in [&[0.2, 0.6, 0.1, 0.5][..], &[0.1, 0.1, 0.1, 0.5], &[0.3, 0.3]] {
            let times_s = rhythm::click_times(0.3, intervals_s);
            let codas = analyse(&test_signal(&times_s, 2.2, RATE)).codas;
            let found: Vec<_> = codas.iter().map(|it| (it.clicks.len(), &it.kind[..])).collect();
            assert_eq!(found, [(times_s.len(), "unclassified")]);
        }
    }

    #[test]
    fn a_long_train_is_unclassified_and_echolocation_is_no_coda() {
        let train = rhythm::click_times(0.3, &[0.05; 16]);
        let codas = analyse(&test_signal(&train, 2.0, RATE)).codas;
        assert_eq!(
            (codas.len(), codas[0].clicks.len(), &codas[0].kind[..]),
            (1, 17, "unclassified")
        );
        assert!((codas[0].pulse_interval_ms.unwrap() - 3.2).abs() < 0.1);
        let searching = rhythm::click_times(0.3, &[0.55; 12]);
        assert_eq!(analyse(&test_signal(&searching, 7.5, RATE)).codas, []);
    }
}
