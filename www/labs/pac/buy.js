// The visitor meets an unknown seller, draws samples, and decides whether to pay.

import { button } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { percent, whole } from "../../ui/format.js";
import { Bench, numbers } from "../frame/bench.js";
import { Drawing } from "../frame/drawing.js";
import { board } from "../frame/frame.js";
import { drawGauges, drawOffer, offerDrawing, samplesInWords, SELLERS } from "./pictures.js";

/** @import { PacReport } from "../../pkg/dist/types/labs.js" */
/** @import { State, Status } from "../frame/bench.js" */

/** @param {import("../frame/frame.js").Scene} scene */
export function buy(scene) {
  const [offer, gauges] = [offerDrawing(), new Drawing("The buyer's gauges", 360, 96)];
  /** @type {Bench<PacReport>} */
  const bench = new Bench(scene, {
    defaults: { round: "0", looks: "0", decision: "" },
    moves: ["looks", "decision"],
    async run(entries, work, previous) {
      if (previous?.entries.round === entries.round) return previous.report;
      const { round = 0 } = numbers(entries, "round", "looks");
      return work.run("labs.pac", {
        stranger: true,
        seed: scene.seed === undefined ? undefined : scene.seed + round,
      });
    },
    next({ entries, report }) {
      if (entries.decision)
        return ["Next seller", { round: Number(entries.round) + 1, looks: null, decision: null }];
      const look = report.looks[Number(entries.looks)];
      return look ? [`Sample ${whole(look.samples)}`, { looks: Number(entries.looks) + 1 }] : null;
    },
    draw(state) {
      const { entries, report } = state;
      const [look, decided] = [report.looks[Number(entries.looks) - 1], Boolean(entries.decision)];
      for (const choice of choices) choice.disabled = decided;
      const caption = `Line: the seller's table. Dots: your samples.${decided ? " Shaded: the true world." : ""}`;
      if (report.picture)
        offer.draw(caption, ...drawOffer(report.picture, { truth: decided, look }));
      gauges.element.hidden = !look;
      const known = {
        epsilon: report.terms.epsilon,
        excess: decided ? report.appraisal?.excess : undefined,
      };
      if (look) drawGauges(gauges, `On ${whole(look.samples)} samples.`, look.readings, known);
      return status(state, look === report.looks.at(-1));
    },
  });
  const choices = ["Pay", "Refuse"].map((name) =>
    button(name, () => bench.change({ decision: name.toLowerCase() })),
  );
  fill(
    scene.root,
    board(
      [offer.element, gauges.element],
      bench.element,
      h("div", { class: "lab-choices" }, choices),
    ),
  );
  bench.open();
}

/**
 * @param {State<PacReport>} state
 * @param {boolean} isComplete Whether all the protocol's samples are drawn.
 * @returns {Status}
 */
function status({ entries: { decision }, report }, isComplete) {
  const { seller, appraisal, verdict } = report;
  if (!decision) {
    const advice = isComplete
      ? `You have ${samplesInWords(report)}. The protocol pays if neither bar passes its mark.`
      : "You cannot see the world, only samples of it. With few of them the gauges are noisy, and nothing is guaranteed.";
    return ["plain", "Is this model nearly the best?", advice];
  }
  const [paid, isLemon] = [decision === "pay", Boolean(appraisal?.lemon)];
  const protocol = verdict?.verdict === "reject" ? `refuses at the ${verdict.check} check` : "pays";
  return [
    paid === isLemon ? "bad" : "good",
    `You ${paid ? "paid for" : "refused"} ${isLemon ? "a lemon" : "a fair model"}`,
    `${SELLERS[seller]}. The excess error was ${percent(appraisal?.excess ?? 0, 2)}. On all its samples the protocol ${protocol}.`,
  ];
}
