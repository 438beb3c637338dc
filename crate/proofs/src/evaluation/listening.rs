//! Listening tests: the plan of a study, and the merging of its listeners' answers.

use crate::labs::LabError;
use crate::random::Rng;
use crate::stats::{Count, Rate};
use rand::RngExt;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use ts_rs::TS;

/// How often a listener may play each clip.
pub const MAX_PLAYS: u32 = 3;

/// A part of a study, in the order in which they are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum StudyPart {
    /// Two clips, by ear. The choice is the synthetic one: 0 or 1.
    Pairs,
    /// One clip. The choice is 0 for natural and 1 for synthetic.
    Mixed,
    /// Two clips, with their spectrograms.
    Spectrograms,
}

impl StudyPart {
    /// The parts in order.
    pub const ALL: [Self; 3] = [Self::Pairs, Self::Mixed, Self::Spectrograms];

    /// The accuracy of the thesis's experts, who heard the published WhAM.
    fn experts(self) -> Option<f64> {
        [Some(0.81), None, Some(0.83)][self as usize]
    }
}

/// One question with its answer. Only the researcher has these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct KeyItem {
    /// Its part.
    pub part: StudyPart,
    /// The right choice.
    pub answer: u8,
    /// The files that its clips came from, in the order in which they are played.
    pub sources: Vec<String>,
}

/// Plans `counts` questions for each part. A question uses up one of the `couples`, a natural and
/// a synthetic clip, since a clip that came twice would give itself away. Each has its own coin:
/// with a balanced key, the early answers would hint at the late ones.
pub fn plan<Clip>(
    mut couples: Vec<[Clip; 2]>,
    counts: [u32; 3],
    secret: &mut Rng,
) -> Result<Vec<(StudyPart, u8, Vec<Clip>)>, LabError> {
    let wanted: u64 = counts.iter().copied().map(u64::from).sum();
    if wanted == 0 || wanted > couples.len() as u64 {
        return Err(LabError::invalid(format!(
            "each question needs a natural and a synthetic clip of its own: there are enough for \
             {}, and {wanted} were asked for",
            couples.len()
        )));
    }
    couples.shuffle(secret);
    let parts =
        StudyPart::ALL.into_iter().zip(counts).flat_map(|(part, n)| (0..n).map(move |_| part));
    let question = |(part, [natural, synthetic]): (StudyPart, [Clip; 2])| {
        let answer = secret.random_range(0..2u8);
        let clips = match (part, answer) {
            (StudyPart::Mixed, 0) => vec![natural],
            (StudyPart::Mixed, _) => vec![synthetic],
            (_, 0) => vec![synthetic, natural],
            _ => vec![natural, synthetic],
        };
        (part, answer, clips)
    };
    Ok(parts.zip(couples).map(question).collect())
}

/// One listener's answers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Sheet {
    /// A name of the listener's choosing.
    pub listener: String,
    /// The choice for each question, in the study's order; null where none was made.
    pub choices: Vec<Option<u8>>,
    /// What the listener had to say.
    #[serde(default)]
    pub comments: String,
}

/// The result of one part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PartResult {
    /// The part.
    pub part: StudyPart,
    /// The accuracy over all answers. Its 95% interval takes them to be independent.
    pub accuracy: Rate,
    /// Whether that interval lies above the 50% of guessing.
    pub beats_chance: bool,
    /// Each listener's accuracy.
    pub listeners: Vec<Rate>,
    /// Fleiss's κ; null without two listeners, or if every choice was the same.
    pub kappa: Option<f64>,
    /// The accuracy of the thesis's experts, on the published WhAM and other clips.
    pub experts: Option<f64>,
}

/// Scores the sheets against the key.
pub fn merge(key: &[KeyItem], sheets: &[Sheet]) -> Result<Vec<PartResult>, LabError> {
    let mut listeners = BTreeSet::new();
    for Sheet { listener, choices, .. } in sheets {
        let fault = if !listeners.insert(listener) {
            "come twice"
        } else if choices.len() != key.len() || choices.iter().flatten().any(|&choice| choice > 1) {
            "do not fit the study's questions"
        } else {
            continue;
        };
        return Err(LabError::invalid(format!("the answers of {listener:?} {fault}")));
    }
    let mut parts = BTreeMap::<_, Vec<_>>::new();
    key.iter().enumerate().for_each(|(at, item)| parts.entry(item.part).or_default().push(at));
    let result = |(part, items): (StudyPart, Vec<usize>)| {
        let marks = |sheet: &Sheet| -> Vec<bool> {
            items.iter().filter_map(|&at| Some(sheet.choices[at]? == key[at].answer)).collect()
        };
        let votes = |&at: &usize| {
            [0, 1].map(|choice| {
                sheets.iter().filter(|it| it.choices[at] == Some(choice)).count() as u32
            })
        };
        let accuracy = sheets.iter().flat_map(marks).collect::<Count>().rate();
        PartResult {
            part,
            accuracy,
            beats_chance: accuracy.interval.low > 0.5,
            listeners: sheets.iter().map(|sheet| Count::from_iter(marks(sheet)).rate()).collect(),
            kappa: fleiss_kappa(&items.iter().map(votes).collect::<Vec<_>>()),
            experts: part.experts(),
        }
    };
    Ok(parts.into_iter().map(result).collect())
}

