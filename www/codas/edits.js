// The visitor's corrections to one channel of one recording, kept in the browser.

import { keep, recall } from "../shell/storage.js";

/** @import { Marks } from "../pkg/dist/types/codas.js" */

const FORMAT = 1;

/** @returns {Marks} */
const none = () => ({ replace: false, added: [], removed: [], codas: [] });

export class Edits {
  #key;
  /** @type {Marks[]} */
  #earlier = [];
  /** Whether the last change reached the browser's storage. */
  isKept = true;

  /**
   * @param {File} file
   * @param {number} channel
   */
  constructor({ name, size, lastModified }, channel) {
    this.#key = `codas.edits ${JSON.stringify([name, size, lastModified, channel])}`;
    const kept = recall(this.#key);
    /** @type {Marks} */
    this.marks = kept?.format === FORMAT ? kept.marks : none();
  }

  get count() {
    return this.marks.added.length + this.marks.removed.length + this.marks.codas.length;
  }

  get canUndo() {
    return this.#earlier.length > 0;
  }

  /**
   * Removes a click, adds one, or with both moves one.
   * @param {{ from?: number, to?: number }} change Times in seconds.
   */
  change({ from, to }) {
    const { replace, added, removed, codas } = this.marks;
    const moved = to === undefined ? [] : [to];
    // The engine takes a mark to name any click within 3 ms, so an older one must not linger there.
    const isElsewhere = (/** @type {number} */ time) =>
      to === undefined || Math.abs(time - to) > 0.003;
    const gone = from === undefined || replace ? [] : [from];
    /** @param {number[]} coda Its very clicks, or only its two ends. */
    const follow = (coda) =>
      coda.length > 2 ? coda.flatMap((time) => (time === from ? moved : time)) : coda;
    this.set({
      replace,
      added: [...added.filter((time) => time !== from), ...moved],
      removed: [...removed, ...gone].filter(isElsewhere),
      codas: codas.map(follow),
    });
  }

  /** @param {Marks} [marks] By default none. */
  set(marks = none()) {
    this.#earlier.push(this.marks);
    this.#store(marks);
  }

  undo() {
    this.#store(this.#earlier.pop() ?? this.marks);
  }

  /** @param {Marks} marks */
  #store(marks) {
    this.marks = marks;
    this.isKept = keep(
      this.#key,
      this.count > 0 || marks.replace ? { format: FORMAT, marks } : undefined,
    );
  }
}
