// Assembles target/site. All but the entry files go into a folder named by its contents' hash, so
// that no cache can mix the files of two builds.

import {
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { posix } from "node:path";
import { describeFile, fromRoot, listFiles, sha256 } from "./files.js";

const site = fromRoot("target/site");
const staging = `${site}/app`;
rmSync(site, { recursive: true, force: true });
mkdirSync(site, { recursive: true });

/** @param {string} path */
const isServed = (path) =>
  !/(\.md|\.tgz|(package|tsconfig)\.json|www\/pkg|dist\/(types|declarations))$/.test(path);
cpSync(fromRoot("www"), staging, { recursive: true, filter: isServed });
cpSync(fromRoot("pkg"), `${staging}/pkg`, { recursive: true, filter: isServed });
const font = fromRoot("node_modules/@fontsource-variable/fraunces");
cpSync(`${font}/files/fraunces-latin-wght-normal.woff2`, `${staging}/shell/fraunces.woff2`);
cpSync(`${font}/LICENSE`, `${staging}/shell/fraunces-licence.txt`);
// Files that the repository may not hold, such as example recordings.
if (existsSync(fromRoot("target/extras")))
  cpSync(fromRoot("target/extras"), staging, { recursive: true });

/** @param {string} name An entry file, which is taken out of the folder. */
function takeOut(name) {
  const text = readFileSync(`${staging}/${name}`, "utf8");
  rmSync(`${staging}/${name}`);
  return text;
}
const [barePage, serviceWorker] = ["index.html", "service-worker.js"].map(takeOut);

// Naming the first proof's scripts in the page spares a round trip for each level of imports.
const firstScripts = new Set(["shell/head-start.js", "shell/main.js", "prove/page.js"]);
for (const path of firstScripts) {
  const source = readFileSync(`${staging}/${path}`, "utf8");
  for (const [, imported] of source.matchAll(/^import [^;]*?"(\.[^"]+)";/gm))
    firstScripts.add(posix.join(path, "..", imported));
}
const hints = [...firstScripts].map(
  (path) => `  <link rel="modulepreload" href="./${path}" />\n  `,
);
const page = barePage.replace("</head>", `${hints.join("")}</head>`);

const files = listFiles(staging).map((path) => ({ path, ...describeFile(`${staging}/${path}`) }));
const folder = `app-${sha256(JSON.stringify([page, files])).slice(0, 10)}`;
writeFileSync(
  `${staging}/files.json`,
  JSON.stringify(files.map(({ path, bytes }) => ({ path, bytes }))),
);
renameSync(staging, `${site}/${folder}`);
writeFileSync(`${site}/index.html`, page.replaceAll('="./', `="./${folder}/`));

const kept = [
  "index.html",
  ...["files.json", ...files.map(({ path }) => path)].map((path) => `${folder}/${path}`),
].map((path) => ({
  path,
  ...describeFile(`${site}/${path}`),
  // Modules, weights and recordings are kept once they have been used.
  isLazy: !/\.(html|js|css|json|svg|woff2)$/.test(path),
}));
writeFileSync(
  `${site}/service-worker.js`,
  `self.BUILD = ${JSON.stringify({ folder, files: kept })};\n${serviceWorker}`,
);
