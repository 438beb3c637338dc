//! Fills a masked grid, one pass of a network at a time: first the rhythm, then the sound.

use std::ops::Range;

use rand::RngExt;
use spyhop_proofs::random::Rng;

use super::codec::{
    Cast, END, Encoded, INTERVAL, INTERVAL_VOCABULARY, RHYTHM_ROWS, ROWS, START, VOCABULARY,
    is_background,
};
use super::{MOST_CLICKS, Mini, WINDOW};
use crate::Result;
use crate::masked::{Decoding, MASK, Mask, Sampling, Settings, Tokens};

/// Finished clicks that a later window of a long train sees, so that the voice carries over.
const CONTEXT: usize = 4;
/// The silence before a coda from nothing, and after any new last click, in seconds.
const MARGIN_S: f64 = 0.4;
/// A continued coda is taken to have begun no more than this many clicks ago.
const LONGEST_OPENING: usize = MOST_CLICKS - 3;

/// A grid with MASK wherever a token is to be generated.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    encoded: Encoded,
    /// Whether the last click must be followed by another.
    continues: bool,
}

impl Plan {
    /// A coda from nothing.
    pub fn from_nothing() -> Self {
        let mut encoded = Encoded::rhythm(&[MARGIN_S], 2.0 * MARGIN_S, Cast::Solo);
        let masked = |row, position| position > 0 || is_background(row);
        encoded.tokens = encoded.tokens.masked(&Mask::from_fn(ROWS, 2, masked));
        Self { encoded, continues: true }
    }

    /// Masks `prompt` as `settings` say. Unless `heard`, the prompt is a bare rhythm, whose other
    /// rows say nothing and are masked whatever the settings. Also gives the roll that was used.
    pub fn masking(
        prompt: &Encoded,
        heard: bool,
        settings: &Settings,
        rng: &mut Rng,
    ) -> (Self, u32) {
        let mut times_s = prompt.times_s();
        let end_s = times_s.pop().expect("a grid has its first position");
        let prefix = times_s.iter().filter(|&&time_s| time_s < settings.prefix_s).count();
        let suffix = times_s.iter().filter(|&&time_s| time_s > end_s - settings.suffix_s).count();
        let recipe = settings.recipe(prefix, suffix, rng);
        // Every position is an onset, so the onset mask gives up nothing, whatever its width.
        let mask = recipe.build(ROWS, times_s.len(), &[], || [rng.random(), rng.random()]);

        // The background, and with it the recording's company, stay if any of its sound does.
        let keeps_sound = heard && (RHYTHM_ROWS..ROWS).any(|row| mask.row(row).contains(&false));
        let mut encoded = prompt.clone();
        encoded.set_cast(if keeps_sound { Cast::Everyone } else { Cast::Solo });
        let masked = |row: usize, position: usize| match position.checked_sub(1) {
            None => is_background(row) && !keeps_sound,
            Some(click) if row < RHYTHM_ROWS => mask[(row, click)] || mask[(INTERVAL, click)],
            Some(click) => mask[(row, click)] || !heard,
        };
        let mask = Mask::from_fn(ROWS, prompt.tokens.positions(), masked);
        encoded.tokens = encoded.tokens.masked(&mask);
        (Self { encoded, continues: false }, recipe.roll as u32)
    }

    /// Has the model add at least one click after the last.
    pub fn continued(mut self) -> Self {
        let last = self.encoded.tokens.positions() - 1;
        (0..RHYTHM_ROWS).for_each(|row| self.encoded.tokens[(row, last)] = MASK);
        Self { continues: true, ..self }
    }

    /// The positions of the last coda-sized run of clicks before `end`.
    fn run_before(&self, end: usize) -> Range<usize> {
        let continued = self.continues && end == self.encoded.tokens.positions();
        let earliest =
            end.saturating_sub(if continued { LONGEST_OPENING } else { MOST_CLICKS }).max(1);
        let ends_a_run = |&position: &usize| self.encoded.tokens[(INTERVAL, position)] == END;
        (earliest..end - 1).rev().find(ends_a_run).map_or(earliest, |end| end + 1)..end
    }
}

/// What is being decoded, and at which positions of the grid.
enum Stage {
    /// A run's intervals, after START and before as many more positions as fill the canvas.
    Rhythm(Range<usize>),
    /// The background and these clicks.
    Sound(Range<usize>),
}

/// A generation under way.
pub struct Generation<'a> {
    mini: &'a Mini,
    plan: Plan,
    sampling: Sampling,
    /// The runs whose rhythm is still to be written. The last comes first, so that the positions
    /// of the others stay as they are when a run grows or shrinks.
    runs: Vec<Range<usize>>,
    current: Option<(Stage, Decoding)>,
}

impl<'a> Generation<'a> {
    /// Starts on `plan`.
    pub fn new(mini: &'a Mini, plan: Plan, sampling: Sampling) -> Self {
        let mut runs = Vec::new();
        let mut end = plan.encoded.tokens.positions();
        while end > 1 {
            let run = plan.run_before(end);
            end = run.start;
            if plan.encoded.tokens.row(INTERVAL)[run.clone()].contains(&MASK) {
                runs.insert(0, run);
            }
        }
        Self { mini, plan, sampling, runs, current: None }
    }

