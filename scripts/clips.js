// Puts example recordings in target/extras/clips, which site.js copies into the site. They come from
// the folder SPYHOP_CLIPS (or that of SPYHOP_WHALE_DATA), or else from the orrp/DSWP data set.
// Without either the site has none, and its pages ask for the visitor's own.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fromRoot } from "./files.js";

const CREDIT =
  "Dominica Sperm Whale Project; Paradise, Muralikrishnan, Chen, Flores García, Pardo, Diamant, Gruber, Gero and Goldwasser, NeurIPS 2025. CC BY 4.0.";

/**
 * Clips that were confirmed to hold their coda, by the experts' type. All are from groups that
 * crate/audio/src/split.csv keeps for testing.
 */
export const CLIPS = {
  "1+1+3": [276, 277, 278, 283, 308, 309, 310, 311, 312, 313],
  "5R1": [279, 280, 284, 287, 314, 315, 1260, 1264, 1270],
  "4D": [273, 275],
  "4R2": [1279, 1282],
  "3D": [1276],
  "6i": [1262, 1272],
  "7i": [319],
  "8i": [291, 292],
  "9i": [1258],
};

/**
 * Fills `target` and writes its index.json. Clips that are there already are kept.
 * @param {string} target
 * @param {{ folder?: string, url: string }} from
 * @returns {Promise<{ count: number, fault?: string }>}
 */
export async function gatherClips(target, { folder, url }) {
  mkdirSync(target, { recursive: true });
  const clips = [];
  let fault;
  for (const [type, numbers] of Object.entries(CLIPS)) {
    for (const number of numbers) {
      const stem = `dswp_${String(number).padStart(4, "0")}`;
      const names = [`${stem}.flac`, `${stem}.wav`];
      let file = names.find((name) => existsSync(join(target, name)));
      try {
        // After one failed request the rest would only wait out their time limits.
        if (!file && (folder || !fault)) {
          const bytes = folder
            ? readFirst(folder, [...names, `${number}.wav`])
            : await download(`${url}/${number}.wav`);
          const format = ["fLaC", "RIFF"].indexOf(bytes.toString("latin1", 0, 4));
          if (format < 0) throw new Error(`clip ${number} is neither FLAC nor WAV`);
          writeFileSync(join(target, names[format]), bytes);
          file = names[format];
        }
      } catch (error) {
        fault ??= error instanceof Error ? error.message : String(error);
      }
      if (file) clips.push({ file, type, recorder: number > 1200 ? "tag" : "boat" });
    }
  }
  writeFileSync(join(target, "index.json"), JSON.stringify({ format: 1, credit: CREDIT, clips }));
  return { count: clips.length, fault };
}

/**
 * @param {string} folder
 * @param {string[]} names
 */
function readFirst(folder, names) {
  const path = names.map((name) => join(folder, name)).find(existsSync);
  if (!path) throw new Error(`${folder} has no ${names[0]}`);
  return readFileSync(path);
}

/** @param {string} url */
async function download(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(20_000) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}

if (process.argv[1] === import.meta.filename) {
  const { SPYHOP_CLIPS, SPYHOP_WHALE_DATA } = process.env;
  const { count, fault } = await gatherClips(fromRoot("target/extras/clips"), {
    folder: SPYHOP_CLIPS || (SPYHOP_WHALE_DATA && join(SPYHOP_WHALE_DATA, "codas/dswp")),
    url: "https://huggingface.co/datasets/orrp/DSWP/resolve/main",
  });
  if (fault)
    console.warn(
      `The site has ${count} example recordings (${fault}). Set SPYHOP_CLIPS to a folder of them.`,
    );
}
