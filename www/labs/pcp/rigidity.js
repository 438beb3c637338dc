// A puzzle: bring a matrix's rank down in the fewest flips.

import { Chart } from "../../ui/chart.js";
import { button } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { Bench, numbers } from "../frame/bench.js";
import { board } from "../frame/frame.js";
import { count, oneOf } from "../frame/game.js";
import { Source } from "../frame/source.js";
import { decode, encode, MatrixPad, painted } from "./matrix.js";

/** @import { RigidityReport } from "../../pkg/dist/types/labs.js" */
/** @import { Status } from "../frame/bench.js" */

const EXAMPLES = {
  triangle: "A triangle",
  identity: "The identity",
  circulant: "A circulant",
  "inner-product": "Parity of row AND column",
};

/** @param {import("../frame/frame.js").Scene} scene */
export function rigidity(scene) {
  const chart = new Chart("Rigidity at each rank", { height: 220 });
  const pad = new MatrixPad("The matrix", ([i, j], value) =>
    bench.change(({ report }) => {
      const attempt = painted(report.attempt, (row, column) => row === i && column === j, value);
      return attempt ? { attempt } : null;
    }),
  );
  /** @type {Bench<RigidityReport>} */
  const bench = new Bench(scene, {
    defaults: { example: "triangle", matrix: "", text: "", rank: "2", attempt: "" },
    moves: ["attempt"],
    run: (entries, work) =>
      work.run("labs.rigidity", {
        example: oneOf(EXAMPLES, entries.example),
        matrix: entries.text || decode(entries.matrix),
        attempt: decode(entries.attempt),
        ...numbers(entries, "rank"),
      }),
    pin: (report, { text }) => (text ? { text: null, matrix: encode(report.matrix) } : {}),
    next({ report: { optimal, witness, flips, attempt } }) {
      // A hint undoes a flip that the known solution lacks, or else makes one that it has.
      const lacking = (/** @type {number[][]} */ cells, /** @type {number[][]} */ among) =>
        cells.find((cell) => !among.some((other) => String(other) === String(cell)));
      const cell = optimal ? undefined : (lacking(flips, witness) ?? lacking(witness, flips));
      if (!cell) return null;
      const [i, j] = cell;
      return [
        "Hint",
        {
          attempt: painted(attempt, (row, column) => row === i && column === j, 1 - attempt[i][j]),
        },
      ];
    },
    draw({ report }) {
      pad.draw("A disc is 1, and sums are modulo 2. Your flips are outlined.", {
        matrix: report.attempt,
        marked: report.flips,
      });
      chart.draw({
        x: { label: "Rank", ticks: [...report.rigidity.keys()] },
        y: { label: "Flips", min: 0 },
        series: [
          {
            name: "The fewest possible",
            points: report.rigidity.map((y, x) => ({ x, y })),
            style: "line-dots",
          },
          {
            name: "You",
            points: [{ x: report.attemptRank, y: report.flips.length }],
            style: "dots",
          },
        ],
      });
      return status(report);
    },
  });
  const own = new Source(scene.signal, {
    label: "Matrix",
    examples: {},
    formats: "Rows of 0 and 1, one on each line, up to 8 by 8.",
    use: (text) => bench.change({ text, attempt: null }),
  });
  fill(
    scene.root,
    board(
      pad.element,
      bench.element,
      h(
        "div",
        { class: "row" },
        bench.menu("Start from", "example", EXAMPLES, ["matrix", "attempt"]),
        bench.dial("Rank to reach", "rank", { min: 0, max: 8 }, []),
        button(
          "Make this painting the puzzle",
          () => bench.change(({ report }) => ({ matrix: encode(report.attempt), attempt: null })),
          { class: "small" },
        ),
      ),
      chart.element,
      own.editor,
    ),
  );
  bench.open();
}

/**
 * @param {RigidityReport} report
 * @returns {Status}
 */
function status({ rank, attemptRank, flips, witness, reached, optimal }) {
  const title = `Rank ${attemptRank} after ${count(flips.length, "flip")}`;
  if (optimal)
    return [
      "good",
      title,
      "No one can do it in fewer: every possible row space was tried. That number is the matrix's rigidity.",
    ];
  if (reached)
    return ["warn", title, `That is low enough, but it can be done in ${witness.length}.`];
  return [
    "plain",
    title,
    `Reach rank ${rank}, where every row is a sum of some of ${count(rank, "fixed row")}. It can be done in ${count(witness.length, "flip")}. A matrix that needs many is called rigid.`,
  ];
}
