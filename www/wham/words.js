// The published WhAM's phases, sizes and times, as the page says them.

/** @import { WhamProgress } from "../pkg/dist/types/wham.js" */

const PHASES = {
  loading: "Reading the weights",
  warming_up: "Warming up, and timing this device",
  encoding: "Turning the prompt into tokens",
  coarse: "Writing the coarse tokens",
  fine: "Writing the fine tokens",
  decoding: "Turning tokens into sound",
};

/** @param {WhamProgress} progress */
export function phaseInWords({ phase }) {
  return PHASES[phase];
}

/** @param {number} bytes */
export function sizeInWords(bytes) {
  return bytes < 1e9 ? `${Math.ceil(bytes / 1e6)}\u00a0MB` : `${(bytes / 1e9).toFixed(2)}\u00a0GB`;
}

/** @param {number} seconds An estimate, so it is rounded roughly. */
export function timeInWords(seconds) {
  if (seconds < 1.5) return "a second";
  if (seconds < 90) return `${Math.round(seconds)} seconds`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} minutes`;
  return `${(seconds / 3600).toFixed(1)} hours`;
}

/** @param {string} backend */
export function backendInWords(backend) {
  return backend === "gpu" ? "on WebGPU" : "on the CPU";
}

/** @param {string} name Such as `rissos-dolphin`. */
export function presetInWords(name) {
  const words = name.replace(/^(risso|fraser)s/, "$1’s").replace(/(?<!long)-/g, " ");
  return words[0].toUpperCase() + words.slice(1);
}
