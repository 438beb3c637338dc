//! The vectors that run a network.

use spyhop_audio::Sound;
use spyhop_audio::dsp::greatest;

use super::Vectors;
use crate::Result;
use crate::device::download;
use crate::masked::{Decoding, Network, Sampling};
use crate::wham::{Layer, Meter, Observer, Unobserved, Wham};

const CODEC: f64 = 1e-4;
const TRANSFORMER: f64 = 2e-4;

/// The reference's signals are [channels, time], and ours the reverse.
fn transposed(values: &[f32], columns: usize) -> Vec<f32> {
    (0..columns).flat_map(|column| values[column..].iter().step_by(columns)).copied().collect()
}

pub(super) async fn codec(vectors: &mut Vectors, model: &Wham, meter: &Meter<'_>) -> Result<()> {
    let (codec, shape) = (&model.codec, model.codec.shape());
    let channels = shape.latent_channels();
    let latent = vectors.floats("codec.tap.latent")?;
    let latent = transposed(&latent, latent.len() / channels);
    for (prefix, stack, input, stages) in [
        ("enc", &codec.encoder, vectors.floats("codec.tap.audio")?, shape.encoder_rates.len()),
        ("dec", &codec.decoder, latent, shape.decoder_rates.len()),
    ] {
        let mut x = stack.signal(&input);
        for index in 0..=stages {
            x = stack.block(index, x, meter).await?;
            let name = format!("codec.tap.{prefix}{index}");
            let ours = transposed(&x.clone().download().await?, vectors.rows(&name)?);
            vectors.compare(&name, &ours, CODEC)?;
        }
    }

    let encoded = codec.analyse(&vectors.floats("codec.audio")?, meter).await?;
    vectors.compare("codec.encoded", &transposed(&encoded, channels), CODEC)?;
    let (codes, projected) = codec.quantiser.quantise(encoded);
    let projected = projected.iter().flat_map(|row| transposed(row, shape.codebook_dim));
    vectors.compare("codec.projected", &projected.collect::<Vec<_>>(), CODEC)?;
    vectors.compare("codec.codes", codes.cells(), 0.0)?;

    let codes = vectors.tokens("codec.codes")?;
    vectors.compare(
        "codec.quantized",
        &transposed(&codec.quantiser.latent(&codes), channels),
        CODEC,
    )?;
    vectors.compare("codec.decoded", &codec.decode(&codes, meter).await?, CODEC)?;
    let partial = model.audio(&vectors.tokens("codec.partial.codes")?, meter).await?;
    vectors.compare("codec.partial.decoded", &partial, CODEC)
}

pub(super) async fn transformers(
    vectors: &mut Vectors,
    model: &Wham,
    adapted: &Wham,
) -> Result<()> {
    for (stage, network, adapted) in
        [("coarse", &model.coarse, &adapted.coarse), ("c2f", &model.fine, &adapted.fine)]
    {
        let name = |part| format!("{stage}.{part}");
        let (tokens, frames) = (vectors.tokens(&name("tokens"))?, vectors.counts(&name("frames"))?);
        let (mut x, mut layers) = (network.embed(std::slice::from_ref(&tokens)), Vec::new());
        vectors.compare(&name("embedded"), &download(x.clone()).await?, TRANSFORMER)?;
        for layer in 0..network.shape().layers {
            x = network.layer(layer, x);
            layers.extend(download(x.clone()).await?);
        }
        vectors.compare(&name("layers"), &layers, TRANSFORMER)?;
        compare_logits(vectors, stage, network, &download(network.classify(x)).await?, &frames)?;
        let logits = adapted.logits(&tokens).await?;
        compare_logits(vectors, &format!("{stage}_lora"), adapted, &logits, &frames[1..2])?;
    }

    let (codes, mut pooled) = (vectors.tokens("codec.codes")?, Vec::new());
    for layer in 0..model.coarse.shape().layers {
        pooled.extend(model.embed(&codes, Layer::Coarse(layer), &Unobserved).await?);
    }
    vectors.compare("embed.pooled", &pooled, TRANSFORMER)?;
    let pooled = model.embed(&codes, Layer::Codec, &Unobserved).await?;
    vectors.compare("embed.codec_pooled", &pooled, TRANSFORMER)
}

fn compare_logits(
    vectors: &mut Vectors,
    prefix: &str,
    network: &Network,
    logits: &[f32],
    frames: &[usize],
) -> Result<()> {
    let shape = network.shape();
    let size = shape.predicted() * shape.vocabulary;
    let chosen: Vec<_> = frames.iter().map(|frame| &logits[frame * size..][..size]).collect();
    vectors.compare(&format!("{prefix}.logits"), &chosen.concat(), TRANSFORMER)?;
    let log_sum_exp = |cell: &[f32]| {
        let peak = f64::from(greatest(cell));
        peak + cell.iter().map(|&logit| (f64::from(logit) - peak).exp()).sum::<f64>().ln()
    };
    let sums: Vec<_> = logits.chunks(shape.vocabulary).map(log_sum_exp).collect();
    vectors.compare(&format!("{prefix}.logsumexp"), &sums, TRANSFORMER)
}

pub(super) async fn generation(
    vectors: &mut Vectors,
    model: &Wham,
    observer: &dyn Observer,
) -> Result<()> {
    for case in ["greedy", "noisy"] {
        let name = |part| format!("{case}.{part}");
        let sampling = Sampling {
            steps: vectors.setting(case, "sampling_steps")? as usize,
            temperature: vectors.setting(case, "sampling_temperature")? as f32,
            mask_temperature: vectors.setting(case, "mask_temperature")? as f32,
            top_p: vectors.setting(case, "top_p").ok().map(|top_p| top_p as f32),
            sample_cutoff: vectors.setting(case, "sample_cutoff")?,
        };
        let (tokens, mask) = (vectors.tokens(&name("tokens"))?, vectors.mask(&name("mask"))?);
        // The greedy case has no draws, and nothing in it depends on them.
        let draws = ["u_sample", "u_gumbel"].map(|part| vectors.floats(&name(part)).ok());
        let mut decoding =
            Decoding::new(&tokens, &mask, 0, model.coarse.shape().vocabulary, sampling);
        let mut masks = Vec::new();
        for step in 0..sampling.steps {
            let (logits, first) =
                (model.coarse.logits(decoding.tokens()).await?, step * tokens.cells().len());
            decoding.step_with(&logits, |cell| {
                draws
                    .each_ref()
                    .map(|draws| draws.as_ref().map_or(0.5, |draws| draws[first + cell]))
            });
            masks.extend_from_slice(decoding.mask().cells());
        }
        vectors.compare(&name("step_masks"), &masks, 0.0)?;
        vectors.compare(&name("out"), decoding.tokens().cells(), 0.0)?;
    }

    let rate = vectors.setting("e2e", "sample_rate")? as u32;
    let prompt = Sound { samples: vectors.floats("e2e.input")?, rate };
    let take = model.generate(&prompt, &vectors.app_settings("e2e")?, 1, observer).await?;
    vectors.compare("e2e.codes", take.codes.cells(), 0.0)?;
    vectors.compare("e2e.mask", take.mask.cells(), 0.0)?;
    vectors.compare("e2e.coarse", take.coarse.cells(), 0.0)?;
    vectors.compare("e2e.fine", take.tokens.cells(), 0.0)?;
    vectors.compare("e2e.output", &take.sound.samples, CODEC)
}
