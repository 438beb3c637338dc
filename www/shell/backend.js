// The masthead's backend menu, and the pages' one way to the engine, which obeys it.

import { gpuStatus } from "../pkg/backend.js";
import { run } from "../pkg/run.js";
import { select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { trackJob } from "./offline.js";
import { keep, recall } from "./storage.js";

/** @import { BackendChoice } from "../pkg/backend.js" */

const menu = select({ auto: "Automatic", cpu: "CPU", gpu: "WebGPU" }, recall("backend"), {
  "aria-label": "Where models run",
  onchange: () => keep("backend", menu.value),
});
const inUse = h("output", { "aria-label": "In use" }, "CPU");

// Asking for an adapter can start a GPU process, so wait until the visitor shows an interest.
for (const type of ["focus", "pointerenter"]) {
  menu.addEventListener(type, async () => {
    const { kind, description } = await gpuStatus();
    menu.options[2].text = {
      hardware: "WebGPU",
      software: "WebGPU (software, slow)",
      none: "WebGPU (not available)",
    }[kind];
    menu.title = description;
  });
}

export const backendControls = [inUse, menu];

export function chooseCpu() {
  menu.value = "cpu";
  keep("backend", "cpu");
}

/**
 * The package's `run`, on the visitor's choice of backend. Pages mostly call it through a `Task`.
 * @type {typeof run}
 */
export function call(job, request, options = {}) {
  const running = run(job, request, {
    backend: /** @type {BackendChoice} */ (menu.value),
    onBackend: (backend) => (inUse.value = backend === "gpu" ? "WebGPU" : "CPU"),
    ...options,
  });
  trackJob(running);
  return running;
}
