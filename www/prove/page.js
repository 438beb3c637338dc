// The Prove room's first page: two numbers in, a proof out, and the verifier's decision.

import { button, callout, field, form, heading, toggle } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { Task } from "../ui/task.js";
import { Exhibit } from "./exhibit.js";
import { numberInput, surprisingPair } from "./inputs.js";
import { InsidePanel } from "./inside.js";
import { modelPicker } from "./model-picker.js";

const MOST_ATTEMPTS = 20;

/** @param {import("../shell/pages.js").Visit} visit */
export function mount({ root, params, remember, signal }) {
  const [a, b] = [params.get("a") ?? "1071", params.get("b") ?? "462"].map((value) =>
    numberInput(value),
  );
  const picker = modelPicker(params.get("model"), () => prove());
  const temperature = h("input", {
    type: "number",
    min: 0,
    max: 10,
    step: 0.25,
    value: params.get("temperature") ?? 0,
  });
  const retry = h("input", { type: "checkbox", checked: params.has("retry") });
  const [task, exhibit] = [new Task(signal), new Exhibit()];
  const inside = new InsidePanel(signal, (forced) => prove({ forced }));
  const tampering = callout(
    "warn",
    "",
    "You changed a token, and the model went on from there. The verifier was not told.",
  );

  /** The pair on show, which a corrupted proof keeps whatever has been typed since. */
  let shown = { a: a.value, b: b.value };

  /** @param {{ forced?: number[], seed?: number }} [extra] */
  function prove({ forced, seed } = {}) {
    if (!forced) shown = { a: a.value, b: b.value };
    [a.value, b.value] = [shown.a, shown.b];
    const { model, name } = picker;
    const heat = Number(temperature.value) || undefined;
    const state = { ...shown, model: name, temperature: heat, retry: retry.checked ? 1 : null };
    remember(state);
    return task.start(async ({ run }) => {
      tampering.hidden = true;
      exhibit.showWorking([]);
      inside.show();
      const request = {
        ...shown,
        model,
        forced,
        seed,
        temperature: heat,
        attempts: retry.checked ? MOST_ATTEMPTS : 1,
      };
      const proof = await run("prove.prove", request, (lines) => exhibit.showWorking(lines));
      remember({ ...state, seed: proof.seed });
      tampering.hidden = !forced;
      exhibit.show(proof);
      inside.show({ proof, model });
      if (forced) tampering.scrollIntoView();
    });
  }

  const surprise = () => {
    [a.value, b.value] = surprisingPair(picker.model ? 100 : undefined);
    prove();
  };
  const numbers = form(
    prove,
    field("First number", a),
    field("Second number", b),
    h("button", { class: "primary" }, "Prove it"),
    button("Surprise me", surprise),
  );
  numbers.classList.add("numbers");
  const options = h(
    "details",
    { open: ["model", "temperature", "retry"].some((key) => params.has(key)) },
    h("summary", {}, "Other models and settings"),
    h(
      "div",
      { class: "stack" },
      h("div", { class: "row" }, picker.menu, field("Temperature (0 is greedy)", temperature)),
      toggle(
        `Try again until accepted, up to ${MOST_ATTEMPTS} times. Never part of a score.`,
        retry,
      ),
      picker.drop,
    ),
  );
  fill(
    root,
    heading(
      "A model that proves its answers",
      "Give a small transformer two numbers up to a million. It finds their greatest common divisor and writes a proof. " +
        "A few lines of exact arithmetic then check that proof, so you need not trust the model at all.",
    ),
    numbers,
    options,
    task.element,
    tampering,
    exhibit.element,
    inside.element,
  );
  prove({
    seed: /^\d{1,15}$/.test(params.get("seed") ?? "") ? Number(params.get("seed")) : undefined,
  });
}
