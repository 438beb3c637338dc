//! The Evaluate room's jobs. Each evaluation gives one [`Report`], which [`recheck`] can work out
//! again from its records.
//!
//! Jobs on sound are in two modules: one without burn, and the one with the coda models.
//! `routeOf` in `pkg/modules.js` picks by the request.

pub mod clips;
pub mod codas;
pub mod contests;
pub mod export;
pub mod fad;
pub mod figure;
pub mod gcd;
pub mod probe;
pub mod recheck;
pub mod report;
mod sound_model;
pub mod study;
pub mod task;
#[cfg(test)]
mod tests;

#[cfg(doc)]
use report::Report;

#[allow(unused_variables, reason = "a build without these features has none of these jobs")]
pub(crate) fn list(jobs: &mut impl crate::Jobs) {
    #[cfg(feature = "evaluate")]
    {
        jobs.add("evaluate.game", contests::game);
        jobs.add("evaluate.grid", contests::grid);
        jobs.add("evaluate.cost", contests::cost);
        jobs.add("evaluate.task", task::evaluate);
        jobs.add("evaluate.queries", task::queries);
        jobs.add("evaluate.unanswered", task::unanswered);
        jobs.add("evaluate.hear", clips::hear);
        jobs.add("evaluate.listen", study::open);
        jobs.add("evaluate.merge", study::merge);
        jobs.add("evaluate.recheck", recheck::recheck);
        jobs.add("evaluate.export", export::export);
    }
    #[cfg(any(feature = "evaluate", feature = "codas"))]
    {
        jobs.add("evaluate.codas", codas::evaluate);
        jobs.add("evaluate.embed", clips::embed);
        jobs.add("evaluate.fad", fad::compare);
        jobs.add("evaluate.choose", fad::choose);
        jobs.add("evaluate.probe", probe::probe);
        jobs.add("evaluate.study", study::build);
    }
    #[cfg(feature = "codas")]
    jobs.add("evaluate.translate", fad::translate);
    #[cfg(feature = "prove")]
    jobs.add("prove.evaluate", gcd::evaluate);
}
