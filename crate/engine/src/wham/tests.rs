use super::*;
use crate::codas::{CodaRequest, coda};
use crate::testing::{file, run, watch};
use crate::{Fault, FileRef};
use serde_json::json;
use spyhop_audio::{Recording, Sound, rhythm, wav};
use spyhop_models::wham::Phase;

fn fixture(name: &str) -> FileRef {
    let handle = format!("../../tests/fixtures/wham/{name}");
    FileRef { name: name.into(), handle }
}

fn choice() -> WhamChoice {
    WhamChoice::of(&["c2f.pth", "coarse_lora.pth", "coarse.pth", "codec.pth"].map(fixture)).unwrap()
}

fn beeps(interval_s: f64) -> FileRef {
    file(&format!("{interval_s}.wav"), wav::write(&rhythm::beeps(&[interval_s], 16_000), &[]))
}

fn order(wham: WhamChoice, seed: Option<u64>) -> CodaRequest {
    let set = Some([("num_steps".into(), json!(2))].into());
    CodaRequest { file: Some(beeps(0.1)), wham: Some(wham), set, seed, ..CodaRequest::default() }
}

fn heard(request: CodaRequest) -> (u64, Sound) {
    let made = run(coda, request).unwrap().takes.remove(0);
    let mut recording = Recording::open(Box::new(std::io::Cursor::new(made.wav.0))).unwrap();
    (made.seed, recording.read_all().unwrap())
}

#[test]
fn a_drawn_seed_repeats_its_run_and_each_option_of_the_model_changes_it() {
    let (seed, first) = heard(order(choice(), None));
    assert!(first == heard(order(choice(), Some(seed))).1);
    for other in [
        WhamChoice { precision: Some(Precision::Compact), ..choice() },
        WhamChoice { lora_strength: Some(0.0), ..choice() },
        WhamChoice { coarse_lora: Some(fixture("coarse_lora.pth")), ..choice() },
        WhamChoice { c2f_lora: Some(fixture("c2f_lora.pth")), ..choice() },
    ] {
        assert!(first != heard(order(other.clone(), Some(seed))).1, "{other:?}");
    }
}

#[test]
fn a_generation_reports_its_phases_and_can_be_cancelled() {
    let (report, progress) = watch(coda, order(choice(), Some(1)), u32::MAX);
    assert_eq!(report.unwrap().preset, "sperm-whale");
    let statuses = progress.iter().flat_map(|event| event.status);
    let statuses: Vec<_> = statuses.filter(|status| status.phase != Phase::Loading).collect();
    assert!(statuses.iter().any(|status| status.phase == Phase::Decoding));
    assert!(statuses.is_sorted_by_key(|status| status.share));
    assert_eq!(watch(coda, order(choice(), Some(1)), 9).0.unwrap_err().fault, Fault::Cancelled);
}

#[test]
fn files_are_known_by_their_names() {
    let load = |names: [(&str, &str); 3]| {
        let files = names.map(|(real, name)| FileRef { name: name.into(), ..fixture(real) }).into();
        run(load, LoadRequest { wham: WhamChoice { files, ..choice() }, store: Some(true) })
    };
    let codec = ("codec.pth", "CODEC.PTH");
    let loaded = load([codec, ("coarse.pth", "coarse (1).pth"), ("c2f.pth", "c2f.pth")]).unwrap();
    assert_eq!((loaded.layers, loaded.widths), ([3, 2], [48, 32]));
    assert!(loaded.stored.is_none() && loaded.not_stored.unwrap().contains("only a browser"));
    for (coarse, fine, cause) in [
        ("coarse.pth", "wavebeat.pth", "c2f.pth is missing"),
        ("c2f.pth", "coarse.pth", "coarse.pth holds WhAM's c2f model"),
        ("coarse-a.pth", "coarse-b.pth", "both coarse-a.pth and coarse-b.pth"),
    ] {
        let error = load([codec, ("coarse.pth", coarse), ("c2f.pth", fine)]).unwrap_err();
        assert!(error.fault == Fault::Input && error.message.contains(cause), "{error}");
    }
}

#[test]
fn embeddings_come_from_any_layer() {
    let of = |layer| {
        run(embed, EmbedRequest { wham: choice(), file: Some(beeps(0.1)), excerpt: None, layer })
    };
    let [usual, first, codec] =
        [None, Some(json!(0)), Some(json!("codec"))].map(|layer| of(layer).unwrap());
    assert_eq!((usual.layer.as_str(), usual.values.len(), codec.values.len()), ("2", 48, 64));
    assert_ne!(usual.values, first.values);
    assert!(of(Some(json!(3))).unwrap_err().message.contains("from 0 to 2"));
}

#[test]
fn the_estimate_grows_with_the_prompt_and_the_steps() {
    let seconds = |interval_s, preset: &str| {
        let (file, preset) = (Some(beeps(interval_s)), Some(preset.into()));
        run(estimate, CodaRequest { file, preset, set: None, ..order(choice(), None) })
            .unwrap()
            .seconds
    };
    let usual = seconds(1.0, "Risso's dolphin");
    assert!(0.0 < seconds(1.0, "narwhal") && seconds(1.0, "narwhal") < usual);
    assert!(2.0 * usual < seconds(5.0, "rissos-dolphin"));
}

#[cfg(feature = "train")]
#[test]
fn fine_tuning_lowers_the_held_out_loss_and_its_result_loads() {
    use crate::codas::{Material, Tuning, tune};
    use spyhop_models::file::ModelFile;
    use spyhop_models::train::{Decay, Optimiser, Recipe};

    let optimiser = Optimiser::AdamW { rate: 0.03, betas: (0.9, 0.98), weight_decay: 0.0 };
    let decay = Decay::Linear { share: 0.0 };
    let recipe = Recipe {
        seed: 1,
        steps: 12,
        batch: 24,
        shards: 1,
        optimiser,
        warm_up: 0,
        decay,
        clip: 1.0,
    };
    let material =
        Material { files: [0.1, 0.11, 0.12, 0.13, 0.14].map(beeps).into(), ..Material::default() };
    let (model, others) = (choice().files, vec![beeps(0.2)]);
    let trained =
        run(tune, Tuning { model, others, material, recipe, sitting: Default::default() }).unwrap();
    let curve = &ModelFile::from_bytes(&trained.file.0).unwrap().header.training["held_out"];
    assert!(
        curve[1]["loss"].as_f64().unwrap() < curve[0]["loss"].as_f64().unwrap() - 0.1,
        "{curve}"
    );

    let adapted =
        WhamChoice { adapter: Some(file("tuned.safetensors", trained.file.0)), ..choice() };
    assert!(heard(order(adapted, Some(1))) != heard(order(choice(), Some(1))));
}
