use std::cell::{Cell, RefCell};
use std::io::{self, Cursor, Write};
use std::pin::Pin;
use std::rc::Rc;

use futures_lite::future::block_on;
use spyhop_audio::Sound;
use spyhop_audio::dsp::argmax;

use super::golden::{self, Group, Vectors};
use super::*;
use crate::ModelError;
use crate::device::cpu;
use crate::file::{Array, ModelFile};
use crate::masked::Settings;

fn bytes(name: &str) -> Vec<u8> {
    std::fs::read(format!("../../tests/fixtures/wham/{name}")).unwrap()
}

fn open(name: &str) -> Result<Named> {
    Ok(Named::new(name, Cursor::new(bytes(name))))
}

fn files(names: [&str; 3]) -> Files {
    Files::new(names.map(|name| open(name).unwrap()))
}

fn published() -> Files {
    files(["codec.pth", "coarse.pth", "c2f.pth"])
}

fn origin(files: Files, precision: Precision) -> Origin {
    Origin::Published(Box::new(Checkpoints::open(files).unwrap()), precision)
}

fn load(files: Files, precision: Precision) -> Wham {
    block_on(Wham::load(&mut origin(files, precision), &cpu(), None, &Unobserved)).unwrap()
}

fn logits(model: &Wham) -> Vec<f32> {
    let tokens = Vectors::read(&open).unwrap().tokens("greedy.tokens").unwrap();
    block_on(model.coarse.logits(&tokens.window(4, 0..20))).unwrap()
}

/// Clicks in faint noise, one in each 0.3 s.
fn prompt(seconds: f64) -> Sound {
    let sample = |at: usize| if at % 4800 == 2000 { 0.8 } else { (at * at % 97) as f32 * 1e-4 };
    Sound { samples: (0..(seconds * 16_000.0) as usize).map(sample).collect(), rate: 16_000 }
}

#[test]
fn every_golden_vector_matches() {
    let checks = block_on(golden::check(&open, &Group::ALL, &cpu(), &Unobserved)).unwrap();
    checks.iter().for_each(|check| println!("{} {:.1e}", check.name, check.error));
    assert_eq!(checks.len(), 59);
    assert_eq!(checks.iter().find(|check| !check.matches), None);
}

/// A device with gradients has no kernels, so it runs the bodies that a GPU runs.
#[cfg(feature = "train")]
#[test]
fn the_plain_bodies_match_too() {
    let (groups, device) = ([Group::Codec, Group::Transformers], cpu().autodiff());
    let checks = block_on(golden::check(&open, &groups, &device, &Unobserved)).unwrap();
    assert_eq!(checks.iter().find(|check| !check.matches), None);
}

#[test]
fn compact_mode_stays_near_f32() {
    let vectors = Vectors::read(&open).unwrap();
    let models = [Precision::F32, Precision::Compact].map(|precision| load(published(), precision));
    for stage in ["coarse", "c2f"] {
        let tokens = vectors.tokens(&format!("{stage}.tokens")).unwrap();
        let [exact, compact] = models.each_ref().map(|model| {
            block_on(if stage == "c2f" { &model.fine } else { &model.coarse }.logits(&tokens))
                .unwrap()
        });
        let energy =
            |values: &[f32]| values.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>();
        let gaps: Vec<f32> = exact.iter().zip(&compact).map(|(a, b)| a - b).collect();
        let error = (energy(&gaps) / energy(&exact)).sqrt();
        let cells = exact.chunks(1024).zip(compact.chunks(1024));
        let (all, agreed) = (cells.len(), cells.filter(|(a, b)| argmax(a) == argmax(b)).count());
        println!("{stage}: relative error {error:.4}; same likeliest token in {agreed} of {all}");
        assert!(error > 0.0 && error < 0.025 && agreed * 100 > all * 92);
    }
}

