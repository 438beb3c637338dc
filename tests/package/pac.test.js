// PAC verification's exact values in WebAssembly, and a seeded sale against the native build.

import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "../../pkg/index.js";
import { native, near } from "../support/reference.js";

test("the sample sizes follow their formulas", async () => {
  const d = [1, 4, 16, 64, 256, 1024, 4096, 32_768];
  const { rows } = await run("labs.pac-costs", { d, learner: false });
  const calibrated = [19_243, 23_486, 31_971, 48_942, 82_883, 150_765, 286_530, 783_000];
  const proved = [67_874, 75_638, 95_988, 142_303, 238_026, 428_865, 806_307, 2_168_000];
  rows.forEach((row, index) => {
    near(row.calibrated, calibrated[index], 1);
    near(row.proved, proved[index], 1);
  });
});

test("each cheater's excess, benchmark and misfit, and its rate with few samples", async () => {
  for (const [seller, excess, benchmark, misfit, rate] of [
    ["lazy", 0.11, 0.5, 4.84, 0.05],
    ["braggart", 0.11, 0.25, 0, 0],
    ["skimmer", 0.1001, 0.34, 3.24, 0.07],
    ["grinder", 0.1001, 0.091, 2.103, 0.21],
    ["petty", 0.03, 0.28, 0.36, 0.57],
  ]) {
    const request = { d: 64, seller, samples: 4894, attempts: 2000, seed: 1 };
    const { appraisal, accepted, guarantee } = await run("labs.pac", request);
    assert.deepEqual([appraisal.excess, guarantee], [excess, "none"]);
    near(appraisal.benchmark, benchmark, 0.001);
    near(appraisal.expected.misfit * 100, misfit, 0.001);
    near(accepted.rate, rate, 0.08);
  }
});

test("the statistic is the one that the samples and the table define", async () => {
  const { picture, looks, terms } = await run("labs.pac", { d: 1, samples: 10, seed: 1 });
  const [{ seen, readings }, k] = [looks.at(-1), terms.bins];
  const cells = seen.flatMap((counts, bin) =>
    counts.map((n, label) => [n, (label ? picture.claimed[bin] : 1 - picture.claimed[bin]) / k]),
  );
  const sum = cells.reduce((sum, [n, q]) => sum + (n * (n - 1)) / 90 - (2 * n * q) / 10 + q * q, 0);
  near(readings.misfit, 2 * k * sum, 1e-12);
});

test("a seed gives the same sale as on the command line", async () => {
  for (const d of [4, 64]) {
    const ours = await run("labs.pac", { d, attempts: 3, seed: 5 });
    const theirs = native(`pac -d ${d} --attempts 3 --seed 5`);
    assert.deepEqual([ours.picture, ours.looks], [theirs.picture, theirs.looks]);
  }
});

test("a malformed offer is a rejection, and a limit is an error", async () => {
  const { verdict } = await run("labs.pac", { model: [[0.5, 0.2]] });
  assert.equal(verdict.check, "format");
  await assert.rejects(run("labs.pac", { d: 50_000 }), /2000000/);
});
