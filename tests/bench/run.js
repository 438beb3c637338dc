// Times Spyhop and ONNX Runtime Web in turn, in one Chromium, and writes target/bench.json.
// `./build.sh bench [CASE...]` puts the peer and its models in target/bench first.

import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import { prove } from "../../pkg/index.js";
import { fromRoot } from "../../scripts/files.js";
import { listen, staticFiles } from "../../scripts/server.js";
import { median } from "../../www/speed/workloads.js";
import { checkpoints } from "../support/wham.js";
import { inWorkers, watchGpu } from "../support/workers.js";

const CASES = [
  "prove-one",
  "prove-batch",
  "prove-paper",
  "mini-coda",
  "wham-coarse",
  "wham-decode",
  "webgpu-pass",
  "cold-start",
];
const BYTES_PER_MS = 20e6 / 8 / 1000;
const folder = fromRoot("target/bench");
const { version } = JSON.parse(readFileSync(`${folder}/node_modules/onnxruntime-web/package.json`));

writeFileSync(`${folder}/index.html`, "<!doctype html><input type=file multiple>");

/** Sends every body gzipped, through one link of 20 Mbit/s. */
function slowLink(handler) {
  const zipped = new Map();
  let freeAt = 0;
  return (request, response) => {
    const { writeHead, end } = response;
    response.writeHead = (status, headers) =>
      writeHead.call(response, status, { ...headers, "content-encoding": "gzip" });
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

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--enable-unsafe-webgpu"],
});
const files = staticFiles(fromRoot(""));
const counting = inWorkers(watchGpu);
const handlers = [
  (request, response) => counting(request, response) || files(request, response),
  slowLink(files),
];
const [fast, slow] = await Promise.all(handlers.map((handler) => listen(handler)));

async function inPage(name) {
  const page = await browser.newPage();
  await page.goto(`${fast.origin}/target/bench/`);
  await page.evaluate(watchGpu);
  await page.exposeFunction("gpuCalls", (side) =>
    (side === "ours" ? page.workers().at(-1) : page).evaluate(() => [
      globalThis.gpu.dispatches,
      globalThis.gpu.readbacks,
    ]),
  );
  if (name.startsWith("wham-")) await page.setInputFiles("input", checkpoints(`${folder}/wham`));
  return page
    .evaluate(async (name) => (await import("/tests/bench/cases.js")).measure(name), name)
    .finally(() => page.close());
}

/** Our whole Prove page against a bare script that only decodes. The first round fills the gzip cache. */
async function coldStart() {
  const { tokens, prompt_length } = await prove(212, 159);
  const script = `
    import { loadProver, rowFormat } from "/tests/bench/peer.js";
    const [tokens] = await (await loadProver("rows-fused"))([[${tokens.slice(0, prompt_length)}]], rowFormat(${prompt_length}));
    if (String(tokens) === "${tokens}") document.body.dataset.verdict = "accept";`;
  writeFileSync(
    `${folder}/cold.html`,
    `<!doctype html><link rel="preload" href="rows-fused.onnx" as="fetch" crossorigin><body><script type="module">${script}</script>`,
  );
  const times = { form: "fused", ours: [], peer: [] };
  for (let round = 0; round <= 5; round++) {
    for (const [side, path] of [
      ["ours", "site/#/prove?a=212&b=159"],
      ["peer", "bench/cold.html"],
    ]) {
      const page = await browser.newPage();
      await page.goto(`${slow.origin}/target/${path}`, { waitUntil: "commit" });
      const ms = await page.waitForFunction(
        () => document.querySelector("[data-verdict=accept]") && performance.now(),
        null,
        { polling: "raf" },
      );
      if (round > 0) times[side].push(await ms.jsonValue());
      await page.close();
    }
  }
  return times;
}

const results = [];
for (const name of process.argv.length > 2 ? process.argv.slice(2) : CASES) {
  const { form, ours, peer, ...counts } = await (name === "cold-start"
    ? coldStart()
    : inPage(name));
  const [ours_ms, peer_ms] = [ours, peer].map((times) => Number(median(times).toFixed(1)));
  results.push({
    case: name,
    ours_ms,
    peer: `ONNX Runtime Web ${version} (${form})`,
    peer_ms,
    rounds: ours.length,
    ...counts,
  });
  console.log(`${JSON.stringify(results.at(-1))}: ${(peer_ms / ours_ms).toFixed(2)} times as fast`);
}
writeFileSync(fromRoot("target/bench.json"), `${JSON.stringify(results, null, 2)}\n`);
await browser.close();
for (const { server } of [fast, slow]) server.close();
