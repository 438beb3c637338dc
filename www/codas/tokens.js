// The token grid, as the model unmasks it.

import { button, field } from "../ui/controls.js";
import { fill, h, prefersStillness } from "../ui/dom.js";

/** @import { TokenGrid } from "../pkg/dist/types/codas.js" */

const REPLAY_MS = 2200;
/** Cells get a gap between them while there are no more columns than this. */
const ROOMY = 64;

export class TokenView {
  #canvas = h("canvas", { role: "img", "aria-label": "The token grid" });
  #names = h("ol", { class: "token-names" });
  #step = h("input", { type: "range", min: 0, value: 0, oninput: () => this.#scrub() });
  #count = h("output", { class: "note", "aria-live": "off" });
  /** @type {TokenGrid | undefined} */
  #grid;
  #animation = 0;
  element = h(
    "div",
    { class: "stack" },
    h("div", { class: "token-grid" }, this.#names, this.#canvas),
    h(
      "ul",
      { class: "legend token-legend" },
      h("li", { class: "kept" }, "Kept from the prompt"),
      h("li", { class: "masked" }, "Masked"),
      h("li", { class: "made" }, "Written by the model"),
    ),
    h(
      "div",
      { class: "row" },
      field("Step", this.#step),
      button("Replay", () => this.replay(), { class: "small" }),
      this.#count,
    ),
  );

  /**
   * Shows a grid as it stands.
   * @param {TokenGrid} grid
   * @param {string[]} [names] What each row holds.
   */
  show(grid, names = []) {
    this.#grid = grid;
    fill(
      this.#names,
      names.map((name) => h("li", {}, name)),
    );
    this.#names.hidden = names.length === 0;
    this.#step.max = String(grid.fixed_at.reduce((a, b) => Math.max(a, b), 0));
    this.#step.value = this.#step.max;
    this.#scrub();
  }

  /** Plays the steps back, since they took too little time to watch. */
  replay() {
    cancelAnimationFrame(this.#animation);
    if (prefersStillness()) return;
    const began = performance.now();
    const frame = () => {
      const share = Math.min(1, (performance.now() - began) / REPLAY_MS);
      this.#step.valueAsNumber = Math.floor(share * Number(this.#step.max));
      this.#draw();
      if (share < 1) this.#animation = requestAnimationFrame(frame);
    };
    frame();
  }

  #scrub() {
    cancelAnimationFrame(this.#animation);
    this.#draw();
  }

  #draw() {
    if (!this.#grid) return;
    const { rows, tokens, fixed_at } = this.#grid;
    const columns = tokens.length / rows;
    const gap = columns > ROOMY ? 0 : 3;
    const [width, height] = [Math.max(1, Math.round(900 / Math.max(columns, 12))), 32];
    Object.assign(this.#canvas, { width: width * Math.max(columns, 12), height: height * rows });
    const context = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
    let masked = 0;
    tokens.forEach((token, cell) => {
      const isMasked = token < 0 || fixed_at[cell] > this.#step.valueAsNumber;
      const tone = fixed_at[cell] === 0 ? "186 52%" : "42 85%";
      masked += Number(isMasked);
      // Tokens have no order, so a shade only tells one from another.
      context.fillStyle = isMasked ? "#1d3a52" : `hsl(${tone} ${46 + ((token * 7) % 32)}%)`;
      const [column, row] = [cell % columns, Math.floor(cell / columns)];
      context.fillRect(column * width, row * height + 2, width - gap, height - 4);
    });
    this.#count.value = `Step ${this.#step.value} of ${this.#step.max}: ${masked} of ${tokens.length} tokens masked`;
  }
}
