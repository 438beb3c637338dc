// The synthesis panel, for either family of model: a prompt, a preset, and the answers.

import { SpyhopError } from "../pkg/error.js";
import { button, callout, card, field, form, select } from "../ui/controls.js";
import { announce, fill, h } from "../ui/dom.js";
import { sentence } from "../ui/format.js";
import { Task } from "../ui/task.js";
import { heardIn, Results } from "./results.js";
import { rhythmPicker } from "./rhythm.js";
import { settingsPanel } from "./settings.js";
import { chosen, describe, excerptFields, sourcePicker } from "./source.js";
import "./style.js";

/** @import { CodaRequest } from "../pkg/dist/types/codas.js" */
/** @import { WhamProgress } from "../pkg/dist/types/wham.js" */
/** @import { Visit } from "../shell/pages.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { Work } from "../ui/task.js" */
/** @import { Answer } from "./results.js" */

/**
 * @typedef {object} Voice A model, as the panel needs it.
 * @property {"codas.coda" | "wham.coda"} job
 * @property {() => CodaRequest} request What its requests add, such as the model's files.
 * @property {Record<string, string>} presets Labels by name. The empty name leaves it to the model.
 * @property {boolean} [isQuick] Whether to answer as soon as there is a prompt.
 * @property {Child} [beside] Shown beside the button.
 * @property {(work: Work, requests: CodaRequest[]) => Promise<void>} [prepare] Awaited before they run.
 * @property {(status: WhamProgress) => string} [describe] Words for what a slow model is doing.
 */

const KINDS = { rhythm: "A rhythm", sound: "A sound", nothing: "Nothing" };
/** The seconds of a long recording that are taken until the visitor says otherwise. */
const FIRST_WINDOW_S = 10;

/**
 * @param {Visit} visit
 * @param {Voice} voice
 * @returns {{ element: HTMLElement, make: () => Promise<void> }}
 */
