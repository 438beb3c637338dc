// A game of sum-check, with the visitor as the cheater or as the verifier.

import { button, card, field, form } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { whole } from "../../ui/format.js";
import { Drawing } from "../frame/drawing.js";
import { board } from "../frame/frame.js";
import { chance, Game } from "../frame/game.js";
import { Rates } from "../frame/rates.js";
import { Source } from "../frame/source.js";
import { drawChain, drawPolynomials, elementAt, formulaInSymbols, PLOT } from "./pictures.js";
import { messages, tell } from "./status.js";

/** @import { SumcheckMove, SumcheckTable } from "../../pkg/dist/types/labs.js" */
/** @import { Scene } from "../frame/frame.js" */

const CLAUSES = "(x1 | x2 | !x3) (!x1 | x2 | x3) (!x2 | !x3) (x1 | x3)";

export const COUNTED = {
  [CLAUSES]: "Three variables",
  "(x1 | x2) (!x1 | x3) (!x2 | x4 | x5) (!x3 | !x4) (x2 | !x5 | x6) (!x1 | !x6)": "Six variables",
  "(x1 | x2) (!x1 | x2) (x1 | !x2) (!x1 | !x2)": "No solution",
};

export const QUANTIFIED = {
  [`forall x1 forall x2 exists x3 ${CLAUSES}`]: "∀∀∃, which is false",
  [`forall x1 exists x2 exists x3 ${CLAUSES}`]: "∀∃∃, which is false",
  [`exists x1 forall x2 exists x3 ${CLAUSES}`]: "∃∀∃, which is true",
};

/** Above this many variables a thousand games are not played unasked. */
const QUICK_VARIABLES = 6;
/** The primes at which the cheater is measured. Further up it wins too seldom to count. */
const RUNGS = 6;

/**
 * @param {Scene} scene
 * @param {Record<string, string>} examples The first is the default.
 * @param {boolean} isProver Whether the visitor is.
 */
export function act(scene, examples, isProver) {
  const [plot, chain] = [
    new Drawing("The round's polynomials", PLOT.width, PLOT.height),
    new Drawing("The chain of claims", 360, 62),
  ];
  const [formula, log] = [h("p", { class: "lab-formula", tabindex: 0 }), h("div")];
  /** @type {Game<"labs.sumcheck">} */
  const game = new Game(scene, "labs.sumcheck", {
    setup: (params) => ({
      formula: params.get("formula") ?? Object.keys(examples)[0],
      prime: params.get("prime"),
      claim: params.get("claim"),
      lie: true,
    }),
    opening: isProver ? [] : [{ do: "next" }],
    label: ({ turn }) =>
      turn && (turn === "prover" ? (isProver ? "Send g" : "Hear g") : "Draw a challenge"),
    draw({ table, setup }) {
      const showsTruth = isProver || table.turn === null;
      const hint = isProver
        ? "Tap the plot to move a root there."
        : "Tap the plot to pick that challenge.";
      plot.draw(
        `Modulo p, a polynomial is a scatter of dots. ${hint}`,
        drawPolynomials(table, showsTruth),
      );
      const { links, height } = drawChain(table, showsTruth);
      chain.resize(360, height);
      chain.draw("Each round trades one claim for the next.", links);
      fill(formula, formulaInSymbols(table.formula));
      fill(log, messages(table));
      source.show(setup.formula ?? "");
      instance.show(table);
      moves.show(table);
      rates.follow(
        { formula: setup.formula, lie: true },
        { costly: table.formula.prefix.length > QUICK_VARIABLES },
      );
      tell(game, table, isProver);
    },
  });
  const rates = new Rates(game, {
    title: "The cheater's chance by prime",
    x: { label: "The prime p", log: true },
    y: "Lies accepted",
    sweep: (setup) =>
      (game.stepper.state?.table.ladder ?? [])
        .slice(0, RUNGS)
        .map(({ prime }) => ({ x: Number(prime), setup: { ...setup, prime } })),
    lastInWords: (prime) => `At p = ${whole(prime)}`,
  });
  const source = new Source(scene.signal, {
    label: "Formula",
    examples,
    formats:
      "Clauses, as in forall x1 exists x2 (x1 | !x2) (!x1 | x2); DIMACS; or QDIMACS. Up to 16 variables, or 8 with quantifiers.",
    use: (formula) => game.change({ formula, claim: null, prime: null }),
  });
  const [instance, moves] = [instanceControls(game), moveControls(game, isProver)];
  plot.svg.classList.add("lab-tappable");
  plot.svg.addEventListener("click", (event) =>
    game.move((table) => tapped(table, elementAt(table, plot.svg, event), isProver)),
  );

  const finish = button("Play to the end", () =>
    game.move(({ turn }) => (turn ? [{ do: "finish" }] : [])),
  );
  fill(
    scene.root,
    board(
      [formula, plot.element],
      game.element,
      chain.element,
      h("div", { class: "row" }, moves.element, finish),
    ),
    h(
      "div",
      { class: "columns" },
      card(
        "The claim",
        h("div", { class: "row" }, source.menu, instance.claim),
        instance.prime,
        source.editor,
      ),
      card("A larger prime, a smaller chance", rates.element),
    ),
    h(
      "div",
      { class: "columns" },
      card("Messages", log, isProver && moves.polynomial),
      game.transcripts(),
    ),
  );
  game.change({});
}

