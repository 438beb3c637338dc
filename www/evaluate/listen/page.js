// A blind listening test: the visitor's own ten pairs, or a study that a researcher sent.

import { button, callout, card, dropZone, field, heading } from "../../ui/controls.js";
import { fill, h, save } from "../../ui/dom.js";
import { percent, rateInWords } from "../../ui/format.js";
import { Task } from "../../ui/task.js";
import { filePicker } from "../inputs.js";
import { reportButtons, stages } from "../results.js";
import { question } from "./question.js";
import { buildCard, mergeCard } from "./research.js";
import { answerSheet, keepSitting, keepStudy, keptStudy, sittingOf } from "./sitting.js";

/** @import { StudyKey } from "../../pkg/dist/types/evaluate.js" */
/** @import { Work } from "../../ui/task.js" */
/** @import { Sitting } from "./sitting.js" */

/**
 * The end of a researcher's study: comments, a name, and the file to send back.
 * @param {Sitting} sitting
 */
function farewell(sitting) {
  sitting.listener ||= `listener ${crypto.getRandomValues(new Uint32Array(1))[0]}`;
  const [comments, listener] = [
    h("textarea", { rows: 4 }, sitting.comments),
    h("input", { value: sitting.listener }),
  ];
  const note = () =>
    keepSitting(Object.assign(sitting, { comments: comments.value, listener: listener.value }));
  [comments, listener].forEach((control) => control.addEventListener("input", note));
  note();
  const send = () => save(answerSheet(sitting).name, answerSheet(sitting));
  return [
    h("h2", { tabindex: -1 }, "That was the last one"),
    field("What gave the synthetic clips away, if anything did?", comments),
    h(
      "div",
      { class: "row" },
      field("A name for your answers", listener),
      button("Save my answers", send, { class: "primary" }),
    ),
    h(
      "p",
      { class: "note" },
      "Send the file to whoever sent you the study. Only they can score it.",
    ),
  ];
}

/**
 * The end of the visitor's own test.
 * @param {Sitting} sitting
 * @param {Work["run"]} run
 */
async function score(sitting, run) {
  const files = [
    new File([JSON.stringify(sitting.key)], "key"),
    answerSheet({ ...sitting, listener: "visitor" }),
  ];
  const report = await run("evaluate.merge", { files });
  const [{ accuracy, beats_chance, experts }] = report.summary;
  const title = beats_chance
    ? "You can tell them apart"
    : "That does not show that you can tell them apart";
  return [
    h("h2", { tabindex: -1 }, `You found ${accuracy.successes} of ${accuracy.trials}`),
    callout(
      beats_chance ? "good" : "plain",
      title,
      `Your accuracy is ${rateInWords(accuracy)}. Guessing scores 50%.`,
    ),
    h(
      "p",
      {},
      `The thesis's experts scored ${percent(experts ?? 0, 0)} by ear. They heard the published WhAM; you heard ${report.provenance.model}.`,
    ),
    reportButtons(report),
  ];
}

/** @param {import("../../shell/pages.js").Visit} visit */
export async function mount({ root, signal }) {
  const task = new Task(signal);
  const speaker = h("audio", { autoplay: true });
  const booth = h("section", { class: "card stack listening", hidden: true });
  const natural = filePicker("Drop ten natural codas of your own", { examples: true });

  /** @type {(file: File, run: Work["run"], key?: StudyKey) => Promise<void>} */
  const sit = async (file, run, key) => {
    const study = await run("evaluate.listen", { study: file });
    const sitting = { key, ...sittingOf(study) };
    const isKept = (await keepStudy(file)) && keepSitting(sitting);
    const onChoice = (/** @type {number | null} */ choice) => {
      sitting.choices[sitting.order[sitting.done++]] = choice;
      keepSitting(Object.assign(sitting, { plays: [0, 0] }));
      speaker.pause();
      task.start(({ run }) => show(run));
    };
    const leave = async () => {
      await keepStudy();
      [booth.hidden, lobby.hidden] = [true, false];
    };
    const show = async (/** @type {Work["run"]} */ run) => {
      const isOver = sitting.done === sitting.order.length;
      const room = { speaker, onChoice, onPlay: () => keepSitting(sitting) };
      const view = !isOver
        ? question(study, sitting, room)
        : sitting.key
          ? await score(sitting, run)
          : farewell(sitting);
      fill(
        booth,
        !isKept &&
          callout(
            "warn",
            "",
            "This browser will not keep your progress, so do not reload the page.",
          ),
        view,
        h(
          "div",
          { class: "row" },
          button(`Leave “${study.title}”`, leave, { class: "small breakable" }),
        ),
      );
      [booth.hidden, lobby.hidden] = [false, true];
      booth.querySelector("h2")?.focus();
    };
    await show(run);
  };
  const quick = () =>
    task.start(async ({ run, progress }) => {
      const request = { natural: await natural.files(), title: "Ten pairs" };
      const { study, key } = await run(
        "evaluate.study",
        { ...request, questions: [10, 0, 0] },
        stages(progress),
      );
      await sit(new File([study], "the test"), run, key);
    });

  const lobby = h(
    "div",
    { class: "stack" },
    h(
      "div",
      { class: "columns" },
      card(
        "Ten pairs, two minutes",
        h(
          "p",
          {},
          "Each pair is a real sperm whale coda and WhAM-mini's variation of it. You may play each clip three times. Headphones help.",
        ),
        h("div", { class: "row" }, button("Start listening", quick, { class: "primary" })),
        h("details", {}, h("summary", {}, "Use other codas"), natural.element),
      ),
      card(
        "Someone sent you a study",
        h("p", {}, "Your progress stays in this browser, so you can stop and come back."),
        dropZone("Drop the study's file", ([file]) => task.start(({ run }) => sit(file, run))),
      ),
    ),
    h("div", { class: "columns" }, buildCard(signal), mergeCard(signal)),
  );
  fill(
    root,
    heading(
      "You be the evaluator",
      "A blind test: nothing but the sound tells the whale from the machine.",
    ),
    task.element,
    booth,
    lobby,
    speaker,
  );
  const kept = await keptStudy();
  if (kept) task.start(({ run }) => sit(kept, run));
}
