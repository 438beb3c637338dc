// The shelf, and training in the tab.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fromRoot } from "../../scripts/files.js";
import { finish, saved, useSite } from "../support/browser.js";

const site = useSite();
const provedIn = async (element) =>
  [...(await element.innerText()).matchAll(/([\d.]+)% proved \(/g)].map(([, share]) =>
    Number(share),
  );
const MEASURED = /Measured here on 1000 inputs/;

test("a row measured in the browser agrees with its record", async () => {
  const page = await site.open("prove/shelf");
  for (const title of ["TL + RLVF", "Sum-check", "Always the smaller input"]) {
    const again = page.getByRole("button", { name: `Recompute ${title}`, exact: true });
    const row = page.locator(".shelf > li", { has: again }).first();
    await row.getByRole("button", { name: "Recompute" }).click();
    await row.getByText(MEASURED).waitFor();
    const [recorded, live] = await provedIn(row);
    assert.ok(Math.abs(recorded - live) < 9, `${title}: ${recorded} and ${live}`);
  }
  await page.getByLabel("Decoding").selectOption("greedy");
  assert.match(page.url(), /decoding=greedy/);
  await page.locator("summary").nth(2).click();
  await page.getByText("--from tl.safetensors --rlvf").first().waitFor();
  assert.match(await page.locator(".shelf-tokens").textContent(), /^\+46a\+39b\+1k.*−11u\+13v$/);
  await finish(page);
});

test("one of the authors' checkpoints is measured, and a wrong file is named", async () => {
  const page = await site.open("prove/shelf");
  const own = page.locator(".card", { hasText: "A model of your own" });
  const chooser = own.locator("input[type=file]");
  await chooser.setInputFiles({ name: "x.pt", mimeType: "text/html", buffer: Buffer.from("<p>") });
  await own.getByText("x.pt: this file is not a PyTorch checkpoint").waitFor();
  await chooser.setInputFiles(fromRoot("tests/fixtures/gcd/model.pt"));
  await own.getByText(MEASURED).waitFor();
  assert.ok(Math.abs((await provedIn(own))[0] - 20) < 8);
  assert.match(await own.textContent(), /ATL3 in base 210/);
  await finish(page);
});

test("a model trains in the tab, pauses, improves under RLVF and is saved", async () => {
  const page = await site.open("prove/train?max=3&tl=90&rlvf=40");
  const press = (name) => page.getByRole("button", { name }).click();
  await press("Train from scratch");
  await page.getByText("The largest input must be from 10").waitFor();
  await page.getByLabel("Largest input").fill("10");
  await press("Train from scratch");
  const status = page.locator(".training-status");
  await status.getByText("Training: TL").waitFor();
  await press("Pause");
  await status.getByText("Paused").waitFor();
  await press("Resume");
  await status.getByText("Finished: RLVF, step 40 of 40").waitFor();

  const results = page.locator(".card", { hasText: "What the verifier taught it" });
  await results.getByText(MEASURED).nth(2).waitFor();
  const [taught, reinforced] = await provedIn(results);
  assert.ok(taught > 10 && reinforced > taught, `${taught} then ${reinforced}`);

  const buffer = await saved(page, page.getByRole("button", { name: "Save the model" }));
  await page.getByRole("link", { name: "The shelf" }).click();
  const file = { name: "mine.safetensors", mimeType: "application/octet-stream", buffer };
  await page.locator("input[type=file]").setInputFiles(file);
  await page.locator(".shelf > li", { hasText: file.name }).getByText(MEASURED).waitFor();
  await page.getByRole("link", { name: "Train", exact: true }).click();
  await results.getByText(MEASURED).nth(2).waitFor();
  await finish(page);
});
