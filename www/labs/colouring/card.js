import { s } from "../../ui/dom.js";
import { drawGraph, ring, sameEdge } from "../frame/graph.js";
import { ASKED, envelope, token } from "./envelopes.js";

/** @type {import("../page.js").Card} */
export const card = {
  topic: "Zero knowledge",
  challenge: "Bluff, then forge",
  blurb:
    "Pretend that you can colour a graph, and see how long you last. Then get a rewind button, and fake a perfect proof.",
  art() {
    /** @type {import("../frame/graph.js").Edge[]} */
    const edges = [
      [0, 1],
      [1, 2],
      [2, 3],
      [3, 4],
      [4, 0],
      [5, 0],
      [5, 1],
      [5, 2],
      [5, 3],
      [5, 4],
    ];
    const hashes = ["a5ee", "", "", "f28c", "07b2", "c916"];
    const places = [...ring(5, 78, 6), ...ring(1, 0, 6)].map(([x, y]) => [
      180 + 1.7 * (x - 180),
      y,
    ]);
    const graph = drawGraph({ names: hashes, edges }, places, {
      vertex: (v) => (hashes[v] ? envelope(hashes[v]) : token(v)),
      edge: (edge) => sameEdge(edge, [1, 2]) && ASKED,
    });
    return s("g", { transform: "translate(25 -55) scale(0.75)" }, graph);
  },
};
