import { s } from "../../ui/dom.js";

/** @type {import("../page.js").Card} */
export const card = {
  topic: "PAC verification",
  challenge: "Sell a lemon",
  blurb:
    "Pass off a poor classifier as the best there is, to a buyer with too little data to train one.",
  art() {
    const stripes = Array.from({ length: 8 }, (_, index) => ({
      x: 24 + 34 * index,
      high: index % 2 === 0,
    }));
    const claim = stripes.map(({ x, high }) => `L${x} ${high ? 54 : 76}h34`).join("");
    return [
      stripes.map(({ x, high }) =>
        s("rect", {
          x,
          y: high ? 28 : 88,
          width: 34,
          height: high ? 84 : 24,
          fill: "var(--series-1)",
          opacity: 0.3,
        }),
      ),
      s("path", {
        d: `M${claim.slice(1)}`,
        fill: "none",
        stroke: "var(--series-2)",
        "stroke-width": 3,
      }),
      [1, 2, 4, 6].map((index) =>
        s("rect", {
          x: stripes[index].x,
          y: 122,
          width: 34,
          height: 18,
          fill: index === 1 ? "var(--bad)" : "var(--series-3)",
        }),
      ),
    ];
  },
};
