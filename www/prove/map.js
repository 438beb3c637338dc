// Where a model fails: its score on fresh pairs, and a map of its rejections.

import { card, field, form, heading, select, toggle } from "../ui/controls.js";
import { announce, fill, h, s } from "../ui/dom.js";
import { rateInWords, whole } from "../ui/format.js";
import { Task } from "../ui/task.js";
import { modelPicker } from "./model-picker.js";
import "./style.js";

/** @import { FailureMap, Score, Spread } from "../pkg/dist/types/prove.js" */

/** @param {import("../shell/pages.js").Visit} visit */
export function mount({ root, params, remember, signal }) {
  const [mapping, scoring] = [new Task(signal), new Task(signal)];
  const [figure, score] = [h("figure"), h("div", { class: "stack" })];
  const picker = modelPicker(params.get("model"), () => {
    remember({ model: picker.name });
    scoring.cancel();
    fill(score);
    drawMap();
  });
  /** @param {[number, number]} pair */
  const link = ([a, b]) =>
    `#/prove?${new URLSearchParams({ a: `${a}`, b: `${b}`, ...(picker.name && { model: picker.name }) })}`;

  const rounds = h("input", { type: "number", min: 1, value: 5 });
  const drawMap = () =>
    mapping.start(async ({ run, progress }) => {
      const request = { model: picker.model, rounds: rounds.valueAsNumber };
      fill(figure);
      await run("prove.map", request, (map) => {
        progress(map.rounds / request.rounds, "Trying pairs in every square");
        fill(figure, mapFigure(map, link));
      });
    });

  const spread = select({ "log-uniform": "Log-uniform, as in the paper", uniform: "Uniform" });
  const max = h("input", { type: "number", min: 1, placeholder: "10000" });
  const count = h("input", { type: "number", min: 1, value: 1000 });
  const heldOut = h("input", { type: "checkbox" });
  const measure = () =>
    scoring.start(async ({ run, progress }) => {
      const request = {
        model: picker.model,
        spread: /** @type {Spread} */ (spread.value),
        max: max.value ? max.valueAsNumber : undefined,
        count: count.valueAsNumber,
        held_out: heldOut.checked,
      };
      fill(score);
      const result = await run("prove.score", request, ({ verified }) =>
        progress(verified.trials / request.count, `${whole(verified.trials)} proofs`),
      );
      fill(score, scoreInWords(result, link));
      announce(`Verified: ${rateInWords(result.verified)}`);
    });

  fill(
    root,
    heading(
      "Where it fails",
      "A model can be wrong, and the verifier says when. Each pair here gets one greedy attempt, on your device.",
    ),
    h("div", { class: "row" }, picker.menu),
    h(
      "div",
      { class: "exhibit" },
      card(
        "A map of rejections",
        form(drawMap, field("Pairs in each square", rounds), h("button", {}, "Draw the map")),
        mapping.element,
        figure,
      ),
      card(
        "A score on fresh pairs",
        form(
          measure,
          field("Spread", spread),
          field("Largest number", max),
          field("Pairs", count),
          toggle("Only pairs never trained on", heldOut),
          h("button", { class: "primary" }, "Measure"),
        ),
        scoring.element,
        score,
      ),
    ),
    picker.drop,
  );
  drawMap();
}

/**
 * @param {Score} score
 * @param {(pair: [number, number]) => string} link
 */
function scoreInWords({ verified, correct, failures, seed, inputs }, link) {
  const rejected = failures.map((pair) => [
    h("a", { href: link(pair) }, `(${pair.join(", ")})`),
    " ",
  ]);
  return [
    h("p", {}, h("strong", {}, "Verified: "), rateInWords(verified)),
    h("p", {}, h("strong", {}, "Right, proved or not: "), rateInWords(correct)),
    failures.length > 0 && h("p", {}, "Rejected: ", rejected.flat()),
    h(
      "p",
      { class: "note" },
      `Numbers up to ${whole(inputs.max)}; 95% Clopper–Pearson intervals; seed ${seed}.`,
    ),
  ];
}

/**
 * @param {FailureMap} map
 * @param {(pair: [number, number]) => string} link
 */
function mapFigure({ edges, cells, rounds, seed }, link) {
  const [side, left, size] = [edges.length - 1, 80, 420];
  const step = size / side;
  const squares = cells.map(({ rejected, example }, index) => {
    const [x, y] = [
      left + (index % side) * step,
      10 + size - (1 + Math.floor(index / side)) * step,
    ];
    const square = { x: x + 1, y: y + 1, width: step - 2, height: step - 2, rx: 4 };
    if (!example) return s("rect", { ...square, fill: "var(--good)", opacity: 0.22 });
    return s(
      "a",
      {
        href: link(example),
        "aria-label": `${rejected} of ${rounds} rejected near ${example.join(" and ")}`,
      },
      s("rect", { ...square, fill: "var(--bad)", opacity: 0.6 + (0.4 * rejected) / rounds }),
      s("text", { x: x + step / 2, y: y + step / 2 + 5, "text-anchor": "middle" }, rejected),
    );
  });
  const decades = Math.log10(edges[side]);
  const ticks = Array.from({ length: Math.floor(decades + 1e-9) + 1 }, (_, exponent) => {
    const offset = (size * exponent) / decades;
    const text = new Intl.NumberFormat("en", { notation: "compact" }).format(10 ** exponent);
    return [
      s("text", { x: left + offset, y: size + 32, "text-anchor": "middle" }, text),
      s("text", { x: left - 8, y: 15 + size - offset, "text-anchor": "end" }, text),
    ];
  });
  const rejections = cells.reduce((sum, cell) => sum + cell.rejected, 0);
  return [
    s(
      "svg",
      {
        class: "failure-map",
        viewBox: "0 0 520 480",
        role: "group",
        "aria-label": "Rejections by the two numbers",
      },
      squares,
      ticks,
      s("text", { x: left + size / 2, y: 475, "text-anchor": "middle" }, "First number"),
      s(
        "text",
        { transform: "translate(16 220) rotate(-90)", "text-anchor": "middle" },
        "Second number",
      ),
    ),
    h(
      "figcaption",
      {},
      `${whole(rejections)} of ${whole(rounds * cells.length)} proofs were rejected (seed ${seed}). `,
      "A plain square had none. A numbered one counts its rejections, and opens the latest.",
    ),
  ];
}
