// Colours, envelopes, and a graph covered with them. Each colour has a shape and a numeral too.

import { s } from "../../ui/dom.js";
import { at, text } from "../frame/drawing.js";
import { sameEdge } from "../frame/graph.js";

/** @import { ColouringEnvelopes } from "../../pkg/dist/types/labs.js" */
/** @import { Edge, Stroke } from "../frame/graph.js" */

/** A disc, a square and a diamond; and a hexagon for any colour beyond the three. */
const SHAPES = [
  "M-20 0a20 20 0 1 0 40 0a20 20 0 1 0-40 0",
  "M-18-18h36v36h-36z",
  "M0-24l24 24-24 24-24-24z",
  "M-11-19h22l11 19-11 19h-22l-11-19z",
];
const FILLS = ["var(--series-1)", "var(--series-2)", "var(--series-3)", "var(--ink)"];

/** @type {Stroke} */
const CLASH = { stroke: "var(--bad)", width: 6, dashes: "8 5" };
/** @type {Stroke} */
export const ASKED = { stroke: "var(--accent)", width: 8 };

/**
 * A colour, drawn about the origin.
 * @param {number} colour
 * @param {number} [scale]
 */
export function token(colour, scale = 1) {
  const kind = Math.min(colour, 3);
  return s(
    "g",
    { transform: `scale(${scale})` },
    s("path", {
      d: SHAPES[kind],
      fill: FILLS[kind],
      stroke: "var(--card)",
      "stroke-width": 2.5,
      "stroke-linejoin": "round",
    }),
    text(0, 0, colour, { fill: "var(--card)", "font-size": 20, "font-weight": 700 }),
  );
}

/**
 * A sealed envelope that shows the start of its hash.
 * @param {string} hash
 * @param {boolean} [chosen]
 */
export function envelope(hash, chosen = false) {
  const outline = {
    stroke: chosen ? "var(--accent)" : "var(--warn)",
    "stroke-width": chosen ? 3 : 1.5,
    "stroke-linejoin": "round",
  };
  return s(
    "g",
    {},
    s("rect", {
      x: -22,
      y: -16,
      width: 44,
      height: 32,
      rx: 3,
      fill: "var(--warn-soft)",
      ...outline,
    }),
    s("path", { d: "M-21-15L0-3L21-15", fill: "none", ...outline }),
    s("circle", { cy: -3, r: 3.5, fill: "var(--bad)" }),
    text(0, 8, hash.slice(0, 4), {
      "font-size": 11,
      "font-family": "monospace",
      fill: "var(--ink)",
    }),
  );
}

/**
 * An envelope with its colour drawn out.
 * @param {number} colour
 */
function opened(colour) {
  const paper = {
    fill: "var(--warn-soft)",
    stroke: "var(--warn)",
    "stroke-width": 1.5,
    "stroke-linejoin": "round",
  };
  return s(
    "g",
    {},
    s("path", { d: "M-24-2L0-22L24-2V22H-24z", ...paper }),
    at([0, -7], token(colour, 0.9)),
    s("path", { d: "M-24 2L0 14L24 2V22H-24z", ...paper }),
  );
}

/**
 * What lies on a vertex: its envelope, sealed or opened.
 * @param {ColouringEnvelopes} laid
 * @param {number} vertex
 * @param {boolean} [chosen]
 */
export function envelopeAt({ hashes, edge, openings }, vertex, chosen = false) {
  const end = edge?.indexOf(vertex) ?? -1;
  if (openings && end >= 0 && !chosen) return opened(openings[end].colour);
  return envelope(hashes[vertex], chosen || end >= 0);
}

/**
 * The stroke of an edge that stands out: the one asked for, or else a bad one before any sealing.
 * @param {{ laid: ColouringEnvelopes, badEdges: Edge[], outcome: { verdict: string } | null }} table
 * @param {Edge} edge
 * @param {boolean} showsClashes
 */
export function strokeOf({ laid, badEdges, outcome }, edge, showsClashes) {
  if (sameEdge(edge, laid.edge))
    return outcome?.verdict === "reject" ? { ...ASKED, stroke: "var(--bad)" } : ASKED;
  return showsClashes && badEdges.some((bad) => sameEdge(edge, bad)) && CLASH;
}

/**
 * A vertex's name, on a tag at its corner.
 * @param {string} name
 */
export function tag(name) {
  const halo = { stroke: "var(--card)", "stroke-width": 4, "paint-order": "stroke" };
  return text(name.length > 2 ? 0 : 27, name.length > 2 ? 30 : -21, name.slice(0, 10), {
    "font-size": 12,
    fill: "var(--muted)",
    "pointer-events": "none",
    ...halo,
  });
}
