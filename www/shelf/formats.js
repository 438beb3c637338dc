// What each of the paper's formats teaches, token by token.

import { card, field, form, select } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { Task } from "../ui/task.js";

/** @param {AbortSignal} signal */
export function formats(signal) {
  const task = new Task(signal);
  const [a, b, base] = [46, 39, 10].map((value) => h("input", { type: "number", min: 1, value }));
  const format = select({ Baseline: "Baseline", TL: "TL", ATL3: "ATL3", ATL7: "ATL7" }, "ATL3");
  const output = h("p", { class: "shelf-tokens" });
  const show = () =>
    task.start(async ({ run }) => {
      fill(output);
      if (![a, b, base].every(({ value }) => /^\d{1,10}$/.test(value)))
        throw new Error("a, b and the base must be positive whole numbers of at most ten digits");
      const { meanings, tokens, prompt_length } = await run("shelf.transcript", {
        a: a.valueAsNumber,
        b: b.valueAsNumber,
        encoding: { format: format.value, base: base.valueAsNumber },
      });
      const chips = meanings.map(({ text, role }, index) =>
        h(
          /^[a-z]/.test(text) ? "i" : "span",
          { class: index < prompt_length && "given", title: `Token ${tokens[index]}: ${role}` },
          text,
        ),
      );
      fill(output, chips);
    });
  format.addEventListener("change", show);
  show();
  return card(
    "What the teacher writes",
    h(
      "p",
      {},
      "Each number is a sign, digits and a token that names it. The model is given a and b, and " +
        "learns to write the rest. The verifier reads only the answer k and the last two, u and v.",
    ),
    form(
      show,
      field("a", a),
      field("b", b),
      field("Base", base),
      field("Format", format),
      h("button", {}, "Write it"),
    ),
    task.element,
    output,
  );
}
