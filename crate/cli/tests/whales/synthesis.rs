//! What WhAM-mini makes, with default settings, of prompts that it was not trained or tuned on.

use crate::data::{self, Clip, numbers, read, share, spyhop};
use serde_json::Value;
use spyhop_engine::audio::clicks::Envelope;
use spyhop_engine::audio::split::Part;
use spyhop_engine::audio::{RATE, Sound, dsp, features, frechet, onsets, rhythm, wav};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// Runs `spyhop coda`, and gives each line with its sound.
fn make(words: &str, inputs: &[&Path]) -> Vec<(Value, Sound)> {
    let (folder, extra) = (tempfile::tempdir().unwrap(), std::env::var("SPYHOP_CODA_ARGS"));
    let words = format!("coda {} {words} -o", extra.unwrap_or_default());
    let lines = spyhop(&words, [&[folder.path()], inputs].concat()).into_iter();
    lines.map(|line| (line.clone(), read(line["file"].as_str().unwrap().as_ref()))).collect()
}

/// Each clip of the part, with the line and the sound of its variation. No two share a seed.
static VARIATIONS: LazyLock<Vec<(Clip, Value, Sound)>> = LazyLock::new(|| {
    let vary = |(clip, seed): (Clip, u32)| {
        let (line, sound) = make(&format!("--seed {seed}"), &[&clip.path]).remove(0);
        (clip, line, sound)
    };
    data::clips(|clip| clip.part == data::part()).into_iter().zip(1..).map(vary).collect()
});

/// The features of every real coda.
static REAL: LazyLock<Vec<(Clip, Vec<f64>)>> = LazyLock::new(|| {
    let describe = |clip: Clip| {
        let described = features::describe(&read(&clip.path), &clip.clicks_s);
        (clip, described)
    };
    data::clips(|_| true).into_iter().map(describe).collect()
});

/// For each time, whether a peak stands 10 dB over the background within 15 ms.
fn kept(sound: &Sound, times_s: &[f64]) -> Vec<bool> {
    let envelope = Envelope::of(&sound.samples);
    times_s.iter().map(|&time_s| envelope.peak_near(time_s, 0.015).snr_db >= 10.0).collect()
}

#[test]
#[ignore = "needs the recordings"]
fn variations_keep_the_clicks_and_not_the_waveform() {
    let clicks: Vec<bool> = VARIATIONS.iter().flat_map(|it| kept(&it.2, &it.0.clicks_s)).collect();
    let correlation = |(clip, _, made): &(Clip, _, Sound)| {
        let bands = [&read(&clip.path), made].map(|sound| dsp::click_band(&sound.samples));
        dsp::best_correlation(&bands[0], &bands[1], RATE as usize / 50)
    };
    let correlation = dsp::median(VARIATIONS.iter().map(correlation));
    let varied = share(VARIATIONS.iter().map(|it| it.1["preset"] == "variation"));
    let (count, kept) = (clicks.len(), share(clicks));
    println!(
        "{kept:.4} of {count} clicks kept, correlation {correlation:.3}, {varied:.3} heard as codas"
    );
    assert!(kept >= 0.97 && correlation < 0.8);
}

/// The spectrum of 6 ms around each click, in the click band, at energy 1.
fn click_spectra(sound: &Sound, times_s: &[f64]) -> Vec<Vec<dsp::Complex32>> {
    let envelope = Envelope::of(&sound.samples);
    let spectrum = |&time_s: &f64| {
        let peak = (envelope.peak_near(time_s, 0.005).time_s * f64::from(RATE)) as isize;
        let click = dsp::excerpt(&envelope.band, peak - 66, 264);
        let norm = dsp::energy(&click).sqrt();
        dsp::spectrum(&click, 384).into_iter().map(|bin| bin / norm).collect()
    };
    times_s.iter().map(spectrum).collect()
}

