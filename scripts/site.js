// Assembles target/site. All but the entry files go into a folder named by its contents' hash, so
// that no cache can mix the files of two builds.

import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { relative } from "node:path";
import { describeFile, fromRoot, sha256 } from "./files.js";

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

const files = readdirSync(staging, { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile())
  .map((entry) => relative(staging, `${entry.parentPath}/${entry.name}`))
  .sort()
  .map((path) => ({ path, ...describeFile(`${staging}/${path}`) }));
const folder = `app-${sha256(JSON.stringify(files)).slice(0, 10)}`;

const page = readFileSync(`${staging}/index.html`, "utf8");
writeFileSync(`${site}/index.html`, page.replaceAll('="./', `="./${folder}/`));
rmSync(`${staging}/index.html`);
renameSync(staging, `${site}/${folder}`);
