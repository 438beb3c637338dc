// What a model made: prompt, codec and answer on one time axis, and the rest of the batch.

import { button, callout, table } from "../ui/controls.js";
import { fill, h, save } from "../ui/dom.js";
import { playButton, sonogram } from "./sonogram.js";
import { TokenView } from "./tokens.js";

/** @import { CodaReport, Made, TokenGrid } from "../pkg/dist/types/codas.js" */

/** @typedef {{ name: string, report: CodaReport, made: Made }} Answer */

/**
 * What the detector hears in a generated sound.
 * @param {Made} made
 */
export function heardIn({ clicks, codas }) {
  const types = [...new Set(codas.map((coda) => coda.type))].slice(0, 4).join(", ");
  return `${clicks.length} click${clicks.length === 1 ? "" : "s"}${types && `: ${types}`}`;
}

export class Results {
  #sounds = h("div", { class: "stack" });
  #batch = h("div", { class: "stack" });
  #tokens = new TokenView();
  #tokenCard = h(
    "section",
    { class: "card stack" },
    h("h2", {}, "How it was written"),
    h(
      "p",
      { class: "note" },
      "The codec turns sound into this grid. At each step the model guesses every masked token, and keeps some of its guesses.",
    ),
    this.#tokens.element,
  );
  #soundCard = h(
    "section",
    { class: "card stack" },
    h("h2", {}, "The answer"),
    this.#sounds,
    this.#batch,
  );
  element = h("div", { class: "stack", hidden: true }, this.#soundCard, this.#tokenCard);
  #reuse;

  /** @param {(file: File) => unknown} reuse Takes an answer as the next prompt. */
  constructor(reuse) {
    this.#reuse = reuse;
  }

  /**
   * Shows a grid that is still being written.
   * @param {TokenGrid} grid
   */
  watch(grid) {
    this.#soundCard.hidden = true;
    this.element.hidden = false;
    this.#tokens.show(grid);
  }

  /**
   * @param {Answer[]} answers At least one.
   * @param {string[]} faults Why some prompts have none.
   */
  show(answers, faults) {
    this.element.hidden = this.#soundCard.hidden = false;
    const row = (/** @type {Answer} */ answer) => [
      answer.name,
      answer.made.seed,
      heardIn(answer.made),
      h(
        "div",
        { class: "row" },
        playButton(fileName(answer), answer.made.wav),
        button("Show", () => this.#open(answer), { class: "small" }),
        saveButton(answer, "Save"),
      ),
    ];
    const saveAll = async () => {
      for (const answer of answers) {
        save(fileName(answer), answer.made.wav, "audio/wav");
        // Browsers drop downloads that come too quickly.
        await new Promise((resolve) => setTimeout(resolve, 150));
      }
    };
    fill(
      this.#batch,
      faults.map((fault) => callout("bad", "", fault)),
      answers.length > 1 && [
        table("The batch", ["Prompt", "Seed", "The detector hears", "Sound"], answers.map(row)),
        h("p", {}, button("Save all", saveAll, { class: "small" })),
      ],
    );
    this.#open(answers[0]);
  }

  /** @param {Answer} answer */
  #open(answer) {
    const { report, made } = answer;
    const { prompt, reconstruction } = report;
    const reuse = () => this.#reuse(new File([made.wav], fileName(answer)));
    const sounds = [
      prompt && { title: "Prompt", ...prompt, beside: answer.name },
      reconstruction && {
        title: "Codec only",
        ...reconstruction,
        beside: "the prompt as tokens, with none rewritten",
      },
      made.picture && {
        title: "Synthetic coda",
        picture: made.picture,
        wav: made.wav,
        beside: heardIn(made),
      },
    ].flatMap((sound) => sound || []);
    const longest = Math.max(...sounds.map(({ picture }) => picture.duration_s));
    const draw = (/** @type {(typeof sounds)[number]} */ sound) => {
      const { element } = sonogram(sound);
      element.style.setProperty("--span", `${(100 * sound.picture.duration_s) / longest}%`);
      return element;
    };
    fill(
      this.#sounds,
      sounds.map(draw),
      report.warnings.map((warning) => callout("warn", "", warning)),
      h(
        "div",
        { class: "row" },
        saveButton(answer, "Save as WAV"),
        button("Use as the prompt", reuse, { class: "small" }),
      ),
      h(
        "p",
        { class: "note" },
        `Made by ${report.model} (${report.preset}, seed ${made.seed}) in ${report.seconds.toFixed(2)} s on the ${report.backend.toUpperCase()}. The file says that it is synthetic, and how to make it again.`,
      ),
    );
    if (made.grid) this.#tokens.show(made.grid, report.row_names);
    this.#tokens.replay();
  }
}

/** @param {Answer} answer */
function fileName({ name, made }) {
  const stem = name.replace(/\.[a-z]\w{1,4}$/i, "").replace(/[^\p{L}\p{N}+_.-]+/gu, "-");
  return `synthetic-${stem.slice(0, 60)}-seed${made.seed}.wav`;
}

/**
 * @param {Answer} answer
 * @param {string} label
 */
function saveButton(answer, label) {
  return button(label, () => save(fileName(answer), answer.made.wav, "audio/wav"), {
    class: "small",
  });
}
