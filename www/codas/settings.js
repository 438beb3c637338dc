// Every control of a generation, under the names of WhAM's own app. An empty one keeps the preset's.

import { button, field } from "../ui/controls.js";
import { h } from "../ui/dom.js";

/** @import { Settings } from "../pkg/dist/types/codas.js" */

const MEANINGS = {
  n_conditioning_codebooks: "Rows kept whole",
  n_mask_codebooks: "First row always rewritten",
  periodic_p: "Keep every nth position",
  periodic_w: "Positions kept each time",
  roll: "Shift of those positions",
  onset_mask_width: "Keep only this near an onset",
  reference_onsets: "WhAM's late onsets (true or false)",
  rand_mask_intensity: "Share masked at random",
  prefix_s: "Seconds kept at the start",
  suffix_s: "Seconds kept at the end",
  dropout: "Share of the kept rewritten",
  num_steps: "Steps",
  sampletemp: "Sampling temperature",
  masktemp: "Noise in the order",
  top_p: "Nucleus (0 is off)",
  sample_cutoff: "Share of steps that sample",
};

/** @param {URLSearchParams} params */
export function settingsPanel(params) {
  const inputs = Object.keys(MEANINGS).map((name) =>
    h("input", { name, size: 8, value: params.get(name) }),
  );
  const fields = Object.entries(MEANINGS).map(([name, meaning], index) => {
    const labelled = field(meaning, inputs[index]);
    labelled.firstElementChild?.append(" ", h("code", {}, name));
    return labelled;
  });
  const clear = () => inputs.forEach((input) => (input.value = ""));
  return {
    element: h(
      "details",
      { open: inputs.some((input) => input.value) },
      h("summary", {}, "Every control"),
      h("div", { class: "settings" }, fields),
      button("Back to the preset", clear, { class: "small" }),
    ),
    /** The changes that the visitor has made. */
    read: () =>
      Object.fromEntries(
        inputs.filter(({ value }) => value.trim()).map(({ name, value }) => [name, value]),
      ),
    /**
     * Shows the values in use behind the empty fields.
     * @param {Settings} settings
     */
    hint(settings) {
      for (const input of inputs)
        input.placeholder = String(settings[/** @type {keyof Settings} */ (input.name)] ?? "drawn");
    },
  };
}
