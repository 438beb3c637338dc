// Step, back and reset, by touch and by the arrow keys, over a history of states.

import { button } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { Task } from "../../ui/task.js";

/** @import { Work } from "../../ui/task.js" */

/**
 * @template State
 * @typedef {object} Steps
 * @property {(work: Work) => State | Promise<State>} start Makes the first state.
 * @property {(state: State, work: Work) => State | Promise<State>} step Makes the next, and leaves `state` as it is.
 * @property {(state: State) => string | null} [label] What Step will do, or null if nothing is left.
 * @property {(state: State) => void} draw
 */

/**
 * Put `element` on the page and call `reset`. Presses are played in order, and one that fails shows
 * its error and leaves the history as it was.
 * @template State
 */
export class Stepper {
  /** @type {State[]} */
  #history = [];
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #waiting = 0;
  #task;
  #steps;
  #signal;
  #back = button("← Back", () => this.back(), { "aria-keyshortcuts": "ArrowLeft" });
  #step = button("Step", () => this.step(), {
    class: "primary",
    "aria-keyshortcuts": "ArrowRight",
  });
  #reset = button("Reset", () => this.reset(), { "aria-keyshortcuts": "Shift+ArrowLeft" });

  /**
   * @param {AbortSignal} signal
   * @param {Steps<State>} steps
   */
  constructor(signal, steps) {
    this.#task = new Task(signal);
    this.#steps = steps;
    this.#signal = signal;
    this.element = h(
      "div",
      { class: "stepper stack" },
      h("div", { class: "stepper-buttons" }, this.#back, this.#step, this.#reset),
      h("p", { class: "note stepper-keys" }, "Keys: → steps, ← goes back, Shift + ← resets."),
      this.#task.element,
    );
    addEventListener("keydown", (event) => this.#press(event), { signal });
  }

  /** The state on show, unless the first has yet to be made. */
  get state() {
    return this.#history.at(-1);
  }

  /**
   * Starts again, and stops whatever is running.
   * @param {Steps<State>["start"]} [start] Another way to make the first state, for this once.
   */
  reset(start = this.#steps.start) {
    this.#task.cancel();
    return this.#enqueue(async (work) => [await start(work)]);
  }

  step() {
    return this.advance((state, work) =>
      this.#label(state) === null ? state : this.#steps.step(state, work),
    );
  }

  /**
   * Adds a state that some other control has led to.
   * @param {Steps<State>["step"]} step It may return the same state, which adds nothing.
   */
  advance(step) {
    return this.#enqueue(async (work) => {
      const { state } = this;
      const next = state === undefined ? state : await step(state, work);
      return next === undefined || next === state ? this.#history : [...this.#history, next];
    });
  }

  back() {
    return this.#enqueue(async () => this.#history.slice(0, Math.max(1, this.#history.length - 1)));
  }

  /** Draws the same state again. */
  redraw() {
    const { state } = this;
    if (state === undefined) return;
    const label = this.#label(state);
    fill(this.#step, label ?? "Step", " →");
    this.#step.disabled = label === null;
    this.#back.disabled = this.#history.length < 2;
    this.#steps.draw(state);
  }

  /** @param {State} state */
  #label(state) {
    return this.#steps.label ? this.#steps.label(state) : "Step";
  }

  /** @param {(work: Work) => Promise<State[]>} nextHistory */
  #enqueue(nextHistory) {
    this.element.setAttribute("aria-busy", String(++this.#waiting > 0));
    return (this.#queue = this.#queue.then(async () => {
      if (this.#signal.aborted) return;
      await this.#task.start(async (work) => {
        this.#history = await nextHistory(work);
        this.redraw();
      });
      this.element.setAttribute("aria-busy", String(--this.#waiting > 0));
    }));
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { target, key, shiftKey } = event;
    if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
    if (
      !(target instanceof Element) ||
      target.closest("input:not([type=checkbox]), select, textarea, .scroll")
    )
      return;
    const nearest =
      target.closest(".card")?.querySelector(".stepper") ?? document.querySelector(".stepper");
    if (nearest !== this.element || !["ArrowLeft", "ArrowRight"].includes(key)) return;
    event.preventDefault();
    if (key === "ArrowRight") this.step();
    else if (shiftKey) this.reset();
    else this.back();
  }
}
