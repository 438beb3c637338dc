// Spyhop's folder in the browser's private file system, where converted models are kept.

async function folder() {
  const root = await globalThis.navigator?.storage?.getDirectory?.();
  if (!root) throw new Error("there is no private file system here");
  // Other sites may share this origin, under other paths.
  return root.getDirectoryHandle("spyhop", { create: true });
}

/**
 * The stored files, newest first. There are none where the browser forbids storage.
 * @returns {Promise<File[]>}
 */
export async function storedFiles() {
  const files = [];
  const opened = /** @type {any} */ (await folder().catch(() => null));
  for await (const entry of opened?.values() ?? []) {
    if (entry.kind === "file") files.push(await entry.getFile());
  }
  return files.sort((a, b) => b.lastModified - a.lastModified);
}

/** @param {string} name */
export async function deleteStored(name) {
  await (await folder()).removeEntry(name);
}

/**
 * An empty file that is written without waiting, as Rust's `Write` needs. Only a worker can have one.
 * @param {string} name
 */
export async function createStored(name) {
  const entry = /** @type {any} */ (await (await folder()).getFileHandle(name, { create: true }));
  const file = await entry.createSyncAccessHandle();
  file.truncate(0);
  return {
    /** @param {Uint8Array} bytes */
    append(bytes) {
      try {
        // Some browsers throw when the disk is full, and some write less than they were given.
        if (file.write(bytes) === bytes.length) return;
      } catch (error) {
        if (/** @type {Error} */ (error).name !== "QuotaExceededError") throw error;
      }
      throw new Error("the browser has no more room for this site");
    },
    close: () => file.close(),
  };
}
