//! Evaluators against a GCD model.

use super::contests::hold;
use super::report::{Evaluation, Provenance, Report, ReportKind, checked_seed};
use crate::{JobError, Result};
use serde::{Deserialize, Serialize};
use spyhop_proofs::evaluation::contest::{Contest, Outcome, Record, Rules, Subject};
use spyhop_proofs::evaluation::gcd::{self, GcdReply};
use spyhop_proofs::inputs::{Inputs, Pair};
use ts_rs::TS;

#[cfg(feature = "prove")]
pub use live::{GcdRequest, evaluate};

/// The settings of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct GcdSettings {
    /// The capability.
    pub inputs: Inputs,
    /// The evaluators and their budgets.
    pub rules: Rules,
}

/// The report of a run.
pub type GcdReport = Report<GcdSettings, Vec<Outcome>, Record<Pair, GcdReply>>;

/// The first `trials` trials against a model or its records.
pub(super) async fn against<M: Subject<Pair, GcdReply>>(
    subject: &mut M,
    GcdSettings { inputs, rules }: GcdSettings,
    provenance: Provenance,
    trials: u32,
    run: &Evaluation<GcdReport>,
) -> Result<GcdReport>
where
    JobError: From<M::Error>,
{
    checked_seed(rules.seed)?;
    let settings = GcdSettings { inputs, rules: gcd::check(inputs, rules)? };
    let contest = gcd::contest(inputs, &settings.rules, subject).await?;
    let report = |contest: &Contest<_, _>| {
        Report::new(
            ReportKind::Gcd,
            provenance.clone(),
            settings.clone(),
            contest.outcomes(),
            Vec::new(),
        )
    };
    hold(contest, subject, trials, report, run).await
}

#[cfg(feature = "prove")]
mod live {
    use super::*;
    use crate::device::backend_name;
    use crate::evaluate::report::Fingerprint;
    use crate::prove::{DEFAULT_MODEL, Model, ModelChoice};
    use crate::shelf::{CardRequest, Phase, card, model_file};
    use crate::{Run, within};
    use spyhop_proofs::evaluation::contest::Place;
    use spyhop_proofs::inputs::Spread;
    use std::collections::{BTreeMap, BTreeSet};

    /// Evaluates a GCD model.
    #[derive(Clone, Debug, Default, Deserialize, TS)]
    #[serde(default, deny_unknown_fields)]
    #[ts(optional_fields)]
    pub struct GcdRequest {
        /// The default model if absent.
        pub model: Option<ModelChoice>,
        /// The paper's log-uniform spread if absent.
        pub spread: Option<Spread>,
        /// The largest number. If absent, the paper's 10,000, or the model's limit if that is lower.
        pub max: Option<u64>,
        /// The evaluators and their budgets.
        pub rules: Rules,
    }

    /// A model that answers greedily, and so need be asked each pair only once.
    struct Greedy<'a> {
        model: &'a Model,
        run: &'a Evaluation<GcdReport>,
        replies: BTreeMap<Pair, GcdReply>,
    }

    impl Subject<Pair, GcdReply> for Greedy<'_> {
        type Error = JobError;

        async fn answer(&mut self, queries: &[(Place, Pair)]) -> Result<Vec<Option<GcdReply>>> {
            let new =
                queries.iter().map(|query| query.1).filter(|it| !self.replies.contains_key(it));
            let new = Vec::from_iter(new.collect::<BTreeSet<_>>());
            for (at, pairs) in new.chunks(256).enumerate() {
                if queries[0].0.trial == 0 {
                    self.run.announce("Scouting for weak spots", 256 * at, new.len());
                }
                for (&pair, written) in
                    pairs.iter().zip(self.model.attempt_all(pairs, self.run).await?)
                {
                    let prompt = self.model.prover.prompt(pair).len();
                    let tokens =
                        written.lines.last().map_or(0, |line| line.end.saturating_sub(prompt));
                    let proof = written.claim.map(|claim| (claim.u, claim.v));
                    self.replies
                        .insert(pair, GcdReply::new(pair, written.gcd, proof, tokens as u32));
                }
            }
            Ok(queries.iter().map(|(_, pair)| self.replies.get(pair).cloned()).collect())
        }
    }

    /// Runs the evaluators against one greedy attempt at each pair that they ask.
    pub async fn evaluate(request: GcdRequest, run: Evaluation<GcdReport>) -> Result<GcdReport> {
        let choice = request.model.unwrap_or_default();
        let model = choice.load(&run).await?;
        let most = model.prover.max_input();
        let max = request.max.unwrap_or(most.min(Inputs::PAPER.max));
        let max = within("the largest number", max, 2..=most)?;
        let weights = match &choice {
            ModelChoice::Name(name) => {
                let file =
                    if name == DEFAULT_MODEL { "gcd-default".into() } else { model_file(name)? };
                let file = format!("{file}.safetensors");
                Fingerprint::of(&file, &run.host.asset(&file).await?)
            }
            ModelChoice::File(file) => Fingerprint::of_file(file, &run).await?,
        };
        let phase = |Phase { method, step, batch, seconds, backend, .. }| {
            format!("{method}: {step} steps of {batch} samples, in {seconds:.0} s on {backend}")
        };
        let phases = card(CardRequest { model: choice }, Run::quiet(&run)).await?.phases;
        let provenance = Provenance {
            model: Some(model.name.clone()),
            weights: vec![weights],
            training: phases.into_iter().map(phase).collect(),
            backend: backend_name(&model.device).into(),
            ..Provenance::default()
        };
        let inputs = Inputs { spread: request.spread.unwrap_or_default(), max };
        let subject = &mut Greedy { model: &model, run: &run, replies: BTreeMap::new() };
        against(subject, GcdSettings { inputs, rules: request.rules }, provenance, u32::MAX, &run)
            .await
    }
}
