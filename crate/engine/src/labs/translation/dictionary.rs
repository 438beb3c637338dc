//! One world of the knowledge-graph model: a visitor's dictionary against the MLE and the truth.

use super::{DELTA, node_budget};
use crate::labs::pace::Paced;
use crate::proofs::labs::translation::bounds::{self, Bound};
use crate::proofs::labs::translation::graph::{Edge, Metric, Model, Prior, World};
use crate::proofs::labs::translation::{Census, Translator};
use crate::proofs::random::seeded;
use crate::proofs::stats::{Count, Rate};
use crate::{JobError, Result, Run, within};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A world, and how far the game has come. Whatever is left out has a default.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields)]
pub struct DictionaryRequest {
    /// Target nodes: 10.
    pub n: Option<u32>,
    /// Source nodes: n − 1.
    pub r: Option<u32>,
    /// The chance of an edge: 0.5.
    pub p: Option<f64>,
    /// The chance that the source copies the target: 0.66.
    pub alpha: Option<f64>,
    /// A target language of your own, as a directed edge list or in DIMACS. It sets n.
    pub target: Option<String>,
    /// Source sentences of your own, over nodes from 0. They have no truth to be scored against.
    pub sentences: Option<Vec<Edge>>,
    /// Names the world. By default it is a new one.
    pub seed: Option<u64>,
    /// The sentences heard so far: all.
    pub heard: Option<u32>,
    /// The visitor's target for each source node, or null where there is none yet.
    pub guess: Option<Vec<Option<u8>>>,
    /// The search nodes after which the MLE gives way to a guess: 20 million.
    pub node_budget: Option<u64>,
    /// Whether to score every translator, if there are at most 4 million: yes.
    pub census: Option<bool>,
    /// Further worlds in which to ask whether a wrong dictionary beats the truth: none.
    pub worlds: Option<u32>,
}

/// A complete dictionary and its scores.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "ScoredDictionary")]
pub struct Scored {
    /// The target node for each source node.
    pub dictionary: Vec<u8>,
    /// The sentences heard that it makes implausible.
    pub misses: u32,
    /// The share of source nodes that it gets wrong, if there is a truth.
    pub node_error: Option<f64>,
    /// The share of all source sentences that it gets wrong.
    pub edge_error: Option<f64>,
    /// Whether it has fewer misses than the truth.
    pub beats_truth: bool,
}

/// What the prior cannot tell apart.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Ambiguities {
    /// Index i holds the number of translators with i misses.
    pub by_misses: Vec<u32>,
    /// The translators with as few misses as the MLE, itself included.
    pub tied: u32,
    /// The plausible ambiguities: wrong translators with no more misses than the truth.
    pub plausible: Option<u32>,
}

/// The world, and each dictionary's standing in it.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct DictionaryReport {
    /// The parameters.
    pub model: Model,
    /// Names this world.
    pub seed: u64,
    /// The target nodes' names, if the language is the user's.
    pub names: Option<Vec<String>>,
    /// The plausible edges.
    pub prior: Vec<Edge>,
    /// The sentences heard, in order.
    pub heard: Vec<Edge>,
    /// How many the source has in all.
    pub sentences: u32,
    /// For each sentence heard, whether the guess makes it plausible; null if it cannot yet say it.
    pub fits: Vec<Option<bool>>,
    /// The guess, once it is complete.
    pub guess: Option<Scored>,
    /// The translator with the fewest misses.
    pub mle: Scored,
    /// False if the node budget ran out, so that `mle` is not proven optimal.
    pub proven: bool,
    /// The true dictionary, unless the sentences are the user's.
    pub truth: Option<Scored>,
    /// n!/(n − r)!.
    pub translators: f64,
    /// Every translator by its misses, if they were counted.
    pub census: Option<Ambiguities>,
    /// Theorem 4.18 at δ = 0.01.
    pub bound: Bound,
    /// The further worlds in which a wrong dictionary beats the truth on all sentences.
    pub beaten: Rate,
    /// Those left out of that rate because their search was not proven optimal.
    pub left_out: u32,
}

