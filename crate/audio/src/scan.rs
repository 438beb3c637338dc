//! Finds the clicks and codas of a recording of any length, one block at a time.
//!
//! Blocks lie on one grid from the recording's start, so a click is found or not whichever window
//! is asked for. The file is read once, forwards, and only two blocks are held.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::clicks::{Click, Envelope};
use crate::codas::{self, Coda};
use crate::voice::Voiced;
use crate::{Error, Recording, Sound, denoise};

/// The seconds over which the background is taken to be steady.
const BLOCK_S: f64 = 8.0;
/// The seconds on either side of a block that the detector looks at.
const MARGIN_S: f64 = 1.5;
/// A coda that began this long ago has ended, and so have all that overlap it.
const SETTLED_S: f64 = 6.0;
/// A mark names the click within this many seconds of it.
pub const SAME_CLICK_S: f64 = 0.003;
/// No doubtful peak joins a coda within this many seconds of a mark.
const LOOKED_AT_S: f64 = 0.04;

/// Clicks and codas, in order of time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Findings {
    /// Every click.
    pub clicks: Vec<Click>,
    /// The codas among them.
    pub codas: Vec<Coda>,
}

impl Findings {
    fn add_clicks(&mut self, peaks: &[Voiced]) {
        self.clicks.extend(peaks.iter().filter(|it| !it.is_doubtful).map(|it| it.click));
    }

    /// Adds a coda, whose doubtful peaks thereby become clicks.
    fn add_coda(&mut self, members: &[&Voiced]) {
        self.clicks.extend(members.iter().filter(|it| it.is_doubtful).map(|it| it.click));
        self.codas.push(Coda::of(members));
    }

    fn sorted(mut self) -> Self {
        self.clicks.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
        self.codas.sort_by(|a, b| a.clicks[0].total_cmp(&b.clicks[0]));
        self
    }
}

/// A person's corrections, in seconds of the recording.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Marks {
    /// Whether only the `added` clicks count, as when they come from a table.
    pub replace: bool,
    /// Clicks that are there, whatever the detector says.
    pub added: Vec<f64>,
    /// Clicks that are not.
    pub removed: Vec<f64>,
    /// Stretches that hold one coda each, or the very clicks of a coda if there are more than two.
    pub codas: Vec<Vec<f64>>,
}

/// A scan under way.
pub struct Scan {
    channel: u32,
    window_s: Range<f64>,
    denoises: bool,
    marks: Marks,
    /// The blocks still to do.
    blocks: Range<u64>,
    /// The samples read so far that the next block needs, and the time at which they end.
    held: Vec<f32>,
    read_to_s: Option<f64>,
    heard_something: bool,
    ungrouped: Vec<Voiced>,
    findings: Findings,
}

impl Scan {
    /// Starts on `window_s` of `channel`, counted from 1. Codas that reach into it are found whole.
    pub fn new(
        recording: &Recording,
        channel: u32,
        window_s: Range<f64>,
        denoises: bool,
        mut marks: Marks,
    ) -> Result<Self, Error> {
        let duration_s = recording.duration_s();
        if !(0.0..duration_s.min(window_s.end)).contains(&window_s.start) {
            return Err(Error::EmptyWindow { start_s: window_s.start, duration_s });
        }
        marks.added.sort_by(f64::total_cmp);
        marks.added.dedup();
        marks.removed.sort_by(f64::total_cmp);
        let first = ((window_s.start - SETTLED_S / 2.0) / BLOCK_S) as u64;
        let end = ((window_s.end + SETTLED_S / 2.0).min(duration_s) / BLOCK_S).ceil() as u64;
        Ok(Self {
            channel,
            window_s,
            denoises,
            marks,
            blocks: first..end,
            held: Vec::new(),
            read_to_s: None,
            heard_something: false,
            ungrouped: Vec::new(),
            findings: Findings::default(),
        })
    }

    /// The steps still to take.
    pub fn remaining(&self) -> u64 {
        self.blocks.end - self.blocks.start
    }

