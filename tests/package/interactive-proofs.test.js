// The interactive proofs' exact values in WebAssembly, and seeded runs against the native build.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { run } from "../../pkg/index.js";
import { fromRoot } from "../../scripts/files.js";

const CLAUSES = "(x1 | x2 | !x3) (!x1 | x2 | x3) (!x2 | !x3) (x1 | x3)";
const NEXT = { do: "next" };

const near = (found, expected, within = 5e-6) =>
  assert.ok(Math.abs(found - expected) < within, `${found} is not ${expected}`);

test("the table of graphs, exactly and over 2,000 games", async () => {
  for (const [graph, edges, leastBad, chances, rounds] of [
    ["petersen", 15, 0, [1, 1], 402],
    ["k4", 6, 1, [0.16151, 0.02608], 153],
    ["k5", 10, 2, [0.10737, 0.01153], 264],
    ["grotzsch", 20, 1, [0.59874, 0.35849], 541],
  ]) {
    const { table, batch } = await run("labs.colouring", {
      setup: { graph },
      games: 2000,
      seed: 1,
    });
    const { facts } = table;
    assert.deepEqual(
      [table.graph.edges.length, facts.leastBad, facts.roundsFor40Bits, facts.colourings],
      [edges, leastBad, rounds, leastBad ? 0 : 120],
    );
    near(batch.curve[10].predicted, chances[0]);
    near(batch.curve[20].predicted, chances[1]);
    assert.ok(batch.agrees, graph);
    if (graph === "petersen") near(facts.roundsToLeak, 13.923, 5e-4);
  }
});

test("the two reference commitments", async () => {
  const setup = { graph: "petersen", rules: { renaming: false, nonces: false } };
  const report = await run("labs.colouring", {
    setup,
    moves: [NEXT, NEXT, NEXT],
    transcript: true,
  });
  assert.equal(
    report.table.laid.hashes[0],
    "a5eec9162a4b0c8965a94a6e961b21166015ac19512dcffd96abc1bb1ec751a1",
  );

  // A second round, in which vertex 7 holds the other reference and vertex 2 an envelope made here.
  const nonce = Buffer.from(Array.from({ length: 32 }, (_, byte) => byte)).toString("hex");
  const ours = createHash("sha256").update("zk3col-v1").update(`000000010000000200${nonce}`, "hex");
  const commitments = Array(10).fill(ours.digest("hex"));
  commitments[7] = "f28c286076337b2caf580628093d5844141b54b3796b64ef29adb41794926194";
  const transcript = JSON.parse(report.transcript);
  transcript.messages.push(
    { kind: "commit", commitments },
    { kind: "challenge", edge: [2, 7] },
    { kind: "open", openings: [0, 2].map((colour) => ({ colour, nonce })) },
  );
  const judged = await run("labs.transcript", { text: JSON.stringify(transcript) });
  assert.deepEqual(judged, { lab: "colouring", rounds: 2, outcome: { verdict: "accept" } });
});

test("the numbers of labelled copies", async () => {
  for (const [first, second] of [
    ["hexagon", "triangles"],
    ["prism", "k33"],
  ]) {
    const { table, batch } = await run("labs.isomorphism", {
      setup: { first, second },
      games: 100,
    });
    assert.deepEqual([table.copies, batch.wins.measured.rate], [[60, 10], 1]);
  }
});

/** The honest game's polynomials, and the claims after each challenge. */
async function sumcheck(prefix, challenges) {
  const moves = challenges.flatMap((value) => [NEXT, { do: "challenge", value }]);
  const { table } = await run("labs.sumcheck", {
    setup: { formula: `${prefix} ${CLAUSES}` },
    moves,
  });
  assert.equal(table.outcome.verdict, "accept");
  const claims = [...table.exchanges.map(({ claim }) => claim), table.lastCheck[0]].map(Number);
  return {
    ...table,
    claims,
    polynomials: table.exchanges.map(({ polynomial }) => polynomial.map(Number)),
  };
}

test("the reference count", async () => {
  const { claims, polynomials, bound } = await sumcheck("", [5, 11, 23]);
  assert.deepEqual(claims, [2, 87, 63, 34]);
  assert.deepEqual(polynomials, [
    [0, 3, 96, 0],
    [82, 16, 4, 0],
    [61, 24, 45, 45, 21],
  ]);
  near(bound, 0.09962);
});

test("the reference quantified formulas", async () => {
  const challenges = [2, 3, 5, 7, 11, 13, 17, 19, 23];
  const { claims, polynomials } = await sumcheck("∃x1 ∀x2 ∃x3", challenges);
  assert.deepEqual(claims, [1, 2, 9, 3, 7, 62, 9, 57, 68, 66]);
  assert.deepEqual(polynomials.at(-1), [78, 84, 90, 67, 94]);
  for (const prefix of ["∀x1 ∃x2 ∃x3", "∀x1 ∀x2 ∃x3"]) {
    const { claims, rounds, bound } = await sumcheck(prefix, challenges);
    assert.deepEqual(
      [claims[0], rounds.map(({ degree }) => degree)],
      [0, [1, 2, 1, 2, 2, 1, 3, 3, 4]],
    );
    near(bound, 0.18007);
  }
});

test("one seed gives one run, here and natively", async () => {
  for (const [name, setup, flags] of [
    [
      "colouring",
      { simulator: "guess", picker: "hashing" },
      "--simulator guess --verifier hashing",
    ],
    ["colouring", { graph: "grotzsch" }, "--graph grotzsch"],
    ["bid", { bid: 8, price: 8, rounds: 30 }, "--bid 8 --price 8 --rounds 30"],
    [
      "isomorphism",
      { strategy: "guess", pairs: 2, rounds: 2 },
      "--strategy guess --pairs 2 --rounds 2",
    ],
    ["sumcheck", { lie: true, prime: 2n ** 61n - 1n }, "--lie --prime 2305843009213693951"],
  ]) {
    const here = await run(`labs.${name}`, { setup, seed: 7, games: 200 });
    const line = `lab ${name} ${flags} --seed 7 --games 200 --json`;
    const native = JSON.parse(execFileSync(fromRoot("target/release/spyhop"), line.split(" ")));
    assert.deepEqual([here.table, here.batch.caught], [native.table, native.batch.caught], line);
  }
});

test("a refusal names its limit, and a bad message its check", async () => {
  await assert.rejects(
    run("labs.sumcheck", { setup: { formula: "(x17)" } }),
    /from 1 to 16, not 17/,
  );
  await assert.rejects(run("labs.colouring", { setup: { grpah: "k4" } }), /grpah/);
  const { table } = await run("labs.sumcheck", {
    moves: [{ do: "polynomial", coefficients: [97] }],
  });
  assert.equal(table.outcome.check, "range");
});
