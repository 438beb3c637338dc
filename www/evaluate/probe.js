// A two-layer head on frozen embeddings, and those embeddings as a map that plays what is clicked.

import { button, card, field, heading, toggle } from "../ui/controls.js";
import { fill, h, s } from "../ui/dom.js";
import { Task } from "../ui/task.js";
import { codaModelPicker, embeddingPicker, filePicker, folded, numbers } from "./inputs.js";
import { results, stages } from "./results.js";

/** @import { ProbeRecord } from "../pkg/dist/types/evaluate.js" */
/** @import { Work } from "../ui/task.js" */

/**
 * One stop for the Tab key, with the arrow keys moving among the clips.
 * @param {ProbeRecord[]} records
 * @param {string[]} classes
 * @param {(record: ProbeRecord) => void} play
 */
function scatter(records, classes, play) {
  const tone = (/** @type {string} */ label) => {
    const rank = classes.indexOf(label);
    return rank < 6 ? `var(--series-${rank + 1})` : "var(--edge)";
  };
  const [x, y] = [640, 400].map((size, axis) => {
    const places = records.map(({ point }) => point[axis]);
    const [least, most] = [Math.min(...places), Math.max(...places)];
    return (/** @type {ProbeRecord} */ { point }) =>
      14 + ((size - 28) * (point[axis] - least)) / (most - least || 1);
  });
  const dots = records
    .toSorted((a, b) => x(a) - x(b))
    .map((record, at) =>
      s("circle", {
        cx: x(record),
        cy: y(record),
        r: 6,
        fill: tone(record.label),
        "fill-opacity": 0.8,
        role: "button",
        tabindex: at ? -1 : 0,
        "aria-label": `Play ${record.name}, labelled ${record.label}`,
        onclick: () => play(record),
        onkeydown: (/** @type {KeyboardEvent} */ event) => {
          const step = { ArrowLeft: -1, ArrowRight: 1, Enter: 0, " ": 0 }[event.key];
          if (step === undefined) return;
          event.preventDefault();
          if (step === 0) play(record);
          else dots.at((at + step) % dots.length)?.focus();
        },
      }),
    );
  const key = classes.map((label) =>
    h("li", {}, h("span", { class: "swatch", style: { "--tone": tone(label) } }), label),
  );
  return [
    s(
      "svg",
      { class: "scatter", viewBox: "0 0 640 400", role: "group", "aria-label": "The clips" },
      dots,
    ),
    h("ul", { class: "legend" }, key),
  ];
}

/** @param {import("../shell/pages.js").Visit} visit */
export function mount({ root, params, remember, signal }) {
  const [task, playing] = [new Task(signal), new Task(signal)];
  const folder = filePicker("Drop the clips, with a table of file, label and group", {
    accept: /\.(wav|flac|aiff?|mp3|ogg|npy|[ct]sv)$/i,
  });
  const [model, embedding] = [codaModelPicker(), embeddingPicker("layer")];
  const [label, group] = ["label", "group"].map((name) =>
    h("input", { placeholder: name, size: 12, value: params.get(name) }),
  );
  const byClip = h("input", { type: "checkbox" });
  const settings = numbers(
    {
      classes: ["Commonest labels", 1000],
      seeds: ["Seeds", 3],
      epochs: ["Most epochs", 40],
      seed: ["First seed", 1],
    },
    params,
  );
  const output = h("div", { class: "stack" });
  const speaker = h("audio", { controls: true, hidden: true });
  const caption = h("p", { class: "breakable", role: "status" });

  /** @type {(files: File[], record: ProbeRecord) => unknown} */
  const play = (files, { name, label, group, span_s }) =>
    playing.start(async ({ run }) => {
      fill(caption, `${name}: ${label}, in the group ${group}`);
      const wav = await run("evaluate.hear", {
        file: files.find((file) => file.name === name),
        span_s,
      });
      URL.revokeObjectURL(speaker.src);
      Object.assign(speaker, {
        src: URL.createObjectURL(new Blob([wav], { type: "audio/wav" })),
        hidden: false,
      });
      await speaker.play();
    });
  const start = () =>
    task.start(async ({ run, progress }) => {
      remember({ label: label.value || null, group: group.value || null, ...settings.state() });
      fill(output);
      const all = await folder.files();
      const tables = all.filter(({ name }) => /\.[ct]sv$/i.test(name));
      const files = all.filter((file) => !tables.includes(file));
      const labels = tables.find(({ name }) => name.toLowerCase() === "labels.csv") ?? tables[0];
      if (tables.length > 1 && labels.name.toLowerCase() !== "labels.csv")
        throw new Error("there are several tables: name the one to use labels.csv");
      const columns = { label: label.value || undefined, group: group.value || undefined };
      const request = {
        files,
        labels,
        ...columns,
        by_clip: byClip.checked,
        embedding: embedding.read(),
        model: await model.files(),
        ...settings.read(),
      };
      const report = await run("evaluate.probe", request, stages(progress));
      fill(
        output,
        card("What the head could read", await results(report)),
        card(
          `The clips, as ${report.settings.embedding} places them`,
          h(
            "p",
            { class: "note" },
            "The two directions in which the embedding varies most. Click a clip to hear it, or use the arrow keys and Enter.",
          ),
          scatter(report.records, report.settings.classes, (record) => play(files, record)),
          caption,
          speaker,
          playing.element,
        ),
      );
    });

  fill(
    root,
    heading(
      "What does an embedding know?",
      "A probe is a small head, trained to read a label from frozen embeddings and tested on groups of clips that it never saw. If the label cannot be told from its group or its recorder, there is no score.",
    ),
    h(
      "div",
      { class: "card stack" },
      folder.element,
      h(
        "p",
        { class: "note" },
        "A group is a day or a bout. In place of a table, a folder may hold its clips as label/group/clip. Embeddings made elsewhere work too, as one .npy file a clip.",
      ),
      h(
        "div",
        { class: "row" },
        field("Column to predict", label),
        field("Column of groups", group),
        embedding.fields,
      ),
      model.element,
      folded(
        "Training",
        settings.fields,
        toggle("Split by clip and not by group, which leaks", byClip),
      ),
      h("div", { class: "row" }, button("Train the probe", start, { class: "primary" })),
      task.element,
    ),
    output,
  );
}
