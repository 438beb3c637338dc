/**
 * The one table of wasm modules: the Cargo features that each is built with, and the areas whose
 * jobs it runs on the CPU. A job's area is the part of its name before the dot. Each module is
 * fetched at first need, and the first that has the area and that the browser can load is taken.
 * @type {Record<string, { features: string[], areas: string[] }>}
 */
export const MODULES = {
  prove: { features: ["prove"], areas: ["prove", "shelf"] },
  "codas-relaxed": { features: ["codas", "relaxed"], areas: ["codas", "wham"] },
  codas: { features: ["codas"], areas: ["codas", "wham"] },
  evaluate: { features: ["evaluate"], areas: ["evaluate"] },
  labs: { features: ["labs"], areas: ["labs"] },
  train: { features: ["prove", "train"], areas: ["train"] },
  gpu: { features: ["prove", "codas", "gpu"], areas: [] },
};

/** (module (func (param v128) (result v128) (i8x16.relaxed_swizzle (local.get 0) (local.get 0)))) */
const RELAXED_SAMPLE = new Uint8Array([
  0, 97, 115, 109, 1, 0, 0, 0, 1, 6, 1, 96, 1, 123, 1, 123, 3, 2, 1, 0, 10, 11, 1, 9, 0, 32, 0, 32,
  0, 253, 128, 2, 11,
]);
const HAS_RELAXED_SIMD = WebAssembly.validate(RELAXED_SAMPLE);

/**
 * The module that runs an area's jobs on the CPU here.
 * @param {string} area
 */
export function cpuModuleOf(area) {
  return Object.keys(MODULES).find((name) => {
    const { areas, features } = MODULES[name];
    return areas.includes(area) && (!features.includes("relaxed") || HAS_RELAXED_SIMD);
  });
}

/**
 * The name by which a job's module and backend are chosen. An evaluation of sound goes to the
 * coda models only if its request needs one.
 * @param {string} job
 * @param {Record<string, any>} request
 */
export function routeOf(job, { embedding, embeddings, generated, synthetic, model }) {
  const needsModel =
    job === "evaluate.translate" ||
    (job === "evaluate.codas" && !generated?.length) ||
    (job === "evaluate.study" && !synthetic?.length) ||
    (job.startsWith("evaluate.") && /codec|layer/.test(`${embedding} ${embeddings}`));
  // The published model is several files, and a WhAM-mini one.
  return needsModel ? `${model?.length > 1 ? "wham" : "codas"}.evaluate` : job;
}

/** The jobs, or whole areas, that run a network and can do so on WebGPU, in the gpu module. */
export const GPU_JOBS = [
  "prove.prove",
  "prove.batch",
  "prove.score",
  "prove.map",
  "codas.coda",
  "codas.passes",
  "prove.evaluate",
  "codas.evaluate",
  "wham",
];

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
