// The cases that run inside one page. Each gives our side, every form of the peer's worth trying,
// and what the peer must write, or the `compared` part of it: exactly, or within `tolerance` as a
// relative RMS error.

import { floats, prove, run } from "../../pkg/index.js";
import { WORKLOADS, pairs, time } from "../../www/speed/workloads.js";
import { FOLDER, loadNetwork, loadProver, paperFormat, rowFormat } from "./peer.js";

const STYLES = ["fused", "plain"];

const promptOf = (proof) => proof.tokens.slice(0, proof.prompt_length);

function ourSide({ job, request, backend, rounds }) {
  return { ours: () => run(job, request, { backend }), rounds, peers: {} };
}

async function oneProof(name, workload, formatOf) {
  const side = ourSide(workload);
  const proof = await side.ours();
  for (const style of STYLES) {
    const complete = await loadProver(`${name}-${style}`);
    side.peers[style] = async () => (await complete([promptOf(proof)], formatOf(proof)))[0];
  }
  return { ...side, expected: proof.tokens };
}

async function manyProofs() {
  const [side, proofs] = [ourSide(WORKLOADS["prove-batch"]), []];
  for (const [a, b] of pairs(1000)) proofs.push(await prove(a, b));
  proofs.sort(
    (x, y) => x.prompt_length - y.prompt_length || Math.min(x.a, x.b) - Math.min(y.a, y.b),
  );
  for (const style of STYLES) {
    const complete = await loadProver(`rows-${style}`);
    for (const size of [32, 128]) {
      side.peers[`${style}, batches of ${size}`] = async () => {
        const written = [];
        for (const [length, alike] of Map.groupBy(proofs, (proof) => proof.prompt_length)) {
          for (let start = 0; start < alike.length; start += size) {
            written.push(
              ...(await complete(
                alike.slice(start, start + size).map(promptOf),
                rowFormat(length),
              )),
            );
          }
        }
        return written.flat();
      };
    }
  }
  return { ...side, expected: proofs.flatMap((proof) => proof.tokens) };
}

async function miniPasses(workload) {
  const { job, request, backend } = workload;
  const side = ourSide(workload);
  const networks = ["rhythm", "sound"].filter((name) => request[name]);
  const passes = await run(job, { ...request, reveal: true }, { backend });
  for (const style of STYLES) {
    const steps = [];
    for (const [index, name] of networks.entries()) {
      const pass = await loadNetwork(`${name}-${style}`, floats(passes[index].input), backend);
      steps.push(...Array(request[name]).fill(pass));
    }
    side.peers[style] = async () => {
      let logits;
      for (const step of steps) logits = await step();
      return logits;
    };
  }
  const { output, masked } = passes.at(-1);
  const compared = (logits) =>
    logits.filter((_, at) => masked[Math.floor((at * masked.length) / logits.length)]);
  return { ...side, expected: compared(floats(output)), compared, tolerance: 1e-4 };
}

async function whamPart(only, forms, tolerance) {
  const wham = { files: [...document.querySelector("input").files], precision: "compact" };
  const side = ourSide({
    job: "wham.time",
    request: { wham, only, runs: 1 },
    backend: "cpu",
    rounds: 5,
  });
  const input = new Float32Array(await (await fetch(`${FOLDER}/${only}.bin`)).arrayBuffer());
  for (const form of forms) side.peers[form] = await loadNetwork(form, input);
  return { ...side, expected: floats((await side.ours())[0].output), tolerance };
}

const CASES = {
  "prove-one": () =>
    oneProof("rows", WORKLOADS["prove-one"], (proof) => rowFormat(proof.prompt_length)),
  "prove-batch": manyProofs,
  async "prove-paper"() {
    const { request, ...workload } = WORKLOADS["prove-one"];
    const model = await (await fetch(`${FOLDER}/paper.safetensors`)).blob();
    return oneProof("paper", { ...workload, request: { ...request, model }, rounds: 9 }, (proof) =>
      paperFormat(proof.tokens.length),
    );
  },
  "mini-coda": () => miniPasses(WORKLOADS["mini-coda"]),
  // Each side rounds its activations in its own way.
  "wham-coarse": () => whamPart("coarse", ["coarse-dynamic_int8", "coarse-block_int8"], 0.1),
  "wham-decode": () => whamPart("decode", ["decode"], 1e-3),
  "webgpu-pass": () => miniPasses(WORKLOADS["webgpu-pass"]),
};

function relativeError(found, expected) {
  const norm = (values) => Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));
  return found.length === expected.length
    ? norm(expected.map((value, at) => value - found[at])) / norm(expected)
    : Infinity;
}

/** The dispatches and readbacks of one run on WebGPU, as run.js counts them. */
async function gpuCalls(side, work) {
  const before = await globalThis.gpuCalls(side);
  await work();
  const [dispatches, readbacks] = (await globalThis.gpuCalls(side)).map(
    (count, at) => count - before[at],
  );
  return { [`${side}_dispatches`]: dispatches, [`${side}_readbacks`]: readbacks };
}

/** Checks that each form of the peer agrees with us, then times the fastest and ours in turn. */
export async function measure(name) {
  const { ours, peers, rounds, expected, compared, tolerance = 0 } = await CASES[name]();
  const trials = [];
  for (const [form, peer] of Object.entries(peers)) {
    const error = relativeError(await peer().then(compared), expected);
    if (!(error <= tolerance)) throw new Error(`${name}: the peer (${form}) differs by ${error}`);
    for (let trial = 0; trial < rounds / 3; trial++) {
      trials.push({ form, error, ms: await time(peer) });
      // The trials let the browser optimise the peer's code, so ours gets as many runs.
      await ours();
    }
  }
  const { form, error } = trials.sort((a, b) => a.ms - b.ms)[0];
  const times = { form, error, ours: [], peer: [] };
  for (let round = 0; round < rounds; round++) {
    times.ours.push(await time(ours));
    times.peer.push(await time(peers[form]));
  }
  if (WORKLOADS[name]?.backend !== "gpu") return times;
  return { ...times, ...(await gpuCalls("ours", ours)), ...(await gpuCalls("peer", peers[form])) };
}