#[test]
fn the_seed_repeats_a_run_and_each_control_changes_it() {
    let model = load(published(), Precision::F32);
    let base = Settings { num_steps: 3, roll: Some(0), periodic_p: 5, ..Settings::default() };
    let take = |settings: &Settings, seed| {
        block_on(model.generate(&prompt(0.6), settings, seed, &Unobserved)).unwrap().sound
    };
    let first = take(&base, 1);
    assert!(first == take(&base, 1) && first != take(&base, 2));
    let changes = [
        ("periodic_p", "2"),
        ("periodic_w", "3"),
        ("roll", "1"),
        ("onset_mask_width", "1"),
        ("reference_onsets", "true"),
        ("n_mask_codebooks", "5"),
        ("n_conditioning_codebooks", "1"),
        ("rand_mask_intensity", "0.5"),
        ("prefix_s", "0.2"),
        ("suffix_s", "0.2"),
        ("dropout", "0.5"),
        ("masktemp", "0"),
        ("sampletemp", "0.3"),
        ("top_p", "0.3"),
        ("sample_cutoff", "1"),
        ("num_steps", "2"),
    ];
    assert_eq!(changes.len(), serde_json::to_value(&base).unwrap().as_object().unwrap().len());
    for (name, value) in changes {
        let mut settings = base.clone();
        settings.set(name, value).unwrap();
        assert!(take(&settings, 1) != first, "{name} changes nothing");
    }
    assert!(PRESETS.iter().all(|preset| preset.settings().check().is_ok()));
}

#[test]
fn long_audio_is_windowed_and_not_cropped() {
    let model = load(published(), Precision::Compact);
    let settings = Settings { num_steps: 1, n_mask_codebooks: 14, ..Settings::default() };
    let take = block_on(model.generate(&prompt(10.2), &settings, 1, &Unobserved)).unwrap();
    assert_eq!(take.sound.samples.len(), 586 * 768);
    assert_ne!(take.tokens.window(4, 575..586), take.codes.window(4, 575..586));
    assert_eq!(take.tokens.masked(&take.mask), take.codes.masked(&take.mask));
}

#[test]
fn the_codecs_sections_leave_no_seam() {
    let (codec, meter) = (load(published(), Precision::F32).codec, &Meter::new(&Unobserved, 0));
    for (stack, frame) in [(&codec.encoder, 768), (&codec.decoder, 64)] {
        let input: Vec<f32> =
            (0..100 * frame).map(|at| (at % 89 * at % 97) as f32 / 97.0 - 0.5).collect();
        let [whole, cut] =
            [100, 50].map(|most| block_on(stack.in_sections(&input, most, meter)).unwrap());
        assert_eq!(whole.len(), cut.len());
        assert!(whole.iter().zip(cut).all(|(a, b)| (a - b).abs() < 1e-4));
    }
}

/// A fixture with one run of bytes in its index replaced, and its checksums made good.
fn edited(name: &str, from: &[u8], to: &[u8]) -> Named {
    let mut old = zip::ZipArchive::new(Cursor::new(bytes(name))).unwrap();
    let mut new = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..old.len() {
        let (mut entry, mut data) = (old.by_index(index).unwrap(), Vec::new());
        io::copy(&mut entry, &mut data).unwrap();
        let name = entry.name().unwrap().into_owned();
        if name.ends_with("data.pkl") {
            let at = data.windows(from.len()).position(|run| run == from).unwrap();
            data.splice(at..at + from.len(), to.iter().copied());
        }
        new.start_file(name, zip::write::SimpleFileOptions::DEFAULT).unwrap();
        new.write_all(&data).unwrap();
    }
    Named::new(name, new.finish().unwrap())
}

#[test]
fn a_wrong_file_is_refused_by_name_before_any_tensor_is_read() {
    let with_coarse =
        |coarse| Files::new([open("codec.pth").unwrap(), coarse, open("c2f.pth").unwrap()]);
    let edit = |from: &[u8], to: &[u8]| with_coarse(edited("coarse.pth", from, to));
    let cut = Named::new("coarse.pth", Cursor::new(bytes("coarse.pth")[..9999].to_vec()));
    let with_lora = |name| Files { loras: [open(name).ok(), None], ..published() };
    for (files, cause) in [
        (
            files(["codec.pth", "c2f.pth", "coarse.pth"]),
            "c2f.pth holds WhAM's c2f model, where the coarse",
        ),
        (
            files(["coarse.pth", "codec.pth", "c2f.pth"]),
            "coarse.pth holds WhAM's coarse model, where the codec",
        ),
        (files(["codec.pth", "coarse_lora.pth", "c2f.pth"]), "coarse_lora.pth holds LoRA adapters"),
        (with_coarse(cut), "coarse.pth is truncated"),
        (
            edit(b"1.norm_3", b"1.norm_2"),
            "coarse.pth: the tensor transformer.layers.1.norm_3.weight is missing",
        ),
        (edit(b"fc.lora_B", b"fc.lora_C"), "self_attn.fc.lora_B is missing"),
        (
            edit(b"FloatStorage", b"HalfStorage"),
            "coarse.pth names the pickle global \"torch.HalfStorage\"",
        ),
        (edit(b"\x04\0\0\0mask", b"\x06\0\0\0random"), "noise_mode other than mask"),
        (with_lora("c2f_lora.pth"), "w_qs.lora_A has shape [8, 32], not [8, 48]"),
        (with_lora("coarse.pth"), "has no place in this model"),
    ] {
        let message = Checkpoints::open(files).err().expect(cause).to_string();
        assert!(message.contains(cause), "{message:?} should say {cause:?}");
    }
}

