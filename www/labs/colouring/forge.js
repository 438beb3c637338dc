// The visitor is the simulator: with a rewind button, a flawless transcript needs no colouring.

import { button, card, field, select } from "../../ui/controls.js";
import { fill, h, s } from "../../ui/dom.js";
import { Task } from "../../ui/task.js";
import { at, Drawing, text } from "../frame/drawing.js";
import { board } from "../frame/frame.js";
import { count, oneOf } from "../frame/game.js";
import { edgeName, sameEdge } from "../frame/graph.js";
import { token } from "./envelopes.js";
import { colouringTable, due, lastOpening } from "./table.js";

/** @import { ColouringTable } from "../../pkg/dist/types/labs.js" */
/** @import { ColouringPosition } from "./table.js" */

const SIMULATORS = { guess: "bets on one edge", scatter: "paints at random" };
const PICKERS = { honest: "tosses coins", hashing: "hashes the envelopes" };
const BET = { stroke: "var(--series-2)", width: 6, dashes: "2 5" };
const PAIRS = [0, 1, 2].flatMap((a) => [0, 1, 2].filter((b) => b !== a).map((b) => [a, b]));

/** The latest openings on show, in two rows. */
const TAPE = 12;

/** @param {import("../frame/frame.js").Scene} scene */
export function forge(scene) {
  const [forged, real] = ["Forged transcript", "Real transcript"].map(
    (title) => new Drawing(title, 360, 250),
  );
  const realTask = new Task(scene.signal);
  /** The real game's coins, kept so that it grows with the forgery and is not dealt anew. @type {string[]} */
  let coins = [];

  const view = colouringTable(scene, {
    setup: (params) => ({
      graph: params.get("graph") ?? "wheel",
      simulator: oneOf(SIMULATORS, params.get("simulator")),
      picker: oneOf(PICKERS, params.get("verifier")),
    }),
    draw(position) {
      const { table } = position;
      view.draw("Tap an edge to bet on it. The dotted edge is your bet.", position, {
        secret: true,
        edge: (edge) => sameEdge(edge, table.bet) && BET,
        edges: due(table) === "Seal" && {
          label: (edge) => `Bet on edge ${edgeName(table.graph, edge)}`,
          pick: (edge) => game.move(() => [{ do: "bet", edge }, { do: "next" }]),
        },
      });
      const missed = due(table) === "Open" && table.bet && !sameEdge(table.bet, table.laid.edge);
      rewind.disabled = due(table) === "Seal";
      rewind.classList.toggle("primary", Boolean(missed) || table.turn === null);
      tell(position);
      drawTranscript(
        forged,
        table,
        `Yours, made with ${count(table.rewinds, "rewind")} and no colouring.`,
      );
      realTask.start(async (work) => {
        const moves = table.passed
          ? [/** @type {const} */ ({ do: "rounds", count: table.passed })]
          : [];
        const report = await game.run(work, {
          setup: { graph: "petersen" },
          moves,
          coins: coins.slice(0, moves.length),
        });
        coins = report.coins;
        drawTranscript(
          real,
          report.table,
          "An honest prover's, with a true colouring of the Petersen graph.",
        );
      });
    },
  });
  const { game } = view;

  /** @param {ColouringPosition} position */
  const tell = ({ table, moves, setup }) => {
    const { graph, laid, bet, outcome, passed, rewinds } = table;
    if (outcome?.verdict === "reject") {
      game.sayRejected(outcome, "Rewind, and it never happened.");
    } else if (due(table) === "Open" && laid.edge) {
      const asked = `The verifier asks for ${edgeName(graph, laid.edge)}`;
      if (bet && !sameEdge(laid.edge, bet))
        game.say(
          "warn",
          asked,
          `You bet on ${edgeName(graph, bet)}. Rewind: the verifier forgets this round.`,
        );
      else game.say("good", asked, "Those two envelopes are ready for it. Open them.");
    } else if (due(table) === "Ask") {
      game.say(
        "plain",
        "The simulator has sealed",
        "It tried envelopes on the verifier, and rewound it, until the question suited them.",
      );
    } else if (moves.at(-1)?.do === "rewind") {
      const hint =
        setup.picker === "honest"
          ? "Its coins are as they were, so it will ask for the same edge. Bet on that one."
          : "This verifier's question depends on the envelopes, so all you can do is bet again.";
      game.say("plain", "Rewound", hint);
    } else if (passed) {
      const tries = ((passed + rewinds) / passed).toFixed(1);
      game.say(
        "good",
        `${count(passed, "round")} forged`,
        `${lastOpening(table)} Tries a round: ${tries}, where the simulator expects ${table.expectedTries}.`,
      );
    } else {
      game.say(
        "plain",
        "You have a rewind button",
        "Bet on an edge: its ends get two different colours, and the rest is left blank. If the verifier asks for another edge, rewind it.",
      );
    }
  };

  const rewind = button("⟲ Rewind", () => game.move(() => [{ do: "rewind" }]));
  /** @type {(key: string, options: Record<string, string>) => HTMLElement} */
  const menu = (key, options) =>
    select(options, scene.params.get(key), {
      onchange: (event) => game.change({ [key]: event.target.value }),
    });
  fill(
    scene.root,
    board(
      view.drawing.element,
      game.element,
      h("div", { class: "row" }, rewind, view.rounds("Forge 100 rounds", 100)),
      h(
        "div",
        { class: "row" },
        view.menu,
        field("The verifier", menu("verifier", PICKERS)),
        field("The simulator", menu("simulator", SIMULATORS)),
      ),
    ),
    card(
      "Can you tell them apart?",
      h(
        "p",
        {},
        "Both show only random pairs of different colours. Anyone could have written such a record alone, so it teaches nothing: that is zero knowledge. What convinces is the order of events, and a recording does not keep it.",
      ),
      h(
        "div",
        { class: "columns lab-apart" },
        h("div", {}, h("h3", {}, "Forged"), forged.element),
        h("div", {}, h("h3", {}, "Real"), real.element),
      ),
      realTask.element,
    ),
    view.cards,
  );
  game.change({});
}

