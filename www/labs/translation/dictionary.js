// The visitor drags glyphs onto creatures, while the exact MLE plays alongside.

import { Chart } from "../../ui/chart.js";
import { button, card } from "../../ui/controls.js";
import { fill, h, s } from "../../ui/dom.js";
import { percent, rateInWords, whole } from "../../ui/format.js";
import { Task } from "../../ui/task.js";
import { Bench, cleared, list, numbers } from "../frame/bench.js";
import { Drawing } from "../frame/drawing.js";
import { board } from "../frame/frame.js";
import { count } from "../frame/game.js";
import { Source } from "../frame/source.js";
import {
  boundInWords,
  drawDictionaries,
  drawSource,
  drawTarget,
  glyph,
  targetName,
} from "./pictures.js";

/** @import { DictionaryReport, DictionaryRequest } from "../../pkg/dist/types/labs.js" */
/** @import { Entries, State, Status } from "../frame/bench.js" */
/** @import { Scene } from "../frame/frame.js" */

const MOVES = ["heard", "guess", "truth"];

/** More sentences than any language here has. */
const ALL = "4096";

const FOOD_WEB =
  "orca seal\norca tuna\nseal cod\nseal squid\ntuna squid\nsquid squid\nsquid krill\ncod krill\ncod cod";

/**
 * @param {Scene} scene
 * @param {boolean} cheating Whether the goal is a wrong dictionary with fewer misses than the truth.
 */
export function dictionary(scene, cheating) {
  const source = new Drawing("What the strangers say", 360, 360);
  const target = new Drawing("What is plausible", 360, 360);
  const dictionaries = new Drawing("The dictionaries", 360, 200);
  const [census, ambiguities] = [
    new Chart("Translators by their misses", { height: 220 }),
    h("p", { class: "lab-census" }),
  ];
  /** @type {number | undefined} */
  let held;

  const size = cheating
    ? { n: "7", r: "5", alpha: "0.33", heard: ALL }
    : { n: "6", r: "5", alpha: "1", heard: "3" };
  /** @type {Bench<DictionaryReport>} */
  const bench = new Bench(scene, {
    defaults: {
      ...size,
      p: "0.5",
      budget: "2000000",
      target: "",
      world: String(scene.seed ?? ""),
      guess: "",
      truth: "",
    },
    moves: MOVES,
    run: (entries, work) => work.run("labs.dictionary", requestFor(entries)),
    pin: ({ seed, model }) => ({ world: seed, n: model.n }),
    next({ entries, report: { heard, sentences } }) {
      if (heard.length < sentences) return ["Listen", { heard: heard.length + 1 }];
      return entries.truth ? null : ["Reveal the truth", { truth: "shown" }];
    },
    draw(state) {
      const { report, entries } = state;
      const guess = guessIn(state);
      if (held !== undefined && held >= guess.length) held = undefined;
      source.draw(
        `${report.heard.length} of ${count(report.sentences, "sentence")}. Drag a glyph onto a creature, or tap one and then the other.`,
        ...drawSource(report, guess, held, hold),
      );
      target.draw(
        "Grey: plausible. Bold: your translations. Dashed red: a miss.",
        ...drawTarget(report, guess, (node) => place(held, node)),
      );
      drawDictionaries(
        dictionaries,
        "The machine searches for the dictionary with the fewest misses, and takes the first of any that tie.",
        columns(state, cheating),
      );
      drawCensus(census, ambiguities, report);
      own.show(entries.target || "random");
      return status(state, cheating);
    },
  });

  /** @param {number} node */
  function hold(node) {
    held = held === node ? undefined : node;
    bench.stepper.redraw();
  }
  /**
   * Puts a glyph on a creature, whose own glyph takes the place left. With no glyph, empties it.
   * @param {number | undefined} node
   * @param {number} onto
   */
  function place(node, onto) {
    held = undefined;
    bench.change((state) => {
      const guess = guessIn(state);
      const vacated = node === undefined ? null : guess[node];
      const moved = guess.map((at, other) => (other === node ? onto : at === onto ? vacated : at));
      return { guess: moved.join() };
    });
  }
  dragGlyphs(source.svg, place, scene.signal);

  const own = new Source(scene.signal, {
    label: "Target language",
    examples: { random: "Random", [FOOD_WEB]: "A food web" },
    formats:
      "Directed edges, one “from to” on each line, or a DIMACS graph. Up to 64 names, and at least as many as there are glyphs.",
    use: (text) => bench.change({ ...cleared(MOVES), target: text === "random" ? null : text }),
  });
  const newWorld = () =>
    bench.change(({ report }) => ({
      ...cleared(MOVES),
      world: scene.seed === undefined ? "" : report.seed + 1,
    }));
  fill(
    scene.root,
    h(
      "section",
      { class: "card lab-board lab-languages" },
      source.element,
      target.element,
      h(
        "div",
        { class: "stack" },
        bench.element,
        h(
          "div",
          { class: "row" },
          !cheating &&
            button("Hear them all", () => bench.change({ heard: ALL }), { class: "small" }),
          button(
            "Copy the machine",
            () => bench.change(({ report }) => ({ guess: report.mle.dictionary.join() })),
            { class: "small" },
          ),
          button("New world", newWorld, { class: "small" }),
        ),
      ),
    ),
    board(dictionaries.element, ambiguities, census.element),
    card(
      "Change the languages",
      h(
        "div",
        { class: "row" },
        bench.dial("Creatures, n", "n", { min: 1, max: 64 }),
        bench.dial("Glyphs, r", "r", { min: 1, max: 64 }),
        bench.dial("Agreement, α", "alpha", { min: 0, max: 1, step: 0.01 }),
        bench.dial("Density, p", "p", { min: 0.01, max: 0.99, step: 0.01 }),
        bench.dial("Search budget", "budget", { min: 1 }, []),
        own.menu,
      ),
      h(
        "p",
        { class: "note" },
        "The strangers share your view of each pair with chance α, and otherwise toss a coin.",
      ),
      own.editor,
      cheating && odds(scene, bench),
    ),
  );
  bench.open();
}

