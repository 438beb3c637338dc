import { heading } from "../ui/controls.js";
import { fill } from "../ui/dom.js";

/** @param {import("../shell/pages.js").Visit} visit */
export function mount({ root }) {
  fill(root, heading("Run a model, then check it", "Everything here runs in your browser."));
}
