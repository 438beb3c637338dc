// Fetches the prover while the rest of the page loads, where the page opens on a proof.

import { bridgeTo } from "../pkg/bridge.js";
import { weightsFor } from "../pkg/modules.js";
import { recall } from "./storage.js";

const opensOnProof = /^#?\/?(prove)?\/?(\?|$)/.test(location.hash);
if (opensOnProof && recall("backend") !== "gpu") {
  const model = /[?&]model=([^&]+)/.exec(location.hash)?.[1];
  bridgeTo("prove").fetchAhead(weightsFor("prove.prove", { model }));
}
