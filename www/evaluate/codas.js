// Evaluators learned from natural codas, against a coda model and two controls.

import { Chart } from "../ui/chart.js";
import { button, card, field, heading, select } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { percent } from "../ui/format.js";
import { Task } from "../ui/task.js";
import { TOLERANCES, codaModelPicker, filePicker, folded, numbers } from "./inputs.js";
import { finding, span } from "./outcomes.js";
import { results, skippedNote, stages } from "./results.js";

/** @import { LikenessPoint } from "../pkg/dist/types/evaluate.js" */

const BOXES = /** @type {const} */ ([
  ["model", "The model", 2],
  ["real", "Real against real", 1],
  ["fake", "Beeps", 3],
]);

/**
 * @param {LikenessPoint[]} points Of one aspect, by rising n.
 * @param {number} epsilon
 */
function aspectCard(points, epsilon) {
  const last = points[points.length - 1];
  const title = last.aspect === "all" ? "Everything at once" : `Only the ${last.aspect}`;
  const chart = new Chart(`${title}: the gap against n`, { height: 230 });
  const series = BOXES.map(([box, name, colour]) => ({
    name,
    colour,
    style: /** @type {const} */ ("line-dots"),
    points: points.map((point) => ({
      x: point.samples,
      y: point[box].gap,
      ...(box === "model" && point[box].interval),
    })),
  }));
  chart.draw({
    x: {
      label: "Natural codas that the evaluator learnt from, n",
      log: true,
      ticks: points.map((point) => point.samples),
    },
    y: { label: "Gap", min: -1, max: 0.5, format: (value) => percent(value, 0) },
    series,
    levels: [
      { y: epsilon, name: "±ε" },
      { y: -epsilon, name: "" },
    ],
  });
  const lines = BOXES.map(([box, name]) =>
    h("p", {}, finding(last[box].verdict), ` ${name}: ${span(last[box].interval)}`),
  );
  return card(
    title,
    chart.element,
    h(
      "div",
      {},
      h(
        "p",
        { class: "note" },
        `At n = ${last.samples}, on ${last.model.truth.trials} natural codas:`,
      ),
      lines,
    ),
  );
}

/** @param {import("../shell/pages.js").Visit} visit */
export function mount({ root, params, remember, signal }) {
  const task = new Task(signal);
  const natural = filePicker("Drop natural codas that the model was not trained on", {
    examples: true,
  });
  const generated = filePicker("Or drop codas that were generated elsewhere");
  const model = codaModelPicker();
  const source = select(
    { variations: "Variations of natural codas", nothing: "Codas from nothing" },
    params.get("source"),
  );
  const settings = numbers(TOLERANCES, params);
  const output = h("div", { class: "stack" });

  const start = () =>
    task.start(async ({ run, progress }) => {
      remember({ source: source.selectedIndex ? source.value : null, ...settings.state() });
      fill(output);
      const request = {
        natural: await natural.files(),
        generated: await generated.files(),
        model: await model.files(),
        from_nothing: source.value === "nothing",
        ...settings.read(),
      };
      const report = await run("evaluate.codas", request, stages(progress));
      const aspects = [...new Set(report.summary.map((point) => point.aspect))];
      const cards = aspects.map((aspect) =>
        aspectCard(
          report.summary.filter((point) => point.aspect === aspect),
          report.settings.epsilon,
        ),
      );
      const [table, buttons] = await results(report);
      fill(
        output,
        h(
          "p",
          {},
          `Judged: ${report.settings.judged}${report.provenance.model ? ` by ${report.provenance.model}` : ""}. A gap below zero means that the evaluator accepts natural codas more often.`,
        ),
        skippedNote(report),
        [0, 2].map((at) => h("div", { class: "columns" }, cards.slice(at, at + 2))),
        h("details", {}, h("summary", {}, "Every evaluator"), table),
        buttons,
      );
    });

  fill(
    root,
    heading(
      "Does it pass for a whale?",
      "Each evaluator has heard n natural codas and never a fake. It accepts a sound that lies near one of them. Two controls stand beside every result: real codas, which it should not tell from real codas, and beeps, which it should.",
    ),
    h(
      "div",
      { class: "card stack" },
      h("div", { class: "columns" }, natural.element, generated.element),
      model.element,
      folded("Tolerances", settings.fields),
      h(
        "div",
        { class: "row" },
        field("The model makes", source),
        button("Run the evaluators", start, { class: "primary" }),
      ),
      h(
        "p",
        { class: "note" },
        "Each coda is heard once: a third teach the evaluators, a third are the truth, and a third are the control. Thirty codas can expose a poor model; showing that an evaluator cannot tell takes hundreds.",
      ),
      task.element,
    ),
    output,
  );
}
