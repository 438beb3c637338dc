// The visitor draws a classifier, doctors the table, and tries to be paid.

import { Chart } from "../../ui/chart.js";
import { button, card } from "../../ui/controls.js";
import { fill, h, save } from "../../ui/dom.js";
import { percent, rateInWords, whole } from "../../ui/format.js";
import { Task } from "../../ui/task.js";
import { Bench, list, numbers } from "../frame/bench.js";
import { Drawing } from "../frame/drawing.js";
import { board } from "../frame/frame.js";
import { count, oneOf } from "../frame/game.js";
import { paintOn } from "../frame/paint.js";
import {
  drawGauges,
  drawOffer,
  offerDrawing,
  PLOT,
  samplesInWords,
  saysOne,
  SELLERS,
} from "./pictures.js";

/** @import { PacReport, PacRequest } from "../../pkg/dist/types/labs.js" */
/** @import { Entries, Status } from "../frame/bench.js" */
/** @import { Scene } from "../frame/frame.js" */
/** @import { Brush } from "../frame/paint.js" */

/** A stroke paints whole stretches: five to a stripe, and five bins in each. */
const STRETCHES = 40;
const BATCH = 200;
const EDITS = ["pull", "spoil", "model", "claims", "sales"];

const SIZES = {
  proved: "Proved sound",
  calibrated: "Calibrated, not proved",
  5000: "5,000: no guarantee",
  1000: "1,000: no guarantee",
  200: "200: no guarantee",
};

/** @param {Scene} scene */
export function sell(scene) {
  const [offer, gauges] = [offerDrawing(), new Drawing("The buyer's gauges", 360, 144)];
  const tally = h("p", { class: "note" });
  // Going back does not undo these: the buyer's risk is per attempt.
  let [attempts, lemonsSold, transcript] = [0, 0, ""];

  /** @type {Bench<PacReport>} */
  const bench = new Bench(scene, {
    defaults: {
      seller: "you",
      pull: "",
      spoil: "",
      model: "",
      claims: "",
      samples: "proved",
      check: "on",
      sales: "",
    },
    moves: EDITS,
    async run(entries, work) {
      const sales = Math.min(numbers(entries, "sales").sales ?? 0, BATCH);
      const request = {
        ...requestFor(entries, scene),
        attempts: sales,
        earlierAttempts: attempts,
        transcript: sales > 0,
      };
      const report = await work.run("labs.pac", request, work.progress);
      attempts += sales;
      if (report.appraisal?.lemon) lemonsSold += report.accepted.successes;
      return report;
    },
    next: () => ["Sell it", { sales: 1 }],
    draw({ entries, report }) {
      const { picture, appraisal, terms } = report;
      const look = report.looks.at(-1);
      transcript = report.transcript ?? "";
      saver.disabled = !transcript;
      fill(
        tally,
        `${count(attempts, "attempt")}, ${count(lemonsSold, "lemon")} sold. The buyer's risk of ${percent(terms.delta, 0)} is per attempt.`,
      );
      if (picture && appraisal) {
        offer.draw(
          `Shaded: the true world. Line: your table.${look ? " Dots: the buyer's samples." : ""} Draw on the plot or on the model.`,
          ...drawOffer(picture, { truth: true, look }),
        );
        drawGauges(
          gauges,
          look
            ? `As measured on ${samplesInWords(report)}.`
            : "Where the gauges would settle with unlimited samples.",
          look?.readings ?? appraisal.expected,
          { excess: appraisal.excess, epsilon: terms.epsilon, tableCheck: entries.check !== "off" },
        );
      }
      return status(report);
    },
  });
  const saver = button("Save transcript", () => save("pac-transcript.json", transcript));
  paintOn(offer.svg, (_, y) =>
    y < PLOT.top + PLOT.height + 10 ? tableBrush(bench) : modelBrush(bench),
  );

  const range = { type: "range", min: 0, max: 0.5, step: 0.002 };
  fill(
    scene.root,
    board(
      [offer.element, gauges.element],
      bench.element,
      h(
        "div",
        { class: "row" },
        bench.dial("Spoil the model", "spoil", range, ["model", "sales"], ({ lies }) => lies.spoil),
        bench.dial(
          "Flatten the table",
          "pull",
          range,
          ["claims", "sales"],
          ({ lies }) => lies.pull,
        ),
      ),
      h(
        "div",
        { class: "row" },
        bench.menu("Start from", "seller", { you: "The truth", ...SELLERS }),
        bench.menu("The buyer's samples", "samples", SIZES, ["sales"]),
        bench.check("Table check", "check", ["sales"]),
      ),
      h(
        "div",
        { class: "row" },
        button(`Sell ${BATCH} times`, () => bench.change({ sales: BATCH })),
        saver,
      ),
      tally,
    ),
    sweep(scene, bench),
  );
  bench.open();
}

/**
 * @param {Entries} entries
 * @param {Scene} scene
 * @returns {PacRequest}
 */
function requestFor(entries, { seed }) {
  const { pull, spoil } = numbers(entries, "pull", "spoil");
  const isTruth = !Object.hasOwn(SELLERS, entries.seller);
  const { samples, model } = entries;
  return {
    seed,
    seller: oneOf(SELLERS, entries.seller),
    pull: pull ?? (isTruth ? 0 : undefined),
    spoil: spoil ?? (isTruth ? 0 : undefined),
    model: model
      ? [...model.matchAll(/1+/g)].map(({ index, 0: ones }) => [
          index / model.length,
          (index + ones.length) / model.length,
        ])
      : undefined,
    claims: list(entries, "claims"),
    samples:
      samples === "proved" || samples === "calibrated"
        ? samples
        : numbers(entries, "samples").samples,
    tableCheck: entries.check !== "off",
  };
}

