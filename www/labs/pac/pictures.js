// The offer over the world, and the buyer's gauges.

import { s } from "../../ui/dom.js";
import { percent, whole } from "../../ui/format.js";
import { Drawing, text } from "../frame/drawing.js";

/** @import { PacLook, PacPicture, PacReadings, PacReport } from "../../pkg/dist/types/labs.js" */

/** The plot of rates and the strip of the model, in the drawing's units. */
export const PLOT = { left: 34, width: 320, top: 26, height: 160, strip: 216, stripHeight: 36 };

export const SELLERS = {
  honest: "The honest seller",
  lazy: "The lazy seller: “it is all noise”",
  braggart: "The braggart: true table, bad model",
  skimmer: "The skimmer: a flattened table",
  grinder: "The grinder: every slack at once",
  petty: "The petty liar: a fair model",
};

const across = (/** @type {number} */ x) => PLOT.left + PLOT.width * x;
const up = (/** @type {number} */ rate) => PLOT.top + PLOT.height * (1 - rate);
const START = { "text-anchor": "start" };
const MUTED = { fill: "var(--muted)", "font-size": 12 };

export function offerDrawing() {
  return new Drawing("The table and the model for sale", 360, 278);
}

/**
 * @param {PacPicture} picture
 * @param {number} x
 */
export function saysOne({ model }, x) {
  return model.some(([from, to]) => from <= x && x < to);
}

/**
 * @param {PacPicture} picture
 * @param {{ truth: boolean, look?: PacLook }} shown Whether the world is visible, and any samples.
 */
export function drawOffer(picture, { truth, look }) {
  const { edges, claimed, model } = picture;
  const middle = (/** @type {number} */ bin) => (edges[bin] + edges[bin + 1]) / 2;
  const steps = (/** @type {number[]} */ rates) =>
    rates
      .map((rate, bin) => `${across(edges[bin])} ${up(rate)}H${across(edges[bin + 1])}`)
      .join("L");
  /** @type {(from: number, to: number, y: number, height: number, fill: string) => SVGElement} */
  const bar = (from, to, y, height, fill) =>
    s("rect", {
      x: across(from),
      y,
      width: PLOT.width * (to - from),
      height,
      fill,
      "shape-rendering": "crispEdges",
    });
  const dots = (look?.seen ?? []).flatMap(([zeros, ones], bin) =>
    zeros + ones ? `M${across(middle(bin))} ${up(ones / (zeros + ones))}h0` : [],
  );
  const mistaken = picture.truth.flatMap((rate, bin) =>
    truth && Math.abs(rate - 0.5) > 1e-6 && rate > 0.5 !== saysOne(picture, middle(bin))
      ? [bin]
      : [],
  );
  return [
    text(0, 9, "Chance that the label is 1", { ...START, ...MUTED }),
    bar(0, 1, PLOT.top, PLOT.height, "var(--well)"),
    truth &&
      s("path", {
        d: `M${across(0)} ${up(0)}L${steps(picture.truth)}V${up(0)}z`,
        fill: "var(--series-1)",
        opacity: 0.3,
      }),
    s("path", {
      d: `M${across(0)} ${up(0.5)}h${PLOT.width}`,
      stroke: "var(--edge)",
      "stroke-dasharray": "3 4",
    }),
    ["0", "½", "1"].map((label, half) => text(20, up(half / 2), label, MUTED)),
    s("path", {
      d: `M${steps(claimed)}`,
      fill: "none",
      stroke: "var(--series-2)",
      "stroke-width": 2.5,
      "stroke-linejoin": "round",
    }),
    s("path", {
      d: dots.join(""),
      stroke: "var(--ink)",
      "stroke-width": 2.4,
      "stroke-linecap": "round",
    }),
    text(0, PLOT.strip - 12, "The model says 1 here", { ...START, ...MUTED }),
    bar(0, 1, PLOT.strip, PLOT.stripHeight, "var(--well)"),
    model.map(([from, to]) => bar(from, to, PLOT.strip, PLOT.stripHeight, "var(--series-3)")),
    mistaken.map((bin) =>
      bar(edges[bin], edges[bin + 1], PLOT.strip + PLOT.stripHeight + 3, 5, "var(--bad)"),
    ),
    text(across(0), 271, "x = 0", { ...START, ...MUTED }),
    text(across(1), 271, "1", { "text-anchor": "end", ...MUTED }),
    mistaken.length > 0 &&
      text(across(0.5), 271, "underlined: the wrong answer", { ...MUTED, fill: "var(--bad)" }),
  ];
}

/**
 * Bars against their limits, which are drawn at the same place.
 * @param {Drawing} drawing
 * @param {string} caption
 * @param {PacReadings} readings
 * @param {{ excess?: number, epsilon: number, tableCheck?: boolean }} more
 */
export function drawGauges(drawing, caption, readings, { excess, epsilon, tableCheck = true }) {
  const share = (/** @type {number} */ value) => percent(value, 2);
  const fine = (/** @type {number} */ value) => value.toFixed(4).replace("-", "−");
  /** @type {[string, number, number, (value: number) => string, string][]} */
  const gauges = [
    ["Price check: error", readings.error, readings.errorLimit, share, "var(--bad)"],
    [
      `Table check${tableCheck ? "" : " (off)"}: misfit`,
      readings.misfit,
      readings.misfitLimit,
      fine,
      tableCheck ? "var(--bad)" : "var(--edge)",
    ],
  ];
  if (excess !== undefined)
    gauges.unshift(["Excess error (hidden)", excess, epsilon, share, "var(--sun)"]);
  const limitAt = 230;
  drawing.resize(360, 48 * gauges.length);
  drawing.draw(
    caption,
    gauges.map(([name, value, limit, format, overColour], row) => {
      const [y, isOver] = [48 * row, value > limit];
      const width = Math.min(360, Math.max(0, (limitAt * value) / limit));
      return s(
        "g",
        {},
        text(0, y + 9, name, START),
        text(360, y + 9, `${format(value)} ${isOver ? ">" : "≤"} ${format(limit)}`, {
          "text-anchor": "end",
          "font-weight": 600,
        }),
        s("rect", { y: y + 21, width: 360, height: 14, rx: 7, fill: "var(--well)" }),
        s("rect", {
          y: y + 21,
          width,
          height: 14,
          rx: 7,
          fill: isOver ? overColour : "var(--series-1)",
        }),
        s("path", { d: `M${limitAt} ${y + 18}v20`, stroke: "var(--ink)", "stroke-width": 2 }),
      );
    }),
  );
}

/** @param {PacReport} report */
export function samplesInWords({ samples, guarantee }) {
  const promise = {
    proved: "proved sound",
    calibrated: "calibrated, not proved sound",
    none: "no guarantee",
  };
  return `${whole(samples)} samples (${promise[guarantee]})`;
}
