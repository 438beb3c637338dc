// The shelf: the paper's methods at a small scale, beside the paper's table and the trivial provers.

import { Chart } from "../ui/chart.js";
import { card, dropZone, field, heading, select } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { percent, whole } from "../ui/format.js";
import { Task } from "../ui/task.js";
import { COMPUTE_AXIS, SHARE_AXIS, curves } from "./curves.js";
import { formats } from "./formats.js";
import { rows } from "./row.js";

/** @import { Card, ShelfRow } from "../pkg/dist/types/shelf.js" */
/** @import { Entry, View } from "./row.js" */

/** @param {import("../shell/pages.js").Visit} visit */
export function mount({ root, params, remember, signal }) {
  const task = new Task(signal);
  const fileTask = new Task(signal);
  const inputs = select(
    { fresh: "Fresh draws", "held-out": "Never seen in training" },
    params.get("inputs"),
  );
  const decoding = select(
    { sampled: "Sampled, as in the paper", greedy: "Greedy" },
    params.get("decoding"),
  );
  const recorded = h("div", { class: "stack" });
  const ownRows = h("div");
  /** @type {ShelfRow[]} */
  let shelf = [];
  /** @type {Entry[]} */
  let own = [];
  let drawing = new AbortController();
  signal.addEventListener("abort", () => drawing.abort());

  const view = () => ({
    held_out: inputs.value === "held-out",
    sampled: decoding.value === "sampled",
  });
  const drawOwn = () => fill(ownRows, own.length > 0 && rows(own, view(), drawing.signal));
  const draw = () => {
    drawing.abort();
    drawing = new AbortController();
    if (shelf.length > 0) fill(recorded, sections(shelf, view(), drawing.signal));
    drawOwn();
  };
  const onchange = () => {
    remember({ inputs: inputs.value, decoding: decoding.value });
    draw();
  };
  const take = (/** @type {File[]} */ [model]) =>
    fileTask.start(async ({ run }) => {
      own = [{ title: model.name, subject: { model }, card: await run("shelf.card", { model }) }];
      drawOwn();
    });

  fill(
    root,
    heading(
      "Being right is not proving it",
      "Most pairs of numbers share no factor, so a model that always answers 1 is usually right. " +
        "Convincing the verifier is far harder. These are the paper’s methods, trained at a small " +
        "fraction of its scale, and you can measure any of them again.",
    ),
    h("div", { class: "row", onchange }, field("Inputs", inputs), field("Decoding", decoding)),
    h(
      "p",
      { class: "note" },
      "One attempt at each input, judged by the verifier, with 95% intervals. Fresh draws often " +
        "repeat a small pair that training set; one pair in 16 is never set.",
    ),
    task.element,
    recorded,
    formats(signal),
    card(
      "A model of your own",
      dropZone("Drop one of the authors’ .pt checkpoints, or a model that you trained", take),
      fileTask.element,
      ownRows,
    ),
  );
  return task.start(async ({ run }) => {
    shelf = (await run("shelf.list", {})).rows;
    draw();
  });
}

/**
 * @param {ShelfRow[]} shelf
 * @param {View} view
 * @param {AbortSignal} signal
 */
