// The page that docs/architecture.md shows, served as written in place of the About page.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fromRoot } from "../../scripts/files.js";
import { finish, useSite } from "../support/browser.js";

const [, sample] = /```js\n(.*?)```/s.exec(readFileSync(fromRoot("docs/architecture.md"), "utf8"));
const site = useSite({
  intercept: (request, response) =>
    request.url.endsWith("about/page.js") &&
    response.writeHead(200, { "content-type": "text/javascript" }).end(sample),
});

test("the manual's sample page proves a GCD", async () => {
  const page = await site.open("about");
  await page.getByRole("button", { name: "Prove", exact: true }).click();
  await page.getByText("accept", { exact: true }).waitFor();
  assert.equal(await page.getByRole("heading", { level: 1 }).textContent(), "A proof");
  await finish(page);
});
