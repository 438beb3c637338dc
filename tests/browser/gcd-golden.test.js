// The reference implementation's vectors, through the WebAssembly module in a browser.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fromRoot } from "../../scripts/files.js";
import { useSite } from "../support/browser.js";

const site = useSite();
const fixture = (name) => readFileSync(fromRoot(`tests/fixtures/gcd/${name}`));
let page;

async function open() {
  page = await site.open();
  await page.evaluate(async (base64) => {
    const entry = document.querySelector("script[type=module]").src;
    globalThis.spyhop = await import(new URL("../pkg/run.js", entry).href);
    globalThis.model = new File(
      [Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))],
      "model.pt",
    );
  }, fixture("model.pt").toString("base64"));
}

/** Runs a job. `model: true` stands for the golden checkpoint, and logits come back as numbers. */
async function run(job, request) {
  if (!page) await open();
  return page.evaluate(
    async ([job, request]) => {
      const { spyhop, model } = globalThis;
      const report = await spyhop.run(job, { ...request, model: request.model && model });
      return { ...report, logits: report.logits && [...spyhop.floats(report.logits)] };
    },
    [job, request],
  );
}

test("every format's tokens and targets are the reference's", async () => {
  for (const { format, base, fields, vocab_size, block_size, cases } of JSON.parse(
    fixture("tokens.json"),
  )) {
    for (const { a, b, values, tokens, prompt_len, x, y } of cases) {
      const ours = await run("shelf.transcript", { a, b, encoding: { format, base } });
      assert.deepEqual(
        ours.fields,
        fields.map((name, index) => [name, values[index]]),
      );
      assert.deepEqual(
        [ours.tokens, ours.prompt_length, ours.vocabulary],
        [tokens, prompt_len, vocab_size],
      );
      const places = [...Array(block_size).keys()];
      assert.deepEqual(
        places.map((place) => ours.tokens[place] ?? base),
        x,
      );
      assert.deepEqual(
        places.map((place) => (ours.targets[place + 1] ? ours.tokens[place + 1] : -1)),
        y,
      );
    }
  }
});

test("logits and losses are within 2e-4 of the reference's", async () => {
  const bytes = fixture("logits.safetensors");
  const start = 8 + bytes.readUInt32LE(0);
  const index = JSON.parse(bytes.subarray(8, start));
  const tensor = (name, Type) => {
    const [from, to] = index[name].data_offsets;
    return [...new Type(Uint8Array.from(bytes.subarray(start + from, start + to)).buffer)];
  };
  for (const row of [0, 1, 2]) {
    const x = tensor(`${row}.x`, Int32Array);
    // A field is a sign, digits and a delimiter; those of a and b are 213 and 214.
    const number = (from, to) => x.slice(from + 1, to).reduce((sum, digit) => 210 * sum + digit, 0);
    const [a, b] = [number(0, x.indexOf(213)), number(x.indexOf(213) + 1, x.indexOf(214))];
    const ours = await run("shelf.transcript", {
      a,
      b,
      encoding: { format: "ATL3", base: 210 },
      model: true,
    });
    const logits = tensor(`${row}.logits`, Float32Array);
    assert.deepEqual([ours.tokens.slice(0, -1), ours.logits.length], [x, logits.length]);
    assert.ok(logits.every((logit, place) => Math.abs(logit - ours.logits[place]) < 2e-4));
    assert.ok(Math.abs(ours.loss - tensor(`${row}.loss`, Float32Array)[0]) < 2e-4);
  }
});

test("greedy completions and verdicts are the reference's", async () => {
  for (const { a, b, prompt, completion, values, verdict } of JSON.parse(fixture("greedy.json"))
    .cases) {
    const proof = await run("prove.prove", { a, b, model: true });
    assert.deepEqual(proof.tokens, [...prompt, ...completion]);
    assert.deepEqual(
      proof.lines.map((line) => line.content.value),
      [a, b, ...values],
    );
    assert.equal(proof.verdict, verdict);
  }
});