#[test]
#[ignore = "needs the recordings"]
fn generated_clicks_are_no_nearer_to_training_clicks_than_unseen_ones() {
    let real = |clip: &Clip| click_spectra(&read(&clip.path), &clip.clicks_s);
    let training: Vec<_> =
        data::clips(|clip| clip.part == Part::Training).iter().flat_map(real).collect();
    let nearest = |click: Vec<dsp::Complex32>| {
        let correlation = |other: &Vec<dsp::Complex32>| {
            let lags = dsp::waveform(click.iter().zip(other).map(|(a, b)| a * b.conj()).collect());
            lags.into_iter().map(f32::abs).fold(0.0, f32::max)
        };
        training.iter().map(correlation).fold(0.0, f32::max)
    };
    let unseen: Vec<f32> = VARIATIONS.iter().flat_map(|it| real(&it.0)).map(nearest).collect();
    let made = VARIATIONS.iter().flat_map(|it| click_spectra(&it.2, &it.0.clicks_s));
    let [unseen, made] = [unseen, made.map(nearest).collect()]
        .map(|all| [0.5, 0.95].map(|share| dsp::quantile(all.iter().copied(), share)));
    println!(
        "median and 95th percentile of the best correlation with {} training clicks:",
        training.len()
    );
    println!("generated {made:.3?}, unseen real {unseen:.3?}");
    assert!(made[0] <= unseen[0] && made[1] <= unseen[1]);
}

#[test]
#[ignore = "needs the recordings"]
fn variations_sound_like_real_codas() {
    // A third party's coarse-only run of the published WhAM, without the paper's recipe.
    let table = data::table("wham-generated/prompts.csv");
    let peer = |clip: &Clip| table.rows.iter().find(|row| data::path(row.text(1)) == clip.path);
    let is_test = data::part() == Part::Test;
    let cases: Vec<_> = VARIATIONS.iter().filter(|it| !is_test || peer(&it.0).is_some()).collect();
    let is_prompt = |clip: &Clip| cases.iter().any(|it| it.0.path == clip.path);
    let real = |wanted: bool| -> Vec<Vec<f64>> {
        REAL.iter().filter(|it| is_prompt(&it.0) == wanted).map(|it| it.1.clone()).collect()
    };
    let (prompts, others) = (real(true), real(false));
    let standard = |set: &[Vec<f64>]| frechet::standardise(set, &others).unwrap();
    let distances = |name: &str, set: Vec<Vec<f64>>| {
        let [to_others, to_prompts] = [&others, &prompts]
            .map(|real| frechet::distance(&standard(&set), &standard(real)).unwrap());
        println!(
            "{name}: {to_others:.2} from {} other codas, {to_prompts:.2} from the prompts",
            others.len()
        );
        [to_others, to_prompts]
    };
    let described = |sound: &dyn Fn(&Clip, &Sound) -> Sound| -> Vec<Vec<f64>> {
        cases.iter().map(|it| features::describe(&sound(&it.0, &it.2), &it.0.clicks_s)).collect()
    };
    let made = described(&|_, made| made.clone());
    let (ours, theirs) = (standard(&made), standard(&prompts));
    for (at, name) in features::NAMES.iter().enumerate() {
        let changes: Vec<f32> =
            ours.iter().zip(&theirs).map(|(a, b)| (a[at] - b[at]) as f32).collect();
        let mean = changes.iter().sum::<f32>() / changes.len() as f32;
        println!(
            "  {name}: moved by {mean:+.2} deviations, {:.2} RMS",
            dsp::power(&changes).sqrt()
        );
    }
    distances(&format!("the {} prompts", cases.len()), prompts.clone());
    let ours = distances("WhAM-mini", made);
    if is_test {
        let file = |clip: &Clip| data::path("wham-generated").join(peer(clip).unwrap().text(0));
        let peers = distances("wham-generated", described(&|clip, _| read(&file(clip))));
        assert!(ours[0] <= peers[0] / 3.0 && ours[1] <= peers[1] / 3.0);
    }
}

