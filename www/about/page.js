// Credits, licences, what this device offers, and offline use.

import { gpuStatus } from "../pkg/backend.js";
import { card, heading, table } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { sentence } from "../ui/format.js";
import { CREDITS } from "./credits.js";
import { offlineCard } from "./offline.js";

/** @param {import("../shell/pages.js").Visit} visit */
export async function mount({ root, signal }) {
  const gpu = h("p");
  const credits = Object.entries(CREDITS).map(([title, entries]) => {
    const rows = entries.map(([what, who, terms, href]) => [
      href ? h("a", { href }, what) : what,
      who,
      terms,
    ]);
    return table(title, ["What", "By", "Terms"], rows);
  });
  fill(
    root,
    heading(
      "About Spyhop",
      "Spyhop puts the ideas of Orr Paradise's thesis, On Proofs and Translation, in your hands. It is an independent implementation, with its own small models.",
    ),
    h(
      "div",
      { class: "columns" },
      offlineCard(signal),
      card(
        "This device",
        gpu,
        h(
          "p",
          {},
          "Automatic runs the small models on the CPU, where they are faster, and the published WhAM on a real GPU if there is one. The menu at the top overrides that.",
        ),
        h("p", {}, h("a", { href: "#/speed" }, "Time the models on this device")),
        h("p", {}, "Your numbers, files and recordings never leave this device."),
      ),
    ),
    card("Credits and licences", credits),
  );
  const { kind, description } = await gpuStatus();
  const offers = {
    hardware: `WebGPU runs on ${description}`,
    software: `WebGPU runs only in software here, on ${description}, which is slow`,
    none: description,
  };
  fill(gpu, sentence(offers[kind]));
}
