// The CPU journeys in the Firefox that FIREFOX names. Playwright drives only its own build of
// Firefox, so these use Puppeteer.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import puppeteer from "puppeteer-core";
import { fromRoot } from "../../scripts/files.js";
import { listen, staticFiles } from "../../scripts/server.js";
import { PAGES } from "../../www/shell/pages.js";
import { clickTrains, spyhopJson, write } from "../support/evaluation.js";
import { checkpoints } from "../support/wham.js";

const faults = [];
let browser, host, page;

before(async () => {
  host = await listen(staticFiles(fromRoot("target/site"), "/sub-path/"));
  browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX,
    timeout: 120_000,
  });
});
after(async () => {
  await browser.close();
  host.server.closeAllConnections();
  host.server.close();
});

const shows = (text) =>
  page.waitForFunction(
    (text) => document.querySelector("main").innerText.includes(text),
    { polling: 100 },
    text,
  );
const press = (label) => page.locator(`button::-p-text(${label})`).click();
const choose = async (label, ...paths) =>
  (await (await page.waitForSelector(`label::-p-text(${label})`)).$("input")).uploadFile(...paths);

/** In a new tab: Firefox reports a download that leaving a page cuts short as that page's error. */
async function open(route) {
  page?.off("pageerror");
  await page?.close();
  page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => faults.push(error.message));
  await page.goto(`${host.origin}/sub-path/#/${route}`);
  await page.waitForSelector("main h1");
}

function journey(name, steps) {
  test(name, async () => {
    await steps();
    assert.deepEqual(faults.splice(0), []);
    assert.equal(await page.$(".task [role=alert] .bad"), null);
  });
}

journey("two typed numbers are proved", async () => {
  await open("prove?a=212&b=159");
  await shows("The greatest common divisor is 53.");
  await page.type("form input", "3");
  await press("Prove it");
  await shows("The greatest common divisor is 1.");
});

journey("a false claim, a table, the map and the shelf are judged", async () => {
  await open("prove/challenge");
  await page.waitForSelector("[data-verdict=bad_identity]");
  await open("prove/batch");
  await choose("Or drop a CSV", write("pairs.csv", "a;b\n12;18\nx;3\n"));
  await shows('Line 3: a: "x" is not a whole number');
  await open("prove/map");
  await shows("of 720 proofs were rejected");
  await open("prove/shelf");
  await page.waitForSelector(".shelf > li");
});

journey("a model trains in the tab, and the device is timed", async () => {
  await open("prove/train?max=10&tl=10&rlvf=5");
  await press("Train from scratch");
  await shows("Finished: RLVF, step 5 of 5");
  await open("speed");
  await press("Time this device");
  await shows("passes for a coda");
});

journey("a rhythm and a recording are answered, and a recording is analysed", async () => {
  await open("codas?rhythm=5R2&seed=7");
  await shows("5 clicks: 5R2");
  const [recording] = clickTrains("whale", 1, 0.25);
  await open("codas?from=sound");
  await choose("Drop recordings", recording);
  await shows("Codec only");
  await open("codas/analyse");
  await choose("Drop a recording", recording);
  await shows("4 clicks, 1 coda");
});

journey("the published WhAM loads, is kept, and makes a coda", async () => {
  await open("codas/wham?num_steps=2&seed=7");
  await choose("Drop codec.pth", ...checkpoints());
  await press("Load the model");
  await shows("Kept in this browser");
  await press("Make a coda");
  await shows("Made by WhAM (");
});

journey("evaluators reach a verdict", async () => {
  await open("evaluate?trials=100&evaluators=static,adversarial");
  await shows("After 100 trials");
});

journey("a leak gets no verdict, and a report from the command line is rechecked", async () => {
  await open("evaluate/game");
  await press("Leak the benchmark");
  await shows("No certificate");
  const report = spyhopJson("eval --trials 5 --samples 5 --evaluators static");
  await open("evaluate/report");
  await choose("Drop a report", write("report.json", JSON.stringify(report)));
  await shows("Consistent");
});

journey("a distance is measured, and learned evaluators meet WhAM-mini", async () => {
  const natural = clickTrains("natural", 12, 0.25);
  await open("evaluate/distance");
  await choose("Drop the reference", ...natural);
  await choose("Drop the other set", ...clickTrains("fast", 4, 0.1));
  await press("Measure");
  await shows("real against real, 4 clips");
  await open("evaluate/codas");
  await choose("Drop natural codas", ...natural);
  await press("Run the evaluators");
  await shows("Beeps: ");
});

for (const path of Object.keys(PAGES).filter((path) => path.startsWith("labs/"))) {
  journey(`${path} takes a step`, async () => {
    await open(path);
    await press("→");
    await page.waitForSelector("button:enabled::-p-text(Back)");
  });
}
