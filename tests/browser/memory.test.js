import assert from "node:assert/strict";
import { test } from "node:test";
import { useSite } from "../support/browser.js";
import { inWorkers } from "../support/workers.js";

/** Lets a test see a worker's wasm memory. */
function exposeMemory() {
  const { instantiate } = WebAssembly;
  WebAssembly.instantiate = async (...parameters) => {
    const made = await instantiate(...parameters);
    globalThis.memory = made.instance.exports.memory;
    return made;
  };
}

const site = useSite({
  intercept: inWorkers(exposeMemory),
  args: ["--js-flags=--expose-gc", "--enable-precise-memory-info"],
});

/** In the page: submits its form `count` times, and cuts every fifth run short with the next. */
async function repeat([count, label, result]) {
  const button = [...document.querySelectorAll("button")].find((it) => it.textContent === label);
  for (let round = 0; round < count; round++) {
    const last = document.querySelector(result);
    if (round % 5 === 0) button.click();
    button.click();
    while ([last, null].includes(document.querySelector(result)))
      await new Promise((resolve) => setTimeout(resolve, 2));
  }
}

async function megabytesInUse(page) {
  const inWorker = (worker) => worker.evaluate(() => globalThis.memory.buffer.byteLength);
  const heap = await page.evaluate(async () => {
    // A collection returns before the buffers that it found dead are freed. The next waits for that.
    for (let round = 0; round < 3; round++) await globalThis.gc({ execution: "async" });
    return performance.memory.usedJSHeapSize;
  });
  return (
    (await Promise.all(page.workers().map(inWorker))).reduce((sum, bytes) => sum + bytes, heap) /
    1e6
  );
}

test("500 proofs and 200 codas in one tab, with cancels between, leave memory flat", async (t) => {
  const page = await site.open("prove");
  for (const [room, count, label, result] of [
    ["prove", 500, "Surprise me", "[data-verdict]"],
    ["codas", 200, "Make a coda", ".sonogram"],
  ]) {
    await page.goto(`${site.url}#/${room}`);
    await page.locator(result).first().waitFor();
    await page.evaluate(repeat, [count / 10, label, result]);
    const before = await megabytesInUse(page);
    await page.evaluate(repeat, [count, label, result]);
    const after = await megabytesInUse(page);
    t.diagnostic(`${room}: ${before.toFixed(1)} MB, then ${after.toFixed(1)} MB`);
    assert.ok(after < before + 3, `${room}: ${before} MB, then ${after} MB`);
  }
  assert.deepEqual(page.faults, []);
  await page.context().close();
});
