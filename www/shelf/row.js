// One prover's row on the shelf: its scores, its card, and a button that measures it again.

import { button } from "../ui/controls.js";
import { announce, fill, h, loadStyle } from "../ui/dom.js";
import { percent, whole } from "../ui/format.js";
import { Task } from "../ui/task.js";

/** @import { Card, Phase, Rate, ShelfScore, ShelfTrial, Subject } from "../pkg/dist/types/shelf.js" */

await loadStyle(import.meta.resolve("./shelf.css"));

/** Inputs in a live measurement. */
const LIVE_INPUTS = 1000;

/**
 * @typedef {object} Entry
 * @property {string} title
 * @property {Subject} subject
 * @property {number | null} [max]
 * @property {ShelfScore} [score] The recorded score. Without one the row is measured at once.
 * @property {[number, number | null] | null} [paper] The paper's correctness and Verifiability.
 * @property {Card} [card]
 * @typedef {Pick<ShelfTrial, "held_out" | "sampled">} View
 */

/**
 * Rows under a key to their bars.
 * @param {Entry[]} entries
 * @param {View} view
 * @param {AbortSignal} signal
 */
export function rows(entries, view, signal) {
  /** @type {(kind: string, text: string) => HTMLElement} */
  const key = (kind, text) => h("li", {}, h("span", { class: `shelf-key shelf-${kind}` }), text);
  return h(
    "div",
    {},
    h(
      "ul",
      { class: "legend" },
      key("proved", "Proved (Verifiability)"),
      key("right", "Right (correctness)"),
      entries.some((entry) => entry.paper) &&
        key("paper", "Proved by the paper’s full-size model, to 10,000"),
    ),
    h(
      "ul",
      { class: "shelf" },
      entries.map((entry) => row(entry, view, signal)),
    ),
  );
}

/**
 * @param {Entry} entry
 * @param {View} view
 * @param {AbortSignal} signal
 */
function row({ title, subject, max, score, paper, card }, view, signal) {
  const task = new Task(signal);
  const live = h("div");
  const measure = () =>
    task.start(async ({ run, progress }) => {
      const seed = crypto.getRandomValues(new Uint32Array(1))[0];
      const trial = { ...view, inputs: LIVE_INPUTS, seed };
      const draw = (/** @type {ShelfScore} */ soFar) => {
        const { trials } = soFar.verifiability;
        progress(trials / LIVE_INPUTS, "Measuring");
        fill(live, scoreBar(soFar, `Measured here on ${whole(trials)} inputs, seed ${seed}`));
      };
      const result = await run("shelf.measure", { subject, max: max ?? undefined, trial }, draw);
      draw(result);
      announce(`${title}: ${percent(result.verifiability.rate)} proved`);
    });
  if (!score) measure();
  const theirs =
    paper &&
    `The paper’s, to 10,000: ${paper[1] === null ? "none" : percent(paper[1])} proved, ${percent(paper[0])} right`;
  return h(
    "li",
    {},
    h("div", { class: card ? "shelf-name" : "shelf-name yardstick" }, title),
    h("div", { class: "shelf-score" }, score && scoreBar(score, theirs, paper?.[1]), live),
    button("Recompute", measure, { class: "small", "aria-label": `Recompute ${title}` }),
    task.element,
    card && cardDetails(card, subject),
  );
}

/**
 * @param {ShelfScore} score
 * @param {string | null} [note]
 * @param {number | null} [mark] The paper's Verifiability.
 */
function scoreBar({ correctness, verifiability }, note, mark) {
  /** @type {(kind: string, property: string, share: number) => HTMLElement} */
  const piece = (kind, property, share) =>
    h("span", { class: `shelf-${kind}`, style: { [property]: `${100 * share}%` } });
  /** @type {(name: string, rate: Rate) => HTMLElement} */
  const figure = (name, { rate, interval }) =>
    h(
      "span",
      {},
      h("strong", {}, `${percent(rate)} ${name}`),
      h("span", { class: "note" }, ` (${percent(interval.low)} to ${percent(interval.high)})`),
    );
  return [
    h(
      "div",
      { class: "shelf-bar" },
      piece("right", "width", correctness.rate),
      piece("proved", "width", verifiability.rate),
      mark != null && piece("paper", "left", mark),
    ),
    h(
      "div",
      { class: "shelf-figures" },
      figure("proved", verifiability),
      figure("right", correctness),
      note && h("span", { class: "note" }, note),
    ),
  ];
}

/**
 * @param {Card} card
 * @param {Subject} subject
 */
function cardDetails({ weights, config, phases }, subject) {
  const task = config?.task;
  const name = "model" in subject && typeof subject.model === "string" && subject.model;
  const format =
    task?.system === "gcd" &&
    `${task.encoding.format} in base ${task.encoding.base}, inputs up to ${whole(task.max_input)}.`;
  const size =
    config &&
    `A nanoGPT of ${config.size.layers} layers, ${config.size.heads} heads and width ${config.size.width}.`;
  return h(
    "details",
    {},
    h("summary", {}, `Card: ${whole(weights)} weights`),
    h(
      "div",
      { class: "stack" },
      h(
        "p",
        {},
        [size, format].filter(Boolean).join(" "),
        !config &&
          "It works before it claims, in a format of our own: an easier task than the paper’s.",
        name &&
          task?.system !== "sumcheck" && [
            " ",
            h("a", { href: `#/prove?model=${name}&a=46&b=39` }, "Watch it attempt a proof"),
          ],
      ),
      phases.map(phaseInWords),
    ),
  );
}

/** @param {Phase} phase */
function phaseInWords({ method, step, batch, seed, passes, seconds, backend, command }) {
  const compute =
    passes > 0 &&
    `: ${whole(Math.round(passes / 1e6))} million token passes, ${Math.round(seconds)} s on the ${backend.toUpperCase()}`;
  return h(
    "div",
    {},
    h("strong", {}, method),
    `, ${whole(step)} steps of ${whole(batch)}, seed ${seed}`,
    compute,
    h("pre", {}, command),
  );
}
