// The Codas room's jobs, by their everyday names.

import { run } from "./run.js";

/** @import { Options } from "./run.js" */
/** @import { ClicksRequest, CodaRequest } from "./dist/types/codas.js" */

/**
 * Has a model answer a `file` or a `rhythm` in sperm whale clicks, or with neither make a coda from
 * nothing. Each of the result's `takes` has a `wav`.
 * @param {CodaRequest & Options<"codas.coda">} [options]
 */
export function coda(options = {}) {
  const { backend, signal, onProgress, onDownload, onBackend, ...request } = options;
  return run("codas.coda", request, { backend, signal, onProgress, onDownload, onBackend });
}

/**
 * Finds the clicks of a recording of any length, groups them into codas and names their rhythms.
 * @param {ClicksRequest["file"]} file
 * @param {Omit<ClicksRequest, "file"> & Pick<Options<"codas.clicks">, "signal" | "onProgress">} [options]
 */
export function clicks(file, options = {}) {
  const { signal, onProgress, ...request } = options;
  return run("codas.clicks", { ...request, file }, { signal, onProgress });
}
