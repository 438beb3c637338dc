import { s } from "../../ui/dom.js";
import { at } from "../frame/drawing.js";
import { arrow, glyph } from "./pictures.js";

/** @type {import("../page.js").Card} */
export const card = {
  topic: "Unsupervised translation",
  challenge: "Out-translate the truth",
  blurb:
    "Decipher a language with no dictionary, knowing only what is plausible to say. Then find a wrong reading that sounds better.",
  art() {
    const places = [
      [52, 48],
      [132, 112],
      [190, 42],
      [272, 104],
    ];
    return [
      [
        [0, 1],
        [1, 2],
        [2, 0],
        [2, 3],
        [3, 1],
      ].map(([u, v], index) => arrow(places[u], places[v], 22, index === 4 ? "miss" : "fit")),
      places.map((place, index) =>
        at(place, s("circle", { r: 21, fill: "var(--card)", stroke: "var(--ink)" }), glyph(index)),
      ),
    ];
  },
};
