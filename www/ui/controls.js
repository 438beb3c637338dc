// Labelled controls and the blocks that pages are made of.

import { h } from "./dom.js";

/** @import { Attributes, Child } from "./dom.js" */

let idCount = 0;

/**
 * A page's title, with a few sentences under it.
 * @param {string} title
 * @param {...Child} lead
 */
export function heading(title, ...lead) {
  return h("header", {}, h("h1", {}, title), h("p", { class: "lead" }, ...lead));
}

/**
 * A titled panel.
 * @param {string} title
 * @param {...Child} children
 */
export function card(title, ...children) {
  return h("section", { class: "card stack" }, h("h2", {}, title), ...children);
}

/**
 * A result or a caution that should stand out.
 * @param {"good" | "bad" | "warn" | "plain"} tone
 * @param {string} title
 * @param {...Child} children
 */
export function callout(tone, title, ...children) {
  return h("div", { class: `callout ${tone}` }, title && h("strong", {}, title), ...children);
}

/**
 * A control under its label.
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  control.id ||= `field-${idCount++}`;
  return h("div", { class: "field" }, h("label", { for: control.id }, label), control);
}

/**
 * A checkbox before its label.
 * @param {string} label
 * @param {HTMLInputElement} checkbox
 */
export function toggle(label, checkbox) {
  return h("label", { class: "toggle" }, checkbox, label);
}

/**
 * @param {Child} label
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Attributes} [attributes] Such as `{ class: "primary" }` or `{ class: "small" }`.
 */
export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/**
 * A menu. A `chosen` that is not among the values leaves the first selected.
 * @param {Record<string, string>} options Labels by value.
 * @param {string | null} [chosen]
 * @param {Attributes} [attributes]
 */
export function select(options, chosen, attributes = {}) {
  const option = (/** @type {string} */ value) =>
    h("option", { value, selected: value === chosen }, options[value]);
  return h("select", attributes, Object.keys(options).map(option));
}

/**
 * A row of controls that Enter submits.
 * @param {() => unknown} submit
 * @param {...Child} children
 */
export function form(submit, ...children) {
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    submit();
  };
  return h("form", { class: "row", novalidate: true, onsubmit }, ...children);
}

/**
 * A place to drop files, which opens a file chooser when clicked.
 * @param {string} label
 * @param {(files: File[]) => unknown} take Called with at least one file.
 * @param {Attributes} [attributes] For the file input, such as `{ multiple: true }`.
 */
export function dropZone(label, take, attributes = {}) {
  /** @param {FileList | null | undefined} files */
  const offer = (files) => files?.length && take([...files]);
  const input = h("input", { type: "file", class: "visually-hidden", ...attributes });
  input.addEventListener("change", () => {
    offer(input.files);
    // Otherwise choosing the same file again, after mending it, would do nothing.
    input.value = "";
  });
  const zone = h("label", { class: "drop" }, label, input);
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    zone.addEventListener(type, (event) => {
      event.preventDefault();
      zone.classList.toggle("over", type === "dragover");
      if (type === "drop") offer(event.dataTransfer?.files);
    });
  }
  return zone;
}

/**
 * A table that scrolls sideways where it must.
 * @param {string} caption
 * @param {Child[]} columns
 * @param {Child[][]} rows
 */
export function table(caption, columns, rows) {
  const head = h(
    "tr",
    {},
    columns.map((column) => h("th", { scope: "col" }, column)),
  );
  const body = rows.map((cells) =>
    h(
      "tr",
      {},
      cells.map((cell) => h("td", {}, cell)),
    ),
  );
  const whole = h(
    "table",
    { class: "data" },
    h("caption", {}, caption),
    h("thead", {}, head),
    h("tbody", {}, body),
  );
  return h("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": caption }, whole);
}
