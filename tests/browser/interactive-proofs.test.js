// Each interactive proof's game, played through its page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { finish, saved, useSite } from "../support/browser.js";
import { drop, press, says, settled, status } from "../support/labs.js";

const site = useSite();
const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true };

const messages = (page) => page.locator("details pre").textContent();
const rates = (page, pattern) => page.locator(".lab-rates", { hasText: pattern }).waitFor();

test("the front page leads to a lab, which loads no model", async () => {
  const page = await site.open("labs");
  await page.getByRole("link", { name: /Bluff, then forge/ }).click();
  await says(page, /3 of 10 edges clash/);
  const heavy = site.requests.filter((path) => /\.(wasm|safetensors)$/.test(path));
  assert.deepEqual([...new Set(heavy.map((path) => path.split("/").pop()))], ["labs.wasm"]);
  await page.goBack();
  await page.getByRole("link", { name: /Lie about a count/ }).waitFor();
  await finish(page);
});

test("a bluff is painted, kept in the link, and caught", async () => {
  const page = await site.open("labs/colouring?seed=1");
  await page.getByText("Seeded replay 1").waitFor();
  await press(page, "Vertex 4,");
  await page.reload();
  await page.getByRole("button", { name: "Vertex 4, colour 0" }).waitFor();
  await press(page, "Paint the best");
  await says(page, /1 of 10 edges clashes/);
  await rates(page, /Past round 40.*Theory gives 1\.5%/);
  for (let presses = 0; presses < 10 && !/Rejected/.test(await status(page)); presses++)
    await press(page, "Play 10 rounds");
  await says(page, /Rejected at the differ check/);
  const csv = String(await saved(page, page.getByRole("button", { name: "Save CSV" })));
  assert.match(csv, /^"Theory",1,0\.9,/m);
  const svg = String(await saved(page, page.getByRole("button", { name: "Save SVG" }).first()));
  assert.ok(svg.includes("<svg") && !svg.includes("var("));
  await finish(page);
});

test("keys step, go back and reset; live coins are fresh and seeded ones repeat", async () => {
  const page = await site.open("labs/colouring");
  await page.getByText("Live: fresh coins").waitFor();
  const sealTwice = async () => {
    const seen = [];
    for (const keys of [["ArrowRight"], ["ArrowLeft", "ArrowRight"]]) {
      await settled(page);
      for (const key of keys) await page.keyboard.press(key);
      await says(page, /Round 1: sealed/);
      seen.push(await messages(page));
    }
    return seen;
  };
  assert.notEqual(...(await sealTwice()));
  await page.keyboard.press("ArrowRight");
  await says(page, /The verifier asks for/);
  await page.keyboard.press("Shift+ArrowLeft");
  await says(page, /edges clash/);
  await page.getByLabel("Seed").fill("5");
  await press(page, "Set seed");
  assert.equal(...(await sealTwice()));
  await finish(page);
});

test("a forger rewinds, and its transcript passes", async () => {
  const page = await site.open("labs/colouring?act=forge&graph=k4&seed=2", PHONE);
  await press(page, "Bet on edge 0–1");
  const [, asked] = /asks for (\S+)/.exec(await status(page));
  await press(page, "⟲ Rewind");
  await page.getByRole("button", { name: `Bet on edge ${asked}` }).tap();
  await says(page, /ready for it/);
  await press(page, "Open");
  await says(page, /1 round forged/);
  await press(page, "Forge 100 rounds");
  await says(page, /101 rounds forged/);

  const transcript = String(
    await saved(page, page.getByRole("button", { name: "Save this transcript" })),
  );
  await drop(page, "transcript", "forged.json", transcript);
  await page.getByText("The messages pass").waitFor();
  await drop(page, "transcript", "edited.json", transcript.replace(/"colour":\d/, '"colour":7'));
  await page.getByText("Fails the hash check").waitFor();
  await finish(page);
});

test("a verifier picks edges, and is refused other pairs", async () => {
  const page = await site.open("labs/colouring?act=question&graph=petersen");
  await press(page, "Ask for edge 0–1");
  await press(page, "Ask for edge 1–2");
  await says(page, /2 rounds passed/);
  await press(page, "Choose vertex 0");
  await press(page, "Choose vertex 2");
  await says(page, /Rejected at the edge check/);
  await finish(page);
});

test("each sabotage switch does its harm", async () => {
  const page = await site.open("labs/colouring?act=sabotage&seed=3");
  for (let presses = 0; presses < 6; presses++) await press(page, "Play 10 rounds");
  await says(page, /painting is stolen/);
  await page.getByLabel("No renaming").uncheck();
  await says(page, /All three rules hold/);
  await page.getByLabel("No nonces").check();
  await press(page, "Seal →");
  await says(page, /painting is stolen/);
  await page.getByLabel("No nonces").uncheck();
  await page.getByLabel("No range check").check();
  await press(page, "Play 10 rounds");
  await says(page, /10 rounds passed[^]*paints with 4/);
  await finish(page);
});

test("a winning bid is proved and opened; a losing or a swapped one is caught", async () => {
  const page = await site.open("labs/colouring?act=bid");
  await press(page, "Play every round");
  await says(page, /Proved: the bid is above 8/);
  await press(page, "Open the seal");
  await says(page, /The seal held 12/);
  await press(page, "Reset");
  await press(page, "Flip the bit worth 4");
  await says(page, /8 does not beat 8/);
  await press(page, "Play every round");
  await says(page, /Rejected at the differ check/);
  await page.getByLabel("Cheat").check();
  await press(page, "Play every round");
  await says(page, /Rejected at the seal check/);
  await finish(page);
});

