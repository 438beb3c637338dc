// The researcher's side of a listening test: building a study, and merging its answers.

import { button, callout, card, field } from "../../ui/controls.js";
import { fill, h, save } from "../../ui/dom.js";
import { Task } from "../../ui/task.js";
import { filePicker, numbers } from "../inputs.js";
import { results, skippedNote, stages } from "../results.js";

/** @param {AbortSignal} signal */
export function buildCard(signal) {
  const task = new Task(signal);
  const natural = filePicker("Drop natural clips", { examples: true });
  const synthetic = filePicker("Drop synthetic clips, or let WhAM-mini make them");
  const title = h("input", { value: "Natural or synthetic?" });
  const counts = numbers({
    pairs: ["Pairs by ear", 10],
    mixed: ["Single clips", 10],
    pictured: ["With spectrograms", 10],
  });
  const output = h("div", { class: "stack" });
  const build = () =>
    task.start(async ({ run, progress }) => {
      const { pairs, mixed, pictured } = counts.read();
      const clips = { natural: await natural.files(), synthetic: await synthetic.files() };
      const { study, key } = await run(
        "evaluate.study",
        { ...clips, title: title.value, questions: [pairs, mixed, pictured] },
        stages(progress),
      );
      const name = `study-${key.study.slice(0, 8)}`;
      const saves = h(
        "div",
        { class: "row" },
        button("Save the study, to send out", () => save(`${name}.spyhop`, study)),
        button("Save the key, to keep", () => save(`${name}.key.json`, JSON.stringify(key))),
      );
      fill(
        output,
        callout(
          "good",
          "Save both files",
          "The study holds no answers. Without the key, its results cannot be scored, and no seed brings it back.",
        ),
        saves,
        skippedNote(key),
      );
    });
  return card(
    "Build a study",
    h(
      "p",
      {},
      "Every question uses a natural and a synthetic clip of its own. All are brought to one level, length, rate and bandwidth, and lose their names.",
    ),
    natural.element,
    synthetic.element,
    h("div", { class: "row" }, field("Title", title), counts.fields),
    h("div", { class: "row" }, button("Build it", build)),
    task.element,
    output,
  );
}

/** @param {AbortSignal} signal */
export function mergeCard(signal) {
  const task = new Task(signal);
  const sheets = filePicker("Drop the key together with the listeners' answers", {
    accept: /\.json$/i,
  });
  const output = h("div", { class: "stack" });
  const merge = () =>
    task.start(async ({ run }) => {
      fill(output);
      fill(output, await results(await run("evaluate.merge", { files: await sheets.files() })));
    });
  return card(
    "Merge the answers",
    h(
      "p",
      {},
      "Gives each part's accuracy with its interval, and Fleiss's κ for how far the listeners agree.",
    ),
    sheets.element,
    h("div", { class: "row" }, button("Merge them", merge)),
    task.element,
    output,
  );
}
