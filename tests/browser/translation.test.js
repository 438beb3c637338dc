// The translation lab's games and figures, through its page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "../../pkg/index.js";
import { finish, saved, useSite } from "../support/browser.js";
import { drop, press, says, settled, status } from "../support/labs.js";

const site = useSite();
const node = (page, key) => page.locator(`[data-key="${key}"] circle`);

test("dragging glyphs onto creatures deciphers a language", async () => {
  const { truth } = await run("labs.dictionary", { n: 6, r: 5, alpha: 1, seed: 4 });
  const page = await site.open("labs/translation?world=4", {
    viewport: { width: 1280, height: 1100 },
  });
  await press(page, "Listen");
  await page.getByText(/^4 of \d+ sentences/).waitFor();
  for (const [glyph, creature] of truth.dictionary.entries()) {
    await node(page, `glyph-${glyph}`).dragTo(node(page, `creature-${creature}`), { force: true });
    await settled(page);
  }
  await press(page, "Hear them all");
  await says(page, /Every glyph has a meaning.*You have 0 misses/s);
  await press(page, "Reveal the truth");
  await page.reload();
  await says(page, /You found the true dictionary/);
  await finish(page);
});

test("taps on a phone out-translate the truth", async () => {
  const { mle, census } = await run("labs.dictionary", { n: 7, r: 5, alpha: 0.33, seed: 1 });
  const page = await site.open("labs/translation?act=cheat&world=1", {
    viewport: { width: 360, height: 740 },
    hasTouch: true,
  });
  await says(page, /Beat the truth's \d+ miss/);
  assert.match(
    await page.locator(".lab-census").innerText(),
    new RegExp(`ambiguities: ${census.plausible}\\.`),
  );
  for (const [glyph, creature] of mle.dictionary.entries()) {
    await node(page, `glyph-${glyph}`).tap({ force: true });
    await node(page, `creature-${creature}`).tap({ force: true });
    await settled(page);
  }
  await says(page, /You out-translated the truth/);
  await press(page, "← Back");
  await says(page, /Beat the truth/);
  await press(page, "Try 300 such worlds");
  await page.getByText(/a wrong dictionary wins in .* of 300/).waitFor();
  await finish(page);
});

test("a bad link can be mended, and a language of one's own keeps its names as text", async () => {
  const page = await site.open("labs/translation?r=9");
  await page
    .getByRole("alert")
    .getByText(/must be from 1 to 6, not 9/)
    .waitFor();
  await page.getByLabel("Glyphs, r").fill("2");
  await page.keyboard.press("Enter");
  await says(page, /Give each glyph/);
  await page.getByText("Target language: bring your own").click();
  await drop(page, "Or drop a file", "web.csv", "from,to\n<b>,seal\nseal,cod\n");
  await page.getByRole("button", { name: "<b>", exact: true }).waitFor();
  await finish(page);
});

test("each text leaves fewer word maps in the tree", async () => {
  const page = await site.open("labs/translation?act=tree&world=1");
  const left = async () =>
    Number(/^([\d,]+) wrong/.exec(await status(page))[1].replaceAll(",", ""));
  const atFirst = await left();
  for (let text = 0; text < 15; text++) await page.keyboard.press("ArrowRight");
  await says(page, /After 16 texts the machine mistranslates 0%.*26\.38, vacuous here/s);
  assert.ok((await left()) < atFirst);
  await finish(page);
});

test("both figures are redrawn at the thesis's settings", async (context) => {
  const page = await site.open("labs/translation?act=figures&seed=1");
  await page.getByText(/The thesis reports 6.5 CPU-hours/).waitFor();
  context.diagnostic(await page.locator(".lab-rates").innerText());
  const figure = page.locator(".card", { hasText: "Figure 4.5" });
  assert.match(await figure.innerText(), /100000 translators; 5 worlds a curve/);
  const csv = String(await saved(page, figure.getByRole("button", { name: "Save CSV" })));
  assert.match(csv, /"α = 0.5, closed form",15,0\.6878/);
  assert.match(csv, /"α = 0.5",0,0\.9999.*"α = 0.5",175,0,/s);
  await finish(page);
});
