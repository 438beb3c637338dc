// What goes wrong in hosting and in workers gives a message, keeps the input and needs no reload.

import assert from "node:assert/strict";
import { test } from "node:test";
import { finish, useSite } from "../support/browser.js";

let sabotage;
const site = useSite({
  intercept: (request, response) => sabotage?.(request.url, response),
  args: ["--host-resolver-rules=MAP classroom.test 127.0.0.1", "--no-proxy-server"],
});

const accepted = (page) => page.locator("[data-verdict=accept]").waitFor();

const SPOILED = {
  "answered with a web page": [
    (response) => response.writeHead(200, { "content-type": "text/html" }).end("<p>"),
    /web page/,
  ],
  "cut short": [(response) => response.end("\0asm"), /cut short/],
  missing: [(response) => response.writeHead(404).end(), /answered 404/],
};

for (const file of ["prove.wasm", "gcd-default.safetensors"]) {
  for (const [how, [spoil, message]] of Object.entries(SPOILED)) {
    test(`${file} ${how} is named, and trying again works`, async () => {
      sabotage = (url, response) => url.endsWith(file) && spoil(response);
      const page = await site.open("prove?a=46&b=39");
      await page.getByRole("alert").getByText(message).waitFor();
      sabotage = undefined;
      await page.getByRole("button", { name: "Try again" }).click();
      await accepted(page);
      assert.equal(await page.getByLabel("First number").inputValue(), "46");
      await page.context().close();
    });
  }
}

test("a download that hangs can be cancelled", async () => {
  sabotage = (url) => url.endsWith(".safetensors");
  const page = await site.open("prove");
  await page.getByRole("button", { name: "Cancel" }).click();
  await page.getByText("Cancelled.").waitFor();
  sabotage = undefined;
  await page.context().close();
});

test("a worker that traps is replaced", async () => {
  const page = await site.open("prove?a=46&b=39");
  await accepted(page);
  // The next call into the module meets a trap, as it would on a panic.
  await page.workers()[0].evaluate(() => {
    performance.now = () => {
      throw new WebAssembly.RuntimeError("unreachable");
    };
  });
  await page.getByRole("button", { name: "Prove it" }).click();
  await page.getByRole("alert").getByText("The worker stopped").waitFor();
  await page.getByRole("button", { name: "Try again" }).click();
  await accepted(page);
  await page.context().close();
});

test("asking for WebGPU without an adapter downloads nothing and offers the CPU", async () => {
  const page = await site.open("prove");
  await accepted(page);
  await page.getByLabel("Where models run").selectOption("gpu");
  await page.getByRole("button", { name: "Prove it" }).click();
  await page.getByRole("alert").getByText("no WebGPU adapter").waitFor();
  await page.getByRole("button", { name: "Use the CPU" }).click();
  await accepted(page);
  assert.ok(!site.requests.some((path) => path.endsWith("gpu.wasm")));
  await finish(page);
});

test("storage that is full stops nothing", async () => {
  const page = await site.open("prove");
  await page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await page.getByLabel("Where models run").selectOption("cpu");
  await page.getByRole("button", { name: "Surprise me" }).click();
  await page.locator("[data-verdict]").waitFor();
  await finish(page);
});

test("mangled links get a message", async () => {
  const page = await site.open("prove?a=%3Cimg%20src%3Dx%3E&b=%E0%A4%A&seed=x&model=__proto__");
  await page.getByRole("alert").getByText('"<img src=x>" is not a whole number').waitFor();
  await page.goto(`${site.url}#/constructor`);
  await page.getByRole("heading", { name: "No such page" }).waitFor();
  await finish(page);
});

test("over plain HTTP it proves, and names what the browser withholds", async () => {
  const page = await site.browser.newPage();
  await page.goto(site.url.replace("127.0.0.1", "classroom.test"));
  await accepted(page);
  await page.getByText("withholds WebGPU, the microphone").waitFor();
  await page.close();
});
