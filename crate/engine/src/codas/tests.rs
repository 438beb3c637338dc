use super::*;
use crate::testing::{file, run, watch};
use crate::{Fault, FileRef};
use serde_json::json;
use spyhop_audio::clicks::{Envelope, test_signal};
use spyhop_audio::scan::Marks;
use spyhop_audio::{RATE, Recording, Sound, dsp, wav};
use std::io::Cursor;

const CODA: [f64; 5] = [0.5, 0.866, 1.219, 1.402, 1.574];

fn recording(sound: &Sound) -> FileRef {
    file("whale.wav", wav::write(sound, &[]))
}

fn asking(file: FileRef) -> CodaRequest {
    CodaRequest { file: Some(file), seed: Some(1), ..CodaRequest::default() }
}

fn whale() -> CodaRequest {
    asking(recording(&test_signal(&CODA, 2.0, 96_000)))
}

fn sound(made: &Made) -> Sound {
    Recording::open(Cursor::new(made.wav.0.clone())).unwrap().read_all().unwrap()
}

fn make(request: CodaRequest) -> Sound {
    sound(&run(coda, request).unwrap().takes[0])
}

fn has_clicks(sound: &Sound, times_s: &[f64]) -> bool {
    let envelope = Envelope::of(&sound.samples);
    times_s.iter().all(|&time_s| envelope.peak_near(time_s, 0.005).snr_db > 10.0)
}

#[test]
fn a_variation_keeps_the_rhythm_and_each_seed_gives_another() {
    let report = run(coda, CodaRequest { count: Some(2), show: Some(true), ..whale() }).unwrap();
    let [first, second] = [0, 1].map(|take| sound(&report.takes[take]));
    assert_eq!(report.preset, "variation");
    assert!(has_clicks(&first, &CODA) && has_clicks(&second, &CODA));
    assert!(dsp::best_correlation(&first.samples, &second.samples, 10) < 0.99);
    assert_eq!(make(CodaRequest { seed: Some(2), ..whale() }), second);

    let grids = [0, 1].map(|take| report.takes[take].grid.clone().unwrap());
    let written = grids[0].fixed_at.iter().filter(|&&step| step > 0).count();
    assert!(written >= 4 * CODA.len() && grids[0].tokens != grids[1].tokens);
    assert!(report.prompt.is_some() && report.reconstruction.is_some());
}

#[test]
fn each_control_changes_the_sound() {
    let with = |set: serde_json::Value| {
        make(CodaRequest { set: serde_json::from_value(set).unwrap(), ..whale() })
    };
    let plain = with(json!({ "roll": 0 }));
    let changes = json!({
        "roll": 1, "periodic_p": 2, "periodic_w": 3, "n_mask_codebooks": 14, "num_steps": 4,
        "n_conditioning_codebooks": 0, "rand_mask_intensity": 0.3, "prefix_s": 1, "suffix_s": 1,
        "dropout": 1, "masktemp": 0, "sampletemp": 2, "top_p": 0.3, "sample_cutoff": -1, "seed": 9,
    });
    for (name, value) in changes.as_object().unwrap() {
        assert!(with(json!({ "roll": 0, name: value })) != plain, "{name}");
    }
}

#[test]
fn rhythms_are_kept_continued_and_invented() {
    let from = |text: Option<&str>, preset: Option<&str>| {
        let (rhythm, preset) = (text.map(|it| Rhythm::Text(it.into())), preset.map(Into::into));
        let request =
            CodaRequest { rhythm, preset, seed: Some(3), count: Some(5), ..Default::default() };
        run(coda, request).unwrap().takes
    };
    let is = |made: &&Made, kind: &str| made.codas.iter().any(|coda| coda.kind == kind);
    assert!(from(Some("4D"), None).iter().filter(|made| is(made, "4D")).count() >= 4);
    for made in from(Some("0.36, 0.35"), Some("continuation")) {
        assert!(has_clicks(&sound(&made), &[0.4, 0.76, 1.11]) && sound(&made).duration_s() > 1.52);
    }
    assert!(from(None, None).iter().filter(|made| !made.codas.is_empty()).count() >= 4);
    // Longer than either network sees at once.
    let train = spyhop_audio::rhythm::click_times(0.4, &[0.07; 40]);
    let long = CodaRequest {
        rhythm: Some(Rhythm::Intervals(vec![0.07; 40])),
        seed: Some(1),
        ..Default::default()
    };
    assert!(has_clicks(&make(long), &train));
}

#[test]
fn any_sound_is_translated_at_its_onsets() {
    let mut impulses = Sound { samples: vec![0.0; 16_000], rate: 8_000 };
    [4_000, 6_000, 9_000].into_iter().for_each(|at| impulses.samples[at] = 1.0);
    let report = run(coda, asking(recording(&impulses))).unwrap();
    assert_eq!(report.preset, "translation");
    assert!(has_clicks(&sound(&report.takes[0]), &[0.5, 0.75, 1.125]));
    for samples in [vec![0.1, -0.1], vec![1e-30, 0.0, 0.0], vec![3e9, -3e9, 0.0, 1.0]] {
        let made = make(asking(recording(&Sound { samples, rate: RATE })));
        assert!((made.peak() - 0.8).abs() < 1e-3 && made.duration_s() >= 0.1);
    }
}

#[test]
fn a_wav_is_made_again_from_its_own_note() {
    let excerpt = Excerpt { start_s: Some(0.3), denoise: Some(true), ..Excerpt::default() };
    let set = serde_json::from_value(json!({ "sampletemp": 0.8 })).unwrap();
    let first =
        run(coda, CodaRequest { seed: None, excerpt: Some(excerpt), set, ..whale() }).unwrap();
    let again = Some(file("made.wav", first.takes[0].wav.0.clone()));
    let second = run(coda, CodaRequest { again: again.clone(), ..whale() }).unwrap();
    assert!(first.takes[0].wav == second.takes[0].wav && second.warnings.is_empty());
    let alone = run(coda, CodaRequest { again, ..CodaRequest::default() }).unwrap_err();
    assert_eq!(alone.message, "made.wav: making this again needs its prompt, whale.wav");
}

