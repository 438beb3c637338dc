import assert from "node:assert/strict";
import { test } from "node:test";
import { finish, saved, useSite } from "../support/browser.js";
import { clickTrains, labelledClips, spyhopJson, write } from "../support/evaluation.js";

const site = useSite();
const named = (page, name) => page.getByRole("button", { name, exact: true });
const zone = (page, label) => page.locator(".drop:visible", { hasText: label }).locator("input");
const verdict = (page, evaluator) =>
  page.locator(`[data-evaluator="${evaluator}"] .finding`).first().innerText();
const savedReport = async (page) =>
  JSON.parse(await saved(page, named(page, "Save the report").first()));
const [natural, fast] = [clickTrains("natural", 12, 0.25), clickTrains("fast", 4, 0.1, 48000)];

async function recheck(report) {
  const page = await site.open("evaluate/report");
  await zone(page, "Drop a report").setInputFiles(write("report.json", JSON.stringify(report)));
  const text = await page
    .getByRole("status")
    .filter({ hasText: /onsistent/ })
    .innerText();
  await finish(page);
  return text;
}

test("evaluators run against the real model, and one edited record of their report is caught", async () => {
  const page = await site.open(
    "evaluate?trials=150&samples=100&evaluators=static,adversarial,verifier&seed=3",
  );
  const report = await savedReport(page);
  assert.deepEqual(
    [await verdict(page, "static"), await verdict(page, "adversarial")],
    ["Cannot tell", "Cannot tell"],
  );
  const line = "eval --trials 150 --samples 100 --evaluators static,adversarial,verifier --seed 3";
  assert.deepEqual(report.records, spyhopJson(line).records);
  assert.match(
    String(await saved(page, named(page, "Save results as CSV"))),
    /^evaluator,gap,low,high,verdict/,
  );
  await finish(page);

  assert.match(await recheck(report), /^Consistent\s+450 records/);
  report.records[30].exchanges[0].answer.proof[0] += 1;
  assert.match(
    await recheck(report),
    /^Inconsistent.*records\[30\]\.exchanges\[0\]\.answer\.verdict.*bad_identity/s,
  );
});

test("the intervals show as they narrow, and a cancel keeps them", async () => {
  const page = await site.open("evaluate?trials=100000&evaluators=verifier");
  await page
    .locator('[data-status="running"]')
    .getByText(/After \d{2,} trials/)
    .waitFor();
  await named(page, "Cancel").click();
  assert.equal((await savedReport(page)).status, "cancelled");
  await finish(page);
});

test("the twin and a starved evaluator certify a fake genius, and a leak gets no verdict", async () => {
  const page = await site.open("evaluate/game");
  for (const [move, name, ruling] of [
    ["Sit an honest exam", "honest", /Tells them apart.*Not certified/s],
    ["Leak the benchmark", "leak", /No verdict.*100\.0%.*No certificate/s],
    ["Let it grade itself", "self", /No verdict.*No certificate/s],
    ["Hire its twin", "twin", /Cannot tell.*Certified/s],
    ["Starve the evaluator", "starve", /Cannot tell.*Certified/s],
    ["Stop when it looks good", "peek", /Not certified.*Not valid/s],
  ]) {
    await named(page, move).click();
    assert.match(await page.locator(`[data-move="${name}"]`).innerText(), ruling);
  }
  await page.getByLabel("Capability", { exact: true }).selectOption("coin");
  await named(page, "Expose it").click();
  await page.locator('[data-status="complete"] [data-evaluator="adaptive"]').waitFor();
  await page.getByText(/^It takes [\d,]+ steps/).waitFor();
  await named(page, "Fill the grid").click();
  await named(page, "Save the grid").waitFor();
  assert.match(await page.locator(".sample-grid").textContent(), /holds.*fails.*holds/s);
  await finish(page);
});

test("a table's queries go out without their answers, and the answers come back", async () => {
  const page = await site.open("evaluate/task");
  await zone(page, "Drop a table").setInputFiles(
    write("table.csv", "query;answer\nPeru;Lima\nMali;Bamako\n"),
  );
  const queries = String(await saved(page, named(page, "Save its queries as CSV")));
  assert.equal(queries, "id,query,answer\n1,Peru,\n2,Mali,\n");
  await zone(page, "Drop the queries").setInputFiles(
    write("answers.csv", queries.replace("Peru,", "Peru,Lima")),
  );
  await named(page, "Run the evaluators").click();
  await page.getByText("1 of the 2 queries have no answer").waitFor();
  assert.equal(await verdict(page, "static"), "Tells them apart");
  await finish(page);
});

