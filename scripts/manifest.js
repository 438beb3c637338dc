// Copies the weights into pkg/dist, and lists every file there with its length and hash.

import { cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { describeFile, fromRoot } from "./files.js";

const dist = fromRoot("pkg/dist");
rmSync(`${dist}/weights`, { recursive: true, force: true });
cpSync(fromRoot("crate/models/weights"), `${dist}/weights`, {
  recursive: true,
  filter: (path) => !path.endsWith(".md"),
});

const entries = ["wasm", "weights"].flatMap((folder) =>
  readdirSync(`${dist}/${folder}`).map((name) => {
    const { bytes, sha256 } = describeFile(`${dist}/${folder}/${name}`);
    // Bundlers copy a file only if its address is written out like this.
    const url = `new URL("./${folder}/${name}", import.meta.url).href`;
    return `  "${name}": { url: ${url}, bytes: ${bytes}, sha256: "${sha256}" },\n`;
  }),
);
const type = "/** @type {Record<string, { url: string, bytes: number, sha256: string }>} */";
writeFileSync(`${dist}/manifest.js`, `${type}\nexport const FILES = {\n${entries.join("")}};\n`);
