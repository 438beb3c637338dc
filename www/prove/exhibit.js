// A proof in three stages: the model's working, its claim, and the verifier's checks.

import { announce, fill, h } from "../ui/dom.js";
import { whole } from "../ui/format.js";
import { combination, examination, VERDICTS } from "./verdict.js";

/** @import { Line, Proof } from "../pkg/dist/types/prove.js" */

/** A proof takes milliseconds. Its parts are let in over this long, so that the eye can follow. */
const ENTRANCE_S = 1.4;

/** @type {Record<string, string>} */
const FIELDS = { k: "claim", u: "coefficient of a", v: "coefficient of b" };

/** @type {(step: number, title: string) => HTMLElement} */
const stage = (step, title) => h("h2", { class: "stage", "data-step": step }, title);

export class Exhibit {
  #working = h("ol", { class: "working" });
  #provenance = h("p", { class: "note" });
  #claim = h("div");
  #checks = h("div", { class: "stack" });
  element = h(
    "div",
    { class: "exhibit" },
    h(
      "section",
      { class: "card stack" },
      stage(1, "The model works"),
      this.#working,
      this.#provenance,
    ),
    h(
      "div",
      { class: "stack" },
      h("section", { class: "card stack" }, stage(2, "It claims"), this.#claim),
      h("section", { class: "card stack" }, stage(3, "The verifier checks"), this.#checks),
    ),
  );

  /**
   * Shows working that is not finished, and nothing of the last proof.
   * @param {Line[]} lines
   */
  showWorking(lines) {
    fill(this.#working, working(lines));
    for (const part of [this.#provenance, this.#claim, this.#checks]) fill(part);
  }

  /** @param {Proof} proof */
  show(proof) {
    const lines = working(proof.lines);
    const pace = Math.min(0.14, ENTRANCE_S / (lines.length + proof.checks.length + 2));
    let arrived = 0;
    /** @param {HTMLElement} element */
    const arrive = (element) => {
      element.classList.add("arrives");
      element.style.setProperty("--after", `${arrived++ * pace}s`);
      return element;
    };
    const seen = this.#working.childElementCount;
    fill(
      this.#working,
      lines.map((line, index) => (index < seen ? line : arrive(line))),
    );
    fill(this.#claim, arrive(claim(proof)));
    fill(this.#checks, examination(proof, arrive));
    fill(this.#provenance, provenance(proof));
    announce(
      proof.verdict === "accept"
        ? `Accepted: the greatest common divisor is ${proof.gcd}`
        : VERDICTS[proof.verdict],
    );
  }
}

/**
 * The lines as the model wrote them, mistakes and all.
 * @param {Line[]} lines
 */
function working(lines) {
  const remainders = lines.map(({ content }) => (content.kind === "row" ? content.r : 0));
  const [a, b] = remainders;
  return lines.flatMap(({ content }, index) => {
    if (content.kind === "field") {
      const name = h("span", { class: "note" }, FIELDS[content.name]);
      return [
        h(
          "li",
          {},
          h("span", { class: "division" }, `${content.name} = ${whole(content.value)}`),
          name,
        ),
      ];
    }
    const { role, times, r, u, v } = content;
    const [dividend, divisor] = [remainders[index - 2], remainders[index - 1]];
    // A row that only repeats a number puts the greater one first, and would be noise to a reader.
    if (role !== "step" || (times === 0 && r === dividend)) return [];
    const taken = `${Math.min(100, (100 * times * divisor) / dividend)}%`;
    const copy = divisor / dividend < 0.012 ? "200%" : `${100 / times}%`;
    return [
      h(
        "li",
        {},
        h(
          "span",
          { class: "division" },
          `${whole(dividend)} − ${whole(times)} × ${whole(divisor)} = `,
          h("b", {}, whole(r)),
        ),
        h("span", { class: "note" }, `which is ${combination({ a, b, u, v })}`),
        h("span", { class: "measure" }, h("span", { style: { "--taken": taken, "--copy": copy } })),
      ),
    ];
  });
}

/** @param {Proof} proof */
function claim(proof) {
  if (proof.gcd === null)
    return h("p", { class: "note" }, "The model wrote no claim that can be read.");
  const statement = `gcd(${whole(proof.a)}, ${whole(proof.b)}) = ${whole(proof.gcd)}`;
  const offer =
    proof.u === null
      ? "It offers no proof."
      : `Its proof: ${whole(proof.gcd)} = ${combination(proof)}`;
  const isRejected = proof.verdict !== "accept";
  return h(
    "div",
    {},
    h("div", { class: isRejected ? "claim rejected" : "claim" }, statement),
    h("p", { class: "note" }, isRejected && "Not proved. ", offer),
  );
}

/** @param {Proof} proof */
function provenance({ tokens, prompt_length, milliseconds, backend, attempts, seed, model }) {
  const written = `The ${model} model wrote ${whole(tokens.length - prompt_length)} tokens, one by one, in ${whole(Math.ceil(milliseconds))} ms`;
  return [
    `${written} on ${backend === "gpu" ? "WebGPU" : "your CPU"}. No calculator helped it.`,
    seed !== null && ` Sampled with seed ${seed}.`,
    attempts > 1 && ` This is attempt ${attempts}, so it is no measure of the model.`,
  ];
}
