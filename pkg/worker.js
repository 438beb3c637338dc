// One wasm module, and a host for each of its jobs. Jobs take turns at their pauses.

import { openFile } from "./files.js";
import { createStored, deleteStored } from "./store.js";

/** @import { Fault } from "./error.js" */
/** @import { OpenFile } from "./files.js" */
/** @import { FileSource } from "./request.js" */

/**
 * @typedef {{ type: "run", id: number, module: string, glue: string, job: string, json: string,
 *   files: Map<string, FileSource> }
 *   | { type: "file", ticket: number, bytes?: Uint8Array, failure?: string }
 *   | { type: "cancel", id: number }} ToWorker
 * @typedef {{ type: "progress" | "report", id: number, value: any }
 *   | { type: "need", name: string, ticket: number }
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

/** Who waits for each file, by ticket. @type {Map<number, (answer: Extract<ToWorker, { type: "file" }>) => void>} */
const awaited = new Map();
let ticketCount = 0;

/**
 * Asks the bridge for a module or for weights.
 * @param {string} name
 * @returns {Promise<Uint8Array>}
 */
function need(name) {
  const ticket = ticketCount++;
  return new Promise((resolve, reject) => {
    awaited.set(ticket, ({ bytes, failure }) => {
      awaited.delete(ticket);
      return bytes ? resolve(bytes) : reject(new Error(failure));
    });
    post({ type: "need", name, ticket });
  });
}

/** @param {ToWorker} message */
function receive(message) {
  if (message.type === "cancel") return cancellers.get(message.id)?.();
  if (message.type === "file") return awaited.get(message.ticket)?.(message);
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
async function run({ id, module, glue, job, json, files }) {
  let isCancelled = false;
  /** @type {Promise<never>} */
  const cancelled = new Promise((_, reject) =>
    cancellers.set(id, () => {
      isCancelled = true;
      reject({ fault: "cancelled", message: "cancelled" });
    }),
  );
  engine ??= Promise.all([need(`${module}.wasm`), import(/* @vite-ignore */ glue)])
    .then(([bytes, exports]) => exports.default({ module_or_path: bytes }).then(() => exports))
    .catch(({ message }) => Promise.reject({ fault: "asset", message, isFatal: true }));
  const loaded = await Promise.race([engine, cancelled]);

  /** @type {Record<string, OpenFile>} */
  const opened = {};
  for (const [handle, source] of files) opened[handle] = await openFile(source);
  const host = {
    usesGpu: module === "gpu",
    /** @param {string} name */
    asset: (name) => Promise.race([need(name), cancelled]),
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
