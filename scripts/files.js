// What the build scripts share.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";

/** @param {string} path A path from the root of the checkout. */
export function fromRoot(path) {
  return fileURLToPath(new URL(`../${path}`, import.meta.url));
}

/** @param {string | Uint8Array} contents */
export function sha256(contents) {
  return createHash("sha256").update(contents).digest("hex");
}

/** @param {string} path */
export function describeFile(path) {
  const contents = readFileSync(path);
  return { bytes: contents.length, sha256: sha256(contents) };
}

/**
 * Every file under a folder, as sorted paths from it.
 * @param {string} folder
 */
export function listFiles(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  return files.map((entry) => relative(folder, `${entry.parentPath}/${entry.name}`)).sort();
}
