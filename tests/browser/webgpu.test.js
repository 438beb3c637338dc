// The published WhAM on a WebGPU device with default limits, and what a bad device leads to.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { finish, useSite } from "../support/browser.js";
import { FIXTURES, checkpoints } from "../support/wham.js";
import { inWorkers, watchGpu } from "../support/workers.js";

const site = useSite({ webgpu: true, intercept: inWorkers(watchGpu) });

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const gpuWorker = (page) => page.workers().at(-1);

/** Opens a page that can call `runWith(job, files => request, backend)` on the files at `paths`. */
async function withFiles(paths) {
  const page = await site.open("about");
  await page.evaluate(async () => {
    const input = Object.assign(document.createElement("input"), {
      type: "file",
      multiple: true,
      id: "files",
    });
    document.body.append(input);
    const { run } = await import(new URL("../pkg/index.js", document.querySelector("script").src));
    globalThis.runWith = (job, request, backend) =>
      run(job, request([...input.files]), { backend });
  });
  await page.setInputFiles("#files", paths);
  return page;
}

test("every vector matches on the CPU, and those of the networks on WebGPU", async () => {
  const page = await withFiles(readdirSync(FIXTURES).map((name) => join(FIXTURES, name)));
  for (const [backend, groups, least] of [
    ["cpu", [], 59],
    ["gpu", ["codec", "transformers"], 20],
  ]) {
    const check = ([backend, groups]) =>
      globalThis.runWith("wham.check", (files) => ({ files, groups }), backend);
    const report = await page.evaluate(check, [backend, groups]);
    assert.deepEqual(
      [report.backend, report.checks.filter(({ matches }) => !matches)],
      [backend, []],
    );
    assert.ok(report.checks.length >= least, `${report.checks.length} vectors`);
  }
  assert.equal(
    await gpuWorker(page).evaluate(() => globalThis.gpu.device.limits.maxStorageBufferBindingSize),
    128 << 20,
  );
  await page.context().close();
});

test("compact mode stays near f32 on the CPU and on WebGPU, and a pass is read back once", async (t) => {
  const page = await withFiles(checkpoints());
  const pass = async ([backend, precision = "compact"]) => {
    const request = (files) => ({ wham: { files, precision }, only: "coarse", runs: 1 });
    const [{ output }] = await globalThis.runWith("wham.time", request, backend);
    return [...new Float32Array(output.buffer).subarray(0, 32_768)];
  };
  const exact = await page.evaluate(pass, ["cpu", "f32"]);
  for (const backend of ["cpu", "gpu"]) {
    const gaps = (await page.evaluate(pass, [backend])).map((logit, at) => logit - exact[at]);
    const error = Math.hypot(...gaps) / Math.hypot(...exact);
    t.diagnostic(`${backend}: relative error ${error.toFixed(4)}`);
    assert.ok(error > 0 && error < 0.03);
  }
  assert.ok(site.requests.some((path) => path.endsWith("codas-relaxed.wasm")));
  const readbacks = () => gpuWorker(page).evaluate(() => globalThis.gpu.readbacks);
  const before = await readbacks();
  await page.evaluate(pass, ["gpu"]);
  assert.equal((await readbacks()) - before, 1);
  await page.context().close();
});

test("a lost device gives a message, keeps the input and offers the CPU", async () => {
  const page = await site.open("prove?a=8&b=4");
  await page.locator("[data-verdict=accept]").waitFor();
  await page.getByLabel("Where models run").selectOption("gpu");
  await press(page, "Prove it");
  await page.getByText("ms on WebGPU").waitFor({ timeout: 600_000 });
  await gpuWorker(page).evaluate(() => globalThis.gpu.device.destroy());
  await page.getByLabel("First number").fill("6");
  await press(page, "Prove it");
  await press(page, "Use the CPU");
  await page.getByText("gcd(6, 4) = 2").waitFor();
  await finish(page);
});

test("a GPU that computes nothing fails the known-answer check, and is not used", async () => {
  const page = await site.open("prove?a=8&b=4");
  await page.locator("[data-verdict=accept]").waitFor();
  await page.getByLabel("Where models run").selectOption("gpu");
  const started = page.waitForEvent("worker");
  await press(page, "Prove it");
  await (
    await started
  ).evaluate(() => (globalThis.GPUComputePassEncoder.prototype.dispatchWorkgroups = () => {}));
  await page.getByRole("alert").getByText("known-answer check").waitFor();
  await press(page, "Use the CPU");
  await page.locator("[data-verdict=accept]").waitFor();
  await finish(page);
});
