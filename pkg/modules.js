/**
 * The one table of wasm modules: the Cargo features that each is built with, and the areas whose
 * jobs it runs on the CPU. A job's area is the part of its name before the dot. Each module is
 * fetched at first need.
 * @type {Record<string, { features: string[], areas: string[] }>}
 */
export const MODULES = {
  prove: { features: ["prove"], areas: ["prove", "shelf"] },
  codas: { features: ["codas"], areas: ["codas", "wham"] },
  labs: { features: ["labs"], areas: ["labs"] },
  train: { features: ["prove", "train"], areas: ["train"] },
  gpu: { features: ["prove", "codas", "gpu"], areas: [] },
};

/** The jobs, or whole areas, that run a network and can do so on WebGPU, in the gpu module. */
export const GPU_JOBS = ["prove.prove", "prove.batch", "prove.score", "prove.map"];

/**
 * Whether a real GPU beats the CPU at this job. The embedded models take many small steps, each
 * read back, and one round trip to a GPU outlasts a whole step on the CPU.
 * @param {string} job
 */
export function isHeavy(job) {
  return job.startsWith("wham.");
}

/**
 * The weights that a job is sure to ask for, so that they download beside its module.
 * @param {string} job
 * @param {Record<string, unknown>} request
 * @returns {string[]}
 */
export function weightsFor(job, request) {
  return job === "prove.prove" && !request.model ? ["gcd-default.safetensors"] : [];
}
