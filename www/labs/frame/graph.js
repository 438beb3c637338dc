// Drawing graphs, and letting the visitor draw one.

import { button } from "../../ui/controls.js";
import { h, s } from "../../ui/dom.js";
import { at, Drawing, pickable, text } from "./drawing.js";
import { Source } from "./source.js";

/** @import { LabGraph } from "../../pkg/dist/types/labs.js" */
/** @import { Child } from "../../ui/dom.js" */

/** @typedef {LabGraph["edges"][number]} Edge */
/** @typedef {{ stroke: string, width: number, dashes?: string }} Stroke */

/** Graphs are laid out in a square of this side. */
export const SIDE = 360;

/**
 * Points on a circle about the middle of the square, clockwise from the top.
 * @param {number} count
 * @param {number} [radius]
 * @param {number} [drop] How far below the middle its centre is.
 */
export function ring(count, radius = 146, drop = 0) {
  return Array.from({ length: count }, (_, index) => {
    const angle = (2 * Math.PI * index) / count;
    return [SIDE / 2 + radius * Math.sin(angle), SIDE / 2 + drop - radius * Math.cos(angle)].map(
      Math.round,
    );
  });
}

/** @type {Map<string, number[][]>} */
const LAYOUTS = new Map([
  ["k4", [...ring(3, 164, 34), ...ring(1, 0, 34)]],
  ["k5", ring(5, 152, 12)],
  ["wheel", [...ring(5, 152, 12), ...ring(1, 0, 12)]],
  ["petersen", [...ring(5, 156, 12), ...ring(5, 82, 12)]],
  ["grotzsch", [...ring(5, 158, 14), ...ring(5, 78, 14), ...ring(1, 0, 14)]],
  ["prism", [...ring(3, 172, 38), ...ring(3, 68, 38)]],
  ["k33", [70, 290].flatMap((y) => [50, 180, 310].map((x) => [x, y]))],
]);

/**
 * Where a graph's vertices go: as in the textbooks if it has a name, and otherwise on a circle.
 * @param {LabGraph} graph
 * @param {string} [source] The text that it was read from.
 */
export function layOut(graph, source = "") {
  return LAYOUTS.get(source) ?? ring(graph.names.length);
}

/**
 * Whether two edges have the same ends.
 * @param {number[]} edge
 * @param {number[] | null | undefined} other
 */
export function sameEdge([u, v], other) {
  return Boolean(other?.includes(u) && other.includes(v));
}

/**
 * @param {LabGraph} graph
 * @param {Edge} edge
 */
export function edgeName({ names }, [u, v]) {
  return `${names[u]}–${names[v]}`;
}

/**
 * A graph's edges and vertices.
 * @param {LabGraph} graph
 * @param {number[][]} places
 * @param {object} [look]
 * @param {(vertex: number) => Child} [look.vertex] Drawn about the origin. A named disc by default.
 * @param {(vertex: number) => Child} [look.beside] Likewise, but no part of the vertex's button.
 * @param {(edge: Edge) => Stroke | false | undefined} [look.edge]
 * @param {{ label: (vertex: number) => string, pick: (vertex: number) => unknown } | false} [look.vertices]
 *   Makes buttons of the vertices that have a label.
 * @param {{ label: (edge: Edge) => string, pick: (edge: Edge) => unknown } | false} [look.edges]
 */
export function drawGraph(
  graph,
  places,
  { vertex = (v) => disc(graph.names[v]), beside, edge, vertices, edges } = {},
) {
  const lines = graph.edges.map((ends) => {
    const [from, to] = ends.map((end) => places[end]);
    const d = `M${from}L${to}`;
    const { stroke, width, dashes } = edge?.(ends) || {
      stroke: "var(--edge)",
      width: 2.5,
      dashes: undefined,
    };
    const line = s("path", { d, stroke, "stroke-width": width, "stroke-dasharray": dashes });
    if (!edges) return line;
    const [cx, cy] = [0, 1].map((axis) => (from[axis] + to[axis]) / 2);
    return pickable(
      `edge ${ends}`,
      edges.label(ends),
      () => edges.pick(ends),
      s("path", { d, stroke: "transparent", "stroke-width": 20 }),
      line,
      s("circle", { cx, cy, r: 6, fill: "var(--card)", stroke, "stroke-width": 2.5 }),
    );
  });
  const nodes = places.map((place, v) => {
    const node = at(place, vertex(v));
    const label = vertices && vertices.label(v);
    return label ? pickable(`vertex ${v}`, label, () => vertices.pick(v), node) : node;
  });
  return s("g", {}, lines, nodes, beside && places.map((place, v) => at(place, beside(v))));
}

