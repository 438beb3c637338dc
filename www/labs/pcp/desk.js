// What the acts about a verifier share: the painted proof, the dice, and the four checkers.

import { button, card } from "../../ui/controls.js";
import { fill, h, save } from "../../ui/dom.js";
import { percent, rateInWords, whole } from "../../ui/format.js";
import { Bench } from "../frame/bench.js";
import { decode, MatrixPad, painted } from "./matrix.js";

/** @import { PcpProperty, PcpReport, PcpRequest } from "../../pkg/dist/types/labs.js" */
/** @import { Entries, State, Status } from "../frame/bench.js" */
/** @import { Changes, Scene } from "../frame/frame.js" */

/** @type {Record<PcpProperty["name"], [string, string]>} */
const PROPERTIES = {
  rectangular: [
    "Rectangular",
    "Rows depend only on the row die and the shared die, and columns likewise.",
  ],
  smooth: ["Smooth", "Every cell is read equally often."],
  rop: [
    "Randomness-oblivious predicate",
    "The test on the values does not depend on the row and column dice.",
  ],
  rnl: [
    "Rectangular neighbour listing",
    "All the ways to read a cell can be listed from each side's die separately.",
  ],
};

/**
 * @typedef {object} Act
 * @property {Entries} defaults
 * @property {(entries: Entries) => PcpRequest} request
 * @property {(state: State<PcpReport>) => Status} draw
 * @property {(report: PcpReport, entries: Entries) => Changes} [pin]
 * @property {boolean} [inEveryWheel] Whether a stroke is repeated in all 16 blocks.
 */

/**
 * @param {Scene} scene
 * @param {Act} act
 */
export function desk(scene, { defaults, request, draw, pin, inEveryWheel = false }) {
  const [roll, sizes] = [h("p", { class: "lab-roll" }), h("p", { class: "note" })];
  const properties = h("ul", { class: "lab-properties" });
  let tosses = 0;

  /** @type {(cell: number[], value: number) => unknown} */
  const paint = ([i, j], value) =>
    bench.change(({ report: { proof, shape } }) => {
      const [rows, columns] = shape.proof.map((side) => (inEveryWheel ? side / 4 : side));
      const after = painted(
        proof,
        (row, column) => row % rows === i % rows && column % columns === j % columns,
        value,
      );
      return after ? { proof: after, rolls: null } : null;
    });
  const pad = new MatrixPad("The proof", paint);
  /** @type {Bench<PcpReport>} */
  const bench = new Bench(scene, {
    defaults: { ...defaults, proof: "", rolls: "" },
    moves: ["proof", "rolls"],
    pin,
    run(entries, work) {
      const trials = entries.rolls === "many" ? 1000 : 0;
      return work.run("labs.pcp", {
        proof: decode(entries.proof),
        ...request(entries),
        trials,
        seed: scene.seed,
        earlierTosses: tosses++,
      });
    },
    next: () => ["Roll the dice", { rolls: "one" }],
    draw(state) {
      const { report, entries } = state;
      drawProof(pad, report, entries.rolls === "one");
      fill(roll, rollInWords(report, entries.rolls));
      fill(properties, report.properties.map(drawProperty));
      fill(
        sizes,
        `Checked on all ${whole(report.configurations)} configurations: every roll, with each of its ${report.shape.queries} queries. The shared die holds ${percent(report.tau, 0)} of the randomness.`,
      );
      return draw(state);
    },
  });
  const saveProof = () =>
    save(
      "proof.csv",
      (bench.stepper.state?.report.proof ?? []).map((row) => `${row.join()}\n`).join(""),
    );
  const dice = [
    roll,
    h(
      "div",
      { class: "row" },
      button("Roll 1,000 times", () => bench.change({ rolls: "many" }), { class: "small" }),
      button("Save the proof as CSV", saveProof, { class: "small" }),
    ),
  ];
  return {
    bench,
    paint,
    proof: pad.element,
    dice,
    checkers: card("What kind of verifier is this?", properties, sizes),
  };
}

/** @param {PcpReport} report */
export function acceptance({ grade }) {
  return grade
    ? `Accepted on ${whole(grade.accepted)} of ${whole(grade.of)} rolls`
    : "This verifier only reads";
}

/**
 * @param {MatrixPad} pad
 * @param {PcpReport} report
 * @param {boolean} isRolled
 */
function drawProof(pad, { proof, shape, heat, roll, firstWheel }, isRolled) {
  const [least, most] = [Math.min, Math.max].map((pick) => heat.reduce((a, b) => pick(a, b)));
  const reads =
    least === most
      ? `No cell is hot: each has ${whole(most)} of the queries.`
      : `Orange cells are hot: they are read up to ${whole(most)} times over all rolls, and the coolest ${whole(least)}.`;
  const { row, column } = roll.coins;
  pad.draw(shape.field > 2 ? reads : `A disc is 1. ${reads}`, {
    matrix: proof,
    field: shape.field,
    heat: least === most ? undefined : heat.map((count) => (count - least) / (most - least)),
    read: isRolled ? roll.cells : [],
    blocks: firstWheel.length ? 4 : 1,
    dice: isRolled
      ? [`Row die: ${row}`, `Column die: ${column}`]
      : ["Rows: one die", "Columns: another die"],
  });
}

/**
 * @param {PcpReport} report
 * @param {string} rolls
 */
function rollInWords({ roll: { coins, values, verdict }, shape, sampled, grade }, rolls) {
  if (rolls === "many" && grade)
    return `Accepted on ${rateInWords(sampled)}. The exact rate is ${percent(grade.accepted / grade.of)}.`;
  if (rolls !== "one") return "Roll the dice to see one check.";
  const { rowHalf, columnHalf } = shape.coins;
  const shared =
    rowHalf * columnHalf > 1 ? `, shared die ${coins.rowHalf * columnHalf + coins.columnHalf}` : "";
  const outcome =
    verdict?.verdict === "reject"
      ? `Rejected at the ${verdict.check} check.`
      : verdict && "Accepted.";
  return [
    `Row die ${coins.row}, column die ${coins.column}${shared}: read ${values.join(", ")}. `,
    h("strong", {}, outcome),
  ];
}

/** @param {PcpProperty} property */
function drawProperty({ name, holds, counterexample }) {
  const [title, meaning] = PROPERTIES[name];
  const colour = holds === null ? "var(--muted)" : holds ? "var(--good)" : "var(--bad)";
  const dice = (counterexample?.configurations ?? []).map(
    ({ coins }) => `row die ${coins.row} with column die ${coins.column}`,
  );
  return h(
    "li",
    {},
    h(
      "strong",
      { style: { color: colour } },
      `${title}: ${holds === null ? "there is no predicate" : holds ? "yes" : "no"}. `,
    ),
    counterexample?.reason ?? (holds && meaning),
    dice.length > 0 && ` Compare ${dice.join(" and ")}.`,
  );
}