export function studio({ params, remember, signal }, voice) {
  const task = new Task(signal);
  const soon = () => voice.isQuick && make();
  const rhythm = rhythmPicker(params.get("rhythm") ?? "1+1+3", soon, signal);
  const excerpt = excerptFields(() => (chosen.excerpt = excerpt.read()));
  const about = h("div", { class: "stack" });
  const preset = select(voice.presets, params.get("preset"), { onchange: soon });
  const count = h("input", { type: "number", min: 1, max: 100, value: 1 });
  const seed = h("input", { inputmode: "numeric", size: 10, placeholder: "a new one" });
  // A link's seed repeats its coda once. After that each press gives a new one.
  let linkedSeed = params.get("seed") ?? "";
  const settings = settingsPanel(params);
  /** A synthetic WAV that waits for the recording that it was made from. @type {File | undefined} */
  let remaking;

  const onSound = async () => {
    setKind("sound");
    if (await task.start(introduce)) await (remaking ? make(remaking) : soon());
  };
  const results = new Results((file) => {
    Object.assign(chosen, { files: [file], example: undefined, excerpt: {} });
    onSound();
  });
  const panels = {
    rhythm: rhythm.element,
    sound: h(
      "div",
      { class: "stack" },
      sourcePicker(onSound, { signal, multiple: true, example: params.get("example") }),
      about,
    ),
    nothing: h("p", {}, "The model invents the rhythm, the clicks and the sea behind them."),
  };
  const switches = Object.entries(KINDS).map(([value, label]) =>
    button(
      label,
      () => {
        setKind(value);
        if (value !== "sound") soon();
        else if (chosen.files.length > 0) onSound();
      },
      { value },
    ),
  );
  let kind = "";
  /** @param {string} wanted */
  function setKind(wanted) {
    kind = Object.hasOwn(KINDS, wanted) ? wanted : "rhythm";
    for (const control of switches)
      control.setAttribute("aria-pressed", String(control.value === kind));
    for (const [name, panel] of Object.entries(panels)) panel.hidden = name !== kind;
  }

  /**
   * Says what the chosen recordings are, and offers their channel and window.
   * @param {Work} work
   */
  async function introduce({ run }) {
    const [file, ...others] = chosen.files;
    fill(about);
    chosen.excerpt.duration_s ??= FIRST_WINDOW_S;
    excerpt.write(chosen.excerpt);
    const view =
      others.length === 0 && (await run("codas.view", { file, excerpt: { duration_s: 0.01 } }));
    const again = () => {
      const heard = view && view.note?.recording;
      if (!heard) return make(file);
      remaking = file;
      fill(about, callout("plain", "", `Now choose its prompt, ${heard.file}.`));
    };
    fill(
      about,
      h("p", {}, view ? describe(file.name, view.info) : `${chosen.files.length} recordings.`),
      view &&
        view.note &&
        h(
          "p",
          {},
          `Spyhop made this with seed ${view.note.seed}. `,
          button("Make it again", again, { class: "small" }),
        ),
      form(press, excerpt.elements, h("a", { href: "#/codas/analyse" }, "Pick the window by eye")),
    );
    return true;
  }

  /** @returns {{ name: string, request: CodaRequest }[]} */
  function prompts() {
    if (kind === "nothing") return [{ name: "nothing", request: {} }];
    if (kind === "rhythm") return [{ name: rhythm.value(), request: { rhythm: rhythm.value() } }];
    if (chosen.files.length === 0) throw new Error("choose a recording first");
    return chosen.files.map((file) => ({
      name: file.name,
      request: { file, excerpt: excerpt.read() },
    }));
  }

  /** @param {File} [again] A synthetic WAV, whose own settings then count. */
  async function make(again) {
    remaking = undefined;
    await task.start(async (work) => {
      const { run, progress } = work;
      const digits = seed.value.trim() || linkedSeed;
      linkedSeed = "";
      if (!/^\d{0,15}$/.test(digits))
        throw new Error("a seed is a whole number of up to 15 digits");
      if (!count.validity.valid) throw new Error("a batch has 1 to 100 codas");
      const set = settings.read();
      const choices = {
        preset: preset.value || undefined,
        seed: digits ? Number(digits) : undefined,
      };
      /** @type {CodaRequest} */
      const shared = again ? { again } : { ...choices, set, count: count.valueAsNumber || 1 };
      const [all, answers, faults] = [
        prompts(),
        /** @type {Answer[]} */ ([]),
        /** @type {string[]} */ ([]),
      ];
      const wholes = all.map(({ request }) => ({
        ...voice.request(),
        ...request,
        ...shared,
        show: true,
      }));
      await voice.prepare?.(work, wholes);
      for (const [index, { name }] of all.entries()) {
        try {
          const whole = wholes[index];
          const report = await run(voice.job, whole, ({ done, grid, status }) => {
            const share =
              status?.share ??
              grid.tokens.filter((token) => token >= 0).length / grid.tokens.length;
            const words = (status && voice.describe?.(status)) ?? "Writing tokens";
            progress((index + (done + share) / (whole.count ?? 1)) / all.length, words);
            if (!voice.isQuick && grid.tokens.length > 0) results.watch(grid);
          });
          answers.push(...report.takes.map((made) => ({ name, report, made })));
        } catch (error) {
          if (!(error instanceof SpyhopError && error.fault === "input")) throw error;
          faults.push(error.message);
        }
      }
      if (answers.length === 0) throw new Error([...new Set(faults)].join("; "));
      results.show(answers, faults.map(sentence));
      settings.hint(answers[0].report.settings);
      announce(`Made a synthetic coda of ${heardIn(answers[0].made)}.`);
      const prompt = { rhythm: { rhythm: rhythm.value() }, sound: { example: chosen.example } }[
        kind
      ];
      if (!again)
        remember({
          from: kind,
          ...prompt,
          preset: choices.preset,
          seed: answers[0].made.seed,
          ...set,
        });
    });
  }

  const press = () => make();
  setKind(params.get("from") ?? (params.has("example") ? "sound" : "rhythm"));
  if (kind !== "sound") soon();
  else if (chosen.files.length > 0) onSound();

  const element = h(
    "div",
    { class: "studio" },
    card(
      "Give it a prompt",
      h("div", { class: "row", role: "group", "aria-label": "Kind of prompt" }, switches),
      Object.values(panels),
      form(
        press,
        field("Preset", preset),
        field("How many", count),
        field("Seed", seed),
        h("button", { class: "primary" }, "Make a coda"),
        voice.beside,
      ),
      task.element,
      settings.element,
    ),
    results.element,
  );
  return { element, make: press };
}
