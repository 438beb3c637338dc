// The formula in symbols, the round's two polynomials, and the chain of claims.

import { s } from "../../ui/dom.js";
import { at, text } from "../frame/drawing.js";

/** @import { SumcheckFormula, SumcheckTable } from "../../pkg/dist/types/labs.js" */

const SYMBOLS = { sum: "Σ", "for-all": "∀", exists: "∃", linearise: "L" };

/** The plot's size, and the box that its dots fill. */
export const PLOT = { width: 360, height: 250, left: 10, right: 350, top: 44, bottom: 222 };

/**
 * @param {SumcheckFormula} formula
 * @param {number} place A variable's place in the prefix.
 */
export function variableName({ prefix }, place) {
  return `x${subscript(prefix[place][1])}`;
}

/** @param {number} number */
function subscript(number) {
  return String(number).replace(/\d/g, (digit) => "₀₁₂₃₄₅₆₇₈₉"[Number(digit)]);
}

/** @param {SumcheckFormula} formula */
export function formulaInSymbols(formula) {
  const quantifiers = formula.prefix.flatMap(([operator], place) =>
    operator === "sum" ? [] : SYMBOLS[operator] + variableName(formula, place),
  );
  const clauses = formula.clauses.map((clause) => {
    const literals = clause.map(
      ({ variable, negated }) => (negated ? "¬" : "") + variableName(formula, variable),
    );
    return `(${literals.join("\u00a0∨\u00a0")})`;
  });
  return [...quantifiers, ...clauses].join(" ");
}

/**
 * A round's operator with its variable, as in Σx₁.
 * @param {SumcheckTable} table
 * @param {number} index
 */
export function roundName({ rounds, formula }, index) {
  return SYMBOLS[rounds[index].operator] + variableName(formula, rounds[index].variable);
}

/**
 * A residue, cut short if it would not fit a drawing.
 * @param {string} residue
 */
function brief(residue) {
  return residue.length > 6 ? `…${residue.slice(-4)}` : residue;
}

/** @param {number} across A share of p. */
const xOf = (across) => PLOT.left + across * (PLOT.right - PLOT.left);
/** @param {number} height A share of p. */
const yOf = (height) => PLOT.bottom - height * (PLOT.bottom - PLOT.top);

/**
 * The plotted element nearest to a click.
 * @param {SumcheckTable} table
 * @param {SVGSVGElement} svg
 * @param {MouseEvent} event
 */
export function elementAt({ plot }, svg, { clientX, clientY }) {
  const { x } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM()?.inverse());
  const gap = (/** @type {{ across: number }} */ dot) => Math.abs(xOf(dot.across) - x);
  return plot.reduce((nearest, dot) => (gap(dot) < gap(nearest) ? dot : nearest)).x;
}

/**
 * The prover's polynomial over the field and, unless it is a secret, the true one and where they meet.
 * @param {SumcheckTable} table
 * @param {boolean} showsTruth
 */
