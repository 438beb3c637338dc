// Every page opens, passes axe-core and fits a phone, and takes a mangled link without a fault.
//
// SPYHOP_FUZZ_SECONDS makes it go on mangling each page's links for that long.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fromRoot, listFiles } from "../../scripts/files.js";
import { PAGES } from "../../www/shell/pages.js";
import { generator, pick } from "../fuzz/mutate.js";
import { finish, useSite } from "../support/browser.js";

const site = useSite();
const LINKS = 6;
const VALUES = [
  "",
  "0",
  "-1",
  "1",
  "3",
  "0.5",
  "1e99",
  "NaN",
  "__proto__",
  "constructor",
  "<img src=x>",
  "1,2,,",
  "[",
  "null",
  "🐋",
  "9".repeat(400),
];

/** Every quoted word and key in a room's source, among which are its parameters' names and values. */
function wordsOf(path) {
  const source = PAGES[path].load.toString().match(/"\.\.\/(.*)\/\w+\.js"/)[1];
  const folder = fromRoot(`www/${source}`);
  const text = listFiles(folder)
    .map((name) => readFileSync(`${folder}/${name}`, "utf8"))
    .join("\n");
  return [
    ...new Set([
      "act",
      "seed",
      ...[...text.matchAll(/"([a-z_-]{1,14})"|\b([a-z_]{1,14}):/g)].map(
        (found) => found[1] ?? found[2],
      ),
    ]),
  ];
}

for (const path of Object.keys(PAGES)) {
  test(`#/${path}`, async () => {
    const page = await site.open(path, { colorScheme: path.length % 2 ? "dark" : "light" });
    const settled = async () => {
      await page.locator("main h1").waitFor();
      await page.waitForTimeout(250);
    };
    const [words, end] = [
      wordsOf(path),
      Date.now() + 1000 * (process.env.SPYHOP_FUZZ_SECONDS ?? 0),
    ];
    for (let seed = 0; seed < LINKS || Date.now() < end; seed++) {
      const draw = generator(seed);
      // Each link sets a share of the words, so that one refusal does not hide the other parameters.
      const chosen = words.filter(() => draw(2 + (seed % 5)) === 0);
      const query = new URLSearchParams(
        chosen.map((name) => [name, pick(draw, name === "act" || draw(4) === 0 ? words : VALUES)]),
      );
      await page.goto(`${site.url}#/${path}?${query}`);
      await settled();
      assert.deepEqual(page.faults, [], page.url());
      assert.equal(await page.locator("main img[src=x]").count(), 0);
    }
    await page.goto(`${site.url}#/${path}`);
    await settled();
    await finish(page);
  });
}
