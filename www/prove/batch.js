// Tables of pairs to prove, or of anyone's claims to verify.

import { button, callout, card, dropZone, field, heading, select, table } from "../ui/controls.js";
import { announce, fill, h, save } from "../ui/dom.js";
import { whole } from "../ui/format.js";
import { Task } from "../ui/task.js";
import { modelPicker } from "./model-picker.js";
import { VERDICTS } from "./verdict.js";

/** @import { BatchReport, Format, Verdict } from "../pkg/dist/types/prove.js" */

const EXAMPLES = {
  pairs: "a,b\n212,159\n1071,462\n832040,514229\n",
  claims: "a,b,gcd,u,v\n212,159,53,1,-1\n212,159,1,1,-1\n46,39,1,-11,13\n",
};

const PREVIEW_LINES = 12;

/** What was typed outlasts a visit to another page. */
let typed = EXAMPLES.pairs;

/** @param {import("../shell/pages.js").Visit} visit */
export function mount({ root, params, remember, signal }) {
  /** @type {HTMLTextAreaElement} */
  const text = h(
    "textarea",
    { rows: 7, spellcheck: "false", oninput: () => (typed = text.value) },
    typed,
  );
  const format = select({ csv: "CSV", jsonl: "JSON Lines" });
  const picker = modelPicker(params.get("model"), () => remember({ model: picker.name }));
  const task = new Task(signal);
  const result = h(
    "div",
    { class: "stack" },
    h("p", { class: "note" }, "Verdicts will appear here."),
  );

  /** @param {File} file */
  const judge = (file) =>
    task.start(async ({ run, progress }) => {
      const request = { file, model: picker.model, format: /** @type {Format} */ (format.value) };
      /** A Blob's contents need not stay in the page's memory. @type {Blob[]} */
      const pieces = [];
      let preview = "";
      fill(result);
      const report = await run("prove.batch", request, (piece) => {
        pieces.push(new Blob([piece.text]));
        preview ||= piece.text
          .split("\n", PREVIEW_LINES)
          .map((line) => line.slice(0, 200))
          .join("\n");
        progress(piece.done, "Judging each row");
      });
      const saveAll = () => save(`verdicts.${request.format}`, new Blob(pieces));
      fill(
        result,
        totals(report),
        h("pre", { "aria-label": "The first rows", role: "group" }, preview),
        h("p", {}, button("Save all verdicts", saveAll, { class: "primary" })),
      );
      announce(`${report.verdicts.accept ?? 0} accepted, ${report.bad_rows} rows could not be run`);
    });
  const judgeText = () => judge(new File([text.value], "the pasted table"));
  /** @param {string} example */
  const offer = (example) => () => {
    // Only an example is ever replaced by another; the visitor's own table is left in its box.
    if (Object.values(EXAMPLES).includes(text.value) || !text.value.trim())
      typed = text.value = example;
    judge(new File([example], "the example"));
  };

  fill(
    root,
    heading(
      "A whole table at once",
      "With the columns a and b, the model proves each row. With gcd, u and v as well, the verifier checks those claims, whichever model or person made them.",
    ),
    h(
      "div",
      { class: "columns" },
      card(
        "Your table",
        field("Paste it, from a spreadsheet or anywhere", text),
        h(
          "div",
          { class: "row" },
          picker.menu,
          field("Verdicts as", format),
          button("Run the table", judgeText, { class: "primary" }),
        ),
        dropZone("Or drop a CSV file, of any length", ([file]) => judge(file)),
        h(
          "div",
          { class: "row" },
          button("Example pairs", offer(EXAMPLES.pairs), { class: "small" }),
          button("Example claims", offer(EXAMPLES.claims), { class: "small" }),
        ),
      ),
      card("Verdicts", task.element, result),
    ),
  );
}

/** @param {BatchReport} report */
function totals({ claims, verdicts, bad_rows, faults }) {
  const rows = Object.entries(verdicts).map(([verdict, count]) => [
    VERDICTS[/** @type {Verdict} */ (verdict)],
    whole(count),
  ]);
  const lines = faults.map(([line, fault]) => h("li", {}, `Line ${line}: ${fault}`));
  return [
    table(
      claims ? "The table's own claims" : "One greedy attempt at each pair",
      ["Verdict", "Rows"],
      rows,
    ),
    bad_rows > 0 &&
      callout(
        "warn",
        `${whole(bad_rows)} ${bad_rows === 1 ? "row" : "rows"} could not be run`,
        h("ul", {}, lines),
      ),
  ];
}
