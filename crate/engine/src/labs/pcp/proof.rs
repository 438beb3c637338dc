//! One verifier and one proof: exact acceptance, a single run, and the four properties.

use super::Given;
use crate::labs::pace::Paced;
use crate::proofs::labs::pcp::properties::{self, Counterexample, Finding};
use crate::proofs::labs::pcp::wheel::{self, Claim};
use crate::proofs::labs::pcp::{
    Cell, Coins, Grade, Matrix, Roll, Shape, Smoothing, Split, Tables, Verifier, chapter_pattern,
    linearity, low_degree, nearest_linear,
};
use crate::proofs::labs::wire::name_of;
use crate::proofs::stats::{Count, Rate};
use crate::{JobError, Result, Run, within};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A built-in verifier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "PcpVerifier")]
pub enum Kind {
    /// Sixteen wheels, whose hubs are hot.
    #[default]
    Wheel,
    /// The BLR test.
    Linearity,
    /// Differences along a line.
    LowDegree,
    /// Algorithm 1.39's queries, with no predicate.
    Chapter,
}

/// A built-in proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "PcpExample")]
pub enum Example {
    /// All zeros.
    Zeros,
    /// The tests: a linear function, or a polynomial of the allowed degree.
    Honest,
    /// The tests: the same with 1 added at (2, 3), or as near to it as the proof reaches.
    Nudged,
    /// The tests: the same with 1 added at the origin.
    Origin,
    /// Linearity: 1 when more than half of the bits are set.
    Majority,
    /// Linearity: the parity of row AND column.
    InnerProduct,
    /// Linearity: the complement of the linear function.
    Complement,
    /// Low degree: uᵈ·v, which is one degree too high.
    TooHigh,
    /// The wheel: zeros with every hub flipped.
    Hubs,
    /// The wheel: a proof that is accepted as often as any.
    Best,
}

/// A verifier and a proof. Whatever is left out has a default.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields, rename = "PcpRequest")]
pub struct ProofRequest {
    /// The wheel.
    pub verifier: Option<Kind>,
    /// A verifier of your own instead, as the text of its JSON tables.
    pub tables: Option<String>,
    /// The wheel: the true claim.
    pub claim: Option<Claim>,
    /// Linearity: half the number of bits; 3.
    pub h: Option<u32>,
    /// Linearity: which coins are the row coins.
    pub split: Option<Split>,
    /// Low degree: the prime; 7.
    pub p: Option<u32>,
    /// Low degree: 2.
    pub degree: Option<u32>,
    /// Smooths the verifier, with each query reading this many copies.
    pub window: Option<u32>,
    /// The proof, unless one is given: flipped hubs, the best forgery, or a nudged function.
    pub example: Option<Example>,
    /// The proof. After smoothing, one of the old size is copied out to the new cells.
    pub proof: Option<Given>,
    /// The coins of the single run. By default they are tossed.
    pub coins: Option<Coins>,
    /// Runs on tossed coins, to set beside the exact rate: none.
    pub trials: Option<u32>,
    /// Repeats the tosses.
    pub seed: Option<u64>,
    /// Under a seed, the number of earlier requests whose tosses must not come again.
    pub earlier_tosses: Option<u32>,
}

/// A checker's answer.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "PcpProperty")]
pub struct Property {
    /// Which checker.
    #[ts(type = "\"rectangular\" | \"smooth\" | \"rop\" | \"rnl\"")]
    pub name: &'static str,
    /// Null for ROP when there is no predicate.
    pub holds: Option<bool>,
    /// Why not.
    pub counterexample: Option<Counterexample>,
}

/// How far a proof is from a perfect one, and what smoothness would promise for that.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "PcpDamage")]
pub struct Damage {
    /// The cells that differ from the nearest perfect proof.
    pub cells: Vec<Cell>,
    /// δ, their share.
    pub share: f64,
    /// 1 − q·δ, which may be negative.
    pub promise: f64,
    /// Whether acceptance is below that, as only hot cells allow.
    pub broken: bool,
}

