// One chart for every room: lines, points, bands and reference levels, saved as SVG or CSV.

import { button } from "./controls.js";
import { fill, h, s, save } from "./dom.js";

/**
 * @typedef {{ x: number, y: number, low?: number, high?: number }} Point
 * @typedef {object} Series
 * @property {string} name
 * @property {Point[]} points `low` and `high` give a band around a line, and whiskers on dots.
 * @property {"line" | "dashed" | "dots" | "line-dots"} [style] A line by default.
 * @property {number} [colour] From 1 to 6; its place in the list by default.
 * @property {boolean} [unlisted] Left out of the legend. Put such series last.
 * @typedef {{ label: string, log?: boolean, min?: number, max?: number, ticks?: number[], format?: (value: number) => string }} Axis
 * @typedef {{ x: Axis, y: Axis, series: Series[], levels?: { y: number, name: string }[] }} Plot
 */

const MARGIN = { top: 26, right: 18, bottom: 44, left: 52 };

/** Series differ in shape as well as colour. */
const MARKERS = [
  "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  "m-3.5-3.5h7v7h-7z",
  "m0-5l4.500 8h-9z",
  "m0-5l5 5-5 5-5-5z",
  "m0 5l4.500-8h-9z",
  "m-1.500-5h3v3.500h3.500v3h-3.500v3.500h-3v-3.500h-3.500v-3h3.500z",
];

/** A chart that follows its container's width. Put `element` on the page, and call `draw` at will. */
export class Chart {
  #canvas = h("div");
  #legend = h("ul", { class: "legend" });
  /** @type {Plot | undefined} */
  #plot;
  #frame = 0;

