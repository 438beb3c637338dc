// The one worker bridge: a worker for each module, started at first need and replaced if it dies.
// Downloads are made on this side, so that they need not wait for the worker to start.

import { FILES } from "./dist/manifest.js";
import { download } from "./download.js";
import { SpyhopError } from "./error.js";

/** @import { FromWorker, ToWorker } from "./worker.js" */

/**
 * @typedef {object} Listeners
 * @property {(progress: any) => void} [onProgress]
 * @property {(download: { name: string, loaded: number, total: number }) => void} [onDownload]
 * @property {AbortSignal} [signal]
 */

/** Weights are slow to load again, so a cancelled job gets this long to stop by itself. */
const CANCEL_PATIENCE_MS = 5000;

/** @type {Map<string, Bridge>} */
const bridges = new Map();
let jobCount = 0;

/**
 * A module's worker, which is started if it is not running.
 * @param {string} module
 */
export function bridgeTo(module) {
  return bridges.get(module) ?? new Bridge(module);
}

/** Ends every worker and frees its memory. Running jobs are cancelled, and later ones start afresh. */
export function release() {
  for (const bridge of bridges.values()) bridge.end(new SpyhopError("cancelled", "cancelled"));
}

class Bridge {
  /** @type {Map<number, Listeners & { resolve: (report: any) => void, reject: (error: unknown) => void }>} */
  jobs = new Map();

  /** Files on their way, and null for those handed over. @type {Map<string, Promise<Uint8Array<ArrayBuffer>> | null>} */
  downloads = new Map();
  ended = new AbortController();

  /** @param {string} module */
  constructor(module) {
    this.module = module;
    this.fetchAhead([`${module}.wasm`]);
    this.worker = startWorker(
      (message) => this.receive(message),
      (cause) => this.crash(cause),
    );
    bridges.set(module, this);
  }

  /**
   * Starts to download files that the worker is sure to ask for, unless it has had them.
   * @param {string[]} names
   */
  fetchAhead(names) {
    for (const name of names.filter((name) => !this.downloads.has(name))) {
      const bytes = this.download(name);
      bytes.catch(() => this.downloads.set(name, null));
      this.downloads.set(name, bytes);
    }
  }

  /** @param {string} name */
  download(name) {
    return download(name, FILES[name], this.ended.signal, (loaded) => {
      for (const id of this.jobs.keys())
        this.tell(id, (job) => job.onDownload?.({ name, loaded, total: FILES[name].bytes }));
    });
  }

  /**
   * @param {Pick<Extract<ToWorker, { type: "run" }>, "job" | "json" | "files">} job
   * @param {Listeners} listeners
   * @returns {Promise<any>}
   */
  async run(job, listeners) {
    const { module } = this;
    const id = jobCount++;
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    let timer;
    const cancel = () => {
      this.worker.postMessage({ type: "cancel", id });
      timer = setTimeout(() => {
        this.jobs.get(id)?.reject(new SpyhopError("cancelled", "cancelled"));
        this.crash("another job had to be stopped");
      }, CANCEL_PATIENCE_MS);
    };
    listeners.signal?.addEventListener("abort", cancel);
    try {
      return await new Promise((resolve, reject) => {
        this.jobs.set(id, { ...listeners, resolve, reject });
        this.worker.ref?.();
        this.worker.postMessage({
          ...job,
          type: "run",
          id,
          module,
          glue: FILES[`${module}.js`]?.url,
        });
        if (listeners.signal?.aborted) cancel();
      });
    } finally {
      clearTimeout(timer);
      listeners.signal?.removeEventListener("abort", cancel);
      this.jobs.delete(id);
      // An idle worker must not keep Node from exiting.
      if (this.jobs.size === 0) this.worker.unref?.();
    }
  }

  /** @param {FromWorker} message */
  receive(message) {
    if (message.type === "crash") return this.crash(message.cause);
    if (message.type === "need") return this.supply(message);
    const job = this.jobs.get(message.id);
    if (!job) return;
    if (message.type === "failure") {
      const error = new SpyhopError(message.fault, message.message);
      // A lost device stays lost, and a failed import stays failed, for as long as the worker lives.
      return message.isFatal ? this.end(error) : job.reject(error);
    }
    if (message.type === "report") {
      return job.signal?.aborted
        ? job.reject(new SpyhopError("cancelled", "cancelled"))
        : job.resolve(message.value);
    }
    this.tell(message.id, () => job.onProgress?.(message.value));
  }

  /** @param {Extract<FromWorker, { type: "need" }>} need */
  supply({ name, ticket }) {
    const fetched = this.downloads.get(name) ?? this.download(name);
    this.downloads.set(name, null);
    fetched.then(
      (bytes) => this.worker.postMessage({ type: "file", ticket, bytes }),
      ({ message }) => this.worker.postMessage({ type: "file", ticket, failure: message }),
    );
  }

  /**
   * Calls a job's listener. One that throws ends its job.
   * @param {number} id
   * @param {(job: Listeners) => void} call
   */
  tell(id, call) {
    const job = this.jobs.get(id);
    try {
      if (job) call(job);
    } catch (error) {
      this.worker.postMessage({ type: "cancel", id });
      job?.reject(error);
    }
  }

  /** @param {string} cause */
  crash(cause) {
    this.end(
      new SpyhopError(this.module === "gpu" ? "device" : "crash", `the worker stopped: ${cause}`),
    );
  }

  /** @param {SpyhopError} error */
  end(error) {
    if (bridges.get(this.module) === this) bridges.delete(this.module);
    this.worker.terminate();
    this.ended.abort();
    for (const job of this.jobs.values()) job.reject(error);
  }
}

/**
 * @param {(message: FromWorker) => void} receive
 * @param {(cause: string) => void} crash
 * @returns {{ postMessage(message: ToWorker): void, terminate(): unknown, ref?(): void, unref?(): void }}
 */
function startWorker(receive, crash) {
  const threads = globalThis.process?.getBuiltinModule?.("node:worker_threads");
  if (threads) {
    const worker = new threads.Worker(new URL("worker.js", String(import.meta.url)), {
      execArgv: [],
    });
    return worker.on("message", receive).on("error", (error) => crash(error.message));
  }
  // Bundlers look for exactly this expression.
  const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  worker.onmessage = (event) => receive(event.data);
  worker.onerror = (event) => {
    event.preventDefault();
    crash(event.message ?? "its script could not be fetched");
  };
  return worker;
}
