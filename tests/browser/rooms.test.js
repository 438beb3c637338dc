// The main job in one visit, from a sub-path: a proof, a coda and an evaluation.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { finish, useSite } from "../support/browser.js";

const inUse = (page) => page.getByLabel("In use").textContent();
const hasAdapter = (page) =>
  page.evaluate(async () => Boolean(await navigator.gpu?.requestAdapter()));

for (const webgpu of [false, true]) {
  describe(`${webgpu ? "with" : "without"} a WebGPU adapter`, () => {
    const site = useSite({ webgpu });

    test("the three rooms work, and no software adapter is chosen or downloaded for", async () => {
      const page = await site.open("");
      assert.equal(await hasAdapter(page), webgpu);
      const enter = (name) =>
        page.getByRole("navigation", { name: "Rooms" }).getByRole("link", { name }).click();
      await enter("Prove");
      await page.getByRole("heading", { name: "A model that proves its answers" }).waitFor();
      await page.locator("[data-verdict=accept]").waitFor();
      await enter("Codas");
      await page.getByRole("button", { name: "Save as WAV" }).waitFor();
      await enter("Evaluate");
      for (const evaluator of ["static", "adversarial"]) {
        await page.locator(`[data-evaluator="${evaluator}"] .finding`).first().waitFor();
      }
      assert.equal(await inUse(page), "CPU");
      assert.ok(!site.requests.some((path) => path.endsWith("gpu.wasm")));
      await finish(page);
    });

    if (!webgpu) return;
    test("the visitor can choose WebGPU, sees that it is in use, and gets the same proof", async () => {
      const page = await site.open("prove?a=8&b=4");
      await page.locator("[data-verdict=accept]").waitFor();
      const onCpu = await page.locator(".working").textContent();
      await page.getByLabel("Where models run").selectOption("gpu");
      await page.getByRole("button", { name: "Prove it" }).click();
      await page.getByText("ms on WebGPU").waitFor({ timeout: 600_000 });
      assert.deepEqual(
        [await inUse(page), await page.locator(".working").textContent()],
        ["WebGPU", onCpu],
      );
      site.requests.length = 0;
      await page.reload();
      await page.getByText("ms on WebGPU").waitFor({ timeout: 600_000 });
      assert.ok(!site.requests.some((path) => path.endsWith("prove.wasm")));
      await finish(page);
    });
  });
}
