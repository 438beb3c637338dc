// Train in the tab: Transcript Learning, then RLVF, in sittings short enough to draw between.

import { Chart } from "../ui/chart.js";
import { button, card, field, form, heading } from "../ui/controls.js";
import { announce, fill, h, save } from "../ui/dom.js";
import { percent, whole } from "../ui/format.js";
import { Task } from "../ui/task.js";
import { COMPUTE_AXIS, SHARE_AXIS, curves } from "./curves.js";
import { rows } from "./row.js";

/** @import { Phase } from "../pkg/dist/types/shelf.js" */
/** @import { Entry } from "./row.js" */

const SITTING_SECONDS = 0.5;
const PROBES = 20;

/** Each setting's label and default, by its name in the address. */
const SETTINGS = {
  max: ["Largest input", 30],
  tl: ["Steps of TL", 150],
  rlvf: ["Steps of RLVF", 300],
  seed: ["Seed", 1],
};

/**
 * @typedef {object} Training
 * @property {Record<string, number>} settings
 * @property {File[]} finished The model after each finished phase.
 * @property {File} [checkpoint] The phase under way.
 * @property {Phase[]} phases
 */

/**
 * Outlives the page, so that a visit to another room only pauses it.
 * @type {Training | undefined}
 */
let training;

/** @param {import("../shell/pages.js").Visit} visit */
export function mount({ root, params, remember, signal }) {
  const task = new Task(signal);
  const boxes = Object.entries(SETTINGS).map(([name, [label, usual]]) => {
    const value = training?.settings[name] ?? params.get(name) ?? usual;
    return {
      name,
      label: String(label),
      input: h("input", { type: "number", min: 0, step: 1, value }),
    };
  });
  const chart = new Chart("Correctness and Verifiability as the model learns", { height: 340 });
  const status = h("p", { class: "training-status" });
  const results = h("div");
  let isPausing = false;
  let isRunning = false;
  const pause = button("Pause", () => (isRunning ? (isPausing = true) : go(training)));
  const keep = button("Save the model", () => {
    const file = training?.checkpoint ?? training?.finished.at(-1);
    if (file) save(file.name, file);
  });

  const draw = () => {
    const phases = training?.phases ?? [];
    const isFinished = training?.finished.length === 2;
    pause.textContent = isRunning || !training || isFinished ? "Pause" : "Resume";
    pause.disabled = !isRunning && (!training || isFinished);
    keep.disabled = phases.length === 0;
    fill(
      status,
      progressInWords(phases, isFinished ? "Finished" : isRunning ? "Training" : "Paused"),
    );
    const [taught = [], reinforced = []] = curves(phases, true, "verifiability");
    chart.draw({
      x: { ...COMPUTE_AXIS, max: phases.length > 0 ? undefined : 1e6 },
      y: SHARE_AXIS,
      series: [
        {
          name: "Right",
          points: curves(phases, true, "correctness").flat(),
          style: "dashed",
          colour: 3,
        },
        { name: "Proved, learning from honest proofs (TL)", points: taught, colour: 1 },
        { name: "Proved, learning from the verifier (RLVF)", points: reinforced, colour: 2 },
      ],
    });
    fill(results, training && isFinished && comparison(training, signal));
  };

  /** Trains until paused or finished. A new run replaces the old only once it has taken a step. */
  const go = (/** @type {Training | undefined} */ state) =>
    task.start(async ({ run, progress, signal: own }) => {
      if (!state) return;
      const { max, tl, rlvf, seed } = state.settings;
      for (const { name, label } of boxes) {
        const least = name === "seed" ? 0 : 1;
        const value = state.settings[name];
        if (!(Number.isInteger(value) && value >= least && value <= 1e9))
          throw new Error(`${label} must be a whole number from ${least} to 1,000,000,000`);
      }
      [isRunning, isPausing] = [true, false];
      own.addEventListener("abort", () => {
        isRunning = false;
        draw();
      });
      try {
        while (state.finished.length < 2 && !isPausing) {
          const [from] = state.finished;
          const report = await run("train.paper", {
            settings: { max, seed, rlvf: !!from, steps: from ? rlvf : tl },
            from,
            probes: PROBES,
            sitting: { seconds: SITTING_SECONDS, resume: state.checkpoint },
          });
          const name = `${from ? "tl-rlvf" : "tl"}.safetensors`;
          const model = new File([report.file], report.finished ? name : `${name}.checkpoint`);
          state.phases = (await run("shelf.card", { model })).phases;
          state.checkpoint = report.finished ? undefined : model;
          if (report.finished) state.finished.push(model);
          training = state;
          progress(
            (report.step + (from ? tl : 0)) / (tl + rlvf),
            from ? "RLVF" : "Transcript Learning",
          );
          draw();
        }
      } finally {
        if (!own.aborted) {
          isRunning = false;
          draw();
          announce(status.textContent ?? "");
        }
      }
    });

  const start = () => {
    const settings = Object.fromEntries(
      boxes.map(({ name, input }) => [name, input.valueAsNumber]),
    );
    remember(settings);
    go({ settings, finished: [], phases: [] });
  };

  fill(
    root,
    heading(
      "Train a prover in this tab",
      "A tiny transformer starts from random weights. First it imitates honest proofs. Then the " +
        "teacher leaves, and it learns from nothing but the verifier’s verdicts on its own attempts.",
    ),
    card(
      "Training",
      form(
        start,
        boxes.map(({ label, input }) => field(label, input)),
        h("button", { class: "primary" }, "Train from scratch"),
        pause,
        keep,
      ),
      task.element,
      status,
      chart.element,
      h(
        "p",
        { class: "note" },
        "Each point is one attempt, sampled at temperature 1, at the same 500 log-uniform pairs. On so " +
          "small a range most of them also come up in training. A saved model runs in the Prove room and on the command line.",
      ),
    ),
    results,
  );
  draw();
}

/**
 * @param {Phase[]} phases
 * @param {string} state
 */
function progressInWords(phases, state) {
  const phase = phases.at(-1);
  const latest = phase?.curve.at(-1)?.sampled;
  if (!phase || !latest) return "Not started.";
  return (
    `${state}: ${phase.method}, step ${whole(phase.step)} of ${whole(phase.steps)}. ` +
    `${percent(latest.correctness, 0)} right, ${percent(latest.verifiability, 0)} proved.`
  );
}

/**
 * @param {Training} finished
 * @param {AbortSignal} signal
 */
function comparison({ finished: [taught, reinforced], settings: { max } }, signal) {
  /** @type {Entry[]} */
  const entries = [
    { title: "Yours, after TL", subject: { model: taught }, max },
    { title: "Yours, after RLVF", subject: { model: reinforced }, max },
    { title: "Always the smaller input", subject: { yardstick: { kind: "divisor" } }, max },
  ];
  return card(
    "What the verifier taught it",
    rows(entries, { held_out: false, sampled: true }, signal),
  );
}