/// Scores the dictionaries. Progress is the share of the further worlds searched.
pub async fn dictionary(request: DictionaryRequest, run: Run<f64>) -> Result<DictionaryReport> {
    let (seed, paced) = (run.seed(request.seed), Paced::new(run));
    let budget = node_budget(request.node_budget)?;
    let worlds = within("the number of worlds", request.worlds.unwrap_or(0), 0..=100_000)?;
    let (target, names) = request.target.as_deref().map(Prior::read).transpose()?.unzip();
    let n = target.as_ref().map_or(request.n.unwrap_or(10), |prior| prior.nodes().into());
    let last_spoken = request.sentences.iter().flatten().flatten().max();
    let r = request.r.unwrap_or(last_spoken.map_or(n.max(2) - 1, |&last| u32::from(last) + 1));
    let model = Model { n, r, p: request.p.unwrap_or(0.5), alpha: request.alpha.unwrap_or(0.66) };
    let draw = |stream: u32| {
        let rng = &mut seeded(seed, stream.into());
        match &target {
            Some(prior) => model.draw_for(prior, rng),
            None => model.draw(rng),
        }
    };

    let world = draw(0)?;
    let (prior, r) = (&world.prior, r as u8);
    let sentences = match &request.sentences {
        Some(own) => admit_sentences(own, r)?,
        None => &world.sentences,
    };
    let heard = &sentences[..sentences.len().min(request.heard.unwrap_or(u32::MAX) as usize)];
    let guess = request.guess.unwrap_or_else(|| vec![None; r.into()]);
    prior.admit_dictionary(&guess, r)?;

    let mut translator = Translator::new(prior, r.into(), budget)?;
    heard.iter().for_each(|&sentence| translator.hear(sentence));
    let best = translator.best(&paced).await?;
    let known = request.sentences.is_none().then_some(&world);
    let true_misses = known.map(|world| prior.misses(&world.truth, heard));
    let score = |dictionary: Vec<u8>| {
        let misses = prior.misses(&dictionary, heard);
        let error = |metric| known.map(|world| world.error(&dictionary, metric));
        let (node_error, edge_error) = (error(Metric::Node), error(Metric::Edge));
        let beats_truth = true_misses.is_some_and(|true_misses| misses < true_misses);
        Scored { dictionary, misses, node_error, edge_error, beats_truth }
    };
    let translators = Census::size(prior, r);
    let counted = request.census.unwrap_or(true) && translators <= Census::MOST_TRANSLATORS.into();
    let census = counted.then(|| Census::take(prior, r, heard)).transpose()?;

    let mut beaten = Count::default();
    for stream in 1..=worlds {
        paced.reach(stream - 1, worlds).await?;
        if let Some(is_beaten) = truth_is_beaten(&draw(stream)?, budget, &paced).await? {
            beaten.record(is_beaten);
        }
    }
    let fits = |&[u, v]: &Edge| Some(prior.has([guess[usize::from(u)]?, guess[usize::from(v)]?]));
    Ok(DictionaryReport {
        model,
        seed,
        names,
        prior: prior.edges(),
        heard: heard.to_vec(),
        sentences: sentences.len() as u32,
        fits: heard.iter().map(fits).collect(),
        guess: guess.iter().copied().collect::<Option<Vec<u8>>>().map(score),
        proven: best.proven,
        mle: score(best.dictionary),
        truth: known.map(|world| score(world.truth.clone())),
        translators,
        census: census.map(|census| Ambiguities {
            tied: census.by_misses.iter().copied().find(|&count| count > 0).unwrap_or(0),
            plausible: true_misses.map(|misses| census.ambiguities(misses)),
            by_misses: census.by_misses,
        }),
        bound: bounds::graph(&model, heard.len() as u32, DELTA),
        beaten: beaten.rate(),
        left_out: worlds - beaten.trials as u32,
    })
}

fn admit_sentences(sentences: &[Edge], r: u8) -> Result<&[Edge]> {
    for (place, sentence @ [u, v]) in sentences.iter().enumerate() {
        within("a sentence's node", *u.max(v), 0..=r - 1)?;
        if sentences[..place].contains(sentence) {
            return Err(JobError::input(format!("the sentence {u} → {v} is given twice")));
        }
    }
    Ok(sentences)
}

/// `None` if the search was not proven optimal.
async fn truth_is_beaten(world: &World, budget: u64, paced: &Paced) -> Result<Option<bool>> {
    let best = world.mle(usize::MAX, budget, paced).await?;
    Ok(best.proven.then(|| best.misses < world.prior.misses(&world.truth, &world.sentences)))
}
