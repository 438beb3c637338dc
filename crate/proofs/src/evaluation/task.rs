//! Anyone's task: a capability that is a table of queries and answers, all of them text.

use super::contest::{Contest, Entrant, Rules};
use super::evaluators::{Agreement, Benchmark, Memoriser};
use super::{Answer, Capability, Evaluator, EvaluatorKind, Interview, Learner, Model};
use super::{Sample, Waiting};
use crate::labs::{LabError, within};
use crate::random::{Rng, index};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// The evaluators of a table. All but the last can work from a file of answers.
const EVALUATORS: [EvaluatorKind; 5] = {
    use EvaluatorKind::*;
    [Static, Adversarial, ModelBased, Fresh, Adaptive]
};

/// The most rows in a table.
pub const MAX_ROWS: usize = 200_000;

impl Answer for String {
    fn matches(&self, other: &Self) -> bool {
        self.trim() == other.trim()
    }
}

/// Every row is as likely as any other. A query in several rows has a random answer.
pub struct Task {
    rows: Vec<Sample<String, String>>,
    /// The rows of each query.
    places: BTreeMap<String, Vec<usize>>,
}

impl Task {
    /// The capability of these rows.
    pub fn new(rows: Vec<Sample<String, String>>) -> Result<Self, LabError> {
        within("the number of rows", rows.len(), 1..=MAX_ROWS)?;
        let mut places = BTreeMap::<_, Vec<_>>::new();
        for (at, row) in rows.iter().enumerate() {
            places.entry(row.query.clone()).or_default().push(at);
        }
        Ok(Self { rows, places })
    }

    /// The rows.
    pub fn rows(&self) -> &[Sample<String, String>] {
        &self.rows
    }

    /// Each query once, in the table's order.
    pub fn queries(&self) -> Vec<&str> {
        let firsts =
            self.rows.iter().enumerate().filter(|(at, row)| self.places[&row.query][0] == *at);
        firsts.map(|(_, row)| row.query.as_str()).collect()
    }

    /// Checks the settings, and fills in the evaluators. A `live` model answers as it is asked.
    pub fn check(&self, mut rules: Rules, live: bool) -> Result<Rules, LabError> {
        // An auxiliary model that has seen the whole table leaves the adversary nothing to ask.
        rules.auxiliary_samples = rules.auxiliary_samples.min(self.rows.len() as u32 / 2);
        let rules = rules.checked(&EVALUATORS[..4 + usize::from(live)])?;
        if let Some(kind) = rules.evaluators.iter().find(|kind| !EVALUATORS.contains(kind)) {
            return Err(kind.missing_from("a table", &EVALUATORS));
        }
        if !live && rules.evaluators.contains(&EvaluatorKind::Adaptive) {
            return Err(LabError::invalid(
                "the adaptive evaluator needs a model that answers as it is asked, not a file",
            ));
        }
        Ok(rules)
    }

    /// Trains the evaluators, under rules that passed [`Self::check`].
    pub fn contest(self: &Rc<Self>, rules: &Rules) -> Contest<String, String> {
        let samples = || self.samples(rules.samples, &mut rules.sample_coins());
        let rng = &mut rules.auxiliary_coins();
        let auxiliary = Rc::new(Memoriser.learn(&self.samples(rules.auxiliary_samples, rng)));
        let enter = |&kind: &EvaluatorKind| match kind {
            EvaluatorKind::Adversarial => {
                Entrant::adversarial(Benchmark::adversarial(samples(), &*auxiliary, rng), rules)
            }
            EvaluatorKind::ModelBased => {
                let agreement = Agreement { queries: self.clone(), judge: auxiliary.clone() };
                Entrant::agreement(kind, agreement, rules.auxiliary_samples)
            }
            EvaluatorKind::Fresh => Entrant::fresh(self.clone(), rules.queries),
            EvaluatorKind::Adaptive => {
                let method = format!(
                    "Asks up to {} of its {} samples, each as like the last as it can find while \
                     the last answer would be wrong for it.",
                    rules.queries, rules.samples
                );
                let evaluator = FollowUp { samples: samples(), queries: rules.queries };
                Entrant::new(kind, evaluator, Some(rules.samples), method)
            }
            _ => Entrant::benchmark(kind, samples()),
        };
        Contest::new(rules.clone(), self.clone(), rules.evaluators.iter().map(enter).collect())
    }
}