#[test]
#[ignore = "needs the recordings"]
fn codas_from_nothing_have_real_rhythms() {
    let training = data::rhythms(Part::Training);
    // The root mean square difference from the nearest training rhythm with as many clicks.
    let nearest = |intervals_s: &[f64]| {
        let alike = training.iter().filter(|row| row.intervals_s.len() == intervals_s.len());
        let squares = alike
            .map(|row| row.intervals_s.iter().zip(intervals_s).map(|(a, b)| (a - b).powi(2)).sum());
        (squares.fold(f64::INFINITY, f64::min) / intervals_s.len() as f64).sqrt() as f32
    };
    let real = data::rhythms(data::part());
    let limit = dsp::quantile(real.iter().map(|row| nearest(&row.intervals_s)), 0.95);
    let made = make("--seed 1 --count 500", &[]);
    let rhythms: Vec<_> =
        made.iter().map(|it| rhythm::intervals(&numbers(&it.0["clicks"]))).collect();
    let near = share(rhythms.iter().map(|it| nearest(it) <= limit));
    let five = share(rhythms.iter().map(|it| it.len() == 4));
    let mut types: BTreeSet<&str> = rhythms.iter().map(|it| rhythm::classify(it)).collect();
    types.remove("unclassified");
    println!(
        "{near:.3} within {:.1} ms, as 95% of {} real ones are; {five:.3} have five clicks; {} types",
        1e3 * limit,
        real.len(),
        types.len()
    );
    assert!(near >= 0.85 && (five - 0.74).abs() <= 0.1 && types.len() >= 8);
}

#[test]
#[ignore = "needs the recordings"]
fn translation_comes_nearer_to_codas_than_the_codec_and_follows_the_onsets() {
    let folder = tempfile::tempdir().unwrap();
    let mut impulses = Sound { samples: vec![0.0; 88_200], rate: RATE };
    [9_000, 21_000, 33_000, 40_000, 47_000, 70_000]
        .into_iter()
        .for_each(|at| impulses.samples[at] = 1.0);
    let mut prompts: Vec<PathBuf> = data::files_below("other-mammals");
    for (name, sound) in
        [("impulses.wav", impulses), ("beeps.wav", rhythm::beeps(&[0.3, 0.2, 0.4], RATE))]
    {
        prompts.push(folder.path().join(name));
        std::fs::write(folder.path().join(name), wav::write(&sound, &[])).unwrap();
    }
    let real: Vec<Vec<f64>> = REAL.iter().map(|it| it.1.clone()).collect();
    let standard = |set: &[Vec<f64>]| frechet::standardise(set, &real).unwrap();
    let mut failures = Vec::new();
    for prompt in &prompts {
        let mut onsets_s = onsets::onsets(&Sound {
            samples: read(prompt).samples.into_iter().take(4 * RATE as usize).collect(),
            rate: RATE,
        });
        onsets_s.retain(|&onset_s| onset_s < 3.95);
        let [(codec, _), (model, made)] =
            ["--set n_conditioning_codebooks=14 --set n_mask_codebooks=14", ""].map(|words| {
                let made = make(&format!("--seed 1 --count 8 --duration 4 {words}"), &[prompt]);
                let set: Vec<_> =
                    made.iter().map(|it| features::describe(&it.1, &onsets_s)).collect();
                (frechet::distance(&standard(&set), &standard(&real)).unwrap(), made)
            });
        let followed = share(made.iter().flat_map(|it| kept(&it.1, &onsets_s)));
        let (name, preset) = (prompt.file_name().unwrap().display(), &made[0].0["preset"]);
        println!(
            "{name}: {preset}, codec {codec:.0}, model {model:.0}, {followed:.2} of {} onsets",
            onsets_s.len()
        );
        if model >= codec || followed < 0.9 {
            failures.push(name.to_string());
        }
    }
    assert_eq!(failures, [""; 0]);
}

#[test]
#[ignore = "needs the recordings"]
fn lora_lowers_the_held_out_loss_on_another_recorder() {
    // The adapters are thrown away: the Watkins recordings are for evaluation only.
    let folder = tempfile::tempdir().unwrap();
    let paths = [folder.path().join("tuned.safetensors"), data::path("codas/watkins")];
    let line = spyhop("train lora --steps 60 -o", paths).pop().unwrap();
    println!("{line}");
    assert!(line["held_out_after"].as_f64().unwrap() < line["held_out_before"].as_f64().unwrap());
}
