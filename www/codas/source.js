// Choosing a recording: a file, an example or the microphone. The room's pages share the choice.

import { button, dropZone, field, select } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { sentence } from "../ui/format.js";
import { fetchExample, listExamples } from "./examples.js";
import { LONGEST_S, record } from "./microphone.js";

/** @import { Excerpt, RecordingInfo } from "../pkg/dist/types/codas.js" */

/**
 * The recordings in hand, and the part of them that was last looked at.
 * @type {{ files: File[], example?: string, excerpt: Excerpt }}
 */
export const chosen = { files: [], excerpt: {} };

/**
 * @param {() => unknown} onChoice Called whenever `chosen` holds new recordings.
 * @param {object} options
 * @param {AbortSignal} options.signal
 * @param {boolean} [options.multiple]
 * @param {string | null} [options.example] One to open at once, if the site has it.
 */
export function sourcePicker(onChoice, { signal, multiple = false, example }) {
  const fault = h("p", { class: "callout bad", role: "alert", hidden: true });
  /** @type {(get: () => Promise<File[]> | File[], example?: string) => Promise<void>} */
  const take = async (get, example) => {
    fault.hidden = true;
    try {
      const files = await get();
      if (signal.aborted) return;
      Object.assign(chosen, { files, example, excerpt: {} });
      if (!example) menu.value = "";
      onChoice();
    } catch (error) {
      fault.textContent = sentence(/** @type {Error} */ (error).message);
      fault.hidden = false;
    }
  };
  /** @param {string} name */
  const takeExample = (name) => name && take(async () => [await fetchExample(name)], name);

  /** @type {AbortController | undefined} */
  let recording;
  const microphone = button("Record", async () => {
    if (recording) return recording.abort();
    const stop = AbortSignal.any([signal, (recording = new AbortController()).signal]);
    /** @param {number} seconds */
    const show = (seconds) =>
      (microphone.textContent = `Stop (${Math.floor(seconds)} of ${LONGEST_S} s)`);
    await take(async () => [await record(stop, show)]);
    recording = undefined;
    microphone.textContent = "Record";
  });

  let menu = select({});
  const examples = h("div");
  const credit = h("p", { class: "note" });
  listExamples().then((index) => {
    if (index.clips.length === 0)
      return fill(credit, "This site has no example recordings, so bring one of your own.");
    const labels = index.clips.map(({ file, type, recorder }) => [
      file,
      `${type}, from a ${recorder} (${file.split(".")[0]})`,
    ]);
    const wanted = labels.find(([file]) => file === example)?.[0];
    menu = select({ "": "Choose…", ...Object.fromEntries(labels) }, wanted ?? chosen.example, {
      onchange: () => takeExample(menu.value),
    });
    fill(examples, field("A real coda that the model never heard", menu));
    fill(credit, `Examples: ${index.credit}`);
    if (wanted && wanted !== chosen.example) takeExample(wanted);
  });

  const label = `Drop ${multiple ? "recordings" : "a recording"} here, or choose: WAV, FLAC, AIFF, MP3 or Ogg, of any length`;
  return h(
    "div",
    { class: "stack" },
    dropZone(label, (files) => take(() => (multiple ? files : files.slice(0, 1))), { multiple }),
    h("div", { class: "row" }, examples, microphone),
    fault,
    credit,
  );
}

/**
 * A recording's format, and what of it goes unused.
 * @param {string} name
 * @param {RecordingInfo} info
 */
export function describe(name, { format, rate, channels, duration_s, warnings }) {
  const band =
    rate > 44_100 ? ` The band from 22 to ${Math.round(rate / 2000)} kHz is not used.` : "";
  const width = channels === 1 ? "1 channel" : `${channels} channels`;
  return `${name}: ${format}, ${rate / 1000} kHz, ${width}, ${duration_s.toFixed(2)}\u00a0s.${band} ${warnings.join(" ")}`;
}

/**
 * Fields for the channel, the window and denoising.
 * @param {() => unknown} onchange
 */
export function excerptFields(onchange) {
  const number = (/** @type {number} */ min, /** @type {string} */ step) =>
    h("input", { type: "number", min, step, onchange });
  const [channel, start, length] = [number(1, "1"), number(0, "any"), number(0, "any")];
  const denoise = h("input", { type: "checkbox", onchange });
  /** @param {HTMLInputElement} input */
  const value = (input) => (input.value === "" ? undefined : input.valueAsNumber);
  /** @param {number | undefined} seconds */
  const text = (seconds) => (seconds === undefined ? "" : String(Number(seconds.toFixed(4))));
  return {
    elements: [
      field("Channel", channel),
      field("From (s)", start),
      field("Length (s)", length),
      h("label", { class: "toggle" }, denoise, "Subtract steady noise"),
    ],
    /** @returns {Excerpt} */
    read: () => ({
      channel: Math.max(1, Math.round(value(channel) ?? 1)),
      start_s: value(start),
      duration_s: value(length),
      denoise: denoise.checked,
    }),
    /** @param {Excerpt} excerpt */
    write(excerpt) {
      channel.value = String(excerpt.channel ?? 1);
      [start.value, length.value] = [text(excerpt.start_s ?? 0), text(excerpt.duration_s)];
      denoise.checked = excerpt.denoise ?? false;
    },
  };
}
