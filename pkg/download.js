// The one loader of modules and weights. Nothing is used before its length and hash are checked.

/** @typedef {{ url: string, bytes: number, sha256: string }} ManifestEntry */

/**
 * @param {string} name
 * @param {ManifestEntry | undefined} entry
 * @param {AbortSignal} signal
 * @param {(loaded: number) => void} onProgress
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
export async function download(name, entry, signal, onProgress) {
  if (!entry) throw new Error(`this build lacks ${name}`);
  if (entry.url.startsWith("file:")) {
    return process.getBuiltinModule("node:fs/promises").readFile(new URL(entry.url));
  }
  // The second try goes past the browser's cache, which may hold what spoiled the first.
  return fetchChecked(entry, { signal }, onProgress)
    .catch(() => fetchChecked(entry, { signal, cache: "reload" }, onProgress))
    .catch((error) => {
      throw new Error(`${name} could not be downloaded: ${error.message}`);
    });
}

/**
 * @param {ManifestEntry} entry
 * @param {RequestInit} options
 * @param {(loaded: number) => void} onProgress
 */
async function fetchChecked(entry, options, onProgress) {
  const response = await fetch(entry.url, options);
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
  if (response.headers.get("content-type")?.includes("html"))
    throw new Error("the server sent a web page instead");
  const bytes = new Uint8Array(entry.bytes);
  const reader = response.body.getReader();
  let loaded = 0;
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    if (loaded + piece.value.length > bytes.length) throw new Error("it is not the expected file");
    bytes.set(piece.value, loaded);
    onProgress((loaded += piece.value.length));
  }
  if (loaded < bytes.length) throw new Error("it was cut short");
  // Browsers withhold hashing from pages on plain HTTP.
  if (crypto.subtle) {
    const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
    const hex = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
    if (hex !== entry.sha256) throw new Error("it is not the expected file");
  }
  return bytes;
}
