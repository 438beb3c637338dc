// The front page: what this is, a proof made as it opens, and a door to each room.

import { Exhibit } from "../prove/exhibit.js";
import { numberInput } from "../prove/inputs.js";
import { field, form } from "../ui/controls.js";
import { fill, h, loadStyle, s } from "../ui/dom.js";
import { Task } from "../ui/task.js";

await loadStyle(import.meta.resolve("./home.css"));

/** Each room's path, title, sentence, and the two strokes of its emblem. */
const DOORS = [
  [
    "prove",
    "Prove",
    "Corrupt the model's working, be the prover yourself, or check a million claims.",
    "M2 14h92M2 32h56M2 50h24",
    "M62 48l9 9 21-25",
  ],
  [
    "codas",
    "Codas",
    "Give it a rhythm or a sound, and hear it come back as sperm whale clicks.",
    "M2 32h116M14 8v48M46 10v44",
    "M78 12v40M91 14v36M104 18v28",
  ],
  [
    "evaluate",
    "Evaluate",
    "Can a test tell the model from the real thing? Can you, by ear?",
    "M2 10c22 14 50 16 104 17M2 58c22-16 50-19 104-21",
    "M2 36l14-8 14 7 16-4 20 2 40-1",
  ],
  [
    "labs",
    "Labs",
    "Play the cheater in four small labs on proofs and translation.",
    "M12 50L36 10l44 6 18 36-44 4zM36 10l18 46 26-40",
    "M6 50a6 6 0 1 0 12 0a6 6 0 1 0-12 0M74 16a6 6 0 1 0 12 0a6 6 0 1 0-12 0",
  ],
];

/** @param {import("../shell/pages.js").Visit} visit */
export function mount({ root, signal }) {
  const [a, b] = ["1071", "462"].map((value) => numberInput(value));
  const [task, exhibit] = [new Task(signal), new Exhibit()];
  const prove = () =>
    task.start(async ({ run }) => {
      exhibit.showWorking([]);
      exhibit.show(
        await run("prove.prove", { a: a.value, b: b.value }, (lines) => exhibit.showWorking(lines)),
      );
    });
  const numbers = form(
    prove,
    field("First number", a),
    field("Second number", b),
    h("button", { class: "primary" }, "Prove it"),
  );
  numbers.classList.add("numbers");

  const doors = DOORS.map(([path, title, sentence, first, second]) => {
    const emblem = s(
      "svg",
      { viewBox: "0 0 120 64", "aria-hidden": true },
      s("path", { d: first }),
      s("path", { d: second, class: "second" }),
    );
    return h(
      "a",
      { class: "card door", href: `#/${path}` },
      emblem,
      h("h3", {}, title),
      h("p", { class: "note" }, sentence),
    );
  });
  fill(
    root,
    hero(),
    h(
      "section",
      { class: "stack home-section" },
      h(
        "div",
        {},
        h("p", { class: "eyebrow" }, "Running now, on your device"),
        h("h2", {}, "What is the greatest number that divides both?"),
      ),
      numbers,
      task.element,
      exhibit.element,
    ),
    h(
      "section",
      { class: "home-section" },
      h("h2", {}, "Four rooms"),
      h("div", { class: "doors" }, doors),
    ),
  );
  prove();
}

function hero() {
  return h(
    "header",
    { class: "hero" },
    h("img", { src: import.meta.resolve("./spyhop.svg"), alt: "" }),
    h(
      "div",
      { class: "hero-text" },
      h("h1", {}, "Run a model. Then check it for yourself."),
      h(
        "p",
        {},
        "A whale spyhops to see with its own eyes. Here one model proves its arithmetic, another clicks like a sperm whale, and you put both to the test, all in your browser.",
      ),
      h(
        "div",
        { class: "row" },
        h(
          "a",
          { class: "button primary", href: "#/prove?a=832040&b=317811" },
          "See a harder proof",
        ),
        h("a", { class: "button", href: "#/codas?rhythm=1%2B1%2B3" }, "Hear a coda"),
      ),
    ),
  );
}