#[test]
fn an_added_adapter_can_undo_the_checkpoints_own() {
    let mut file = crate::checkpoint::Checkpoint::open(Cursor::new(bytes("coarse.pth"))).unwrap();
    let mut adapter = ModelFile::new(ADAPTER_KIND, &());
    for (name, tensor) in file.tensors(&["state_dict"]).unwrap() {
        if crate::masked::is_adapter(&name) {
            let sign = if name.ends_with('A') { -1.0 } else { 1.0 };
            let values = file.read(&tensor).unwrap().iter().map(|value| sign * value).collect();
            adapter
                .arrays
                .insert(format!("coarse.{name}"), Array { shape: tensor.shape().into(), values });
        }
    }
    let without = Files { lora_strength: 0.0, ..published() };
    let [own, without, undone] =
        [published(), without, Files { adapter: Some(adapter), ..published() }]
            .map(|files| logits(&load(files, Precision::F32)));
    let is_near = |other: &[f32]| without.iter().zip(other).all(|(a, b)| (a - b).abs() < 2e-4);
    assert!(is_near(&undone) && !is_near(&own));
}

/// A disk with this much room.
struct Disk(Rc<RefCell<Vec<u8>>>, usize);

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1 = self.1.checked_sub(bytes.len()).ok_or(io::ErrorKind::StorageFull)?;
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_copy_gives_the_same_model_and_a_full_disk_costs_only_the_copy() {
    let store = |room| {
        let (stored, mut origin) = (Rc::default(), origin(published(), Precision::Compact));
        let mut copy = CopyWriter::new(Box::new(Disk(Rc::clone(&stored), room)));
        let model =
            block_on(Wham::load(&mut origin, &cpu(), Some(&mut copy), &Unobserved)).unwrap();
        (logits(&model), copy.finish(&origin).is_ok(), stored.take())
    };
    let reload = |bytes| {
        let mut origin =
            Origin::Copy(Box::new(CopyReader::open(Named::new("copy", Cursor::new(bytes)))?));
        block_on(Wham::load(&mut origin, &cpu(), None, &Unobserved)).map(|model| logits(&model))
    };
    let (expected, is_stored, mut whole) = store(usize::MAX);
    assert!(is_stored && reload(whole.clone()).unwrap() == expected);

    let (unharmed, is_stored, part) = store(1 << 20);
    assert!(!is_stored && unharmed == expected);
    assert!(reload(part).unwrap_err().to_string().contains("is incomplete"));
    whole[2000] ^= 1;
    assert!(reload(whole).unwrap_err().to_string().contains("is damaged at codec/"));
}

/// Notes the latest share, and says to stop in the given phase.
struct StopsIn(Option<Phase>, Cell<f64>);

impl Observer for StopsIn {
    fn pause(&self, phase: Phase, share: f64) -> Pin<Box<dyn Future<Output = bool> + '_>> {
        assert!(self.1.replace(share) <= share);
        Box::pin(async move { self.0 != Some(phase) })
    }
}

#[test]
fn progress_ends_whole_and_every_phase_can_be_cancelled() {
    let stops_in = |phase| StopsIn(phase, Cell::new(0.0));
    let mut origin = origin(published(), Precision::F32);
    let loaded = block_on(Wham::load(&mut origin, &cpu(), None, &stops_in(Some(Phase::Loading))));
    assert_eq!(loaded.err(), Some(ModelError::Cancelled));

    let (model, settings) =
        (load(published(), Precision::F32), Settings { num_steps: 1, ..Settings::default() });
    let generate =
        |observer: &StopsIn| block_on(model.generate(&prompt(0.01), &settings, 1, observer));
    for phase in [Phase::Encoding, Phase::Coarse, Phase::Fine, Phase::Decoding] {
        assert_eq!(generate(&stops_in(Some(phase))), Err(ModelError::Cancelled));
    }
    let patient = stops_in(None);
    assert!(generate(&patient).is_ok() && patient.1.get() == 1.0);
}
