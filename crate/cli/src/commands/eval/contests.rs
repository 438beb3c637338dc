//! `spyhop eval` on GCD models, toys and tables.

use super::output::{Output, watch};
use crate::commands::prove::model_choice;
use crate::console::{Console, emit, named};
use crate::host::file_ref;
use spyhop_engine::Result;
use spyhop_engine::evaluate::recheck::AnyReport;
use spyhop_engine::evaluate::{contests, gcd, task};
use spyhop_engine::proofs::evaluation::EvaluatorKind;
use spyhop_engine::proofs::evaluation::contest::Rules;
use spyhop_engine::proofs::evaluation::distinction::Stopping;
use spyhop_engine::proofs::evaluation::experiment::GridSettings;
use spyhop_engine::proofs::evaluation::game::GameSettings;
use spyhop_engine::proofs::evaluation::toys::{CoinLearner, Toy, ToyClass};
use spyhop_engine::proofs::inputs::Spread;
use spyhop_engine::prove::ModelChoice;
use std::path::PathBuf;

#[derive(clap::Args)]
struct Budget {
    /// Which take part, with commas: static, adversarial, model-based, learned, adaptive, twin,
    /// self-graded, leaked, fresh, verifier [default: all that the task has]
    #[arg(long, value_delimiter = ',', value_parser = named::<EvaluatorKind>)]
    evaluators: Vec<EvaluatorKind>,
    /// Each evaluator's samples, n
    #[arg(long, default_value_t = Rules::default().samples)]
    samples: u32,
    /// An auxiliary model's samples
    #[arg(long, default_value_t = Rules::default().auxiliary_samples)]
    auxiliary_samples: u32,
    /// The most queries in a fresh or adaptive evaluator's trial, r
    #[arg(long, default_value_t = Rules::default().queries)]
    queries: u32,
    /// Trials against the model, and as many against the truth, t
    #[arg(long, default_value_t = Rules::default().trials)]
    trials: u32,
    /// The greatest gap that counts as none
    #[arg(long, default_value_t = Rules::default().epsilon)]
    epsilon: f64,
    /// The chance that one interval misses its gap
    #[arg(long, default_value_t = Rules::default().alpha)]
    alpha: f64,
    /// The kind of interval: anytime, or fixed, which is narrower
    #[arg(long, default_value = "anytime", value_parser = named::<Stopping>)]
    stopping: Stopping,
    /// Fixes every draw
    #[arg(long, default_value_t = Rules::default().seed)]
    seed: u64,
}

impl Budget {
    fn rules(self) -> Rules {
        Rules {
            evaluators: self.evaluators,
            samples: self.samples,
            auxiliary_samples: self.auxiliary_samples,
            queries: self.queries,
            trials: self.trials,
            epsilon: self.epsilon,
            alpha: self.alpha,
            stopping: self.stopping,
            seed: self.seed,
        }
    }
}

#[derive(clap::Args)]
pub struct Gcd {
    /// A shipped model's name, or a model's file
    #[arg(long, value_name = "NAME_OR_FILE", value_parser = model_choice)]
    model: Option<ModelChoice>,
    /// The capability's spread of numbers: log-uniform, as in the paper, or uniform
    #[arg(long, value_parser = named::<Spread>)]
    spread: Option<Spread>,
    /// Its largest number [default: 10000, or the model's limit if that is lower]
    #[arg(long)]
    max: Option<u64>,
    #[command(flatten)]
    budget: Budget,
    #[command(flatten)]
    output: Output,
}

impl Gcd {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { model, spread, max, budget, output } = self;
        let request = gcd::GcdRequest { model, spread, max, rules: budget.rules() };
        output.finish(console, AnyReport::Gcd(console.run(gcd::evaluate, request, watch())?))
    }
}

#[derive(clap::Args)]
struct Capabilities {
    /// The class: trivia, threshold or coin
    #[arg(long, default_value = "trivia", value_parser = named::<ToyClass>)]
    capability: ToyClass,
    /// Trivia: the number of questions
    #[arg(long, default_value_t = Toy::default().questions)]
    questions: u32,
    /// Trivia: the options for each
    #[arg(long, default_value_t = Toy::default().options)]
    options: u32,
    /// Trivia: how many answer tables a grid tests
    #[arg(long, default_value_t = Toy::default().tables)]
    tables: u32,
    /// Threshold: each threshold, with commas
    #[arg(long, value_delimiter = ',', default_values_t = Toy::default().thresholds)]
    thresholds: Vec<f64>,
    /// Coin: each chance of a 1, with commas
    #[arg(long, value_delimiter = ',', default_values_t = Toy::default().biases)]
    biases: Vec<f64>,
    /// Coin: the learner, frequency or majority
    #[arg(long, default_value = "frequency", value_parser = named::<CoinLearner>)]
    learner: CoinLearner,
}

