import assert from "node:assert/strict";
import { test } from "node:test";
import { prove, release, run, verify } from "../../pkg/index.js";

test("the package proves in Node", async () => {
  const proof = await prove(212, 159);
  assert.deepEqual([proof.verdict, proof.gcd, proof.backend], ["accept", 53, "cpu"]);
  assert.equal(proof.u * 212 + proof.v * 159, 53);
});

test("the verifier takes integers of any size, and no number that has been rounded", async () => {
  const huge = 10n ** 400n;
  assert.equal((await verify(2n * huge, 3n * huge, huge, -1, "1")).verdict, "accept");
  assert.equal((await verify(3, 3, 1, -6148914691236517205n, 0)).verdict, "bad_identity");
  await assert.rejects(verify(2 ** 60, 2, 2, 0, 1), {
    fault: "input",
    message: /a is beyond 2\^53/,
  });
});

test("bad requests are refused by name", async () => {
  await assert.rejects(prove(1.5, 2), { fault: "input", message: /^a: .*whole number/ });
  await assert.rejects(prove(4, 6, { temprature: 1 }), { fault: "input", message: /temprature/ });
  await assert.rejects(prove(4, 6, { backend: "gpu" }), {
    fault: "device",
    message: /no WebGPU adapter/,
  });
  await assert.rejects(run("prove.nothing", {}), { fault: "input", message: /no job is named/ });
});

test("overlapping jobs each get their own answer, and a cancel stops only its own", async () => {
  const controller = new AbortController();
  const endless = run("prove.score", { count: 1e8 }, { signal: controller.signal });
  const proofs = await Promise.all([6, 10, 14, 22].map((a) => prove(a * 3, a * 2)));
  assert.deepEqual(
    proofs.map((proof) => proof.gcd),
    [6, 10, 14, 22],
  );
  controller.abort();
  await assert.rejects(endless, { fault: "cancelled" });
  assert.equal((await prove(9, 6)).gcd, 3);
});

test("a table streams through, and the workers start again after a release", async () => {
  release();
  let text = "";
  const file = new Blob(["a;b;gcd;u;v\n", "212;159;53;1;-1\n".repeat(5000)]);
  const report = await run(
    "prove.batch",
    { file },
    { onProgress: (piece) => (text += piece.text) },
  );
  assert.deepEqual([report.verdicts, text.trim().split("\n").length], [{ accept: 5000 }, 5001]);
});
