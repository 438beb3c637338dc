// One wasm module, and a host for each of its jobs. Jobs take turns at their pauses.

import { download } from "./download.js";
import { openFile } from "./files.js";
import { createStored, deleteStored } from "./store.js";

/** @import { ManifestEntry } from "./download.js" */
/** @import { Fault } from "./error.js" */
/** @import { OpenFile } from "./files.js" */
/** @import { FileSource } from "./request.js" */

/**
 * @typedef {{ type: "run", id: number, module: string, job: string, json: string, weights: string[],
 *   files: Map<string, FileSource>, manifest: Record<string, ManifestEntry> }
 *   | { type: "cancel", id: number }} ToWorker
 * @typedef {{ type: "progress" | "download" | "report", id: number, value: any }
 *   | { type: "failure", id: number, fault: Fault, message: string, isFatal: boolean }
 *   | { type: "crash", cause: string }} FromWorker
 * @typedef {{ run(job: string, json: string, host: object): Promise<unknown> }} Engine
 */

const nodePort = globalThis.process?.getBuiltinModule?.("node:worker_threads").parentPort;

/** @param {FromWorker} message */
const post = (message) => (nodePort ?? self).postMessage(message);

/** @type {Map<number, () => void>} */
const cancellers = new Map();

/** @type {Promise<Engine> | undefined} */
let engine;

/** Weights that were fetched ahead of need, or null once the module has asked for them. */
const early = new Map();

/** @param {ToWorker} message */
function receive(message) {
  if (message.type === "cancel") return cancellers.get(message.id)?.();
  const { id } = message;
  run(message)
    .then(
      (value) => post({ type: "report", id, value }),
      ({ fault = "input", message, isFatal = fault === "device" }) =>
        post({ type: "failure", id, fault, message, isFatal }),
    )
    .finally(() => cancellers.delete(id));
}

/** @param {Extract<ToWorker, { type: "run" }>} message */
async function run({ id, module, job, json, weights, files, manifest }) {
  let isCancelled = false;
  /** @type {Promise<never>} */
  const cancelled = new Promise((_, reject) =>
    cancellers.set(id, () => {
      isCancelled = true;
      reject({ fault: "cancelled", message: "cancelled" });
    }),
  );
  /** @param {string} name */
  const fetchFile = (name) =>
    download(name, manifest[name], (loaded) =>
      post({ type: "download", id, value: { name, loaded, total: manifest[name].bytes } }),
    );

  engine ??= Promise.all([
    fetchFile(`${module}.wasm`),
    import(/* @vite-ignore */ manifest[`${module}.js`]?.url),
  ])
    .then(([bytes, glue]) => glue.default({ module_or_path: bytes }).then(() => glue))
    .catch(({ message }) => Promise.reject({ fault: "asset", message, isFatal: true }));
  for (const name of weights.filter((name) => !early.has(name))) {
    early.set(
      name,
      fetchFile(name).catch(() => null),
    );
  }
  const loaded = await Promise.race([engine, cancelled]);

  /** @type {Record<string, OpenFile>} */
  const opened = {};
  for (const [handle, source] of files) opened[handle] = await openFile(source);
  const host = {
    usesGpu: module === "gpu",
    /** @param {string} name */
    async asset(name) {
      const fetched = early.get(name);
      early.set(name, null);
      return (
        (await Promise.race([fetched, cancelled])) ?? Promise.race([fetchFile(name), cancelled])
      );
    },
    /** @param {string} handle */
    size: (handle) => opened[handle].size,
    /** @type {(handle: string, offset: number, into: Uint8Array) => void} */
    read: (handle, offset, into) => opened[handle].read(offset, into),
    create: createStored,
    /** @param {string} name */
    discard: (name) => deleteStored(name).catch(() => {}),
    /** @param {unknown} value */
    progress: (value) => post({ type: "progress", id, value }),
    pause: () => nextTurn().then(() => !isCancelled),
  };
  return loaded
    .run(job, json, host)
    .catch((error) => (isCancelled ? cancelled : Promise.reject(error)));
}

/** Waits for the messages that have arrived. A timer would do, but browsers stretch it to 4 ms. */
function nextTurn() {
  return new Promise((resolve) => {
    if (nodePort) return void setImmediate(resolve);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

if (nodePort) {
  nodePort.on("message", receive);
} else {
  self.onmessage = (event) => receive(event.data);
  // A panic traps inside a promise's callback, and leaves the module's memory unfit for use.
  self.onunhandledrejection = (event) => post({ type: "crash", cause: String(event.reason) });
}