impl Capabilities {
    fn toy(self) -> Toy {
        let Self { capability, questions, options, tables, thresholds, biases, learner } = self;
        Toy { capability, questions, options, tables, thresholds, biases, learner }
    }
}

#[derive(clap::Args)]
pub struct Game {
    #[command(flatten)]
    capabilities: Capabilities,
    /// The model's samples, m
    #[arg(long, default_value_t = GameSettings::default().model_samples)]
    model_samples: u32,
    /// Also show a fixed-t test stopped when it looked best, which is not valid
    #[arg(long)]
    peek: bool,
    #[command(flatten)]
    budget: Budget,
    #[command(flatten)]
    output: Output,
}

impl Game {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { capabilities, model_samples, peek, budget, output } = self;
        let settings =
            GameSettings { toy: capabilities.toy(), model_samples, peek, rules: budget.rules() };
        output.finish(console, AnyReport::Game(console.run(contests::game, settings, watch())?))
    }
}

#[derive(clap::Args)]
pub struct Grid {
    #[command(flatten)]
    capabilities: Capabilities,
    /// The evaluator [default: the class's first]
    #[arg(long, value_parser = named::<EvaluatorKind>)]
    evaluator: Option<EvaluatorKind>,
    /// Each m, with commas
    #[arg(long, value_delimiter = ',', default_values_t = GridSettings::default().model_samples)]
    model_samples: Vec<u32>,
    /// Each n, with commas
    #[arg(long, value_delimiter = ',', default_values_t = GridSettings::default().samples)]
    samples: Vec<u32>,
    /// An auxiliary model's samples
    #[arg(long, default_value_t = GridSettings::default().auxiliary_samples)]
    auxiliary_samples: u32,
    /// The most queries in a trial, r
    #[arg(long, default_value_t = GridSettings::default().queries)]
    queries: u32,
    /// Trainings on each capability, R
    #[arg(long, default_value_t = GridSettings::default().repeats)]
    repeats: u32,
    /// Estimate each distinction from this many trials, instead of using its exact value
    #[arg(long)]
    trials: Option<u32>,
    /// The greatest gap that counts as none
    #[arg(long, default_value_t = GridSettings::default().epsilon)]
    epsilon: f64,
    /// The share of trainings that may fail
    #[arg(long, default_value_t = GridSettings::default().delta)]
    delta: f64,
    /// The chance that one cell's verdict is wrong
    #[arg(long, default_value_t = GridSettings::default().alpha)]
    alpha: f64,
    /// The error of each estimated distinction
    #[arg(long, default_value_t = GridSettings::default().inner_alpha)]
    inner_alpha: f64,
    /// Fixes every draw
    #[arg(long, default_value_t = GridSettings::default().seed)]
    seed: u64,
    #[command(flatten)]
    output: Output,
}

impl Grid {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { evaluator, model_samples, samples, auxiliary_samples, queries, repeats, .. } =
            self;
        let Self { trials, epsilon, delta, alpha, inner_alpha, seed, .. } = self;
        let toy = self.capabilities.toy();
        let settings = GridSettings {
            toy,
            evaluator,
            model_samples,
            samples,
            auxiliary_samples,
            queries,
            repeats,
            trials,
            epsilon,
            delta,
            alpha,
            inner_alpha,
            seed,
        };
        eprintln!("This takes {} steps.", console.run(contests::cost, settings.clone(), |()| {})?);
        self.output
            .finish(console, AnyReport::Grid(console.run(contests::grid, settings, watch())?))
    }
}

#[derive(clap::Args)]
pub struct OwnTask {
    /// The capability: CSV or JSON Lines, with query and answer
    table: PathBuf,
    /// The model's answers, with answer and either id or query
    answers: PathBuf,
    /// The model's name, for the report
    #[arg(long)]
    name: Option<String>,
    /// Let answers match that differ only in case
    #[arg(long)]
    ignore_case: bool,
    #[command(flatten)]
    budget: Budget,
    #[command(flatten)]
    output: Output,
}

impl OwnTask {
    pub fn run(self, console: &Console) -> Result<()> {
        let request = task::TaskRequest {
            table: file_ref(self.table),
            answers: Some(file_ref(self.answers)),
            given: None,
            model: self.name,
            ignore_case: Some(self.ignore_case),
            rules: Some(self.budget.rules()),
        };
        self.output.finish(console, AnyReport::Task(console.run(task::evaluate, request, watch())?))
    }
}

#[derive(clap::Args)]
pub struct Queries {
    /// The capability: CSV or JSON Lines, with query and answer
    table: PathBuf,
}

impl Queries {
    pub fn run(self, console: &Console) -> Result<()> {
        let request =
            task::QueriesRequest { table: file_ref(self.table), json_lines: Some(console.json) };
        console.run(task::queries, request, |()| {}).map(|text| emit(&text))
    }
}
