// Evaluators against a real GCD model, live.

import { modelPicker } from "../prove/model-picker.js";
import { button, card, field, form, heading, select, toggle } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { Task } from "../ui/task.js";
import { BUDGET, numbers } from "./inputs.js";
import { Arena, EVALUATORS, finding } from "./outcomes.js";

/** @import { Spread } from "../pkg/dist/types/prove.js" */

const KINDS = /** @type {const} */ ([
  "static",
  "adversarial",
  "model-based",
  "learned",
  "adaptive",
  "verifier",
]);

/** @param {import("../shell/pages.js").Visit} visit */
export function mount({ root, params, remember, signal }) {
  const task = new Task(signal);
  const arena = new Arena("tokens");
  const picker = modelPicker(params.get("model"));
  const spread = select(
    { "log-uniform": "Log-uniform, as in the paper", uniform: "Uniform" },
    params.get("spread"),
  );
  const max = h("input", {
    type: "number",
    min: 2,
    placeholder: "10000",
    value: params.get("max"),
  });
  const budget = numbers(BUDGET, params);
  const wanted = params.get("evaluators")?.split(",");
  const boxes = KINDS.map((kind) =>
    h("input", { type: "checkbox", checked: wanted?.includes(kind) ?? true }),
  );

  const start = () =>
    task.start(async ({ run, progress }) => {
      const evaluators = KINDS.filter((_, at) => boxes[at].checked);
      if (evaluators.length === 0) throw new Error("choose at least one evaluator");
      remember({
        model: picker.name,
        spread: spread.selectedIndex ? spread.value : null,
        max: max.value || null,
        evaluators: evaluators.length < KINDS.length ? evaluators.join() : null,
        ...budget.state(),
      });
      if (!max.validity.valid)
        throw new Error("the largest number must be a whole number, 2 or more");
      const request = {
        model: picker.model,
        spread: /** @type {Spread} */ (spread.value),
        max: max.value ? max.valueAsNumber : undefined,
        rules: { evaluators, ...budget.read() },
      };
      arena.draw(await run("prove.evaluate", request, arena.watch(progress)));
    });

  /** @type {(verdict: Parameters<typeof finding>[0], text: string) => HTMLElement} */
  const meaning = (verdict, text) => h("p", {}, finding(verdict), " ", text);
  fill(
    root,
    heading(
      "As good as the real thing? Says who?",
      "An evaluator questions a black box, then accepts or rejects it. It is never told whether it faces the model or the truth. If it accepts both equally often, it cannot tell them apart, and that says as much about the evaluator as about the model.",
    ),
    h(
      "div",
      { class: "card stack" },
      form(
        start,
        picker.menu,
        field("Pairs", spread),
        button("Run the evaluators", () => {}, { type: "submit", class: "primary" }),
      ),
      h(
        "details",
        {},
        h("summary", {}, "Evaluators, budgets and your own model"),
        h(
          "div",
          { class: "stack" },
          h(
            "div",
            { class: "row" },
            KINDS.map((kind, at) => toggle(EVALUATORS[kind], boxes[at])),
          ),
          h("div", { class: "row" }, field("Largest number", max), budget.fields),
          picker.drop,
        ),
      ),
      task.element,
    ),
    arena.element,
    card(
      "How to read it",
      h(
        "p",
        {},
        "The gap is how much more often an evaluator accepts the model than the truth. The funnel is its interval, narrowing from the first trial at the top to the latest at the bottom. It holds at every moment at once, so you may cancel whenever you like.",
      ),
      meaning("distinguishes", "The whole interval lies outside the green band."),
      meaning("cannot", "It lies inside. This speaks of one evaluator with one budget."),
      meaning("undecided", "Neither is established. This is not a pass."),
    ),
  );
  start();
}
