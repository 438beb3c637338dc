// Two games on the wheel verifier: breaking a true proof cheaply, and proving a false claim.

import { Chart } from "../../ui/chart.js";
import { button } from "../../ui/controls.js";
import { fill, h, s } from "../../ui/dom.js";
import { percent } from "../../ui/format.js";
import { numbers } from "../frame/bench.js";
import { at, Drawing, pickable, text } from "../frame/drawing.js";
import { board } from "../frame/frame.js";
import { count, oneOf } from "../frame/game.js";
import { ring } from "../frame/graph.js";
import { acceptance, desk } from "./desk.js";
import { encode } from "./matrix.js";

/** @import { PcpReport } from "../../pkg/dist/types/labs.js" */
/** @import { Status } from "../frame/bench.js" */
/** @import { Scene } from "../frame/frame.js" */

const EXAMPLES = { zeros: "", hubs: "", best: "" };

/** @param {Scene} scene */
export function vandal(scene) {
  const chart = new Chart("Acceptance against damage", { height: 180 });
  const { bench, proof, dice, checkers } = desk(scene, {
    defaults: { window: "" },
    request: (entries) => ({ example: "zeros", ...numbers(entries, "window") }),
    draw({ entries, report }) {
      const { damage, grade, shape } = report;
      smooth.setAttribute("aria-pressed", String(Boolean(entries.window)));
      if (!damage || !grade) return ["plain", acceptance(report)];
      const [rate, format] = [
        grade.accepted / grade.of,
        (/** @type {number} */ share) => percent(share, 0),
      ];
      chart.draw({
        x: { label: "Cells damaged", min: 0, max: 0.5, format },
        y: { label: "Rolls accepted", min: 0, max: 1, format },
        series: [
          {
            name: "The least that a smooth verifier accepts",
            points: [
              { x: 0, y: 1 },
              { x: 1 / shape.queries, y: 0 },
            ],
            style: "dashed",
          },
          { name: "Your proof", points: [{ x: damage.share, y: rate }], style: "dots" },
        ],
      });
      const facts = `You damaged ${count(damage.cells.length, "cell")}, ${percent(damage.share)} of the proof. A smooth verifier would still accept at least ${percent(damage.promise)}, and this one accepts ${percent(rate)}.`;
      if (damage.broken) return ["warn", "You broke the promise", `${facts} Now press Smooth.`];
      if (entries.window)
        return [
          "good",
          "No hot cells are left",
          `Each query now has its own copy of its cell. ${facts}`,
        ];
      if (damage.cells.length) return ["plain", acceptance(report), facts];
      return [
        "plain",
        "Wreck this proof with few cells",
        "It truly claims that within each block all cells are equal. The verifier compares two cells of one block. Tap cells to flip them: which hurt most?",
      ];
    },
  });
  const smooth = button("Smooth", () =>
    bench.change(({ entries }) =>
      entries.window ? { window: null, proof: null, rolls: null } : { window: 1, rolls: null },
    ),
  );
  fill(
    scene.root,
    board(proof, bench.element, h("div", { class: "row" }, smooth), dice, chart.element),
    checkers,
  );
  bench.open();
}

/** @param {Scene} scene */
export function forger(scene) {
  const wheel = new Drawing("One wheel of the proof", 360, 360);
  const { bench, paint, proof, dice, checkers } = desk(scene, {
    defaults: { window: "1", example: "" },
    inEveryWheel: true,
    request: (entries) => ({
      claim: "different",
      example: oneOf(EXAMPLES, entries.example),
      ...numbers(entries, "window"),
    }),
    // The best forgery becomes the visitor's own painting, and so stays when w changes.
    pin: (report, { example }) => (example ? { example: null, proof: encode(report.proof) } : {}),
    draw({ report }) {
      wheel.draw(
        "Each end of each edge has its own copy of a vertex. Tap one to flip it in all 16 wheels. Dashed edges fail.",
        ...drawWheel(report, paint),
      );
      return forgery(report);
    },
  });
  const windows = Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8].map((w) => [w, `w = ${w}`]));
  fill(
    scene.root,
    board(
      wheel.element,
      bench.element,
      h(
        "div",
        { class: "row" },
        bench.menu("Copies compared at each end", "window", windows, ["rolls"]),
        button("Show the best forgery", () =>
          bench.change({ example: "best", proof: null, rolls: null }),
        ),
      ),
      dice,
    ),
    h("div", { class: "columns" }, h("div", { class: "card" }, proof), checkers),
  );
  bench.open();
}

/**
 * @param {PcpReport} report
 * @returns {Status}
 */
function forgery(report) {
  const { grade, best, shape } = report;
  if (!grade || best === null) return ["plain", acceptance(report)];
  const edges = (/** @type {number} */ rolls) => `${Number((rolls / 16).toFixed(2))} of 16`;
  if (grade.accepted === grade.of)
    return [
      "warn",
      "A perfect proof of a false claim",
      "Your copies of one vertex disagree, and at w = 1 nobody compares them. Now raise w to 2.",
    ];
  if (grade.accepted === best)
    return [
      "good",
      `Stopped at ${edges(best)}`,
      `No proof does better. The verifier now reads ${shape.queries / 2} copies at each end, and rejects unless they agree.`,
    ];
  return [
    "plain",
    `${edges(grade.accepted)} edges pass`,
    `Prove that the two ends of every edge can differ, with only 0 and 1. That is false, as the wheel has triangles. The best forgery here passes ${edges(best)}.`,
  ];
}

/**
 * @param {PcpReport} report
 * @param {(cell: number[], value: number) => unknown} paint
 */
function drawWheel({ firstWheel, shape }, paint) {
  const vertices = [[180, 180], ...ring(8, 140)];
  const zones = vertices.map(([cx, cy], vertex) =>
    s("circle", { cx, cy, r: vertex ? 38 : 58, fill: "var(--well)" }),
  );
  const edges = firstWheel.map(({ cells, values, verdict }, edge) => {
    const ends = edge < 8 ? [0, edge + 1] : [edge - 7, ((edge - 7) % 8) + 1];
    const places = ends.map((vertex, end) => {
      const [[x, y], [otherX, otherY]] = [vertices[vertex], vertices[ends[1 - end]]];
      const along = (vertex ? 24 : 42) / Math.hypot(otherX - x, otherY - y);
      return [x + along * (otherX - x), y + along * (otherY - y)];
    });
    const passes = verdict?.verdict === "accept";
    const line = s("path", {
      d: `M${places.join("L")}`,
      stroke: passes ? "var(--good)" : "var(--bad)",
      "stroke-width": 4,
      "stroke-dasharray": passes ? null : "4 4",
    });
    const copies = places.map((place, end) => {
      // An end's own copy is the first of its window.
      const own = (end * shape.queries) / 2;
      const value = values[own];
      return pickable(
        `${edge}-${end}`,
        `Edge ${edge + 1}, end ${end + 1}: ${value}. The edge ${passes ? "passes" : "fails"}`,
        () => paint(cells[own], 1 - value),
        at(
          place,
          s("circle", { r: 13, fill: value ? "var(--ink)" : "var(--card)", stroke: "var(--ink)" }),
          text(0, 0, value, { fill: value ? "var(--card)" : "var(--ink)", "font-weight": 700 }),
        ),
      );
    });
    return [line, ...copies];
  });
  return [zones, text(180, 180, "hub", { fill: "var(--muted)" }), edges];
}
