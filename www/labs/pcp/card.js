import { s } from "../../ui/dom.js";

/** @type {import("../page.js").Card} */
export const card = {
  topic: "Rectangular PCPs",
  challenge: "Forge a proof",
  blurb:
    "The proof is a matrix. One die picks rows, another picks columns, and the checker reads only where they cross.",
  art() {
    const cells = Array.from({ length: 14 * 6 }, (_, index) => [
      Math.floor(index / 14),
      index % 14,
    ]);
    const band = { fill: "var(--sun)", opacity: 0.55 };
    return [
      [1, 4].map((row) => s("rect", { x: 0, y: 20 + 20 * row, width: 320, height: 20, ...band })),
      [3, 9].map((column) =>
        s("rect", { x: 20 + 20 * column, y: 0, width: 20, height: 160, ...band }),
      ),
      cells.map(([row, column]) =>
        s("circle", {
          cx: 30 + 20 * column,
          cy: 30 + 20 * row,
          r: ((row + 1) & column) % 3 ? 6 : 1.5,
          fill: "var(--series-1)",
        }),
      ),
      [
        [80, 40],
        [200, 100],
      ].map(([x, y]) =>
        s("rect", {
          x,
          y,
          width: 20,
          height: 20,
          fill: "none",
          stroke: "var(--ink)",
          "stroke-width": 3,
        }),
      ),
    ];
  },
};
