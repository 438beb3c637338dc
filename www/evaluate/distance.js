// The Fréchet audio distance between two sets, the thesis's two experiments with it, and embeddings.

import { button, field, heading, select } from "../ui/controls.js";
import { fill, h, save } from "../ui/dom.js";
import { whole } from "../ui/format.js";
import { Task } from "../ui/task.js";
import { codaModelPicker, embeddingPicker, filePicker, numbers } from "./inputs.js";
import { results, skippedNote, stages } from "./results.js";

/** @import { FadRow } from "../pkg/dist/types/evaluate.js" */

const EXPERIMENTS = {
  fad: [
    "Compare two sets",
    "Give audio on both sides, or .npy embeddings made elsewhere, such as CLAP's or BirdNET's. One .npy file is read as a clip in each row.",
  ],
  translate: [
    "Before and after translation",
    "The model translates each clip of the other set. Each subfolder is a source of its own. The ablations are the codec alone, and the model before its fine-tuning; without that, an untrained WhAM-mini.",
  ],
  choose: [
    "Choose an embedding",
    "The reference is compared with its denoised self, and with the noise that was taken out. A good embedding puts the noise much further away.",
  ],
  embed: ["Save embeddings", "Saves the vectors of the reference's clips, as JSON Lines."],
};

/**
 * Each set at equal size, over its floor. Each embedding has a scale of its own.
 * @param {FadRow[]} rows
 */
function bars(rows) {
  const value = (/** @type {FadRow} */ row) => row.equal_size ?? row.fad;
  return [...new Set(rows.map((row) => row.embedding))].map((embedding) => {
    const own = rows.filter((row) => row.embedding === embedding);
    const most = Math.max(1e-9, ...own.flatMap((row) => [value(row), row.floor ?? 0]));
    /** @type {(name: string, value: number, tone: number) => HTMLElement[]} */
    const bar = (name, value, tone) => [
      h("span", { class: "breakable" }, name),
      h("i", {
        style: { "--share": `${(100 * value) / most}%`, "--tone": `var(--series-${tone})` },
      }),
      h("b", {}, value < 100 ? value.toPrecision(3) : whole(Math.round(value))),
    ];
    const lines = own.flatMap((row, at) => [
      bar(row.set, value(row), 2),
      row.floor !== null &&
        row.floor !== own[at + 1]?.floor &&
        bar(`real against real, ${row.equal_clips} clips`, row.floor, 1),
    ]);
    return h(
      "section",
      { class: "card stack" },
      h("h2", {}, `At equal set sizes, on ${embedding}`),
      h("div", { class: "acceptance" }, lines),
    );
  });
}

/**
 * Files by the folder that holds them.
 * @param {File[]} files
 */
function sources(files) {
  const folder = (/** @type {File} */ { name }) =>
    name.includes("/") ? name.split("/")[0] : "source";
  return [...new Set(files.map(folder))].map((name) => ({
    name,
    files: files.filter((file) => folder(file) === name),
  }));
}

/** @param {import("../shell/pages.js").Visit} visit */
export function mount({ root, params, remember, signal }) {
  const task = new Task(signal);
  const labels = Object.entries(EXPERIMENTS).map(([name, [label]]) => [name, label]);
  const experiment = select(Object.fromEntries(labels), params.get("experiment"), {
    onchange: explain,
  });
  const chosen = () => /** @type {keyof EXPERIMENTS} */ (experiment.value);
  const reference = filePicker("Drop the reference: natural codas", { examples: true });
  const other = filePicker("Drop the other set");
  const base = filePicker("Optionally, drop the files of the model before its fine-tuning", {
    accept: /\.(pth|safetensors)$/i,
  });
  const [model, embedding] = [codaModelPicker(), embeddingPicker("acoustic")];
  const seed = numbers({ seed: ["Seed", 1] }, params);
  const [explanation, output] = [h("p", { class: "note" }), h("div", { class: "stack" })];

  function explain() {
    fill(explanation, EXPERIMENTS[chosen()][1]);
    base.element.hidden = chosen() !== "translate";
    other.element.hidden = ["choose", "embed"].includes(chosen());
  }
  const start = () =>
    task.start(async ({ run, progress }) => {
      const name = chosen();
      remember({ experiment: name, ...seed.state() });
      fill(output);
      const common = {
        reference: await reference.files(),
        model: await model.files(),
        embeddings: [embedding.read()],
        ...seed.read(),
      };
      if (name === "embed") {
        const request = {
          files: common.reference,
          model: common.model,
          embedding: embedding.read(),
        };
        const found = await run("evaluate.embed", request, stages(progress));
        const lines = found.clips.map(
          ({ file, vectors }) =>
            `${JSON.stringify({ file, embedding: found.embedding, vectors })}\n`,
        );
        save("embeddings.jsonl", lines.join(""));
        return fill(output, skippedNote(found));
      }
      const others = await other.files();
      const request = {
        fad: { ...common, other: others },
        translate: { ...common, sources: sources(others), base: await base.files() },
        choose: {
          ...common,
          embeddings: [
            ...common.embeddings,
            .../** @type {const} */ (["acoustic", "codec", "layer"]),
          ],
        },
      }[name];
      const report = await run(`evaluate.${name}`, request, stages(progress));
      fill(output, bars(report.summary.rows), await results(report));
    });

  explain();
  fill(
    root,
    heading(
      "How far from the real thing?",
      "The Fréchet audio distance compares two clouds of embedded clips. It falls as the sets grow, and changes with the embedding, so each figure comes with an interval and with the distance of real from real.",
    ),
    h(
      "div",
      { class: "card stack" },
      h("div", { class: "row" }, field("Experiment", experiment), embedding.fields, seed.fields),
      explanation,
      h("div", { class: "columns" }, reference.element, other.element),
      model.element,
      base.element,
      h("div", { class: "row" }, button("Measure", start, { class: "primary" })),
      task.element,
    ),
    output,
  );
}
