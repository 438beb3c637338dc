// Looking inside the site's workers.

import { readFileSync } from "node:fs";
import { fromRoot } from "../../scripts/files.js";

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
