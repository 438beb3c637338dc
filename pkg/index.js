// Spyhop's jobs, for browsers and Node. `run` reaches every one; the others are its short forms.

export { gpuStatus } from "./backend.js";
export { release } from "./bridge.js";
export { clicks, coda } from "./coda.js";
export { SpyhopError } from "./error.js";
export * from "./evaluate.js";
export { prove, verify } from "./prove.js";
export { floats, run } from "./run.js";
export { deleteStored, storedFiles } from "./store.js";
