//! What the interactive proofs share: one game, a batch of games, and transcripts.

use crate::console::{Console, progress_bar, rate_in_words};
use serde::Serialize;
use spyhop_engine::Result;
use spyhop_engine::labs::protocols::{GameRequest, TranscriptRequest, judge, play};
use spyhop_engine::proofs::labs::Verdict;
use spyhop_engine::proofs::labs::game::{Batch, Protocol};
use spyhop_engine::proofs::labs::wire::name_of;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Options {
    /// How many further games measure the rate of winning
    #[arg(long, default_value_t = 1000)]
    games: u32,
    /// Replay from a seed instead of tossing fresh coins; nothing is then secret
    #[arg(long)]
    seed: Option<u64>,
    /// Write the game's messages to a file that `spyhop lab check` reads
    #[arg(long, value_name = "FILE")]
    transcript: Option<PathBuf>,
    /// Write the batch's predicted and measured survival, round by round
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
}

impl Options {
    /// Plays a game and a batch. `tell` puts the game into lines of words.
    pub fn play<P>(
        self,
        console: &Console,
        setup: P::Setup,
        moves: Option<Vec<P::Move>>,
        tell: impl FnOnce(&P::Table) -> Vec<String>,
    ) -> Result<()>
    where
        P: Protocol<Setup: Default, Table: Serialize, Check: Serialize>,
    {
        let request = GameRequest {
            setup: Some(setup),
            moves,
            coins: None,
            seed: self.seed,
            games: Some(self.games),
            transcript: Some(self.transcript.is_some()),
        };
        let bar = progress_bar(self.games.into());
        let mut report =
            console.run(play::<P>, request, move |played: u32| bar.set_position(played.into()))?;
        if let Some((path, text)) = self.transcript.zip(report.transcript.take()) {
            crate::host::save(&path, text.as_bytes())?;
        }
        if let Some(path) = self.csv {
            crate::host::save(&path, curve_as_csv(report.batch.as_ref()).as_bytes())?;
        }
        console.print(&report, || {
            let mut lines = tell(&report.table);
            lines.extend(report.batch.iter().flat_map(batch_in_words));
            lines.extend(
                report
                    .seed
                    .map(|seed| format!("A replay of seed {seed}: nothing in it was secret.")),
            );
            lines.join("\n")
        })
    }
}

fn curve_as_csv<C>(batch: Option<&Batch<C>>) -> String {
    let rows = batch.iter().flat_map(|batch| &batch.curve).enumerate().map(|(round, at)| {
        let (rate, interval) = (at.measured, at.measured.interval);
        format!(
            "{round},{},{},{},{},{}\n",
            at.predicted, rate.rate, interval.low, interval.high, rate.trials
        )
    });
    rows.fold("rounds,predicted,measured,low,high,games\n".into(), |text, row| text + &row)
}

fn batch_in_words(batch: &Batch<impl Serialize>) -> Vec<String> {
    let (measured, predicted) =
        (rate_in_words(&batch.wins.measured), chance_in_words(batch.wins.predicted));
    let mut lines = vec![format!("Games won: {measured}; predicted {predicted}.")];
    lines.extend(
        batch.caught.iter().map(|caught| {
            format!("  {} lost at the {} check", caught.games, name_of(&caught.check))
        }),
    );
    lines
}

/// A probability as a percentage, or as a power of ten where that would round to nothing.
pub fn chance_in_words(chance: f64) -> String {
    if chance > 0.0 && chance < 1e-4 {
        format!("{chance:.2e}")
    } else {
        format!("{:.3}%", 100.0 * chance)
    }
}

/// A decision, with the check that failed.
pub fn outcome_in_words(outcome: Option<&Verdict<impl Serialize>>) -> String {
    match outcome {
        Some(Verdict::Accept) => "accept".into(),
        Some(Verdict::Reject(no)) => {
            format!("reject at the {} check: {}", name_of(&no.check), no.reason)
        }
        None => "the game is not over".into(),
    }
}

/// `spyhop lab check`
pub fn check(console: &Console, file: &Path) -> Result<ExitCode> {
    let request = TranscriptRequest { text: super::read_text(file)? };
    let judgement =
        console.run(judge, request, drop).map_err(|error| error.within(file.display()))?;
    console.print(&judgement, || {
        let (lab, rounds, outcome) = (&judgement.lab, judgement.rounds, outcome_in_words(Some(&judgement.outcome)));
        format!("{lab}, rounds played: {rounds}\n{outcome}\nA recording cannot show that each challenge came after the message it answers.")
    })?;
    Ok(ExitCode::from(u8::from(!judgement.outcome.accepted())))
}
