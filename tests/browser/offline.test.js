import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fromRoot } from "../../scripts/files.js";
import { finish, useSite } from "../support/browser.js";

let sabotage;
const site = useSite({ intercept: (request, response) => sabotage?.(request, response) });
const unplug = () => (sabotage = (request) => request.socket.destroy());

/** The names of the files that the service worker has kept. */
const kept = (page) =>
  page.evaluate(async () => {
    const caches = await Promise.all(
      (await self.caches.keys()).map((name) => self.caches.open(name)),
    );
    return (await Promise.all(caches.map((cache) => cache.keys())))
      .flat()
      .map(({ url }) => url.split("/").pop());
  });

async function untilKept(page, ...names) {
  for (let tries = 0; tries < 600; tries++) {
    const files = await kept(page);
    if (names.every((name) => files.includes(name))) return;
    await page.waitForTimeout(200);
  }
  assert.fail(`${names} were never kept`);
}

async function emptyHttpCache(page) {
  await (await page.context().newCDPSession(page)).send("Network.clearBrowserCache");
}

test("after one visit what was used works without a network, and one button fetches the rest", async () => {
  sabotage = undefined;
  const page = await site.open("prove", { serviceWorkers: "allow" });
  await untilKept(page, "prove.wasm", "gcd-default.safetensors");
  assert.ok(!(await kept(page)).includes("labs.wasm"));
  unplug();
  await emptyHttpCache(page);
  await page.reload();
  await page.locator("[data-verdict=accept]").waitFor();

  sabotage = undefined;
  await page.getByRole("link", { name: "offline use" }).click();
  await page.getByRole("button", { name: "Fetch everything" }).click();
  await page.getByText("Everything is on this device.").waitFor();
  assert.ok((await kept(page)).includes("labs.wasm"));
  await page.getByRole("button", { name: "Delete the stored copy" }).click();
  await page.getByText("is not on this device yet").waitFor();
  await finish(page);
});

test("a file with the wrong hash is never kept", async () => {
  sabotage = (request, response) =>
    request.url.endsWith("labs.wasm") && response.end("something else");
  const page = await site.open("about", { serviceWorkers: "allow" });
  await page.getByRole("button", { name: "Fetch everything" }).click();
  await page.getByRole("alert").getByText("could not be kept").waitFor();
  const files = await kept(page);
  assert.ok(files.includes("prove.wasm") && !files.includes("labs.wasm"));
  await page.context().close();
});

test("an update runs no file of the old build, and works offline", async () => {
  sabotage = undefined;
  const page = await site.open("prove", { serviceWorkers: "allow" });
  await untilKept(page, "prove.wasm", "gcd-default.safetensors");

  // The next build: the same files in another folder, and the old folder gone from the host.
  const [old] = readFileSync(fromRoot("target/site/index.html"), "utf8").match(/app-\w+/);
  sabotage = (request, response) => {
    const name = request.url.endsWith("/") ? "index.html" : request.url.split("/").pop();
    if (request.url.includes(old)) return response.writeHead(404).end();
    request.url = request.url.replace("app-next", old);
    if (!["index.html", "service-worker.js"].includes(name)) return false;
    const text = readFileSync(fromRoot(`target/site/${name}`), "utf8").replaceAll(old, "app-next");
    const type = name.endsWith(".js") ? "text/javascript" : "text/html";
    return response.writeHead(200, { "content-type": type }).end(text);
  };
  await page.reload();
  await page.evaluate(
    () => new Promise((resolve) => (navigator.serviceWorker.oncontrollerchange = () => resolve())),
  );
  unplug();
  await emptyHttpCache(page);
  await page.reload();
  await page.locator("[data-verdict=accept]").waitFor();
  const used = await page.evaluate(() =>
    performance.getEntriesByType("resource").map(({ name }) => name),
  );
  assert.ok(used.length > 10 && used.every((url) => url.includes("app-next")), String(used));
  await page.context().close();
});
