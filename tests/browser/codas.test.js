import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { finish, saved, useSite } from "../support/browser.js";
import { clicksWav, CODA, noteOf } from "../support/sounds.js";

const site = useSite({
  args: ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"],
});

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const upload = (name, buffer) => ({ name, buffer, mimeType: "application/octet-stream" });
const choose = (page, files) =>
  page.getByLabel(/^Drop (a recording|recordings)/).setInputFiles(files);
const answer = (page) => saved(page, page.getByRole("button", { name: "Save as WAV" }));

test("a link's rhythm is answered, played and saved, and tapping gives another", async () => {
  const page = await site.open("codas?rhythm=5R2&seed=7");
  await page.getByText("seed 7)").waitFor();
  await page.getByText("5 clicks: 5R2").first().waitFor();
  const note = noteOf(await answer(page));
  assert.deepEqual([note.synthetic, note.seed, note.rhythm.length], [true, 7, 4]);
  await press(page, "Play Synthetic coda");
  await page.waitForFunction(() =>
    [...document.querySelectorAll(".playhead")].some((it) => parseFloat(it.style.left) > 5),
  );

  await page.getByLabel("Step", { exact: true }).fill("0");
  await page.getByText(/Step 0 of \d+: 67 of 84 tokens masked/).waitFor();
  for (let tap = 0; tap < 3; tap++)
    await page.getByRole("button", { name: "Tap a rhythm" }).dispatchEvent("pointerdown");
  await page.waitForURL(/rhythm=0\./);
  await page.getByText("not for playback to wild whales").waitFor();
  await finish(page);
});

test("a recording is varied, made again from its file, and a batch outlives a bad file", async () => {
  const page = await site.open("codas?from=sound");
  const whale = upload("whale.wav", clicksWav());
  await choose(page, whale);
  await page.getByText("Codec only").waitFor();
  await page.getByText("(variation, seed").waitFor();
  const first = await answer(page);

  await choose(page, upload("made.wav", first));
  await page.getByText("made.wav", { exact: true }).waitFor();
  await press(page, "Make it again");
  await choose(page, whale);
  await page.getByText("whale.wav", { exact: true }).waitFor();
  assert.deepEqual(await answer(page), first);

  await page.getByLabel("How many").fill("2");
  await choose(page, [upload("notes.wav", Buffer.from("hello")), whale]);
  await page.getByText("notes.wav: this is not audio").waitFor();
  assert.equal(await page.getByRole("button", { name: "Show" }).count(), 2);

  await page.getByText("Every control").click();
  await page.getByLabel("sampletemp").fill("hot");
  await press(page, "Make a coda");
  await page.getByText("sampletemp must be a number").waitFor();
  await finish(page);
});

test("edits survive a reload, and go out and in through a Raven table", async (context) => {
  const folder = mkdtempSync(join(tmpdir(), "codas-"));
  context.after(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "array.wav");
  writeFileSync(path, clicksWav(CODA, { channels: 2, rate: 96_000 }));
  const page = await site.open("codas/analyse");
  const open = async () => {
    await choose(page, path);
    await page.getByText("The band from 22 to 48 kHz is not used").waitFor();
    await page.getByLabel("Channel").fill("2");
    await page.keyboard.press("Tab");
  };
  await open();
  await page.getByRole("cell", { name: "1+1+3" }).waitFor();
  await press(page, "Next click");
  await press(page, "Remove it");
  await page.getByText("4 clicks, 1 coda").waitFor();

  await page.reload();
  await page.getByText("Your edits to array.wav are kept").waitFor();
  await open();
  await page.getByText("4 clicks, 1 coda").waitFor();
  const raven = await saved(page, page.getByRole("button", { name: "Save a Raven table" }));
  assert.match(raven.toString(), /\t2\t0\.86\d+\t.*\tarray\.wav\t/);
  await press(page, "Drop all edits");
  await page.getByText("5 clicks, 1 coda").waitFor();
  await page.getByLabel(/^Drop a Raven table/).setInputFiles(upload("table.txt", raven));
  await page.getByText("Read 4 clicks, 1 coda").waitFor();

  await press(page, "Zoom in");
  await page.getByText("2 clicks, 1 coda").waitFor();
  await page.locator(".editable").click({ position: { x: 30, y: 100 } });
  await press(page, "Add a click");
  await page.getByText("3 clicks, 1 coda").waitFor();
  await finish(page);
});

test("the microphone gives a recording", async () => {
  const page = await site.open("codas/analyse");
  await press(page, "Record");
  await page.getByRole("button", { name: /^Stop \([2-9]/ }).click();
  await page.getByText(/microphone\.wav: WAV, [\d.]+ kHz, 1 channel/).waitFor();
  await finish(page);
});
