// A lab's drawing: an SVG that scales with the page, can be played on, and is saved as a file.

import { svgText } from "../../ui/chart.js";
import { button } from "../../ui/controls.js";
import { fill, h, s, save } from "../../ui/dom.js";

/** @import { Attributes, Child } from "../../ui/dom.js" */

/** Put `element` on the page, and call `draw` at will. Colours must be attributes, to be saved. */
export class Drawing {
  /**
   * @param {string} title Names it for screen readers, and its saved file.
   * @param {number} width In its own units. Text of 13 units reads well on a phone at a width of 360.
   * @param {number} height
   */
  constructor(title, width, height) {
    this.svg = s("svg", {
      "aria-label": title,
      "font-size": 13,
      "text-anchor": "middle",
      fill: "var(--ink)",
    });
    this.caption = h("span");
    const name = `${title.toLowerCase().replace(/[^a-z0-9]+/g, "-")}.svg`;
    const saver = button("Save SVG", () => save(name, svgText(this.svg)), { class: "small" });
    this.element = h(
      "figure",
      { class: "drawing" },
      this.svg,
      h("figcaption", {}, this.caption, saver),
    );
    this.resize(width, height);
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  resize(width, height) {
    this.svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  }

  /**
   * Replaces the picture. The keyboard stays on the same `pickable`, if it is still there.
   * @param {string} caption Says in words what is shown.
   * @param {...Child} children
   */
  draw(caption, ...children) {
    const focused = this.svg.querySelector(":focus")?.getAttribute("data-key");
    fill(this.svg, ...children);
    fill(this.caption, caption);
    const picks = [...this.svg.querySelectorAll("[data-key]")];
    this.svg.setAttribute("role", picks.length ? "group" : "img");
    const same = picks.find((pick) => pick.getAttribute("data-key") === focused);
    if (same instanceof SVGElement) same.focus({ preventScroll: true });
  }
}

/**
 * A part of a drawing that works as a button.
 * @param {string} key The same for this part in every redrawing.
 * @param {string} label
 * @param {() => unknown} pick
 * @param {...Child} children
 */
export function pickable(key, label, pick, ...children) {
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    pick();
  };
  return s(
    "g",
    { role: "button", tabindex: 0, "data-key": key, "aria-label": label, onclick: pick, onkeydown },
    ...children,
  );
}

/**
 * Text centred on a point.
 * @param {number} x
 * @param {number} y
 * @param {string | number} words
 * @param {Attributes} [attributes]
 */
export function text(x, y, words, attributes = {}) {
  return s("text", { x, y, dy: "0.35em", ...attributes }, words);
}

/**
 * A group drawn around a point.
 * @param {number[]} point
 * @param {...Child} children
 */
export function at([x, y], ...children) {
  return s("g", { transform: `translate(${x} ${y})` }, ...children);
}
