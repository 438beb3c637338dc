import assert from "node:assert/strict";
import { test } from "node:test";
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
