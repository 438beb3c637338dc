// Comparing the package's labs with reference values and with the native build.

import assert from "node:assert/strict";
import { spyhopJson } from "./evaluation.js";

export function near(found, expected, tolerance) {
  assert.ok(Math.abs(found - expected) <= tolerance, `${found} is not ${expected} ± ${tolerance}`);
}

/** The report of `spyhop lab COMMAND`. */
export function native(command) {
  return spyhopJson(`lab ${command}`);
}
