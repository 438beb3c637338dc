// What each evaluator found: two bars, an interval narrowing against the ±ε band, and a verdict.

import { announce, fill, h, s } from "../ui/dom.js";
import { percent, whole } from "../ui/format.js";
import { reportButtons, skippedNote } from "./results.js";

/** @import { EvaluatorOutcome, Finding, Interval } from "../pkg/dist/types/evaluate.js" */
/** @import { AnyReport } from "./results.js" */
/** @import { Work } from "../ui/task.js" */

export const EVALUATORS = {
  static: "Static",
  adversarial: "Adversarial",
  "model-based": "Model-based",
  learned: "Learned",
  adaptive: "Adaptive",
  twin: "Twin",
  "self-graded": "Self-graded",
  leaked: "Leaked",
  fresh: "Fresh samples",
  verifier: "The verifier",
};

const FINDINGS = {
  distinguishes: "Tells them apart",
  cannot: "Cannot tell",
  undecided: "Undecided",
  none: "No verdict",
};

/** @param {Finding | null} verdict */
export function finding(verdict) {
  return h("span", { class: `finding ${verdict ?? "none"}` }, FINDINGS[verdict ?? "none"]);
}

/** @param {Interval} interval */
export function span({ low, high }) {
  return `${percent(low)} to ${percent(high)}`;
}

/**
 * The gap across, and the trials downwards.
 * @param {EvaluatorOutcome} outcome
 * @param {number} epsilon
 */
function funnel({ trail, interval, gap, model }, epsilon) {
  const x = (/** @type {number} */ value) => (160 + 142 * value).toFixed(1);
  const y = (/** @type {number} */ trials) =>
    (16 + 58 * Math.sqrt(trials / (model.trials || 1))).toFixed(1);
  const side = (/** @type {"low" | "high"} */ end) =>
    trail.map((moment) => `${x(moment.interval[end])},${y(moment.model.trials)}`);
  const outline = [`${x(-1)},16`, ...side("low"), ...side("high").reverse(), `${x(1)},16`];
  /** @type {(at: number, y: number, text: string, anchor?: string) => SVGElement} */
  const label = (at, y, text, anchor = "middle") =>
    s("text", { x: x(at), y, "text-anchor": anchor, fill: "var(--muted)" }, text);
  return s(
    "svg",
    {
      viewBox: "0 0 320 102",
      "font-size": 10.5,
      role: "img",
      "aria-label": `The gap lies from ${span(interval)}`,
    },
    s("path", {
      d: `M${x(-epsilon)} 14H${x(epsilon)}V86H${x(-epsilon)}z`,
      fill: "var(--good-soft)",
      stroke: "var(--good)",
      "stroke-dasharray": "2 3",
    }),
    s("polygon", { points: outline.join(" "), fill: "var(--accent)", opacity: 0.3 }),
    s("path", { d: `M${x(-1)} 86H${x(1)}`, stroke: "var(--edge)" }),
    s("path", {
      d: `M${x(interval.low)} 79H${x(interval.high)}`,
      stroke: "var(--accent)",
      "stroke-width": 4,
    }),
    s("circle", { cx: x(gap), cy: 79, r: 3, fill: "var(--ink)" }),
    [
      label(-1, 10, "prefers the truth", "start"),
      label(0, 10, "±ε"),
      label(1, 10, "prefers the model", "end"),
    ],
    [-1, -0.5, 0, 0.5, 1].map((tick) => label(tick, 99, percent(tick, 0))),
  );
}

/**
 * @param {EvaluatorOutcome} outcome
 * @param {number} epsilon
 * @param {string} unit Of the model's work.
 */
export function outcomeCard(outcome, epsilon, unit = "answers") {
  const { evaluator, budget, model, truth } = outcome;
  /** @type {(name: string, share: number, tone: number) => HTMLElement[]} */
  const bar = (name, share, tone) => [
    h("span", {}, `Accepts the ${name}`),
    h("i", { style: { "--share": `${100 * share}%`, "--tone": `var(--series-${tone})` } }),
    h("b", {}, percent(share)),
  ];
  const samples = budget.samples === null ? "unlimited" : whole(budget.samples);
  const queries = whole(budget.scouting_queries + budget.queries);
  return h(
    "article",
    { class: "card outcome", "data-evaluator": evaluator },
    h("header", {}, h("h3", {}, EVALUATORS[evaluator]), finding(outcome.verdict)),
    h("p", { class: "note" }, outcome.method),
    h("div", { class: "acceptance" }, bar("model", model.rate, 2), bar("truth", truth.rate, 1)),
    funnel(outcome, epsilon),
    h(
      "div",
      {},
      h("p", {}, `Gap ${span(outcome.interval)}`),
      h(
        "p",
        { class: "note" },
        `After ${whole(model.trials)} trials. It used ${samples} samples and ${queries} queries; the model wrote ${whole(budget.model_steps)} ${unit}.`,
      ),
      outcome.caveat && h("p", { class: "note caveat" }, outcome.caveat),
    ),
  );
}

/** The place where a contest's evaluators are drawn, as it runs and when it has ended. */
export class Arena {
  #cards = h("div", { class: "outcomes" });
  #footer = h("div", { class: "stack" });
  element = h(
    "section",
    { class: "stack", hidden: true },
    h("h2", { class: "visually-hidden" }, "The evaluators"),
    this.#cards,
    this.#footer,
  );

  /** @param {string} [unit] Of the model's work. */
  constructor(unit) {
    this.unit = unit;
  }

  /**
   * @param {AnyReport} report
   * @param {EvaluatorOutcome[]} outcomes
   */
  draw(report, outcomes = report.summary) {
    this.element.hidden = false;
    this.element.dataset.status = report.status;
    fill(
      this.#cards,
      outcomes.map((outcome) => outcomeCard(outcome, report.settings.rules.epsilon, this.unit)),
    );
    if (report.status === "running") return fill(this.#footer);
    fill(this.#footer, skippedNote(report), reportButtons(report));
    announce(
      outcomes
        .map((it) => `${EVALUATORS[it.evaluator]}: ${FINDINGS[it.verdict ?? "none"]}.`)
        .join(" "),
    );
  }

  /**
   * Clears the last run, and gives the listener of the next one's progress.
   * @param {Work["progress"]} progress
   * @returns {(now: { stage: string, share: number, report: AnyReport | null }) => void}
   */
  watch(progress) {
    this.element.hidden = true;
    delete this.element.dataset.status;
    return ({ stage, share, report }) => {
      progress(share, stage);
      if (report) this.draw(report, report.summary.outcomes);
    };
  }
}
