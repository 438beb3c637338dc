// A game whose whole state is a few entries of the address: each change runs a job on them, and
// becomes a step that can be taken back.

import { callout, field, select, toggle } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { Stepper } from "./stepper.js";

/** @import { Attributes } from "../../ui/dom.js" */
/** @import { Work } from "../../ui/task.js" */
/** @import { Changes, Scene } from "./frame.js" */

/** @typedef {Record<string, string>} Entries */
/** @typedef {Parameters<typeof callout>} Status */

/**
 * @template Report
 * @typedef {{ entries: Entries, report: Report }} State
 */

/**
 * @template Report
 * @typedef {object} Rules
 * @property {Entries} defaults Every entry, with the value that the address leaves out.
 * @property {string[]} moves The entries that Reset clears.
 * @property {(entries: Entries, work: Work, previous?: State<Report>) => Promise<Report>} run
 * @property {(report: Report, entries: Entries) => Changes} [pin] What the job chose, for the link.
 * @property {(state: State<Report>) => [label: string, changes: Changes] | null} next What Step does.
 * @property {(state: State<Report>) => Status} draw
 */

/**
 * Put `element` and any controls on the page, and call `open`.
 * @template Report
 */
export class Bench {
  #scene;
  #rules;
  #status = h("div", { class: "lab-status", role: "status" });
  /** @type {((state: State<Report>) => void)[]} */
  #followers = [];

  /**
   * @param {Scene} scene
   * @param {Rules<Report>} rules
   */
  constructor(scene, rules) {
    this.#scene = scene;
    this.#rules = rules;
    /** @type {Stepper<State<Report>>} */
    this.stepper = new Stepper(scene.signal, {
      start: (work) => this.#evaluate(cleared(rules.moves), work),
      step: (state, work) => this.#evaluate(rules.next(state)?.[1] ?? {}, work, state),
      label: (state) => rules.next(state)?.[0] ?? null,
      draw: (state) => this.#draw(state),
    });
    this.element = [this.stepper.element, this.#status];
  }

  /**
   * Starts from the address.
   * @param {Changes} [changes]
   */
  open(changes = {}) {
    return this.stepper.reset((work) => this.#evaluate(changes, work));
  }

  /** @param {Changes | ((state: State<Report>) => Changes | null)} changes Null changes nothing. */
  change(changes) {
    // After a bad link there is no state yet, and a control is the way on.
    if (!this.stepper.state && typeof changes !== "function") return this.open(changes);
    return this.stepper.advance((state, work) => {
      const made = typeof changes === "function" ? changes(state) : changes;
      return made ? this.#evaluate(made, work, state) : state;
    });
  }

  /**
   * A menu for one entry.
   * @param {string} label
   * @param {string} key
   * @param {Entries} options
   * @param {string[]} [clears] The entries that a choice makes stale.
   */
  menu(label, key, options, clears) {
    const menu = select(options);
    return field(label, this.#bind(menu, key, clears));
  }

  /**
   * A number for one entry.
   * @param {string} label
   * @param {string} key
   * @param {Attributes} attributes Such as `min`, `max`, `step` or `type: "range"`.
   * @param {string[]} [clears]
   * @param {(report: Report) => number} [unset] What it shows while the entry is empty.
   */
  dial(label, key, attributes, clears, unset) {
    return field(
      label,
      this.#bind(h("input", { type: "number", ...attributes }), key, clears, unset),
    );
  }

  /**
   * A checkbox for an entry that is "on" or "off".
   * @param {string} label
   * @param {string} key
   * @param {string[]} [clears]
   */
  check(label, key, clears = []) {
    const onchange = () => this.change({ ...cleared(clears), [key]: box.checked ? "on" : "off" });
    /** @type {HTMLInputElement} */
    const box = h("input", { type: "checkbox", onchange });
    this.#followers.push(({ entries }) => (box.checked = entries[key] !== "off"));
    return toggle(label, box);
  }

  /**
   * @param {HTMLInputElement | HTMLSelectElement} control
   * @param {string} key
   * @param {string[]} [clears]
   * @param {(report: Report) => number} [unset]
   */
  #bind(control, key, clears = this.#rules.moves, unset) {
    control.value = this.#scene.params.get(key) ?? this.#rules.defaults[key];
    const choice = () => ({ ...cleared(clears), [key]: control.value });
    // A slider is followed as it moves, and values that it has already left are skipped.
    if (control.type === "range")
      control.addEventListener("input", () =>
        this.change(({ entries }) => (entries[key] === control.value ? null : choice())),
      );
    else control.addEventListener("change", () => this.change(choice()));
    this.#followers.push(({ entries, report }) => {
      const isHeld = control.type === "range" && control.matches(":active");
      if (!isHeld) control.value = entries[key] || String(unset?.(report) ?? "");
    });
    return control;
  }

  /**
   * @param {Changes} changes
   * @param {Work} work
   * @param {State<Report>} [previous]
   * @returns {Promise<State<Report>>}
   */
  async #evaluate(changes, work, previous) {
    const { defaults, run, pin } = this.#rules;
    /** @type {(changes: Changes) => Entries} */
    const filled = (changes) =>
      Object.fromEntries(
        Object.keys(defaults).map((key) => [key, String(changes[key] ?? defaults[key])]),
      );
    const entries = filled({ ...Object.fromEntries(this.#scene.params), ...changes });
    const report = await run(entries, work, previous);
    return { entries: filled({ ...entries, ...pin?.(report, entries) }), report };
  }

  /** @param {State<Report>} state */
  #draw(state) {
    const { defaults, draw } = this.#rules;
    const unusual = Object.entries(state.entries).map(([key, value]) => [
      key,
      value === defaults[key] ? null : value,
    ]);
    this.#scene.update(Object.fromEntries(unusual));
    for (const follow of this.#followers) follow(state);
    fill(this.#status, callout(...draw(state)));
  }
}

/**
 * The changes that put entries back to their defaults.
 * @param {string[]} keys
 * @returns {Changes}
 */
export function cleared(keys) {
  return Object.fromEntries(keys.map((key) => [key, null]));
}

/**
 * Entries as numbers. An empty one is left to the job's default.
 * @template {string} Key
 * @param {Entries} entries
 * @param {...Key} keys
 */
export function numbers(entries, ...keys) {
  const pairs = keys.map((key) => [key, entries[key] ? numberIn(entries[key], key) : undefined]);
  return /** @type {Record<Key, number | undefined>} */ (Object.fromEntries(pairs));
}

/**
 * A list with gaps, such as `3,,1`. An empty entry is no list.
 * @param {Entries} entries
 * @param {string} key
 */
export function list(entries, key) {
  return entries[key]
    ? entries[key].split(",").map((item) => (item ? numberIn(item, key) : null))
    : undefined;
}

/**
 * @param {string} text
 * @param {string} key
 */
function numberIn(text, key) {
  if (!Number.isFinite(Number(text))) throw new Error(`the link's entry “${key}” is not a number`);
  return Number(text);
}
