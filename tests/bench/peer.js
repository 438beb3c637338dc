// ONNX Runtime Web on one thread, with the graphs of provers.py and voices.py.

import * as ort from "../../target/bench/node_modules/onnxruntime-web/dist/ort.wasm.min.mjs";

export const FOLDER = "/target/bench";

function open(runtime, name, provider = "wasm") {
  runtime.env.wasm.numThreads = 1;
  const options = { graphOptimizationLevel: "all", executionProviders: [provider] };
  return runtime.InferenceSession.create(`${FOLDER}/${name}.onnx`, options);
}

/** A function that runs a graph of voices.py on `input`, and reads its output back. */
export async function loadNetwork(name, input, backend = "cpu") {
  const onGpu = () => import(`${FOLDER}/node_modules/onnxruntime-web/dist/ort.webgpu.min.mjs`);
  const runtime = backend === "gpu" ? await onGpu() : ort;
  const session = await open(runtime, name, backend === "gpu" ? "webgpu" : "wasm");
  const { shape } = session.inputMetadata[0];
  return async () =>
    (await session.run({ input: new runtime.Tensor("float32", input, shape) })).output.data;
}

const integers = (values, shape) => new ort.Tensor("int32", Int32Array.from(values), shape);
const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);

/** The row format, as crate/models/src/rows has it. */
export function rowFormat(promptLength) {
  const row = promptLength / 2;
  const width = (row - 4) / 3;
  const widest = (place) =>
    place + (7 - width) * [2 + width, 4 + 2 * width, row].filter((start) => place >= start).length;
  const rowOf = (position) => Math.floor(position / row);
  return {
    place: (position) => 25 * widest(position % row) + (widest((position % row) + 1) % 25),
    distance: (query, key) =>
      key > query
        ? 75
        : 25 * (rowOf(query) - rowOf(key)) + widest((query % row) + 1) - 1 - widest(key % row),
    firstKey: (query) => Math.max(0, rowOf(query) - 2) * row,
    isFinished: (tokens) =>
      tokens.length % row === 0 && (tokens.at(-row) % 10 === 9 || tokens.length >= 96 * row),
  };
}

/** The paper's format, for a sequence whose length is known. */
export function paperFormat(length) {
  return {
    place: (position) => position,
    distance: (query, key) => Number(key > query),
    firstKey: () => 0,
    isFinished: (tokens) => tokens.length === length,
  };
}

export async function loadProver(name) {
  const session = await open(ort, name);
  const caches = session.inputMetadata.filter(({ name }) => name.startsWith("past_"));
  const [, heads, , headWidth] = caches[0].shape;

  /** Keeps some sequences of a cache, without their oldest `dropped` keys. */
  function trim({ data, dims: [, , keys] }, kept, dropped) {
    const size = (keys - dropped) * headWidth;
    const values = new Float32Array(kept.length * heads * size);
    kept.forEach((sequence, index) => {
      for (let head = 0; head < heads; head++) {
        const end = (sequence * heads + head + 1) * keys * headWidth;
        values.set(data.subarray(end - size, end), (index * heads + head) * size);
      }
    });
    return new ort.Tensor("float32", values, [kept.length, heads, keys - dropped, headWidth]);
  }

  /** Completes prompts of one length. A finished sequence leaves the batch. */
  return async function complete(prompts, format) {
    const sequences = prompts.map((prompt) => [...prompt]);
    const feeds = {};
    for (const { name } of caches)
      feeds[name] = new ort.Tensor("float32", [], [prompts.length, heads, 0, headWidth]);
    for (let live = sequences, fed = 0; live.length > 0;) {
      const queries = range(fed, live[0].length);
      const keys = range(format.firstKey(fed), live[0].length);
      feeds.tokens = integers(
        live.flatMap((tokens) => tokens.slice(fed)),
        [live.length, queries.length],
      );
      feeds.places = integers(queries.map(format.place), [queries.length]);
      feeds.distances = integers(
        queries.flatMap((query) => keys.map((key) => format.distance(query, key))),
        [queries.length, keys.length],
      );
      const results = await session.run(feeds);
      fed += queries.length;
      live.forEach((tokens, index) => tokens.push(results.next.data[index]));
      const kept = range(0, live.length).filter((index) => !format.isFinished(live[index]));
      const dropped = format.firstKey(fed) - keys[0];
      for (const { name } of caches) {
        const present = results[name.replace("past", "present")];
        feeds[name] =
          dropped > 0 || kept.length < live.length ? trim(present, kept, dropped) : present;
      }
      live = kept.map((index) => live[index]);
    }
    return sequences;
  };
}