impl Model<String, String> for Task {
    fn answer(&self, query: &String, coins: &mut Rng) -> Option<String> {
        let places = self.places.get(query)?;
        Some(self.rows[places[index(coins, places.len())]].answer.clone())
    }
}

impl Capability<String, String> for Task {
    fn draw(&self, rng: &mut Rng) -> Sample<String, String> {
        self.rows[index(rng, self.rows.len())].clone()
    }
}

/// Follows each answer with a look-alike query to which that answer would be wrong.
struct FollowUp {
    samples: Vec<Sample<String, String>>,
    queries: u32,
}

impl Evaluator<String, String> for FollowUp {
    fn judge(
        &self,
        subject: &mut Interview<String, String>,
        coins: &mut Rng,
    ) -> Result<bool, Waiting<String>> {
        if self.samples.is_empty() {
            return Ok(true);
        }
        let mut draw = || &self.samples[index(coins, self.samples.len())];
        let mut asked = vec![draw()];
        loop {
            let last = asked[asked.len() - 1];
            let answer = subject.ask(last.query.clone())?;
            let Some(answer) = answer.filter(|answer| answer.matches(&last.answer)) else {
                return Ok(false);
            };
            let words: BTreeSet<&str> = last.query.split_whitespace().collect();
            let next = (0..24)
                .map(|_| draw())
                .filter(|next| !next.answer.matches(answer) && !asked.contains(next))
                .max_by_key(|next| {
                    next.query.split_whitespace().filter(|w| words.contains(w)).count()
                });
            match next {
                Some(next) if asked.len() < self.queries as usize => asked.push(next),
                _ => return Ok(true),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evaluation::at_once;
    use crate::evaluation::contest::{Local, Outcome};

    struct Always(Option<&'static str>);

    impl Model<String, String> for Always {
        fn answer(&self, _: &String, _: &mut Rng) -> Option<String> {
            self.0.map(String::from)
        }
    }

    /// Is this a multiple of 20? Saying no is right 95% of the time.
    fn task() -> Rc<Task> {
        let answer = |number: u32| if number.is_multiple_of(20) { "yes" } else { "no" }.into();
        let row = |number| Sample { query: format!("is {number} one"), answer: answer(number) };
        Rc::new(Task::new((0..400).map(row).collect()).unwrap())
    }

    fn run(model: &dyn Model<String, String>) -> Vec<Outcome> {
        let mut contest = task().contest(&task().check(Rules::default(), true).unwrap());
        at_once(contest.run(1000, &mut Local(model, 0))).unwrap();
        contest.outcomes()
    }

    #[test]
    fn a_lazy_guess_scores_well_until_the_evaluator_seeks_the_other_answer() {
        let rates: Vec<f64> = run(&Always(Some(" no "))).iter().map(|it| it.model.rate).collect();
        assert!(rates[0] > 0.92 && rates[1] == 0.0 && rates[3] < 0.4, "{rates:?}");
        assert!(run(&*task()).iter().all(|outcome| outcome.gap.abs() < 0.03));
    }

    #[test]
    fn a_missing_answer_is_a_failure() {
        assert!(run(&Always(None)).iter().all(|outcome| outcome.model.successes == 0));
    }

    #[test]
    fn a_file_of_answers_cannot_face_the_adaptive_evaluator() {
        let rules = Rules { evaluators: vec![EvaluatorKind::Adaptive], ..Rules::default() };
        assert!(task().check(rules, false).unwrap_err().to_string().contains("not a file"));
        assert_eq!(task().check(Rules::default(), false).unwrap().evaluators.len(), 4);
    }
}
