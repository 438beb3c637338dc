// WhAM's test checkpoints, and what the tests of it share.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fromRoot } from "../../scripts/files.js";

export const FIXTURES = fromRoot("tests/fixtures/wham");

/** The paths of a model's three files. */
export function checkpoints(folder = FIXTURES) {
  return ["codec", "coarse", "c2f"].map((name) => join(folder, `${name}.pth`));
}

/** Writes checkpoints with random weights: of the published size, unless `sizes` say otherwise. */
export function writeCheckpoints(folder, ...sizes) {
  execFileSync("python3", [fromRoot("tests/wham/checkpoints.py"), folder, ...sizes]);
}

/** An `intercept` for `startSite` that runs `setUp` in each worker before the worker's own code. */
export function inWorkers(setUp) {
  return (request, response) => {
    if (!request.url.endsWith("/pkg/worker.js")) return false;
    const source = `(${setUp})();\n${readFileSync(fromRoot("pkg/worker.js"), "utf8")}`;
    return response.writeHead(200, { "content-type": "text/javascript" }).end(source);
  };
}

/**
 * Keeps a page's or a worker's WebGPU device, and counts its calls, in `globalThis.gpu`. burn asks
 * for an adapter's greatest limits, and with this it gets WebGPU's defaults.
 */
export function watchGpu() {
  const gpu = (globalThis.gpu = { dispatches: 0, readbacks: 0 });
  const wrap = (type, method, call) => {
    const original = globalThis[type].prototype[method];
    globalThis[type].prototype[method] = function (...parameters) {
      return call(original.bind(this), ...parameters);
    };
  };
  wrap("GPUAdapter", "requestDevice", async (request, descriptor) => {
    return (gpu.device = await request({ ...descriptor, requiredLimits: {} }));
  });
  wrap(
    "GPUComputePassEncoder",
    "dispatchWorkgroups",
    (call, ...sizes) => (gpu.dispatches++, call(...sizes)),
  );
  wrap("GPUBuffer", "mapAsync", (call, ...parameters) => (gpu.readbacks++, call(...parameters)));
}

/** Gives the page a model's three files, and presses the button. */
export async function load(page, files = checkpoints()) {
  await page.getByLabel(/^Drop codec.pth/).setInputFiles(files);
  await page.getByRole("button", { name: "Load the model" }).click();
}

/** Types the number of steps under the studio's controls. */
export async function setSteps(page, steps) {
  const field = page.locator("input[name=num_steps]");
  if (!(await field.isVisible())) await page.getByText("Every control").click();
  await field.fill(String(steps));
}
