// Running any job by name.

import { chooseBackend } from "./backend.js";
import { bridgeTo } from "./bridge.js";
import { SpyhopError } from "./error.js";
import { cpuModuleOf, routeOf, weightsFor } from "./modules.js";
import { encodeRequest } from "./request.js";

/** @import { BackendChoice } from "./backend.js" */
/** @import { Jobs } from "./dist/types/jobs.js" */

/**
 * @template {keyof Jobs} Job
 * @typedef {object} Options
 * @property {BackendChoice} [backend] Where networks run. The default, `auto`, takes the faster.
 * @property {AbortSignal} [signal] Cancels the job, which then fails with the fault `cancelled`.
 * @property {(progress: Jobs[Job]["progress"]) => void} [onProgress]
 * @property {(download: { name: string, loaded: number, total: number }) => void} [onDownload]
 * @property {(backend: "cpu" | "gpu") => void} [onBackend] Told which backend is in use.
 */

/**
 * Runs a job in a worker. Fails with a `SpyhopError`.
 * @template {keyof Jobs} Job
 * @param {Job} job
 * @param {Partial<Jobs[Job]["request"]>} request
 * @param {Options<Job>} [options]
 * @returns {Promise<Jobs[Job]["report"]>}
 */
export async function run(job, request, options = {}) {
  const { backend: choice = "auto", onBackend, ...listeners } = options;
  const route = routeOf(job, request ?? {});
  const cpuModule = cpuModuleOf(route.split(".")[0]);
  if (!cpuModule) throw new SpyhopError("input", `no job is named "${job}"`);
  const message = { job, ...encodeRequest(request ?? null) };
  /** @param {string} module */
  const runIn = (module) => {
    const bridge = bridgeTo(module);
    bridge.fetchAhead(weightsFor(job, request ?? {}));
    return bridge.run(message, listeners);
  };

  if ((await chooseBackend(route, choice)) === "gpu") {
    onBackend?.("gpu");
    try {
      return await runIn("gpu");
    } catch (error) {
      // A GPU that we chose, and that is lost or wrong, is ours to replace.
      if (choice === "gpu" || !(error instanceof SpyhopError && error.fault === "device"))
        throw error;
    }
  }
  onBackend?.("cpu");
  return runIn(cpuModule);
}

/**
 * Views a report's bytes as the 32-bit floats that they hold.
 * @param {Uint8Array} bytes
 */
export function floats(bytes) {
  return new Float32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
}
