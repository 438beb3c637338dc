// Three switches, each of which removes a rule to show what it was for.

import { toggle } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { Drawing } from "../frame/drawing.js";
import { board } from "../frame/frame.js";
import { count } from "../frame/game.js";
import { disc, drawGraph, layOut, SIDE } from "../frame/graph.js";
import { token } from "./envelopes.js";
import { colouringTable } from "./table.js";

/** @import { ColouringPosition } from "./table.js" */

const SWITCHES = { renaming: "No renaming", nonces: "No nonces", range: "No range check" };

/** @param {URLSearchParams} params */
const switchedOff = (params) => (params.get("off") ?? "renaming").split(",");

/** @param {import("../frame/frame.js").Scene} scene */
export function sabotage(scene) {
  const notes = new Drawing("The verifier's notebook", SIDE, SIDE);
  const view = colouringTable(scene, {
    setup(params) {
      const [renaming, nonces, range] = Object.keys(SWITCHES).map(
        (rule) => !switchedOff(params).includes(rule),
      );
      const graph = params.get("graph") ?? (range ? "petersen" : "k4");
      return {
        graph,
        rules: { renaming, nonces, range },
        strategy: "extra-colours",
      };
    },
    draw(position) {
      const { graph, notebook } = position.table;
      view.draw("The prover's side of the table.", position);
      const vertex = (/** @type {number} */ v) =>
        notebook[v] === null ? disc("?") : token(notebook[v]);
      notes.draw(
        "The verifier's notebook: the last colour it learnt at each vertex.",
        drawGraph(graph, layOut(graph, position.setup.graph), { vertex }),
      );
      tell(position);
    },
  });
  const { game } = view;

  /** @param {ColouringPosition} position */
  const tell = ({ setup: { rules }, table: { outcome, stolen, passed, facts, colours } }) => {
    const rounds = count(passed, "round");
    const leak = `On this graph that takes ${facts.roundsToLeak.toFixed(1)} rounds on average.`;
    if (outcome?.verdict === "reject") {
      game.sayRejected(
        outcome,
        "This graph has no colouring, so its prover gets by only without the range check.",
      );
    } else if (!rules?.nonces) {
      const title = stolen ? "The painting is stolen" : "No nonces";
      game.say(
        stolen ? "bad" : "warn",
        title,
        "An envelope is now the hash of a colour and nothing secret. The verifier hashes all three colours, and reads every envelope as soon as it is sealed.",
      );
    } else if (!rules.renaming) {
      const title = stolen ? "The painting is stolen" : `No renaming: ${rounds} played`;
      game.say(
        stolen ? "bad" : "warn",
        title,
        `The colours keep their names, so each opening adds to the last until the notebook is full. ${leak}`,
      );
    } else if (!rules.range) {
      const used = new Set(colours).size;
      game.say(
        "warn",
        `No range check: ${rounds} passed`,
        `The verifier only checks that two colours differ, and this prover paints with ${used}. With enough colours any graph passes every time.`,
      );
    } else {
      game.say(
        "good",
        `All three rules hold: ${rounds} passed`,
        "The colours are renamed every round, so what the verifier notes in one round says nothing about another.",
      );
    }
  };

  /** @type {HTMLInputElement[]} */
  const boxes = Object.keys(SWITCHES).map((value) =>
    h("input", {
      type: "checkbox",
      value,
      checked: switchedOff(scene.params).includes(value),
      onchange: () => flip(),
    }),
  );
  const flip = () =>
    game.change({ off: boxes.flatMap((box) => (box.checked ? box.value : [])).join() });
  const switches = Object.values(SWITCHES).map((label, index) => toggle(label, boxes[index]));
  fill(
    scene.root,
    board(
      h("div", { class: "lab-pair" }, view.drawing.element, notes.element),
      h("div", { class: "row", role: "group", "aria-label": "Sabotage" }, switches),
      game.element,
      h("div", { class: "row" }, view.rounds("Play 10 rounds", 10), view.menu),
    ),
    view.cards,
  );
  game.change({});
}
