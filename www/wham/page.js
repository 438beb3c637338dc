// The published WhAM, from the visitor's own copies of its files.

import { studio } from "../codas/studio.js";
import { release } from "../pkg/bridge.js";
import { SpyhopError } from "../pkg/error.js";
import { button, callout, card, heading } from "../ui/controls.js";
import { announce, fill, h, loadStyle } from "../ui/dom.js";
import { Task } from "../ui/task.js";
import { embeddingsCard } from "./embeddings.js";
import { filesPanel } from "./files.js";
import { storedPanel } from "./stored.js";
import { backendInWords, phaseInWords, presetInWords, sizeInWords, timeInWords } from "./words.js";

/** @import { CodaRequest } from "../pkg/dist/types/codas.js" */
/** @import { WhamChoice, WhamLoaded, WhamProgress } from "../pkg/dist/types/wham.js" */
/** @import { Visit } from "../shell/pages.js" */
/** @import { Work } from "../ui/task.js" */

await loadStyle(import.meta.resolve("./wham.css"));

const RECORD = "https://zenodo.org/records/17633708";
const LICENCE = "https://creativecommons.org/licenses/by-nc-nd/4.0/";
/** A run that is estimated at more seconds than this waits for the visitor's word. */
const PATIENCE_S = 60;

/**
 * The model in use. The worker keeps it during a visit to another tab, and if the worker is lost,
 * the next job loads it again from the same files.
 * @type {{ choice: WhamChoice, loaded: WhamLoaded, usualSeconds: number } | undefined}
 */
let inUse;

/**
 * @param {Work} work
 * @returns {(status: WhamProgress) => void}
 */
function showing({ progress }) {
  return (status) =>
    progress(status.phase === "loading" ? status.share : null, phaseInWords(status));
}

/** @param {Visit} visit */
export function mount(visit) {
  const task = new Task(visit.signal);
  const state = h("div", { class: "stack" });
  const stored = storedPanel((copy) => load({ files: [copy] }, false));
  const embeddings = embeddingsCard(() => inUse?.choice, visit.signal);
  const uses = h("div", { class: "stack" });

  /**
   * @param {WhamChoice} choice
   * @param {boolean} store
   */
  async function load(choice, store) {
    await task.start(async (work) => {
      const loaded = await work.run("wham.load", { wham: choice, store }, showing(work));
      const usual = await work.run("wham.estimate", { wham: choice }, showing(work));
      inUse = { choice, loaded, usualSeconds: usual.seconds };
      draw();
      announce("WhAM is loaded.");
    });
    await stored.refresh();
  }

  function unload() {
    inUse = undefined;
    release();
    draw();
  }

  function draw() {
    uses.hidden = !inUse;
    if (!inUse) return fill(state);
    const { loaded, usualSeconds } = inUse;
    const mode = loaded.precision === "f32" ? "exact" : "compact";
    fill(
      state,
      callout(
        "good",
        "Loaded",
        h(
          "p",
          {},
          `${loaded.layers.join(" and ")} layers, ${mode}, ${sizeInWords(loaded.bytes)} ${backendInWords(loaded.backend)}. `,
          `A coda of two seconds should take about ${timeInWords(usualSeconds)} here. `,
          button("Free the memory", unload, { class: "small" }),
        ),
      ),
      loaded.not_stored &&
        callout(
          "warn",
          "No copy was kept",
          `The model works all the same, and next time needs the three files again. The cause: ${loaded.not_stored}.`,
        ),
    );
    embeddings.offerLayers(loaded.layers[0]);
    // Drawn once, so that prompt and settings outlast a change of model.
    if (uses.hasChildNodes()) return;
    const labels = loaded.presets.map((name) => [name, presetInWords(name)]);
    const question = h("div", { role: "status", class: "wham-question" });
    const { element } = studio(visit, {
      job: "wham.coda",
      request: () => ({ wham: inUse?.choice }),
      presets: Object.fromEntries(labels),
      beside: question,
      prepare: (work, requests) => confirmIfLong(work, requests, question),
      describe: phaseInWords,
    });
    fill(uses, element, embeddings.element);
  }

  const link = (/** @type {string} */ href, /** @type {string} */ text) =>
    h("a", { href, rel: "noreferrer" }, text);
  fill(
    visit.root,
    heading(
      "The published WhAM",
      "Project CETI’s Whale Acoustics Model, in this tab, with nothing to install. You bring its three files. They are read from your disk and go nowhere.",
    ),
    h(
      "div",
      { class: "columns" },
      card(
        "Get the files",
        h(
          "p",
          {},
          "Download them from ",
          link(RECORD, "Zenodo record 17633708"),
          ": 3.1 GB in all. Its fourth file, wavebeat.pth, is not needed.",
        ),
        h(
          "p",
          {},
          "Their licence is ",
          link(LICENCE, "CC BY-NC-ND 4.0"),
          ": give credit, make no commercial use, and share no altered copy, which a converted one may be. Spyhop hosts none of them.",
        ),
      ),
      card(
        "What has been checked",
        h(
          "p",
          {},
          "Spyhop matches WhAM’s own code on small test checkpoints, token for token. ",
          h("strong", {}, "The real files have not been run."),
          " Random ones of their size have.",
        ),
        h(
          "p",
          {},
          "The onset detector is ours, since WhAM’s is not in its files, and seeds do not match PyTorch’s.",
        ),
      ),
    ),
    card("Load it", stored.element, filesPanel(load), task.element, state),
    uses,
    callout(
      "warn",
      "Sound, not meaning",
      "WhAM translates how something sounds. Its codas are synthetic, and not for playback to wild whales.",
    ),
  );
  draw();
}

/**
 * Says how long the requests will take, and if that is long, waits for the visitor to go on.
 * @param {Work} work
 * @param {CodaRequest[]} requests
 * @param {HTMLElement} place
 */
async function confirmIfLong(work, requests, place) {
  let seconds = 0;
  for (const request of requests) {
    // The run itself will name a bad prompt, and go on with the others.
    const estimate = await work.run("wham.estimate", request, showing(work)).catch((error) => {
      if (!(error instanceof SpyhopError && error.fault === "input")) throw error;
    });
    seconds += estimate?.seconds ?? 0;
  }
  const said = `This will take about ${timeInWords(seconds)}. `;
  if (seconds > PATIENCE_S) {
    work.progress(0, "Waiting for you");
    await new Promise((resolve) => {
      const start = button("Start", resolve, { class: "small" });
      fill(place, callout("warn", "", said, "Fewer steps or a shorter prompt take less. ", start));
      start.focus();
      work.signal.addEventListener("abort", resolve);
    });
  }
  fill(place, !work.signal.aborted && seconds > 5 && h("p", { class: "note" }, said));
  work.signal.throwIfAborted();
}