test("a visitor's graph is dropped, drawn or refused, and its names stay text", async () => {
  const page = await site.open("labs/colouring");
  await page.getByText("Graph: bring your own").click();
  await drop(page, "Or drop a file", "friends.csv", "from;to\r\n<b>Ada;Bo\r\nBo;Cy\r\n");
  await page.getByRole("button", { name: "Vertex <b>Ada" }).waitFor();
  await press(page, "Join vertex 0");
  await press(page, "Join vertex 2");
  await press(page, "Use it");
  await page.getByText("3 vertices and 3 edges. It has 6 proper colourings.").waitFor();
  const link = page.url();
  await drop(page, "Or drop a file", "large.col", "p edge 17 1\ne 1 2\n");
  await page.getByText("vertices must be from 1 to 16, not 17").waitFor();
  assert.equal(page.url(), link);
  await press(page, "Play 10 rounds");
  await says(page, /10 rounds survived/);
  await finish(page);
});

test("a broken link says what is wrong, and has a way on", async () => {
  const page = await site.open("labs/sumcheck?prime=91");
  await page.getByText("91 is not prime").waitFor();
  await press(page, "Start afresh");
  await says(page, /you claim 3, and it is 2/);
  await finish(page);
});

test("a prover who counts triangles is always right, until the graphs are the same", async () => {
  const page = await site.open("labs/isomorphism?seed=4");
  for (let round = 1; round <= 5; round++) {
    await settled(page);
    const cells = await page
      .locator(".matrix rect")
      .evaluateAll((all) => all.map((cell) => cell.getAttribute("opacity") === "1"));
    const [a, b] = [0, 1, 2, 3, 4, 5].filter((vertex) => cells[vertex]);
    await press(page, "Swap vertex 0");
    await press(page, "Swap vertex 3");
    await press(page, cells[6 * a + b] ? "It is G1" : "It is G0");
    await says(page, new RegExp(`${round} right answer`));
    await press(page, "Next question");
  }
  await page.getByLabel("The pair").selectOption("hexagon hexagon-tangled");
  await press(page, "Play 10 rounds");
  await says(page, /Rejected at the answer check[^]*No prover beats a coin/);
  await rates(page, /Theory gives 1 in 1,024/);
  await press(page, "Verify");
  await page.getByLabel("The pair").selectOption("prism k33");
  await press(page, "Shuffle G1");
  await press(page, "Hear the answer");
  await says(page, /1 right answer/);
  await finish(page);
});

test("a spy gets an answer, until the repair", async () => {
  const page = await site.open("labs/isomorphism?act=spy&seed=5");
  await press(page, "Send H");
  await press(page, "Hear the answer");
  await says(page, /H is a copy of G0/);
  await press(page, "Repair");
  await page.getByLabel("Pairs", { exact: true }).fill("12");
  await page.keyboard.press("Tab");
  await press(page, "Pair 2,");
  assert.match(page.url(), /bets=blb{10}/);
  for (const step of ["Send H", "Hear the demands", "Meet them"]) await press(page, step);
  await says(page, /Rejected at the pair check/);
  await rates(page, /With 8 pairs.*Theory gives 0\.4%/);
  await finish(page);
});

test("a lie about a count is pushed down to the last check", async () => {
  const page = await site.open("labs/sumcheck");
  await says(page, /you claim 3, and it is 2/);
  const plot = page.locator(".lab-tappable");
  await plot.click({ position: { x: 0.9 * (await plot.boundingBox()).width, y: 150 } });
  await settled(page);
  assert.match(await page.getByLabel("Roots").inputValue(), /^48, 72, (8[5-9]|9\d)$/);
  await page.getByLabel("Roots").fill("5 6 7 8");
  await press(page, "Place");
  await press(page, "Send g");
  await says(page, /Rejected at the degree check/);
  await press(page, "Reset");
  await page.getByLabel("Your own g").fill("0, 3, 96");
  await press(page, "Send it");
  await says(page, /Rejected at the equation check/);
  await rates(page, /At p = 4093/);

  await page.getByLabel("The prime", { exact: true }).press("End");
  await press(page, "Play to the end");
  await says(page, /Rejected at the final check/);
  assert.match(page.url(), /prime=2305843009213693951/);
  await finish(page);
});

test("a verifier who picks a root is fooled; a true quantified formula is accepted", async () => {
  const page = await site.open("labs/sumcheck?act=verify");
  await settled(page);
  await page.getByLabel("Challenge", { exact: true }).fill("24");
  await press(page, "Ask");
  await press(page, "Play to the end");
  await says(page, /Accepted, and it was a lie/);

  await press(page, "For all, there exists");
  await says(page, /Round 1 of 9: you claim 1, and it is 0/);
  await page.getByText("Formula: bring your own").click();
  await drop(page, "Or drop a file", "f.qdimacs", "p cnf 2 2\na 1 0\ne 2 0\n1 2 0\n-1 -2 0\n");
  await page.getByText("∀x₁ ∃x₂ (x₁").waitFor();
  await page.getByLabel("Claim (1 is true").fill("1");
  await page.keyboard.press("Enter");
  await press(page, "Play to the end");
  await says(page, /The claim was true/);
  await finish(page);
});
