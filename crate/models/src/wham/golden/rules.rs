//! The vectors that need no network.

use spyhop_audio::preprocess::{loudness, mono, normalise};
use spyhop_proofs::random::seeded;

use super::Vectors;
use crate::Result;
use crate::masked::{Settings, bucket, masks, scheduled};
use crate::wham::CodecShape;
use crate::wham::flow::reference_frames;

pub(super) fn check(vectors: &mut Vectors, codec: &CodecShape) -> Result<()> {
    preprocessing(vectors)?;
    masking(vectors, codec)?;
    vectors.compare_counts("bucket.table", (-574..=574).map(bucket))?;

    let (cases, mut counts) = (vectors.counts("schedule.args")?, Vec::new());
    let longest = vectors.get("schedule.out")?.0[1];
    for &[cells, steps] in cases.as_chunks().0 {
        let count = |step| if step < steps { scheduled(cells, step, steps) as f64 } else { -1.0 };
        counts.extend((0..longest).map(count));
    }
    vectors.compare("schedule.out", &counts, 0.0)
}

fn preprocessing(vectors: &mut Vectors) -> Result<()> {
    for case in ["pre.stereo", "pre.short", "pre.peaky", "pre.quiet"] {
        let name = |part| format!("{case}.{part}");
        let input = vectors.floats(&name("input"))?;
        let channels: Vec<_> = input.chunks(input.len() / vectors.rows(&name("input"))?).collect();
        let mut samples = mono(&channels, vectors.setting(case, "sample_rate")? as u32);
        if case == "pre.short" {
            vectors.compare(&name("mono"), &samples, 1e-4)?;
        }
        let before = loudness(&samples);
        normalise(&mut samples);
        vectors.compare(&name("output"), &samples, 1e-4)?;
        vectors.compare(&name("lufs"), &[before, loudness(&samples)], 1e-3)?;
    }
    Ok(())
}

fn masking(vectors: &mut Vectors, codec: &CodecShape) -> Result<()> {
    let length = vectors.setting("mask", "T")? as usize;
    let cases = vectors.counts("mask.periodic.args")?;
    let rows = cases.chunks(3).flat_map(|case| masks::periodic(length, case[0], case[1], case[2]));
    vectors.compare_counts("mask.periodic.out", rows.map(usize::from))?;

    let seconds = &vectors.get("mask.ends.seconds")?.1;
    let ends: Vec<usize> = seconds.iter().map(|&seconds| codec.frames(seconds)).collect();
    let rows = ends.chunks(2).flat_map(|case| masks::ends(length, case[0], case[1]));
    vectors.compare_counts("mask.ends.out", rows.map(usize::from))?;
    vectors.compare_counts("mask.ends.frames", ends)?;

    for case in ["mask.onset", "mask.pick"] {
        let activations = vectors.floats(&format!("{case}.activation"))?;
        let candidates = (0..activations.len()).filter(|&step| activations[step] >= 0.3);
        vectors
            .compare_counts(&format!("{case}.frames"), reference_frames(candidates, codec.hop()))?;
    }
    let (onsets, widths) =
        (vectors.counts("mask.onset.frames")?, vectors.counts("mask.onset.widths")?);
    let rows = widths.into_iter().flat_map(|width| masks::onset(length, &onsets, width, true));
    vectors.compare_counts("mask.onset.out", rows.map(usize::from))?;

    let settings = Settings { reference_onsets: true, ..vectors.app_settings("mask.full")? };
    let [prefix, suffix] =
        [settings.prefix_s, settings.suffix_s].map(|seconds| codec.frames(seconds));
    let draws = vectors.floats("mask.full.u_random")?.into_iter();
    let mut draws = draws.zip(vectors.floats("mask.full.u_dropout")?).map(<[f32; 2]>::from);
    let recipe = settings.recipe(prefix, suffix, &mut seeded(0, 0));
    let mask =
        recipe.build(codec.n_codebooks, length, &onsets, || draws.next().unwrap_or_default());
    vectors.compare("mask.full.out", mask.cells(), 0.0)
}
