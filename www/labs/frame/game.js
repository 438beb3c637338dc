// A game of one of the interactive proofs: its moves, its status line and its transcript.

import { button, callout, card, dropZone } from "../../ui/controls.js";
import { announce, fill, h, save } from "../../ui/dom.js";
import { percent, sentence } from "../../ui/format.js";
import { Task } from "../../ui/task.js";
import { apply } from "./frame.js";
import { readText } from "./source.js";
import { Stepper } from "./stepper.js";

/** @import { Jobs } from "../../pkg/dist/types/jobs.js" */
/** @import { Child } from "../../ui/dom.js" */
/** @import { Work } from "../../ui/task.js" */
/** @import { Changes, Scene } from "./frame.js" */

/** @typedef {"labs.colouring" | "labs.bid" | "labs.isomorphism" | "labs.sumcheck"} Protocol */
/** @template {Protocol} Job @typedef {NonNullable<Jobs[Job]["request"]["setup"]>} Setup */
/** @template {Protocol} Job @typedef {NonNullable<Jobs[Job]["request"]["moves"]>[number]} Move */
/** @template {Protocol} Job @typedef {Jobs[Job]["report"]["table"]} Table */

/**
 * @template {Protocol} Job
 * @typedef {{ setup: Setup<Job>, moves: Move<Job>[], coins: string[], table: Table<Job> }} Position
 */

/**
 * @template {Protocol} Job
 * @typedef {object} Play
 * @property {(params: URLSearchParams) => Setup<Job>} setup Reads the instance from the address.
 * @property {Move<Job>[]} [opening] Moves that are made before the visitor's first.
 * @property {(table: Table<Job>) => string | null} label What Step will do, or null if nothing is left.
 * @property {(position: Position<Job>) => void} draw
 */

/**
 * Put `element` on the page, and call `change({})` to begin.
 * @template {Protocol} Job
 */
export class Game {
  #status = h("div", { class: "lab-status" });
  #play;

  /**
   * @param {Scene} scene
   * @param {Job} job
   * @param {Play<Job>} play
   */
  constructor(scene, job, play) {
    this.scene = scene;
    this.job = job;
    this.#play = play;
    /** @type {Stepper<Position<Job>>} */
    this.stepper = new Stepper(scene.signal, {
      start: (work) => this.#start(scene.params, work),
      step: (position, work) =>
        this.#after(position, [/** @type {Move<Job>} */ ({ do: "next" })], work),
      label: ({ table }) => play.label(table),
      draw: play.draw,
    });
    this.element = [this.stepper.element, this.#status];
  }

  /**
   * Starts a game on a changed instance. If that is refused, the old game and its link stay.
   * @param {Changes} changes
   */
  change(changes) {
    return this.stepper.reset(async (work) => {
      const position = await this.#start(
        apply(new URLSearchParams(this.scene.params), changes),
        work,
      );
      this.scene.update(changes);
      return position;
    });
  }

  /**
   * Makes the moves that `choose` gives when their turn comes, as one step of the history.
   * @param {(table: Table<Job>) => Move<Job>[]} choose
   */
  move(choose) {
    return this.stepper.advance((position, work) => {
      const moves = choose(position.table);
      return moves.length ? this.#after(position, moves, work) : position;
    });
  }

  /**
   * Says how the game stands.
   * @param {Parameters<typeof callout>} parts
   */
  say(...parts) {
    fill(this.#status, callout(...parts));
    announce(
      parts
        .slice(1)
        .flat()
        .map((part) => (part instanceof Node ? part.textContent : part || ""))
        .join(" "),
    );
  }

  /**
   * Says which check has failed.
   * @param {{ check: string, reason: string }} rejection
   * @param {Child} [advice]
   */
  sayRejected({ check, reason }, advice) {
    this.say("bad", `Rejected at the ${check} check`, sentence(reason), " ", advice);
  }

  /**
   * Runs this game's job, with the page's seed.
   * @param {Work} work
   * @param {{ setup: Setup<Job>, moves: Move<Job>[], coins?: string[], games?: number, transcript?: boolean }} request
   * @param {(played: number) => void} [onProgress]
   * @returns {Promise<Jobs[Job]["report"]>}
   */
  run({ run }, request, onProgress) {
    const seeded = /** @type {Jobs[Job]["request"]} */ ({ ...request, seed: this.scene.seed });
    return run(this.job, seeded, onProgress);
  }

  /** A card that saves this game's transcript, and checks anybody's. */
  transcripts() {
    const [task, result] = [new Task(this.scene.signal), h("div", { role: "status" })];
    const keep = () =>
      task.start(async (work) => {
        if (!this.stepper.state) return;
        const { setup, moves, coins } = this.stepper.state;
        const { transcript } = await this.run(work, { setup, moves, coins, transcript: true });
        save(`${this.job.replace("labs.", "")}-transcript.json`, transcript ?? "");
      });
    const judge = (/** @type {File[]} */ [file]) =>
      task.start(async ({ run }) => {
        fill(result);
        const { outcome, rounds } = await run("labs.transcript", {
          text: await readText(file, 16_000),
        });
        fill(
          result,
          outcome.verdict === "accept"
            ? callout(
                "good",
                "The messages pass",
                `${count(rounds, "round")}. So would a forgery: a recording cannot show that each question came after the message it answers.`,
              )
            : callout("bad", `Fails the ${outcome.check} check`, sentence(outcome.reason)),
        );
      });
    return card(
      "Transcripts",
      h("div", { class: "row" }, button("Save this transcript", keep)),
      dropZone("Drop a transcript here to check it", judge),
      task.element,
      result,
    );
  }

  /**
   * @param {URLSearchParams} params
   * @param {Work} work
   */
  #start(params, work) {
    return this.#after(
      { setup: this.#play.setup(params), moves: [], coins: [] },
      this.#play.opening ?? [],
      work,
    );
  }

  /**
   * @param {Omit<Position<Job>, "table">} position
   * @param {Move<Job>[]} more
   * @param {Work} work
   * @returns {Promise<Position<Job>>}
   */
  async #after({ setup, moves: made, coins: tossed }, more, work) {
    const moves = [...made, ...more];
    const { table, coins } = await this.run(work, { setup, moves, coins: tossed });
    return { setup, moves, coins, table };
  }
}

/**
 * A probability as a percentage, or as "1 in …" where that would round to nothing.
 * @param {number} share
 */
export function chance(share) {
  if (share === 0 || share >= 0.001) return percent(share);
  if (share > 1e-6) return `1 in ${Math.round(1 / share).toLocaleString("en")}`;
  if (share < 1e-14) return `1 in 10^${Math.floor(-Math.log10(share))}`;
  const words = new Intl.NumberFormat("en", {
    notation: "compact",
    compactDisplay: "long",
    maximumSignificantDigits: 2,
  });
  return `1 in ${words.format(1 / share)}`;
}

/**
 * @param {number} number
 * @param {string} thing
 */
export function count(number, thing) {
  return `${number.toLocaleString("en")} ${thing}${number === 1 ? "" : "s"}`;
}

/**
 * The entry of the address that names one of `options`, or else the first of them.
 * @template {string} Option
 * @param {Record<Option, string>} options
 * @param {string | null} entry
 */
export function oneOf(options, entry) {
  const all = /** @type {Option[]} */ (Object.keys(options));
  return all.find((option) => option === entry) ?? all[0];
}
