// Keeps one build of the site for offline use. Nothing is cached before its hash is checked.
// scripts/site.js puts this at the site's root, with the list of that build's files.

/** @typedef {{ path: string, bytes: number, sha256: string, isLazy: boolean }} SiteFile */

const worker = /** @type {any} */ (self);

/** @type {{ folder: string, files: SiteFile[] }} */
const BUILD = worker.BUILD;

/** Other sites may share this origin. */
const PREFIX = `spyhop ${worker.registration.scope} `;
const CACHE = PREFIX + BUILD.folder;
const FILES = new Map(
  BUILD.files.map((file) => [new URL(file.path, worker.registration.scope).href, file]),
);
const PAGE = new URL("index.html", worker.registration.scope).href;

/**
 * @param {string} url
 * @param {Response} response
 */
async function store(url, response) {
  const body = await response.arrayBuffer();
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", body));
  const sha256 = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  if (sha256 !== FILES.get(url)?.sha256) throw new Error(`${url} is not the expected file`);
  const headers = { "content-type": response.headers.get("content-type") ?? "", etag: sha256 };
  await (await caches.open(CACHE)).put(url, new Response(body, { headers }));
}

async function ourCaches() {
  return (await caches.keys()).filter((name) => name.startsWith(PREFIX));
}

/** Takes the small files now. A large one that an earlier build had is carried over if it is unchanged. */
async function install() {
  /** @type {Map<string | null, Response>} */
  const kept = new Map();
  for (const name of await ourCaches()) {
    for (const response of await (await caches.open(name)).matchAll())
      kept.set(response.headers.get("etag"), response);
  }
  const take = async (/** @type {[string, SiteFile]} */ [url, file]) => {
    const old = kept.get(file.sha256)?.clone();
    if (old) return store(url, old);
    // A host may rewrite pages, and the page holds no code: it only names the build's folder.
    if (url === PAGE) return storePage();
    if (!file.isLazy) await store(url, await fetch(url));
  };
  await Promise.all([...FILES].map(take));
  await worker.skipWaiting();
}

async function storePage() {
  const text = await (await fetch(worker.registration.scope, { cache: "reload" })).text();
  if (!text.includes(BUILD.folder)) throw new Error("the page is of another build");
  await (
    await caches.open(CACHE)
  ).put(PAGE, new Response(text, { headers: { "content-type": "text/html" } }));
}

/** Drops all builds but this and the one before, which an open tab may still be using. */
async function activate() {
  const others = (await ourCaches()).filter((name) => name !== CACHE);
  await Promise.all(others.slice(0, -1).map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/** @param {{ request: Request, waitUntil(work: Promise<unknown>): void }} event */
async function answer(event) {
  const { request } = event;
  const url = request.url.split(/[?#]/)[0];
  if (url === PAGE || url === worker.registration.scope) {
    return fetch(request).catch(
      async () => (await caches.match(PAGE, { cacheName: CACHE })) ?? Response.error(),
    );
  }
  const cached = await caches.match(url).catch(() => undefined);
  if (cached) return cached;
  const response = await fetch(request);
  // A full disk or a wrong file only means that it is not kept.
  if (FILES.has(url)) event.waitUntil(store(url, response.clone()).catch(() => {}));
  return response;
}

worker.addEventListener("install", (/** @type {any} */ event) => event.waitUntil(install()));
worker.addEventListener("activate", (/** @type {any} */ event) => event.waitUntil(activate()));
worker.addEventListener("fetch", (/** @type {any} */ event) => event.respondWith(answer(event)));
