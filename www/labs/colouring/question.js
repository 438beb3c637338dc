// The visitor is the verifier, and chooses the edges.

import { card, field, select } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { board } from "../frame/frame.js";
import { chance, count, oneOf } from "../frame/game.js";
import { edgeName, PairPicker } from "../frame/graph.js";
import { survival } from "../frame/rates.js";
import { colouringTable, due, lastOpening, ROUNDS } from "./table.js";

/** @import { Edge } from "../frame/graph.js" */

const STRATEGIES = {
  bluff: "hopes not to be asked",
  "extra-colours": "uses a fourth colour",
  switch: "lies about an envelope",
};

/** @param {import("../frame/frame.js").Scene} scene */
export function question(scene) {
  const view = colouringTable(scene, {
    setup: (params) => ({
      graph: params.get("graph") ?? "wheel",
      strategy: oneOf(STRATEGIES, params.get("strategy")),
      rounds: ROUNDS,
    }),
    opening: [{ do: "next" }],
    draw(position) {
      const { table, setup } = position;
      const { graph, outcome, passed } = table;
      const asking = due(table) === "Ask" || due(table) === "Seal";
      view.draw("Tap an edge, or any two envelopes, to have them opened.", position, {
        secret: true,
        chosen: picker.first,
        edges: asking && { label: (edge) => `Ask for edge ${edgeName(graph, edge)}`, pick: ask },
        vertices: asking && { label: (v) => `Choose vertex ${graph.names[v]}`, pick: picker.pick },
      });
      rates.follow(setup);
      if (outcome?.verdict === "reject") {
        const leak = "Pairs that are not edges could show which vertices share a colour.";
        game.sayRejected(
          outcome,
          outcome.check === "edge" ? leak : `You caught it in round ${passed + 1}.`,
        );
      } else if (outcome) {
        game.say(
          "good",
          `${count(passed, "round")} passed`,
          `${lastOpening(table)} Against random questions, a bluff gets this far with a chance of at most ${chance(table.bound)}. Each new question gets new envelopes.`,
        );
      } else {
        game.say(
          "plain",
          `Round ${passed + 1}: your question`,
          "The prover claims a proper colouring, and has sealed it. Pick the edge that you doubt, or step to let a coin pick.",
        );
      }
    },
  });
  const { game } = view;
  const rates = survival(game);
  const ask = (/** @type {Edge} */ edge) =>
    game.move((table) => {
      const next = /** @type {const} */ ({ do: "next" });
      return [...(due(table) === "Seal" ? [next] : []), { do: "ask", edge }, next];
    });
  const picker = new PairPicker(ask, () => game.stepper.redraw());
  const strategy = select(STRATEGIES, scene.params.get("strategy"), {
    onchange: () => game.change({ strategy: strategy.value }),
  });
  fill(
    scene.root,
    board(
      view.drawing.element,
      game.element,
      h("div", { class: "row" }, view.menu, field("At a bad edge the prover", strategy)),
    ),
    card("This prover against random questions", rates.element),
    view.cards,
  );
  game.change({});
}
