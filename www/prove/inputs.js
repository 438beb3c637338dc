// The fields in which a visitor types whole numbers.

import { h } from "../ui/dom.js";

/**
 * A text field, since a number field would round a long number. Rust reads what is typed.
 * @param {string} value
 * @param {{ signed?: boolean }} [options] A phone's numeric keys have no minus.
 */
export function numberInput(value, { signed = false } = {}) {
  return h("input", {
    value,
    inputmode: signed ? null : "numeric",
    autocomplete: "off",
    spellcheck: "false",
  });
}

/** Two numbers up to `most` that share a factor, so that the answer is seldom a dull 1. */
export function surprisingPair(most = 1_000_000) {
  const upTo = (/** @type {number} */ limit) => 1 + Math.floor(Math.random() * limit);
  const size = Math.floor(most ** (0.5 + Math.random() / 2));
  const factor = upTo(Math.sqrt(size));
  return [0, 1].map(() => String(factor * upTo(Math.floor(size / factor))));
}