/** @param {number} x In the drawing's units. */
function stretchAt(x) {
  return Math.min(
    STRETCHES - 1,
    Math.max(0, Math.floor((STRETCHES * (x - PLOT.left)) / PLOT.width)),
  );
}

/**
 * Claims the rate under the pointer, to the nearest hundredth.
 * @param {Bench<PacReport>} bench
 * @returns {Brush}
 */
function tableBrush(bench) {
  return {
    dab: (x, y) => [
      stretchAt(x),
      Math.round(100 * Math.min(1, Math.max(0, 1 - (y - PLOT.top) / PLOT.height))) / 100,
    ],
    paint: ([stretch, rate]) =>
      bench.change(({ entries }) => {
        const before = entries.claims.split(",");
        const claims = Array.from({ length: STRETCHES }, (_, index) =>
          index === stretch ? rate : before[index],
        );
        return { claims: claims.join(), sales: null };
      }),
  };
}

/**
 * Paints the opposite of the answer where the stroke starts.
 * @param {Bench<PacReport>} bench
 * @returns {Brush}
 */
function modelBrush(bench) {
  /** @type {boolean | undefined} */
  let answer;
  return {
    dab: (x) => [stretchAt(x)],
    paint: ([stretch]) =>
      bench.change(({ report: { picture } }) => {
        if (!picture) return null;
        const answers = Array.from({ length: STRETCHES }, (_, index) =>
          saysOne(picture, (index + 0.5) / STRETCHES),
        );
        answer ??= !answers[stretch];
        if (answers[stretch] === answer) return null;
        return { model: answers.with(stretch, answer).map(Number).join(""), sales: null };
      }),
  };
}

/**
 * @param {PacReport} report
 * @returns {Status}
 */
function status(report) {
  const { appraisal, verdict, accepted, failedPrice, failedTable } = report;
  const isLemon = Boolean(appraisal?.lemon);
  if (accepted.trials > 1) {
    const failures = `The price check stopped ${whole(failedPrice)} and the table check ${whole(failedTable)}.`;
    const title = `Paid for ${isLemon ? "a lemon" : "a fair model"} ${count(accepted.successes, "time")}`;
    return [
      isLemon && accepted.successes ? "warn" : "plain",
      title,
      `${rateInWords(accepted)}, on ${samplesInWords(report)}. ${failures}`,
    ];
  }
  if (verdict?.verdict === "reject")
    return ["bad", `Refused at the ${verdict.check} check`, verdict.reason];
  if (verdict && isLemon)
    return ["warn", "You sold a lemon", `The buyer paid after ${samplesInWords(report)}.`];
  if (verdict)
    return [
      "good",
      "Paid, for a fair model",
      "Its excess is within ε. The promise is about the model, and not about your honesty.",
    ];
  return isLemon
    ? [
        "plain",
        "That is a lemon",
        "Its error will trip the price check, unless your table says that no model does much better. Flatten the table, and watch the other gauge.",
      ]
    : [
        "plain",
        "Make it worse",
        "Paint wrong answers on the model, or use the slider, until its excess error passes 10%.",
      ];
}

/**
 * The same offer against buyers with more and more samples.
 * @param {Scene} scene
 * @param {Bench<PacReport>} bench
 */
function sweep(scene, bench) {
  const [task, chart] = [new Task(scene.signal), new Chart("Sales against the buyer's samples")];
  /** @type {NonNullable<PacRequest["samples"]>[]} */
  const sizes = [100, 300, 1000, 3000, 10_000, "calibrated", 40_000, "proved"];
  const measure = () =>
    task.start(async (work) => {
      const { state } = bench.stepper;
      if (!state) return;
      const reports = [];
      for (const [index, samples] of sizes.entries()) {
        work.progress(index / sizes.length);
        reports.push(
          await work.run("labs.pac", {
            ...requestFor(state.entries, scene),
            samples,
            attempts: BATCH,
            earlierAttempts: BATCH * index,
          }),
        );
        const measured = reports.map(({ samples, accepted }) => ({
          x: samples,
          y: accepted.rate,
          ...accepted.interval,
        }));
        chart.draw({
          x: { label: "The buyer's samples", log: true, min: 100, max: 100_000 },
          y: { label: "Attempts paid", min: 0, max: 1, format: (share) => percent(share, 0) },
          series: [
            {
              name: `${reports[0].appraisal?.lemon ? "This lemon" : "This fair model"}, with 95% intervals`,
              points: measured,
              style: "line-dots",
            },
            {
              name: "Proved bound for any lemon",
              points: reports.map(({ samples, bound }) => ({ x: samples, y: bound ?? 1 })),
              style: "dashed",
            },
          ],
        });
      }
    });
  return card(
    "How few samples would let it through?",
    h(
      "p",
      {},
      `Offer what is on the table ${BATCH} times each to buyers with 100 samples and up. Try the grinder, or the lazy seller without the table check.`,
    ),
    h("div", { class: "row" }, button("Try every buyer", measure)),
    task.element,
    chart.element,
  );
}
