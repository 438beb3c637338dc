// The PAC lab's games, played through its page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { finish, saved, useSite } from "../support/browser.js";
import { press, says, settled, stroke } from "../support/labs.js";

const site = useSite();
const OFFER = "The table and the model for sale";

test("a drawn lemon trips one check and then the other, until the table check is off", async () => {
  const page = await site.open("labs/pac?seed=1");
  await says(page, /Make it worse/);
  await stroke(page, OFFER, [38, 230], [190, 230]);
  await says(page, /That is a lemon/);
  await press(page, "Sell it");
  await says(page, /Refused at the price check/);

  await stroke(page, OFFER, [36, 106], [352, 106]);
  await press(page, "Sell it");
  await says(page, /Refused at the table check/);
  const transcript = JSON.parse(
    await saved(page, page.getByRole("button", { name: "Save transcript" })),
  );
  assert.deepEqual(new Set(transcript.offer.table.ones), new Set([1000]));

  await page.getByLabel("Table check", { exact: true }).uncheck();
  await press(page, "Sell it");
  await says(page, /You sold a lemon.*no guarantee/s);
  await page.getByText("3 attempts, 1 lemon sold").waitFor();
  await page.reload();
  await says(page, /You sold a lemon/);
  await press(page, "Reset");
  await says(page, /Make it worse/);
  await finish(page);
});

test("the grinder gets through only when the buyer's samples are cut", async () => {
  const page = await site.open("labs/pac?seller=grinder&seed=1");
  await press(page, "Sell 200 times");
  await says(page, /Paid for a lemon 0 times.*proved sound/s);
  await page.getByLabel("The buyer's samples", { exact: true }).selectOption("1000");
  await press(page, "Sell 200 times");
  await says(page, /Paid for a lemon [1-9]\d times/);
  await press(page, "Try every buyer");
  await page.getByText("Proved bound for any lemon").waitFor();
  await finish(page);
});

test("the visitor buys from a stranger by keyboard", async () => {
  const page = await site.open("labs/pac?act=buy&seed=2");
  await settled(page);
  for (let look = 0; look < 5; look++) await page.keyboard.press("ArrowRight");
  await says(page, /75,638 samples \(proved sound\)/);
  await press(page, "Refuse");
  await says(page, /You refused (a lemon.*protocol refuses|a fair model)/s);
  await press(page, "Next seller");
  await says(page, /Is this model nearly the best/);
  await finish(page);
});

test("verification really runs at d = 32,768", async (context) => {
  const page = await site.open("labs/pac?act=costs&seed=1");
  await page.getByText(/At d = 1024 the learner needed/).waitFor();
  await page.getByRole("button", { name: "Run it at d = 32,768" }).click();
  await page.getByText("Grinder: refused at the table check").waitFor();
  const sales = await page.locator("main .columns").innerText();
  assert.match(
    sales,
    /Honest seller: paid.*1,638,400 bins and drew 2,168,000 samples \(proved sound\).*simulated/s,
  );
  context.diagnostic(sales);
  await finish(page);
});
