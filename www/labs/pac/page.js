// PAC verification of unions of intervals.

import { openLab } from "../frame/frame.js";
import { buy } from "./buy.js";
import { costs } from "./costs.js";
import { sell } from "./sell.js";

/** @param {import("../../shell/pages.js").Visit} visit */
export function mount(visit) {
  return openLab(visit, {
    title: "Sell a lemon",
    lead: "You sell a classifier and swear that hardly any is better. The buyer can test its error, but how would they know what the best one scores? So you must also hand over a table of how the data falls, and they test that too. Try to be paid for a model that errs over 10 points more than the best.",
    acts: {
      sell: { name: "Sell", open: sell },
      buy: { name: "Buy", open: buy },
      costs: { name: "Verify or learn?", open: costs },
    },
    notes: [
      "The definition is Goldwasser, Rothblum, Shafer and Yehudayoff's (2021). That about √d samples suffice for unions of d intervals is due to Mutreja and Shafer (2023). The two checks, their constants and their proof are Spyhop's own. The lower bound of Ω(√d/ε²) is quoted from Shafer's lecture, and not demonstrated here.",
      "With the proved sample size, any seller is paid for an excess above ε = 0.1 with a chance of at most δ = 5% in each attempt, on any distribution. The calibrated size is about a third of that. It holds against every seller simulated, and is not proved sound.",
      "That honest sellers are paid is measured and not proved, and assumes that no single x has positive probability.",
      "An honest seller who needs over a million samples is simulated: its table is drawn directly. The buyer's samples are always really drawn.",
    ],
  });
}
