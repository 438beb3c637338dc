// The plain protocol, with the visitor on either side.

import { button, field, select } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { at, text } from "../frame/drawing.js";
import { board } from "../frame/frame.js";
import { chance, count, oneOf } from "../frame/game.js";
import { disc, drawGraph, layOut, PairPicker, ring } from "../frame/graph.js";
import { survival } from "../frame/rates.js";
import { drawMatrix, drawOriginals, graphOf, inset, isomorphismTable } from "./pictures.js";

/** @import { IsomorphismTable } from "../../pkg/dist/types/labs.js" */
/** @import { Scene } from "../frame/frame.js" */
/** @import { Position } from "../frame/game.js" */

const STRATEGIES = {
  search: "searches every relabelling",
  guess: "tosses a coin",
  first: "always says G0",
  nearest: "goes by the look of the matrix",
};

/**
 * @param {Scene} scene
 * @param {"prover" | "verifier"} role The visitor's.
 */
export function naming(scene, role) {
  /** Where the visitor has put the question's vertices. */
  let untangling = { question: "", places: ring(0) };
  const view = isomorphismTable(scene, {
    setup: (params) => ({ strategy: oneOf(STRATEGIES, params.get("strategy")) }),
    opening: role === "prover" ? [{ do: "next" }] : [],
    label({ turn }) {
      if (turn === "prover") return role === "prover" ? "Answer for me" : "Hear the answer";
      return turn && (role === "prover" ? "Next question" : "Toss a coin");
    },
    draw(position) {
      const { table } = position;
      drawQuestion(position);
      for (const choice of choices) choice.disabled = table.turn !== role;
      rates.follow(position.setup, { here: table.passed });
      tell(table);
    },
  });
  const { game } = view;
  const rates = survival(game);
  const picker = new PairPicker(
    ([u, v]) =>
      ([untangling.places[u], untangling.places[v]] = [untangling.places[v], untangling.places[u]]),
    () => game.stepper.redraw(),
  );

  /** @param {Position<"labs.isomorphism">} position */
  const drawQuestion = (position) => {
    const { question, secret } = position.table.exchange;
    const original = secret ? Number(secret.second) : undefined;
    if (!question) {
      const blank = text(180, 260, "No question yet", { fill: "var(--muted)", "font-size": 16 });
      return view.drawing.draw("The prover knows both graphs.", drawOriginals(position), blank);
    }
    if (untangling.question !== String(question))
      untangling = { question: String(question), places: ring(question.length) };
    const homes =
      original === undefined
        ? []
        : layOut(
            position.table.graphs[original],
            original ? position.setup.second : position.setup.first,
          );
    const picture = drawGraph(
      graphOf(question),
      secret?.order.map((vertex) => homes[vertex]) ?? untangling.places,
      {
        vertex: (v) => disc(String(v), v === picker.first),
        edge: () => ({ stroke: "var(--ink)", width: 3.5 }),
        vertices: !secret && { label: (v) => `Swap vertex ${v}`, pick: picker.pick },
      },
    );
    view.drawing.draw(
      secret
        ? `The question, with the verifier's shuffle undone: a copy of G${original}.`
        : "The question arrives as a matrix. Tap two vertices to swap their places and untangle it.",
      drawOriginals(position, original),
      at([18, 212], drawMatrix(question, 108, true)),
      inset([130, 148], 230, picture),
    );
  };

  /** @param {IsomorphismTable} table */
  const tell = ({ outcome, passed, bound, isomorphic, turn }) => {
    if (outcome?.verdict === "reject") {
      game.sayRejected(
        outcome,
        isomorphic &&
          "These graphs are the same, so the question was just as likely from either. No prover beats a coin.",
      );
    } else if (outcome) {
      game.say(
        "good",
        `${count(passed, "right answer")}`,
        `If the graphs were the same, any prover would get this far with a chance of exactly ${chance(bound)}.`,
      );
    } else if (role === "prover") {
      game.say(
        "plain",
        "Which graph is this?",
        "The verifier picked G0 or G1 in secret and shuffled its labels. If the two really differ, you can tell every time.",
      );
    } else if (turn === "verifier") {
      game.say(
        "plain",
        "Pick one in secret",
        "The prover claims that G0 and G1 differ. Shuffle one and send it: the prover sees only the matrix.",
      );
    } else {
      game.say("plain", "Sent", "The prover must now name the graph that you picked.");
    }
  };

  const choices = [false, true].map((second) =>
    button(`${role === "prover" ? "It is" : "Shuffle"} G${Number(second)}`, () =>
      game.move(({ turn }) => {
        if (turn !== role) return [];
        return [
          role === "prover"
            ? { do: "answer", answer: second ? "second" : "first" }
            : { do: "ask", second },
        ];
      }),
    ),
  );
  const strategy = select(STRATEGIES, scene.params.get("strategy"), {
    onchange: () => game.change({ strategy: strategy.value }),
  });
  const ten = button("Play 10 rounds", () =>
    game.move(({ turn }) => (turn ? [{ do: "rounds", count: 10 }] : [])),
  );
  fill(
    scene.root,
    board(
      [view.drawing.element, h("div", { class: "lab-choices" }, choices)],
      game.element,
      h("div", { class: "row" }, ten),
      h("div", { class: "row" }, view.menu, field("The machine prover", strategy)),
      rates.element,
    ),
    view.cards,
  );
  game.change({});
}
