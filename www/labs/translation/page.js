// Unsupervised translation.

import { openLab } from "../frame/frame.js";
import { dictionary } from "./dictionary.js";
import { figures } from "./figures.js";
import { tree } from "./tree.js";

/** @param {import("../../shell/pages.js").Visit} visit */
export function mount(visit) {
  return openLab(visit, {
    title: "Translate without a dictionary",
    lead: "Strangers speak of sea creatures in glyphs, and each sentence says that one follows another. You have no translations, only a sense of who plausibly follows whom. Match glyphs to creatures so that what you hear makes sense. The more they say, the fewer readings survive.",
    acts: {
      decipher: { name: "Decipher", open: (scene) => dictionary(scene, false) },
      cheat: { name: "Out-translate the truth", open: (scene) => dictionary(scene, true) },
      tree: { name: "A tree of words", open: tree },
      figures: { name: "Redraw the figures", open: figures },
    },
    notes: [
      "The three models are those of chapter 4 of Orr Paradise's thesis, On Proofs and Translation. The languages are synthetic. Nothing here translates whales, and the chapter's language-model priors and lossy extension are absent.",
      "The machine's dictionary is the exact maximum-likelihood translator (MLE), with ties going to the first in order. Its search is exponential when the languages agree little. One that runs out of its budget says “not proven optimal”, and is kept out of the curves.",
      "The chapter's theorems describe growth rates. At the sizes of its experiments every bound exceeds 1, so these curves do not confirm them. The thesis's own plots were not available for comparison.",
    ],
  });
}
