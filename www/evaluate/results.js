// What every report shows: its table, its notes, and the buttons that save it.

import { exportReport } from "../pkg/evaluate.js";
import { button, callout, table } from "../ui/controls.js";
import { h, save } from "../ui/dom.js";
import { sentence } from "../ui/format.js";
import "./style.js";

/** @import { EvaluationReport, Exports } from "../pkg/dist/types/evaluate.js" */
/** @import { Work } from "../ui/task.js" */

/** @typedef {EvaluationReport<any, any, any>} AnyReport */

/**
 * Saves a report's main results.
 * @param {string} name
 * @param {() => Promise<Exports>} exported
 */
export function exportButtons(name, exported) {
  return /** @type {const} */ (["csv", "svg"]).map((kind) =>
    button(
      `Save results as ${kind.toUpperCase()}`,
      async () => save(`${name}.${kind}`, (await exported())[kind]),
      { class: "small" },
    ),
  );
}

/** @param {AnyReport} report */
export function reportButtons(report) {
  const name = `spyhop-${report.kind}`;
  return h(
    "div",
    { class: "row" },
    button("Save the report", () => save(`${name}.json`, JSON.stringify(report)), {
      class: "small",
    }),
    exportButtons(name, () => exportReport(report)),
  );
}

/** @param {Pick<AnyReport, "provenance">} report */
export function skippedNote({ provenance: { skipped } }) {
  const listed = skipped
    .slice(0, 8)
    .map((cause) => h("li", { class: "breakable" }, sentence(cause)));
  const rest = skipped.length > 8 && h("li", {}, `And ${skipped.length - 8} more.`);
  return skipped.length > 0 && callout("warn", "Left out", h("ul", {}, listed, rest));
}

/** @param {Exports} exports */
export function figureTable({ figure, cells: [header, ...rows] }) {
  const notes = figure.notes.map((note) => h("p", { class: "note breakable" }, note));
  return h("div", { class: "stack" }, table(figure.title, header, rows), h("div", {}, notes));
}

/**
 * A report's table, notes and buttons.
 * @param {AnyReport} report
 */
export async function results(report) {
  return [figureTable(await exportReport(report)), reportButtons(report)];
}

/**
 * Moves a task's bar as an evaluation goes.
 * @param {Work["progress"]} progress
 * @returns {(now: { stage: string, share: number }) => void}
 */
export function stages(progress) {
  return ({ stage, share }) => progress(share, stage);
}
