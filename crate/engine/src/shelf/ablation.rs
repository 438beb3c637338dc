//! The paper's two ablations (thesis, section 2.3): the annotation's length, and the base.

use super::{PaperSettings, PaperTraining, train};
use crate::device::Workload;
use crate::train::TrainProgress;
use crate::{JobError, Result, Run, within};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use spyhop_models::file::ModelFile;
use spyhop_models::paper::{Format, GcdSystem, PaperConfig, Score, Tally, Task, Trial};
use spyhop_proofs::euclid::Euclid;
use spyhop_proofs::random::seeded;
use spyhop_proofs::stats::{Count, Rate};
use ts_rs::TS;

/// The paper draws its bases from 2 to this.
const LARGEST_BASE: u32 = 1386;

/// Inputs that are attempted together.
const BATCH: u32 = 100;

/// What differs between the runs.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Varied {
    /// These numbers of annotated steps, where 0 is plain TL.
    Annotation(Vec<u32>),
    /// These bases.
    Bases(Vec<u32>),
    /// This many random bases for each count of distinct prime factors from 1 to 4.
    BasesByFactors(u32),
}

/// Trains one model for each value, and scores it on held-out pairs at temperature 1.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Ablation {
    /// What the runs share.
    pub settings: PaperSettings,
    /// What they do not.
    pub varied: Varied,
    /// How many pairs each is scored on, in hundreds rounded up.
    pub pairs: u32,
}

/// One model of an ablation.
#[derive(Clone, Debug, Serialize, TS)]
pub struct AblationRow {
    /// Its format, base and range.
    pub system: GcdSystem,
    /// The base's number of distinct prime factors.
    pub prime_factors: usize,
    /// The share of the same pairs that Euclid's algorithm finishes within the annotation.
    pub depth_bound: Rate,
    /// Its score.
    pub score: Score,
}

/// Runs an ablation. Progress is each row as it is finished.
pub async fn ablate(request: Ablation, run: Run<AblationRow>) -> Result<Vec<AblationRow>> {
    let Ablation { settings, varied, pairs } = request;
    let batches = within("the number of pairs", pairs, 1..=10_000_000)?.div_ceil(BATCH);
    let runs = varied.settings(&settings)?;
    // A bad value must not surface after hours of training the others.
    for settings in &runs {
        let plan = settings.plan(None)?;
        PaperConfig::new(plan.task, plan.size)?;
    }
    let mut rows = Vec::new();
    for settings in runs {
        let request = PaperTraining { settings, probes: Some(0), ..PaperTraining::default() };
        let trained = train(request, Run::<TrainProgress>::quiet(&run)).await?;
        let device = run.device(Workload::Light).await?;
        let (config, network) =
            PaperConfig::load(&ModelFile::from_bytes(&trained.file.0)?, &device)?;
        let Task::Gcd(system) = config.task else {
            return Err(JobError::input("the ablations are of GCD formats"));
        };
        let length = if let Format::Atl(length) = system.encoding.format { length } else { 0 };
        let trial = Trial { inputs: BATCH, held_out: true, sampled: true, seed: 1 };
        let (mut tally, mut shallow) = (Tally::default(), Count::default());
        for stream in 0..batches {
            tally.add(config.task.tally(&network, trial, stream).await?);
            for pair in trial.draw(&system, stream).0 {
                shallow.record(Euclid::run(pair).steps.len() <= length as usize);
            }
            run.breathe().await?;
        }
        let prime_factors = prime_factors(system.encoding.base);
        rows.push(AblationRow {
            system,
            prime_factors,
            depth_bound: shallow.rate(),
            score: tally.score(),
        });
        run.send(rows[rows.len() - 1].clone());
    }
    Ok(rows)
}

impl Varied {
    fn settings(self, shared: &PaperSettings) -> Result<Vec<PaperSettings>> {
        let bases = match self {
            Self::Annotation(lengths) => {
                let with = |length| {
                    let format =
                        if length == 0 { Format::Tl } else { format!("ATL{length}").parse()? };
                    Ok(PaperSettings { format: Some(format), ..shared.clone() })
                };
                return lengths.into_iter().map(with).collect();
            }
            Self::Bases(bases) => bases,
            Self::BasesByFactors(each) => {
                let each = within("the bases for each count of factors", each, 1..=17)?;
                let mut bases: Vec<u32> = (2..=LARGEST_BASE).collect();
                bases.shuffle(&mut seeded(shared.seed.unwrap_or(1), 0));
                let with = |count| bases.iter().filter(move |&&base| prime_factors(base) == count);
                (1..=4).flat_map(|count| with(count).take(each as usize)).copied().collect()
            }
        };
        Ok(bases
            .into_iter()
            .map(|base| PaperSettings { base: Some(base), ..shared.clone() })
            .collect())
    }
}

/// The number of distinct prime factors.
fn prime_factors(number: u32) -> usize {
    let is_prime = |n: u32| !(2..n).any(|divisor| n.is_multiple_of(divisor));
    (2..=number).filter(|&factor| number.is_multiple_of(factor) && is_prime(factor)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_papers_68_bases_have_17_for_each_count_of_factors() {
        let runs = Varied::BasesByFactors(17).settings(&PaperSettings::default()).unwrap();
        let counts: Vec<usize> = runs.iter().map(|run| prime_factors(run.base.unwrap())).collect();
        assert_eq!(counts, [[1; 17], [2; 17], [3; 17], [4; 17]].concat());
        assert_eq!([2, 1024, 12, 210, 1386].map(prime_factors), [1, 1, 2, 4, 4]);
    }
}
