// The Labs room's front page: a card for each lab in the table of pages.

import { PAGES } from "../shell/pages.js";
import { heading } from "../ui/controls.js";
import { fill, h, s } from "../ui/dom.js";
import { loadLabStyle } from "./frame/frame.js";

/**
 * @typedef {object} Card What the `card.js` in a lab's folder exports as `card`.
 * @property {string} topic
 * @property {string} challenge What the visitor will try, in a few words.
 * @property {string} blurb
 * @property {() => import("../ui/dom.js").Child} art SVG elements for a frame of 320 by 160.
 */

/** @param {import("../shell/pages.js").Visit} visit */
export async function mount({ root }) {
  const labs = Object.keys(PAGES).flatMap((path) => /^labs\/(\w+)$/.exec(path)?.[1] ?? []);
  const [cards] = await Promise.all([Promise.all(labs.map(drawCard)), loadLabStyle()]);
  fill(
    root,
    heading(
      "Play the cheater",
      "The quickest way to trust a check is to try to beat it. Each lab hands you the dishonest part, and then measures how often you get away with it against what the theorem allows.",
    ),
    h("ul", { class: "lab-cards" }, cards),
  );
}

/** @param {string} lab */
async function drawCard(lab) {
  /** @type {{ card: Card }} */
  const { card } = await import(`./${lab}/card.js`);
  const link = h(
    "a",
    { class: "card", href: `#/labs/${lab}` },
    s("svg", { viewBox: "0 0 320 160", "aria-hidden": true, "text-anchor": "middle" }, card.art()),
    h("p", { class: "eyebrow" }, card.topic),
    h("h2", {}, card.challenge),
    h("p", {}, card.blurb),
  );
  return h("li", {}, link);
}