/// Agreement beyond chance, from each item's votes for each category. Items with fewer than two
/// votes are left out.
pub fn fleiss_kappa<const CATEGORIES: usize>(votes: &[[u32; CATEGORIES]]) -> Option<f64> {
    let items = votes.iter().map(|votes| votes.map(f64::from));
    let items: Vec<_> =
        items.map(|it| (it, it.iter().sum::<f64>())).filter(|it| it.1 > 1.0).collect();
    let agreeing = items.iter().map(|(votes, raters)| {
        votes.iter().map(|votes| votes * (votes - 1.0)).sum::<f64>() / (raters * (raters - 1.0))
    });
    let observed = agreeing.sum::<f64>() / items.len() as f64;
    let total: f64 = items.iter().map(|item| item.1).sum();
    let share = |category: usize| items.iter().map(|item| item.0[category]).sum::<f64>() / total;
    let expected: f64 = (0..CATEGORIES).map(|category| share(category).powi(2)).sum();
    (expected < 1.0).then(|| (observed - expected) / (1.0 - expected))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::seeded;

    #[test]
    fn kappa_has_its_known_values() {
        // Observed agreement 2/3, and 1/2 by chance.
        assert!(
            (fleiss_kappa(&[[3, 0], [0, 3], [2, 1], [1, 2]]).unwrap() - 1.0 / 3.0).abs() < 1e-12
        );
        assert_eq!(fleiss_kappa(&[[2, 0], [0, 5], [1, 0]]), Some(1.0));
        assert_eq!(fleiss_kappa(&[[1, 1], [1, 1]]), Some(-1.0));
        assert_eq!((fleiss_kappa(&[[1, 0], [0, 1]]), fleiss_kappa(&[[4, 0]])), (None, None));
    }

    #[test]
    fn a_plan_uses_each_couple_once_and_its_key_points_at_the_synthetic_clip() {
        let couples = || (0..300).map(|at| [(at, false), (at, true)]).collect::<Vec<_>>();
        let questions = plan(couples(), [100, 100, 100], &mut seeded(1, 0)).unwrap();
        for (part, answer, clips) in &questions {
            match part {
                StudyPart::Mixed => assert_eq!((clips.len(), clips[0].1), (1, *answer == 1)),
                _ => assert!(clips[usize::from(*answer)].1 && !clips[usize::from(1 - answer)].1),
            }
        }
        assert_eq!(questions.iter().map(|it| it.2[0].0).collect::<BTreeSet<_>>().len(), 300);
        assert!((120..180).contains(&questions.iter().filter(|it| it.1 == 0).count()));
        assert!(plan(couples(), [300, 1, 0], &mut seeded(1, 0)).is_err());
    }

    #[test]
    fn sheets_merge_without_their_blanks_and_never_twice() {
        let item = |answer| KeyItem { part: StudyPart::Pairs, answer, sources: Vec::new() };
        let key = [0, 1, 1].map(item);
        let sheet = |name: &str, choices: [Option<u8>; 3]| Sheet {
            listener: name.into(),
            choices: choices.into(),
            comments: String::new(),
        };
        let sheets =
            [sheet("a", [Some(0), Some(1), Some(0)]), sheet("b", [Some(0), Some(1), None])];
        let [result] = &merge(&key, &sheets).unwrap()[..] else { panic!("one part") };
        assert_eq!((result.accuracy.successes, result.accuracy.trials), (4, 5));
        assert_eq!(
            (result.kappa, result.listeners[1].rate, result.beats_chance),
            (Some(1.0), 1.0, false)
        );
        assert!(merge(&key, &[sheets[0].clone(), sheets[0].clone()]).is_err());
        assert!(merge(&key[..2], &sheets).is_err());
    }
}
