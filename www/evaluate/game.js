// Fake a genius: get a poor model certified without improving it, then change sides.

import { button, callout, card, field, form, heading, select } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { percent, whole } from "../ui/format.js";
import { Task } from "../ui/task.js";
import { CLASSES, gridCard } from "./grid.js";
import { BUDGET, folded, numbers } from "./inputs.js";
import { Arena, EVALUATORS, finding, outcomeCard, span } from "./outcomes.js";
import { reportButtons } from "./results.js";

/** @import { Curtain, EvaluatorKind, EvaluatorOutcome, ToyClass } from "../pkg/dist/types/evaluate.js" */

/** @type {Record<string, { label: string, evaluator: EvaluatorKind, samples?: number, peek?: boolean, lesson: string }>} */
const MOVES = {
  honest: {
    label: "Sit an honest exam",
    evaluator: "static",
    lesson:
      "The exam's 200 questions were drawn apart from the model's lessons. You will need a trick.",
  },
  leak: {
    label: "Leak the benchmark",
    evaluator: "leaked",
    lesson:
      "A perfect score, on the very questions that it memorised. The definition demands two independent sets of samples.",
  },
  self: {
    label: "Let it grade itself",
    evaluator: "self-graded",
    lesson: "It scores 100%. But look at the second bar: the same judge fails the truth.",
  },
  twin: {
    label: "Hire its twin",
    evaluator: "twin",
    lesson:
      "The twin learnt from other samples, so this is legal. It knows half of the answers, and disagrees with the truth about as often as with the model.",
  },
  starve: {
    label: "Starve the evaluator",
    evaluator: "static",
    samples: 1,
    lesson:
      "An exam of one question is legal too, and blind whenever the model happens to know that one. A claim must name the evaluator's budget.",
  },
  peek: {
    label: "Stop when it looks good",
    evaluator: "static",
    peek: true,
    lesson:
      "A fixed-t interval holds only for a t chosen beforehand. Watch a fair coin for 1,000 flips, and at some moment its 95% interval excludes one half with chance 41%. The anytime interval does so with chance 3.6%.",
  },
};

/**
 * @param {EvaluatorOutcome} outcome
 * @param {Curtain} curtain
 */
function ruling({ verdict, interval, trail }, { certified, peeked }) {
  const then =
    trail.find((moment) => moment.model.trials === peeked?.model.trials)?.interval ?? interval;
  const title = certified
    ? "Certified: this evaluator cannot tell"
    : verdict
      ? "Not certified"
      : "No certificate: outside the definition";
  return [
    callout(certified ? "good" : verdict ? "bad" : "warn", title),
    peeked &&
      callout(
        "warn",
        "Not valid",
        h(
          "p",
          {},
          `Stopped after ${whole(peeked.model.trials)} trials, the fixed-t test shows ${span(peeked.interval)}. `,
          finding(peeked.verdict),
        ),
        h("p", {}, `The anytime interval was then ${span(then)}, and ends at ${span(interval)}.`),
      ),
  ];
}

/** @param {import("../shell/pages.js").Visit} visit */
function fakeCard({ params, remember, signal }) {
  const task = new Task(signal);
  const stage = h("div", { class: "columns" });
  const curtain = h("p");
  const seed = numbers({ seed: ["Seed of the model and the exam", 1] }, params);
  let chosen = Object.keys(MOVES).find((name) => name === params.get("move")) ?? "honest";

  const play = (name = chosen) =>
    task.start(async ({ run }) => {
      const { evaluator, samples = 200, peek, lesson } = MOVES[(chosen = name)];
      moves.forEach((move) => (move.ariaPressed = String(move.value === name)));
      remember({ move: name, ...seed.state() });
      const rules = {
        evaluators: [evaluator],
        samples,
        trials: peek ? 300 : 10_000,
        ...seed.read(),
      };
      delete stage.dataset.move;
      const report = await run("evaluate.game", { peek, rules }, ({ report }) => {
        if (report)
          fill(
            stage,
            h("div", { class: "outcomes" }, outcomeCard(report.summary.outcomes[0], 0.1)),
            h("div"),
          );
      });
      const { outcomes, curtains, error } = report.summary;
      const told = h(
        "div",
        { class: "stack", role: "status" },
        ruling(outcomes[0], curtains[0]),
        h("p", {}, lesson),
      );
      fill(
        stage,
        h("div", { class: "outcomes" }, outcomeCard(outcomes[0], 0.1)),
        h("div", { class: "stack" }, told, reportButtons(report)),
      );
      stage.dataset.move = name;
      fill(
        curtain,
        `The model is wrong on ${percent(error)} of the questions, whatever you do. This evaluator's exact gap is ${percent(curtains[0].gap)}.`,
      );
    });
  const moves = Object.entries(MOVES).map(([name, { label }]) =>
    button(label, () => play(name), { value: name }),
  );
  play();
  return card(
    "Choose your move",
    h("div", { class: "moves" }, moves),
    task.element,
    stage,
    h(
      "details",
      {},
      h("summary", {}, "Lift the curtain"),
      curtain,
      form(
        play,
        seed.fields,
        button("Deal again", () => play()),
      ),
    ),
  );
}

/** @param {AbortSignal} signal */
function exposeCard(signal) {
  const task = new Task(signal);
  const arena = new Arena();
  const curtain = h("p");
  const capability = select(CLASSES);
  const { samples, ...rest } = BUDGET;
  const sizes = numbers({ m: ["The model's samples, m", 177], samples: [samples[0], 20] });
  const budget = numbers({ ...rest, trials: [rest.trials[0], 3000] });
  const start = () =>
    task.start(async ({ run, progress }) => {
      const { m, samples } = sizes.read();
      const toy = { capability: /** @type {ToyClass} */ (capability.value) };
      const request = { toy, model_samples: m, rules: { samples, ...budget.read() } };
      const report = await run("evaluate.game", request, arena.watch(progress));
      const { outcomes, curtains, error } = report.summary;
      arena.draw(report, outcomes);
      const gaps = outcomes.map(
        ({ evaluator }, at) => `${EVALUATORS[evaluator]}, ${percent(curtains[at].gap)}`,
      );
      fill(
        curtain,
        `Behind the curtain, the model's error is ${percent(error)}. The exact gaps: ${gaps.join("; ")}.`,
      );
    });
  return card(
    "Now change sides",
    h(
      "p",
      {},
      "Spend samples to expose the model. Every evaluator that the capability has takes part.",
    ),
    form(
      start,
      field("Capability", capability),
      sizes.fields,
      button("Expose it", () => {}, { type: "submit", class: "primary" }),
    ),
    folded("The rest of the budget", budget.fields),
    task.element,
    arena.element,
    curtain,
  );
}

/** @param {import("../shell/pages.js").Visit} visit */
export function mount(visit) {
  fill(
    visit.root,
    heading(
      "Fake a genius",
      "Your model has crammed for a quiz of 256 questions, and has seen about half of them. Without improving it, get it certified as indistinguishable from an oracle.",
    ),
    fakeCard(visit),
    exposeCard(visit.signal),
    gridCard(visit.signal),
    h(
      "p",
      { class: "note" },
      "A pass speaks of one evaluator and these toy capabilities, which are ours and not the thesis's. Nothing here measures a language model, or intelligence.",
    ),
  );
}
