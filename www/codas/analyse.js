// Looking through a recording of any length: its clicks and codas, corrections, and tables in and out.

import { keep, recall } from "../shell/storage.js";
import {
  button,
  callout,
  card,
  dropZone,
  field,
  form,
  heading,
  table,
  toggle,
} from "../ui/controls.js";
import { announce, fill, h, save } from "../ui/dom.js";
import { Task } from "../ui/task.js";
import { editor, tally } from "./editor.js";
import { Edits } from "./edits.js";
import { notation } from "./rhythm.js";
import { chosen, describe, excerptFields, sourcePicker } from "./source.js";
import "./style.js";

/** @import { Analysis, Coda, LabelFormat, View } from "../pkg/dist/types/codas.js" */
/** @import { Visit } from "../shell/pages.js" */

/** The lengths of a window, in seconds. */
const [SHORTEST, FIRST, LONGEST] = [0.01, 10, 60];

/** @param {Visit} visit */
export function mount({ root, params, remember, signal }) {
  const [task, tables] = [new Task(signal), new Task(signal)];
  const fields = excerptFields(() => look(fields.read()));
  const fullBand = h("input", { type: "checkbox", onchange: () => look() });
  const time = h("input", { type: "number", step: "any", min: 0 });
  const [about, kept, outcome] = [h("p"), h("p", { class: "note" }), h("p", { role: "status" })];
  const [picture, codas] = [h("div"), h("div")];
  /** @type {HTMLInputElement} */
  const position = h("input", {
    type: "range",
    min: 0,
    step: "any",
    onchange: () => look({ start_s: position.valueAsNumber }),
  });
  /** @type {{ file: File, edits: Edits, channel: number, view: View, analysis: Analysis } | undefined} */
  let shown;
  /** @type {number | undefined} */
  let picked;

  /**
   * Shows the recording in hand, with these changes to the window.
   * @param {typeof chosen.excerpt} [changes]
   */
  function look(changes = {}) {
    const [file] = chosen.files;
    const known = shown?.file === file ? shown : undefined;
    if (!known) workspace.hidden = true;
    const wanted = { ...chosen.excerpt, ...changes };
    const end = known?.view.info.duration_s ?? Infinity;
    const duration_s = Math.min(LONGEST, end, Math.max(SHORTEST, wanted.duration_s ?? FIRST));
    const start_s = Math.max(0, Math.min(wanted.start_s ?? 0, end - duration_s));
    const [excerpt, channel] = [{ ...wanted, start_s, duration_s }, wanted.channel ?? 1];
    return task.start(async ({ run }) => {
      const edits = known?.channel === channel ? known.edits : new Edits(file, channel);
      const view = await run("codas.view", { file, excerpt, full_band: fullBand.checked });
      // A silent stretch is still shown, so that the visitor can move on from it.
      const isSilent =
        view.clip.picture.high.every((value) => value === 0) && view.info.duration_s > duration_s;
      const analysis = isSilent
        ? { file: file.name, channel, info: view.info, clicks: [], snr_db: [], codas: [] }
        : await run("codas.clicks", { file, excerpt, marks: edits.marks });
      shown = { file, edits, channel, view, analysis };
      chosen.excerpt = { ...excerpt, duration_s: view.clip.picture.duration_s };
      remember({ example: chosen.example });
      draw();
    });
  }

  function draw() {
    if (!shown) return;
    const { file, edits, view, analysis } = shown;
    const { start_s: start = 0, duration_s: length = FIRST } = chosen.excerpt;
    workspace.hidden = false;
    reminder.hidden = true;
    fields.write(chosen.excerpt);
    Object.assign(position, { max: view.info.duration_s - length, value: start });
    position.disabled = view.info.duration_s - length < SHORTEST;
    fill(
      about,
      describe(file.name, analysis.info),
      view.note && " It is synthetic: Spyhop made it.",
    );
    const on = {
      zoom: (/** @type {number} */ start_s, /** @type {number} */ duration_s) =>
        look({ start_s, duration_s }),
      point: pick,
    };
    fill(picture, editor({ clip: view.clip, start, analysis, picked }, on));
    move.disabled = remove.disabled = !analysis.clicks.some((click) => click === picked);
    undo.disabled = !edits.canUndo;
    clear.disabled = edits.count === 0;
    fill(
      kept,
      !edits.isKept
        ? "This browser could not keep your edits. Save a table before you leave."
        : edits.count > 0 &&
            `${edits.count} ${edits.count === 1 ? "edit is" : "edits are"} kept in this browser.`,
    );
    const columns = ["From (s)", "Type", "Rhythm", "Intervals (ms)", "Inter-pulse interval", "Use"];
    fill(
      codas,
      analysis.codas.length > 0
        ? table("The codas in this window", columns, analysis.codas.map(codaRow))
        : h("p", {}, "No coda was found in this window."),
    );
  }

  /** @param {Coda} coda */
  function codaRow({ clicks, type, intervals, pulse_interval_ms }) {
    const around = {
      start_s: Math.max(0, clicks[0] - 0.4),
      duration_s: clicks[clicks.length - 1] - clicks[0] + 0.8,
    };
    const vary = () => {
      Object.assign(chosen.excerpt, around);
      location.hash = "#/codas?from=sound";
    };
    return [
      clicks[0].toFixed(3),
      type,
      notation(intervals),
      intervals.map((seconds) => Math.round(1000 * seconds)).join(" "),
      pulse_interval_ms === null ? "unclear" : `${pulse_interval_ms.toFixed(1)} ms`,
      h(
        "div",
        { class: "row" },
        button("Zoom", () => look(around), { class: "small" }),
        button("As a prompt", vary, { class: "small" }),
      ),
    ];
  }

  /** @param {number | undefined} seconds */
  function pick(seconds) {
    picked = seconds;
    time.value = String(seconds ?? "");
    draw();
  }

  /** @param {number} step 1 for the next click, and −1 for the one before. */
  function pickBeside(step) {
    const clicks = shown?.analysis.clicks ?? [];
    const next = (step > 0 ? clicks : clicks.toReversed()).find(
      (click) => picked === undefined || step * (click - picked) > 0,
    );
    if (next === undefined) return;
    pick(next);
    announce(`Click at ${next.toFixed(3)} seconds.`);
  }

  /** @param {(edits: Edits) => void} change */
  function edit(change) {
    if (!shown) return;
    change(shown.edits);
    keep("codas.edited", shown.edits.count > 0 && !chosen.example ? shown.file.name : undefined);
    return look();
  }

  /** @param {number | undefined} from The click that moves to the typed time, if any. */
  function placeClick(from) {
    const to = time.valueAsNumber;
    const isInside = to >= 0 && to < (shown?.view.info.duration_s ?? 0);
    if (!isInside) return fill(kept, "Press on the picture, or type a time within the recording.");
    picked = to;
    edit((edits) => edits.change({ from, to }));
  }

  /** @param {number} factor */
  function zoom(factor) {
    const { start_s = 0, duration_s = FIRST } = chosen.excerpt;
    const isInView = picked !== undefined && picked >= start_s && picked <= start_s + duration_s;
    const middle = (isInView && picked) || start_s + duration_s / 2;
    look({ start_s: middle - (factor * duration_s) / 2, duration_s: factor * duration_s });
  }

  /** @param {number} windows */
  function pan(windows) {
    const { start_s = 0, duration_s = FIRST } = chosen.excerpt;
    look({ start_s: start_s + windows * duration_s });
  }

  /** @param {LabelFormat} format */
  function exportTable(format) {
    tables.start(async ({ run, progress }) => {
      if (!shown) return;
      const { file, channel, edits } = shown;
      const request = {
        file,
        excerpt: { channel, denoise: chosen.excerpt.denoise },
        marks: edits.marks,
        export: format,
      };
      const whole = await run("codas.clicks", request, (share) =>
        progress(share, "Searching the whole recording"),
      );
      const ending = format === "raven" ? "selections" : "labels";
      save(`${file.name.replace(/\.[^.]*$/, "")}.${ending}.txt`, whole.table ?? "", "text/plain");
      fill(outcome, `Saved ${tally(whole.clicks, whole.codas)}.`);
    });
  }

  /** @param {File[]} files */
  function importTable([labels]) {
    tables.start(async ({ run }) => {
      if (!shown) return;
      const { marks } = await run("codas.clicks", {
        file: shown.file,
        excerpt: chosen.excerpt,
        labels,
      });
      await edit((edits) => edits.set(marks));
      fill(outcome, `Read ${tally(marks?.added, marks?.codas)} from ${labels.name}.`);
    });
  }

  const small = { class: "small" };
  const move = button("Move it there", () => placeClick(picked), small);
  const remove = button("Remove it", () => edit((edits) => edits.change({ from: picked })), small);
  const undo = button("Undo", () => edit((edits) => edits.undo()), small);
  const clear = button("Drop all edits", () => edit((edits) => edits.set()), small);
  const workspace = h(
    "div",
    { class: "stack", hidden: true },
    card(
      "Clicks",
      about,
      picture,
      h(
        "p",
        { class: "note" },
        "Drag across the picture to zoom in. Press on a click to pick it, or elsewhere to place one.",
      ),
      h(
        "div",
        { class: "row" },
        button("← Earlier", () => pan(-0.8), small),
        button("Zoom in", () => zoom(0.4), small),
        button("Zoom out", () => zoom(2.5), small),
        button("Later →", () => pan(0.8), small),
        field("Place in the recording", position),
      ),
      h("div", { class: "row" }, fields.elements, toggle("Draw the whole band", fullBand)),
      h("h3", {}, "Correct the detector"),
      form(
        () => placeClick(undefined),
        button("Previous click", () => pickBeside(-1), small),
        button("Next click", () => pickBeside(1), small),
        field("Time (s)", time),
        h("button", small, "Add a click"),
        [move, remove, undo, clear],
      ),
      kept,
    ),
    card("Codas", codas),
    card(
      "Tables",
      h(
        "p",
        {},
        "A saved table covers the whole recording, with your edits, in the recording's own time.",
      ),
      h(
        "div",
        { class: "row" },
        button("Save a Raven table", () => exportTable("raven")),
        button("Save Audacity labels", () => exportTable("audacity")),
      ),
      dropZone(
        "Drop a Raven table or Audacity labels here to use them in place of your edits",
        importTable,
      ),
      tables.element,
      outcome,
    ),
  );
  const edited = recall("codas.edited");
  const reminder = callout(
    "plain",
    "",
    `Your edits to ${edited} are kept. Choose that file again to go on.`,
  );
  reminder.hidden = !edited;

  const onChoice = () => {
    picked = undefined;
    fill(outcome);
    look();
  };
  fill(
    root,
    heading(
      "Analyse a recording",
      "Find the clicks, group them into codas and name their rhythms. Only the window in view is read, so a file of gigabytes opens at once.",
    ),
    card(
      "A recording",
      sourcePicker(onChoice, { signal, example: params.get("example") }),
      reminder,
      task.element,
    ),
    workspace,
  );
  if (chosen.files.length > 0) look();
}
