// The Prove room's jobs, by their everyday names.

import { run } from "./run.js";

/** @import { Options } from "./run.js" */
/** @import { ProveRequest } from "./dist/types/prove.js" */

/** @typedef {number | bigint | string} WholeNumber Of any size, as a BigInt or a string of digits. */

/** @param {WholeNumber} number */
const plain = (number) => (typeof number === "bigint" ? String(number) : number);

/**
 * Has a model find the greatest common divisor and prove it, in one greedy attempt unless asked
 * otherwise. The result's `gcd` is an answer only if its `verdict` is `accept`.
 * @param {WholeNumber} a
 * @param {WholeNumber} b
 * @param {Omit<ProveRequest, "a" | "b"> & Options<"prove.prove">} [options]
 */
export function prove(a, b, options = {}) {
  const { backend, signal, onProgress, onDownload, onBackend, ...request } = options;
  return run(
    "prove.prove",
    { ...request, a: plain(a), b: plain(b) },
    { backend, signal, onProgress, onDownload, onBackend },
  );
}

/**
 * Checks that `gcd` is the greatest common divisor of a and b, given that u·a + v·b = gcd.
 * @param {WholeNumber} a
 * @param {WholeNumber} b
 * @param {WholeNumber} gcd
 * @param {WholeNumber} u
 * @param {WholeNumber} v
 */
export function verify(a, b, gcd, u, v) {
  return run("prove.verify", {
    a: plain(a),
    b: plain(b),
    gcd: plain(gcd),
    u: plain(u),
    v: plain(v),
  });
}
