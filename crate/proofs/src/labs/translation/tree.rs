//! The tree model (thesis section 4.3). A text is a path down a tree of words; the source uses part
//! of the target's tree, with its words disguised.

use rand::seq::{IndexedRandom, SliceRandom};
use serde::Serialize;
use ts_rs::TS;

use crate::labs::{LabError, within};
use crate::random::Rng;

const MOST_WORDS: usize = 16;

/// In a word map, a source word that has no meaning yet.
const UNKNOWN: u8 = u8::MAX;

/// The model's parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[ts(rename = "TranslationTreeModel")]
pub struct Model {
    /// W, the size of the vocabulary.
    pub words: u8,
    /// n, the length of a text.
    pub depth: u8,
    /// The branches of each node that the source keeps.
    pub a: u8,
    /// The branches of each node of the target.
    pub b: u8,
}

impl Model {
    /// Checks the limits.
    pub fn new(words: u32, depth: u32, a: u32, b: u32) -> Result<Self, LabError> {
        Ok(Self {
            words: within("W, the number of words,", words, 4..=MOST_WORDS as u32)? as u8,
            depth: within("the tree's depth", depth, 1..=6)? as u8,
            b: within("b, which is at most W/4,", b, 1..=words / 4)? as u8,
            a: within("a, which is at most b,", a, 1..=b)? as u8,
        })
    }

    /// Draws two languages and the true word map between them.
    pub fn draw(&self, rng: &mut Rng) -> World {
        let (a, b) = (usize::from(self.a), usize::from(self.b));
        let mut shuffled = |count: u8| {
            let mut items: Vec<u8> = (0..count).collect();
            items.shuffle(rng);
            items
        };
        let inner_nodes: usize = (0..self.depth).map(|level| b.pow(level.into())).sum();
        let branches: Vec<u8> =
            (0..inner_nodes).flat_map(|_| shuffled(self.words).into_iter().take(b)).collect();
        let disguise = shuffled(self.words);

        let mut paths = vec![(0, Vec::new())];
        for _ in 0..self.depth {
            let mut longer = Vec::new();
            for (node, text) in paths {
                for kept in shuffled(self.b).into_iter().take(a) {
                    let branch = node * b + usize::from(kept);
                    let word = disguise[usize::from(branches[branch])];
                    longer.push((branch + 1, [text.as_slice(), &[word]].concat()));
                }
            }
            paths = longer;
        }
        let mut truth = vec![0; disguise.len()];
        for (meaning, &word) in (0..).zip(&disguise) {
            truth[usize::from(word)] = meaning;
        }
        World {
            model: *self,
            branches,
            truth,
            texts: paths.into_iter().map(|(_, text)| text).collect(),
        }
    }
}

/// Two languages and the truth about them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[ts(rename = "TranslationTreeWorld")]
pub struct World {
    /// The parameters.
    pub model: Model,
    /// The word on each branch, level by level. Node i has branches i·b onwards, and branch j leads
    /// to node j + 1.
    pub branches: Vec<u8>,
    /// The meaning of each source word.
    pub truth: Vec<u8>,
    /// All aⁿ source texts.
    pub texts: Vec<Vec<u8>>,
}

impl World {
    /// One source text, independently of those before.
    pub fn sample(&self, rng: &mut Rng) -> &[u8] {
        self.texts.choose(rng).expect("a is at least 1")
    }

    /// The share of all source texts that a word map translates differently from the truth.
    pub fn error(&self, map: &[u8]) -> f64 {
        let wrong = |&word: &u8| map[usize::from(word)] != self.truth[usize::from(word)];
        let mistranslated = self.texts.iter().filter(|text| text.iter().any(wrong));
        mistranslated.count() as f64 / self.texts.len() as f64
    }

    /// The branches that a source text follows under a word map, as far as it stays plausible.
    pub fn path(&self, map: &[u8], text: &[u8]) -> Vec<u32> {
        let b = usize::from(self.model.b);
        let follow = |node: &mut usize, &word: &u8| {
            let meaning = map[usize::from(word)];
            let branch = (*node * b..(*node + 1) * b).find(|&j| self.branches[j] == meaning)?;
            *node = branch + 1;
            Some(branch as u32)
        };
        text.iter().scan(0, follow).collect()
    }

    /// A learner who knows the target's tree and nothing else.
    pub fn learner(&self) -> Learner<'_> {
        Learner { model: self.model, branches: &self.branches, maps: vec![[UNKNOWN; MOST_WORDS]] }
    }

    /// The MLE's error after 0, 1, … `samples` independent samples.
    pub fn curve(&self, samples: u32, rng: &mut Rng) -> Vec<f64> {
        let mut learner = self.learner();
        let mut errors = vec![self.error(&learner.best())];
        for _ in 0..samples {
            learner.hear(self.sample(rng));
            errors.push(self.error(&learner.best()));
        }
        errors
    }
}

/// Keeps every partial word map under which all samples so far are plausible. They all tie.
pub struct Learner<'a> {
    model: Model,
    branches: &'a [u8],
    maps: Vec<[u8; MOST_WORDS]>,
}

impl Learner<'_> {
    /// Walks one of the world's source texts down the tree in every way that each map allows.
    pub fn hear(&mut self, text: &[u8]) {
        for mut map in std::mem::take(&mut self.maps) {
            self.walk(&mut map, 0, text);
        }
    }

    fn walk(&mut self, map: &mut [u8; MOST_WORDS], node: usize, text: &[u8]) {
        let Some((&word, rest)) = text.split_first() else {
            return self.maps.push(*map);
        };
        let (word, b) = (usize::from(word), usize::from(self.model.b));
        let known = map[word];
        for branch in node * b..(node + 1) * b {
            let meaning = self.branches[branch];
            if known == meaning || (known == UNKNOWN && !map.contains(&meaning)) {
                map[word] = meaning;
                self.walk(map, branch + 1, rest);
                map[word] = known;
            }
        }
    }

    /// The MLE: the first of the maps, each completed with its unused words in increasing order.
    pub fn best(&self) -> Vec<u8> {
        let words = self.model.words;
        let complete = |map: &[u8; MOST_WORDS]| {
            let mut unused = (0..words).filter(|word| !map.contains(word));
            map.map(|meaning| match meaning {
                UNKNOWN => unused.next().unwrap_or(UNKNOWN),
                _ => meaning,
            })
        };
        let first = self.maps.iter().map(complete).min();
        first.expect("the truth is always plausible")[..words.into()].to_vec()
    }

    /// The plausible ambiguities: wrong word maps under which every sample is plausible.
    pub fn ambiguities(&self) -> f64 {
        let completions = |map: &[u8; MOST_WORDS]| {
            let words = map[..self.model.words.into()].iter();
            let unknown = words.filter(|&&meaning| meaning == UNKNOWN).count() as u32;
            (1..=unknown).map(f64::from).product::<f64>()
        };
        self.maps.iter().map(completions).sum::<f64>() - 1.0
    }
}
