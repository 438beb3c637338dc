// A matrix that can be painted with a pointer, or with the arrow keys and Enter.

import { s } from "../../ui/dom.js";
import { Drawing, pickable, text } from "../frame/drawing.js";
import { paintOn } from "../frame/paint.js";

/** @import { Child } from "../../ui/dom.js" */

/**
 * @typedef {object} View
 * @property {number[][]} matrix
 * @property {number} [field] Above 2, entries are numerals.
 * @property {number[]} [heat] From 0 to 1, for each cell in row order.
 * @property {number[][]} [read] Cells whose rows and columns are lit.
 * @property {number[][]} [marked] Cells with a dashed outline.
 * @property {number} [blocks] Rules divide each side into this many.
 * @property {[string, string]} [dice] Labels for the rows and the columns.
 */

const MARGIN = 22;
const SIDE = 360 - MARGIN - 2;

/** A larger matrix is drawn as one sheet, and cannot be painted. */
const MOST_CELLS = 1024;

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** Put `element` on the page, and call `draw` at will. */
export class MatrixPad {
  #drawing;
  #paint;
  #cursor = [0, 0];
  #caption = "";
  /** @type {View} */
  #view = { matrix: [[0]] };

  /**
   * @param {string} title
   * @param {(cell: number[], value: number) => unknown} paint
   */
  constructor(title, paint) {
    this.#drawing = new Drawing(title, 360, 360);
    this.#paint = paint;
    this.element = this.#drawing.element;
    paintOn(this.#drawing.svg, (x, y) => {
      const first = this.#cellAt(x, y);
      if (!first) return null;
      const value = this.#nextValue(first);
      return { dab: (x, y) => this.#cellAt(x, y), paint: (cell) => paint(cell, value) };
    });
    this.#drawing.svg.addEventListener("keydown", (event) => {
      if (!Object.hasOwn(ARROWS, event.key)) return;
      event.preventDefault();
      this.#cursor = this.#cursor.map((index, axis) => index + ARROWS[event.key][axis]);
      this.draw(this.#caption, this.#view);
    });
  }

  get #size() {
    return [this.#view.matrix.length, this.#view.matrix[0].length];
  }

  get #isPaintable() {
    return this.#size[0] * this.#size[1] <= MOST_CELLS;
  }

  /** @type {(x: number, y: number) => number[] | null} */
  #cellAt(x, y) {
    const cell = [y, x].map((place, axis) =>
      Math.floor(((place - MARGIN) * this.#size[axis]) / SIDE),
    );
    return this.#isPaintable && cell.every((index, axis) => index >= 0 && index < this.#size[axis])
      ? cell
      : null;
  }

  /** @param {number[]} cell */
  #nextValue([row, column]) {
    return (this.#view.matrix[row][column] + 1) % (this.#view.field ?? 2);
  }

  /**
   * @param {string} caption
   * @param {View} view
   */
  draw(caption, view) {
    [this.#caption, this.#view] = [caption, view];
    const { matrix, field = 2, heat, read = [], marked = [], blocks = 1, dice } = view;
    const [rows, columns] = this.#size;
    const [height, width] = [SIDE / rows, SIDE / columns];
    /** @type {(cell: number[], attributes: import("../../ui/dom.js").Attributes) => SVGElement} */
    const box = ([row, column], attributes) =>
      s("rect", {
        x: MARGIN + column * width,
        y: MARGIN + row * height,
        width,
        height,
        ...attributes,
      });
    /** @type {(value: number, row: number, column: number) => Child} */
    const entry = (value, row, column) => {
      const [x, y] = [MARGIN + (column + 0.5) * width, MARGIN + (row + 0.5) * height];
      if (field > 2) return text(x, y, value, { "font-size": Math.min(18, 0.7 * height) });
      return s("circle", {
        cx: x,
        cy: y,
        r: value ? 0.33 * Math.min(width, height) : 1,
        fill: value ? "var(--ink)" : "var(--edge)",
      });
    };
    const cells = this.#isPaintable
      ? matrix.flatMap((line, row) => line.map((_, column) => [row, column]))
      : [];
    const lit = { fill: "var(--sun)", opacity: 0.4 };
    const lines = (/** @type {number} */ axis) => [...new Set(read.map((cell) => cell[axis]))];
    /** @type {(across: number, down: number) => string} */
    const rules = (across, down) =>
      Array.from(
        { length: across + 1 },
        (_, index) => `M${MARGIN} ${MARGIN + (SIDE * index) / across}h${SIDE}`,
      ).join("") +
      Array.from(
        { length: down + 1 },
        (_, index) => `M${MARGIN + (SIDE * index) / down} ${MARGIN}v${SIDE}`,
      ).join("");

    this.#drawing.draw(
      caption,
      box([0, 0], { width: SIDE, height: SIDE, fill: "var(--well)" }),
      heat &&
        cells.map((cell, index) =>
          box(cell, { fill: "var(--series-2)", opacity: 0.6 * heat[index] }),
        ),
      lines(0).map((row) => box([row, 0], { x: MARGIN - 6, width: SIDE + 6, ...lit })),
      lines(1).map((column) => box([0, column], { y: MARGIN - 6, height: SIDE + 6, ...lit })),
      this.#isPaintable && s("path", { d: rules(rows, columns), stroke: "var(--card)" }),
      s("path", { d: rules(blocks, blocks), stroke: "var(--edge)" }),
      cells.map(
        ([row, column]) => /** @type {SVGElement} */ (entry(matrix[row][column], row, column)),
      ),
      marked.map((cell) =>
        box(cell, {
          fill: "none",
          stroke: "var(--bad)",
          "stroke-width": 2,
          "stroke-dasharray": "4 2",
        }),
      ),
      read.map((cell) => box(cell, { fill: "none", stroke: "var(--ink)", "stroke-width": 2.5 })),
      dice && [
        text(0, 0, dice[0], { transform: `translate(7 ${MARGIN + SIDE / 2}) rotate(-90)` }),
        text(MARGIN + SIDE / 2, 7, dice[1]),
      ],
      this.#isPaintable && this.#drawCursor(box),
    );
  }

  /** @param {(cell: number[], attributes: import("../../ui/dom.js").Attributes) => SVGElement} box */
  #drawCursor(box) {
    const cell = (this.#cursor = this.#cursor.map((index, axis) =>
      Math.max(0, Math.min(index, this.#size[axis] - 1)),
    ));
    const cursor = pickable(
      "cursor",
      `Row ${cell[0]}, column ${cell[1]} holds ${this.#view.matrix[cell[0]][cell[1]]}. Arrows move, and Enter changes it`,
      () => this.#paint(cell, this.#nextValue(cell)),
      box(cell, { fill: "none", "pointer-events": "none" }),
    );
    cursor.classList.add("lab-cursor");
    return cursor;
  }
}

/**
 * A matrix as it stands in the address: a digit for each entry, and full stops between rows.
 * @param {number[][]} matrix
 */
export function encode(matrix) {
  return matrix.map((row) => row.map((entry) => entry.toString(36)).join("")).join(".");
}

/** @param {string} entry */
export function decode(entry) {
  return entry
    ? entry.split(".").map((row) => [...row].map((digit) => parseInt(digit, 36)))
    : undefined;
}

/**
 * A matrix with a value written wherever `isHit` says, for the address. Null if nothing changes.
 * @param {number[][]} matrix
 * @param {(row: number, column: number) => boolean} isHit
 * @param {number} value
 */
export function painted(matrix, isHit, value) {
  const after = encode(
    matrix.map((line, row) => line.map((entry, column) => (isHit(row, column) ? value : entry))),
  );
  return after === encode(matrix) ? null : after;
}
