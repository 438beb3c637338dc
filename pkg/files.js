// Reading a request's files piece by piece, without waiting, as Rust's `Read` needs.

/** @import { FileSource } from "./request.js" */
/** @typedef {{ size: number, read(offset: number, into: Uint8Array): void }} OpenFile */

/**
 * @param {FileSource} source
 * @returns {Promise<OpenFile>}
 */
export async function openFile(source) {
  if (!(source instanceof Blob)) return openPath(source.path);
  const Reader = /** @type {any} */ (globalThis).FileReaderSync;
  if (Reader) {
    const reader = new Reader();
    return {
      size: source.size,
      read: (offset, into) =>
        into.set(
          new Uint8Array(reader.readAsArrayBuffer(source.slice(offset, offset + into.length))),
        ),
    };
  }
  // Node reads a Blob only asynchronously, so a large file is better given by its path.
  const bytes = new Uint8Array(await source.arrayBuffer());
  return {
    size: bytes.length,
    read: (offset, into) => into.set(bytes.subarray(offset, offset + into.length)),
  };
}

/**
 * @param {string} path
 * @returns {OpenFile}
 */
function openPath(path) {
  const fs = process.getBuiltinModule("node:fs");
  return {
    size: fs.statSync(path).size,
    // Opened for each read, so that a batch may name more files than a process may hold open.
    read(offset, into) {
      const descriptor = fs.openSync(path, "r");
      try {
        if (fs.readSync(descriptor, into, 0, into.length, offset) < into.length)
          throw new Error("the file has changed");
      } finally {
        fs.closeSync(descriptor);
      }
    },
  };
}
