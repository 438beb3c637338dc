// The rectangular PCP lab's exact values in WebAssembly.

import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "../../pkg/index.js";

const examine = (request) => run("labs.pcp", request);

/** Rectangular, smooth, ROP and RNL. */
const holds = ({ properties }) => properties.map((property) => property.holds);

test("the linearity test", async () => {
  for (const [example, accepted, distance] of [
    ["honest", 4096, 0],
    ["nudged", 3910, 1],
    ["origin", 3906, 1],
    ["majority", 2416, 22],
    ["inner-product", 2080, 28],
    ["complement", 0, 32],
  ]) {
    const report = await examine({ verifier: "linearity", example });
    assert.deepEqual([report.grade.accepted, report.damage.cells.length], [accepted, distance]);
    assert.deepEqual([holds(report), report.tau], [[true, true, true, false], 0]);
  }
});

test("the low-degree test", async () => {
  for (const [example, accepted] of Object.entries({ honest: 2401, nudged: 2209, "too-high": 637 }))
    assert.equal((await examine({ verifier: "low-degree", example })).grade.accepted, accepted);
});

test("the chapter's pattern of queries", async () => {
  const report = await examine({ verifier: "chapter" });
  assert.deepEqual(report.heat, Array(16_384).fill(16));
  assert.deepEqual(
    [holds(report), report.tau, report.configurations],
    [[true, true, null, true], 5 / 7, 262_144],
  );
});

test("the wheel, before and after smoothing", async () => {
  const wheel = await examine({ example: "hubs" });
  assert.deepEqual(holds(wheel), [true, false, true, true]);
  assert.deepEqual(
    [wheel.heat[0], wheel.heat[1], wheel.grade.accepted, wheel.damage.share],
    [8, 3, 128, 1 / 9],
  );
  assert.equal((await examine({ claim: "different" })).best, 12 * 16);
  for (let window = 1; window <= 8; window++) {
    const smoothed = await examine({ claim: "different", window });
    assert.deepEqual(holds(smoothed).slice(0, 3), [true, true, true]);
    assert.deepEqual(
      [smoothed.heat.length, smoothed.grade.accepted],
      [512, (window === 1 ? 16 : 12) * 16],
    );
  }
});

test("low-rank cuts", async () => {
  for (const [vertices, rank, ...expected] of [
    [16, 2, 1152, 1152, 2304],
    [1024, 4, 4_714_666, 4_714_666, 9_437_184],
    [65_536, 8, 19_326_995_608, null, 38_654_705_664],
  ]) {
    const { cut, direct, edges } = await run("labs.cut", { vertices, rank });
    assert.deepEqual([cut, direct, edges], expected);
  }
});

test("rigidity at 8 × 8", async () => {
  for (const [example, expected] of Object.entries({
    identity: [8, 7, 6, 5, 4, 3, 2, 1, 0],
    triangle: [36, 12, 7, 5, 4, 3, 2, 1, 0],
    "inner-product": [28, 21, 12, 0, 0, 0, 0, 0, 0],
    circulant: [24, 21, 17, 12, 6, 3, 2, 1, 0],
  }))
    assert.deepEqual((await run("labs.rigidity", { example })).rigidity, expected);
});

test("the rigidity of every 4 × 4 matrix", async () => {
  // The order of the rows changes nothing, so each sorted matrix stands for all its orders.
  const orders = new Map();
  for (let bits = 0; bits < 1 << 16; bits++) {
    const rows = bits.toString(2).padStart(16, "0").match(/..../g).sort().join("\n");
    orders.set(rows, (orders.get(rows) ?? 0) + 1);
  }
  const counts = Array(7).fill(0);
  for (const [matrix, count] of orders)
    counts[(await run("labs.rigidity", { matrix })).rigidity[1]] += count;
  assert.deepEqual(counts, [226, 2392, 10_248, 22_232, 23_190, 7008, 240]);
});
