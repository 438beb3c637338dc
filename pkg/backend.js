// Choosing between the CPU and WebGPU. Nothing here downloads anything.

import { SpyhopError } from "./error.js";
import { GPU_JOBS, isHeavy } from "./modules.js";

/** @typedef {"auto" | "cpu" | "gpu"} BackendChoice */
/** @typedef {{ kind: "hardware" | "software" | "none", description: string }} GpuStatus */

/** @type {Promise<GpuStatus> | undefined} */
let status;

/**
 * What WebGPU offers here.
 * @returns {Promise<GpuStatus>}
 */
export function gpuStatus() {
  return (status ??= probe());
}

/** @returns {Promise<GpuStatus>} */
async function probe() {
  if (globalThis.isSecureContext === false) {
    return { kind: "none", description: "the browser withholds WebGPU from pages on plain HTTP" };
  }
  const request = globalThis.navigator?.gpu?.requestAdapter({
    powerPreference: "high-performance",
  });
  const adapter = await request?.catch(() => null);
  if (!adapter) return { kind: "none", description: "there is no WebGPU adapter here" };
  const { vendor, architecture, isFallbackAdapter } = adapter.info;
  const description = `${vendor} ${architecture}`.trim() || "a WebGPU adapter";
  const isSoftware = isFallbackAdapter || /swiftshader|llvmpipe|software|warp/i.test(description);
  return { kind: isSoftware ? "software" : "hardware", description };
}

/**
 * The backend for one job: the caller's choice, or the faster one and never a software adapter.
 * @param {string} job
 * @param {BackendChoice} choice
 * @returns {Promise<"cpu" | "gpu">}
 */
export async function chooseBackend(job, choice) {
  if (!["auto", "cpu", "gpu"].includes(choice)) {
    throw new SpyhopError("input", `the backend must be auto, cpu or gpu, not ${choice}`);
  }
  const canUseGpu = GPU_JOBS.some((name) => job === name || job.startsWith(`${name}.`));
  if (!canUseGpu || choice === "cpu" || (choice === "auto" && !isHeavy(job))) return "cpu";
  const { kind, description } = await gpuStatus();
  if (choice === "auto") return kind === "hardware" ? "gpu" : "cpu";
  if (kind === "none") throw new SpyhopError("device", description);
  return "gpu";
}
