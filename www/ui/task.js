// Running work from a page: its progress bar, its cancel button and its errors, with a way on.

import { SpyhopError } from "../pkg/error.js";
import { call, chooseCpu } from "../shell/backend.js";
import { button, callout } from "./controls.js";
import { fill, h } from "./dom.js";
import { megabytes, sentence } from "./format.js";

/** @import { Jobs } from "../pkg/dist/types/jobs.js" */

/**
 * @typedef {object} Work What the work of a task is given.
 * @property {<Job extends keyof Jobs>(job: Job, request: Partial<Jobs[Job]["request"]>,
 *   onProgress?: (progress: Jobs[Job]["progress"]) => void) => Promise<Jobs[Job]["report"]>} run
 *   Runs a job. It throws once the task is cancelled, so nothing stale is drawn.
 * @property {(share: number | null, text?: string) => void} progress Moves the bar; null is unknown.
 * @property {AbortSignal} signal
 */

/** Work that ends sooner shows no bar, which would only flicker. */
const QUIET_MS = 200;

/** One piece of work at a time: starting another cancels the last. Put `element` on the page. */
export class Task {
  #bar = h("progress", { "aria-label": "Progress" });
  #text = h("span", { class: "note" });
  #running = h(
    "div",
    { class: "task-running", hidden: true },
    this.#bar,
    this.#text,
    button("Cancel", () => this.cancel(), { class: "small" }),
  );
  #outcome = h("div", { role: "alert", hidden: true });
  /** @type {AbortController | undefined} */
  #current;
  element = h("div", { class: "task" }, this.#running, this.#outcome);

  /** @param {AbortSignal} pageSignal Cancels the work when the visitor leaves the page. */
  constructor(pageSignal) {
    pageSignal.addEventListener("abort", () => this.cancel());
  }

  get isRunning() {
    return this.#current !== undefined;
  }

  cancel() {
    this.#current?.abort();
  }

  /**
   * Does the work, and shows whatever goes wrong. Resolves to its result, or to undefined if it
   * failed or was cancelled. Draw results inside `work`, which "Try again" calls anew.
   * @template T
   * @param {(work: Work) => Promise<T>} work
   * @returns {Promise<T | undefined>}
   */
  async start(work) {
    this.cancel();
    const controller = (this.#current = new AbortController());
    const { signal } = controller;
    const isCurrent = () => this.#current === controller;
    /** @type {Work["progress"]} */
    const progress = (share, text = "") => {
      if (!isCurrent()) return;
      if (share === null) this.#bar.removeAttribute("value");
      else this.#bar.value = share;
      this.#text.textContent = text;
    };
    /** @type {Work["run"]} */
    const run = (job, request, onProgress) =>
      call(job, request, {
        signal,
        // A cancelled job's last progress may be its checkpoint; a replaced job's is stale.
        onProgress: (value) => isCurrent() && onProgress?.(value),
        onDownload: ({ name, loaded, total }) =>
          loaded < total
            ? progress(loaded / total, `Fetching ${name}, ${megabytes(total)}`)
            : progress(null, "Working"),
      });

    progress(null, "Working");
    this.#outcome.hidden = true;
    const timer = setTimeout(() => isCurrent() && (this.#running.hidden = false), QUIET_MS);
    try {
      return await work({ run, progress, signal });
    } catch (error) {
      if (isCurrent()) this.#show(signal.aborted ? null : error, () => this.start(work));
      return undefined;
    } finally {
      clearTimeout(timer);
      if (isCurrent()) {
        this.#current = undefined;
        this.#running.hidden = true;
      }
    }
  }

  /**
   * @param {unknown} error Null for a cancel.
   * @param {() => unknown} retry
   */
  #show(error, retry) {
    this.#outcome.hidden = false;
    if (error === null) return fill(this.#outcome, h("p", { class: "note" }, "Cancelled."));
    const fault = error instanceof SpyhopError ? error.fault : "input";
    // A mistake of ours should reach the console and the tests, as well as the visitor.
    if (error instanceof TypeError || error instanceof ReferenceError) reportError(error);
    const onCpu = () => {
      chooseCpu();
      retry();
    };
    const waysOn = h(
      "div",
      { class: "row" },
      button("Try again", retry, { class: "small" }),
      fault === "device" && button("Use the CPU", onCpu, { class: "small" }),
    );
    fill(
      this.#outcome,
      callout(
        "bad",
        "",
        sentence(error instanceof Error ? error.message : String(error)),
        fault !== "input" && waysOn,
      ),
    );
  }
}
