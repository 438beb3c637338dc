// A sound to see and hear: its waveform over its spectrogram, with a play button.

import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";

/** @import { Picture } from "../pkg/dist/types/codas.js" */
/** @import { Child } from "../ui/dom.js" */

/** From the deep, through teal and the sun, to white. */
const SHADES = [
  [12, 36, 56],
  [13, 62, 86],
  [14, 128, 134],
  [243, 201, 105],
  [255, 252, 240],
];
const WAVE_HEIGHT = 128;

/** One sound plays at a time. */
const player = new Audio();
/** @type {(() => void) | undefined} */
let onStop;

function stopPlaying() {
  player.pause();
  if (player.src) URL.revokeObjectURL(player.src);
  onStop?.();
  onStop = undefined;
}
player.addEventListener("ended", stopPlaying);
addEventListener("hashchange", stopPlaying);

/**
 * A button that plays a WAV.
 * @param {string} name What it plays, for screen readers.
 * @param {Uint8Array<ArrayBuffer>} wav
 * @param {(seconds: number | null) => void} [follow] Told the time, and null at the end.
 */
export function playButton(name, wav, follow = () => {}) {
  const toggle = () => {
    const wasPlaying = onStop === reset;
    stopPlaying();
    if (wasPlaying) return;
    onStop = reset;
    control.setAttribute("aria-pressed", "true");
    player.src = URL.createObjectURL(new Blob([wav], { type: "audio/wav" }));
    player.play().catch(() => onStop === reset && stopPlaying());
    const frame = () => {
      if (onStop !== reset) return;
      follow(player.currentTime);
      requestAnimationFrame(frame);
    };
    frame();
  };
  const reset = () => {
    control.setAttribute("aria-pressed", "false");
    follow(null);
  };
  const control = button("▶ Play", toggle, {
    class: "small",
    "aria-label": `Play ${name}`,
    "aria-pressed": false,
  });
  return control;
}

/**
 * @param {object} sound
 * @param {string} sound.title
 * @param {Picture} sound.picture
 * @param {Uint8Array<ArrayBuffer>} sound.wav
 * @param {number} [sound.start] The time at its left edge, in seconds.
 * @param {Child} [sound.beside] More for its caption.
 */
export function sonogram({ title, picture, wav, start = 0, beside }) {
  /** @param {number} seconds */
  const place = (seconds) => `${(100 * (seconds - start)) / picture.duration_s}%`;
  const playhead = h("div", { class: "playhead", hidden: true });
  const play = playButton(title, wav, (seconds) => {
    playhead.hidden = seconds === null;
    playhead.style.left = place(start + (seconds ?? 0));
  });
  const plot = h(
    "div",
    { class: "sonogram-plot" },
    h(
      "div",
      { role: "img", "aria-label": `${title}: waveform and spectrogram` },
      waveform(picture),
      spectrogram(picture),
    ),
    h("span", { class: "sonogram-top" }, `${Math.round(picture.top_hz / 1000)} kHz`),
    playhead,
  );
  const labels = ticks(start, picture.duration_s).map((seconds) =>
    h("span", { style: { left: place(seconds) } }, `${seconds} s`),
  );
  const element = h(
    "figure",
    { class: "sonogram" },
    h("figcaption", {}, play, h("strong", {}, title), h("span", {}, beside)),
    plot,
    h("div", { class: "sonogram-axis", "aria-hidden": true }, labels),
  );
  return { element, plot, place };
}

/**
 * Up to five round times, clear of the right edge.
 * @param {number} start
 * @param {number} length
 */
function ticks(start, length) {
  const unit = 10 ** Math.floor(Math.log10(length / 5));
  const step = unit * ([1, 2, 5].find((times) => length / (times * unit) <= 5) ?? 10);
  const times = Array.from({ length: 6 }, (_, index) => (Math.ceil(start / step) + index) * step);
  return times
    .filter((time) => time < start + 0.88 * length)
    .map((time) => Number(time.toFixed(6)));
}

/** @param {Picture} picture */
function waveform({ low, high }) {
  const canvas = h("canvas", { class: "waveform", width: low.length, height: WAVE_HEIGHT });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.fillStyle = "#eef6f6";
  const scale = (0.47 * WAVE_HEIGHT) / 127;
  high.forEach((top, column) =>
    context.fillRect(
      column - 0.5,
      WAVE_HEIGHT / 2 - scale * top - 0.5,
      2,
      scale * (top - low[column]) + 1,
    ),
  );
  return canvas;
}

/** @param {Picture} picture */
export function spectrogram({ low, spectrogram: cells }) {
  const [columns, rows] = [low.length, cells.length / low.length];
  const image = new ImageData(columns, rows);
  cells.forEach((value, cell) => {
    const at = (value / 256) * (SHADES.length - 1);
    const [from, to] = [SHADES[Math.floor(at)], SHADES[Math.floor(at) + 1]];
    const pixel = 4 * ((rows - 1 - (cell % rows)) * columns + Math.floor(cell / rows));
    for (const part of [0, 1, 2])
      image.data[pixel + part] = from[part] + (at % 1) * (to[part] - from[part]);
    image.data[pixel + 3] = 255;
  });
  const canvas = h("canvas", { class: "spectrogram", width: columns, height: rows });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}
