import { s } from "../../ui/dom.js";
import { text } from "../frame/drawing.js";
import { ring } from "../frame/graph.js";

/**
 * Closed walks through six points on a circle.
 * @param {number[][]} cycles
 * @param {number} x
 * @param {string} colour
 */
function figure(cycles, x, colour) {
  const places = ring(6, 52);
  return s(
    "g",
    { transform: `translate(${x - 180} -100)` },
    cycles.map((cycle) =>
      s("polygon", {
        points: cycle.map((v) => places[v]).join(),
        fill: "none",
        stroke: "var(--ink)",
        "stroke-width": 2,
      }),
    ),
    places.map(([cx, cy]) => s("circle", { cx, cy, r: 7, fill: colour })),
  );
}

/** @type {import("../page.js").Card} */
export const card = {
  topic: "Graph non-isomorphism",
  challenge: "Pass a blind test, then spy",
  blurb:
    "Tell two shuffled graphs apart. Then turn dishonest verifier, trick the prover into leaking, and meet the repair.",
  art: () => [
    figure([[0, 3, 1, 4, 2, 5]], 76, "var(--series-1)"),
    text(160, 80, "≠", { "font-size": 40, fill: "var(--muted)" }),
    figure(
      [
        [0, 2, 4],
        [1, 3, 5],
      ],
      244,
      "var(--series-2)",
    ),
  ],
};
