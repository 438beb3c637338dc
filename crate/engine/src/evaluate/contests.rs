//! Holding a contest as a job, and the two jobs on toy capabilities.

use super::report::{
    Evaluation, Progress, Provenance, Report, ReportKind, ReportStatus, checked_seed,
};
use crate::{Fault, JobError, Result, Run};
use spyhop_proofs::evaluation::Answer;
use spyhop_proofs::evaluation::contest::{Contest, Local, Record, Subject};
use spyhop_proofs::evaluation::experiment::{Experiment, GridSettings, GridSummary};
use spyhop_proofs::evaluation::game::{Game, GameSettings, GameSummary};

/// Trials between two progress events.
const ROUND: u32 = 25;

/// Sends a cancelled run's report as its last progress, and passes any failure on.
fn conclude<S, U, R>(
    ending: Result<()>,
    mut report: Report<S, U, R>,
    is_finished: bool,
    run: &Evaluation<Report<S, U, R>>,
) -> Result<Report<S, U, R>> {
    report.status = if is_finished { ReportStatus::Complete } else { ReportStatus::Cancelled };
    let Err(error) = ending else { return Ok(report) };
    if error.fault == Fault::Cancelled {
        run.send(Progress { stage: "Cancelled".into(), share: 1.0, report: Some(report) });
    }
    Err(error)
}

/// Runs the first `trials` trials. `report` sums a contest up, without its records.
pub(super) async fn hold<Q: Clone, A: Answer, S, U, M: Subject<Q, A>>(
    mut contest: Contest<Q, A>,
    subject: &mut M,
    trials: u32,
    report: impl Fn(&Contest<Q, A>) -> Report<S, U, Record<Q, A>>,
    run: &Evaluation<Report<S, U, Record<Q, A>>>,
) -> Result<Report<S, U, Record<Q, A>>>
where
    JobError: From<M::Error>,
{
    let (trials, mut shown_ms) = (trials.min(contest.remaining()), 0.0);
    let ending = async {
        for done in (0..trials).step_by(ROUND as usize) {
            // The subject may have used up the pause, so progress keeps a clock of its own.
            if done == 0 || run.elapsed_ms() - shown_ms > 100.0 {
                let so_far = Report { status: ReportStatus::Running, ..report(&contest) };
                let share = f64::from(done) / f64::from(trials);
                run.send(Progress { stage: "Trials".into(), share, report: Some(so_far) });
                shown_ms = run.elapsed_ms();
            }
            run.breathe().await?;
            contest.run(ROUND.min(trials - done), subject).await?;
        }
        Ok(())
    };
    let ending = ending.await;
    let (summed, is_finished) = (report(&contest), contest.remaining() == 0);
    conclude(ending, Report { records: contest.into_records(), ..summed }, is_finished, run)
}

/// The report of a game.
pub type GameReport = Report<GameSettings, GameSummary, Record<u32, u32>>;

/// Pits evaluators against one toy model, whose true error is known.
pub async fn game(settings: GameSettings, run: Evaluation<GameReport>) -> Result<GameReport> {
    play(settings, u32::MAX, &run).await
}

pub(super) async fn play(
    settings: GameSettings,
    trials: u32,
    run: &Evaluation<GameReport>,
) -> Result<GameReport> {
    let seed = checked_seed(settings.rules.seed)?;
    let (game, contest) = Game::new(settings)?;
    let training = vec![format!("{} samples, in one pass", game.settings.model_samples)];
    let provenance = Provenance { model: Some("toy".into()), training, ..Provenance::default() };
    let report = |contest: &_| {
        let (settings, summary) = (game.settings.clone(), game.summary(contest));
        Report::new(ReportKind::Game, provenance.clone(), settings, summary, Vec::new())
    };
    hold(contest, &mut Local(&*game.model, seed), trials, report, run).await
}

/// The report of a grid. A record is one cell's gaps.
pub type GridReport = Report<GridSettings, GridSummary, Vec<f64>>;

/// Runs Definition 3.3 as an experiment at every m and n.
pub async fn grid(settings: GridSettings, run: Evaluation<GridReport>) -> Result<GridReport> {
    fill(settings, usize::MAX, &run).await
}

pub(super) async fn fill(
    settings: GridSettings,
    cells: usize,
    run: &Evaluation<GridReport>,
) -> Result<GridReport> {
    checked_seed(settings.seed)?;
    let mut experiment = Experiment::new(settings)?;
    let report = |Experiment { settings, summary, .. }: &Experiment| {
        Report::new(
            ReportKind::Grid,
            Provenance::default(),
            settings.clone(),
            summary.clone(),
            Vec::new(),
        )
    };
    let ending = async {
        while !experiment.is_finished() && experiment.gaps.len() < cells {
            let progress = || Progress {
                stage: "Training models and evaluators".into(),
                share: experiment.gaps.len() as f64 / experiment.cells() as f64,
                report: Some(Report { status: ReportStatus::Running, ..report(&experiment) }),
            };
            run.tick(progress).await?;
            experiment.advance();
        }
        Ok(())
    };
    let ending = ending.await;
    let (summed, is_finished) = (report(&experiment), experiment.is_finished());
    conclude(ending, Report { records: experiment.gaps, ..summed }, is_finished, run)
}

/// The steps that [`grid`] would take.
pub async fn cost(settings: GridSettings, _: Run<()>) -> Result<u64> {
    Ok(Experiment::new(settings)?.summary.steps)
}
