// Three-colouring in zero knowledge.

import { openLab } from "../frame/frame.js";
import { bid } from "./bid.js";
import { bluff } from "./bluff.js";
import { forge } from "./forge.js";
import { question } from "./question.js";
import { sabotage } from "./sabotage.js";

/** @param {import("../../shell/pages.js").Visit} visit */
export function mount(visit) {
  return openLab(visit, {
    title: "Convince, and reveal nothing",
    lead: "You claim that a graph can be painted in three colours with no edge alike at both ends. You seal each vertex's colour in an envelope, and a verifier opens the ends of one random edge. Round after round, that catches a liar and gives no secret away.",
    shared: ["graph"],
    acts: {
      bluff: { name: "Bluff", open: bluff },
      forge: { name: "Forge", open: forge },
      question: { name: "Verify", open: question },
      sabotage: { name: "Sabotage", open: sabotage },
      bid: { name: "Sealed bid", open: bid },
    },
    notes: [
      "Completeness: a true claim is always accepted. Soundness: a false one rarely is, whoever the prover. Zero knowledge: a simulator with no secret can produce all that the verifier sees. Fresh questions give soundness; fresh renaming and nonces give secrecy.",
      "The protocol is from Goldreich, Micali and Wigderson, “Proofs that yield nothing but their validity” (1986). An envelope is the SHA-256 hash of the round, the vertex, its colour and 32 fresh random bytes, the nonce.",
      "A hash binds only a prover of bounded power, so this is strictly an argument and not a proof, and its secrecy treats SHA-256 as a random function. Against a verifier that does not toss coins, the simulator's chance of guessing right rests on that secrecy.",
      "Both parties live in this one page. It is a demonstration, not a security product.",
    ],
  });
}
