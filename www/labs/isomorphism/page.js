// Graph non-isomorphism.

import { openLab } from "../frame/frame.js";
import { naming } from "./naming.js";
import { spying } from "./spying.js";

/** @param {import("../../shell/pages.js").Visit} visit */
export function mount(visit) {
  return openLab(visit, {
    title: "Prove that two graphs differ",
    lead: "Two graphs are the same, or isomorphic, if relabelling one gives the other. To show that no relabelling does, take a blind test: the verifier shuffles one of them in secret, and you say which. If they were the same, you could only guess.",
    shared: ["first", "second", "spy"],
    acts: {
      prove: { name: "Prove", open: (scene) => naming(scene, "prover") },
      verify: { name: "Verify", open: (scene) => naming(scene, "verifier") },
      spy: { name: "Spy", open: (scene) => spying(scene, false) },
      repair: { name: "Repair", open: (scene) => spying(scene, true) },
    },
    notes: [
      "The protocol and its repair are from Goldreich, Micali and Wigderson, “Proofs that yield nothing but their validity” (1986). The question travels as a matrix, because a list of edges in its old order would betray the verifier's choice.",
      "The machine prover searches all relabellings, so graphs have at most 8 vertices, and equally many. Both parties live in this one page.",
    ],
  });
}