/// Everything about the pair. All but `roll` and `sampled` is by enumeration.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "PcpReport")]
pub struct ProofReport {
    /// The verifier's sizes.
    pub shape: Shape,
    /// The share of its randomness that is shared.
    pub tau: f64,
    /// Choices of coins, times q.
    pub configurations: u32,
    /// The four checkers' answers.
    pub properties: Vec<Property>,
    /// For each cell in row order, how many configurations read it.
    pub heat: Vec<u32>,
    /// The proof.
    pub proof: Matrix,
    /// Its exact acceptance, if there is a predicate.
    pub grade: Option<Grade>,
    /// For the wheel's true claim and the linearity test.
    pub damage: Option<Damage>,
    /// The wheel: the most choices of coins on which any proof is accepted.
    pub best: Option<u32>,
    /// The wheel: the runs on the 16 edges of the first wheel, spokes first.
    pub first_wheel: Vec<Roll>,
    /// One run.
    pub roll: Roll,
    /// The share of the trials accepted.
    pub sampled: Rate,
    /// The seed, if this is a replay.
    pub seed: Option<u64>,
}

impl ProofRequest {
    /// `None` for a verifier of the user's own.
    fn kind(&self) -> Option<Kind> {
        self.tables.is_none().then(|| self.verifier.unwrap_or_default())
    }

    fn degree(&self) -> u32 {
        self.degree.unwrap_or(2)
    }

    /// The verifier before any smoothing.
    fn base(&self) -> Result<Verifier> {
        if let Some(text) = &self.tables {
            within("the size of the verifier in bytes", text.len(), 0..=16 << 20)?;
            let tables = serde_json::from_str::<Tables>(text.trim_start_matches('\u{feff}'));
            let tables =
                tables.map_err(|error| JobError::from(error).within("the verifier's JSON"));
            return Ok(Verifier::from_tables(&tables?)?);
        }
        Ok(match self.verifier.unwrap_or_default() {
            Kind::Wheel => wheel::verifier(self.claim.unwrap_or_default()),
            Kind::Linearity => linearity(self.h.unwrap_or(3), self.split.unwrap_or_default())?,
            Kind::LowDegree => low_degree(self.p.unwrap_or(7), self.degree())?,
            Kind::Chapter => chapter_pattern(),
        })
    }

    /// The example, at the size of the verifier before any smoothing.
    fn example(
        &self,
        Shape { proof: size, field, .. }: Shape,
        best: Option<&Matrix>,
    ) -> Result<Matrix> {
        let (kind, degree) = (self.kind(), self.degree());
        let example = self.example.unwrap_or(match kind {
            Some(Kind::Wheel) if self.claim == Some(Claim::Different) => Example::Best,
            Some(Kind::Wheel) => Example::Hubs,
            Some(Kind::Linearity | Kind::LowDegree) => Example::Nudged,
            _ => Example::Zeros,
        });
        let power = |base: u32, exponent| (0..exponent).fold(1, |all, _| all * base % size[0]);
        let honest = |[u, v]: Cell| match (kind, degree) {
            (Some(Kind::Linearity), _) => (u & 0b101).count_ones() + (v & 0b011).count_ones(),
            (_, 0) => 1,
            _ => power(u, degree - 1) * v + 3 * u + 1,
        };
        let nudged = [2.min(size[0] - 1), 3.min(size[1] - 1)];
        let paint = |entry: &dyn Fn(Cell) -> u32| {
            Ok(Matrix::from_fn(size, |cell| (entry(cell) % u32::from(field)) as u8))
        };
        let is_test = matches!(kind, Some(Kind::Linearity | Kind::LowDegree));
        match (example, kind, best) {
            (Example::Zeros, ..) => paint(&|_| 0),
            (Example::Best, _, Some(best)) => Ok(best.clone()),
            (Example::Hubs, Some(Kind::Wheel), _) => paint(&|[i, j]| (i % 3 + j % 3 == 0).into()),
            (Example::Honest, ..) if is_test => paint(&honest),
            (Example::Nudged, ..) if is_test => paint(&|at| honest(at) + u32::from(at == nudged)),
            (Example::Origin, ..) if is_test => paint(&|at| honest(at) + u32::from(at == [0, 0])),
            (Example::Complement, Some(Kind::Linearity), _) => paint(&|at| honest(at) + 1),
            (Example::InnerProduct, Some(Kind::Linearity), _) => {
                paint(&|[u, v]| (u & v).count_ones())
            }
            (Example::Majority, Some(Kind::Linearity), _) => {
                paint(&|[u, v]| (u.count_ones() + v.count_ones() > size[0].ilog2()).into())
            }
            (Example::TooHigh, Some(Kind::LowDegree), _) => paint(&|[u, v]| power(u, degree) * v),
            _ => {
                Err(JobError::input(format!("this verifier has no example {}", name_of(&example))))
            }
        }
    }
}

