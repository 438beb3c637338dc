// Rechecks a saved report.

import { callout, dropZone, heading, table } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { whole } from "../ui/format.js";
import { Task } from "../ui/task.js";
import { exportButtons, figureTable } from "./results.js";

/** @param {import("../shell/pages.js").Visit} visit */
export function mount({ root, signal }) {
  const task = new Task(signal);
  const output = h("div", { class: "stack", role: "status" });
  const check = (/** @type {File[]} */ [report]) =>
    task.start(async ({ run }) => {
      fill(output);
      const found = await run("evaluate.recheck", { report });
      const work = `${whole(found.records)} records were gone through, and ${whole(found.proofs)} proofs verified again.`;
      if (!found.consistent) {
        const rows = found.disagreements.map(({ path, stated, recomputed }) =>
          [path, stated, recomputed].map((text) => h("code", {}, text)),
        );
        return fill(
          output,
          callout(
            "bad",
            "Inconsistent",
            `${work} Places that disagree: ${whole(found.disagreeing)}.`,
          ),
          table(
            "The first places that disagree",
            ["Place", "The report says", "It should say"],
            rows,
          ),
        );
      }
      const exports = await run("evaluate.export", { report });
      fill(
        output,
        callout(
          "good",
          "Consistent",
          `${work} Every result follows from them. That does not show where the records came from.`,
        ),
        figureTable(exports),
        h(
          "div",
          { class: "row" },
          exportButtons(`spyhop-${found.kind}`, async () => exports),
        ),
      );
    });
  fill(
    root,
    heading(
      "Recheck a report",
      "Every evaluation here saves its settings and its evidence in one file. Drop one, yours or anyone's: each proof is verified again, and each count and interval is worked out afresh. No model is needed.",
    ),
    dropZone("Drop a report", check),
    task.element,
    output,
  );
}
