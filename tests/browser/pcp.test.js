// The rectangular PCP lab's games, played through its page.

import { test } from "node:test";
import { finish, saved, useSite } from "../support/browser.js";
import { drop, press, says, settled, stroke } from "../support/labs.js";

const site = useSite();

test("the vandal breaks the promise with hot cells, until the proof is smoothed", async () => {
  const page = await site.open("labs/pcp?seed=1");
  await page.getByText("It does not build the thesis's PCP").waitFor();
  await page.getByText("Smooth: no.").waitFor();
  await stroke(page, "The proof", [64, 64]);
  await says(page, /Accepted on 253 of 256/);
  await press(page, "← Back");
  await stroke(page, "The proof", [36, 36]);
  await says(page, /You broke the promise/);
  await press(page, "Roll the dice");
  await page.getByText(/Row die \d, column die \d, shared die \d+: read/).waitFor();
  await press(page, "Smooth");
  await says(page, /No hot cells are left.*8 cells/s);
  await page.getByText("Smooth: yes.").waitFor();
  await finish(page);
});

test("the forger wins at w = 1 and is stopped at 12 of 16 by w = 2", async () => {
  const page = await site.open("labs/pcp?act=forger");
  await says(page, /0 of 16 edges pass/);
  for (let edge = 1; edge <= 16; edge++) await press(page, `Edge ${edge}, end 1`);
  await says(page, /A perfect proof of a false claim/);
  await page.getByLabel("Copies compared").selectOption("2");
  await says(page, /The best forgery here passes 12 of 16/);
  await press(page, "Show the best forgery");
  await page.reload();
  await says(page, /Stopped at 12 of 16/);
  await finish(page);
});

test("the tests take paint by keyboard, a file, and a verifier of one's own", async () => {
  const page = await site.open("labs/pcp?act=testers");
  await says(page, /4096 of 4096/);
  await page.getByRole("button", { name: /^Row 0, column 0/ }).focus();
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Enter");
  await says(page, /3910 of 4096/);
  const proof = await saved(page, page.getByRole("button", { name: "Save the proof" }));
  await press(page, "Reset");
  await page.getByText("Proof: bring your own").click();
  await drop(page, "Or drop a file", "proof.csv", proof);
  await page.getByText("Accepted on 3910 of 4096").waitFor();
  await drop(page, "Or drop a file", "ragged.csv", "1,0\n1");
  await page
    .getByRole("alert")
    .getByText(/ragged/)
    .waitFor();

  await page.getByLabel("Verifier", { exact: true }).selectOption("chapter");
  await page.getByText(/all 262,144 configurations/).waitFor();
  const coins = { row: 1, column: 2, rowHalf: 1, columnHalf: 1 };
  const tables = {
    version: 1,
    shape: { proof: [2, 1], field: 2, coins, queries: 1 },
    queries: [[[0, 0]], [[1, 0]]],
  };
  await page.getByText("Verifier: bring your own").click();
  await page.getByLabel("Its tables as JSON").fill(JSON.stringify(tables));
  await page.getByRole("button", { name: "Use it" }).last().click();
  await page.getByText("Rectangular: no.").waitFor();
  await finish(page);
});

test("the rigidity puzzle is solved in seven flips", async () => {
  const page = await site.open("labs/pcp?act=rigidity");
  await stroke(page, "The matrix", [340, 40]);
  await says(page, /after 1 flip.*It can be done in 7 flips/s);
  for (let hint = 0; hint < 8; hint++) await page.keyboard.press("ArrowRight");
  await says(page, /Rank 2 after 7 flips.*No one can do it in fewer/s);
  await finish(page);
});

test("38 billion edges are graded from two thin factors", async () => {
  const page = await site.open("labs/pcp?act=cut");
  await settled(page);
  await press(page, "Grow");
  await says(page, /Looking at every edge gives 4,714,666/);
  await press(page, "Grow");
  await says(page, /19,326,995,608 of 38,654,705,664/);
  await finish(page);
});