/**
 * @param {Entries} entries
 * @returns {DictionaryRequest}
 */
function requestFor(entries) {
  const { world, budget, ...model } = numbers(
    entries,
    "n",
    "r",
    "p",
    "alpha",
    "heard",
    "world",
    "budget",
  );
  return {
    ...model,
    seed: world,
    nodeBudget: budget,
    target: entries.target || undefined,
    guess: list(entries, "guess"),
  };
}

/** @param {State<DictionaryReport>} state */
function guessIn({ entries, report }) {
  return list(entries, "guess") ?? Array.from({ length: report.model.r }, () => null);
}

const misses = (/** @type {number} */ number) => `${number} ${number === 1 ? "miss" : "misses"}`;
const missesSoFar = (/** @type {DictionaryReport} */ { fits }) =>
  fits.filter((fit) => fit === false).length;

/**
 * @param {State<DictionaryReport>} state
 * @param {boolean} cheating
 */
function columns(state, cheating) {
  const { report, entries } = state;
  const { mle, truth, proven } = report;
  const words = (/** @type {(number | null)[]} */ nodes) =>
    nodes.map((node) => (node === null ? "" : targetName(report, node)));
  const hidden = mle.dictionary.map(() => "?");
  return [
    { name: "You", words: words(guessIn(state)), foot: misses(missesSoFar(report)) },
    {
      name: proven ? "The machine" : "Its guess",
      words: cheating && !entries.truth ? hidden : words(mle.dictionary),
      foot: misses(mle.misses),
    },
    {
      name: "The truth",
      words: truth && entries.truth ? words(truth.dictionary) : hidden,
      foot: truth && (cheating || entries.truth) ? misses(truth.misses) : "",
    },
  ];
}

/**
 * @param {State<DictionaryReport>} state
 * @param {boolean} cheating
 * @returns {Status}
 */
function status({ entries, report }, cheating) {
  const { guess, mle, truth, proven } = report;
  const [yours, truths] = [misses(missesSoFar(report)), misses(truth?.misses ?? 0)];
  const machine = `The machine has ${misses(mle.misses)}${proven ? "" : ", not proven optimal"}`;
  if (guess?.beatsTruth && (cheating || entries.truth))
    return [
      "warn",
      "You out-translated the truth",
      `Your wrong dictionary has ${yours}, and the true one ${truths}. A learner who trusts plausibility would side with you.`,
    ];
  if (entries.truth) {
    const wrong = (/** @type {number | null} */ share) =>
      `${percent(share ?? 0, 0)} of the glyphs wrong`;
    const isRight = guess?.nodeError === 0;
    const title = isRight
      ? "You found the true dictionary"
      : guess
        ? `You have ${wrong(guess.nodeError)}`
        : "Your dictionary is unfinished";
    return [
      isRight ? "good" : "plain",
      title,
      `The truth has ${truths}. ${machine}, and ${wrong(mle.nodeError)}.`,
    ];
  }
  if (cheating && proven && !mle.beatsTruth)
    return [
      "good",
      "This truth cannot be beaten",
      `No dictionary has fewer than its ${truths}. Try a new world, or less agreement.`,
    ];
  const soFar = `You have ${yours}${guess ? "" : " so far"}. ${machine}.`;
  return cheating
    ? [
        "plain",
        `Beat the truth's ${truths}`,
        `These strangers often see things differently, so even the true dictionary makes them sound odd. ${soFar}`,
      ]
    : [
        "plain",
        guess ? "Every glyph has a meaning" : "Give each glyph a meaning",
        `A miss is a sentence that your dictionary makes implausible. ${soFar}`,
      ];
}

