import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { unzipSync } from "fflate";
import { fromRoot, listFiles } from "../../scripts/files.js";

test("the site is served on loopback", async (t) => {
  const server = spawn(process.execPath, [fromRoot("scripts/serve.js"), "--port", "0"]);
  t.after(() => server.kill());
  const [url] = String(await once(server.stdout, "data")).match(/http\S+/);
  assert.equal(new URL(url).hostname, "127.0.0.1");
  assert.match(await (await fetch(url)).text(), /Content-Security-Policy/);
});

test("the archive holds the whole site", () => {
  execFileSync(process.execPath, [fromRoot("scripts/zip.js")]);
  const entries = unzipSync(readFileSync(fromRoot("target/spyhop-site.zip")));
  assert.deepEqual(Object.keys(entries).sort(), listFiles(fromRoot("target/site")).sort());
  assert.ok(readFileSync(fromRoot("target/site/index.html")).equals(entries["index.html"]));
});
