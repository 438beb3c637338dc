// The page's side of offline use: starting the service worker, and filling its cache.

import { FILES } from "../pkg/dist/manifest.js";

/** @typedef {{ url: string, bytes: number }} KeptFile */

const ROOT = new URL(".", location.href);

const QUIET_MS = 1500;

/** Browsers withhold service workers from pages on plain HTTP. */
export const canWorkOffline = "serviceWorker" in navigator;

/** Modules and weights that were fetched before the service worker could see them. */
const unseen = new Set();

/** @type {Promise<void> | undefined} */
let started;

/** Resolves once the service worker is in charge of this page. */
export function startOffline() {
  return (started ??= takeCharge().catch((error) => {
    started = undefined;
    throw error;
  }));
}

async function takeCharge() {
  const workers = navigator.serviceWorker;
  const inCharge = new Promise((resolve) => workers.addEventListener("controllerchange", resolve));
  const registration = await workers.register(new URL("service-worker.js", ROOT));
  const worker = registration.installing ?? registration.waiting;
  if (worker) {
    const failed = new Promise((_, reject) => {
      worker.onstatechange = () =>
        worker.state === "redundant" &&
        reject(new Error("the site could not be stored in this browser"));
    });
    await Promise.race([inCharge, failed]);
  }
  // Pictures and recordings that the page fetched itself.
  for (const { name } of performance.getEntriesByType("resource")) {
    if (name.startsWith(ROOT.href) && !(await caches.match(name))) unseen.add(name);
  }
  await Promise.all([...unseen].map(pull));
  unseen.clear();
}

let runningJobs = 0;

/** Starts the service worker once the visitor's own downloads have had the network. */
function startWhenQuiet() {
  // The site works without it, and the About page says why it could not start.
  setTimeout(() => canWorkOffline && runningJobs === 0 && startOffline().catch(() => {}), QUIET_MS);
}

startWhenQuiet();

/** @param {Promise<unknown>} job */
export async function trackJob(job) {
  runningJobs++;
  await Promise.allSettled([job]);
  runningJobs--;
  if (!started) startWhenQuiet();
}

/** @param {string} name A module or a file of weights that a job has fetched. */
export function noteDownload(name) {
  if (canWorkOffline && !navigator.serviceWorker.controller) unseen.add(FILES[name].url);
}

/**
 * Fetches a file only so that the service worker keeps it.
 * @param {string} url
 */
export async function pull(url) {
  await (await fetch(url)).blob();
}

/**
 * The files of this build that are not kept yet.
 * @returns {Promise<KeptFile[]>}
 */
export async function missingFiles() {
  const folder = new URL("..", import.meta.url);
  /** @type {{ path: string, bytes: number }[]} */
  const listed = await (await fetch(new URL("files.json", folder))).json();
  const files = listed.map(({ path, bytes }) => ({ url: new URL(path, folder).href, bytes }));
  const kept = await Promise.all(files.map(({ url }) => caches.match(url)));
  return files.filter((_, index) => !kept[index]);
}

/** Deletes the kept copy of the site. What the visitor has made is stored elsewhere, and stays. */
export async function forgetSite() {
  const names = (await caches.keys()).filter((name) => name.startsWith(`spyhop ${ROOT} `));
  await Promise.all(names.map((name) => caches.delete(name)));
}
