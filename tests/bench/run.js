// Times Spyhop and ONNX Runtime Web in turn, in one Chromium, and writes target/bench.json.
// `./build.sh bench [CASE...]` puts the peer and its models in target/bench first.

import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import { prove } from "../../pkg/index.js";
import { fromRoot } from "../../scripts/files.js";
import { listen, staticFiles } from "../../scripts/server.js";

const BYTES_PER_MS = 20e6 / 8 / 1000;
const folder = fromRoot("target/bench");
const { version } = JSON.parse(readFileSync(`${folder}/node_modules/onnxruntime-web/package.json`));

for (const [from, to] of [["pkg", "pkg"], ["target/site", "site"], ["tests/bench", "."]]) {
  cpSync(fromRoot(from), `${folder}/${to}`, { recursive: true });
}
for (const name of ["ort.wasm.min.mjs", "ort-wasm-simd-threaded.mjs", "ort-wasm-simd-threaded.wasm"]) {
  cpSync(`${folder}/node_modules/onnxruntime-web/dist/${name}`, `${folder}/ort/${name}`);
}
writeFileSync(`${folder}/index.html`, "<!doctype html>");

/** Sends every body gzipped, through one link of 20 Mbit/s. */
function slowLink(handler) {
  const zipped = new Map();
  let freeAt = 0;
  return (request, response) => {
    const { writeHead, end } = response;
    response.writeHead = (status, headers) => writeHead.call(response, status, { ...headers, "content-encoding": "gzip" });
    response.end = async (body) => {
      if (!zipped.has(request.url)) zipped.set(request.url, gzipSync(body));
      const bytes = zipped.get(request.url);
      for (let start = 0; start < bytes.length; start += 32_768) {
        const piece = bytes.subarray(start, start + 32_768);
        // Time lost to a late timer is made up, so that the rate holds.
        freeAt = Math.max(freeAt, performance.now() - 5) + piece.length / BYTES_PER_MS;
        await sleep(Math.max(0, freeAt - performance.now()));
        response.write(piece);
      }
      end.call(response);
    };
    return handler(request, response);
  };
}

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
const [fast, slow] = await Promise.all([staticFiles(folder), slowLink(staticFiles(folder))].map((handler) => listen(handler)));

async function inPage(name) {
  const page = await browser.newPage();
  await page.goto(fast.origin);
  return page.evaluate(async (name) => (await import("./cases.js")).measure(name), name).finally(() => page.close());
}

/** Our whole Prove page against a bare script that only decodes. The first round fills the gzip cache. */
async function coldStart() {
  const { tokens, prompt_length } = await prove(212, 159);
  const script = `
    import { loadPeer, rowFormat } from "./peer.js";
    const [tokens] = await (await loadPeer("rows-fused.onnx"))([[${tokens.slice(0, prompt_length)}]], rowFormat(${prompt_length}));
    if (String(tokens) === "${tokens}") document.body.dataset.verdict = "accept";`;
  writeFileSync(`${folder}/cold.html`, `<!doctype html><link rel="preload" href="rows-fused.onnx" as="fetch" crossorigin><body><script type="module">${script}</script>`);
  const times = { form: "fused", ours: [], peer: [] };
  for (let round = 0; round <= 5; round++) {
    for (const [side, path] of [["ours", "site/#/prove?a=212&b=159"], ["peer", "cold.html"]]) {
      const page = await browser.newPage();
      await page.goto(`${slow.origin}/${path}`, { waitUntil: "commit" });
      const ms = await page.waitForFunction(() => document.querySelector("[data-verdict=accept]") && performance.now(), null, { polling: "raf" });
      if (round > 0) times[side].push(await ms.jsonValue());
      await page.close();
    }
  }
  return times;
}

const median = (values) => Number(values.toSorted((a, b) => a - b)[values.length >> 1].toFixed(1));
const results = [];
for (const name of process.argv.length > 2 ? process.argv.slice(2) : ["prove-one", "prove-batch", "prove-paper", "cold-start"]) {
  const { form, ours, peer } = await (name === "cold-start" ? coldStart() : inPage(name));
  results.push({ case: name, ours_ms: median(ours), peer: `ONNX Runtime Web ${version} (${form})`, peer_ms: median(peer), rounds: ours.length });
}
writeFileSync(fromRoot("target/bench.json"), `${JSON.stringify(results, null, 2)}\n`);
console.table(results.map((result) => ({ ...result, ratio: Number((result.peer_ms / result.ours_ms).toFixed(2)) })));
await browser.close();
for (const { server } of [fast, slow]) server.close();
