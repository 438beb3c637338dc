//! Uncompressed WAV as field recorders write it.
//!
//! symphonia refuses RF64, size fields that a recorder never filled in, and arrays of more than
//! 26 hydrophones, so this walks the chunks itself.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use super::{Frames, Header};
use crate::Error;

/// No header has this many chunks before its samples, and no tag list is longer than this.
const MOST_CHUNKS: usize = 4096;
const LONGEST_CHUNK: u64 = 1 << 20;

/// Where the samples lie and how each is stored.
pub struct Layout {
    start: u64,
    frame_bytes: usize,
    sample_bytes: usize,
    float: bool,
}

/// A WAV file's samples.
pub struct Pcm<S> {
    pub source: S,
    pub layout: Layout,
}

/// Reads the header, or gives `None` for anything but integer or float WAV.
pub fn parse(source: &mut (impl Read + Seek)) -> Result<Option<(Header, Layout)>, Error> {
    let length = source.seek(SeekFrom::End(0))?;
    let magic = bytes_at(source, 0, 12)?;
    let is_wave = magic.len() == 12 && &magic[8..] == b"WAVE";
    if !is_wave || !matches!(&magic[..4], b"RIFF" | b"RF64" | b"BW64") {
        return Ok(None);
    }
    let (mut format, mut data, mut long_size, mut comment) = (None, None, None, None);
    let mut warnings = Vec::new();
    let mut at = 12;
    for _ in 0..MOST_CHUNKS {
        let head = bytes_at(source, at, 8)?;
        let Some(mut size) = number(&head, 4..8) else { break };
        at += 8;
        match &head[..4] {
            b"fmt " => format = Some(bytes_at(source, at, size.min(40))?),
            b"ds64" => long_size = number(&bytes_at(source, at, 16)?, 8..16),
            b"LIST" if size < LONGEST_CHUNK => {
                comment = comment.or(info_comment(&bytes_at(source, at, size)?));
            }
            b"data" if data.is_none() => {
                size = long_size.filter(|_| size == u64::from(u32::MAX)).unwrap_or(size);
                if !ends_at_a_chunk(source, at, size, length)? {
                    size = length - at;
                    warnings.push("The header's length is wrong; the file's own is used.".into());
                }
                data = Some((at, size));
            }
            _ => {}
        }
        at += size + size % 2;
    }

    let broken = |what: &str| Error::Undecodable(format!("the WAV header {what}"));
    let format = format.filter(|bytes| bytes.len() >= 16).ok_or_else(|| broken("has no format"))?;
    let field = |range| number(&format, range).unwrap_or(0);
    // An extensible header names the true format at the start of its GUID.
    let tag = if field(0..2) == 0xFFFE { field(24..26) } else { field(0..2) };
    let (channels, sample_bytes) = (field(2..4), field(14..16).div_ceil(8));
    match (tag, sample_bytes) {
        _ if channels == 0 => return Err(broken("has no channels")),
        (1, 1..=4) | (3, 4 | 8) => {}
        (1 | 3, _) => return Err(broken(&format!("has samples of {} bits", field(14..16)))),
        _ => return Ok(None),
    }
    // 24 bits may be stored in 4 bytes, at their top.
    let padded = tag == 1 && field(12..14) == 4 * channels;
    let sample_bytes = if padded { 4 } else { sample_bytes };
    let (start, size) = data.ok_or(Error::NoSamples)?;
    let header = Header {
        format: if &magic[..4] == b"RIFF" { "WAV" } else { "RF64" }.into(),
        rate: field(4..8) as u32,
        channels: channels as u32,
        frames: size / (channels * sample_bytes),
        comment,
        warnings,
    };
    let (frame_bytes, sample_bytes) = ((channels * sample_bytes) as usize, sample_bytes as usize);
    Ok(Some((header, Layout { start, frame_bytes, sample_bytes, float: tag == 3 })))
}

/// Whether `size` bytes from `start` end with the file, or where another chunk or a tag begins.
fn ends_at_a_chunk(
    source: &mut (impl Read + Seek),
    start: u64,
    size: u64,
    length: u64,
) -> Result<bool, Error> {
    if size > length - start {
        return Ok(false);
    }
    let end = start + size + size % 2;
    let next = bytes_at(source, end, 8)?;
    let Some(next_size) = number(&next, 4..8) else { return Ok(true) };
    let named = next[..4].iter().all(|byte| byte.is_ascii_alphanumeric() || b" _".contains(byte));
    Ok((named && end + next_size <= length) || matches!(&next[..3], b"ID3" | b"TAG"))
}

/// The `ICMT` entry of a `LIST` chunk.
fn info_comment(list: &[u8]) -> Option<String> {
    let mut rest = list.strip_prefix(b"INFO")?;
    loop {
        let size = number(rest, 4..8)? as usize;
        let text = rest[8..].get(..size)?;
        if rest.starts_with(b"ICMT") {
            return Some(String::from_utf8_lossy(text).trim_end_matches('\0').into());
        }
        rest = rest.get(8 + size + size % 2..)?;
    }
}

/// Up to `count` bytes from `start` on.
fn bytes_at(source: &mut (impl Read + Seek), start: u64, count: u64) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::with_capacity(count as usize);
    source.seek(SeekFrom::Start(start))?;
    source.take(count).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The little-endian number at `range`, if the bytes reach that far.
fn number(bytes: &[u8], range: Range<usize>) -> Option<u64> {
    Some(bytes.get(range)?.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}

impl Layout {
    fn sample(&self, bytes: &[u8]) -> f32 {
        let bits = number(bytes, 0..self.sample_bytes).expect("a whole frame");
        match (self.float, self.sample_bytes) {
            (true, 4) => f32::from_bits(bits as u32),
            (true, _) => f64::from_bits(bits) as f32,
            (false, 1) => (bits as f32 - 128.0) / 128.0,
            (false, bytes) => (bits << (32 - 8 * bytes)) as i32 as f32 / 2f32.powi(31),
        }
    }
}

impl<S: Read + Seek> Frames for Pcm<S> {
    fn read(&mut self, channel: usize, frames: Range<u64>) -> Result<Vec<f32>, Error> {
        let Self { source, layout } = self;
        let frame_bytes = layout.frame_bytes as u64;
        let block = (LONGEST_CHUNK / frame_bytes).max(1);
        let mut samples = Vec::with_capacity((frames.end - frames.start) as usize);
        for first in frames.clone().step_by(block as usize) {
            let count = block.min(frames.end - first);
            let bytes = bytes_at(source, layout.start + first * frame_bytes, count * frame_bytes)?;
            let frames = bytes.chunks_exact(layout.frame_bytes);
            samples
                .extend(frames.map(|frame| layout.sample(&frame[channel * layout.sample_bytes..])));
        }
        Ok(samples)
    }
}