/**
 * The latest openings, above a bar for each ordered pair of colours.
 * @param {Drawing} drawing
 * @param {ColouringTable} table
 * @param {string} caption
 */
function drawTranscript(drawing, { opened, pairs, passed }, caption) {
  const domino = (/** @type {number[]} */ colours) =>
    colours.map((colour, end) => at([24 * end - 12, 0], token(colour, 0.55)));
  const latest = opened.slice(0, passed).slice(-TAPE);
  const tape = Array.from({ length: TAPE }, (_, index) =>
    at(
      [30 + 60 * (index % 6), 20 + 38 * Math.floor(index / 6)],
      s("rect", { x: -28, y: -16, width: 56, height: 32, rx: 7, fill: "var(--well)" }),
      latest[index] && domino(latest[index].colours),
    ),
  );
  const [floor, tallest] = [216, 100];
  const most = Math.max(1, passed / 4, ...pairs.flat());
  const bars = PAIRS.map(([a, b], index) => {
    const height = (tallest * pairs[a][b]) / most;
    return at(
      [30 + 60 * index, floor],
      s("rect", { x: -18, y: -height, width: 36, height, fill: "var(--accent)", opacity: 0.35 }),
      text(0, -10, pairs[a][b], { "font-weight": 600 }),
      at([0, 18], domino([a, b])),
    );
  });
  const sixth = floor - (tallest * passed) / 6 / most;
  const level = s("path", {
    d: `M0 ${sixth}H360`,
    stroke: "var(--ink)",
    "stroke-dasharray": "2 4",
  });
  drawing.draw(`${caption} The dotted line is one in six.`, tape, bars, level);
}
