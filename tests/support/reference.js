// Comparing the package's labs with reference values and with the native build.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { fromRoot } from "../../scripts/files.js";

export function near(found, expected, tolerance) {
  assert.ok(Math.abs(found - expected) <= tolerance, `${found} is not ${expected} ± ${tolerance}`);
}

/** The report of `spyhop lab COMMAND`. */
export function native(command) {
  return JSON.parse(
    execFileSync(fromRoot("target/release/spyhop"), ["lab", ...command.split(" "), "--json"]),
  );
}
