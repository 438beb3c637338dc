// The Evaluate room's jobs, by their everyday names. Each evaluation resolves to its report.

import { SpyhopError } from "./error.js";
import { run } from "./run.js";

/** @import { Options } from "./run.js" */
/** @import { Jobs } from "./dist/types/jobs.js" */
/** @import { QueryPlace, TaskRequest } from "./dist/types/evaluate.js" */

/**
 * A job as a function. If it is cancelled, the error's `report` holds what it had by then.
 * @template {keyof Jobs} Job
 * @param {Job} job
 * @returns {(request?: Partial<Jobs[Job]["request"]>, options?: Options<Job>) => Promise<Jobs[Job]["report"]>}
 */
function named(job) {
  return async (request = {}, options = {}) => {
    /** @type {unknown} */
    let report;
    const onProgress = (/** @type {any} */ progress) => {
      if (progress?.report?.status === "cancelled") report = progress.report;
      options.onProgress?.(progress);
    };
    try {
      return await run(job, request, { ...options, onProgress });
    } catch (error) {
      throw error instanceof SpyhopError ? Object.assign(error, { report }) : error;
    }
  };
}

/** Six evaluators against a GCD model. */
export const evaluateGcd = named("prove.evaluate");
/** Evaluators against a toy model whose true error is known. */
export const evaluateToy = named("evaluate.game");
/** Definition 3.3 as an experiment, over a grid of sample sizes. */
export const evaluateGrid = named("evaluate.grid");
/** Evaluators learned from natural codas, against a coda model or its output. */
export const evaluateCodas = named("evaluate.codas");
/** The Fréchet audio distance between `reference` and `other`. */
export const fad = named("evaluate.fad");
/** Each source's distance from the reference, before and after translation. */
export const evaluateTranslation = named("evaluate.translate");
/** Compares codas with their denoised and noise-only selves, in each embedding. */
export const chooseEmbedding = named("evaluate.choose");
/** A vector for each recording. */
export const embed = named("evaluate.embed");
/** A two-layer head on frozen embeddings of labelled clips. */
export const probe = named("evaluate.probe");
/** A blind listening test to send out, and the key to keep. */
export const buildStudy = named("evaluate.study");
/** Scores listeners' answer sheets against a key. */
export const mergeStudy = named("evaluate.merge");
/** A table's queries without their answers. */
export const exportQueries = named("evaluate.queries");

/** @typedef {(query: string) => unknown} AnswerFunction May be async. Null or undefined is no answer. */

/**
 * Evaluators against your own model, on your own table of queries and answers. `answers` is a file
 * or a function. The function is called for one query at a time, and must not remember any. If it
 * throws, so does this.
 * @param {Omit<TaskRequest, "answers" | "given"> & { answers: TaskRequest["answers"] | AnswerFunction }} request
 * @param {Options<"evaluate.task">} [options]
 */
export async function evaluateTask({ answers, ...request }, options = {}) {
  const evaluate = named("evaluate.task");
  if (typeof answers !== "function") return evaluate({ ...request, answers }, options);
  const { signal } = options;
  /** @type {[QueryPlace, string | null][]} */
  const given = [];
  for (;;) {
    const open = await run("evaluate.unanswered", { ...request, given }, { signal });
    if (open.length === 0) return evaluate({ ...request, given }, options);
    for (const [at, [place, query]] of open.entries()) {
      if (signal?.aborted) throw new SpyhopError("cancelled", "cancelled");
      const stage = `Answering query ${place.step + 1} of each trial`;
      options.onProgress?.({ stage, share: at / open.length, report: null });
      const answer = await answers(query);
      const text = typeof answer === "object" ? JSON.stringify(answer) : String(answer);
      given.push([place, answer == null ? null : text]);
    }
  }
}

/** @typedef {Blob | { path: string } | { format: string }} SavedReport A file, or the report itself. */

/** @param {SavedReport} report */
const asFile = (report) =>
  "format" in report ? new File([JSON.stringify(report)], "the report") : report;

/**
 * Verifies a report's proofs again and recomputes its counts. `consistent` does not show where
 * its records came from.
 * @param {SavedReport} report
 * @param {Options<"evaluate.recheck">} [options]
 */
export function recheck(report, options) {
  return run("evaluate.recheck", { report: asFile(report) }, options);
}

/**
 * A report's main results as rows, as CSV and as SVG.
 * @param {SavedReport} report
 */
export function exportReport(report) {
  return run("evaluate.export", { report: asFile(report) });
}