function sections(shelf, view, signal) {
  const entries = shelf.map((row) => entry(row, view));
  /** @type {(max: number | null, areModels: boolean) => Entry[]} */
  const those = (max, areModels) =>
    entries.filter((one) => one.max === max && !!one.card === areModels);
  const list = (/** @type {Entry[]} */ some) => rows(some, view, signal);
  /** @type {(name: string) => Card} */
  const cardOf = (name) =>
    /** @type {Card} */ (
      entries.find(({ subject }) => "model" in subject && subject.model === name)?.card
    );
  const count = whole(entries[0].score?.verifiability.trials ?? 0);
  return [
    card(
      "Pairs up to 100",
      h(
        "p",
        {},
        "Baseline learns the answer alone. Transcript Learning (TL) also imitates honest proofs, " +
          "annotated transcripts (ATL) add Euclid’s steps, and RLVF learns from nothing but the " +
          "verifier’s verdicts. Ours in the paper’s formats trained for two minutes at most, and are weak.",
      ),
      list(those(100, true)),
      h(
        "p",
        { class: "note" },
        `Our rows rest on ${count} log-uniform pairs each. The paper’s task is far harder, with ` +
          "pairs up to 10,000, and its models have 6.4 million weights and saw 100 million examples " +
          "or more. Its ATL shows 7 steps of Euclid, and ours 3. Its figures are sampled, on 1,000 " +
          "unseen pairs, and come from matching tokens, not from the verifier. Its models claim " +
          "first, while our default works before it claims, which is easier.",
      ),
    ),
    card(
      "What takes no learning",
      h(
        "p",
        {},
        "A model that does not beat the trivial provers has shown little. The last rows are the " +
          "Euclidean-depth bound: all that a model can prove by copying that many steps of the algorithm.",
      ),
      list(those(100, false)),
      h(
        "details",
        {},
        h("summary", {}, "The same on the paper’s pairs, up to 10,000"),
        list(those(10_000, false)),
      ),
    ),
    card(
      "Learning from the verifier alone",
      h(
        "p",
        {},
        "RLVF starts from the TL model and is shown no proof: it tries, and keeps what is accepted. " +
          "Beside it, the same compute goes on more honest proofs. Each point is 500 fresh draws.",
      ),
      rlvfChart(cardOf("tl-rlvf"), cardOf("tl-longer"), view.sampled),
    ),
    card(
      "A proof with questions",
      h(
        "p",
        {},
        "The same learner, on sum-check. The model claims the sum of a polynomial over a cube, then " +
          "defends it against random challenges, one for each variable. A wrong claim can get lucky, " +
          `${percent(cardOf("sumcheck").soundness_error)} of the time at most, so correctness is never ` +
          "below Verifiability less that soundness error.",
      ),
      list(those(null, true)),
      boundChart(cardOf("sumcheck"), view.sampled),
    ),
  ];
}

/**
 * @param {ShelfRow} row
 * @param {View} view
 * @returns {Entry}
 */
function entry({ title, prover, max, paper, scores }, view) {
  const [, score] =
    scores.find(([trial]) => trial.held_out === view.held_out && trial.sampled === view.sampled) ??
    [];
  return prover.kind === "model"
    ? { title, max, paper, score, subject: { model: prover.name }, card: prover.card }
    : { title, max, score, subject: { yardstick: prover.yardstick } };
}

/**
 * @param {Card} reinforced
 * @param {Card} longer
 * @param {boolean} sampled
 */
function rlvfChart(reinforced, longer, sampled) {
  const [taught, rlvf] = curves(reinforced.phases, sampled, "verifiability");
  const [, more] = curves(longer.phases, sampled, "verifiability");
  const chart = new Chart("Verifiability under RLVF, and under more TL");
  chart.draw({
    x: COMPUTE_AXIS,
    y: { ...SHARE_AXIS, label: "Proved" },
    series: [
      { name: "TL", points: taught },
      { name: "Then RLVF", points: rlvf },
      { name: "Then more TL", points: more, style: "dashed" },
    ],
  });
  return chart.element;
}

/**
 * @param {Card} card
 * @param {boolean} sampled
 */
function boundChart({ phases, soundness_error }, sampled) {
  const [proved, right] = /** @type {const} */ (["verifiability", "correctness"]).map((measure) =>
    curves(phases, sampled, measure).flat(),
  );
  const chart = new Chart("Correctness against its bound, as the sum-check model learns");
  chart.draw({
    x: COMPUTE_AXIS,
    y: SHARE_AXIS,
    series: [
      { name: "Correctness", points: right },
      { name: "Verifiability", points: proved },
      {
        name: "Verifiability less the soundness error",
        points: proved.map(({ x, y }) => ({ x, y: Math.max(0, y - soundness_error) })),
        style: "dashed",
        colour: 2,
      },
    ],
  });
  return chart.element;
}