test("a distance comes with its floor and its caution, and needs no model", async () => {
  const [page, before] = [await site.open("evaluate/distance"), site.requests.length];
  await zone(page, "Drop the reference").setInputFiles(natural);
  await zone(page, "Drop the other set").setInputFiles(fast);
  await named(page, "Measure").click();
  for (const text of [
    "real against real, 4 clips",
    "4 vectors of 20 dimensions",
    "not the thesis's figures",
  ]) {
    await page.getByText(text).waitFor();
  }
  const fetched = site.requests.slice(before).filter((path) => /\.(wasm|safetensors)$/.test(path));
  assert.deepEqual(
    fetched.map((path) => path.split("/").pop()),
    ["evaluate.wasm"],
  );
  await finish(page);
});

test("WhAM-mini meets four learned evaluators, each with both controls", async () => {
  const page = await site.open("evaluate/codas");
  await zone(page, "Drop natural codas").setInputFiles(natural);
  await named(page, "Run the evaluators").click();
  const report = await savedReport(page);
  assert.equal(report.records.filter(({ role }) => role === "model").length, 4);
  assert.equal(await page.getByText(/Beeps: /).count(), 4);
  await finish(page);
  assert.match(await recheck(report), /^Consistent/);
});

test("a probe stands beside its baselines, and its map plays what is clicked", async () => {
  const page = await site.open("evaluate/probe?seeds=1&epochs=10");
  await page.getByLabel("Choose a folder").first().setInputFiles(labelledClips().folder);
  await named(page, "Train the probe").click();
  const { summary } = await savedReport(page);
  assert.match(
    summary.map(({ embedding }) => embedding).join(),
    /^WhAM-mini codec,WhAM-mini layer \d,majority,random vectors,untrained/,
  );
  await page.getByRole("button", { name: /^Play fast\/03/ }).press("Enter");
  await page.waitForFunction(() => document.querySelector("audio").currentTime > 0);
  await finish(page);
});

/** Plays each clip of the question, and makes the first choice. */
async function answer(page, number) {
  await page.getByText(new RegExp(`^Question ${number} of`)).waitFor();
  for (const play of await page.getByRole("button", { name: /^Play/ }).all()) {
    if (await play.isEnabled()) await play.click();
  }
  await page.getByRole("button", { name: /^(A is synthetic|A whale)$/ }).click();
}

test("a study is built, taken to its end across a reload, and merged", async () => {
  const researcher = await site.open("evaluate/listen");
  await zone(researcher, "Drop natural clips").setInputFiles(natural);
  await zone(researcher, "Drop synthetic clips").setInputFiles(fast);
  for (const [label, count] of [
    ["Pairs by ear", "2"],
    ["Single clips", "1"],
    ["With spectrograms", "1"],
  ]) {
    await researcher.getByLabel(label).fill(count);
  }
  await named(researcher, "Build it").click();
  const study = write(
    "study.spyhop",
    await saved(researcher, named(researcher, "Save the study, to send out")),
  );
  const key = await saved(researcher, named(researcher, "Save the key, to keep"));

  const page = await site.open("evaluate/listen");
  await zone(page, "Drop the study's file").setInputFiles(study);
  await answer(page, 1);
  await page.getByText("Question 2 of 4").waitFor();
  for (let play = 0; play < 3; play++) await named(page, "Play A").click();
  await page.reload();
  await page.getByText("Question 2 of 4").waitFor();
  assert.deepEqual(
    [await named(page, "Play A").isEnabled(), await named(page, "A is synthetic").isEnabled()],
    [false, false],
  );
  for (const number of [2, 3]) await answer(page, number);
  await page.getByRole("img", { name: "The spectrogram of B" }).waitFor();
  await answer(page, 4);
  await page.getByLabel("What gave the synthetic clips away").fill("<b>Too fast</b>");
  const sheet = await saved(page, named(page, "Save my answers"));
  await finish(page);

  await zone(researcher, "Drop the key").setInputFiles([
    write("key.json", key),
    write("sheet.json", sheet),
  ]);
  await named(researcher, "Merge them").click();
  await researcher.getByText("<b>Too fast</b>").waitFor();
  const { summary } = await savedReport(researcher);
  const right = summary.reduce((sum, { accuracy }) => sum + accuracy.successes, 0);
  assert.equal(right, JSON.parse(key).items.filter((item) => item.answer === 0).length);
  assert.deepEqual(
    summary.map(({ accuracy }) => accuracy.trials),
    [2, 1, 1],
  );
  assert.equal(
    spyhopJson("study merge sheet.json key.json").summary[0].accuracy.rate,
    summary[0].accuracy.rate,
  );
  await finish(researcher);
});

test("a visitor hears ten pairs against WhAM-mini, and is scored", async () => {
  const page = await site.open("evaluate/listen");
  await page.getByText("Use other codas").click();
  await zone(page, "Drop ten natural codas").setInputFiles(natural);
  await named(page, "Start listening").click();
  for (let number = 1; number <= 10; number++) await answer(page, number);
  await page.getByRole("heading", { name: /^You found \d+ of 10$/ }).waitFor();
  await page.getByText("They heard the published WhAM; you heard WhAM-mini.").waitFor();
  await finish(page);
});
