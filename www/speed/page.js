// Our side of the benchmark, on the visitor's own device.

import { gpuStatus } from "../pkg/backend.js";
import { call } from "../shell/backend.js";
import { button, heading, table } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { Task } from "../ui/task.js";
import { WORKLOADS, median, time } from "./workloads.js";

const COLUMNS = ["Work", "Runs on", "Median, ms", "Range, ms", "Rounds"];

/** @param {import("../shell/pages.js").Visit} visit */
export function mount({ root, signal }) {
  const task = new Task(signal);
  const results = h("div", { role: "status" });
  const measure = () =>
    task.start(async ({ progress, signal }) => {
      const gpu = await gpuStatus();
      const workloads = Object.values(WORKLOADS).filter(
        ({ backend }) => backend === "cpu" || gpu.kind !== "none",
      );
      const rows = [];
      for (const [index, { title, job, request, rounds, backend }] of workloads.entries()) {
        const times = [];
        // The first round fetches and loads the model, and is not counted.
        for (let round = 0; round <= rounds; round++) {
          progress((index + round / rounds) / workloads.length, title);
          const ms = await time(() => call(job, request, { backend, signal }));
          if (round > 0) times.push(ms);
        }
        const range = [Math.min(...times), Math.max(...times)].map((ms) => ms.toFixed(1));
        const device = backend === "cpu" ? "CPU" : gpu.description;
        rows.push([title, device, median(times).toFixed(1), range.join(" to "), rounds]);
        fill(results, table("On this device", COLUMNS, rows));
      }
    });
  fill(
    root,
    heading(
      "How fast is it here?",
      "This times the two shipped models on your device, with the work of Spyhop's own benchmark. It takes some seconds, and fetches both models and the WebGPU module if it can be used.",
    ),
    h("p", {}, button("Time this device", measure, { class: "primary" })),
    task.element,
    results,
  );
}
