// Rectangular PCPs and rigid matrices.

import { callout } from "../../ui/controls.js";
import { openLab } from "../frame/frame.js";
import { cut } from "./cut.js";
import { rigidity } from "./rigidity.js";
import { testers } from "./testers.js";
import { forger, vandal } from "./wheels.js";

/** @param {import("../../shell/pages.js").Visit} visit */
export function mount(visit) {
  return openLab(visit, {
    title: "Forge a proof",
    lead: "This proof is a matrix, and its checker reads only a few cells. One die picks the rows and another the columns. If such a proof had low rank, it could be graded faster than it can be read. So proofs of hard enough claims must be far from low rank: they are rigid matrices.",
    caution: callout(
      "warn",
      "",
      "This lab runs the definitions and small building blocks. It does not build the thesis's PCP or its rigid matrices.",
    ),
    acts: {
      vandal: { name: "Vandalise", open: vandal },
      forger: { name: "Forge", open: forger },
      testers: { name: "Fool a test", open: testers },
      rigidity: { name: "Lower the rank", open: rigidity },
      cut: { name: "Grade without reading", open: cut },
    },
    notes: [
      "The definitions are those of chapter 1 of Orr Paradise's thesis, On Proofs and Translation. Its PCP needs computations of over 2¹⁷⁹ steps, even on a generous reading of its constants. Absent with it are the robust Reed–Muller predicate, the coding step, composition and the inner proof of proximity.",
      "The chapter's rigid matrices come from a nondeterministic machine and a proof by contradiction, for infinitely many unnamed sizes. No matrix shown here is one of them.",
      "Smoothing here reads a cyclic window of copies where the chapter uses a sampler graph, so Theorem 1.31's general bound is not claimed. The cut is counted by a Walsh–Hadamard transform, which helps only at low rank; the theorem needs Chan and Williams's algorithm.",
      "Every rate and property is exact, by enumeration of up to 2²⁰ configurations. The clause on running time in rectangular neighbour listing is not checked.",
    ],
  });
}
