// Definition 3.3 as an experiment: an m-by-n grid of verdicts under the closed-form boundary.

import { call } from "../shell/backend.js";
import { svgText } from "../ui/chart.js";
import { button, card, field, form, select } from "../ui/controls.js";
import { fill, h, s, save } from "../ui/dom.js";
import { percent, sentence, whole } from "../ui/format.js";
import { Task } from "../ui/task.js";
import { TOLERANCES, folded, numbers } from "./inputs.js";
import { EVALUATORS, span } from "./outcomes.js";
import { results } from "./results.js";

/** @import { EvaluatorKind, GridSettings, GridSummary, ToyClass } from "../pkg/dist/types/evaluate.js" */

export const CLASSES = { trivia: "Trivia", threshold: "Threshold", coin: "Coin" };

/** @type {Record<ToyClass, EvaluatorKind[]>} */
const OFFERED = {
  trivia: ["static", "adversarial", "model-based", "twin", "self-graded", "leaked"],
  threshold: ["learned", "fresh"],
  coin: ["adaptive", "fresh"],
};

const LOOKS = {
  holds: ["holds", "good"],
  fails: ["fails", "bad"],
  undecided: ["?", "warn"],
  none: ["none", "warn"],
};

/** @param {{ settings: GridSettings, summary: GridSummary }} report */
function picture({ settings: { model_samples: ms, samples: ns }, summary }) {
  const [left, width, height] = [56, 600 / ms.length, 38];
  const bottom = 20 + height * ns.length;
  /** @type {(x: number, y: number, text: string, fill?: string) => SVGElement} */
  const label = (x, y, text, fill = "var(--muted)") =>
    s("text", { x, y, fill, "text-anchor": "middle" }, text);
  const cells = summary.cells.map((cell, at) => {
    const [x, y] = [
      left + width * (at % ms.length),
      bottom - height * (Math.floor(at / ms.length) + 1),
    ];
    const [text, tone] = LOOKS[cell.verdict ?? "none"];
    return s(
      "g",
      {},
      s(
        "title",
        {},
        `Blind in ${percent(cell.pass_rate)} of trainings; π lies from ${span(cell.interval)}`,
      ),
      s("rect", {
        x: x + 1,
        y: y + 1,
        width: width - 2,
        height: height - 2,
        rx: 4,
        fill: `var(--${tone}-soft)`,
      }),
      label(x + width / 2, y + 24, text, `var(--${tone})`),
    );
  });
  // In each row, the line passes to the left of the first m that the closed form allows.
  const steps = summary.boundary.flatMap((least, row) => {
    const x = left + width * ms.filter((m) => m < (least ?? Infinity)).length;
    return least === null
      ? []
      : [`${x},${bottom - height * row}`, `${x},${bottom - height * (row + 1)}`];
  });
  const total = bottom + 42;
  return s(
    "svg",
    {
      class: "sample-grid",
      viewBox: `0 0 660 ${total}`,
      "font-size": 14,
      role: "img",
      "aria-label": "Verdicts by m and n. The table below has the same.",
    },
    cells,
    s("polyline", {
      points: steps.join(" "),
      fill: "none",
      stroke: "var(--ink)",
      "stroke-width": 3,
      "stroke-linejoin": "round",
    }),
    ms.map((m, at) => label(left + width * (at + 0.5), bottom + 17, whole(m))),
    ns.map((n, at) => label(left - 24, bottom - height * at - 14, whole(n))),
    [
      label(left + 300, total - 4, "The model's samples, m"),
      s("text", { y: 12, fill: "var(--muted)" }, "The evaluator's samples, n"),
    ],
  );
}

/** @param {AbortSignal} signal */
export function gridCard(signal) {
  const task = new Task(signal);
  const pairs = Object.entries(OFFERED).flatMap(([toy, kinds]) =>
    kinds.map((kind) => [
      `${toy} ${kind}`,
      `${CLASSES[/** @type {ToyClass} */ (toy)]}: ${EVALUATORS[kind].toLowerCase()}`,
    ]),
  );
  const pair = select(Object.fromEntries(pairs));
  const learner = select({ frequency: "Frequency", majority: "Majority" });
  const settings = numbers({
    repeats: ["Trainings, R", 300],
    queries: ["Queries a trial, r", 5],
    tables: ["Trivia tables, M", 1],
    threshold: ["Threshold, θ", 0.5],
    bias: ["Coin's bias, p", 0.7],
    delta: ["Failures allowed, δ", 0.05],
    ...TOLERANCES,
  });
  const [cost, drawing, details] = [
    h("span", { class: "note" }),
    h("div"),
    h("div", { class: "stack" }),
  ];

  const request = () => {
    const [capability, evaluator] = pair.value.split(" ");
    const { tables, threshold, bias, ...rest } = settings.read();
    const toy = {
      capability,
      tables,
      thresholds: [threshold],
      biases: [bias],
      learner: learner.value,
    };
    return /** @type {Partial<GridSettings>} */ ({ toy, evaluator, ...rest });
  };
  const showCost = async () => {
    try {
      fill(cost, `It takes ${whole(await call("evaluate.cost", request()))} steps.`);
    } catch (error) {
      fill(cost, sentence(/** @type {Error} */ (error).message));
    }
  };
  /** @param {import("./results.js").AnyReport} report */
  const draw = async (report) => {
    const svg = picture(report);
    fill(drawing, svg);
    if (report.status === "running") return fill(details);
    const [table, buttons] = await results(report);
    buttons.append(
      button("Save the grid", () => save("spyhop-grid-picture.svg", svgText(svg)), {
        class: "small",
      }),
    );
    fill(
      details,
      h(
        "p",
        { class: "note" },
        `A question mark is undecided. "Holds" speaks of the ${report.summary.capabilities} tested, not of the class. The line, where there is one, is the closed form: for Threshold, where π reaches 1 − δ; for Trivia, where the mean gap falls to ε.`,
      ),
      h("details", {}, h("summary", {}, "Every cell"), table),
      buttons,
    );
  };
  const start = () =>
    task.start(async ({ run, progress }) => {
      const report = await run("evaluate.grid", request(), ({ stage, share, report }) => {
        progress(share, stage);
        if (report) draw(report);
      });
      await draw(report);
    });

  const element = card(
    "How many samples does it take?",
    h(
      "p",
      {},
      "The thesis calls a learner pseudointelligent if, trained on m samples, it almost always fools an evaluator trained on n others. Each cell trains both, hundreds of times.",
    ),
    form(
      start,
      field("Capability and evaluator", pair),
      button("Fill the grid", () => {}, { type: "submit", class: "primary" }),
      cost,
    ),
    folded("The experiment's settings", settings.fields, field("Coin's learner", learner)),
    task.element,
    drawing,
    details,
  );
  element.addEventListener("change", showCost);
  showCost();
  return element;
}
