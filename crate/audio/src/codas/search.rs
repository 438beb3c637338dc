//! Finds the chains of clicks that might be codas. It errs towards too many: `evidence` judges.

use super::neighbours::Neighbours;
use crate::rhythm::{self, RhythmType};

const SHORTEST_INTERVAL_S: f64 = 0.012;
/// A searching whale clicks about twice a second, and no coda keeps so slow a pace throughout.
const SLOWEST_S: f64 = 0.42;
const MOST_CLICKS: usize = 40;
/// A chain is given up under this rough score.
const HOPELESS: f64 = -4.0;
/// A click is compared with this many of a chain that lie nearest to it, on each side.
pub const RECENT: usize = 4;

/// A chain, as far as it has been followed.
#[derive(Clone)]
struct Lead {
    clicks: Vec<usize>,
    log_intervals: Vec<f64>,
    /// What the sound of its clicks says for it.
    sound: f64,
    doubtful: f64,
}

/// The chains that begin at `first`: the best few as each type, and as a rhythm of no type.
pub fn chains_from(near: &Neighbours, first: usize) -> Vec<Vec<usize>> {
    let mut chains = Vec::new();
    let doubtful = near.doubt(first);
    let start =
        [Lead { clicks: vec![first], log_intervals: Vec::new(), sound: -doubtful, doubtful }];
    for kind in rhythm::types().iter().map(Some).chain([None]) {
        let (least, most) = kind.map_or((3, MOST_CLICKS), |it| (it.clicks(), it.clicks()));
        let mut leads = extend(near, &start, kind);
        while let Some(length) = leads.first().map(|lead| lead.clicks.len()) {
            if length >= least {
                chains.extend(leads.iter().map(|lead| lead.clicks.clone()));
            }
            leads = if length < most { extend(near, &leads, kind) } else { Vec::new() };
        }
    }
    let span_s = |chain: &[usize]| near.gap_s(first, chain[chain.len() - 1]);
    chains.retain(|chain| span_s(chain) <= SLOWEST_S * (chain.len() - 1) as f64);
    chains.sort();
    chains.dedup();
    chains
}

/// The best few chains that are one click longer than one of `leads`.
fn extend(near: &Neighbours, leads: &[Lead], kind: Option<&RhythmType>) -> Vec<Lead> {
    let mut options = Vec::new();
    for lead in leads {
        let length = lead.clicks.len();
        let (last, recent) =
            (lead.clicks[length - 1], &lead.clicks[length.saturating_sub(RECENT)..]);
        let next = rhythm::Expectation::after(&lead.log_intervals, kind);
        for step in near.steps(last) {
            let doubt = near.doubt(step.to);
            // Enough faint peaks spell any rhythm, so a chain takes one, and one more in five.
            let is_made_up = lead.doubtful + doubt > (1 + (length + 1) / 5) as f64;
            if is_made_up || near.gap_s(last, step.to) < SHORTEST_INTERVAL_S {
                continue;
            }
            let Some(rhythm) = next.log_density(step.log_interval) else { continue };
            let likeness = step.likeness + near.belonging(recent, &[step.to]);
            let sound = lead.sound + 0.5 + 0.4 * likeness - 0.7 * step.skipped - doubt;
            if sound + rhythm > HOPELESS {
                options.push((sound + rhythm, sound, lead, step));
            }
        }
    }
    options.sort_by(|a, b| b.0.total_cmp(&a.0));
    let best = options.into_iter().take(if kind.is_some() { 2 } else { 3 });
    best.map(|(_, sound, lead, step)| Lead {
        clicks: [&lead.clicks[..], &[step.to]].concat(),
        log_intervals: [&lead.log_intervals[..], &[step.log_interval]].concat(),
        sound,
        doubtful: lead.doubtful + near.doubt(step.to),
    })
    .collect()
}
