// Glyphs, creatures and the directed graphs of two languages.

import { s } from "../../ui/dom.js";
import { at, pickable, text } from "../frame/drawing.js";
import { ring } from "../frame/graph.js";

/** @import { DictionaryReport, TranslationBound } from "../../pkg/dist/types/labs.js" */

const CREATURES =
  "orca seal squid krill cod eel ray crab tuna shark otter turtle prawn tern clam whelk".split(" ");

/** Sixteen outlines. Later glyphs repeat them over one, two or three dots. */
const GLYPHS = [
  "M-8 8L0-9L8 8M-4 1h8M0 1v8",
  "M-8-7q16-4 8 7t8 7",
  "M0-9v18M-8-6q8 12 16 0",
  "M-8-8h16L-8 8h16z",
  "M2 0a2 2 0 1 0-4 0a5 5 0 1 0 10 0a8 8 0 0 0-16 0",
  "M-8 8V-8l8 9l8-9M-8 8h16",
  "M0-9l7 6l-7 6l-7-6zM0 3v6M-5 9h10",
  "M-9-4q4-7 9 0t9 0M-9 5q4-7 9 0t9 0",
  "M-7-9v18M-7-4h13v8h-13M6-9v5",
  "M5-8a9 9 0 1 0 0 16M0 0h9",
  "M-8-8l16 16M8-8l-16 16M-8-8h16",
  "M-8 8v-8a8 8 0 0 1 16 0v8M0-1v9",
  "M-9 0h18M-5-8v16M5-8v8",
  "M-8-8l8 6l8-6M-8 1l8 7l8-7",
  "M0-1a4 4 0 1 1 .1 0v4l-7 6M0 3l7 6",
  "M-8-8h16v16h-10v-9h4",
];

/** A miss differs from a fit in its dashes as well as its colour. */
const STROKES = {
  plausible: { stroke: "var(--edge)", "stroke-width": 1.2, opacity: 0.85 },
  open: { stroke: "var(--ink)", "stroke-width": 1.4 },
  fit: { stroke: "var(--series-1)", "stroke-width": 2.4 },
  miss: { stroke: "var(--bad)", "stroke-width": 2.4, "stroke-dasharray": "5 4" },
};

const HALO = {
  stroke: "var(--card)",
  "stroke-width": 4,
  "paint-order": "stroke",
  "stroke-linejoin": "round",
};

/** @param {number} index */
export function glyph(index) {
  const dots = Array.from({ length: index >> 4 }, (_, dot) => `M${5 * dot - 5} 13h0`).join("");
  const pen = {
    fill: "none",
    stroke: "var(--series-3)",
    "stroke-width": 2.4,
    "stroke-linecap": "round",
    "stroke-linejoin": "round",
  };
  return s("path", { d: GLYPHS[index % 16] + dots, ...pen });
}

/** @param {number} index */
export function creature(index) {
  return CREATURES[index % 16] + (index < 16 ? "" : ` ${(index >> 4) + 1}`);
}

/**
 * @param {DictionaryReport} report
 * @param {number} node
 */
export function targetName({ names }, node) {
  return names?.[node] ?? creature(node);
}

/** @param {TranslationBound} bound */
export function boundInWords(bound) {
  if (bound.status === "does-not-apply") return "does not apply";
  return bound.value.toFixed(2) + (bound.status === "vacuous" ? ", vacuous here" : "");
}

/**
 * A bowed arrow between two discs, or a loop on the side of one that faces away from the middle.
 * @param {number[]} from
 * @param {number[]} to
 * @param {number} radius Of the discs.
 * @param {keyof STROKES} kind
 */
export function arrow(from, to, radius, kind) {
  /** @type {(point: number[], angle: number, distance: number) => number[]} */
  const move = ([x, y], angle, distance) => [
    x + distance * Math.cos(angle),
    y + distance * Math.sin(angle),
  ];
  const isLoop = from === to;
  const [dx, dy] = isLoop ? [from[0] - 180, from[1] - 180] : [to[0] - from[0], to[1] - from[1]];
  const heading = Math.atan2(dy, dx);
  const [leaves, arrives] = isLoop
    ? [heading + 0.9, heading + 1.9]
    : [heading + 0.2, heading + Math.PI - 0.2];
  const reach = isLoop ? 2.5 * radius : Math.max(radius + 9, Math.hypot(dx, dy) / 3);
  const [tip, neck] = [move(to, arrives, radius + 1), move(to, arrives, radius + 8)];
  const d = `M${move(from, leaves, radius)}C${move(from, leaves, reach)} ${move(to, arrives, reach)} ${neck}`;
  const head = [tip, move(tip, arrives + 0.4, 10), move(tip, arrives - 0.4, 10)];
  const pen = STROKES[kind];
  return s(
    "g",
    pen,
    s("path", { d, fill: "none" }),
    s("polygon", { points: head.join(), fill: pen.stroke, stroke: "none" }),
  );
}