/**
 * A vertex that shows its name.
 * @param {string} name
 * @param {boolean} [chosen]
 */
export function disc(name, chosen = false) {
  const [fill, ink] = chosen
    ? ["var(--accent)", "var(--on-accent)"]
    : ["var(--card)", "var(--ink)"];
  return s(
    "g",
    {},
    s("circle", { r: 21, fill, stroke: "var(--accent)", "stroke-width": 3 }),
    text(0, 0, name.slice(0, 5), {
      fill: ink,
      "font-size": name.length > 2 ? 12 : 20,
      "font-weight": 600,
    }),
  );
}

/** Lets the visitor choose two vertices, one after the other. */
export class PairPicker {
  /** @type {number | undefined} */
  first;

  /**
   * @param {(pair: Edge) => unknown} take
   * @param {() => unknown} redraw
   */
  constructor(take, redraw) {
    this.pick = (/** @type {number} */ vertex) => {
      const { first } = this;
      this.first = first === undefined ? vertex : undefined;
      if (first !== undefined && first !== vertex) take([first, vertex]);
      redraw();
    };
  }
}

/** A `Source` of graphs, with a pad on which to draw one. */
export class GraphSource extends Source {
  #pad;

  /**
   * @param {AbortSignal} signal
   * @param {{ label: string, examples: Record<string, string>, most: number, use: (text: string) => unknown }} options
   */
  constructor(signal, { label, examples, most, use }) {
    const pad = sketchPad(`${label} being drawn`, most, (edges) => (this.text.value = edges));
    const formats = `Edges, as in 0-1 1-2; an edge list; or DIMACS. Up to ${most} vertices.`;
    super(signal, { label, examples, formats, use, extra: pad.element });
    this.#pad = pad;
  }

  /**
   * @param {string} source
   * @param {LabGraph} graph
   */
  showGraph(source, graph) {
    if (this.show(source)) this.#pad.copy(graph);
  }
}

/**
 * @param {string} title
 * @param {number} most The most vertices.
 * @param {(edges: string) => unknown} write Given the drawing as text, after each change.
 */
function sketchPad(title, most, write) {
  const drawing = new Drawing(title, SIDE, SIDE);
  /** @type {LabGraph} */
  let graph = { names: [], edges: [] };
  /** @type {(size: number, edges: Edge[]) => void} */
  const set = (size, edges) => {
    const names = Array.from({ length: size }, (_, vertex) => String(vertex));
    graph = { names, edges: edges.filter((edge) => Math.max(...edge) < size) };
    picker.first = undefined;
    draw();
  };
  /** @type {typeof set} */
  const edit = (size, edges) => {
    set(Math.min(most, Math.max(2, size)), edges);
    const lone = graph.names.filter((_, vertex) => !graph.edges.flat().includes(vertex));
    write([graph.edges.map((edge) => edge.join("-")).join(" "), ...lone].join("\n"));
  };
  const toggleEdge = (/** @type {Edge} */ pair) => {
    const others = graph.edges.filter((edge) => !sameEdge(edge, pair));
    edit(graph.names.length, others.length < graph.edges.length ? others : [...others, pair]);
  };
  const draw = () =>
    drawing.draw(
      "Tap two vertices to join or part them.",
      drawGraph(graph, layOut(graph), {
        vertex: (v) => disc(graph.names[v], v === picker.first),
        vertices: { label: (v) => `Join vertex ${v}`, pick: picker.pick },
      }),
    );
  /** @type {PairPicker} */
  const picker = new PairPicker(toggleEdge, draw);
  const small = { class: "small" };
  const tools = h(
    "div",
    { class: "row" },
    button("Add a vertex", () => edit(graph.names.length + 1, graph.edges), small),
    button("Remove one", () => edit(graph.names.length - 1, graph.edges), small),
    button("Clear the edges", () => edit(graph.names.length, []), small),
  );
  set(2, []);
  return {
    element: [drawing.element, tools],
    copy: (/** @type {LabGraph} */ { names, edges }) => set(names.length, edges),
  };
}
