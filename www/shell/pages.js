// Every page, by its path. The part before the first slash is its room.

/**
 * @typedef {object} Visit What a page's `mount` is given.
 * @property {HTMLElement} root An empty stack to draw in.
 * @property {URLSearchParams} params The state in the address. Anyone may have typed it.
 * @property {(state: Record<string, string | number | null | undefined>) => void} remember
 *   Puts the page's state in the address, in place of what is there.
 * @property {AbortSignal} signal Aborted when the visitor leaves.
 */

/**
 * @typedef {object} Page
 * @property {string} title
 * @property {string} [tab] Its name among its room's tabs. A page without one has no tab.
 * @property {() => Promise<{ mount: (visit: Visit) => unknown }>} load
 */

/** @type {Record<string, string>} */
export const ROOMS = { prove: "Prove", codas: "Codas", evaluate: "Evaluate", labs: "Labs" };

/** @type {Record<string, Page>} */
// prettier-ignore
export const PAGES = {
  "": { title: "Run a model, then check it", load: () => import("../home/page.js") },
  "about": { title: "About", load: () => import("../about/page.js") },
  "speed": { title: "How fast is it here?", load: () => import("../speed/page.js") },

  // Prove
  "prove": { title: "Prove", tab: "A proof", load: () => import("../prove/page.js") },
  "prove/challenge": { title: "Be the prover", tab: "Be the prover", load: () => import("../prove/challenge.js") },
  "prove/map": { title: "Where it fails", tab: "Where it fails", load: () => import("../prove/map.js") },
  "prove/batch": { title: "Tables", tab: "Tables", load: () => import("../prove/batch.js") },
  "prove/shelf": { title: "The shelf", tab: "The shelf", load: () => import("../shelf/page.js") },
  "prove/train": { title: "Train a prover", tab: "Train", load: () => import("../shelf/train.js") },

  // Codas
  "codas": { title: "Codas", tab: "Make a coda", load: () => import("../codas/page.js") },
  "codas/analyse": { title: "Analyse a recording", tab: "Analyse a recording", load: () => import("../codas/analyse.js") },
  "codas/wham": { title: "The published WhAM", tab: "Published WhAM", load: () => import("../wham/page.js") },

  // Evaluate
  "evaluate": { title: "Evaluate a GCD model", tab: "The prover", load: () => import("../evaluate/page.js") },
  "evaluate/game": { title: "Fake a genius", tab: "Fake a genius", load: () => import("../evaluate/game.js") },
  "evaluate/listen": { title: "A listening test", tab: "Listen", load: () => import("../evaluate/listen/page.js") },
  "evaluate/codas": { title: "Evaluate a coda model", tab: "The codas", load: () => import("../evaluate/codas.js") },
  "evaluate/distance": { title: "Fréchet audio distance", tab: "Distance", load: () => import("../evaluate/distance.js") },
  "evaluate/probe": { title: "Probe an embedding", tab: "Probes", load: () => import("../evaluate/probe.js") },
  "evaluate/task": { title: "Evaluate your own model", tab: "Your model", load: () => import("../evaluate/task.js") },
  "evaluate/report": { title: "Recheck a report", tab: "Recheck", load: () => import("../evaluate/report.js") },

  // Labs
  "labs": { title: "Labs", tab: "All labs", load: () => import("../labs/page.js") },
  "labs/colouring": { title: "Three-colouring in zero knowledge", tab: "Colouring", load: () => import("../labs/colouring/page.js") },
  "labs/isomorphism": { title: "Graph non-isomorphism", tab: "Non-isomorphism", load: () => import("../labs/isomorphism/page.js") },
  "labs/sumcheck": { title: "Sum-check", tab: "Sum-check", load: () => import("../labs/sumcheck/page.js") },
  "labs/pac": { title: "PAC verification", tab: "PAC", load: () => import("../labs/pac/page.js") },
  "labs/translation": { title: "Unsupervised translation", tab: "Translation", load: () => import("../labs/translation/page.js") },
  "labs/pcp": { title: "Rectangular PCPs", tab: "PCP", load: () => import("../labs/pcp/page.js") },

};
