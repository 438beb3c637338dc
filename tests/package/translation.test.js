// The translation lab's exact values in WebAssembly, and seeded runs against the native build.

import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "../../pkg/index.js";
import { native, near } from "../support/reference.js";

const pairs = (n) =>
  Array.from({ length: n * n }, (_, index) => [Math.floor(index / n), index % n]);
const lines = async (figure, request) =>
  (await run("labs.translation", { figures: [figure], seeds: 1, ...request })).panels[0].lines;

test("the worked instance has its translators and ties", async () => {
  const edges = pairs(7).filter(([a, b]) => (a * a + 3 * b + a * b) % 7 < 3);
  const target = [`p edge 7 ${edges.length}`, ...edges.map(([a, b]) => `e ${a + 1} ${b + 1}`)].join(
    "\n",
  );
  const sentences = pairs(5).filter(([a, b]) => (2 * a + b * b) % 5 < 3);
  for (const [heard, ...expected] of [
    [15, [0, 1, 2, 4, 5], 3, 8],
    [6, [0, 3, 1, 2, 5], 0, 20],
  ]) {
    const { mle, census } = await run("labs.dictionary", { target, sentences, heard });
    assert.deepEqual([mle.dictionary, mle.misses, census.tied], expected);
  }
});

test("the closed form of the nonsense model", async () => {
  const alpha = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8];
  const expected = async (translators) =>
    (await lines("nonsense", { alpha, translators })).map((line) => line.expected);
  const halved = (curves) => curves.map((curve) => curve.findIndex((error) => error < 0.5));
  const curves = await expected(100_000);
  for (const [line, m, error] of [
    [0, 100, 0.6499],
    [1, 50, 0.4675],
    [2, 30, 0.6029],
    [4, 15, 0.6878],
    [4, 20, 0.0462],
    [7, 7, 0.436],
  ])
    near(curves[line][m], error, 5e-5);
  assert.deepEqual(halved(curves), [105, 50, 31, 22, 16, 13, 10, 7]);
  assert.deepEqual(halved(await expected(1_000_000)), [127, 60, 38, 27, 20, 15, 12, 9]);
});

test("the theorems' bounds are never clipped", async () => {
  const bound = async (figure, request) => (await lines(figure, request))[0].bound;
  near((await bound("tree")).value, 26.38, 0.005);
  near((await bound("agreement", { alpha: [0.66] })).value, 393.5, 0.05);
  const nonsense = (samples) => bound("nonsense", { alpha: [0.5], samples });
  near((await nonsense(100)).value, 2.149, 5e-4);
  assert.deepEqual(
    [(await nonsense(214)).status, (await nonsense(215)).status],
    ["vacuous", "bites"],
  );
  assert.equal((await bound("agreement", { alpha: [1] })).status, "does-not-apply");
});

test("a seed gives the same curves as on the command line", async () => {
  const figures = ["agreement", "richness", "nonsense", "tree"];
  const curves = ({ panels }) => panels.map(({ lines }) => lines.map(({ curve }) => curve));
  assert.deepEqual(
    curves(await run("labs.translation", { figures, seeds: 2, translators: 1000, seed: 3 })),
    curves(native(`translation --figure ${figures} --seeds 2 --translators 1000 --seed 3`)),
  );
});
