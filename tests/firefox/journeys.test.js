// The CPU journeys in the Firefox that FIREFOX names. Playwright drives only its own build of
// Firefox, so these use Puppeteer.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import puppeteer from "puppeteer-core";
import { fromRoot } from "../../scripts/files.js";
import { listen, staticFiles } from "../../scripts/server.js";
import { PAGES } from "../../www/shell/pages.js";
import { clickTrains } from "../support/evaluation.js";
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
  page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => faults.push(error.message));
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

async function open(route) {
  await page.goto("about:blank");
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

for (const path of Object.keys(PAGES).filter((path) => path.startsWith("labs/"))) {
  journey(`${path} takes a step`, async () => {
    await open(path);
    await press("→");
    await page.waitForSelector("button:enabled::-p-text(Back)");
  });
}
