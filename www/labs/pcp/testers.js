// The linearity and low-degree tests, the chapter's pattern of queries, and the visitor's own verifier.

import { fill, h } from "../../ui/dom.js";
import { percent } from "../../ui/format.js";
import { numbers } from "../frame/bench.js";
import { board } from "../frame/frame.js";
import { count, oneOf } from "../frame/game.js";
import { Source } from "../frame/source.js";
import { acceptance, desk } from "./desk.js";
import { encode } from "./matrix.js";

const VERIFIERS = {
  linearity: "Linearity test",
  "low-degree": "Low-degree test",
  chapter: "The chapter's queries",
};
const SPLITS = { halves: "High halves of x and y", points: "All of x" };
const FUNCTIONS = {
  honest: "A linear function",
  nudged: "One cell flipped",
  origin: "The origin flipped",
  majority: "Majority of the bits",
  "inner-product": "Parity of row AND column",
  complement: "A linear function, inverted",
};
const TABLES = {
  honest: "A polynomial",
  nudged: "One cell changed",
  "too-high": "One degree too high",
};

const EXPLANATIONS = {
  linearity:
    "The verifier picks points x and y, and accepts if f(x) ⊕ f(y) = f(x ⊕ y). Paint a function that is far from linear and still passes.",
  "low-degree":
    "The verifier reads points along a random line, and accepts if a polynomial of the allowed degree fits them. Tap a cell to add 1.",
  chapter:
    "Algorithm 1.39 reads 16 of 16,384 cells, on four lines in seven dimensions over GF(4). Its predicate is absent. Roll the dice to see where it looks.",
};

const STALE = ["proof", "rolls", "tables"];

/** @param {import("../frame/frame.js").Scene} scene */
export function testers(scene) {
  const { bench, proof, dice, checkers } = desk(scene, {
    defaults: {
      verifier: "linearity",
      h: "3",
      split: "halves",
      function: "honest",
      p: "7",
      degree: "2",
      table: "honest",
      tables: "",
      text: "",
    },
    request(entries) {
      const given = entries.text ? { proof: entries.text } : {};
      if (entries.tables) return { tables: entries.tables, ...given };
      const verifier = oneOf(VERIFIERS, entries.verifier);
      const example = {
        linearity: oneOf(FUNCTIONS, entries.function),
        "low-degree": oneOf(TABLES, entries.table),
        chapter: undefined,
      }[verifier];
      return {
        verifier,
        example,
        split: oneOf(SPLITS, entries.split),
        ...numbers(entries, "h", "p", "degree"),
        ...given,
      };
    },
    pin: (report, { text }) => (text ? { text: null, proof: encode(report.proof) } : {}),
    draw({ entries, report }) {
      const verifier = oneOf(VERIFIERS, entries.verifier);
      for (const [name, row] of Object.entries(settings))
        row.hidden = name !== verifier || Boolean(entries.tables);
      const { damage } = report;
      const distance =
        damage &&
        damage.cells.length > 0 &&
        ` Yours is ${count(damage.cells.length, "cell")} (${percent(damage.share, 0)}) from the nearest linear function.`;
      return [
        "plain",
        acceptance(report),
        entries.tables ? "This is your own verifier." : EXPLANATIONS[verifier],
        distance,
      ];
    },
  });
  const settings = {
    linearity: h(
      "div",
      { class: "row" },
      bench.menu("Start from", "function", FUNCTIONS),
      bench.dial("Bits in a row index", "h", { min: 1, max: 4 }),
      bench.menu("The row die picks", "split", SPLITS, ["rolls"]),
    ),
    "low-degree": h(
      "div",
      { class: "row", hidden: true },
      bench.menu("Table to start from", "table", TABLES),
      bench.dial("Prime, p", "p", { min: 2, max: 13 }),
      bench.dial("Degree", "degree", { min: 0, max: 11 }),
    ),
  };
  const own = [
    new Source(scene.signal, {
      label: "Proof",
      examples: {},
      formats: "A matrix of the size shown, one row on each line.",
      use: (text) => bench.change({ text, rolls: null }),
    }),
    new Source(scene.signal, {
      label: "Verifier",
      examples: {},
      formats: "Its tables as JSON, in the format that the manual gives.",
      use: (tables) => bench.change({ tables, proof: null, rolls: null }),
    }),
  ];
  fill(
    scene.root,
    board(
      proof,
      bench.element,
      h("div", { class: "row" }, bench.menu("Verifier", "verifier", VERIFIERS, STALE)),
      Object.values(settings),
      dice,
      own.map(({ editor }) => editor),
    ),
    checkers,
  );
  bench.open();
}
