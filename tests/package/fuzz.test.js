// A spoilt input is read or refused: it never crashes or hangs a worker.
//
// A case is a reader and a number, which seeds its changes. For a long run under a cap of 1 GB:
//   SPYHOP_FUZZ_SECONDS=120 node --wasm-max-mem-pages=16384 tests/package/fuzz.test.js

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { run } from "../../pkg/index.js";
import { fromRoot } from "../../scripts/files.js";
import { generator } from "../fuzz/mutate.js";
import { READERS } from "../fuzz/readers.js";

const CASES = 40;
const PATIENCE_MS = 60_000;
const seconds = Number(process.env.SPYHOP_FUZZ_SECONDS ?? 0);

/** `read` or `refused`, and otherwise what went wrong. */
function outcome([job, request]) {
  return run(job, request, { signal: AbortSignal.timeout(PATIENCE_MS) }).then(
    () => "read",
    (error) => (error.fault === "input" ? "refused" : String(error)),
  );
}

for (const [name, prepare] of Object.entries(READERS)) {
  test(name, async (t) => {
    const [valid, change, jobFor] = await prepare();
    await run(...jobFor(Buffer.from(valid)));
    const [counts, faults, end] = [{ read: 0, refused: 0 }, [], Date.now() + 1000 * seconds];
    for (let seed = 0; (seed < CASES || Date.now() < end) && faults.length < 3; seed++) {
      const input = change(Buffer.from(valid), generator(seed));
      const result = await outcome(jobFor(input));
      if (result in counts) {
        counts[result]++;
        continue;
      }
      mkdirSync(fromRoot("target/fuzz"), { recursive: true });
      writeFileSync(fromRoot(`target/fuzz/${name}.${seed}`), input);
      faults.push(`target/fuzz/${name}.${seed}: ${result}`);
    }
    t.diagnostic(JSON.stringify(counts));
    assert.deepEqual(faults, []);
  });
}
