// Fetches the prover while the rest of the page loads, where the page opens on a proof.

import { bridgeTo } from "../pkg/bridge.js";
import { weightsFor } from "../pkg/modules.js";

if (/^#?\/?(prove)?\/?(\?|$)/.test(location.hash))
  bridgeTo("prove").fetchAhead(weightsFor("prove.prove", {}));
