// Embeddings of recordings, from any layer, as a table to save.

import { SpyhopError } from "../pkg/error.js";
import { button, callout, card, dropZone, field, select } from "../ui/controls.js";
import { fill, h, save } from "../ui/dom.js";
import { sentence } from "../ui/format.js";
import { Task } from "../ui/task.js";

/** @import { WhamChoice, WhamEmbedding } from "../pkg/dist/types/wham.js" */

/**
 * @param {() => WhamChoice | undefined} model
 * @param {AbortSignal} signal
 */
export function embeddingsCard(model, signal) {
  const task = new Task(signal);
  const [controls, result] = [h("div", { class: "row" }), h("div", { class: "stack" })];
  let layer = select({});

  /** @param {File[]} files */
  const embed = (files) =>
    task.start(async ({ run, progress }) => {
      const request = {
        wham: model(),
        layer: layer.value === "codec" ? /** @type {const} */ ("codec") : Number(layer.value),
      };
      /** @type {WhamEmbedding[]} */
      const rows = [];
      const faults = [];
      for (const [index, file] of files.entries()) {
        progress(index / files.length, `Embedding ${file.name}`);
        try {
          rows.push(await run("wham.embed", { ...request, file }));
        } catch (error) {
          if (!(error instanceof SpyhopError && error.fault === "input")) throw error;
          faults.push(callout("bad", "", sentence(error.message)));
        }
      }
      const lines = rows.map((row) => `${JSON.stringify(row)}\n`).join("");
      const keep = () => save(`wham-layer-${request.layer}.jsonl`, lines, "application/jsonl");
      const counts = `${rows.length} of ${files.length} embedded, in ${rows[0]?.values.length} values each. `;
      fill(
        result,
        faults,
        rows.length > 0 &&
          h("p", {}, counts, button("Save as JSON lines", keep, { class: "small" })),
      );
    });

  return {
    element: card(
      "Take embeddings",
      h(
        "p",
        {},
        "An embedding is the mean of one layer over a recording, up to its first minute. The thesis trains its classifiers on layer 10.",
      ),
      controls,
      dropZone("Drop recordings here to embed them", embed, { multiple: true }),
      task.element,
      result,
    ),
    /** @param {number} count The coarse network's layers. */
    offerLayers(count) {
      const layers = Array.from({ length: count }, (_, index) => [index, `Layer ${index}`]);
      const options = { ...Object.fromEntries(layers), codec: "The codec alone" };
      layer = select(options, String(Math.min(10, count - 1)));
      fill(controls, field("From", layer));
    },
  };
}
