// The benchmark's work for the shipped models. The page here and tests/bench both run these.

/**
 * Park and Miller's generator of numbers between 0 and 1.
 * @param {number} state A seed above 0.
 */
export function uniforms(state) {
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

/**
 * The same pairs in every run, from the paper's distribution.
 * @param {number} count
 */
export function pairs(count) {
  const random = uniforms(20270102);
  const draw = () => Math.round(10 ** (4 * random()));
  return Array.from({ length: count }, () => [draw(), draw()]);
}

/**
 * @typedef {object} Workload
 * @property {string} title
 * @property {"prove.prove" | "prove.batch" | "codas.passes"} job
 * @property {Record<string, any>} request
 * @property {number} rounds
 * @property {"cpu" | "gpu"} backend
 */

/** @type {Record<string, Workload>} */
export const WORKLOADS = {
  "prove-one": {
    title: "One proof",
    job: "prove.prove",
    request: { a: 7854, b: 4746 },
    rounds: 31,
    backend: "cpu",
  },
  "prove-batch": {
    title: "1,000 proofs",
    job: "prove.batch",
    request: { file: new Blob(pairs(1000).map((pair) => `${pair}\n`)) },
    rounds: 3,
    backend: "cpu",
  },
  "mini-coda": {
    title: "WhAM-mini's 48 passes for a coda",
    job: "codas.passes",
    request: { rhythm: 12, sound: 36 },
    rounds: 31,
    backend: "cpu",
  },
  "webgpu-pass": {
    title: "One pass of WhAM-mini on WebGPU",
    job: "codas.passes",
    request: { sound: 1 },
    rounds: 15,
    backend: "gpu",
  },
};

/**
 * The milliseconds that `work` takes.
 * @param {() => Promise<unknown>} work
 */
export async function time(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** @param {number[]} values */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
