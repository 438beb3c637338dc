// The tree model: each sample must be a path, and that soon leaves one word map.

import { button } from "../../ui/controls.js";
import { fill, h, s } from "../../ui/dom.js";
import { percent, whole } from "../../ui/format.js";
import { Bench, numbers } from "../frame/bench.js";
import { at, Drawing, text } from "../frame/drawing.js";
import { board } from "../frame/frame.js";
import { count } from "../frame/game.js";
import { boundInWords, creature, glyph } from "./pictures.js";

/** @import { TreeReport } from "../../pkg/dist/types/labs.js" */

const MOST_SAMPLES = 40;

/** @param {import("../frame/frame.js").Scene} scene */
export function tree(scene) {
  const [paths, latest] = [
    new Drawing("The tree of plausible texts", 360, 360),
    new Drawing("The latest text", 360, 84),
  ];
  /** @type {Bench<TreeReport>} */
  const bench = new Bench(scene, {
    defaults: {
      words: "12",
      depth: "6",
      a: "2",
      b: "3",
      world: String(scene.seed ?? ""),
      heard: "1",
    },
    moves: ["heard"],
    run(entries, work) {
      const { world, heard, ...tree } = numbers(
        entries,
        "words",
        "depth",
        "a",
        "b",
        "world",
        "heard",
      );
      return work.run("labs.tree", { tree, seed: world, heard });
    },
    pin: ({ seed }) => ({ world: seed }),
    next: ({ report: { heard } }) =>
      heard.length < MOST_SAMPLES ? ["Next text", { heard: heard.length + 1 }] : null,
    draw({ report }) {
      const { heard, ambiguities, error, bound } = report;
      paths.draw(
        "Each path from the centre is a plausible text. Wide: what the strangers meant. Dashed: the machine's reading.",
        ...drawTree(report),
      );
      latest.draw("The latest text, the machine's reading, and the truth.", ...drawText(report));
      return [
        error === 0 ? "good" : "plain",
        `${count(ambiguities, "wrong word map")} left`,
        `After ${count(heard.length, "text")} the machine mistranslates ${percent(error, 0)} of all ${whole(report.world.texts.length)} that the strangers might say. Theorem 4.8's bound on that share: ${boundInWords(bound)}.`,
      ];
    },
  });
  const newWorld = () =>
    bench.change(({ report }) => ({
      heard: null,
      world: scene.seed === undefined ? "" : report.seed + 1,
    }));
  fill(
    scene.root,
    board(
      paths.element,
      bench.element,
      latest.element,
      h(
        "div",
        { class: "row" },
        bench.dial("Words, W", "words", { min: 4, max: 16 }),
        bench.dial("Text length", "depth", { min: 1, max: 6 }),
        bench.dial("Branches, b", "b", { min: 1, max: 4 }),
        bench.dial("Of them used, a", "a", { min: 1, max: 4 }),
        button("New world", newWorld),
      ),
    ),
  );
  bench.open();
}

/** @param {TreeReport} report */
function drawTree({ world: { model, branches }, heard }) {
  // Nodes are numbered level by level, and branch j leads to node j + 1.
  const places = [[180, 180]];
  for (let level = 1; level <= model.depth; level++) {
    const [nodes, radius] = [model.b ** level, (174 * level) / model.depth];
    for (let index = 0; index < nodes; index++) {
      const angle = (2 * Math.PI * (index + 0.5)) / nodes;
      places.push(
        [180 + radius * Math.sin(angle), 180 - radius * Math.cos(angle)].map((value) =>
          Number(value.toFixed(1)),
        ),
      );
    }
  }
  const lines = (/** @type {number[]} */ some) =>
    [...new Set(some)].map((j) => `M${places[Math.floor(j / model.b)]}L${places[j + 1]}`).join("");
  return [
    s("path", { d: lines([...branches.keys()]), stroke: "var(--edge)", "stroke-width": 0.5 }),
    s("path", {
      d: lines(heard.flatMap((one) => one.truePath)),
      stroke: "var(--sun)",
      "stroke-width": 7,
      "stroke-linecap": "round",
    }),
    s("path", {
      d: lines(heard.flatMap((one) => one.path)),
      stroke: "var(--series-3)",
      "stroke-width": 2.5,
      "stroke-dasharray": "5 3",
    }),
    s("circle", { cx: 180, cy: 180, r: 5 }),
  ];
}

/** @param {TreeReport} report */
function drawText({ heard, mle, world: { truth } }) {
  return (heard.at(-1)?.text ?? []).map((word, place, words) => {
    const mistaken = mle[word] !== truth[word] && {
      fill: "var(--bad)",
      "text-decoration": "line-through",
    };
    return at(
      [(360 * (place + 0.5)) / words.length, 16],
      glyph(word),
      text(0, 30, creature(mle[word]), mistaken || {}),
      text(0, 54, creature(truth[word]), { "font-weight": 700 }),
    );
  });
}
