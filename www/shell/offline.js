// The page's side of offline use: starting the service worker, and filling its cache.

/** @typedef {{ url: string, bytes: number }} KeptFile */

const ROOT = new URL(".", location.href);

const QUIET_MS = 1500;

/** Browsers withhold service workers from pages on plain HTTP. */
export const canWorkOffline = "serviceWorker" in navigator;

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
  // Modules, weights and recordings that were fetched before the service worker could see them.
  const fetched = new Set(performance.getEntriesByType("resource").map(({ name }) => name));
  for (const url of fetched) {
    if (url.startsWith(ROOT.href) && !(await caches.match(url))) await pull(url);
  }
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
