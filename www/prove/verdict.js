// The verifier's checks and its decision, in words. Every figure comes from the verifier.

import { callout } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { whole } from "../ui/format.js";
import "./style.js";

/** @import { Check, Examination, Verdict } from "../pkg/dist/types/prove.js" */
/** @typedef {Record<"a" | "b" | "gcd" | "u" | "v", number | string | null>} Numbers */

/** @type {Record<Verdict, string>} */
export const VERDICTS = {
  accept: "Accepted",
  malformed: "Rejected: there is no readable proof",
  not_positive: "Rejected: the claim is not positive",
  not_divisor: "Rejected: the claim does not divide both numbers",
  bad_identity: "Rejected: the sum is not the claim",
};

/**
 * u × a + v × b, with its signs folded in.
 * @param {Omit<Numbers, "gcd">} numbers
 */
export function combination({ a, b, u, v }) {
  const [first, second] = [u, v].map((coefficient) => whole(coefficient ?? "?"));
  return `${first} × ${whole(a ?? "?")} ${second.startsWith("−") ? `− ${second.slice(1)}` : `+ ${second}`} × ${whole(b ?? "?")}`;
}

/**
 * @param {Check} check
 * @param {Numbers} numbers
 * @returns {[question: string, finding: string]}
 */
function inWords(check, numbers) {
  const claim = whole(numbers.gcd ?? "?");
  switch (check.check) {
    case "well_formed":
      return [
        "Is there a claim with a proof?",
        check.passed ? "Three whole numbers" : "None could be read",
      ];
    case "positive":
      return ["Is the claim positive?", `${claim} ${check.passed ? "≥" : "<"} 1`];
    case "divides": {
      const rest = check.passed ? "" : `, with ${whole(check.remainder)} left over`;
      return [
        `Does it divide ${whole(check.dividend)}?`,
        `${whole(check.quotient)} × ${claim}${rest}`,
      ];
    }
    case "identity":
      return ["Does the proof add up to it?", `${combination(numbers)} = ${whole(check.sum)}`];
  }
}

/**
 * The checks, then the decision.
 * @param {Examination & Numbers} result
 * @param {(element: HTMLElement) => HTMLElement} [arrive] Stages each part's entrance.
 */
export function examination(result, arrive = (element) => element) {
  const items = result.checks.map((check) => {
    const [question, finding] = inWords(check, result);
    const mark = h(
      "span",
      { class: "mark", role: "img", "aria-label": check.passed ? "Passed" : "Failed" },
      check.passed ? "✓" : "✗",
    );
    return arrive(
      h(
        "li",
        { class: check.passed ? null : "failed" },
        mark,
        h("strong", {}, question),
        h("span", { class: "note" }, finding),
      ),
    );
  });
  const decision =
    result.verdict === "accept"
      ? callout(
          "good",
          VERDICTS.accept,
          `The greatest common divisor is ${whole(result.gcd ?? "")}. Anything that divides both numbers divides that sum, so none is greater.`,
        )
      : callout(
          "bad",
          VERDICTS[result.verdict],
          "This is no answer. The claim may be right or wrong; it has not been proved.",
        );
  decision.dataset.verdict = result.verdict;
  return [h("ol", { class: "checks" }, items), arrive(decision)];
}
