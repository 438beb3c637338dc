// A listener's place in a study, kept in the browser so that a reload loses nothing.

import { keep, recall } from "../../shell/storage.js";

/** @import { OpenStudy, StudyKey } from "../../pkg/dist/types/evaluate.js" */

/**
 * @typedef {object} Sitting
 * @property {1} version
 * @property {string} study The study's id.
 * @property {number[]} order The questions, as this listener meets them.
 * @property {number} done How many of them are behind.
 * @property {(number | null)[]} choices By question.
 * @property {number[]} plays Of each clip of the question at hand.
 * @property {string} listener
 * @property {string} comments
 * @property {StudyKey} [key] Only in a visitor's own short test.
 */

/**
 * One request to the store that holds the study's file.
 * @template T
 * @param {(store: IDBObjectStore) => IDBRequest<T>} act
 * @returns {Promise<T>}
 */
function inStore(act) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("spyhop-listening", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("files");
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("files", "readwrite");
      const request = act(transaction.objectStore("files"));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}

/**
 * The file of the study that is under way, if there is one.
 * @returns {Promise<File | undefined>}
 */
export async function keptStudy() {
  const bytes = await inStore((store) => store.get("study")).catch(() => undefined);
  return bytes && new File([bytes], "the kept study");
}

/**
 * Keeps a study's file, or with none puts it away. Says whether that worked.
 * @param {Blob} [file]
 */
export async function keepStudy(file) {
  const bytes = await file?.arrayBuffer();
  return inStore((store) => store.put(bytes, "study")).then(
    () => true,
    () => false,
  );
}

/**
 * The listener's sitting of this study. Opening the file again does not give back any plays.
 * @param {OpenStudy} study
 * @returns {Sitting}
 */
export function sittingOf({ id, order }) {
  const kept = recall(`listening.${id}`);
  if (kept?.version === 1) return kept;
  return {
    version: 1,
    study: id,
    order,
    done: 0,
    choices: order.map(() => null),
    plays: [0, 0],
    listener: "",
    comments: "",
  };
}

/**
 * Says whether the sitting could be kept.
 * @param {Sitting} sitting
 */
export function keepSitting(sitting) {
  return keep(`listening.${sitting.study}`, sitting);
}

/**
 * The file that a listener sends back.
 * @param {Sitting} sitting
 */
export function answerSheet({ study, listener, choices, comments }) {
  const sheet = { format: "spyhop-answers", version: 1, study, listener, choices, comments };
  return new File(
    [JSON.stringify(sheet)],
    `answers-${listener.replace(/[^\p{L}\p{N}]+/gu, "-")}.json`,
  );
}
