// The packed package, installed in an empty folder: in Node, under tsc, in a plain page and under Vite.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { createServer } from "vite";
import { fromRoot } from "../../scripts/files.js";
import { listen, staticFiles } from "../../scripts/server.js";
import { useSite } from "../support/browser.js";

const folder = mkdtempSync(join(tmpdir(), "spyhop-install-"));
const site = useSite();
const call = (program, ...args) =>
  execFileSync(program, args, { cwd: folder, encoding: "utf8", stdio: "pipe" });
const write = (name, text) => writeFileSync(join(folder, name), text);
const tool = (name) => fromRoot(`node_modules/.bin/${name}`);

const PROGRAM = `
import { coda, evaluateGcd, prove, verify } from "spyhop";
async function main() {
  const proof = await prove(212, 159);
  const check = await verify(212, 159, 53n, -2, 3);
  const { takes } = await coda({ rhythm: "1+1+3", seed: 1 });
  const report = await evaluateGcd({ rules: { trials: 5, samples: 5 } });
  console.log("Result", proof.verdict, check.verdict, takes[0].clicks.length, report.status);
}
main();
`;
const EXPECTED = "Result accept accept 5 complete";

async function printedAt(url) {
  const page = await site.browser.newPage();
  const printed = page.waitForEvent("console", {
    predicate: (line) => line.text().startsWith("Result"),
    timeout: 120_000,
  });
  const failed = new Promise((_, reject) => page.on("pageerror", reject));
  await page.goto(url);
  return (await Promise.race([printed, failed]).finally(() => page.close())).text();
}

async function printedFrom(root, file) {
  const { server, origin } = await listen(staticFiles(root));
  return printedAt(`${origin}/${file}`).finally(() => server.close());
}

before(() => {
  write("package.json", '{ "type": "module" }');
  const archive = call("npm", "pack", "--silent", fromRoot("pkg")).trim();
  call("npm", "install", "--offline", "--no-audit", "--no-fund", archive);
  write("main.js", PROGRAM);
  write("index.html", '<script type="module" src="./main.js"></script>');
});
after(() => rmSync(folder, { recursive: true }));

test("it runs in Node, and lets the process end", () => {
  assert.equal(call(process.execPath, "main.js").trim(), EXPECTED);
});

test("its types pass a right program and catch a wrong one", () => {
  const check = (program) => {
    write("main.ts", program);
    call(
      tool("tsc"),
      "--noEmit",
      "--strict",
      "--target",
      "es2022",
      "--module",
      "nodenext",
      "main.ts",
    );
  };
  check(PROGRAM);
  assert.throws(
    () => check(`${PROGRAM} (await prove(1, 2)).verdict === "accepted";`),
    (error) => error.stdout.includes("no overlap"),
  );
});

test("it runs in a plain page", async () => {
  const map = JSON.stringify({ imports: { spyhop: "./node_modules/spyhop/index.js" } });
  write(
    "plain.html",
    `<script type="importmap">${map}</script><script type="module" src="./main.js"></script>`,
  );
  assert.equal(await printedFrom(folder, "plain.html"), EXPECTED);
});

test("it runs under Vite, built and in development", async () => {
  call(tool("vite"), "build");
  assert.equal(await printedFrom(join(folder, "dist"), ""), EXPECTED);
  const vite = await createServer({
    root: folder,
    logLevel: "error",
    server: { host: "127.0.0.1" },
  });
  await vite.listen();
  assert.equal(await printedAt(vite.resolvedUrls.local[0]).finally(() => vite.close()), EXPECTED);
});
