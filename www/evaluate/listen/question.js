// One question of a study: its clips, a few plays of each, and a forced choice.

import { spectrogram } from "../../codas/sonogram.js";
import { button } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";

/** @import { OpenStudy } from "../../pkg/dist/types/evaluate.js" */
/** @import { Sitting } from "./sitting.js" */

const PROMPTS = {
  pairs: "One is a whale. Which is synthetic?",
  mixed: "Is this a whale, or synthetic?",
  spectrograms: "Listen and look. Which is synthetic?",
};

/**
 * @param {OpenStudy} study
 * @param {Sitting} sitting Its plays are counted as they start.
 * @param {{ speaker: HTMLAudioElement, onPlay: () => void, onChoice: (choice: number | null) => void }} room
 */
export function question({ questions, max_plays }, sitting, { speaker, onPlay, onChoice }) {
  const { part, clips, pictures } = questions[sitting.order[sitting.done]];
  const letters = clips.length === 2 ? ["A", "B"] : ["the clip"];
  const options =
    clips.length === 2 ? ["A is synthetic", "B is synthetic"] : ["A whale", "Synthetic"];
  const choices = options.map((label, choice) =>
    button(label, () => onChoice(choice), { class: "primary" }),
  );
  const left = clips.map(() => h("span", { class: "note" }));
  const players = clips.map((clip, at) =>
    button(`Play ${letters[at]}`, () => {
      sitting.plays[at]++;
      onPlay();
      update();
      URL.revokeObjectURL(speaker.src);
      speaker.src = URL.createObjectURL(new Blob([clip], { type: "audio/wav" }));
    }),
  );
  function update() {
    players.forEach((player, at) => {
      player.disabled = sitting.plays[at] >= max_plays;
      fill(left[at], `Plays left: ${max_plays - sitting.plays[at]}`);
    });
    choices.forEach((choice) => (choice.disabled = clips.some((_, at) => sitting.plays[at] === 0)));
  }
  update();
  const clip = (/** @type {HTMLElement} */ player, /** @type {number} */ at) =>
    h(
      "div",
      { class: "stack listening-clip" },
      pictures[at] &&
        h(
          "div",
          { role: "img", "aria-label": `The spectrogram of ${letters[at]}` },
          spectrogram(pictures[at]),
        ),
      player,
      left[at],
    );
  return [
    h("p", { class: "eyebrow" }, `Question ${sitting.done + 1} of ${questions.length}`),
    h("progress", {
      max: questions.length,
      value: sitting.done,
      "aria-label": "Questions answered",
    }),
    h("h2", { tabindex: -1 }, PROMPTS[part]),
    h("div", { class: "columns" }, players.map(clip)),
    h(
      "div",
      { class: "row" },
      choices,
      button("I cannot hear it: skip", () => onChoice(null), { class: "small" }),
    ),
  ];
}
