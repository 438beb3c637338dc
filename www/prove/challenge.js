// Be the prover: the visitor's own claim, before the same verifier.

import { button, card, field, form, heading } from "../ui/controls.js";
import { announce, fill, h } from "../ui/dom.js";
import { Task } from "../ui/task.js";
import { numberInput } from "./inputs.js";
import { examination, VERDICTS } from "./verdict.js";

const LABELS = {
  a: "First number, a",
  b: "Second number, b",
  gcd: "Your claim",
  u: "u, which multiplies a",
  v: "v, which multiplies b",
};

/** @type {Record<string, string[]>} */
const ATTEMPTS = {
  "An honest proof": ["212", "159", "53", "1", "-1"],
  "Another honest proof": ["212", "159", "53", "-2", "3"],
  "Claim too little": ["212", "159", "1", "1", "-1"],
  "Claim too much": ["212", "159", "106", "2", "-2"],
  "Flip every sign": ["212", "159", "-53", "-1", "1"],
  "Overflow 64 bits": ["3", "3", "1", "-6148914691236517205", "0"],
};

/** @param {import("../shell/pages.js").Visit} visit */
export function mount({ root, params, remember, signal }) {
  const start = ATTEMPTS["Claim too little"];
  const inputs = Object.keys(LABELS).map((name, index) =>
    numberInput(params.get(name) ?? start[index], { signed: index > 1 }),
  );
  const task = new Task(signal);
  const result = h("div", { class: "stack" });

  const check = () =>
    task.start(async ({ run }) => {
      const [a, b, gcd, u, v] = inputs.map((input) => input.value.trim());
      const claim = { a, b, gcd, u, v };
      remember(claim);
      fill(result);
      const decision = await run("prove.verify", claim);
      fill(result, examination({ ...claim, ...decision }));
      announce(VERDICTS[decision.verdict]);
    });
  /** @param {string[]} values */
  const attempt = (values) => {
    inputs.forEach((input, index) => (input.value = values[index]));
    check();
  };

  const fields = Object.values(LABELS).map((label, index) => field(label, inputs[index]));
  const attempts = Object.entries(ATTEMPTS).map(([name, values]) =>
    button(name, () => attempt(values), { class: "small" }),
  );
  fill(
    root,
    heading(
      "Be the prover",
      "Claim a greatest common divisor, and prove it with two whole numbers u and v for which u × a + v × b is your claim. " +
        "Numbers may have thousands of digits. Can you get a wrong claim accepted?",
    ),
    h(
      "div",
      { class: "exhibit" },
      card(
        "Your proof",
        form(check, fields, h("button", { class: "primary" }, "Check it")),
        h("h3", {}, "Or try one of these"),
        h("div", { class: "row" }, attempts),
      ),
      card("The verifier checks", task.element, result),
    ),
  );
  check();
}
