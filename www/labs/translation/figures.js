// The thesis's figures 4.4 and 4.5, computed afresh.

import { Chart } from "../../ui/chart.js";
import { button, callout, card, field, select } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { whole } from "../../ui/format.js";
import { Task } from "../../ui/task.js";
import { oneOf } from "../frame/game.js";
import { boundInWords } from "./pictures.js";

/** @import { TranslationFigure, TranslationLine, TranslationPanel } from "../../pkg/dist/types/labs.js" */
/** @import { Series } from "../../ui/chart.js" */

const PRESETS = { thesis: "The thesis's settings", code: "The settings of its authors' code" };

/** @type {Record<TranslationFigure, string>} */
const TITLES = {
  agreement: "Figure 4.4: more agreement is easier",
  richness: "Figure 4.4: richer languages are easier",
  nonsense: "Figure 4.5: shared nonsense is enough",
  tree: "The tree model, which has no figure",
};

/** @param {import("../frame/frame.js").Scene} scene */
export function figures({ root, params, update, seed, signal }) {
  const task = new Task(signal);
  const [timing, panels] = [
    h("div", { class: "lab-rates", role: "status" }),
    h("div", { class: "lab-board lab-figures" }),
  ];
  const redraw = () =>
    task.start(async (work) => {
      const preset = oneOf(PRESETS, menu.value);
      update({ preset });
      const report = await work.run("labs.translation", { preset, seed }, work.progress);
      const tree = await work.run("labs.translation", { figures: ["tree"], seed });
      const { milliseconds, timesFaster } = report;
      const comparison =
        timesFaster &&
        ` The thesis reports 6.5 CPU-hours on its own machines, ${whole(Math.floor(timesFaster))} times as long.`;
      fill(
        timing,
        callout(
          "good",
          `Both figures in ${(milliseconds / 1000).toFixed(1)} s`,
          `${PRESETS[preset]}, on one core of this device.`,
          comparison,
        ),
      );
      fill(panels, [...report.panels, ...tree.panels].map(drawPanel));
    });
  const menu = select(PRESETS, params.get("preset"), { onchange: redraw });
  fill(
    root,
    h(
      "div",
      { class: "row" },
      field("Preset", menu),
      button("Redraw both figures", redraw, { class: "primary" }),
    ),
    task.element,
    timing,
    panels,
  );
  redraw();
}

/** @param {TranslationPanel} panel */
function drawPanel({ figure, setting, error, lines }) {
  const chart = new Chart(TITLES[figure]);
  /** @type {Series[]} */
  const series = lines.map(({ name, curve }) => ({
    name,
    points: curve.mean.map((y, x) => {
      const spread = curve.standardError[x] ?? 0;
      return { x, y, low: y - spread, high: y + spread };
    }),
  }));
  for (const [index, { name, expected }] of lines.entries()) {
    const points = (expected ?? []).map((y, x) => ({ x, y }));
    if (expected)
      series.push({
        name: `${name}, closed form`,
        points,
        style: "dashed",
        colour: (index % 6) + 1,
        unlisted: true,
      });
  }
  chart.draw({ x: { label: "Samples heard" }, y: { label: error, min: 0, max: 1 }, series });
  const leftOut = lines.reduce((sum, line) => sum + line.leftOut, 0);
  const bound = (/** @type {TranslationLine} */ { name, bound }) =>
    h("li", {}, `${name}: ${boundInWords(bound)}`);
  return card(
    TITLES[figure],
    chart.element,
    h(
      "p",
      { class: "note" },
      `${setting}; ${lines[0].curve.runs + lines[0].leftOut} worlds a curve. Bands are one standard error.`,
      lines[0].expected && " Dashed: the closed form. α grows from right to left.",
      leftOut > 0 && ` Left out as not proven optimal: ${leftOut}.`,
    ),
    h(
      "details",
      {},
      h("summary", {}, "The theorem's bound at the last sample"),
      h("ul", {}, lines.map(bound)),
    ),
  );
}
