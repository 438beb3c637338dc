// The PAC, translation and PCP labs on the command line: default runs, files and refusals.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fromRoot } from "../../scripts/files.js";

const cwd = mkdtempSync(join(tmpdir(), "spyhop-labs-"));
after(() => rmSync(cwd, { recursive: true }));

function prints(command, pattern, expectedStatus = 0) {
  const { status, stdout, stderr } = spawnSync(
    fromRoot("target/release/spyhop"),
    ["lab", ...command.split(" ")],
    { cwd, encoding: "utf8" },
  );
  assert.match(stdout + stderr, pattern);
  assert.equal(status, expectedStatus);
}

test("each command has a default run", () => {
  prints("pac --seed 1", /75638 samples an attempt: proved sound.*20 of 20/s);
  prints("pac-costs -d 4,100000 --seed 1", /75638 +23486/);
  prints("dictionary --seed 1", /wrong translators of 3628800.*393.54, vacuous here/s);
  prints("pcp", /smooth: no.*128 of 256/s);
  prints("rigidity", /\[36, 12, 7, 5, 4, 3, 2, 1, 0\]/);
  prints("cut", /19326995608 of 38654705664/);
  prints("translation --seed 1 --csv figures.csv", /Preset thesis.*6.5 CPU-hours/s);
  assert.match(
    readFileSync(join(cwd, "figures.csv"), "utf8"),
    /^nonsense,"?α = 0.5"?,5,15,.*,0.6878/m,
  );
});

test("a saved offer is judged again", () => {
  prints("pac --seller braggart --transcript sale.json", /a lemon.*price check: 20/s);
  prints("pac --offer sale.json", /a lemon.*price check: 20/s);
  prints("pac --offer sale.json -d 5", /fails the format check/);
});

test("files of one's own are read, and limits are named", () => {
  writeFileSync(join(cwd, "m.csv"), "1,0\n0,1\n");
  prints("pcp --verifier linearity --h 1 --proof m.csv", /Accepted on 0 of 16/);
  prints("rigidity m.csv", /\[2, 1, 0\]/);
  prints("cut -p m.csv -q m.csv", /^(\d+) of 36 edges.*one by one: \1\./);
  prints("pcp --proof m.csv", /12 × 12/, 2);
  prints("pac --epsilon 0.5", /0.05 to 0.2/, 2);
  prints("translation -n 65", /1 to 64/, 2);
});
