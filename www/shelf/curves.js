// Learning curves, from the phases on a model's card.

import { percent } from "../ui/format.js";

/** @import { Phase, Shares } from "../pkg/dist/types/shelf.js" */

export const COMPUTE_AXIS = { label: "Compute, in tokens passed through the network", min: 0 };
export const SHARE_AXIS = {
  label: "Share of inputs",
  min: 0,
  max: 1,
  format: (/** @type {number} */ share) => percent(share, 0),
};

/**
 * For each phase, one measure against the compute spent since training began.
 * @param {Phase[]} phases
 * @param {boolean} sampled
 * @param {keyof Shares} measure
 */
export function curves(phases, sampled, measure) {
  return phases.map(({ curve }, index) => {
    const before = phases.slice(0, index).reduce((sum, { passes }) => sum + passes, 0);
    return curve.map((point) => ({
      x: before + point.passes,
      y: (sampled ? point.sampled : point.greedy)[measure],
    }));
  });
}