    /// Reads and searches one block.
    pub fn step(&mut self, recording: &mut Recording) -> Result<(), Error> {
        let Some(block) = self.blocks.next() else { return Ok(()) };
        let own_s = block as f64 * BLOCK_S..(block + 1) as f64 * BLOCK_S;
        let start_s = (own_s.start - MARGIN_S).max(0.0);
        let rate = recording.info().rate;
        let frame = |time_s: f64| (time_s * f64::from(rate)).round() as u64;
        let unread_s = self.read_to_s.replace(own_s.end + MARGIN_S).unwrap_or(start_s);
        match recording.read(self.channel, unread_s..own_s.end + MARGIN_S) {
            Ok(sound) => self.held.extend(sound.samples),
            // The last block may lie in the margin of the one before, or the file be cut short.
            Err(Error::EmptyWindow { .. }) => {}
            Err(fault) => return Err(fault),
        }
        let sound = Sound { samples: std::mem::take(&mut self.held), rate };
        let unneeded = (frame(own_s.end - MARGIN_S) - frame(start_s)) as usize;
        self.held = sound.samples.get(unneeded..).unwrap_or_default().to_vec();
        if !sound.is_silent() {
            self.heard_something = true;
            let sound = sound.standardised();
            let sound = if self.denoises { denoise::subtract_background(&sound) } else { sound };
            let start_s = frame(start_s) as f64 / f64::from(rate);
            self.search(&Envelope::of(&sound.samples), start_s, own_s.clone());
        }
        self.group(if self.blocks.is_empty() { f64::INFINITY } else { own_s.end - SETTLED_S });
        Ok(())
    }

    fn search(&mut self, envelope: &Envelope, start_s: f64, own_s: Range<f64>) {
        let Marks { replace, added, removed, .. } = &self.marks;
        let mut clicks = if *replace { Vec::new() } else { Voiced::all(envelope) };
        clicks.retain_mut(|Voiced { click, is_doubtful, .. }| {
            click.time_s = ((start_s + click.time_s) * 1e6).round() / 1e6;
            // A person has looked here: an echo must not take the place of what they decided.
            let reach_s = if *is_doubtful { LOOKED_AT_S } else { SAME_CLICK_S };
            let is_marked = [added, removed].iter().any(|it| names(it, click.time_s, reach_s));
            own_s.contains(&click.time_s) && !is_marked
        });
        let is_kept =
            |time_s: &&f64| own_s.contains(time_s) && !names(removed, **time_s, SAME_CLICK_S);
        for &time_s in added.iter().filter(is_kept) {
            let peak = envelope.peak_near(time_s - start_s, SAME_CLICK_S);
            let mut voiced = Voiced::measure(envelope, peak, false);
            voiced.click.time_s = time_s;
            clicks.push(voiced);
        }
        clicks.sort_by(|a, b| a.click.time_s.total_cmp(&b.click.time_s));
        self.findings.add_clicks(&clicks);
        self.ungrouped.extend(clicks);
    }

    /// Settles the codas that begin before `until_s`: first the marked ones, then the rest.
    fn group(&mut self, until_s: f64) {
        let mut marked = Vec::new();
        self.marks.codas.retain(|times_s| {
            let [first_s, .., last_s] = times_s[..] else { return false };
            if first_s < until_s {
                let is_member = |voiced: &mut Voiced| match voiced.click.time_s {
                    time_s if times_s.len() > 2 => times_s.contains(&time_s),
                    time_s => (first_s..=last_s).contains(&time_s),
                };
                marked.push(self.ungrouped.extract_if(.., is_member).collect::<Vec<_>>());
            }
            first_s >= until_s
        });
        for peaks in &marked {
            let members: Vec<&Voiced> = peaks.iter().filter(|it| !it.is_doubtful).collect();
            if members.len() > 1 {
                self.findings.add_coda(&members);
            }
        }
        let mut settled = vec![false; self.ungrouped.len()];
        for chain in codas::group(&self.ungrouped) {
            let members: Vec<&Voiced> = chain.iter().map(|&at| &self.ungrouped[at]).collect();
            if members[0].click.time_s < until_s {
                self.findings.add_coda(&members);
                chain.iter().for_each(|&at| settled[at] = true);
            }
        }
        let mut settled = settled.into_iter();
        self.ungrouped.retain(|v| settled.next() == Some(false) && v.click.time_s >= until_s);
    }

    /// What was found in the window, or [`Error::Silent`].
    pub fn finish(mut self) -> Result<Findings, Error> {
        let Findings { clicks, codas } = &mut self.findings;
        clicks.retain(|click| self.window_s.contains(&click.time_s));
        codas.retain(|coda| coda.clicks.iter().any(|time_s| self.window_s.contains(time_s)));
        if self.heard_something { Ok(self.findings.sorted()) } else { Err(Error::Silent) }
    }
}