export function drawPolynomials({ plot, exchanges, prime }, showsTruth) {
  const { left, right, top, bottom } = PLOT;
  const { claim, truth, challenge } = exchanges[exchanges.length - 1];
  const meetings = showsTruth && claim !== truth ? plot.filter((dot) => dot.meets) : [];
  const muted = { fill: "var(--muted)", "font-size": 12 };
  const asked = plot.find((dot) => dot.x === challenge);
  const circle = (/** @type {number} */ x, /** @type {number} */ y) =>
    s("circle", {
      cx: x,
      cy: y,
      r: 3.2,
      fill: "none",
      stroke: "var(--series-1)",
      "stroke-width": 1.2,
    });
  const square = (/** @type {number} */ x, /** @type {number} */ y) =>
    s("rect", { x: x - 1.9, y: y - 1.9, width: 3.8, height: 3.8, fill: "var(--series-2)" });
  const start = { ...muted, "text-anchor": "start" };
  return [
    s("rect", {
      x: left - 6,
      y: top - 6,
      width: right - left + 12,
      height: bottom - top + 12,
      rx: 6,
      fill: "var(--well)",
    }),
    [square(10, 9), text(18, 9, "the prover's g", start)],
    showsTruth && [circle(120, 9), text(128, 9, "the true g", start)],
    meetings.length > 0 && [
      s("rect", { x: 202, y: 2, width: 6, height: 14, fill: "var(--sun)" }),
      text(214, 9, "roots: they meet", start),
    ],
    meetings.map((dot) =>
      at(
        [xOf(dot.across), 0],
        s("rect", { x: -3, y: top - 6, width: 6, height: bottom - top + 12, fill: "var(--sun)" }),
        s("circle", {
          cy: yOf(dot.sent),
          r: 7,
          fill: "var(--card)",
          stroke: "var(--ink)",
          "stroke-width": 1.5,
        }),
        meetings.length < 9 &&
          text(0, top - 14, brief(dot.x), { "font-size": 12, "font-weight": 600 }),
      ),
    ),
    asked &&
      s("path", {
        d: `M${xOf(asked.across)} ${top - 6}V${bottom + 6}`,
        stroke: "var(--ink)",
        "stroke-width": 2,
        "stroke-dasharray": "5 3",
      }),
    showsTruth && plot.map((dot) => circle(xOf(dot.across), yOf(dot.truth))),
    plot.map((dot) => square(xOf(dot.across), yOf(dot.sent))),
    text(left - 4, bottom + 18, "0", start),
    text(
      180,
      bottom + 18,
      challenge ? `challenge: ${challenge}` : "every challenge the verifier could pick",
      muted,
    ),
    text(right + 6, bottom + 18, prime.length > 6 ? "p" : prime, {
      ...muted,
      "text-anchor": "end",
    }),
  ].flat();
}

const [PER_ROW, ROW_HEIGHT] = [5, 66];

/**
 * A link for each claim, from the first down to the last check, and the height that they need.
 * @param {SumcheckTable} table
 * @param {boolean} showsTruth
 */
export function drawChain(table, showsTruth) {
  const { rounds, exchanges, lastCheck } = table;
  const claims = [
    ...exchanges.map(({ claim, truth }) => [claim, truth]),
    ...(lastCheck ? [lastCheck] : []),
  ];
  const pitch = 360 / Math.min(PER_ROW, rounds.length + 1);
  const links = Array.from({ length: rounds.length + 1 }, (_, index) => {
    const [claim, truth] = claims[index] ?? [];
    const tone = !showsTruth ? "accent" : claim === truth ? "good" : "bad";
    const look = claim
      ? { fill: `var(--${tone}-soft)`, stroke: `var(--${tone})` }
      : { fill: "none", stroke: "var(--edge)", "stroke-dasharray": "3 3" };
    return at(
      [pitch * ((index % PER_ROW) + 0.5), 38 + ROW_HEIGHT * Math.floor(index / PER_ROW)],
      text(0, -29, index < rounds.length ? roundName(table, index) : "last check", {
        "font-size": 12,
        fill: "var(--muted)",
      }),
      s("rect", {
        x: -28,
        y: -19,
        width: 56,
        height: 38,
        rx: 8,
        "stroke-width": index === claims.length - 1 ? 3 : 1.2,
        ...look,
      }),
      claim &&
        text(0, showsTruth ? -6 : 0, brief(claim), {
          "font-weight": 700,
          "font-size": claim.length > 4 ? 11 : 14,
        }),
      claim &&
        showsTruth &&
        text(0, 10, claim === truth ? "true" : "false", {
          "font-size": 11,
          fill: `var(--${tone})`,
        }),
      index < rounds.length &&
        s("path", {
          d: `M${pitch / 2 - 4}-4l5 4-5 4`,
          fill: "none",
          stroke: "var(--edge)",
          "stroke-width": 1.5,
        }),
    );
  });
  return { links, height: ROW_HEIGHT * Math.ceil(links.length / PER_ROW) - 4 };
}
