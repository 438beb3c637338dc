// The samples that verifying and learning take as d grows, and a real sale where the curves cross.

import { Chart } from "../../ui/chart.js";
import { button, callout, card, field, select } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { percent, whole } from "../../ui/format.js";
import { Task } from "../../ui/task.js";
import { samplesInWords } from "./pictures.js";

/** @import { PacCosts, PacCostsRequest, PacReport } from "../../pkg/dist/types/labs.js" */
/** @import { Series } from "../../ui/chart.js" */
/** @import { Work } from "../../ui/task.js" */

const LARGE = 32_768;
const MEASURED = [1, 4, 16, 64, 256, 1024];
const DRAWN = [...MEASURED, 4096, 16_384, LARGE, 40_000, 200_000, 1_000_000];

/** @param {import("../frame/frame.js").Scene} scene */
export function costs({ root, seed, signal }) {
  const chart = new Chart("Samples against the number of intervals", { height: 380 });
  const [measuring, selling] = [new Task(signal), new Task(signal)];
  const [crossing, sales] = [
    h("p", { class: "lab-rates" }),
    h("div", { class: "columns", role: "status" }),
  ];
  const size = select({ proved: "Proved sound", calibrated: "Calibrated, not proved" });
  /** @type {Map<number, PacCosts>} */
  const rows = new Map();
  /** @type {number | undefined} */
  let learnersRate;

  /** @type {(work: Work, request: PacCostsRequest) => Promise<void>} */
  const measure = async (work, request) => {
    const report = await work.run("labs.pac-costs", { ...request, seed });
    for (const row of report.rows) {
      const known = rows.get(row.d);
      rows.set(row.d, {
        ...row,
        learner: row.learner ?? known?.learner ?? null,
        buyer: row.buyer ?? known?.buyer ?? null,
      });
    }
    const [{ d, learner }] = report.rows;
    // Below this size the learner's cost is not yet proportional to d.
    const breakEven = d >= 1024 ? report.breakEven : null;
    learnersRate = breakEven?.perInterval ?? learnersRate;
    chart.draw({
      x: { label: "d, the most intervals in a model", log: true },
      y: { label: "Samples, for ε = 0.1 and δ = 0.05", log: true },
      series: series([...rows.values()], learnersRate),
    });
    if (!breakEven || !learner) return;
    const { perInterval, calibrated, proved } = breakEven;
    const rough = (/** @type {number | null} */ d) =>
      d ? whole(Number(d.toPrecision(2))) : "beyond a million";
    fill(
      crossing,
      `At d = ${whole(d)} the learner needed ${whole(learner.samples ?? 0)} samples (${learner.runs} runs at each size), or ${perInterval.toFixed(0)} an interval. At that rate verifying is the cheaper only from d ≈ ${rough(calibrated)} with the calibrated size, and d ≈ ${rough(proved)} with the proved one.`,
    );
  };
  /** @param {PacCostsRequest} request */
  const measureEach = (request) =>
    measuring.start(async (work) => {
      await measure(work, { d: DRAWN, learner: false });
      for (const [index, d] of MEASURED.entries()) {
        work.progress(index / MEASURED.length, `Measuring at d = ${d}`);
        await measure(work, { learner: !rows.get(d)?.learner, ...request, d: [d] });
      }
    });
  const sellLarge = () =>
    selling.start(async (work) => {
      fill(sales);
      const samples = size.value === "proved" ? "proved" : "calibrated";
      for (const seller of /** @type {const} */ (["honest", "grinder"])) {
        work.progress(null, `The ${seller === "honest" ? "honest seller" : seller} is selling`);
        sales.append(
          sale(await work.run("labs.pac", { d: LARGE, seller, gamma: 0.5, samples, seed })),
        );
      }
      work.progress(null, "Learning, for comparison");
      await measure(work, { d: [LARGE] });
    });

  fill(
    root,
    card(
      "Checking grows like √d, learning like d",
      h(
        "p",
        {},
        "At any size that can be drawn on a screen, learning is far cheaper than verifying. The buyer's curve is the flatter one, so it wins in the end. The honest seller pays far more than either: 100,000 samples an interval.",
      ),
      chart.element,
      crossing,
      h(
        "div",
        { class: "row" },
        field("The buyer's samples", size),
        button(`Run it at d = ${whole(LARGE)}`, sellLarge, { class: "primary" }),
        button("Measure the buyer too", () => measureEach({ buyer: true })),
      ),
      measuring.element,
      selling.element,
      sales,
    ),
  );
  measureEach({});
}

/**
 * @param {PacCosts[]} rows
 * @param {number} [learnersRate] Samples for each interval.
 * @returns {Series[]}
 */
function series(rows, learnersRate = 0) {
  /** @type {(value: (row: PacCosts) => number | null | undefined, among?: PacCosts[]) => Series["points"]} */
  const points = (value, among = rows) =>
    among.flatMap((row) => (value(row) ? [{ x: row.d, y: value(row) ?? 0 }] : []));
  const runnable = rows.filter((row) => row.runnable);
  const beyond = rows.slice(runnable.length - 1);
  /** @type {Series[]} */
  const all = [
    { name: "Buyer, proved", points: points((row) => row.proved, runnable), colour: 1 },
    { name: "Buyer, calibrated", points: points((row) => row.calibrated, runnable), colour: 3 },
    {
      name: "Learner, measured here",
      points: points((row) => row.learner?.samples),
      style: "line-dots",
      colour: 2,
    },
    {
      name: "Buyer, fewest that pay honest sellers",
      points: points((row) => row.buyer?.samples),
      style: "dots",
      colour: 4,
    },
    {
      name: "Proved, too large to run",
      points: points((row) => row.proved, beyond),
      style: "dashed",
      colour: 1,
    },
    {
      name: "Calibrated, too large to run",
      points: points((row) => row.calibrated, beyond),
      style: "dashed",
      colour: 3,
    },
    {
      name: "Learner, extrapolated",
      points: points(
        (row) => learnersRate * row.d,
        rows.slice(rows.findLastIndex((row) => row.learner)),
      ),
      style: "dashed",
      colour: 2,
    },
  ];
  return all.filter(({ points }) => points.length > 0);
}

/** @param {PacReport} report */
function sale(report) {
  const { seller, verdict, appraisal, terms, tabulation, milliseconds } = report;
  const outcome = verdict?.verdict === "reject" ? `refused at the ${verdict.check} check` : "paid";
  return callout(
    verdict?.verdict === "accept" ? "good" : "bad",
    `${seller === "honest" ? "Honest seller" : "Grinder"}: ${outcome}`,
    `Excess error ${percent(appraisal?.excess ?? 0, 2)}. The buyer read ${whole(terms.bins)} bins and drew ${samplesInWords(report)}. It all took ${(milliseconds / 1000).toFixed(1)} s.`,
    tabulation === "simulated" && " The seller's table is simulated.",
  );
}