/// Whether one of the ascending `marks_s` lies within `reach_s` of `time_s`.
fn names(marks_s: &[f64], time_s: f64, reach_s: f64) -> bool {
    let nearest = marks_s.partition_point(|&mark_s| mark_s < time_s - reach_s);
    marks_s.get(nearest).is_some_and(|&mark_s| mark_s <= time_s + reach_s)
}

/// The clicks and codas of a sound of some seconds that is in memory.
pub fn analyse(sound: &Sound) -> Findings {
    let peaks = Voiced::all(&Envelope::of(&sound.standardised().samples));
    let mut findings = Findings::default();
    findings.add_clicks(&peaks);
    for chain in codas::group(&peaks) {
        findings.add_coda(&chain.iter().map(|&at| &peaks[at]).collect::<Vec<_>>());
    }
    findings.sorted()
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;
    use crate::clicks::test_signal;
    use crate::{rhythm, wav};

    /// A coda every 3.9 s, so that they meet the blocks' edges in several ways.
    fn scan(window_s: Range<f64>, marks: Marks) -> Result<Findings, Error> {
        let rhythm = rhythm::parse("1+1+3").unwrap();
        let coda = |index| rhythm::click_times(3.5 + 3.9 * f64::from(index), &rhythm);
        let sound = test_signal(&(0..6).flat_map(coda).collect::<Vec<_>>(), 24.5, 16_001);
        scan_of(&sound, window_s, marks)
    }

    fn scan_of(sound: &Sound, window_s: Range<f64>, marks: Marks) -> Result<Findings, Error> {
        let mut recording = Recording::open(Cursor::new(wav::write(sound, &[])))?;
        let mut scan = Scan::new(&recording, 1, window_s, false, marks)?;
        while scan.remaining() > 0 {
            scan.step(&mut recording)?;
            assert!(scan.held.len() < 4 * 16_001 && scan.ungrouped.len() < 15);
        }
        scan.finish()
    }

    #[test]
    fn codas_across_blocks_are_found_once_and_alike_in_any_window() {
        let whole = scan(0.0..f64::INFINITY, Marks::default()).unwrap();
        assert_eq!((whole.clicks.len(), whole.codas.len()), (30, 6));
        assert!(whole.codas.iter().all(|coda| coda.kind == "1+1+3"));
        assert_eq!(scan(16.0..20.5, Marks::default()).unwrap().codas, whole.codas[3..5]);
        assert!(matches!(scan(30.0..31.0, Marks::default()), Err(Error::EmptyWindow { .. })));
    }

    #[test]
    fn a_click_in_a_louder_ones_shadow_completes_its_coda_unless_a_person_removes_it() {
        let times_s = rhythm::click_times(0.3, &rhythm::parse("1+1+3").unwrap());
        let mut sound = test_signal(&times_s, 2.0, 16_001);
        let other = test_signal(&[times_s[2] - 0.025], 2.0, 16_001);
        crate::dsp::mix_in(&mut sound.samples, 0, &other.samples, 4.0);
        let has = |clicks: &[Click]| clicks.iter().any(|it| (it.time_s - times_s[2]).abs() < 0.002);
        assert!(!has(&crate::clicks::detect(&sound)));
        let found = scan_of(&sound, 0.0..2.0, Marks::default()).unwrap();
        assert!(has(&found.clicks) && found.clicks.is_sorted_by_key(|it| it.time_s));
        assert_eq!((found.clicks.len(), &found.codas[0].kind[..]), (6, "1+1+3"));
        let marks = Marks { removed: vec![times_s[2]], ..Marks::default() };
        assert_eq!(scan_of(&sound, 0.0..2.0, marks).unwrap().clicks.len(), 5);
    }

    #[test]
    fn marks_overrule_the_detector_and_the_grouping() {
        let edits = Marks { added: vec![1.0], removed: vec![3.501], ..Marks::default() };
        let edited = scan(0.0..6.0, edits).unwrap();
        assert_eq!((edited.clicks.len(), edited.clicks[0].time_s), (5, 1.0));
        assert_eq!(edited.codas[0].clicks.len(), 4);

        let (added, codas) = (vec![1.0, 1.1, 1.7, 2.5], vec![vec![0.9, 1.8]]);
        let table = scan(0.0..6.0, Marks { replace: true, added, codas, removed: vec![] }).unwrap();
        assert_eq!((table.clicks.len(), &table.codas[0].clicks[..]), (4, &[1.0, 1.1, 1.7][..]));
    }
}