#[test]
fn bad_requests_name_their_cause_and_a_cancel_is_heard() {
    let silence = Sound { samples: vec![-0.06; 999], rate: RATE };
    let excerpt =
        |excerpt| CodaRequest { excerpt: serde_json::from_value(excerpt).unwrap(), ..whale() };
    for (request, cause) in [
        (asking(recording(&silence)), "whale.wav: the recording is silent"),
        (asking(recording(&Sound { samples: vec![], rate: RATE })), "a header but no samples"),
        (asking(file("notes.wav", "hello")), "notes.wav: this is not audio"),
        (excerpt(json!({ "channel": 2 })), "no channel 2"),
        (excerpt(json!({ "start_s": 9 })), "the recording lasts 2.000 s"),
        (CodaRequest { preset: Some("loud".into()), ..whale() }, "no preset \"loud\""),
        (CodaRequest { count: Some(0), ..whale() }, "the number of codas"),
        (CodaRequest { model: Some(vec![file("m.safetensors", "x")]), ..whale() }, "m.safetensors"),
    ] {
        let error = run(coda, request).unwrap_err();
        assert!(error.fault == Fault::Input && error.message.contains(cause), "{error}");
    }
    let (result, progress) = watch(coda, whale(), 3);
    assert_eq!(result.unwrap_err().fault, Fault::Cancelled);
    assert!(progress[0].grid.tokens.contains(&-1));
}

#[test]
fn both_tables_round_trip_in_the_recordings_time() {
    let times_s: Vec<f64> = CODA.iter().map(|time_s| time_s + 15.0).chain([19.0]).collect();
    let source = recording(&test_signal(&times_s, 20.0, 16_000));
    let excerpt = Some(Excerpt { start_s: Some(14.0), ..Excerpt::default() });
    for export in [Some(LabelFormat::Raven), Some(LabelFormat::Audacity)] {
        let marks = Some(Marks { added: vec![18.25], ..Marks::default() });
        let request = ClicksRequest { file: source.clone(), excerpt, marks, labels: None, export };
        let written = run(clicks, request.clone()).unwrap();
        assert!((written.clicks[0] - 15.5).abs() < 1e-3 && written.clicks.len() == 7);
        let labels = written.table.clone().map(|text| file("table.txt", text));
        let read = run(clicks, ClicksRequest { labels, marks: None, ..request }).unwrap();
        assert_eq!((read.clicks, read.table), (written.clicks, written.table));
        assert_eq!(read.codas[0].kind, "1+1+3");
    }
}

#[cfg(feature = "train")]
mod learning {
    use super::*;
    use crate::train::{Sitting, Trained};
    use spyhop_models::file::ModelFile;
    use spyhop_models::mini::{MiniConfig, Size};
    use spyhop_models::train::{Decay, Optimiser, Recipe};

    fn material() -> Material {
        let clip = |index: u32| {
            let times_s = CODA.map(|time_s| time_s * (1.0 + 0.01 * f64::from(index)));
            file(&format!("{index}.wav"), wav::write(&test_signal(&times_s, 2.0, RATE), &[]))
        };
        Material {
            files: (0..5).map(clip).chain([file("0-notes.wav", "hello")]).collect(),
            ..Material::default()
        }
    }

    fn recipe() -> Recipe {
        let optimiser = Optimiser::AdamW { rate: 0.01, betas: (0.9, 0.98), weight_decay: 0.0 };
        let decay = Decay::Linear { share: 0.5 };
        Recipe { seed: 1, steps: 24, batch: 64, shards: 1, optimiser, warm_up: 0, decay, clip: 1.0 }
    }

    /// Checks that the held-out loss fell, and that the model answers.
    fn check(trained: Trained) -> ModelFile {
        let model = ModelFile::from_bytes(&trained.file.0).unwrap();
        let [before, after] =
            [0, 1].map(|at| model.header.training["held_out"][at]["loss"].as_f64().unwrap());
        assert!(after < before - 0.1, "{before} to {after}");
        assert!(model.header.training["skipped"][0].as_str().unwrap().starts_with("0-notes.wav"));
        let own = make(CodaRequest {
            model: Some(vec![file("own.safetensors", trained.file.0)]),
            ..whale()
        });
        assert!(has_clicks(&own, &CODA) && own != make(whale()));
        model
    }

    #[test]
    fn codec_and_model_are_trained_from_a_folder() {
        let size = Size { layers: 1, heads: 2, width: 16 };
        let config = MiniConfig { rhythm: size, sound: size };
        let request = MiniTraining {
            material: material(),
            config,
            recipe: recipe(),
            sitting: Sitting::default(),
        };
        check(run(train, request).unwrap());
    }

    #[test]
    fn lora_learns_in_two_phases_and_leaves_the_weights_alone() {
        let others = vec![recording(&spyhop_audio::rhythm::beeps(&[0.2, 0.4, 0.1], RATE))];
        let request = Tuning {
            model: vec![],
            others,
            material: material(),
            recipe: recipe(),
            sitting: Sitting::default(),
        };
        let tuned = check(run(tune, request).unwrap());
        let shipped =
            ModelFile::from_bytes(include_bytes!("../../../models/weights/wham-mini.safetensors"))
                .unwrap();
        assert!(shipped.arrays.iter().all(|(name, array)| tuned.arrays[name] == *array));
    }
}
