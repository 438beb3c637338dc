// The visitor is the prover: paint a graph, seal it, and hope.

import { button } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { board } from "../frame/frame.js";
import { chance, count } from "../frame/game.js";
import { edgeName } from "../frame/graph.js";
import { survival } from "../frame/rates.js";
import { colouringTable, due, lastOpening, ROUNDS } from "./table.js";

/** @import { ColouringTable } from "../../pkg/dist/types/labs.js" */

/** A painting of the wheel that leaves the visitor something to improve. */
const FIRST_PAINTING = "0,0,1,1,2,2";

/** @param {import("../frame/frame.js").Scene} scene */
export function bluff(scene) {
  const view = colouringTable(scene, {
    setup(params) {
      const painting = params.get("colours") ?? (params.has("graph") ? null : FIRST_PAINTING);
      return {
        graph: params.get("graph") ?? "wheel",
        colours: painting?.split(",").map(Number),
        rounds: ROUNDS,
      };
    },
    draw(position) {
      const { table, setup, moves } = position;
      const painting = moves.length === 0 && {
        label: (/** @type {number} */ v) =>
          `Vertex ${table.graph.names[v]}, colour ${table.colours[v]}: repaint`,
        pick: (/** @type {number} */ v) => paint(table.colours.with(v, (table.colours[v] + 1) % 3)),
      };
      const caption = painting
        ? "Tap a vertex to repaint it. Dashed edges clash."
        : "Only you can see the dashed edges. Reset to repaint.";
      view.draw(caption, position, { vertices: painting });
      rates.follow(setup, { here: table.passed });
      tell(table, moves.length > 0);
    },
  });
  const { game } = view;
  const rates = survival(game);
  const paint = (/** @type {number[] | undefined} */ colours) =>
    game.change({ colours: colours?.join() });

  /** @type {(table: ColouringTable, begun: boolean) => void} */
  const tell = (table, begun) => {
    const { graph, badEdges, laid, outcome, passed } = table;
    const bad = `${badEdges.length} of ${count(graph.edges.length, "edge")}`;
    if (outcome?.verdict === "reject") {
      game.sayRejected(
        outcome,
        `You lasted ${count(passed, "round")}. Going back for another question is the forger's trick, in the next act.`,
      );
    } else if (!begun && badEdges.length) {
      game.say(
        "plain",
        `${bad} ${badEdges.length > 1 ? "clash" : "clashes"}`,
        "Repaint until as few edges as you can manage have one colour at both ends. Then seal the colours, and claim that none does.",
      );
    } else if (!begun) {
      game.say(
        "good",
        "A proper colouring",
        "No edge clashes, so you can never be caught. Seal it, and see how little the verifier learns.",
      );
    } else if (due(table) === "Ask") {
      game.say(
        "plain",
        `Round ${passed + 1}: sealed`,
        `Your three colours were renamed at random and sealed. The verifier now picks an edge, and ${bad} would give you away.`,
      );
    } else if (due(table) === "Open" && laid.edge) {
      game.say(
        "warn",
        `The verifier asks for ${edgeName(graph, laid.edge)}`,
        "Those two envelopes must be opened. Their hashes are on the table, so you cannot change what is inside.",
      );
    } else {
      game.say(
        "good",
        `${count(passed, "round")} survived`,
        `${lastOpening(table)} Your painting gets this far with a chance of ${chance(table.chance)}.`,
      );
    }
  };

  const best = button("Paint the best", () => paint(game.stepper.state?.table.facts.best));
  const tools = h("div", { class: "row" }, view.rounds("Play 10 rounds", 10), best, view.menu);
  fill(scene.root, board(view.drawing.element, game.element, tools, rates.element), view.cards);
  game.change({});
}
