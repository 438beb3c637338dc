//! Fine-tuning the published WhAM with LoRA, on the user's recordings.

use super::WhamChoice;
use super::published::Listener;
use crate::codas::{Material, Piece, Tuning};
use crate::device::Workload;
use crate::train::{TrainProgress, Trained};
use crate::{Context, JobError, Result, Run};
use serde_json::json;
use spyhop_models::masked::Tokens;
use spyhop_models::train::Trainer;
use spyhop_models::wham::Wham;
use spyhop_models::wham::tuning::Course;

/// The tokens of the training part and of the held-out part. Notes the files that were left out.
async fn encode(
    material: &Material,
    model: &Wham,
    skipped: &mut Vec<String>,
    context: &Context,
) -> Result<[Vec<Tokens>; 2]> {
    let mut sounds = Vec::new();
    let take = |is_held_out: bool, piece: Piece| {
        if let Piece::Sound(sound, _) = piece {
            sounds.push((is_held_out, sound.clone()));
        }
    };
    skipped.extend(material.read(context, take).await?);
    let mut parts = [Vec::new(), Vec::new()];
    for (is_held_out, sound) in sounds {
        let (codes, _) = model.encode(&sound, &Listener::new(context, &drop)).await?;
        parts[usize::from(is_held_out)].push(codes);
    }
    Ok(parts)
}

/// Trains adapters for both transformers. The result holds only those, and is a model's `adapter`.
pub(crate) async fn tune(
    choice: WhamChoice,
    request: Tuning,
    run: Run<TrainProgress>,
) -> Result<Trained> {
    let Tuning { others, material, recipe, sitting, .. } = request;
    let (published, mut skipped) = (choice.load(&run, drop).await?, Vec::new());
    let [training, held_out] = encode(&material, &published.model, &mut skipped, &run).await?;
    if training.is_empty() {
        let cause = skipped.first().map_or(String::new(), |cause| format!(" (left out: {cause})"));
        return Err(JobError::input(format!("there is no recording to train on{cause}")));
    }
    let others = Material { files: others, ..Material::default() };
    let others = encode(&others, &published.model, &mut skipped, &run).await?.concat();
    let (latents, base) = (published.model.codec.latents(), published.id.clone());
    // The course holds both transformers again, so the loaded ones make way for it.
    drop(published);
    run.forget(super::choice::CACHE_PREFIX);
    let course = Course::new(&mut choice.checkpoints(&run)?, latents)?;

    let (mut trainer, device) = (course.trainer(recipe)?, run.device(Workload::Heavy).await?);
    let data =
        json!({ "training": training.len(), "held_out": held_out.len(), "others": others.len() });
    trainer.note("base", &base);
    trainer.note("data", &data);
    trainer.note("skipped", &skipped);
    let mut curve = Vec::new();
    let mut probe = async |trainer: &mut Trainer| -> Result<()> {
        if !held_out.is_empty() {
            let loss = course.score(&held_out, trainer.model(), &device).await?;
            curve.push(json!({ "step": trainer.steps_done(), "loss": loss }));
            trainer.note("held_out", &curve);
        }
        Ok(())
    };
    probe(&mut trainer).await?;
    let step = async |trainer: &mut Trainer| {
        let is_early = 3 * trainer.steps_done() < trainer.recipe().steps && !others.is_empty();
        let clips = if is_early { &others } else { &training };
        let loss =
            trainer.step(&device, |weights, shard| course.loss(clips, weights, shard)).await?;
        if trainer.is_finished() {
            probe(trainer).await?;
        }
        Ok(loss)
    };
    sitting.train(trainer, &run, step).await
}
