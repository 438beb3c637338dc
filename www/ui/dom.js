// Building elements. Strings always become text, never markup.

/** @typedef {Node | string | number | null | undefined | false} Leaf */
/** @typedef {Leaf | Leaf[] | (Leaf | Leaf[])[]} Child */

/**
 * Attributes by their HTML names. A function under `onclick` and the like is a listener, `style` is
 * an object of CSS properties, true is an empty attribute, and false, null or undefined is none.
 * ARIA's true and false are written out.
 * @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown) | Record<string, string | number>>} Attributes
 */

/**
 * An HTML element.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 */
export function h(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/**
 * An SVG element.
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 */
export function s(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Replaces an element's children.
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(2)) {
    if (child != null && child !== false)
      element.append(child instanceof Node ? child : String(child));
  }
}

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null) continue;
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (typeof value === "object") {
      for (const [property, setting] of Object.entries(value))
        element.style.setProperty(property, String(setting));
    } else if (typeof value !== "boolean" || name.startsWith("aria-"))
      element.setAttribute(name, String(value));
    else if (value) element.setAttribute(name, "");
  }
  fill(element, ...children);
  return element;
}

/**
 * Loads a page's own style sheet: `await loadStyle(import.meta.resolve("./page.css"))`.
 * @param {string} href
 */
export function loadStyle(href) {
  return new Promise((resolve) =>
    document.head.append(h("link", { rel: "stylesheet", href, onload: resolve, onerror: resolve })),
  );
}

/**
 * Has screen readers say a result.
 * @param {string} text
 */
export function announce(text) {
  document.getElementById("announcer")?.replaceChildren(text);
}

/** Whether the visitor has asked for less motion. */
export function prefersStillness() {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}

/**
 * Saves a file to the visitor's disk.
 * @param {string} name
 * @param {BlobPart} contents
 * @param {string} [type]
 */
export function save(name, contents, type = "application/octet-stream") {
  const href = URL.createObjectURL(new Blob([contents], { type }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