  /**
   * @param {string} title Names it for screen readers, and its saved files.
   * @param {{ height?: number }} [options]
   */
  constructor(title, { height = 280 } = {}) {
    this.title = title;
    this.height = height;
    const name = title.toLowerCase().replace(/[^a-z0-9]+/g, "-");
    const saveAs = (/** @type {"svg" | "csv"} */ kind) =>
      button(
        `Save ${kind.toUpperCase()}`,
        () => save(`${name}.${kind}`, kind === "svg" ? this.toSvg() : this.toCsv()),
        { class: "small" },
      );
    this.element = h(
      "figure",
      { class: "chart", hidden: true },
      this.#canvas,
      this.#legend,
      h("div", { class: "row" }, saveAs("svg"), saveAs("csv")),
    );
    this.#canvas.style.height = `${height}px`;
    new ResizeObserver(() => this.#plot && this.draw(this.#plot)).observe(this.#canvas);
  }

  /** @param {Plot} plot */
  draw(plot) {
    this.#plot = plot;
    this.element.hidden = false;
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => {
      fill(this.#canvas, drawPlot(this.title, plot, this.#canvas.clientWidth || 600, this.height));
      const key = (/** @type {Series} */ series, /** @type {number} */ index) =>
        h(
          "li",
          {},
          s("svg", { width: 26, height: 12, "aria-hidden": true }, swatch(series, index, 0, 6)),
          series.name,
        );
      fill(this.#legend, listed(plot).map(key));
    });
  }

  /** The figure with its legend, as a file of its own. */
  toSvg() {
    const plot = /** @type {Plot} */ (this.#plot);
    const svg = drawPlot(this.title, plot, 720, 400);
    listed(plot).forEach((series, index) => {
      const y = 412 + 18 * index;
      svg.append(
        swatch(series, index, MARGIN.left, y),
        s("text", { x: MARGIN.left + 32, y: y + 4, fill: "var(--ink)" }, series.name),
      );
    });
    const height = 412 + 18 * listed(plot).length;
    svg.setAttribute("height", String(height));
    svg.setAttribute("viewBox", `0 0 720 ${height}`);
    return svgText(svg);
  }

  toCsv() {
    const { x, y, series } = /** @type {Plot} */ (this.#plot);
    const text = (/** @type {string} */ cell) =>
      `"${cell.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
    const rows = series.flatMap(({ name, points }) =>
      points.map((point) => [text(name), point.x, point.y, point.low, point.high]),
    );
    return [["series", text(x.label), text(y.label), "low", "high"], ...rows]
      .map((row) => `${row.join()}\n`)
      .join("");
  }
}

/** @param {Plot} plot */
function listed({ series }) {
  return series.filter(({ unlisted }) => !unlisted);
}

/**
 * A drawing as a file of its own. Colours must be attributes; the page's variables are filled in.
 * @param {SVGSVGElement} svg
 */
export function svgText(svg) {
  const theme = getComputedStyle(document.documentElement);
  const copy = /** @type {SVGSVGElement} */ (svg.cloneNode(true));
  copy.prepend(s("rect", { width: "100%", height: "100%", fill: "var(--card)" }));
  copy.setAttribute("font-family", "system-ui, sans-serif");
  return new XMLSerializer()
    .serializeToString(copy)
    .replace(/var\((--[\w-]+)\)/g, (_, name) =>
      theme.getPropertyValue(name).trim().replaceAll('"', "'"),
    );
}

/**
 * @param {string} title
 * @param {Plot} plot
 * @param {number} width
 * @param {number} height
 */
function drawPlot(title, { x: xAxis, y: yAxis, series, levels = [] }, width, height) {
  const points = series.flatMap((one) => one.points);
  const [left, right, top, bottom] = [
    MARGIN.left,
    width - MARGIN.right,
    MARGIN.top,
    height - MARGIN.bottom,
  ];
  const x = scale(
    xAxis,
    points.map((point) => point.x),
    left,
    right,
    90,
  );
  const y = scale(
    yAxis,
    [...points, ...levels].flatMap((/** @type {Partial<Point>} */ point) => [
      point.y ?? NaN,
      point.low ?? NaN,
      point.high ?? NaN,
    ]),
    bottom,
    top,
    45,
  );
  /** @type {(x: number, y: number, anchor: string, text: string) => SVGElement} */
  const label = (x, y, anchor, text) =>
    s("text", { x, y, "text-anchor": anchor, fill: "var(--muted)" }, text);
  /** @type {(y: number, stroke: string, dashes?: string) => SVGElement} */
  const rule = (y, stroke, dashes) =>
    s("path", { d: `M${left} ${y}H${right}`, stroke, "stroke-dasharray": dashes });
  return s(
    "svg",
    {
      width,
      height,
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": title,
      "font-size": 12,
    },
    y.ticks.map((tick) => [
      rule(y.at(tick), "var(--line)"),
      label(left - 7, y.at(tick) + 4, "end", y.format(tick)),
    ]),
    x.ticks.map((tick) => [
      s("path", { d: `M${x.at(tick)} ${bottom}v5`, stroke: "var(--edge)" }),
      label(x.at(tick), bottom + 18, "middle", x.format(tick)),
    ]),
    rule(bottom, "var(--edge)"),
    label(0, 12, "start", yAxis.label),
    label((left + right) / 2, height - 6, "middle", xAxis.label),
    levels.map((level) => [
      rule(y.at(level.y), "var(--ink)", "2 4"),
      label(right, y.at(level.y) - 5, "end", level.name),
    ]),
    series.map((one, index) => drawSeries(one, index, x.at, y.at)),
  );
}

/**
 * @param {Series} series
 * @param {number} index
 * @param {(value: number) => number} x
 * @param {(value: number) => number} y
 */
function drawSeries({ points: all, style = "line", colour }, index, x, y) {
  const tone = colour ?? (index % 6) + 1;
  const stroke = `var(--series-${tone})`;
  const points = all.filter((point) => Number.isFinite(point.x + point.y));
  const at = (/** @type {Point} */ point, value = point.y) => `${x(point.x)} ${y(value)}`;
  const ranged = points.filter((point) => point.low !== undefined);
  const band = [
    ...ranged.map((point) => at(point, point.low)),
    ...ranged.map((point) => at(point, point.high)).reverse(),
  ];
  const whiskers = ranged.map((point) => `M${at(point, point.low)}L${at(point, point.high)}`);
  const line = {
    fill: "none",
    stroke,
    "stroke-width": 2,
    "stroke-linejoin": "round",
    "stroke-dasharray": style === "dashed" ? "6 4" : null,
  };
  return s(
    "g",
    {},
    style === "dots"
      ? s("path", { d: whiskers.join(""), stroke })
      : s("polygon", { points: band.join(), fill: stroke, opacity: 0.16 }),
    style !== "dots" && s("polyline", { points: points.map((point) => at(point)).join(), ...line }),
    style.endsWith("dots") &&
      s("path", {
        d: points.map((point) => `M${at(point)}${MARKERS[tone - 1]}`).join(""),
        fill: stroke,
      }),
  );
}

/**
 * A series' key in a legend.
 * @param {Series} series
 * @param {number} index
 * @param {number} left
 * @param {number} y
 */
function swatch(series, index, left, y) {
  const same = (/** @type {number} */ value) => value;
  /** @type {(offsets: number[], style: Series["style"]) => SVGElement} */
  const piece = (offsets, style) =>
    drawSeries(
      { ...series, style, points: offsets.map((x) => ({ x: left + x, y })) },
      index,
      same,
      same,
    );
  const { style = "line" } = series;
  return s(
    "g",
    {},
    style !== "dots" && piece([0, 26], style === "dashed" ? style : "line"),
    style.endsWith("dots") && piece([13], "dots"),
  );
}

/**
 * Places values between two pixels, and picks round ticks about `spacing` pixels apart.
 * @param {Axis} axis
 * @param {number[]} values
 * @param {number} from
 * @param {number} to
 * @param {number} spacing
 */
function scale({ log = false, min, max, ticks, format }, values, from, to, spacing) {
  const usable = values.filter((value) => Number.isFinite(value) && (!log || value > 0));
  if (usable.length === 0) usable.push(1);
  const least = min ?? usable.reduce((a, b) => Math.min(a, b));
  const greatest = max ?? usable.reduce((a, b) => Math.max(a, b));
  const warp = log ? Math.log10 : Number;
  const low = warp(least);
  const span = warp(greatest) > low ? warp(greatest) - low : 1;
  const rough = span / Math.max(2, Math.abs(to - from) / spacing);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(
    log ? 1 : 0,
    power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10),
  );
  const first = Math.ceil(low / step - 1e-9);
  const round = Array.from(
    { length: Math.floor((low + span) / step + 1e-9) - first + 1 },
    (_, index) => (first + index) * step,
  );
  const automatic = !log
    ? round
    : round.length > 1
      ? round.map((exponent) => 10 ** exponent)
      : [least, greatest];
  const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
  return {
    at: (/** @type {number} */ value) =>
      Number(
        (from + (to - from) * Math.min(1, Math.max(0, (warp(value) - low) / span || 0))).toFixed(1),
      ),
    ticks: ticks ?? automatic,
    format:
      format ??
      ((/** @type {number} */ value) =>
        value !== 0 && Math.abs(value) < 1e-3 ? value.toExponential(0) : compact.format(value)),
  };
}
