import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fromRoot } from "../../scripts/files.js";
import { finish, saved, useSite } from "../support/browser.js";
import { checkpoints, load, setSteps } from "../support/wham.js";
import { inWorkers } from "../support/workers.js";

const site = useSite();

/** A site whose workers' clocks run a thousand times too fast, so that every run looks long. */
const slowSite = useSite({
  intercept: inWorkers(() => {
    const now = performance.now.bind(performance);
    performance.now = () => 1000 * now();
  }),
});

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const isLoaded = (page) => page.getByText(/3 and 2 layers, compact/).waitFor();

async function makeCoda(page) {
  await setSteps(page, 2);
  await page.getByLabel("Seed").fill("7");
  await press(page, "Make a coda");
  await page.getByText(/Made by WhAM \(sperm-whale, seed 7\)/).waitFor();
  return saved(page, page.getByRole("button", { name: "Save as WAV" }));
}

test("the three files make a coda, and the stored copy the same one after a reload", async () => {
  const page = await site.open("codas/wham");
  await page.getByText("The real files have not been run.").waitFor();
  await load(page);
  await isLoaded(page);
  const first = await makeCoda(page);

  await page.reload();
  await press(page, "Load");
  await isLoaded(page);
  assert.ok(first.equals(await makeCoda(page)));

  await page.getByLabel("From", { exact: true }).selectOption("1");
  const recordings = [fromRoot("tests/fixtures/audio/bursts.flac"), fromRoot("LICENSE")];
  await page.getByLabel(/to embed them/).setInputFiles(recordings);
  await page.getByText(/LICENSE: this is not audio/).waitFor();
  const row = JSON.parse(await saved(page, page.getByRole("button", { name: /JSON lines/ })));
  assert.deepEqual([row.file, row.layer, row.values.length], ["bursts.flac", "1", 48]);

  await press(page, "Delete");
  await page.getByText("Kept in this browser").waitFor({ state: "hidden" });
  await finish(page);
});

test("a swapped file is named, and a full disk costs only the copy", async () => {
  const page = await site.open("codas/wham");
  const [codec, coarse, fine] = checkpoints().map((path) => readFileSync(path));
  const file = (name, buffer) => ({ name, buffer, mimeType: "application/octet-stream" });
  await load(page, [file("codec.pth", codec), file("coarse.pth", fine), file("c2f.pth", fine)]);
  await page.getByText(/coarse.pth holds WhAM's c2f model/).waitFor();

  const devtools = await page.context().newCDPSession(page);
  const quota = { origin: new URL(site.url).origin, quotaSize: 1_000_000 };
  await devtools.send("Storage.overrideQuotaForOrigin", quota);
  await load(page, [file("coarse (1).pth", coarse)]);
  await isLoaded(page);
  await page.getByText(/no more room/).waitFor();
  assert.ok(await page.getByText("Kept in this browser").isHidden());
  await finish(page);
});

test("a long run waits for the visitor, and settings outlast a cancel", async () => {
  const page = await slowSite.open("codas/wham");
  await load(page);
  await isLoaded(page);
  await setSteps(page, 3);
  await press(page, "Make a coda");
  await page.getByText(/This will take about .* (minutes|hours)/).waitFor();
  await press(page, "Cancel");
  await page.getByText("Cancelled.").waitFor();
  assert.equal(await page.locator("input[name=num_steps]").inputValue(), "3");

  await press(page, "Make a coda");
  await press(page, "Start");
  await page.getByText(/Made by WhAM/).waitFor();
  await finish(page);
});
