// Packs target/site as target/spyhop-site.zip.

import { zipSync } from "fflate";
import { readFileSync, writeFileSync } from "node:fs";
import { fromRoot, listFiles } from "./files.js";

const [site, archive] = ["target/site", "target/spyhop-site.zip"].map(fromRoot);
writeFileSync(
  archive,
  zipSync(
    Object.fromEntries(listFiles(site).map((path) => [path, readFileSync(`${site}/${path}`)])),
  ),
);
console.log(`The site is in ${archive}`);
