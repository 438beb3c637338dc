// A game of sum-check in words.

import { table as dataTable } from "../../ui/controls.js";
import { chance, count } from "../frame/game.js";
import { roundName, variableName } from "./pictures.js";

/** @import { SumcheckTable } from "../../pkg/dist/types/labs.js" */
/** @import { Game } from "../frame/game.js" */

const EQUATIONS = {
  sum: "g(0) + g(1)",
  "for-all": "g(0)·g(1)",
  exists: "g(0) + g(1) − g(0)·g(1)",
  linearise: "(1 − r)·g(0) + r·g(1)",
};

/**
 * @param {Game<"labs.sumcheck">} game
 * @param {SumcheckTable} table
 * @param {boolean} isProver Whether the visitor is.
 */
export function tell(game, table, isProver) {
  const { exchanges, rounds, outcome, formula, bound } = table;
  const index = exchanges.length - 1;
  const [{ claim, truth, ends, sent }, { operator, variable, degree }] = [
    exchanges[index],
    rounds[index],
  ];
  const [first, before] = [exchanges[0], exchanges[index - 1]];
  const title = `Round ${index + 1} of ${rounds.length}`;
  if (outcome?.verdict === "reject") {
    game.sayRejected(
      outcome,
      outcome.check === "final" && "The lie passed every round, and had nowhere left to go.",
    );
  } else if (outcome && first.claim === first.truth) {
    game.say(
      "good",
      "Accepted",
      "The claim was true. The verifier has checked it with one evaluation of the formula, where the prover went through every assignment.",
    );
  } else if (outcome) {
    game.say(
      "warn",
      "Accepted, and it was a lie",
      `The true value is ${first.truth}, but a challenge landed on a root. With random challenges that has a chance of ${chance(bound)} at most.`,
    );
  } else if (sent) {
    const pick = isProver
      ? "The verifier now draws a value for"
      : "Tap the plot, type a number or step, to pick a value for";
    game.say(
      "plain",
      `${title}: g passes`,
      `With g(0) = ${ends[0]} and g(1) = ${ends[1]}, ${EQUATIONS[operator]} is ${claim} modulo p. ${pick} ${variableName(formula, variable)}, and g there is the next claim.`,
    );
  } else if (!isProver) {
    game.say(
      "plain",
      `${title}: the claim is ${claim}`,
      `The prover must back it with a polynomial g of degree at most ${degree}, such that ${EQUATIONS[operator]} is ${claim}.`,
    );
  } else if (claim !== truth) {
    const missed = before ? `The challenge ${before.challenge} missed your roots. ` : "";
    game.say(
      "warn",
      `${title}: you claim ${claim}, and it is ${truth}`,
      `${missed}Your g must be false, but it may meet the true g at ${count(degree, "root")}. If the next challenge lands on one, your lie turns true.`,
    );
  } else {
    const lucky = before && before.claim !== before.truth;
    game.say(
      "good",
      lucky
        ? `The challenge ${before.challenge} hit a root`
        : `${title}: your claim ${claim} is true`,
      "From here on the true polynomials pass every check.",
    );
  }
}

/**
 * Every message that has been sent.
 * @param {SumcheckTable} table
 */
export function messages(table) {
  const rows = table.exchanges.map(({ claim, polynomial, sent, challenge }, index) => [
    roundName(table, index),
    claim,
    sent ? polynomial.join(", ") : "",
    challenge ?? "",
  ]);
  return dataTable(
    "The messages. Coefficients run from the constant term up.",
    ["Round", "Claim", "g", "Challenge"],
    rows,
  );
}
