// Recording from the microphone, unfiltered and at the device's own rate.

/** A recording ends by itself after this many seconds. */
export const LONGEST_S = 60;

/**
 * Records until `stop` is aborted.
 * @param {AbortSignal} stop
 * @param {(seconds: number) => void} onTime
 * @returns {Promise<File>}
 */
export async function record(stop, onTime) {
  if (!navigator.mediaDevices) throw new Error("this browser offers no microphone to this page");
  // Voice filters take clicks for noise.
  const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio }).catch((error) => {
    throw new Error(
      error.name === "NotAllowedError"
        ? "the microphone is not allowed: permit it in the address bar, or drop a file"
        : "no microphone could be opened: drop a file instead",
    );
  });
  const context = new AudioContext();
  /** @type {Float32Array<ArrayBuffer>[]} */
  const blocks = [];
  let frames = 0;
  try {
    await context.audioWorklet.addModule(import.meta.resolve("./microphone-worklet.js"));
    const tap = new AudioWorkletNode(context, "tap");
    context.createMediaStreamSource(stream).connect(tap).connect(context.destination);
    await new Promise((resolve) => {
      if (stop.aborted) resolve(undefined);
      stop.addEventListener("abort", resolve);
      tap.port.onmessage = ({ data }) => {
        blocks.push(data);
        frames += data.length;
        onTime(frames / context.sampleRate);
        if (frames >= LONGEST_S * context.sampleRate) resolve(undefined);
      };
    });
    tap.port.onmessage = null;
  } finally {
    for (const track of stream.getTracks()) track.stop();
    context.close();
  }
  return new File([floatWavHeader(frames, context.sampleRate), ...blocks], "microphone.wav");
}

/**
 * @param {number} frames
 * @param {number} rate
 */
function floatWavHeader(frames, rate) {
  // The format's words: float and one channel, the rate, bytes a second, 4 bytes and 32 bits.
  const format = Uint32Array.of(16, 0x1_0003, rate, 4 * rate, 0x20_0004);
  const [whole, data] = [36 + 4 * frames, 4 * frames].map((size) => Uint32Array.of(size));
  return new Blob(["RIFF", whole, "WAVEfmt ", format, "data", data]);
}
