// The cases that run inside one page. Each gives our side, and every form of the peer's worth trying.

import { loadPeer, paperFormat, rowFormat } from "./peer.js";
import { prove, run } from "./pkg/index.js";

const STYLES = ["fused", "plain"];

/** The same pairs in every run, from the paper's distribution. */
function pairs(count) {
  let state = 20270102;
  const draw = () => Math.round(10 ** ((4 * (state = (state * 48271) % 2147483647)) / 2147483647));
  return Array.from({ length: count }, () => [draw(), draw()]);
}

const promptOf = (proof) => proof.tokens.slice(0, proof.prompt_length);

async function oneProof(name, [a, b], model, formatOf) {
  const ours = async () => (await prove(a, b, { model })).tokens;
  const proof = await prove(a, b, { model });
  const peers = {};
  for (const style of STYLES) {
    const complete = await loadPeer(`${name}-${style}.onnx`);
    peers[style] = async () => (await complete([promptOf(proof)], formatOf(proof)))[0];
  }
  return { ours, peers, expected: proof.tokens };
}

async function manyProofs(count) {
  const proofs = [];
  for (const [a, b] of pairs(count)) proofs.push(await prove(a, b));
  proofs.sort((x, y) => x.prompt_length - y.prompt_length || Math.min(x.a, x.b) - Math.min(y.a, y.b));
  const file = new Blob(pairs(count).map((pair) => `${pair}\n`));
  const peers = {};
  for (const style of STYLES) {
    const complete = await loadPeer(`rows-${style}.onnx`);
    for (const size of [32, 128]) {
      peers[`${style}, batches of ${size}`] = async () => {
        const written = [];
        for (const [length, alike] of Map.groupBy(proofs, (proof) => proof.prompt_length)) {
          for (let start = 0; start < alike.length; start += size) {
            written.push(...(await complete(alike.slice(start, start + size).map(promptOf), rowFormat(length))));
          }
        }
        return written;
      };
    }
  }
  return { ours: () => run("prove.batch", { file }), peers, expected: proofs.map((proof) => proof.tokens) };
}

const CASES = {
  "prove-one": { rounds: 31, prepare: () => oneProof("rows", [7854, 4746], undefined, (proof) => rowFormat(proof.prompt_length)) },
  "prove-batch": { rounds: 3, prepare: () => manyProofs(1000) },
  "prove-paper": {
    rounds: 9,
    prepare: async () => oneProof("paper", [7854, 4746], await (await fetch("paper.safetensors")).blob(), (proof) => paperFormat(proof.tokens.length)),
  },
};

async function time(work) {
  const start = performance.now();
  const result = await work();
  return { result, ms: performance.now() - start };
}

/** Checks that each form of the peer writes our tokens, then times the fastest and ours in turn. */
export async function measure(name) {
  const { ours, peers, expected } = await CASES[name].prepare();
  const trials = [];
  for (const [form, peer] of Object.entries(peers)) {
    for (let trial = 0; trial < Math.ceil(CASES[name].rounds / 3); trial++) {
      const { result, ms } = await time(peer);
      if (JSON.stringify(result) !== JSON.stringify(expected)) throw new Error(`${name}: the peer (${form}) wrote other tokens`);
      trials.push({ form, ms });
    }
  }
  const { form } = trials.sort((a, b) => a.ms - b.ms)[0];
  const times = { form, ours: [], peer: [] };
  for (let round = 0; round < CASES[name].rounds; round++) {
    times.ours.push((await time(ours)).ms);
    times.peer.push((await time(peers[form])).ms);
  }
  return times;
}
