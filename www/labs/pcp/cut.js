// Counting the edges in a low-rank cut from its two thin factors.

import { fill, h, s } from "../../ui/dom.js";
import { percent, whole } from "../../ui/format.js";
import { Bench, numbers } from "../frame/bench.js";
import { Drawing, text } from "../frame/drawing.js";
import { board } from "../frame/frame.js";

/** @import { CutReport } from "../../pkg/dist/types/labs.js" */

/** Each step is a larger graph. */
const SIZES = [
  { vertices: 16, rank: 2 },
  { vertices: 1024, rank: 4 },
  { vertices: 65_536, rank: 8 },
];

/** @param {import("../frame/frame.js").Scene} scene */
export function cut(scene) {
  const drawing = new Drawing("A low-rank cut and its factors", 360, 360);
  /** @type {Bench<CutReport>} */
  const bench = new Bench(scene, {
    defaults: { vertices: "16", rank: "2" },
    moves: ["vertices", "rank"],
    run: (entries, work) => work.run("labs.cut", numbers(entries, "vertices", "rank")),
    next({ report }) {
      const larger = SIZES.find(({ vertices }) => vertices > report.vertices);
      return larger ? [`Grow to ${whole(larger.vertices)}`, larger] : null;
    },
    draw({ report }) {
      const { vertices, cut, edges, steps, direct, milliseconds, corner } = report;
      const part =
        corner[2].length < vertices
          ? `The first ${corner[2].length} of ${whole(vertices)} rows and columns.`
          : "The whole cut.";
      drawing.draw(
        `${part} Each cell is the parity of its row of P AND its column of Q.`,
        ...drawFactors(corner),
      );
      return [
        "good",
        `${whole(cut)} of ${whole(edges)} edges are cut`,
        `That is ${percent(cut / edges, 3)}, from the two factors alone, in ${whole(steps)} steps and ${Math.ceil(milliseconds)} ms. `,
        direct === null
          ? "There are too many edges to check one by one."
          : `Looking at every edge gives ${whole(direct)}.`,
      ];
    },
  });
  fill(
    scene.root,
    board(
      drawing.element,
      h(
        "p",
        {},
        "Each cell is a vertex of a product of two graphs, and its colour is the side of a cut. The cut is a proof, and its grade is how many edges cross. Because rows and columns are chosen apart, and the matrix is the product of two thin ones, the grade comes without visiting the edges.",
      ),
      bench.element,
      h(
        "div",
        { class: "row" },
        bench.dial("Rows, ℓ", "vertices", { min: 1, max: 65_536 }, []),
        bench.dial("Rank, ρ", "rank", { min: 1, max: 10 }, []),
      ),
    ),
  );
  bench.open();
}

/** @param {number[][][]} corner P, Q and their product. */
function drawFactors([p, q, product]) {
  const size = 346 / (product.length + p[0].length);
  const start = 12 + size * p[0].length;
  /** @type {(matrix: number[][], x: number, y: number, fill: string) => SVGElement[]} */
  const sheet = (matrix, x, y, fill) => {
    const squares = matrix.flatMap((row, i) =>
      row.flatMap((bit, j) =>
        bit ? `M${x + j * size} ${y + i * size}h${size}v${size}h${-size}z` : [],
      ),
    );
    return [
      s("rect", {
        x,
        y,
        width: size * matrix[0].length,
        height: size * matrix.length,
        fill: "var(--well)",
      }),
      s("path", { d: squares.join(""), fill }),
    ];
  };
  const transposed = q[0].map((_, bit) => q.map((row) => row[bit]));
  const bold = { "font-weight": 700 };
  return [
    sheet(p, 0, start, "var(--series-2)"),
    sheet(transposed, start, 0, "var(--series-3)"),
    sheet(product, start, start, "var(--series-1)"),
    text(6, start - 9, "P", bold),
    text(start - 9, 7, "Q", bold),
  ];
}
