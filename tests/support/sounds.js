// Stand-ins for recordings.

/** The click times of a 1+1+3 coda. */
export const CODA = [0.5, 0.866, 1.219, 1.402, 1.574];

/** A 16-bit WAV with clicks of four pulses at `times`, over noise, on its last channel. */
export function clicksWav(times = CODA, { seconds = 2, rate = 48_000, channels = 1 } = {}) {
  const frames = seconds * rate;
  const samples = new Int16Array(frames * channels);
  let state = 1;
  for (let at = 0; at < samples.length; at++) {
    state = (state * 48_271) % 2_147_483_647;
    samples[at] = (state % 301) - 150;
  }
  for (const time of times) {
    for (let at = Math.round((time - 0.002) * rate); at < (time + 0.014) * rate; at++) {
      for (let pulse = 0; pulse < 4; pulse++) {
        const t = at / rate - time - 0.0032 * pulse;
        const value = Math.exp(-((t / 3e-4) ** 2)) * Math.cos(2 * Math.PI * 6000 * t);
        samples[(at + 1) * channels - 1] += 16_000 * 0.4 ** pulse * value;
      }
    }
  }
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const format = words(
    16,
    1 + (channels << 16),
    rate,
    2 * channels * rate,
    0x10_0000 + 2 * channels,
  );
  const [riff, wave, data] = ["RIFF", "WAVEfmt ", "data"].map((text) => Buffer.from(text));
  const size = samples.byteLength;
  return Buffer.concat([
    riff,
    words(36 + size),
    wave,
    format,
    data,
    words(size),
    Buffer.from(samples.buffer),
  ]);
}

/** What a WAV that Spyhop made says of itself. */
export function noteOf(wav) {
  const at = Buffer.from(wav).indexOf("ICMT") + 8;
  return JSON.parse(Buffer.from(wav).toString("utf8", at, wav.indexOf(0, at)));
}
