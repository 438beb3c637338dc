// The converted copies in the browser's private file system.

import { deleteStored, storedFiles } from "../pkg/store.js";
import { button, callout, table } from "../ui/controls.js";
import { announce, fill, h } from "../ui/dom.js";
import { sizeInWords } from "./words.js";

/** @param {(copy: File) => unknown} use */
export function storedPanel(use) {
  const element = h("div", { class: "stack", hidden: true });

  /** @param {File} copy */
  async function remove(copy) {
    const failure = await deleteStored(copy.name).catch((error) => error);
    await refresh();
    if (!failure) return announce("The copy is deleted.");
    element.append(
      callout("bad", "", "That copy is being written. Delete it when that has ended."),
    );
  }

  /** @param {File} copy */
  const row = (copy) => [
    [copy.name.includes("-f32-") ? "Exact " : "Compact ", h("code", {}, copy.name.slice(-12, -4))],
    sizeInWords(copy.size),
    new Date(copy.lastModified).toLocaleDateString(undefined, { dateStyle: "medium" }),
    h(
      "div",
      { class: "row" },
      button("Load", () => use(copy), { class: "small" }),
      button("Delete", () => remove(copy), { class: "small" }),
    ),
  ];

  async function refresh() {
    const copies = (await storedFiles()).filter(({ name }) => name.startsWith("wham-"));
    element.hidden = copies.length === 0;
    const columns = ["Copy", "Size", "Made", "Actions"];
    fill(element, table("Kept in this browser", columns, copies.map(row)));
  }

  refresh();
  return { element, refresh };
}