fn property(name: &'static str, finding: Option<Finding>) -> Property {
    let holds = finding.as_ref().map(Finding::is_ok);
    Property { name, holds, counterexample: finding.and_then(Finding::err) }
}

fn damage(proof: &Matrix, perfect: &Matrix, shape: Shape, grade: &Grade) -> Damage {
    let (cells, all) = (proof.differences(perfect), shape.proof[0] * shape.proof[1]);
    let share = cells.len() as f64 / f64::from(all);
    // rejected / of > q · cells / all, in integers.
    let broken = u64::from(grade.of - grade.accepted) * u64::from(all)
        > u64::from(shape.queries) * cells.len() as u64 * u64::from(grade.of);
    Damage { cells, share, promise: 1.0 - f64::from(shape.queries) * share, broken }
}

/// Grades the proof and checks the verifier. Progress is the share of the trials run.
pub async fn examine(request: ProofRequest, run: Run<f64>) -> Result<ProofReport> {
    let paced = Paced::new(run);
    let trials = within("the number of trials", request.trials.unwrap_or(0), 0..=1_000_000)?;
    let (kind, base) = (request.kind(), request.base()?);
    let smoothing = request.window.map(|window| Smoothing::new(&base, window)).transpose()?;
    let smoothing = smoothing.as_ref();
    let verifier = smoothing.map_or(&base, |smoothing| &smoothing.verifier);
    let (shape, is_wheel) = (verifier.shape(), kind == Some(Kind::Wheel));

    let best = is_wheel.then(|| wheel::best_proof(&base, smoothing));
    let mut proof = match &request.proof {
        Some(given) => given.matrix(shape.field)?,
        None => request.example(base.shape(), best.as_ref())?,
    };
    let is_new = request.proof.is_some() && proof.size() == shape.proof;
    if let Some(smoothing) = smoothing.filter(|_| !is_new && base.admit(&proof).is_ok()) {
        proof = smoothing.lift(&proof);
    }
    let grade = verifier.grade(&proof)?;
    let perfect = match (kind, request.claim.unwrap_or_default(), smoothing) {
        (Some(Kind::Wheel), Claim::Equal, _) => Some(wheel::nearest_perfect(smoothing, &proof)),
        (Some(Kind::Linearity), _, None) => Some(nearest_linear(&proof)),
        _ => None,
    };

    let rng = &mut paced.rng(request.seed, request.earlier_tosses.unwrap_or(0).into());
    let roll = verifier.run(&proof, request.coins.unwrap_or_else(|| verifier.toss(rng)))?;
    let mut sampled = Count::default();
    for trial in (0..trials).filter(|_| grade.is_some()) {
        if trial.is_multiple_of(1024) {
            paced.reach(trial, trials).await?;
        }
        let verdict = verifier.run(&proof, verifier.toss(rng))?.verdict;
        sampled.record(verdict.is_some_and(|verdict| verdict.accepted()));
    }
    let on_edge = |edge: u32| {
        verifier.run(&proof, Coins { row: 0, column: 0, row_half: edge / 4, column_half: edge % 4 })
    };
    let first_wheel = (0..16).filter(|_| is_wheel).map(on_edge);
    let best = best.map(|best| verifier.grade(&best)).transpose()?.flatten();
    Ok(ProofReport {
        shape,
        tau: shape.tau(),
        configurations: shape.rolls() * shape.queries,
        properties: vec![
            property("rectangular", Some(properties::rectangular(verifier))),
            property("smooth", Some(properties::smooth(verifier))),
            property("rop", properties::oblivious(verifier)),
            property("rnl", Some(properties::neighbour_listing(verifier))),
        ],
        heat: verifier.heat(),
        damage: perfect
            .zip(grade.as_ref())
            .map(|(perfect, grade)| damage(&proof, &perfect, shape, grade)),
        best: best.map(|grade| grade.accepted),
        first_wheel: first_wheel.collect::<std::result::Result<_, _>>()?,
        grade,
        proof,
        roll,
        sampled: sampled.rate(),
        seed: request.seed,
    })
}
