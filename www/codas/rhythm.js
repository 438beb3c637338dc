// Choosing a rhythm: by name, by tapping, by typing, or from a table.

import { button, dropZone, field, select } from "../ui/controls.js";
import { fill, h, s } from "../ui/dom.js";
import { Task } from "../ui/task.js";

/** @import { NamedRhythm } from "../pkg/dist/types/codas.js" */

/** A pause this long ends a tapped rhythm. */
const PAUSE_MS = 1300;
const SHOWN_TYPES = 12;
/** A menu of more rows than this is slow to open. */
const SHOWN_ROWS = 1000;

/**
 * A rhythm as strokes, on a scale of 1.4 s unless it is longer.
 * @param {number[]} intervals
 */
export function notation(intervals) {
  const span = Math.max(
    1.4,
    intervals.reduce((a, b) => a + b, 0),
  );
  let time = 0;
  const strokes = [0, ...intervals].map((interval) =>
    s("rect", { x: 1 + (96 * (time += interval)) / span, width: 2, height: 14, rx: 1 }),
  );
  return s("svg", { class: "coda-notation", viewBox: "0 0 100 14", "aria-hidden": true }, strokes);
}

/**
 * @param {string} initial
 * @param {() => unknown} onChoice
 * @param {AbortSignal} signal
 */
export function rhythmPicker(initial, onChoice, signal) {
  const text = h("input", { value: initial, size: 28, spellcheck: "false", oninput: () => mark() });
  const types = h("div", { class: "rhythms", role: "group", "aria-label": "Rhythm types" });
  const mark = () => {
    for (const type of types.querySelectorAll("button"))
      type.setAttribute("aria-pressed", String(type.value === text.value));
  };
  /** @param {string} rhythm */
  const choose = (rhythm) => {
    text.value = rhythm;
    mark();
    onChoice();
  };

  const [listing, reading] = [new Task(signal), new Task(signal)];
  listing.start(async ({ run }) => {
    const type = (/** @type {NamedRhythm} */ { name, intervals_s }) =>
      button([name, notation(intervals_s)], () => choose(name), { value: name });
    fill(types, (await run("codas.rhythms", {})).slice(0, SHOWN_TYPES).map(type));
    mark();
  });

  const rows = h("div");
  /** @param {File[]} files */
  const readTable = ([table]) =>
    reading.start(async ({ run }) => {
      const all = await run("codas.rhythms", { table });
      const usable = all.filter((row) => !row.fault).slice(0, SHOWN_ROWS);
      const labels = usable.map(
        ({ line, name, intervals_s }) => `Line ${line}: ${name}, ${intervals_s.length + 1} clicks`,
      );
      const pick = () => choose(usable[menu.selectedIndex].intervals_s.join(", "));
      const menu = select(Object.fromEntries(labels.entries()), null, { onchange: pick });
      fill(rows, field(`${usable.length} of the ${all.length} rows of ${table.name}`, menu));
      if (usable.length > 0) pick();
    });

  const element = h(
    "div",
    { class: "stack" },
    types,
    listing.element,
    h(
      "div",
      { class: "row" },
      tapPad(choose, signal),
      field("A type, or intervals in seconds", text),
    ),
    h(
      "details",
      {},
      h("summary", {}, "Take rhythms from a table"),
      h(
        "div",
        { class: "stack" },
        dropZone(
          "Drop a table with the columns ICI1, ICI2 and so on, such as DominicaCodas.csv",
          readTable,
        ),
        reading.element,
        rows,
      ),
    ),
  );
  return { element, value: () => text.value };
}

/**
 * @param {(rhythm: string) => void} choose
 * @param {AbortSignal} signal
 */
function tapPad(choose, signal) {
  /** @type {number[]} */
  let taps = [];
  let timer = 0;
  const intervals = () =>
    taps.slice(1).map((time, index) => Math.max(10, Math.round(time - taps[index])) / 1000);
  const shown = h("span", {}, notation([]));
  /** @param {Event} event */
  const tap = (event) => {
    taps.push(event.timeStamp);
    fill(shown, notation(intervals()));
    clearTimeout(timer);
    timer = window.setTimeout(() => {
      if (taps.length > 1 && !signal.aborted) choose(intervals().join(", "));
      taps = [];
    }, PAUSE_MS);
  };
  // A click comes on release, which is later and less even than the press.
  const onkeydown = (/** @type {KeyboardEvent} */ event) =>
    [" ", "Enter"].includes(event.key) && !event.repeat && tap(event);
  return h(
    "button",
    { type: "button", class: "tap-pad", onpointerdown: tap, onkeydown },
    "Tap a rhythm here",
    shown,
  );
}
