// The built site under a sub-path, in headless Chromium.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before } from "node:test";
import { chromium } from "playwright-core";
import { fromRoot } from "../../scripts/files.js";
import { listen, staticFiles } from "../../scripts/server.js";

const BASE = "/some/sub-path/";

/**
 * Starts a server and a browser. `webgpu` gives the browser a software adapter; without it there is none.
 * `intercept(request, response)` may answer a request itself, and says so by returning true.
 */
export async function startSite({ webgpu = false, intercept = () => false, args = [] } = {}) {
  const files = staticFiles(fromRoot("target/site"), BASE);
  const requests = [];
  const { server, origin } = await listen((request, response) => {
    requests.push(request.url);
    return intercept(request, response) || files(request, response);
  });
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
    args: [webgpu ? "--enable-unsafe-webgpu" : "--disable-gpu", ...args],
  });
  const url = origin + BASE;
  return {
    url,
    browser,
    /** The path of every request that the server has had. */
    requests,
    /**
     * Opens `#/route` with empty storage. `options` are Playwright's, for a context.
     * `page.faults` collects uncaught errors, policy violations and requests to other origins.
     */
    async open(route = "", options = {}) {
      const context = await browser.newContext({
        reducedMotion: "reduce",
        serviceWorkers: "block",
        ...options,
      });
      context.setDefaultTimeout(120_000);
      const page = await context.newPage();
      page.faults = [];
      page.on("pageerror", (error) => page.faults.push(error.stack));
      page.on(
        "console",
        (line) => line.text().includes("Content Security Policy") && page.faults.push(line.text()),
      );
      context.on("request", (request) => {
        const isOurs = request.url().startsWith(url) || /^(blob|data):/.test(request.url());
        if (!isOurs || request.method() !== "GET")
          page.faults.push(`${request.method()} ${request.url()}`);
      });
      await page.goto(`${url}#/${route}`);
      return page;
    },
    async close() {
      await browser.close();
      server.closeAllConnections();
      server.close();
    },
  };
}

/** A site that lasts for the tests of one file. */
export function useSite(options) {
  const site = {};
  before(async () => Object.assign(site, await startSite(options)));
  after(() => site.close());
  return site;
}

/** Ends a journey: the page has had no fault, passes axe-core and fits a phone. */
export async function finish(page) {
  await page.evaluate(readFileSync(fromRoot("node_modules/axe-core/axe.min.js"), "utf8"));
  const { violations } = await page.evaluate(() => globalThis.axe.run());
  assert.deepEqual(
    violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
    [],
  );
  await page.setViewportSize({ width: 360, height: 740 });
  await page.evaluate(
    () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))),
  );
  assert.ok(
    await page.evaluate(() => document.documentElement.scrollWidth <= 360),
    "the page fits 360 px",
  );
  assert.deepEqual(page.faults, []);
  await page.context().close();
}

/** The bytes of the file that clicking `control` saves. */
export async function saved(page, control) {
  const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return readFileSync(await download.path());
}
