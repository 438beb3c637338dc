import { s } from "../../ui/dom.js";

/** @type {import("../page.js").Card} */
export const card = {
  topic: "Sum-check and IP = PSPACE",
  challenge: "Lie about a count",
  blurb:
    "Claim a wrong number of solutions, bend a polynomial to cover it, and watch the lie get pushed down to the last check.",
  art() {
    const roots = [56, 168, 268];
    const truth = (/** @type {number} */ x) => 84 - 0.12 * (x - 160);
    const lie = (/** @type {number} */ x) =>
      truth(x) + roots.reduce((product, root) => product * (x - root), 8e-5);
    const xs = Array.from({ length: 35 }, (_, index) => 24 + 8 * index);
    return [
      roots.map((x) =>
        s("rect", { x: x - 4, y: 10, width: 8, height: 140, rx: 4, fill: "var(--sun)" }),
      ),
      xs.map((cx) =>
        s("circle", {
          cx,
          cy: truth(cx),
          r: 3,
          fill: "none",
          stroke: "var(--series-1)",
          "stroke-width": 1.5,
        }),
      ),
      xs.map((x) =>
        s("rect", { x: x - 2.5, y: lie(x) - 2.5, width: 5, height: 5, fill: "var(--series-2)" }),
      ),
    ];
  },
};
