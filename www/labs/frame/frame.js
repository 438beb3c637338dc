// What surrounds every lab: its title, its acts, its link, and the label that tells a live game
// from a seeded replay.

import { button, field, form, heading } from "../../ui/controls.js";
import { announce, fill, h, loadStyle } from "../../ui/dom.js";

/** @import { Visit } from "../../shell/pages.js" */
/** @import { Child } from "../../ui/dom.js" */

/** @typedef {Record<string, string | number | null | undefined>} Changes Null removes an entry. */

/**
 * @typedef {object} Scene What an act is given.
 * @property {HTMLElement} root An empty stack to draw in.
 * @property {URLSearchParams} params The instance, as the address holds it. Anyone may have typed it.
 * @property {(changes: Changes) => void} update Changes those entries of `params` and the address.
 * @property {number | undefined} seed Pass it to every job. Without one, coins are fresh.
 * @property {AbortSignal} signal Aborted when the visitor leaves the act or changes the seed.
 */

/**
 * @typedef {object} Lab
 * @property {string} title
 * @property {Child} lead A few sentences for a reader who has not seen the papers.
 * @property {Child} [caution] Shown above everything else in the lab.
 * @property {Record<string, { name: string, open: (scene: Scene) => unknown }>} acts
 *   By their names in the address. The first is the default.
 * @property {string[]} [shared] The entries of the address that outlast a change of act.
 * @property {Child[]} [notes] Paragraphs on limits and sources, folded away at the foot.
 */

/** @type {Promise<unknown> | undefined} */
let style;

/** Loads the labs' style sheet, once. */
export function loadLabStyle() {
  return (style ??= loadStyle(import.meta.resolve("./frame.css")));
}

/**
 * Mounts a lab.
 * @param {Visit} visit
 * @param {Lab} lab
 */
export async function openLab({ root, params, remember, signal }, lab) {
  await loadLabStyle();
  root.classList.add("lab");
  const names = Object.keys(lab.acts);
  const stage = h("div");
  const replay = h("p", { class: "lab-replay", role: "note" });
  const seedInput = h("input", { type: "number", min: 0, step: 1, placeholder: "none" });
  let leave = new AbortController();

  /** @param {Changes} changes */
  const update = (changes) => {
    apply(params, changes);
    remember(Object.fromEntries(params));
  };
  const show = () => {
    leave.abort();
    leave = new AbortController();
    const act = names.find((name) => name === params.get("act")) ?? names[0];
    const seed = /^\d{1,15}$/.test(params.get("seed") ?? "")
      ? Number(params.get("seed"))
      : undefined;
    tabs.forEach((tab, index) => tab.setAttribute("aria-pressed", String(names[index] === act)));
    seedInput.value = String(seed ?? "");
    replay.classList.toggle("seeded", seed !== undefined);
    fill(
      replay,
      seed === undefined ? "Live: fresh coins" : `Seeded replay ${seed}: nothing is secret`,
    );
    const root = h("div", { class: "stack" });
    fill(stage, root);
    lab.acts[act].open({
      root,
      params,
      update,
      seed,
      signal: AbortSignal.any([signal, leave.signal]),
    });
  };
  /** @type {(kept: string[], changes?: Changes) => void} */
  const reopen = (kept, changes = {}) => {
    for (const key of [...params.keys()]) if (!kept.includes(key)) params.delete(key);
    update(changes);
    show();
  };
  const tabs = names.map((act) =>
    button(lab.acts[act].name, () => reopen(["seed", ...(lab.shared ?? [])], { act })),
  );
  const setSeed = () =>
    seedInput.reportValidity() && reopen([...params.keys()], { seed: seedInput.value || null });

  fill(
    root,
    heading(lab.title, lab.lead),
    lab.caution,
    h(
      "div",
      { class: "lab-bar" },
      names.length > 1 &&
        h("div", { class: "lab-acts", role: "group", "aria-label": "Acts" }, tabs),
      replay,
    ),
    stage,
    h(
      "div",
      { class: "row lab-foot" },
      form(setSeed, field("Seed", seedInput), h("button", {}, "Set seed")),
      copyLink(),
      button("Start afresh", () => reopen(["act"])),
    ),
    lab.notes &&
      h(
        "details",
        {},
        h("summary", {}, "Limits and sources"),
        lab.notes.map((note) => h("p", {}, note)),
      ),
  );
  if (!signal.aborted) show();
}

/**
 * Writes changes into a set of entries.
 * @param {URLSearchParams} params
 * @param {Changes} changes
 */
export function apply(params, changes) {
  for (const [key, value] of Object.entries(changes)) {
    if (value == null) params.delete(key);
    else params.set(key, String(value));
  }
  return params;
}

/**
 * A drawing beside its controls, or above them on a phone.
 * @param {Child} drawing
 * @param {...Child} side
 */
export function board(drawing, ...side) {
  return h(
    "section",
    { class: "card lab-board" },
    h("div", { class: "stack" }, drawing),
    h("div", { class: "stack" }, ...side),
  );
}

function copyLink() {
  const address = h("input", {
    readonly: true,
    hidden: true,
    "aria-label": "Link to this instance",
  });
  const copy = async () => {
    address.hidden = false;
    address.value = location.href;
    address.select();
    // Over plain HTTP there is no clipboard, and the selected address has to do.
    await navigator.clipboard?.writeText(location.href).then(
      () => announce("Link copied"),
      () => announce("Link selected"),
    );
  };
  return [button("Copy link", copy), address];
}
