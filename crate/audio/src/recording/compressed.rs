//! FLAC, AIFF, MP3, Ogg Vorbis and companded WAV, through symphonia.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error as Fault;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, SeekMode, SeekTo, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream};
use symphonia::core::packet::Packet;
use symphonia::core::units::Timestamp;

use super::{Frames, Header};
use crate::Error;

/// Frames decoded ahead of a window: a lossy packet depends on those before it.
const RUN_UP: u64 = 8192;

struct Source<S> {
    bytes: S,
    length: u64,
}

impl<S: Read> Read for Source<S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(buffer)
    }
}

impl<S: Seek> Seek for Source<S> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(to)
    }
}

impl<S: Read + Seek + Send + Sync> MediaSource for Source<S> {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.length)
    }
}

/// A track, and the packet of it that was decoded last.
pub struct Stream {
    reader: Box<dyn FormatReader>,
    decoder: Box<dyn AudioDecoder>,
    track: u32,
    /// [channels, frames], from frame `held_from` on. `None` when only a seek tells where we are.
    held: Vec<Vec<f32>>,
    held_from: Option<u64>,
}

/// Finds the format and reads its header.
pub fn open(
    mut bytes: impl Read + Seek + Send + Sync + 'static,
) -> Result<(Header, Stream), Error> {
    let length = bytes.seek(SeekFrom::End(0))?;
    bytes.rewind()?;
    let source = MediaSourceStream::new(Box::new(Source { bytes, length }), Default::default());
    let reader = symphonia::default::get_probe()
        .probe(&Hint::new(), source, Default::default(), Default::default())
        .map_err(|fault| match fault {
            Fault::DecodeError(_) => undecodable(fault),
            _ => Error::NotAudio,
        })?;
    let track = reader.default_track(TrackType::Audio).ok_or(Error::NotAudio)?.clone();
    let parameters =
        track.codec_params.as_ref().and_then(|all| all.audio()).ok_or(Error::NotAudio)?;
    let decoder = symphonia::default::get_codecs()
        .make_audio_decoder(parameters, &Default::default())
        .map_err(undecodable)?;
    let format = reader.format_info().short_name.to_uppercase();
    let mut stream =
        Stream { reader, decoder, track: track.id, held: Vec::new(), held_from: Some(0) };
    let header = Header {
        format,
        rate: parameters.sample_rate.ok_or(Error::NotAudio)?,
        channels: parameters.channels.as_ref().ok_or(Error::NotAudio)?.count() as u32,
        frames: track.num_frames.map_or_else(|| stream.count_frames(), Ok)?,
        comment: None,
        warnings: Vec::new(),
    };
    Ok((header, stream))
}

fn undecodable(fault: Fault) -> Error {
    Error::Undecodable(fault.to_string())
}

impl Stream {
    /// The track's next packet. A file that was cut short just ends.
    fn next_packet(&mut self) -> Result<Option<Packet>, Error> {
        loop {
            match self.reader.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track => {}
                Err(Fault::IoError(fault)) if fault.kind() == io::ErrorKind::UnexpectedEof => {
                    return Ok(None);
                }
                other => return other.map_err(undecodable),
            }
        }
    }

    /// The length of a stream whose header does not state it.
    fn count_frames(&mut self) -> Result<u64, Error> {
        let mut frames = 0;
        while let Some(packet) = self.next_packet()? {
            frames += packet.dur.get();
        }
        self.held_from = None;
        Ok(frames)
    }

    /// Decodes the next packet into `held` and gives its first frame, or `None` at the end.
    fn advance(&mut self) -> Result<Option<u64>, Error> {
        while let Some(packet) = self.next_packet()? {
            match self.decoder.decode(&packet) {
                Ok(decoded) => decoded.copy_to_vecs_planar(&mut self.held),
                // A damaged packet becomes silence, so that later times stay right.
                Err(Fault::DecodeError(_) | Fault::IoError(_)) => continue,
                Err(fault) => return Err(undecodable(fault)),
            }
            self.held_from = Some(packet.pts.saturating_add(packet.trim_start).get().max(0) as u64);
            return Ok(self.held_from);
        }
        Ok(None)
    }
}

impl Frames for Stream {
    fn read(&mut self, channel: usize, frames: Range<u64>) -> Result<Vec<f32>, Error> {
        let near = |from: &u64| (*from..from + 16 * RUN_UP).contains(&frames.start);
        let mut from = self.held_from.filter(near);
        if from.is_none() {
            let ts = Timestamp::new(frames.start.saturating_sub(RUN_UP) as i64);
            let to = SeekTo::Timestamp { ts, track_id: self.track };
            self.held_from = None;
            self.reader.seek(SeekMode::Accurate, to).map_err(undecodable)?;
            self.decoder.reset();
            from = self.advance()?;
        }
        let wanted = (frames.end - frames.start) as usize;
        let mut samples = Vec::new();
        while let Some(first) = from {
            let gap_end = first.clamp(frames.start, frames.end) - frames.start;
            samples.resize(samples.len().max(gap_end as usize), 0.0);
            let skipped = (frames.start + samples.len() as u64).saturating_sub(first) as usize;
            let held = self.held.get(channel).into_iter().flatten();
            samples.extend(held.skip(skipped).take(wanted - samples.len()));
            if samples.len() == wanted {
                break;
            }
            from = self.advance()?;
        }
        Ok(samples)
    }
}
