//! Writes 32-bit float WAV files, with text that audio editors show as the file's tags.

use crate::Sound;

/// The bytes of a mono float WAV. `tags` are RIFF INFO entries, such as `ICMT` for a comment.
pub fn write(sound: &Sound, tags: &[(&[u8; 4], &str)]) -> Vec<u8> {
    // IEEE float, one channel, the rate, bytes a second, bytes a frame, bits, no extension.
    let rates = [sound.rate, 4 * sound.rate].map(u32::to_le_bytes).concat();
    let format = [&[3, 0, 1, 0], &rates[..], &[4, 0, 32, 0, 0, 0]].concat();
    let mut body = b"WAVE".to_vec();
    body.extend(chunk(b"fmt ", &format));
    body.extend(chunk(b"fact", &(sound.samples.len() as u32).to_le_bytes()));
    if !tags.is_empty() {
        let entries =
            tags.iter().flat_map(|(id, text)| chunk(id, &[text.as_bytes(), &[0]].concat()));
        body.extend(chunk(b"LIST", &b"INFO".iter().copied().chain(entries).collect::<Vec<u8>>()));
    }
    let data: Vec<u8> = sound.samples.iter().flat_map(|sample| sample.to_le_bytes()).collect();
    body.extend(chunk(b"data", &data));
    chunk(b"RIFF", &body)
}

/// A RIFF chunk, padded to an even length.
pub(crate) fn chunk(id: &[u8; 4], body: &[u8]) -> Vec<u8> {
    let size = u32::try_from(body.len()).expect("our sounds are far shorter than 4 GB");
    [&id[..], &size.to_le_bytes(), body, &[0][..body.len() % 2]].concat()
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;
    use crate::Recording;

    #[test]
    fn another_reader_gets_the_samples_and_ours_the_comment() {
        let sound = Sound { samples: vec![0.0, 0.25, -1.0], rate: 44_100 };
        let bytes = write(&sound, &[(b"INAM", "Synthetic"), (b"ICMT", "{\"seed\":7}")]);
        let mut reader = hound::WavReader::new(Cursor::new(&bytes)).unwrap();
        assert_eq!(reader.samples().collect::<Result<Vec<f32>, _>>().unwrap(), sound.samples);
        assert_eq!(Recording::open(Cursor::new(bytes)).unwrap().comment(), Some("{\"seed\":7}"));
    }
}
