//! Training WhAM-mini from nothing, and fine-tuning a coda model with LoRA.

use super::material::{Material, Piece};
use super::voice::read_mini;
use crate::device::Workload;
use crate::train::{Sitting, TrainProgress, Trained};
use crate::{Context, FileRef, JobError, Result, Run};
use serde_json::json;
use spyhop_audio::scan::analyse;
use spyhop_models::device::cpu;
use spyhop_models::file::ModelFile;
use spyhop_models::masked::merge_adapters;
use spyhop_models::mini::training::{Course, fit_codec};
use spyhop_models::mini::{Corpus, MiniConfig};
use spyhop_models::train::{Recipe, Trainer};

/// The five-click examples that the codec is fitted to, for each recorded coda and at most.
const CODEC_EXAMPLES: (usize, usize) = (20, 4000);
/// How often the held-out loss is measured during a long run.
const PROBE_STEPS: u32 = 500;

/// A run that fits a codec and trains WhAM-mini. An example is one position of a grid.
#[derive(Clone, Debug)]
pub struct MiniTraining {
    /// What it learns from.
    pub material: Material,
    /// The networks' sizes.
    pub config: MiniConfig,
    /// The run's settings.
    pub recipe: Recipe,
    /// How much of it to do now.
    pub sitting: Sitting,
}

/// A run that trains LoRA adapters, in the two phases of the thesis.
#[derive(Clone, Debug)]
pub struct Tuning {
    /// The model's files; with none, the shipped WhAM-mini.
    pub model: Vec<FileRef>,
    /// Other animals, for the first third of the steps. Without them there is one phase.
    pub others: Vec<FileRef>,
    /// The species itself.
    pub material: Material,
    /// The run's settings.
    pub recipe: Recipe,
    /// How much of it to do now.
    pub sitting: Sitting,
}

/// What has been read.
#[derive(Default)]
struct Corpora {
    others: Option<Corpus>,
    training: Corpus,
    validation: Corpus,
    skipped: Vec<String>,
}

impl Corpora {
    async fn read(material: &Material, others: Vec<FileRef>, context: &Context) -> Result<Self> {
        let mut read = Self::default();
        let take = |validates: bool, piece: Piece| {
            let corpus = if validates { &mut read.validation } else { &mut read.training };
            match piece {
                Piece::Rhythm(intervals_s) => corpus.add_rhythm(intervals_s),
                Piece::Sound(sound, marked) => {
                    let found =
                        || analyse(sound).codas.into_iter().map(|coda| coda.clicks).collect();
                    corpus.add_recording(sound, &marked.unwrap_or_else(found));
                }
            }
        };
        read.skipped = material.read(context, take).await?;
        if !others.is_empty() {
            let corpus = read.others.insert(Corpus::default());
            let take = |_, piece: Piece| {
                if let Piece::Sound(sound, _) = piece {
                    corpus.add_other_sound(sound);
                }
            };
            read.skipped.extend(
                Material { files: others, ..Material::default() }.read(context, take).await?,
            );
            corpus.check().map_err(|_| {
                JobError::input("the other animals' recordings hold no run of onsets")
            })?;
        }
        let cause =
            read.skipped.first().map_or(String::new(), |cause| format!(" (left out: {cause})"));
        read.training.check().map_err(|error| JobError::input(format!("{error}{cause}")))?;
        Ok(read)
    }
}

/// Trains WhAM-mini and its codec.
pub async fn train(request: MiniTraining, run: Run<TrainProgress>) -> Result<Trained> {
    let MiniTraining { material, config, recipe, sitting } = request;
    recipe.check()?;
    let corpora = Corpora::read(&material, Vec::new(), &run).await?;
    let examples = (CODEC_EXAMPLES.0 * corpora.training.sizes()[1]).min(CODEC_EXAMPLES.1);
    let file = fit_codec(config, &corpora.training, examples, recipe.seed)?;
    teach(file, false, corpora, recipe, sitting, run).await
}

/// Fine-tunes a model. The result holds the adapters, and loads as the model does.
pub async fn tune(request: Tuning, run: Run<TrainProgress>) -> Result<Trained> {
    request.recipe.check()?;
    if let Some(choice) = crate::wham::WhamChoice::of(&request.model) {
        return crate::wham::tuning::tune(choice, request, run).await;
    }
    let Tuning { model, others, material, recipe, sitting } = request;
    let (mut file, _) = read_mini(model.first(), &run).await?;
    merge_adapters(&mut file)?;
    let corpora = Corpora::read(&material, others, &run).await?;
    teach(file, true, corpora, recipe, sitting, run).await
}

/// The run itself. The model's header gets `held_out`: a step and the loss at it, now and then.
async fn teach(
    mut file: ModelFile,
    adapts: bool,
    corpora: Corpora,
    recipe: Recipe,
    sitting: Sitting,
    run: Run<TrainProgress>,
) -> Result<Trained> {
    let Corpora { others, training, validation, skipped } = corpora;
    let (course, base) = (Course::new(&file, adapts)?, file.header.training.take());
    let mut trainer = course.trainer(file, recipe)?;
    let sizes = |corpus: &Corpus| {
        let [windows, codas, rhythms] = corpus.sizes();
        json!({ "windows": windows, "codas": codas, "rhythms": rhythms })
    };
    trainer.note("base", &base);
    trainer.note("data", &json!({ "training": sizes(&training), "held_out": sizes(&validation) }));
    trainer.note("skipped", &skipped);
    let probe = async |trainer: &mut Trainer| -> Result<()> {
        if validation.check().is_ok() {
            let [rhythm, sound] =
                course.score(&validation, &mut trainer.model().on(&cpu())).await?;
            let so_far = trainer.model().header.training["held_out"].as_array();
            let mut curve = so_far.cloned().unwrap_or_default();
            let step = trainer.steps_done();
            curve.push(
                json!({ "step": step, "loss": rhythm + sound, "rhythm": rhythm, "sound": sound }),
            );
            trainer.note("held_out", &curve);
        }
        Ok(())
    };
    probe(&mut trainer).await?;
    let device = run.device(Workload::Light).await?;
    let step = async |trainer: &mut Trainer| {
        let is_early = 3 * trainer.steps_done() < trainer.recipe().steps;
        let corpus = others.as_ref().filter(|_| is_early).unwrap_or(&training);
        let loss =
            trainer.step(&device, |weights, shard| course.loss(corpus, weights, shard)).await?;
        if trainer.is_finished() || trainer.steps_done().is_multiple_of(PROBE_STEPS) {
            probe(trainer).await?;
        }
        Ok(loss)
    };
    sitting.train(trainer, &run, step).await
}
