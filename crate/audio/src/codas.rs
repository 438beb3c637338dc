//! Groups clicks into codas, where whales overlap and the surface echoes.
//!
//! Every chain of clicks that might be a coda gets log odds: its rhythm's, under a known type or as
//! any smoothly changing train, plus its clicks' likeness, less that of the like clicks which it
//! skips or stops short of. The best chains that share no click are the codas.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::rhythm::{self, RhythmType};
use crate::voice::Voiced;

/// No two clicks of a coda are further apart, in seconds.
pub const LONGEST_INTERVAL_S: f64 = 0.8;
const SHORTEST_INTERVAL_S: f64 = 0.012;
/// A click this near to one of a chain may be its echo, so leaving it out costs nothing.
const ECHO_S: f64 = 0.016;
/// A click is compared with this many after it, at most, which bounds the work in a buzz.
const NEIGHBOURS: usize = 40;
const MOST_CLICKS: usize = 40;
/// One pair's likeness counts within these log odds.
const LIKENESS: (f64, f64) = (-3.5, 2.5);
/// The log prior of a rhythm of no type, and the spread of its log intervals from one to the next.
const UNTYPED: (f64, f64) = (-5.0, 0.4);
/// The log odds that a coda needs.
const THRESHOLD: f64 = 2.5;
/// More other clicks a second than this around a chain count against it.
const CLUTTER_HZ: f64 = 5.0;
/// With no other click around, each interval gains these log odds: there is nobody to confuse.
const ALONE: f64 = 1.5;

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

/// The codas among `clicks`, each as their indices. Both are in order of time.
pub fn group(clicks: &[Voiced]) -> Vec<Vec<usize>> {
    let mut search = Search::new(clicks);
    for first in 0..clicks.len() {
        for kind in rhythm::types() {
            search.follow_type(kind, &mut vec![first], &mut Vec::new(), kind.log_prior());
        }
        search.follow_train(first);
    }
    search.candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut used, mut codas) = (vec![false; clicks.len()], Vec::<Vec<usize>>::new());
    for (_, chain) in &search.candidates {
        let is_free = chain.iter().all(|&click| !used[click]);
        if is_free && !codas.iter().any(|coda| search.is_echo(chain, coda)) {
            chain.iter().for_each(|&click| used[click] = true);
            codas.push(chain.clone());
        }
    }
    codas.sort();
    codas
}

struct Search {
    times_s: Vec<f64>,
    /// For each click, its likeness to each of the next ones within reach.
    likeness: Vec<Vec<f64>>,
    /// Chains above the threshold, with their log odds.
    candidates: Vec<(f64, Vec<usize>)>,
}

impl Search {
    fn new(clicks: &[Voiced]) -> Self {
        let row = |(at, from): (usize, &Voiced)| {
            let next = clicks[at + 1..].iter().take(NEIGHBOURS);
            next.take_while(|to| to.click.time_s - from.click.time_s < LONGEST_INTERVAL_S)
                .map(|to| from.likeness(to).clamp(LIKENESS.0, LIKENESS.1))
                .collect()
        };
        Self {
            times_s: clicks.iter().map(|voiced| voiced.click.time_s).collect(),
            likeness: clicks.iter().enumerate().map(row).collect(),
            candidates: Vec::new(),
        }
    }

    fn gap_s(&self, a: usize, b: usize) -> f64 {
        (self.times_s[b] - self.times_s[a]).abs()
    }

    /// The likeness of two clicks, if they were compared.
    fn like(&self, a: usize, b: usize) -> Option<f64> {
        self.likeness[a.min(b)].get(a.abs_diff(b).checked_sub(1)?).copied()
    }

    /// The clicks that may follow `from`, each with the interval to it.
    fn successors(&self, from: usize) -> impl Iterator<Item = (usize, f64)> {
        let next = (from + 1..).take(self.likeness[from].len());
        next.map(move |to| (to, self.gap_s(from, to))).filter(|next| next.1 > SHORTEST_INTERVAL_S)
    }

    /// The mean likeness of `click` to those of `chain` that it was compared with.
    fn belonging(&self, chain: &[usize], click: usize) -> f64 {
        let compared = chain.iter().filter_map(|&member| self.like(member, click));
        let (sum, count) =
            compared.fold((0.0, 0.0), |(sum, count), like| (sum + like, count + 1.0));
        sum / f64::max(count, 1.0)
    }

    /// What the sound of the clicks says for going from the end of `chain` straight to `to`.
    fn step(&self, chain: &[usize], to: usize) -> f64 {
        let from = chain[chain.len() - 1];
        let like = |a, b| self.like(a, b).unwrap_or(0.0);
        let skipped = (from + 1..to)
            .filter(|&click| self.gap_s(from, click).min(self.gap_s(click, to)) > ECHO_S)
            .map(|click| like(from, click).min(like(click, to)).max(0.0));
        (like(from, to) + self.belonging(chain, to)) / 2.0 - skipped.sum::<f64>()
    }

