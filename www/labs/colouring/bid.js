// An application: prove that a sealed bid beats a public price, and nothing else about it.

import { button, card, field, toggle } from "../../ui/controls.js";
import { fill, h, s } from "../../ui/dom.js";
import { Drawing, text } from "../frame/drawing.js";
import { board } from "../frame/frame.js";
import { chance, count, Game } from "../frame/game.js";
import { drawGraph } from "../frame/graph.js";
import { survival } from "../frame/rates.js";
import { envelopeAt, strokeOf, token } from "./envelopes.js";

/** @import { BidPart, BidTable } from "../../pkg/dist/types/labs.js" */

const NUMBERS = { bid: ["Your bid", 12], price: ["The price", 8], bits: ["Bits", 4] };
const COLUMN = 76;
const HEIGHT = 350;

/** @param {import("../frame/frame.js").Scene} scene */
export function bid(scene) {
  const drawing = new Drawing("The comparison as a graph", 400, HEIGHT);
  /** @type {HTMLInputElement[]} */
  const inputs = Object.entries(NUMBERS).map(([name, [, value]]) =>
    h("input", {
      type: "number",
      name,
      min: 0,
      value: scene.params.get(name) ?? value,
      onchange: () => restart(),
    }),
  );
  /** @type {HTMLInputElement} */
  const swap = h("input", {
    type: "checkbox",
    checked: scene.params.has("swap"),
    onchange: () => restart(),
  });
  const restart = () =>
    game.change({
      ...Object.fromEntries(inputs.map(({ name, value }) => [name, value])),
      swap: swap.checked ? 1 : null,
    });

  /** @type {Game<"labs.bid">} */
  const game = new Game(scene, "labs.bid", {
    setup(params) {
      const [bid, price, bits] = Object.entries(NUMBERS).map(([name, [, value]]) =>
        Number(params.get(name) ?? value),
      );
      return { bid, price, bits, swap: params.has("swap") ? 2 ** bits - 1 : null };
    },
    label: ({ seal, outcome }) => (outcome ? null : seal ? "Play a round" : "Hand in the seal"),
    draw({ table, setup }) {
      const { bid = 0, price = 0, bits = 0 } = setup;
      const flip = (/** @type {number} */ weight) => {
        inputs[0].value = String(bid ^ weight);
        restart();
      };
      drawComparison(drawing, table, bits, flip);
      finish.disabled = table.outcome !== null;
      reveal.disabled = table.outcome === null || table.revealed !== null;
      rates.follow({ bits, price, bid: price });
      tell(table, bid, price);
    },
  });
  const rates = survival(game);

  /** @type {(table: BidTable, bid: number, price: number) => void} */
  const tell = ({ seal, outcome, revealed, passed, rounds, bound, badEdges }, bid, price) => {
    const odds = `A losing bid gets this far with a chance of at most ${chance(bound)}.`;
    if (revealed !== null) {
      game.say(
        "plain",
        `The seal held ${revealed}`,
        "The auction is over. Every round's envelopes match their hashes and spell this same bid.",
      );
    } else if (outcome?.verdict === "reject") {
      game.sayRejected(outcome, `That was round ${passed + 1} of ${rounds}.`);
    } else if (outcome) {
      game.say(
        "good",
        `Proved: the bid is above ${price}`,
        `All ${rounds} rounds passed. ${odds} The seller knows nothing else about it.`,
      );
    } else if (passed) {
      game.say("plain", `${count(passed, "round")} of ${rounds} passed`, odds);
    } else if (seal) {
      game.say(
        "plain",
        `Seal ${seal.slice(0, 12)}… handed in`,
        `It holds the envelopes of your bits for all ${rounds} rounds, so the proof cannot use another bid.`,
      );
    } else if (badEdges.length) {
      game.say(
        "warn",
        `${bid} does not beat ${price}`,
        "With these bits the graph cannot be coloured: the dashed edge clashes. Seal it anyway, and see how long you last.",
      );
    } else {
      game.say(
        "plain",
        `${bid} beats ${price}`,
        "This graph can be coloured exactly when its bottom row spells a number above the price. Prove that yours does, without showing the number.",
      );
    }
  };

  const finish = button("Play every round", () =>
    game.move(({ seal }) => [
      ...(seal ? [] : [/** @type {const} */ ({ do: "next" })]),
      { do: "finish" },
    ]),
  );
  const reveal = button("Open the seal", () => game.move(() => [{ do: "reveal" }]));
  const fields = Object.values(NUMBERS).map(([label], index) =>
    field(String(label), inputs[index]),
  );
  fill(
    scene.root,
    board(
      drawing.element,
      game.element,
      h("div", { class: "row" }, finish, reveal),
      h("div", { class: "row" }, fields),
      toggle("Cheat: seal my bid, then prove with the highest", swap),
    ),
    h(
      "div",
      { class: "columns" },
      card("A bidder who only matches the price", rates.element),
      game.transcripts(),
    ),
  );
  game.change({});
}

/**
 * The bits in a row, an OR gate above each that needs one, and the palette on the right.
 * @param {Drawing} drawing
 * @param {BidTable} table
 * @param {number} bits
 * @param {(weight: number) => unknown} flip
 */
function drawComparison(drawing, table, bits, flip) {
  const { graph, parts, laid, colours, seal, revealed } = table;
  const width = Math.max(4, bits) * COLUMN + 96;
  const places = parts.map((part) => placeOf(part, width));
  const weightOf = (/** @type {number} */ v) => 2 ** (bits - 1 - parts[v].place);
  const vertex = (/** @type {number} */ v) => {
    const { part } = parts[v];
    const isShown = !seal || (revealed !== null && part === "bit");
    const glyph = isShown
      ? token(colours[v])
      : envelopeAt({ ...laid, hashes: laid.hashes.length ? laid.hashes : parts.map(() => "") }, v);
    const name = part === "bit" ? `× ${weightOf(v)}` : part === "palette" && graph.names[v];
    const halo = { stroke: "var(--card)", "stroke-width": 5, "paint-order": "stroke" };
    return [
      s("g", { transform: `scale(${name ? 0.95 : 0.72})` }, glyph),
      name && text(0, 33, name, halo),
    ];
  };
  const faint = { stroke: "var(--line)", width: 1.5 };
  const picture = drawGraph(graph, places, {
    vertex,
    edge: (edge) =>
      strokeOf(table, edge, true) ||
      (parts[edge[0]].part === "palette" && parts[edge[1]].part !== "palette" && faint),
    vertices: !seal && {
      label: (v) => (parts[v].part === "bit" ? `Flip the bit worth ${weightOf(v)}` : ""),
      pick: (v) => flip(weightOf(v)),
    },
  });
  drawing.resize(width, HEIGHT);
  drawing.draw(
    "Tap a bit to flip it. Each triangle above the bits is an OR gate; the one on the right fixes which colours mean true and false.",
    picture,
  );
}

/**
 * @param {BidPart} vertex
 * @param {number} width
 */
function placeOf({ part, place }, width) {
  const x = 34 + COLUMN * place;
  const palette = [
    [width - 84, 26],
    [width - 28, 160],
    [width - 84, 304],
  ];
  return {
    palette: palette[place],
    bit: [x, 246],
    above: [x - 30, 160],
    own: [x + 8, 176],
    output: [x, 96],
  }[part];
}
