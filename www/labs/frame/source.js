// Choosing an instance: one of the examples, or the visitor's own, typed or from a file.

import { button, dropZone, field, select } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { Task } from "../../ui/task.js";

/** @import { Child } from "../../ui/dom.js" */

/** The whole text goes into the link. */
const MOST_KILOBYTES = 100;

/**
 * A file's text, unless it is too long.
 * @param {Blob} file
 * @param {number} [kilobytes]
 */
export function readText(file, kilobytes = MOST_KILOBYTES) {
  if (file.size > kilobytes * 1000)
    throw new Error(`this text is over the limit of ${kilobytes.toLocaleString("en")} kB`);
  return file.text();
}

/** Put `menu` and `editor` on the page, and `show` each instance that is in use. */
export class Source {
  #examples;
  #shown = "";
  text = h("textarea", { rows: 4, spellcheck: "false", autocapitalize: "off" });

  /**
   * @param {AbortSignal} signal
   * @param {object} options
   * @param {string} options.label Such as "Graph".
   * @param {Record<string, string>} options.examples Their labels, by their texts.
   * @param {string} options.formats What may be typed or dropped.
   * @param {(text: string) => unknown} options.use
   * @param {Child} [options.extra] Goes at the top of the editor.
   */
  constructor(signal, { label, examples, formats, use, extra }) {
    const task = new Task(signal);
    /** @param {Blob} file */
    const take = (file) => task.start(async () => use((this.text.value = await readText(file))));
    this.#examples = examples;
    this.select = select({ ...examples, "": "Your own…" }, null, {
      onchange: () => (this.select.value ? use(this.select.value) : (this.editor.open = true)),
    });
    this.menu = field(label, this.select);
    this.editor = h(
      "details",
      { class: "source" },
      h("summary", {}, `${label}: bring your own`),
      h(
        "div",
        { class: "stack" },
        extra,
        field(formats, this.text),
        h(
          "div",
          { class: "row" },
          button("Use it", () => take(new Blob([this.text.value]))),
        ),
        dropZone("Or drop a file here", ([file]) => take(file)),
        task.element,
      ),
    );
  }

  /**
   * Makes the controls agree with the instance in use. Says whether it is a new one.
   * @param {string} text
   */
  show(text) {
    if (text === this.#shown) return false;
    this.#shown = this.text.value = text;
    this.select.value = Object.hasOwn(this.#examples, text) ? text : "";
    return true;
  }
}
