use std::io::Cursor;

use proptest::prelude::*;

use super::*;
use crate::wav::chunk;

const VALUES: [f32; 4] = [0.0, 0.5, -0.25, -1.0];

fn format(tag: u16, channels: u16, rate: u32, bits: u16) -> Vec<u8> {
    let frame = channels * bits / 8;
    let (rates, sizes) = ([rate, rate * u32::from(frame)], [frame, bits]);
    let head = [tag, channels].map(u16::to_le_bytes).concat();
    [head, rates.map(u32::to_le_bytes).concat(), sizes.map(u16::to_le_bytes).concat()].concat()
}

fn integers(bytes: usize) -> Vec<u8> {
    let top = |value: &f32| ((value * 2f32.powi(31)) as i32).to_le_bytes()[4 - bytes..].to_vec();
    VALUES.iter().flat_map(top).collect()
}

fn wave(chunks: &[Vec<u8>]) -> Vec<u8> {
    chunk(b"RIFF", &[b"WAVE".to_vec(), chunks.concat()].concat())
}

fn plain() -> Vec<u8> {
    wave(&[chunk(b"fmt ", &format(1, 1, 8_000, 16)), chunk(b"data", &integers(2))])
}

fn open(bytes: Vec<u8>) -> Result<Recording, Error> {
    Recording::open(Cursor::new(bytes))
}

fn samples(bytes: Vec<u8>) -> Vec<f32> {
    open(bytes).unwrap().read_all().unwrap().samples
}

#[test]
fn every_sample_format_gives_the_same_values_plain_or_extensible() {
    let single = VALUES.map(f32::to_le_bytes).concat();
    let double = VALUES.map(|value| f64::from(value).to_le_bytes()).concat();
    let cases = [(1, integers(2)), (1, integers(3)), (1, integers(4)), (3, single), (3, double)];
    for (tag, data) in cases.into_iter().chain([(1, vec![128, 192, 96, 0])]) {
        let bits = 2 * data.len() as u16;
        let extension = [22, 0, bits as u8, 0, 4, 0, 0, 0, tag as u8, 0];
        let extensible = [format(0xFFFE, 1, 576_000, bits), extension.to_vec(), vec![0; 14]];
        for header in [format(tag, 1, 576_000, bits), extensible.concat()] {
            let (odd, tail) = (chunk(b"bext", b"odd"), chunk(b"iXML", b"<a/>"));
            let file = wave(&[odd, chunk(b"fmt ", &header), chunk(b"data", &data), tail]);
            assert_eq!(samples(file), VALUES, "format {tag}, {bits} bits");
        }
    }
}

#[test]
fn wrong_size_fields_are_overruled_with_a_warning() {
    for size in [0, 1_000_000, u32::MAX] {
        let mut file = plain();
        file[4..8].copy_from_slice(&size.to_le_bytes());
        file[40..44].copy_from_slice(&size.to_le_bytes());
        assert_eq!(open(file.clone()).unwrap().info().warnings.len(), 1);
        assert_eq!(samples(file), VALUES);
    }
}

/// An RF64 file of 6 GB, silent but for its last frames, that exists only as it is read.
struct Huge {
    head: Vec<u8>,
    at: u64,
}

const HUGE_DATA: u64 = 6_000_000_000;

impl Read for Huge {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let (end, tail) = (self.head.len() as u64 + HUGE_DATA, integers(2));
        let count = buffer.len().min(end.saturating_sub(self.at) as usize);
        for byte in &mut buffer[..count] {
            let in_tail = (self.at + 8).checked_sub(end).map(|index| tail[index as usize]);
            *byte = self.head.get(self.at as usize).copied().or(in_tail).unwrap_or(0);
            self.at += 1;
        }
        Ok(count)
    }
}

impl Seek for Huge {
    fn seek(&mut self, to: std::io::SeekFrom) -> std::io::Result<u64> {
        self.at = match to {
            std::io::SeekFrom::Start(at) => at,
            _ => self.head.len() as u64 + HUGE_DATA,
        };
        Ok(self.at)
    }
}

#[test]
fn the_end_of_a_six_gigabyte_rf64_file_is_read_alone() {
    let sizes = chunk(b"ds64", &[0, HUGE_DATA, 0].map(u64::to_le_bytes).concat());
    let format = chunk(b"fmt ", &format(1, 1, 100_000, 16));
    let head = [b"RF64\xff\xff\xff\xffWAVE", &sizes[..], &format, b"data\xff\xff\xff\xff"].concat();
    let mut recording = Recording::open(Huge { head, at: 0 }).unwrap();
    assert_eq!((recording.duration_s(), recording.info().warnings.len()), (30_000.0, 0));
    assert_eq!(recording.read(1, 29_999.999_96..40_000.0).unwrap().samples, VALUES);
}

#[test]
fn one_channel_of_many_is_picked() {
    let data: Vec<u8> = (0..80i16).flat_map(|index| (index * 256).to_le_bytes()).collect();
    let file = wave(&[chunk(b"fmt ", &format(1, 40, 8_000, 16)), chunk(b"data", &data)]);
    let mut recording = open(file).unwrap();
    assert_eq!(recording.read(33, 0.0..1.0).unwrap().samples, [32.0 / 128.0, 72.0 / 128.0]);
    assert!(matches!(recording.read(41, 0.0..1.0), Err(Error::Channel { present: 40, .. })));
    assert!(matches!(recording.read(1, 5.0..6.0), Err(Error::EmptyWindow { .. })));
}

#[test]
fn what_is_not_a_recording_is_named() {
    assert!(matches!(open(Vec::new()), Err(Error::NotAudio)));
    assert!(matches!(open(b"time,click\n0.5,1\n".repeat(99)), Err(Error::NotAudio)));
    assert!(matches!(open(plain()[..44].to_vec()), Err(Error::NoSamples)));
    let slow = wave(&[chunk(b"fmt ", &format(1, 1, 0, 16)), chunk(b"data", &integers(2))]);
    assert!(matches!(open(slow), Err(Error::Rate(0))));
}

/// Each file holds 0.6 s at 16 kHz, with bursts at 0.1 and 0.5 s on the first channel and one at
/// 0.3 s on the second.
#[test]
fn compressed_files_keep_their_times_in_any_window() {
    for extension in ["flac", "aiff", "mp3", "ogg"] {
        let folder = "../../tests/fixtures/audio";
        let mut recording =
            open(std::fs::read(format!("{folder}/bursts.{extension}")).unwrap()).unwrap();
        assert_eq!((recording.info().channels, recording.info().rate), (2, 16_000));
        assert!((recording.duration_s() - 0.6).abs() < 0.01, "{extension}");
        for (channel, start_s, burst_s) in
            [(1, 0.0, 0.1), (2, 0.2, 0.3), (1, 0.4, 0.5), (1, 0.05, 0.1)]
        {
            let sound = recording.read(channel, start_s..start_s + 0.2).unwrap();
            let found_s = start_s + crate::dsp::argmax(&sound.samples) as f64 / 16_000.0;
            assert!((found_s - burst_s).abs() < 0.001, "{extension}: {found_s} for {burst_s}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_damaged_header_gives_finite_samples_or_an_error(at in 0..52usize, byte: u8, cut in 0..53usize) {
        let mut file = plain();
        file[at] = byte;
        for file in [file[..cut].to_vec(), file] {
            if let Ok(sound) = open(file).and_then(|mut recording| recording.read_all()) {
                prop_assert!(sound.samples.iter().all(|sample| sample.is_finite()));
            }
        }
    }
}
