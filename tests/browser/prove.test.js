import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { fromRoot } from "../../scripts/files.js";
import { finish, saved, useSite } from "../support/browser.js";

const site = useSite();
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

test("the front page opens on a real proof, within 1.5 MB of gzipped download", async (t) => {
  const page = await site.open("");
  await page.getByText("The greatest common divisor is 21.").waitFor();
  const paths = site.requests.map((path) => path.replace("/some/sub-path/", "") || "index.html");
  const bytes = paths.reduce(
    (sum, path) => sum + gzipSync(readFileSync(fromRoot(`target/site/${path}`))).length,
    0,
  );
  t.diagnostic(`${bytes} bytes in ${paths.length} files`);
  assert.deepEqual(
    paths.filter((path) => path.endsWith(".wasm")).map((path) => path.split("/").pop()),
    ["prove.wasm"],
  );
  assert.ok(bytes <= 1_500_000, `${bytes} bytes`);
  await finish(page);
});

test("two typed numbers come back as long division, a claim and each check", async () => {
  const page = await site.open("prove?a=212&b=159");
  await page.getByText("gcd(212, 159) = 53").waitFor();
  assert.equal(await page.locator(".division").first().textContent(), "212 − 1 × 159 = 53");
  assert.equal(await page.getByRole("img", { name: "Passed" }).count(), 5);

  await page.getByLabel("First number").fill("123,456");
  await page.getByLabel("Second number").fill("7890");
  await page.keyboard.press("Enter");
  await page.getByText("The greatest common divisor is 6.").waitFor();
  await page.reload();
  await page.getByText("gcd(123,456, 7890) = 6").waitFor();

  await page.getByLabel("First number").fill("5000000");
  await press(page, "Prove it");
  await page.getByRole("alert").getByText("beyond this model").waitFor();
  assert.equal(await page.locator("[data-verdict]").count(), 0);
  await finish(page);
});

test("a corrupted token leads to a rejection that names its check and is no answer", async () => {
  const page = await site.open("prove?a=212&b=159");
  await page.locator("[data-verdict=accept]").waitFor();
  await page.getByText("Look inside").click();
  await page.locator(".tokens button").last().click();
  await page.getByText("Shading shows attention").waitFor();
  await page.getByRole("button", { name: "Write this instead" }).last().waitFor();
  await page.getByLabel("Any token, by number").fill("7");
  await press(page, "Write it and go on");
  await page.locator("[data-verdict=bad_identity]").getByText("the sum is not the claim").waitFor();
  assert.equal(await page.getByText("The greatest common divisor is").count(), 0);
  await finish(page);
});

test("the visitor as prover is caught, or accepted at any size", async () => {
  const page = await site.open("prove/challenge", { colorScheme: "dark" });
  await page.locator("[data-verdict=bad_identity]").waitFor();
  await press(page, "Flip every sign");
  await page.locator("[data-verdict=not_positive]").waitFor();
  const zeros = "0".repeat(300);
  await page.goto(`${site.url}#/prove/challenge?a=2${zeros}&b=3${zeros}&gcd=1${zeros}&u=-1&v=1`);
  await page.locator("[data-verdict=accept]").waitFor();
  await finish(page);
});

test("a pasted table gets verdicts, and its bad row is named by line", async () => {
  const page = await site.open("prove/batch");
  await page.getByLabel("Paste it").fill("A\tB\n12\t18\n<b>x</b>\t3\n35\t14\n");
  await press(page, "Run the table");
  await page.getByText('Line 3: a: "<b>x</b>" is not a whole number').waitFor();
  const csv = String(await saved(page, page.getByRole("button", { name: "Save all verdicts" })));
  assert.match(csv, /^2,12,18,6,.*accept,\n3,.*\n4,35,14,7,.*accept,$/m);
  await finish(page);
});

test("the map is drawn, and a long run can be cancelled and followed by another", async () => {
  const page = await site.open("prove/map");
  await page.getByText(/of 720 proofs were rejected/).waitFor();
  await page.getByLabel("Pairs", { exact: true }).fill("100000000");
  await press(page, "Measure");
  await press(page, "Cancel");
  await page.getByText("Cancelled.").waitFor();
  await page.getByLabel("Pairs", { exact: true }).fill("50");
  await press(page, "Measure");
  await page
    .locator("main")
    .getByText(/of 50;/)
    .first()
    .waitFor();
  await finish(page);
});
