import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { CLIPS, gatherClips } from "../../scripts/clips.js";
import { listen } from "../../scripts/server.js";
import { clicksWav } from "../support/sounds.js";

const wav = clicksWav([], { seconds: 0.01 });
const index = (target) => JSON.parse(readFileSync(join(target, "index.json"), "utf8"));

/** An empty folder, and a stand-in for the data set's host that gives `answer` for every clip. */
async function setUp(context, answer) {
  const requests = [];
  const { server, origin } = await listen((request, response) => {
    requests.push(request.url);
    response.end(answer);
  });
  const target = mkdtempSync(join(tmpdir(), "clips-"));
  context.after(() => {
    server.closeAllConnections();
    server.close();
    rmSync(target, { recursive: true });
  });
  return { target, requests, url: `${origin}/datasets/orrp/DSWP/resolve/main` };
}

test("clips are downloaded once, with their credit", async (context) => {
  const { target, requests, url } = await setUp(context, wav);
  const count = Object.values(CLIPS).flat().length;
  for (let run = 0; run < 2; run++) assert.equal((await gatherClips(target, { url })).count, count);
  assert.equal(requests.length, count);
  assert.ok(requests.includes("/datasets/orrp/DSWP/resolve/main/308.wav"));
  assert.match(index(target).credit, /CC BY 4.0/);
  assert.deepEqual(readFileSync(join(target, index(target).clips[0].file)), wav);
});

test("a host that sends a web page leaves the site without clips, and is asked once", async (context) => {
  const { target, requests, url } = await setUp(context, "<html>");
  assert.match((await gatherClips(target, { url })).fault, /neither FLAC nor WAV/);
  assert.deepEqual([index(target).clips, requests.length], [[], 1]);
});

test("a folder is used in place of the host", async (context) => {
  const { target, requests, url } = await setUp(context, wav);
  writeFileSync(join(target, "276.wav"), wav);
  await gatherClips(join(target, "out"), { folder: target, url });
  const clips = [{ file: "dswp_0276.wav", type: "1+1+3", recorder: "boat" }];
  assert.deepEqual([index(join(target, "out")).clips, requests], [clips, []]);
});
