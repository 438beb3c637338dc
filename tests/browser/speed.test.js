import assert from "node:assert/strict";
import { test } from "node:test";
import { finish, useSite } from "../support/browser.js";

const site = useSite();

test("the visitor's device is timed on each workload that it can run", async () => {
  const page = await site.open("about");
  await page.getByRole("link", { name: "Time the models on this device" }).click();
  await page.getByRole("button", { name: "Time this device" }).click();
  await page.getByRole("cell", { name: "passes for a coda" }).waitFor();
  const medians = await page.locator("tbody td:nth-child(3)").allTextContents();
  assert.deepEqual(
    medians.map((text) => Number(text) > 0),
    [true, true, true],
  );
  await finish(page);
});