/**
 * What a tap on an element of the field does: it moves the oldest root there, or is the challenge.
 * @param {SumcheckTable} table
 * @param {string} element
 * @param {boolean} isProver
 * @returns {SumcheckMove[]}
 */
function tapped({ turn, exchanges }, element, isProver) {
  const { roots } = exchanges[exchanges.length - 1];
  if (!isProver)
    return turn === "verifier" ? [{ do: "challenge", value: element }, { do: "next" }] : [];
  const canMove = turn === "prover" && roots.length > 0 && !roots.includes(element);
  return canMove ? [{ do: "roots", roots: [...roots.slice(1), element] }] : [];
}

/**
 * The claim, and the slider of primes.
 * @param {Game<"labs.sumcheck">} game
 */
function instanceControls(game) {
  /** @type {HTMLInputElement} */
  const claim = h("input", {
    inputmode: "numeric",
    size: 7,
    onchange: () => game.change({ claim: claim.value || null }),
  });
  const slider = h("input", { type: "range", min: 0, max: 0 });
  const [claimField, readout] = [field("Claim", claim), h("p", { class: "note" })];
  const rung = () => game.stepper.state?.table.ladder[Number(slider.value)];
  const read = (/** @type {{ prime: string, bound: number } | undefined} */ at) => {
    if (!at) return;
    slider.setAttribute("aria-valuetext", at.prime);
    fill(readout, `p = ${whole(at.prime)}. The best cheater's chance: ${chance(at.bound)}.`);
  };
  slider.addEventListener("input", () => read(rung()));
  slider.addEventListener("change", () => game.change({ prime: rung()?.prime }));
  return {
    claim: claimField,
    prime: [field("The prime", slider), readout],
    /** @param {SumcheckTable} table */
    show(table) {
      const isCount = table.formula.prefix[0][0] === "sum";
      claimField.firstElementChild?.replaceChildren(
        isCount ? "Solutions claimed" : "Claim (1 is true, 0 false)",
      );
      claim.value = table.exchanges[0].claim;
      slider.max = String(table.ladder.length - 1);
      slider.value = String(
        table.ladder.findLastIndex(({ prime }) => BigInt(prime) <= BigInt(table.prime)),
      );
      read(table);
    },
  };
}

/**
 * The visitor's moves by keyboard: roots or a challenge, and a polynomial of the visitor's own.
 * @param {Game<"labs.sumcheck">} game
 * @param {boolean} isProver
 */
function moveControls(game, isProver) {
  const [typed, coefficients] = [h("input", { size: 12 }), h("input", { size: 16 })];
  const [submit, send] = [isProver ? "Place" : "Ask", "Send it"].map((label) =>
    h("button", {}, label),
  );
  const numbers = (/** @type {HTMLInputElement} */ input) =>
    input.value.split(/[\s,;]+/).filter(Boolean);
  const play = () => {
    const entered = numbers(typed);
    game.move((table) =>
      isProver ? [{ do: "roots", roots: entered }] : tapped(table, entered.join(" "), false),
    );
  };
  const sendOwn = () =>
    game.move(() => [{ do: "polynomial", coefficients: numbers(coefficients) }]);
  return {
    element: form(play, field(isProver ? "Roots" : "Challenge", typed), submit),
    polynomial: form(sendOwn, field("Your own g", coefficients), send),
    /** @param {SumcheckTable} table */
    show({ turn, exchanges }) {
      const { roots, polynomial, claim, truth } = exchanges[exchanges.length - 1];
      typed.value = isProver ? roots.join(", ") : "";
      coefficients.value = polynomial.join(", ");
      submit.disabled = isProver ? turn !== "prover" || claim === truth : turn !== "verifier";
      send.disabled = turn !== "prover";
    },
  };
}
