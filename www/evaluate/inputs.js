// The room's controls: numbers that live in the address, sets of clips, and the coda model.

import { fetchExample, listExamples } from "../codas/examples.js";
import { button, dropZone, field, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import "./style.js";

/** @typedef {[label: string, usual: number]} Setting One whose usual value is whole takes whole numbers. */

/** @satisfies {Record<string, Setting>} */
export const TOLERANCES = {
  epsilon: ["Tolerance, ε", 0.1],
  alpha: ["Error, α", 0.05],
  seed: ["Seed", 1],
};

/** @satisfies {Record<string, Setting>} */
export const BUDGET = {
  samples: ["Samples, n", 1000],
  auxiliary_samples: ["Auxiliary samples", 512],
  queries: ["Queries a trial, r", 4],
  trials: ["Trials, t", 1000],
  ...TOLERANCES,
};

/**
 * Labelled number fields.
 * @template {string} Key
 * @param {Record<Key, Setting>} settings
 * @param {URLSearchParams} [params] Their first values.
 */
export function numbers(settings, params) {
  const entries = /** @type {[Key, Setting][]} */ (Object.entries(settings)).map(
    ([key, [label, usual]]) => {
      const step = Number.isInteger(usual) ? 1 : "any";
      const value = params?.get(key) ?? usual;
      const input = h("input", { type: "number", min: 0, step, required: true, value });
      return { key, label, usual, step, input };
    },
  );
  return {
    fields: entries.map(({ label, input }) => field(label, input)),
    /** The values. It throws at one that is not a number of the right kind. */
    read() {
      const values = entries.map(({ key, label, step, input }) => {
        if (input.validity.valid) return [key, input.valueAsNumber];
        throw new Error(`${label} must be a ${step === 1 ? "whole " : ""}number, 0 or more`);
      });
      return /** @type {Record<Key, number>} */ (Object.fromEntries(values));
    },
    /** Those that are not the usual ones, for the address. */
    state() {
      const changed = entries.filter(({ usual, input }) => input.valueAsNumber !== usual);
      return Object.fromEntries(changed.map(({ key, input }) => [key, input.value]));
    },
  };
}

/**
 * Controls that most visitors can leave alone.
 * @param {string} title
 * @param {...import("../ui/dom.js").Child} children
 */
export function folded(title, ...children) {
  return h("details", {}, h("summary", {}, title), h("div", { class: "row" }, ...children));
}

/**
 * A set of files, dropped, or chosen as a folder. Those of a folder are named by their paths in it.
 * @param {string} label
 * @param {{ examples?: boolean, accept?: RegExp }} [options] With `examples`, the site's own codas
 *   stand in until others are chosen. `accept` filters a folder.
 */
export function filePicker(
  label,
  { examples = false, accept = /\.(wav|flac|aiff?|mp3|ogg|npy)$/i } = {},
) {
  /** @type {File[]} */
  let chosen = [];
  let none = "Nothing chosen";
  const status = h("span", { class: "note breakable", role: "status" });
  const clear = button("Clear", () => take([]), { class: "small" });
  /** @param {File[]} files */
  function take(files) {
    chosen = files.toSorted((a, b) => (a.name < b.name ? -1 : 1));
    clear.hidden = files.length === 0;
    status.textContent = [none, files[0]?.name][files.length] ?? `${files.length} files`;
  }
  const folder = h("input", { type: "file", webkitdirectory: true, class: "visually-hidden" });
  folder.addEventListener("change", () => {
    const files = [...(folder.files ?? [])].filter(
      ({ name }) => accept.test(name) && name[0] !== ".",
    );
    take(files.map((file) => new File([file], file.webkitRelativePath.replace(/^[^/]*\//, ""))));
    folder.value = "";
  });
  take([]);
  if (examples) {
    listExamples().then(({ clips, credit }) => {
      if (clips.length > 0) none = `Until then, ${clips.length} example codas. ${credit}`;
      take(chosen);
    });
  }
  const row = h(
    "div",
    { class: "row" },
    h("label", { class: "button" }, "Choose a folder", folder),
    clear,
    status,
  );
  return {
    element: h(
      "div",
      { class: "stack picker", role: "group", "aria-label": label },
      dropZone(label, take, { multiple: true }),
      row,
    ),
    /** @returns {Promise<File[]>} */
    async files() {
      if (chosen.length > 0 || !examples) return chosen;
      const files = await Promise.all(
        (await listExamples()).clips.map(({ file }) => fetchExample(file)),
      );
      if (files.length === 0)
        throw new Error("this site was built without example codas: drop some of your own");
      return files;
    },
  };
}

/** The coda model's files; with none, the shipped one. */
export function codaModelPicker() {
  const { element, files } = filePicker(
    "Drop the published WhAM's files, or a WhAM-mini of your own",
    {
      accept: /\.(pth|safetensors)$/i,
    },
  );
  const summary = h("summary", {}, "The model is our WhAM-mini, not the published WhAM. Change it");
  return { element: h("details", {}, summary, element), files };
}

/** @typedef {NonNullable<import("../pkg/dist/types/evaluate.js").EmbedRequest["embedding"]>} Embedding */

/**
 * The choice of embedding.
 * @param {Embedding} usual
 */
export function embeddingPicker(usual) {
  const labels = {
    acoustic: "Fixed acoustic features",
    rhythm: "Fixed rhythm features",
    codec: "The model's codec",
    layer: "A layer of the model",
  };
  const layer = h("input", { type: "number", min: 0, placeholder: "middle" });
  const layerField = field("Layer, from 0", layer);
  const showLayer = () => (layerField.hidden = menu.value !== "layer");
  const menu = select(labels, usual, { onchange: showLayer });
  showLayer();
  return {
    fields: [field("Embedding of audio", menu), layerField],
    read: () =>
      /** @type {Embedding} */ (
        menu.value === "layer" && layer.value ? `layer-${layer.value}` : menu.value
      ),
  };
}
