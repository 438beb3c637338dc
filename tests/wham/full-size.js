// Random checkpoints of the published size, in headless Chromium. It is not part of routine CI,
// since it needs 5 GB of disk and as much memory. After ./build.sh:
//
//   node tests/wham/full-size.js FOLDER [cpu] [gpu]
//
// The checkpoints are written to FOLDER unless they are there. Each result is one line of JSON.

import assert from "node:assert/strict";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { fromRoot } from "../../scripts/files.js";
import { listen, staticFiles } from "../../scripts/server.js";
import { checkpoints, writeCheckpoints } from "../support/wham.js";
import { inWorkers, watchGpu } from "../support/workers.js";

const [folder, ...wanted] = process.argv.slice(2);
assert.ok(folder, "name a folder for the checkpoints");
if (!checkpoints(folder).every(existsSync)) writeCheckpoints(folder);

const withDefaultLimits = inWorkers(watchGpu);
const files = staticFiles(fromRoot(""));
const { server, origin } = await listen((request, response) =>
  request.url === "/"
    ? response.writeHead(200, { "content-type": "text/html" }).end("<input type=file multiple>")
    : withDefaultLimits(request, response) || files(request, response),
);

// A private window keeps its file system in memory, so this browser has a profile.
const profile = mkdtempSync(join(folder, "profile-"));
const browser = await chromium.launchPersistentContext(profile, {
  executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
  args: ["--enable-unsafe-webgpu"],
});

/** Each of these runs in the page. */
const CASES = {
  async cpu() {
    const { run, release, storedFiles } = await import("/pkg/index.js");
    const call = (job, request) => run(job, request, { backend: "cpu" });
    const wham = { files: [...document.querySelector("input").files], precision: "compact" };
    const { seconds: load, stored } = await call("wham.load", { wham, store: true });
    const order = { wham, rhythm: [0.2], set: { num_steps: 2 }, seed: 1 };
    const { seconds: estimate } = await call("wham.estimate", order);
    const { seconds: coda, takes } = await call("wham.coda", order);
    const passes = await call("wham.time", { wham });
    const { wasm_bytes } = await call("wham.load", { wham });
    release();
    const { seconds: reload } = await call("wham.load", { wham: { files: await storedFiles() } });
    release();
    return {
      load,
      stored,
      reload,
      estimate,
      coda,
      wav_bytes: takes[0].wav.length,
      passes,
      wasm_bytes,
    };
  },
  async gpu() {
    const { run, release } = await import("/pkg/index.js");
    const results = {};
    for (const precision of ["f32", "compact"]) {
      const wham = { files: [...document.querySelector("input").files], precision };
      const { backend, seconds, bytes, wasm_bytes } = await run(
        "wham.load",
        { wham },
        { backend: "gpu" },
      );
      results[precision] = { backend, load: seconds, bytes, wasm_bytes };
      release();
    }
    return results;
  },
};

try {
  for (const name of wanted.length > 0 ? wanted : Object.keys(CASES)) {
    const page = await browser.newPage();
    await page.goto(origin);
    await page.setInputFiles("input", checkpoints(folder));
    const result = await page.evaluate(CASES[name]);
    console.log(JSON.stringify({ case: name, ...result }));
    if (name === "cpu") assert.ok(result.wasm_bytes < 2e9 && result.wav_bytes > 4 * 44_100);
    else assert.deepEqual([result.f32.backend, result.compact.backend], ["gpu", "gpu"]);
    await page.close();
  }
} finally {
  await browser.close();
  server.close();
  rmSync(profile, { recursive: true });
}