/** @param {number} nodes */
function layOut(nodes) {
  const radius = Math.min(21, 340 / nodes);
  return { places: ring(nodes, 136), radius, scale: `scale(${Math.min(1.15, radius / 15)})` };
}

/**
 * Where a node's label goes: above it in the upper half, and otherwise below, clear of its arrows.
 * @param {number[]} place
 * @param {number} radius
 */
function outside([, y], radius) {
  return (y < 180 ? -1 : 1) * (radius + 9);
}

/** @param {string} words */
function title(words) {
  return text(0, 8, words, { "text-anchor": "start", "font-weight": 700, "font-size": 15 });
}

/** @param {boolean | null} fits */
function kindOf(fits) {
  return fits === null ? "open" : fits ? "fit" : "miss";
}

/**
 * The sentences heard so far.
 * @param {DictionaryReport} report
 * @param {(number | null)[]} guess
 * @param {number | undefined} held The glyph that is being placed.
 * @param {(node: number) => unknown} pick
 */
export function drawSource(report, guess, held, pick) {
  const { places, radius, scale } = layOut(report.model.r);
  const nodes = places.map((place, node) => {
    const target = guess[node];
    const meaning = target === null ? "" : targetName(report, target);
    const disc = {
      r: radius,
      fill: node === held ? "var(--warn-soft)" : "var(--card)",
      stroke: "var(--ink)",
      "stroke-width": node === held ? 3 : 1,
    };
    const label = `Glyph ${node + 1}${meaning && `, read as ${meaning}`}${node === held ? ", held" : ""}`;
    const part = pickable(
      `glyph-${node}`,
      label,
      () => pick(node),
      at(
        place,
        s("circle", disc),
        s("g", { transform: scale }, glyph(node)),
        text(0, outside(place, radius), meaning, HALO),
      ),
    );
    part.style.touchAction = "none";
    return part;
  });
  return [
    title("What you hear"),
    report.heard.map(([u, v], index) =>
      arrow(places[u], places[v], radius, kindOf(report.fits[index])),
    ),
    nodes,
  ];
}

/**
 * What is plausible, under the sentences that the guess translates.
 * @param {DictionaryReport} report
 * @param {(number | null)[]} guess
 * @param {(node: number) => unknown} pick
 */
export function drawTarget(report, guess, pick) {
  const { places, radius, scale } = layOut(report.model.n);
  const translated = report.heard.map(([u, v], index) => {
    const [a, b] = [guess[u], guess[v]];
    return (
      a !== null && b !== null && arrow(places[a], places[b], radius, kindOf(report.fits[index]))
    );
  });
  const nodes = places.map((place, node) => {
    const [name, source] = [targetName(report, node), guess.indexOf(node)];
    return pickable(
      `creature-${node}`,
      source < 0 ? name : `${name}, holding glyph ${source + 1}`,
      () => pick(node),
      at(
        place,
        s("circle", { r: radius, fill: "var(--accent-soft)", stroke: "var(--accent)" }),
        source >= 0 && s("g", { transform: scale }, glyph(source)),
        text(0, source < 0 ? 0 : outside(place, radius), name, {
          "font-weight": 600,
          ...(source < 0 ? {} : HALO),
        }),
      ),
    );
  });
  return [
    title("What is plausible"),
    report.prior.map(([a, b]) => arrow(places[a], places[b], radius, "plausible")),
    translated,
    nodes,
  ];
}

/**
 * Dictionaries side by side, one row for each glyph.
 * @param {import("../frame/drawing.js").Drawing} drawing
 * @param {string} caption
 * @param {{ name: string, words: string[], foot?: string }[]} columns
 */
export function drawDictionaries(drawing, caption, columns) {
  const rows = columns[0].words.length;
  const x = (/** @type {number} */ column) => 40 + (320 * (column + 0.5)) / columns.length;
  drawing.resize(360, 26 * (rows + 2));
  drawing.draw(
    caption,
    columns[0].words.map((_, row) => [
      row % 2 === 0 &&
        s("rect", { y: 26 * (row + 1), width: 360, height: 26, rx: 5, fill: "var(--well)" }),
      at([22, 26 * row + 39], glyph(row)),
    ]),
    columns.map(({ name, words, foot = "" }, column) => [
      text(x(column), 13, name, { "font-weight": 700 }),
      ...words.map((word, row) => text(x(column), 26 * row + 39, word)),
      text(x(column), 26 * rows + 39, foot, { "font-weight": 700 }),
    ]),
  );
}