    /// Notes `chain`, less the likeness of the clicks that would continue it at either end.
    fn propose(&mut self, chain: &[usize], odds: f64) {
        let longest_s =
            chain.windows(2).map(|pair| self.gap_s(pair[0], pair[1])).fold(0.0, f64::max);
        let reach_s = ECHO_S..(2.0 * longest_s).min(0.65);
        let beyond = |end: usize, others: std::ops::Range<usize>| {
            let near = others.filter(|&other| reach_s.contains(&self.gap_s(end, other)));
            near.map(|other| self.belonging(chain, other)).fold(0.0, f64::max)
        };
        let (first, last) = (chain[0], chain[chain.len() - 1]);
        let before = beyond(first, first.saturating_sub(NEIGHBOURS)..first);
        let after = beyond(last, last + 1..last + 1 + self.likeness[last].len());
        let odds = odds - 0.75 * (before + after);
        let odds = odds - self.clutter(chain);
        if odds > THRESHOLD && !self.is_echolocation(chain) {
            self.candidates.push((odds, chain.to_vec()));
        }
    }

    /// Extends `chain` in the two best ways that `kind` allows, until it has the type's length.
    fn follow_type(
        &mut self,
        kind: &RhythmType,
        chain: &mut Vec<usize>,
        deviations: &mut Vec<f64>,
        odds: f64,
    ) {
        if deviations.len() == kind.mean.len() {
            return self.propose(chain, odds);
        }
        let option = |(to, interval_s)| {
            let (deviation, density) = kind.next(deviations, interval_s)?;
            Some((odds + density + self.step(chain, to), to, deviation))
        };
        let mut options: Vec<_> =
            self.successors(chain[chain.len() - 1]).filter_map(option).collect();
        options.retain(|option| option.0 > kind.log_prior() - 6.0);
        options.sort_by(|a, b| b.0.total_cmp(&a.0));
        // Long types branch at their start only, or a buzz would cost 2⁹ chains a click.
        for (odds, to, deviation) in options.into_iter().take(if chain.len() < 5 { 2 } else { 1 }) {
            chain.push(to);
            deviations.push(deviation);
            self.follow_type(kind, chain, deviations, odds);
            chain.pop();
            deviations.pop();
        }
    }

    /// Follows like clicks from `first` for as long as their pace changes smoothly.
    fn follow_train(&mut self, first: usize) {
        let (mut chain, mut odds) = (vec![first], UNTYPED.0);
        // The first interval is about 170 ms, give or take a factor of 2.5.
        let (mut expected, mut spread) = (-1.8, 0.9f64);
        while chain.len() < MOST_CLICKS {
            let option = |(to, interval_s): (usize, f64)| {
                let density = -((interval_s.ln() - expected) / spread).powi(2) / 2.0 - spread.ln();
                (density + self.step(&chain, to), to, interval_s)
            };
            let options = self.successors(chain[chain.len() - 1]).map(option);
            let best = options.max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((gain, to, interval_s)) = best.filter(|best| best.0 > -2.0) else { return };
            (odds, expected, spread) = (odds + gain, interval_s.ln(), UNTYPED.1);
            chain.push(to);
            if chain.len() >= 3 {
                self.propose(&chain, odds);
            }
        }
    }

    /// Among many clicks, as of shrimp, some chain has any rhythm by chance: the log odds of that.
    fn clutter(&self, chain: &[usize]) -> f64 {
        let ends_s = [self.times_s[chain[0]] - 0.5, self.times_s[chain[chain.len() - 1]] + 0.5];
        let [from, to] = ends_s.map(|end_s| self.times_s.partition_point(|&at_s| at_s < end_s));
        let others_hz = (to - from - chain.len()) as f64 / (ends_s[1] - ends_s[0]);
        let each =
            if to - from == chain.len() { -ALONE } else { (others_hz / CLUTTER_HZ).max(1.0).ln() };
        each * (chain.len() - 1) as f64
    }

    /// A searching whale clicks about twice a second; no coda keeps so slow a pace throughout.
    fn is_echolocation(&self, chain: &[usize]) -> bool {
        self.gap_s(chain[0], chain[chain.len() - 1]) > 0.42 * (chain.len() - 1) as f64
    }

    /// Whether most of `chain` repeats `coda` at one short lag.
    fn is_echo(&self, chain: &[usize], coda: &[usize]) -> bool {
        let lag_s = |&click: &usize| {
            let lags = coda.iter().map(|&member| self.times_s[click] - self.times_s[member]);
            lags.min_by(|a, b| a.abs().total_cmp(&b.abs())).filter(|lag| lag.abs() < 0.04)
        };
        let lags: Vec<f64> = chain.iter().filter_map(lag_s).collect();
        let shared =
            |lag: &f64| lags.iter().filter(|o| (o.abs() - lag.abs()).abs() < 0.004).count();
        lags.iter().any(|lag| 10 * shared(lag) > 6 * chain.len())
    }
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
