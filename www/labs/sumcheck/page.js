// Sum-check, and its extension to quantified formulas.

import { openLab } from "../frame/frame.js";
import { act, COUNTED, QUANTIFIED } from "./act.js";

/** @param {import("../../shell/pages.js").Visit} visit */
export function mount(visit) {
  return openLab(visit, {
    title: "Chase a lie to the last check",
    lead: "How many solutions has this formula? The verifier will not count. It asks for a polynomial that backs your claim, then for its value at a random point, and so on, one variable at a time. Two different polynomials of low degree rarely meet, so one lie forces the next.",
    acts: {
      count: { name: "Lie about a count", open: (scene) => act(scene, COUNTED, true) },
      quantify: { name: "For all, there exists", open: (scene) => act(scene, QUANTIFIED, true) },
      verify: { name: "Verify", open: (scene) => act(scene, { ...COUNTED, ...QUANTIFIED }, false) },
    },
    notes: [
      "Sum-check is due to Lund, Fortnow, Karloff and Nisan. Shamir extended it to quantified formulas, which gives IP = PSPACE; the rounds marked L are Shen's linearisation, which keeps the degrees low. That this class exceeds NP is widely believed, and open.",
      "The theorem is sometimes offered, informally, as a cure for a model's hallucinations. It says that an honest prover exists. Nothing in it says that this prover is efficient, or can be learnt: the one here goes through every assignment.",
      "The prime must be above every degree plus 2 and, for counting, above 2ⁿ. Both parties live in this one page.",
    ],
  });
}