    /// The grid as it stands, with MASK where nothing is fixed yet.
    pub fn encoded(&self) -> &Encoded {
        &self.plan.encoded
    }

    /// Whether no MASK is left.
    pub fn is_done(&self) -> bool {
        !self.plan.encoded.tokens.cells().contains(&MASK)
    }

    /// Runs one pass of one network.
    pub async fn step(&mut self, rng: &mut Rng) -> Result<()> {
        let (stage, mut decoding) = self.current.take().unwrap_or_else(|| self.next_stage());
        match &stage {
            Stage::Rhythm(run) => {
                let mut logits = self.mini.networks.rhythm.masked_logits(decoding.tokens()).await?;
                self.forbid_misplaced_ends(run, decoding.tokens(), &mut logits);
                decoding.step(&logits, rng);
                if decoding.is_done() {
                    self.place_rhythm(run.clone(), &decoding.tokens().row(INTERVAL)[1..]);
                }
            }
            Stage::Sound(clicks) => {
                let mut logits = self.mini.networks.sound.masked_logits(decoding.tokens()).await?;
                super::codec::forbid_casts(&mut logits);
                decoding.step(&logits, rng);
                for (from, to) in std::iter::once(0).chain(clicks.clone()).enumerate() {
                    (0..ROWS).for_each(|row| {
                        self.plan.encoded.tokens[(row, to)] = decoding.tokens()[(row, from)]
                    });
                }
            }
        }
        self.current = (!decoding.is_done()).then_some((stage, decoding));
        Ok(())
    }

    fn next_stage(&mut self) -> (Stage, Decoding) {
        let tokens = &self.plan.encoded.tokens;
        let start = |tokens: Tokens, conditioning, vocabulary| {
            let mask = Mask::from_fn(tokens.rows(), tokens.positions(), |row, at| {
                tokens[(row, at)] == MASK
            });
            Decoding::new(&tokens, &mask, conditioning, vocabulary, self.sampling)
        };
        if let Some(run) = self.runs.pop() {
            let mut canvas = [&[START], &tokens.row(INTERVAL)[run.clone()]].concat();
            let is_open = canvas.last() != Some(&END);
            canvas.resize(1 + MOST_CLICKS, if is_open { MASK } else { END });
            return (Stage::Rhythm(run), start(Tokens::new(1, canvas), 0, INTERVAL_VOCABULARY));
        }
        let is_unfinished =
            |&position: &usize| (0..ROWS).any(|row| tokens[(row, position)] == MASK);
        let first =
            (1..tokens.positions()).find(is_unfinished).unwrap_or(1).saturating_sub(CONTEXT).max(1);
        let clicks = first..tokens.positions().min(first + WINDOW);
        let cell = |row, at| tokens[(row, if at == 0 { 0 } else { first + at - 1 })];
        let window = Tokens::from_fn(ROWS, 1 + clicks.len(), cell);
        (Stage::Sound(clicks), start(window, 1, VOCABULARY))
    }

    /// Keeps the canvas a grid of the codec: START only first, and END only after every interval.
    fn forbid_misplaced_ends(&self, run: &Range<usize>, canvas: &Tokens, logits: &mut [f32]) {
        let cells = canvas.row(INTERVAL);
        let continued = self.plan.continues && run.end == self.plan.encoded.tokens.positions();
        let last_interval = cells.iter().rposition(|&token| token < END).unwrap_or(0);
        let last_interval = last_interval.max(if continued { run.len() } else { 0 });
        for (position, logits) in logits.chunks_mut(INTERVAL_VOCABULARY).enumerate() {
            logits[usize::from(START)] = f32::NEG_INFINITY;
            if position <= last_interval {
                logits[usize::from(END)] = f32::NEG_INFINITY;
            }
        }
    }

    /// Replaces the clicks of `run` by one for each of `intervals` up to the first END.
    fn place_rhythm(&mut self, run: Range<usize>, intervals: &[u16]) {
        let Encoded { tokens, gaps_s } = &self.plan.encoded;
        let intervals = match tokens[(INTERVAL, run.end - 1)] {
            // A train longer than the canvas goes on, and what was written past the run is unused.
            known if known < END => intervals[..run.len()].to_vec(),
            _ => {
                let before_end =
                    intervals[..MOST_CLICKS - 1].iter().take_while(|&&token| token != END);
                before_end.copied().chain([END]).collect()
            }
        };
        let new = run.start..run.start + intervals.len();
        let cell = |row: usize, position: usize| match position {
            _ if position < new.start => tokens[(row, position)],
            _ if position >= new.end => tokens[(row, position - new.end + run.end)],
            _ if row == INTERVAL => intervals[position - new.start],
            _ if position < run.end => tokens[(row, position)],
            _ => MASK,
        };
        let silence_s = gaps_s[run.end - 1].max(MARGIN_S);
        let gaps_s =
            [&gaps_s[..run.start], &vec![silence_s; new.len()], &gaps_s[run.end..]].concat();
        self.plan.encoded = Encoded { tokens: Tokens::from_fn(ROWS, gaps_s.len(), cell), gaps_s };
        self.plan.continues = false;
    }
}
