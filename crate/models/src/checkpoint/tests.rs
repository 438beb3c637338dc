use std::io::{Cursor, Write};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use zip::write::SimpleFileOptions;

use super::*;

const COARSE: &[u8] = include_bytes!("../../../../tests/fixtures/wham/coarse.pth");
const LORA: &[u8] = include_bytes!("../../../../tests/fixtures/wham/c2f_lora.pth");

fn refusal(bytes: &[u8]) -> String {
    Checkpoint::open(Cursor::new(bytes)).err().expect("the file is refused").to_string()
}

/// An archive with this index and one storage, "0", that holds 0, 1, ..., 5.
fn archive(index: &[u8]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let storage = [0f32, 1., 2., 3., 4., 5.];
    for (name, bytes) in [("any/data.pkl", index), ("any/data/0", bytemuck::cast_slice(&storage))] {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The pickle of `{"t": view}`, on a storage said to hold `len` values.
fn view(len: u8, offset: u8, shape: &[u8], strides: &[u8]) -> Vec<u8> {
    let numbers = |values: &[u8]| values.iter().flat_map(|&n| [b'K', n]).collect::<Vec<_>>();
    [
        &b"\x80\x02}X\x01\0\0\0tctorch._utils\n_rebuild_tensor_v2\n("[..],
        b"(X\x07\0\0\0storagectorch\nFloatStorage\nX\x01\0\0\x000X\x03\0\0\0cpu",
        &[b'K', len, b't', b'Q', b'K', offset, b'('],
        &numbers(shape),
        b"t(",
        &numbers(strides),
        b"t\x89}tRs.",
    ]
    .concat()
}

#[test]
fn reads_settings_and_every_tensor_of_a_model() {
    let mut file = Checkpoint::open(Cursor::new(COARSE)).unwrap();
    let kwargs = file.root().get("metadata").unwrap().get("kwargs").unwrap();
    assert_eq!(kwargs.get("embedding_dim").unwrap().as_usize(), Some(48));
    assert_eq!(kwargs.get("noise_mode").unwrap().as_str(), Some("mask"));
    assert_eq!(kwargs.get("flash_attn").unwrap().as_bool(), Some(false));
    assert_eq!(kwargs.get("dropout").unwrap().as_f64(), Some(0.1));
    let tensors = file.tensors(&["state_dict"]).unwrap();
    assert_eq!(tensors["embedding.special.MASK"].shape(), [4, 8]);
    for tensor in tensors.values() {
        assert_eq!(file.read(tensor).unwrap().len(), tensor.count());
    }
    let missing = file.tensors(&["model"]).unwrap_err().to_string();
    assert_eq!(missing, "has no dict of tensors under \"model\"");
}

#[test]
fn strips_the_prefix_of_a_compiled_model() {
    let tensors = Checkpoint::open(Cursor::new(LORA)).unwrap().tensors(&[]).unwrap();
    assert!(tensors.contains_key("transformer.layers.0.self_attn.w_qs.lora_A"));
}

#[test]
fn follows_offsets_and_strides() {
    let read = |index: Vec<u8>| {
        let mut file = Checkpoint::open(Cursor::new(archive(&index))).unwrap();
        file.read(&file.tensors(&[]).unwrap()["t"]).unwrap()
    };
    assert_eq!(read(view(6, 0, &[3, 2], &[1, 3])), [0., 3., 1., 4., 2., 5.]);
    assert_eq!(read(view(6, 1, &[2], &[2])), [1., 3.]);
    assert_eq!(read(view(6, 4, &[], &[])), [4.]);
    assert!(read(view(6, 0, &[0, 3], &[1, 1])).is_empty());
}

#[test]
fn reads_integer_keys_none_and_long_integers() {
    let index = b"\x80\x02}(K\x07NX\x01\0\0\0n\x8a\x05\0\0\0\0\xffX\x01\0\0\0l]K\x03au.";
    let pickle = Pickle::parse(index).unwrap();
    let (key, value) = pickle.root().entries().unwrap().next().unwrap();
    assert!(key.as_usize() == Some(7) && value.is_none());
    assert_eq!(pickle.root().get("n").unwrap().as_f64(), Some(-4294967296.));
    assert_eq!(pickle.root().get("l").unwrap().as_usizes(), Some(vec![3]));
}

#[test]
fn names_what_is_wrong_with_a_file() {
    for (bytes, cause) in [
        (COARSE[..COARSE.len() / 2].to_vec(), "is truncated"),
        (COARSE[..COARSE.len() - 1].to_vec(), "is truncated"),
        (b"<!doctype html>".to_vec(), "not a PyTorch checkpoint"),
        (Vec::new(), "not a PyTorch checkpoint"),
        (archive(b"\x80\x02cargparse\nNamespace\n."), "\"argparse.Namespace\""),
        (archive(b"\x80\x02ctorch\nHalfStorage\n."), "\"torch.HalfStorage\""),
        (archive(b"\x80\x04."), "pickle protocol 4"),
        (archive(b"\x80\x02\x81."), "pickle opcode 0x81"),
        (archive(&view(6, 1, &[6], &[1])), "does not fit its storage"),
        (archive(&view(7, 0, &[7], &[1])), "\"any/data/0\" is missing or of the wrong size"),
    ] {
        let message = refusal(&bytes);
        assert!(message.contains(cause), "{message:?} should say {cause:?}");
    }
}

#[test]
fn notices_a_flipped_bit_in_a_tensor() {
    let mut bytes = archive(&view(6, 0, &[6], &[1]));
    let five = bytes.windows(4).position(|word| word == 5f32.to_le_bytes()).unwrap();
    bytes[five] ^= 1;
    let mut file = Checkpoint::open(Cursor::new(bytes)).unwrap();
    let error = file.read(&file.tensors(&[]).unwrap()["t"]).unwrap_err();
    assert!(error.to_string().contains("checksum"), "{error}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_changed_index_is_refused_or_read_in_full(place: prop::sample::Index, byte: u8) {
        let mut index = view(6, 0, &[3, 2], &[1, 3]);
        *place.get_mut(&mut index) = byte;
        if let Ok(mut file) = Checkpoint::open(Cursor::new(archive(&index))) {
            for tensor in file.tensors(&[]).unwrap_or_default().values() {
                prop_assert_eq!(file.read(tensor).unwrap().len(), tensor.count());
            }
        }
    }
}