/**
 * @param {Chart} chart
 * @param {HTMLElement} words
 * @param {DictionaryReport} report
 */
function drawCensus(chart, words, { census, translators, bound }) {
  const theorem = h(
    "span",
    { class: "note" },
    ` Theorem 4.18's bound on the error: ${boundInWords(bound)}.`,
  );
  if (!census) {
    chart.element.hidden = true;
    return fill(
      words,
      `There are ${translators.toExponential(1)} translators, and at most 4 million are counted.`,
      theorem,
    );
  }
  fill(
    words,
    h("strong", {}, `Plausible ambiguities: ${whole(census.plausible ?? 0)}.`),
    ` Of all ${whole(translators)} dictionaries, that many are wrong and yet have no more misses than the truth.`,
    theorem,
  );
  const points = census.byMisses.flatMap((y, x) => (y ? [{ x, y }] : []));
  const stride = Math.ceil(census.byMisses.length / 10);
  chart.draw({
    x: { label: "Misses", min: 0, ticks: points.map(({ x }) => x).filter((x) => x % stride === 0) },
    y: { label: "Dictionaries", log: true, min: 1 },
    series: [{ name: "Every dictionary, on the sentences heard", points, style: "line-dots" }],
  });
}

/**
 * How often the truth can be beaten in worlds like this one.
 * @param {Scene} scene
 * @param {Bench<DictionaryReport>} bench
 */
function odds(scene, bench) {
  const [task, result] = [new Task(scene.signal), h("p", { class: "lab-rates", role: "status" })];
  const measure = () =>
    task.start(async (work) => {
      if (!bench.stepper.state) return;
      const request = { ...requestFor(bench.stepper.state.entries), worlds: 300, census: false };
      const { model, beaten, leftOut } = await work.run("labs.dictionary", request, work.progress);
      const unproven = leftOut > 0 && ` Left out as not proven optimal: ${leftOut}.`;
      fill(
        result,
        `At n = ${model.n}, r = ${model.r} and α = ${model.alpha}, a wrong dictionary wins in ${rateInWords(beaten)}.`,
        unproven,
      );
    });
  return [h("div", { class: "row" }, button("Try 300 such worlds", measure)), task.element, result];
}

/**
 * Lets glyphs be dragged out of their drawing. A press that does not travel stays a click.
 * @param {SVGSVGElement} svg
 * @param {(glyph: number, creature: number) => void} drop
 * @param {AbortSignal} signal
 */
function dragGlyphs(svg, drop, signal) {
  /** @type {(element: unknown, kind: string) => number} NaN if it is no part of a node of that kind. */
  const nodeOf = (element, kind) =>
    Number(
      element instanceof Element
        ? element.closest(`[data-key^=${kind}]`)?.getAttribute("data-key")?.split("-")[1]
        : NaN,
    );
  svg.addEventListener("pointerdown", (start) => {
    const node = nodeOf(start.target, "glyph");
    if (Number.isNaN(node)) return;
    const ghost = s(
      "svg",
      { class: "lab-ghost", viewBox: "-14 -14 28 28", "aria-hidden": true },
      glyph(node),
    );
    const ended = new AbortController();
    const during = { signal: AbortSignal.any([signal, ended.signal]) };
    during.signal.addEventListener("abort", () => ghost.remove());
    const follow = (/** @type {PointerEvent} */ { clientX, clientY }) => {
      ghost.style.translate = `${clientX}px ${clientY}px`;
      if (!ghost.isConnected) svg.after(ghost);
    };
    const release = (/** @type {PointerEvent} */ { clientX, clientY }) => {
      ended.abort();
      const onto = nodeOf(document.elementFromPoint(clientX, clientY), "creature");
      if (!Number.isNaN(onto)) drop(node, onto);
    };
    addEventListener("pointermove", follow, during);
    addEventListener("pointerup", release, during);
    addEventListener("pointercancel", () => ended.abort(), during);
  });
}
