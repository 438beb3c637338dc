//! Sellers, honest and not, and what their offers are really worth.

use rand_distr::{Binomial, Distribution, Gamma};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Buyer, Classifier, Readings, Table, Terms, World};
use crate::labs::LabError;
use crate::labs::pace::Pace;
use crate::random::Rng;

/// Bins simulated between two pauses.
const STEP: usize = 1 << 16;

/// The seller's one message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(rename = "PacOffer")]
pub struct Offer {
    /// The model for sale.
    pub model: Classifier,
    /// The evidence that nothing much better exists.
    pub table: Table,
}

/// How an honest seller comes by its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "PacTabulation")]
pub enum Tabulation {
    /// k·s points are drawn, sorted, and cut after every s.
    Sampled,
    /// The table is drawn directly from the distribution that sorting would give it.
    Simulated,
}

/// A seller's strategy. Each cheater's figures scale with ε.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "PacSeller")]
pub enum Seller {
    /// Tabulates its own samples and sells the table's best classifier.
    #[default]
    Honest,
    /// Says that the labels are all noise, and sells "always 0".
    Lazy,
    /// Sends the true table with a bad model.
    Braggart,
    /// Flattens the table just enough to cover a model just past the limit.
    Skimmer,
    /// Also exploits stripes that end in mid-bin, and so needs the smallest lie.
    Grinder,
    /// Lies a little, about a model that is good enough.
    Petty,
}

/// The two dials of a cheater.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "PacLies")]
pub struct Lies {
    /// Each bin's true rate is moved this far towards ½.
    pub pull: f64,
    /// The best classifier is inverted on x below this.
    pub spoil: f64,
}

impl Seller {
    /// Every seller.
    pub const ALL: [Self; 6] =
        [Self::Honest, Self::Lazy, Self::Braggart, Self::Skimmer, Self::Grinder, Self::Petty];

    /// The world in which this seller's trick works best, unless `gamma` is given.
    pub fn world(self, terms: &Terms, gamma: Option<f64>) -> Result<World, LabError> {
        let usual = match self {
            Self::Lazy => 1.1 * terms.epsilon,
            Self::Grinder => 0.5,
            _ => 0.25,
        };
        World::striped(terms, gamma.unwrap_or(usual), self == Self::Grinder)
    }

    /// How far this seller departs from the truth.
    pub fn lies(self, terms: &Terms) -> Lies {
        let (pull, spoil) = match self {
            Self::Honest => (0.0, 0.0),
            Self::Lazy => return Lies { pull: 0.5, spoil: 0.0 },
            Self::Braggart => (0.0, 2.2),
            Self::Skimmer => (0.9, 2.002),
            Self::Grinder => (0.74, 1.001),
            Self::Petty => (0.3, 0.6),
        };
        Lies { pull: pull * terms.epsilon, spoil: spoil * terms.epsilon }
    }

    /// This seller's message.
    pub async fn offer<P: Pace>(
        self,
        terms: &Terms,
        world: &World,
        tabulation: Tabulation,
        rng: &mut Rng,
        pace: &P,
    ) -> Result<Offer, P::Stop> {
        let Lies { pull, spoil } = self.lies(terms);
        let model = match self {
            Self::Honest => return Offer::honest(terms, world, tabulation, rng, pace).await,
            Self::Lazy => Classifier::default(),
            _ => world.best_classifier().spoiled(spoil),
        };
        Ok(Offer { model, table: Table::pulled(terms, world, pull) })
    }
}

impl Offer {
    async fn honest<P: Pace>(
        terms: &Terms,
        world: &World,
        tabulation: Tabulation,
        rng: &mut Rng,
        pace: &P,
    ) -> Result<Self, P::Stop> {
        let table = match tabulation {
            Tabulation::Sampled => sampled_table(terms, world, rng),
            Tabulation::Simulated => simulated_table(terms, world, rng, pace).await?,
        };
        let model = table.best(terms).1;
        pace.pause().await?;
        Ok(Self { model, table })
    }
}

/// `count` labelled points, from left to right.
pub(super) fn sorted_sample(world: &World, count: usize, rng: &mut Rng) -> Vec<(f64, bool)> {
    let mut points: Vec<_> = (0..count).map(|_| world.draw(rng)).collect();
    // Floats that are not negative are ordered as their bits are.
    points.sort_unstable_by_key(|&(x, label)| x.to_bits() << 1 | u64::from(label));
    points
}

fn sampled_table(terms: &Terms, world: &World, rng: &mut Rng) -> Table {
    let points = sorted_sample(world, terms.seller_samples() as usize, rng);
    let bins = points.chunks(terms.per_bin as usize);
    Table {
        cuts: bins.clone().skip(1).map(|bin| bin[0].0).collect(),
        ones: bins.map(|bin| bin.iter().filter(|point| point.1).count() as i32).collect(),
    }
}

/// Every s-th of k·s sorted uniform points leaves gaps that are normalised Gamma(s) draws.
async fn simulated_table<P: Pace>(
    terms: &Terms,
    world: &World,
    rng: &mut Rng,
    pace: &P,
) -> Result<Table, P::Stop> {
    let gap = Gamma::new(f64::from(terms.per_bin), 1.0).expect("s is positive");
    let mut length = 0.0;
    let mut cuts = Vec::with_capacity(terms.bins as usize);
    for _ in 0..terms.bins {
        length += gap.sample(rng);
        cuts.push(length);
    }
    cuts.pop();
    cuts.iter_mut().for_each(|cut| *cut /= length);

    let mut table = Table { cuts, ones: Vec::with_capacity(terms.bins as usize) };
    for bin in 0..terms.bins as usize {
        if bin % STEP == 0 {
            pace.pause().await?;
        }
        let rate = world.rate(table.edge(bin), table.edge(bin + 1));
        let ones = Binomial::new(terms.per_bin.into(), rate).expect("a rate is a probability");
        table.ones.push(ones.sample(rng) as i32);
    }
    Ok(table)
}

/// What an offer is worth, as only someone who knows the world can tell.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "PacAppraisal")]
pub struct Appraisal {
    /// Opt.
    pub least_error: f64,
    /// L(h) − Opt.
    pub excess: f64,
    /// Whether the excess is above ε, so that paying for the model is a failure of soundness.
    pub lemon: bool,
    /// B.
    pub benchmark: f64,
    /// Where the gauges settle with unlimited samples: at L(h) and Δ.
    pub expected: Readings,
}

impl Appraisal {
    /// Appraises the offer that `buyer` received.
    pub fn new(terms: &Terms, world: &World, offer: &Offer, buyer: &Buyer) -> Self {
        let Offer { model, table } = offer;
        let bin_mass = 1.0 / f64::from(terms.bins);
        let squared_gap = |(bin, &claimed): (usize, &i32)| {
            let (from, to) = (table.edge(bin), table.edge(bin + 1));
            let in_ones = world.ones(from, to) - f64::from(claimed) / terms.seller_samples();
            let in_zeros = (to - from - bin_mass) - in_ones;
            in_ones * in_ones + in_zeros * in_zeros
        };
        let distance: f64 = table.ones.iter().enumerate().map(squared_gap).sum();
        let excess = world.excess(model);
        Self {
            least_error: world.least_error(),
            excess,
            lemon: excess > terms.epsilon,
            benchmark: buyer.benchmark(),
            expected: buyer.readings(world.error(model), 2.0 * distance / bin_mass),
        }
    }
}
