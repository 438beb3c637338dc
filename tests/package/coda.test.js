import assert from "node:assert/strict";
import { test } from "node:test";
import { clicks, coda } from "../../pkg/index.js";
import { clicksWav, CODA, noteOf } from "../support/sounds.js";

const file = new File([clicksWav()], "whale.wav");

test("a recording comes back as a coda with its rhythm, and each seed gives another", async () => {
  const { takes, preset } = await coda({ file, seed: 4, count: 2 });
  assert.equal(preset, "variation");
  assert.notDeepEqual(takes[0].wav.slice(-999), takes[1].wav.slice(-999));
  assert.equal(noteOf(takes[1].wav).seed, 5);
  const heard = await clicks(new Blob([takes[0].wav]));
  assert.ok(CODA.every((time) => heard.clicks.some((click) => Math.abs(click - time) < 0.005)));
});

test("clicks names the rhythm, and bad input is refused with its cause", async () => {
  assert.equal((await clicks(file)).codas[0].type, "1+1+3");
  await assert.rejects(coda({ rhythm: "waltz" }), { fault: "input", message: /neither intervals/ });
  await assert.rejects(clicks(new File(["hello"], "a.wav")), {
    message: /a.wav: this is not audio/,
  });
});
