// A request as JSON, with its files taken out and replaced by handles.

import { SpyhopError } from "./error.js";

/** @typedef {Blob | { path: string }} FileSource */

/** A Blob cannot change, so it keeps its handle, and a model loaded from it stays loaded. */
const handles = new WeakMap();
let handleCount = 0;

/**
 * @param {unknown} request
 * @returns {{ json: string, files: Map<string, FileSource> }}
 */
export function encodeRequest(request) {
  /** @type {Map<string, FileSource>} */
  const files = new Map();
  const json = JSON.stringify(request, (key, value) => {
    if (typeof value === "bigint") return String(value);
    if (typeof value === "number" && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) {
      const cause = Number.isFinite(value)
        ? "beyond 2^53: pass a BigInt or a string"
        : "not a finite number";
      throw new SpyhopError("input", `${key} is ${cause}`);
    }
    if (value instanceof Blob) {
      if (!handles.has(value)) handles.set(value, String(handleCount++));
      files.set(handles.get(value), value);
      return { name: /** @type {File} */ (value).name ?? "data", handle: handles.get(value) };
    }
    if (typeof value?.path === "string" && Object.keys(value).length === 1) {
      const handle = pathHandle(value.path);
      files.set(handle, value);
      return { name: value.path.split(/[\\/]/).pop(), handle };
    }
    return ArrayBuffer.isView(value) ? Array.from(/** @type {Float32Array} */ (value)) : value;
  });
  return { json, files };
}

/**
 * A handle that changes whenever the file does.
 * @param {string} path
 */
function pathHandle(path) {
  const fs = globalThis.process?.getBuiltinModule?.("node:fs");
  if (!fs) throw new SpyhopError("input", "a browser cannot open a path: pass a File");
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new SpyhopError("input", `${path} is not a file`);
  return `${stats.ino} ${stats.size} ${stats.ctimeMs} ${path}`;
}
