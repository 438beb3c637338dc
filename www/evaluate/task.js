// Evaluators against the visitor's own model, on their own table.

import { button, card, dropZone, heading, toggle } from "../ui/controls.js";
import { fill, h, save } from "../ui/dom.js";
import { Task } from "../ui/task.js";
import { BUDGET, folded, numbers } from "./inputs.js";
import { Arena } from "./outcomes.js";

/** Is it a leap year? A model that always says no is right three times in four. */
function example() {
  const years = Array.from({ length: 400 }, (_, at) => 1801 + at);
  /** @type {(name: string, says: (year: number) => boolean) => File} */
  const sheet = (name, says) =>
    new File(
      [
        "query,answer\n",
        ...years.map((year) => `Is ${year} a leap year?,${says(year) ? "yes" : "no"}\n`),
      ],
      name,
    );
  const isLeap = (/** @type {number} */ year) => new Date(year, 1, 29).getMonth() === 1;
  return [sheet("leap-years.csv", isLeap), sheet("always-no.csv", () => false)];
}

/** @param {import("../shell/pages.js").Visit} visit */
export function mount({ root, params, remember, signal }) {
  const task = new Task(signal);
  const arena = new Arena();
  const budget = numbers(BUDGET, params);
  const ignoreCase = h("input", { type: "checkbox" });
  /** The table, and the answers. @type {(File | undefined)[]} */
  const files = [];
  const names = [0, 1].map(() => h("p", { class: "note breakable" }, "Nothing chosen"));
  /** @type {(at: number, file: File) => void} */
  const take = (at, file) => fill(names[at], (files[at] = file).name);
  const need = (/** @type {number} */ at) => {
    const file = files[at];
    if (!file) throw new Error(at ? "drop the model's answers first" : "drop the table first");
    return file;
  };

  const exportAs = (/** @type {"csv" | "jsonl"} */ kind) =>
    task.start(async ({ run }) =>
      save(
        `queries.${kind}`,
        await run("evaluate.queries", { table: need(0), json_lines: kind === "jsonl" }),
      ),
    );
  const start = () =>
    task.start(async ({ run, progress }) => {
      remember(budget.state());
      const request = {
        table: need(0),
        answers: need(1),
        model: need(1).name,
        ignore_case: ignoreCase.checked,
        rules: budget.read(),
      };
      arena.draw(await run("evaluate.task", request, arena.watch(progress)));
    });
  const tryExample = () => {
    example().forEach((file, at) => take(at, file));
    start();
  };

  fill(
    root,
    heading(
      "Your own task, your own model",
      "A capability is a table of queries and their true answers. Have any model answer the queries, wherever it runs, and bring the answers back.",
    ),
    h(
      "div",
      { class: "columns" },
      card(
        "1. The capability",
        dropZone("Drop a table with query and answer, as CSV or JSON Lines", ([file]) =>
          take(0, file),
        ),
        names[0],
        h(
          "div",
          { class: "row" },
          button("Save its queries as CSV", () => exportAs("csv"), { class: "small" }),
          button("As JSON Lines", () => exportAs("jsonl"), { class: "small" }),
        ),
      ),
      card(
        "2. The model's answers",
        dropZone("Drop the queries with their answers filled in", ([file]) => take(1, file)),
        names[1],
        toggle("Ignore differences of case", ignoreCase),
      ),
    ),
    h(
      "div",
      { class: "row" },
      button("Run the evaluators", start, { class: "primary" }),
      button("Try an example", tryExample),
    ),
    folded("Budgets", budget.fields),
    task.element,
    arena.element,
    h(
      "p",
      { class: "note" },
      "A missing answer counts as a failure. The adaptive evaluator needs a model that answers as it is asked: pass an async function to the package's ",
      h("code", {}, "evaluateTask"),
      ".",
    ),
  );
}
