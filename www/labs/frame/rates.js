// Rates measured over many games, drawn against what theory gives.

import { Chart } from "../../ui/chart.js";
import { button } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { percent, rateInWords, whole } from "../../ui/format.js";
import { Task } from "../../ui/task.js";
import { chance } from "./game.js";

/** @import { Survivors } from "../../pkg/dist/types/labs.js" */
/** @import { Axis, Series } from "../../ui/chart.js" */
/** @import { Work } from "../../ui/task.js" */
/** @import { Game, Protocol, Setup } from "./game.js" */

const FIRST_GAMES = 1000;
const MORE_GAMES = 10_000;

/**
 * @template {Protocol} Job
 * @typedef {object} Study
 * @property {string} title
 * @property {Axis} x
 * @property {string} y What the rate is of.
 * @property {(setup: Setup<Job>) => { x: number, setup: Setup<Job> }[]} [sweep]
 *   Instances whose rates of winning are drawn. By default one instance's are, round by round.
 * @property {(x: number) => string} lastInWords Introduces the last point.
 */

/**
 * Put `element` on the page, and call `follow` whenever the game is drawn.
 * @template {Protocol} Job
 */
export class Rates {
  #game;
  #study;
  #task;
  #chart;
  #summary = h("p", { class: "note lab-rates" });
  /** @type {Setup<Job> | undefined} */
  #setup;
  /** @type {(Survivors & { x: number })[]} */
  #points = [];
  /** @type {number | undefined} */
  #here;

  /**
   * @param {Game<Job>} game
   * @param {Study<Job>} study
   */
  constructor(game, study) {
    this.#game = game;
    this.#study = study;
    this.#task = new Task(game.scene.signal);
    this.#chart = new Chart(study.title, { height: 230 });
    const buttons = [FIRST_GAMES, MORE_GAMES].map((games) =>
      button(`Play ${games.toLocaleString("en")} games`, () => this.#measure(games), {
        class: "small",
      }),
    );
    this.element = h(
      "div",
      { class: "stack" },
      this.#chart.element,
      this.#summary,
      h("div", { class: "row" }, buttons),
      this.#task.element,
    );
  }

  /**
   * Measures an instance, unless it is the last one.
   * @param {Setup<Job>} setup
   * @param {{ here?: number, costly?: boolean }} [options] Where on the curve the visitor stands,
   *   and whether the games should wait to be asked for.
   */
  follow(setup, { here, costly = false } = {}) {
    this.#here = here;
    if (JSON.stringify(setup) !== JSON.stringify(this.#setup)) {
      [this.#setup, this.#points] = [setup, []];
      fill(this.#summary, costly && "These games take a while, so they wait for you.");
      if (!costly) this.#measure(FIRST_GAMES);
      else {
        this.#task.cancel();
        this.#chart.element.hidden = true;
      }
    }
    this.#draw();
  }

  /** @param {number} games */
  #measure(games) {
    const setup = this.#setup;
    if (!setup) return;
    this.#task.start(async (work) => {
      const sweep = this.#study.sweep?.(setup);
      const cases = sweep ?? [{ x: 0, setup }];
      const points = [];
      for (const [index, { x, setup }] of cases.entries()) {
        const onProgress = (/** @type {number} */ played) =>
          work.progress((index + played / games) / cases.length, `Game ${whole(played)}`);
        const { batch } = await this.#game.run(work, { setup, moves: [], games }, onProgress);
        if (batch)
          points.push(
            ...(sweep ? [{ ...batch.wins, x }] : batch.curve.map((at, x) => ({ ...at, x }))),
          );
      }
      this.#points = points;
      const { x, measured, predicted } = points[points.length - 1];
      fill(
        this.#summary,
        `${this.#study.lastInWords(x)}: ${rateInWords(measured)}. Theory gives ${chance(predicted)}.`,
      );
      this.#draw();
    });
  }

  #draw() {
    if (this.#points.length === 0) return;
    const theory = this.#points.map(({ x, predicted }) => ({ x, y: predicted }));
    const stride = Math.ceil(theory.length / 21);
    const measured = this.#points
      .filter((_, index) => index % stride === 0)
      .map(({ x, measured }) => ({ x, y: measured.rate, ...measured.interval }));
    const reached = theory.filter(({ x }) => x <= (this.#here ?? -1));
    /** @type {Series[]} */
    const series = [
      { name: "Theory", points: theory, style: "dashed", colour: 3 },
      { name: "Measured, with 95% intervals", points: measured, style: "dots", colour: 1 },
    ];
    if (reached.length)
      series.push({ name: "This game", points: reached, style: "line-dots", colour: 2 });
    const format = (/** @type {number} */ share) => percent(share, 0);
    this.#chart.draw({ x: this.#study.x, y: { label: this.#study.y, min: 0, format }, series });
  }
}

/**
 * The share of games that last, round by round.
 * @template {Protocol} Job
 * @param {Game<Job>} game
 */
export function survival(game) {
  const lastInWords = (/** @type {number} */ rounds) => `Past round ${rounds}`;
  return new Rates(game, {
    title: "Survival round by round",
    x: { label: "Rounds" },
    y: "Provers not yet caught",
    lastInWords,
  });
}
