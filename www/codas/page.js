// The Codas room's first page: WhAM-mini answers a rhythm or a sound.

import { button, callout, dropZone, heading } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { studio } from "./studio.js";

/** @import { Visit } from "../shell/pages.js" */

const PRESETS = {
  "": "What suits the prompt",
  slight: "A slight variation",
  variation: "A variation",
  strong: "A strong variation",
  translation: "Translate: keep the timing only",
  continuation: "Continue the prompt",
};

/** The visitor's own model, which outlasts a visit to another tab. @type {File[]} */
let model = [];

/** @param {Visit} visit */
export function mount(visit) {
  const request = () => ({ model });
  const { element, make } = studio(visit, {
    job: "codas.coda",
    request,
    presets: PRESETS,
    isQuick: true,
  });
  const inUse = h("p");
  const showModel = () =>
    fill(
      inUse,
      model.length === 0
        ? "The shipped WhAM-mini is in use."
        : [
            `${model[0].name} is in use. `,
            button("Back to the shipped model", () => use([]), { class: "small" }),
          ],
    );
  /** @param {File[]} files */
  const use = (files) => {
    model = files.slice(0, 1);
    showModel();
    make();
  };
  showModel();

  fill(
    visit.root,
    heading(
      "Answer in clicks",
      "Sperm whales talk in codas, short rhythms of clicks. Give WhAM-mini a rhythm or any sound, and it answers as a whale might sound. It is a small model trained for Spyhop, not the published WhAM.",
    ),
    element,
    callout(
      "warn",
      "Sound, not meaning",
      "This translates how something sounds. Nobody knows what a coda means, and these are not for playback to wild whales.",
    ),
    h(
      "details",
      { class: "card", open: model.length > 0 },
      h("summary", {}, "Use a model of your own"),
      h(
        "div",
        { class: "stack" },
        h(
          "p",
          {},
          h("code", {}, "spyhop train lora FOLDER -o mine.safetensors"),
          " fits WhAM-mini to your recordings, and ",
          h("code", {}, "spyhop train codas"),
          " trains one from nothing.",
        ),
        dropZone("Drop the .safetensors file here", use),
        inUse,
      ),
    ),
  );
}
