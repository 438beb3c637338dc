// Choosing the published files, and how they are to be held.

import { button, dropZone, field, select, table, toggle } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { sizeInWords } from "./words.js";

/** @import { WhamChoice } from "../pkg/dist/types/wham.js" */

/** Each file's stem, what it holds, and its bytes on Zenodo. */
const PUBLISHED = /** @type {const} */ ([
  ["codec", "Sound to tokens, and back", 600_996_465],
  ["coarse", "Writes the first 4 rows of tokens", 1_343_719_071],
  ["c2f", "Writes the other 10", 1_111_128_367],
]);

const EXTRAS = {
  coarse_lora: "A lora.pth for coarse.pth",
  c2f_lora: "A lora.pth for c2f.pth",
  adapter: "Adapters from spyhop train lora",
};

/** The files and options in hand, which outlast a visit to another tab. */
const held = {
  /** @type {Record<string, File | undefined>} */
  files: {},
  precision: "compact",
  strength: "1",
  store: true,
};

/** @param {(choice: WhamChoice, store: boolean) => unknown} load */
export function filesPanel(load) {
  const list = h("div");
  const ignored = h("p", { class: "callout warn", role: "status", hidden: true });
  const extras = h("div", { class: "stack" });
  const precision = select(
    { compact: "Compact (8-bit), 1.2 GB", f32: "Exact (32-bit), 3.0 GB" },
    held.precision,
    { onchange: () => (held.precision = precision.value) },
  );
  const strength = h("input", {
    type: "number",
    min: 0,
    max: 2,
    step: "any",
    value: held.strength,
  });
  strength.oninput = () => (held.strength = strength.value);
  const store = h("input", { type: "checkbox", checked: held.store });
  store.onchange = () => (held.store = store.checked);
  const start = button("Load the model", () => load(choice(), held.store), { class: "primary" });

  /** @param {File[]} files */
  function take(files) {
    const strays = [];
    for (const file of files) {
      const name = file.name.toLowerCase();
      const slot = PUBLISHED.find(([stem]) => name.includes(stem));
      if (slot && name.endsWith(".pth") && !name.includes("lora")) held.files[slot[0]] = file;
      else strays.push(file.name);
    }
    ignored.hidden = strays.length === 0;
    fill(ignored, `Left aside, as none of the three: ${strays.join(", ")}.`);
    draw();
  }

  /** @param {[string, string]} extra */
  function extraField([key, label]) {
    /** @param {File} [file] */
    const set = (file) => {
      held.files[key] = file;
      draw();
    };
    const file = held.files[key];
    if (file) {
      const remove = button("Remove", () => set(), { class: "small" });
      return h("p", {}, `${label}: ${file.name} `, remove);
    }
    return dropZone(label, ([dropped]) => set(dropped));
  }

  function draw() {
    const rows = PUBLISHED.map(([stem, role, bytes]) => {
      const file = held.files[stem];
      const state = file
        ? h(
            "span",
            { class: "wham-chosen" },
            file.name === `${stem}.pth` ? "Chosen" : file.name,
            `, ${sizeInWords(file.size)}`,
          )
        : h("span", { class: "note" }, "Not yet");
      return [[h("code", {}, `${stem}.pth`), ` ${sizeInWords(bytes)}`], role, state];
    });
    fill(list, table("The three files", ["File", "What it does", "Yours"], rows));
    fill(extras, Object.entries(EXTRAS).map(extraField));
    start.disabled = !PUBLISHED.every(([stem]) => held.files[stem]);
  }

  /** @returns {WhamChoice} */
  function choice() {
    return {
      files: PUBLISHED.flatMap(([stem]) => held.files[stem] ?? []),
      precision: held.precision === "f32" ? "f32" : "compact",
      lora_strength: strength.value === "" ? 1 : strength.valueAsNumber,
      ...Object.fromEntries(Object.keys(EXTRAS).map((key) => [key, held.files[key]])),
    };
  }

  draw();
  return [
    dropZone("Drop codec.pth, coarse.pth and c2f.pth here, or choose them", take, {
      multiple: true,
    }),
    ignored,
    list,
    h(
      "details",
      { open: held.strength !== "1" || Object.keys(EXTRAS).some((key) => held.files[key]) },
      h("summary", {}, "LoRA and fine-tuning"),
      h(
        "div",
        { class: "stack" },
        h(
          "p",
          { class: "note" },
          "WhAM’s own code probably counts its fine-tuning twice. A strength of 1 does as it does, and 0 probably gives the model as it was trained.",
        ),
        h("div", { class: "row" }, field("LoRA strength", strength)),
        extras,
      ),
    ),
    h(
      "div",
      { class: "row" },
      field("Memory", precision),
      toggle("Keep a converted copy in this browser", store),
      start,
    ),
  ];
}
