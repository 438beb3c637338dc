// Adjacency matrices, and what the acts share: the two graphs and the choice of them.

import { card, field, select } from "../../ui/controls.js";
import { fill, h, s } from "../../ui/dom.js";
import { Drawing, text } from "../frame/drawing.js";
import { Game } from "../frame/game.js";
import { drawGraph, GraphSource, layOut, SIDE } from "../frame/graph.js";

/** @import { AdjacencyMatrix, LabGraph } from "../../pkg/dist/types/labs.js" */
/** @import { Scene } from "../frame/frame.js" */
/** @import { Play, Position } from "../frame/game.js" */

export const GRAPHS = {
  hexagon: "Hexagon",
  triangles: "Two triangles",
  "hexagon-tangled": "Tangled hexagon",
  prism: "Prism",
  k33: "K3,3",
};

const PAIRS = {
  "hexagon triangles": "Hexagon and triangles: different",
  "hexagon hexagon-tangled": "Two hexagons: the same",
  "prism k33": "Prism and K3,3: different",
  "": "Another pair",
};

/**
 * A matrix as a grid of filled and empty cells, from the origin.
 * @param {AdjacencyMatrix} matrix
 * @param {number} side
 * @param {boolean} [numbered]
 */
export function drawMatrix(matrix, side, numbered = false) {
  const cell = side / matrix.length;
  const cells = matrix.flatMap((row, u) =>
    row.map((entry, v) =>
      s("rect", {
        x: v * cell,
        y: u * cell,
        width: 0.9 * cell,
        height: 0.9 * cell,
        rx: 0.15 * cell,
        fill: entry ? "var(--accent)" : "var(--line)",
        opacity: entry ? 1 : 0.55,
      }),
    ),
  );
  const look = { "font-size": 11, fill: "var(--muted)" };
  const numbers = matrix.flatMap((_, v) => [
    text((v + 0.45) * cell, -9, v, look),
    text(-9, (v + 0.45) * cell, v, look),
  ]);
  return s("g", { class: "matrix" }, cells, numbered && numbers);
}

/**
 * The graph that a matrix holds.
 * @param {AdjacencyMatrix} matrix
 * @returns {LabGraph}
 */
export function graphOf(matrix) {
  /** @type {LabGraph["edges"]} */
  const edges = [];
  matrix.forEach((row, u) => row.forEach((entry, v) => entry && u < v && edges.push([u, v])));
  return { names: matrix.map((_, vertex) => String(vertex)), edges };
}

/**
 * A drawing in the graphs' square, shrunk to `side` with its corner at a point.
 * @param {number[]} corner
 * @param {number} side
 * @param {SVGElement} picture
 */
export function inset([x, y], side, picture) {
  return s("g", { transform: `translate(${x} ${y}) scale(${side / SIDE})` }, picture);
}

/**
 * @param {Scene} scene
 * @param {Play<"labs.isomorphism">} play Its setup need not name G0 and G1.
 */
export function isomorphismTable(scene, play) {
  const drawing = new Drawing("The two graphs and the question", 360, 380);
  const facts = h("p", { class: "note" });
  /** @type {Game<"labs.isomorphism">} */
  const game = new Game(scene, "labs.isomorphism", {
    ...play,
    setup: (params) => ({
      first: params.get("first") ?? "hexagon",
      second: params.get("second") ?? "triangles",
      ...play.setup(params),
    }),
    draw(position) {
      const { graphs, copies, isomorphic } = position.table;
      const texts = [position.setup.first ?? "", position.setup.second ?? ""];
      sources.forEach((source, index) => source.showGraph(texts[index], graphs[index]));
      pair.value = Object.hasOwn(PAIRS, texts.join(" ")) ? texts.join(" ") : "";
      fill(
        facts,
        `G0 has ${copies[0]} labelled copies and G1 has ${copies[1]}. `,
        isomorphic
          ? "They are the same copies: the graphs are isomorphic."
          : "They have none in common.",
      );
      play.draw(position);
    },
  });
  // Both texts are sent together, since the number of vertices can only change in both at once.
  /** @type {GraphSource[]} */
  const sources = ["first", "second"].map((key, index) => {
    const use = (/** @type {string} */ text) => {
      sources[index].text.value = text;
      return game.change({
        first: sources[0].text.value || null,
        second: sources[1].text.value || null,
        [key]: text,
      });
    };
    return new GraphSource(scene.signal, { label: `G${index}`, examples: GRAPHS, most: 8, use });
  });
  const pair = select(PAIRS, null, {
    onchange() {
      const [first, second] = pair.value.split(" ");
      if (second) game.change({ first, second });
      else sources[0].select.focus();
    },
  });
  const menus = h(
    "div",
    { class: "row" },
    sources.map(({ menu }) => menu),
  );
  return {
    game,
    drawing,
    menu: field("The pair", pair),
    cards: h(
      "div",
      { class: "columns" },
      card(
        "The graphs",
        facts,
        menus,
        sources.map(({ editor }) => editor),
      ),
      game.transcripts(),
    ),
  };
}

/**
 * G0 and G1, side by side in the top 150 units of a drawing.
 * @param {Position<"labs.isomorphism">} position
 * @param {number} [marked] The one to frame.
 */
export function drawOriginals({ setup, table }, marked) {
  return [setup.first, setup.second].map((source, index) => {
    const [graph, x] = [table.graphs[index], 184 * index];
    const outline = index === marked && { stroke: "var(--accent)", "stroke-width": 3 };
    const vertex = () => s("circle", { r: 15, fill: "var(--accent)" });
    return s(
      "g",
      {},
      s("rect", {
        x: x + 2,
        y: 2,
        width: 172,
        height: 136,
        rx: 10,
        fill: "var(--well)",
        ...outline,
      }),
      text(x + 22, 20, `G${index}`, { "font-size": 16, "font-weight": 700 }),
      inset(
        [x + 28, 4],
        132,
        drawGraph(graph, layOut(graph, source), {
          vertex,
          edge: () => ({ stroke: "var(--ink)", width: 5 }),
        }),
      ),
    );
  });
}
