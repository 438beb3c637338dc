// The visitor is a dishonest verifier, before and after the repair.

import { card, field } from "../../ui/controls.js";
import { fill, h, s } from "../../ui/dom.js";
import { at, pickable, text } from "../frame/drawing.js";
import { board } from "../frame/frame.js";
import { chance, count } from "../frame/game.js";
import { drawGraph, GraphSource, layOut } from "../frame/graph.js";
import { Rates } from "../frame/rates.js";
import { drawMatrix, drawOriginals, GRAPHS, inset, isomorphismTable } from "./pictures.js";

/** @import { IsomorphismDemand, IsomorphismTable } from "../../pkg/dist/types/labs.js" */
/** @import { Scene } from "../frame/frame.js" */
/** @import { Position } from "../frame/game.js" */

const DEMANDS = { both: "show G0 and G1", link: "link one to H" };
const ANSWERS = {
  first: "H is a copy of G0",
  second: "H is a copy of G1",
  neither: "H is neither",
};
const ROW = 58;

/**
 * @param {Scene} scene
 * @param {boolean} repaired
 */
export function spying(scene, repaired) {
  const view = isomorphismTable(scene, {
    setup(params) {
      const pairs = repaired ? Number(params.get("pairs") ?? 3) : 0;
      const letters = [...(params.get("bets") ?? "").padEnd(Math.min(pairs, 40), "b")].slice(
        0,
        pairs,
      );
      const bets = letters.map((letter) => (letter === "l" ? "link" : "both"));
      return { spy: params.get("spy") ?? "hexagon-tangled", pairs, bets };
    },
    label({ turn, outcome, exchange: { question, demands, met, pairs } }) {
      if (!turn || outcome) return null;
      if (!question) return "Send H";
      if (demands.length < pairs.length) return "Hear the demands";
      return met.length < pairs.length ? "Meet them" : "Hear the answer";
    },
    draw(position) {
      const { table, setup } = position;
      if (table.spy) source.showGraph(setup.spy ?? "", table.spy);
      drawScene(position);
      if (repaired) rates.follow({ ...setup, pairs: 0, bets: [] });
      tell(table, setup.pairs ?? 0);
    },
  });
  const { game } = view;
  const rates = new Rates(game, {
    title: "Spies who get an answer",
    x: { label: "Pairs" },
    y: "Spies who get an answer",
    sweep: (setup) =>
      Array.from({ length: 9 }, (_, pairs) => ({ x: pairs, setup: { ...setup, pairs } })),
    lastInWords: (pairs) => `With ${pairs} pairs`,
  });

  /** @param {Position<"labs.isomorphism">} position */
  const drawScene = (position) => {
    const { spy, exchange } = position.table;
    const { bets = [] } = position.setup;
    const rows = bets.map((bet, index) => {
      const row = at([0, 292 + ROW * index], drawPair(exchange, bet, index));
      const flipped = bets.with(index, bet === "both" ? "link" : "both").map((demand) => demand[0]);
      const flip = () => game.change({ bets: flipped.join("") });
      return exchange.question
        ? row
        : pickable(
            `pair ${index}`,
            `Pair ${index + 1}, ready to ${DEMANDS[bet]}: change`,
            flip,
            row,
          );
    });
    view.drawing.resize(360, 292 + ROW * bets.length);
    view.drawing.draw(
      repaired
        ? "Tap a pair to prepare it for the other demand."
        : "H is yours. You do not know where it came from.",
      drawOriginals(
        position,
        exchange.answer ? ["first", "second"].indexOf(exchange.answer) : undefined,
      ),
      text(24, 166, "H", { "font-size": 16, "font-weight": 700 }),
      spy &&
        inset(
          [28, 146],
          136,
          drawGraph(spy, layOut(spy, position.setup.spy ?? ""), {
            vertex: () => s("circle", { r: 15, fill: "var(--series-2)" }),
            edge: () => ({ stroke: "var(--ink)", width: 5 }),
          }),
        ),
      exchange.question
        ? at([222, 168], drawMatrix(exchange.question, 104, true))
        : text(272, 214, "not yet sent", { fill: "var(--muted)" }),
      rows,
    );
  };

  /** @type {(table: IsomorphismTable, pairs: number) => void} */
  const tell = ({ outcome, bound, exchange: { question, demands, met, answer } }, pairs) => {
    if (outcome?.verdict === "reject") {
      game.sayRejected(
        outcome,
        "To meet both demands on one pair, you would have to know already which graph H is.",
      );
    } else if (answer) {
      const luck = pairs
        ? `You guessed ${count(pairs, "coin")}, a chance of ${chance(bound)}.`
        : "A simulator answers by repeating the verifier's own coin, and you never tossed one. So the protocol has leaked.";
      game.say(
        "warn",
        `The prover says: ${ANSWERS[answer]}`,
        `You have learnt something that you could not have said yourself. ${luck}`,
      );
    } else if (!question && pairs) {
      game.say(
        "plain",
        "The prover has grown careful",
        "With H you must send pairs of shuffled copies of G0 and G1. For each, a coin decides: show that they are such copies, or link one of them to H. You can prepare a pair for only one of the two.",
      );
    } else if (!question) {
      game.say(
        "plain",
        "Ask what you should not",
        "An honest verifier sends a shuffle of G0 or G1, and so knows the answer already. Send a third graph, H, instead.",
      );
    } else if (demands.length > met.length) {
      game.say(
        "plain",
        "The coins have fallen",
        "The prover answers only if you meet every demand.",
      );
    } else {
      game.say(
        "plain",
        met.length ? "Every demand is met" : "Sent",
        "To the prover, H looks like any other question.",
      );
    }
  };

  const source = new GraphSource(scene.signal, {
    label: "H",
    examples: GRAPHS,
    most: 8,
    use: (spy) => game.change({ spy }),
  });
  /** @type {HTMLInputElement} */
  const pairs = h("input", {
    type: "number",
    min: 0,
    max: 40,
    value: scene.params.get("pairs") ?? 3,
    onchange: () => game.change({ pairs: pairs.value }),
  });
  fill(
    scene.root,
    board(
      view.drawing.element,
      game.element,
      h("div", { class: "row" }, source.menu, repaired && field("Pairs", pairs), view.menu),
      source.editor,
    ),
    repaired && card("Each pair halves the leak", rates.element),
    view.cards,
  );
  game.change({});
}

/**
 * One pair of the repair: its two matrices, the demand that it is ready for, and the one it got.
 * @param {IsomorphismTable["exchange"]} exchange
 * @param {IsomorphismDemand} bet
 * @param {number} index
 */
function drawPair({ pairs, demands, met }, bet, index) {
  const tone = index < met.length ? (met[index] ? "good" : "bad") : "accent";
  const left = { "text-anchor": "start" };
  const member = (/** @type {number} */ place) =>
    at(
      [8 + 48 * place, 6],
      pairs[index]
        ? drawMatrix(pairs[index][place], 42)
        : s("rect", {
            width: 41,
            height: 41,
            rx: 4,
            fill: "none",
            stroke: "var(--edge)",
            "stroke-dasharray": "3 3",
          }),
    );
  return [
    s("rect", { x: 2, width: 356, height: ROW - 6, rx: 8, fill: `var(--${tone}-soft)` }),
    member(0),
    member(1),
    text(112, 16, `Ready to ${DEMANDS[bet]}`, left),
    text(112, 36, demands[index] ? `Demand: ${DEMANDS[demands[index]]}` : "No demand yet", left),
    index < met.length &&
      text(328, 26, met[index] ? "met" : "failed", { fill: `var(--${tone})`, "font-weight": 700 }),
  ];
}
