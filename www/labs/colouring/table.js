// What the acts on a visitor's graph share: the game, its drawing, and the choice of graph.

import { button, card } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { whole } from "../../ui/format.js";
import { Drawing } from "../frame/drawing.js";
import { count, Game } from "../frame/game.js";
import { disc, drawGraph, edgeName, GraphSource, layOut, SIDE } from "../frame/graph.js";
import { envelopeAt, strokeOf, tag, token } from "./envelopes.js";

/** @import { ColouringTable } from "../../pkg/dist/types/labs.js" */
/** @import { Scene } from "../frame/frame.js" */
/** @import { Play, Position } from "../frame/game.js" */

/** @typedef {Position<"labs.colouring">} ColouringPosition */

const GRAPHS = {
  wheel: "Wheel (no colouring)",
  k4: "K4 (no colouring)",
  k5: "K5 (no colouring)",
  grotzsch: "Grötzsch (no colouring)",
  petersen: "Petersen (colourable)",
  prism: "Prism (colourable)",
};

/** How far the survival curve runs. */
export const ROUNDS = 40;

/**
 * The message that is due in a game of colouring, or null once it is lost.
 * @param {ColouringTable} table
 */
export function due({ turn, laid }) {
  if (turn === null) return null;
  if (turn === "verifier") return "Ask";
  return laid.edge && !laid.openings ? "Open" : "Seal";
}

/**
 * @param {Scene} scene
 * @param {Pick<Play<"labs.colouring">, "setup" | "opening" | "draw">} play
 */
export function colouringTable(scene, play) {
  const drawing = new Drawing("The graph and its envelopes", SIDE, SIDE);
  const [facts, envelopes] = [h("p", { class: "note" }), h("pre")];
  /** @type {Game<"labs.colouring">} */
  const game = new Game(scene, "labs.colouring", {
    ...play,
    label: due,
    draw(position) {
      source.showGraph(position.setup.graph ?? "", position.table.graph);
      fill(facts, factsInWords(position.table));
      fill(envelopes, envelopesInWords(position.table));
      play.draw(position);
    },
  });
  const use = (/** @type {string} */ graph) => game.change({ graph, colours: null });
  const source = new GraphSource(scene.signal, { label: "Graph", examples: GRAPHS, most: 16, use });
  const inside = h("details", {}, h("summary", {}, "This round's messages"), envelopes);
  return {
    game,
    drawing,
    menu: source.menu,
    cards: h(
      "div",
      { class: "columns" },
      card("The graph", facts, source.editor, inside),
      game.transcripts(),
    ),
    /** A button that plays several rounds. */
    rounds: (/** @type {string} */ label, /** @type {number} */ count) =>
      button(label, () => game.move(({ turn }) => (turn ? [{ do: "rounds", count }] : []))),
    /**
     * Draws the graph under its envelopes, or before any are sealed its painting.
     * @param {string} caption
     * @param {ColouringPosition} position
     * @param {Parameters<typeof drawGraph>[2] & { secret?: boolean, chosen?: number }} [look]
     *   `secret` hides the painting, and `chosen` marks a vertex.
     */
    draw(caption, { setup, table }, { secret = false, chosen, edge, ...look } = {}) {
      const { graph, laid, colours } = table;
      const vertex = (/** @type {number} */ v) => {
        if (laid.hashes.length) return envelopeAt(laid, v, v === chosen);
        return secret ? disc(graph.names[v], v === chosen) : token(colours[v]);
      };
      drawing.draw(
        caption,
        drawGraph(graph, layOut(graph, setup.graph), {
          vertex,
          beside: (v) => (laid.hashes.length > 0 || !secret) && tag(graph.names[v]),
          edge: (ends) => strokeOf(table, ends, !secret) || edge?.(ends),
          ...look,
        }),
      );
    },
  };
}

/**
 * What the verifier has just seen.
 * @param {ColouringTable} table
 */
export function lastOpening({ graph, opened }) {
  const { edge, colours } = opened[opened.length - 1];
  return `Edge ${edgeName(graph, edge)} opened to colours ${colours.join(" and ")}.`;
}

/** @param {ColouringTable} table */
function factsInWords({ graph, facts }) {
  const colourings = facts.colourings
    ? `It has ${whole(facts.colourings)} proper colourings.`
    : `It has no proper colouring: the best painting leaves ${count(facts.leastBad, "bad edge")}.`;
  return `${graph.names.length} vertices and ${count(graph.edges.length, "edge")}. ${colourings} After ${count(facts.roundsFor40Bits, "round")}, a single bad edge stays hidden less than once in a trillion games (2⁻⁴⁰).`;
}

/** @param {ColouringTable} table */
function envelopesInWords({ graph, laid: { hashes, edge, openings } }) {
  const sealed = hashes.map((hash, vertex) => `seal ${graph.names[vertex]}: ${hash}`);
  const shown =
    edge &&
    openings?.map(
      ({ colour, nonce }, end) =>
        `open ${graph.names[edge[end]]}: colour ${colour}, nonce ${nonce}`,
    );
  const lines = [...sealed, ...(edge ? [`ask ${edgeName(graph, edge)}`] : []), ...(shown ?? [])];
  return lines.join("\n") || "Nothing is sealed yet.";
}
