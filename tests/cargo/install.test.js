// `cargo install --git` of a clone, then the four jobs in an empty folder.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { fromRoot } from "../../scripts/files.js";

// A folder of its own: Cargo would put this binary in place of the one that the other tests run.
const target = resolve(fromRoot(""), process.env.CARGO_TARGET_DIR ?? "target", "install");

/** A repository of the crates as they stand. The same files give the same commit, which Cargo keeps. */
function commitCrates(clone) {
  rmSync(clone, { recursive: true, force: true });
  for (const name of ["Cargo.toml", "Cargo.lock", "crate"])
    cpSync(fromRoot(name), join(clone, name), { recursive: true });
  const date = "2027-01-01T00:00:00Z";
  const env = { PATH: process.env.PATH, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  const author = "-c user.name=Test -c user.email=test@example.org";
  for (const line of ["init", "add .", `${author} commit -m Crates`])
    execFileSync("git", line.split(" "), { cwd: clone, env, stdio: "pipe" });
}

test("the installed command proves, verifies, generates and evaluates with no other files", (t) => {
  const [clone, folder] = [join(target, "clone"), mkdtempSync(join(tmpdir(), "spyhop-cargo-"))];
  t.after(() => rmSync(folder, { recursive: true }));
  const call = (program, args) =>
    execFileSync(program, args, { cwd: folder, encoding: "utf8", stdio: "pipe" });
  commitCrates(clone);
  // Cargo takes a git checkout never to change, and would link our crates as an earlier commit left
  // them. The dependencies are kept.
  const ours = readdirSync(fromRoot("crate")).map((name) => `--package=spyhop-${name}`);
  const manifest = join(clone, "Cargo.toml");
  call("cargo", ["clean", "--manifest-path", manifest, "--target-dir", target, ...ours]);
  const source = ["--locked", "--git", pathToFileURL(clone).href, "spyhop-cli"];
  // Optimising takes minutes, and shows nothing about which files the command needs.
  const quick = ["--debug", "--config=profile.dev.debug=false", "--config=build.incremental=false"];
  call("cargo", ["install", ...source, ...quick, "--root", folder, "--target-dir", target]);
  rmSync(clone, { recursive: true });

  const spyhop = (line) =>
    JSON.parse(call(join(folder, "bin/spyhop"), [...line.split(" "), "--json"]));
  assert.equal(spyhop("prove 212 159").verdict, "accept");
  assert.equal(spyhop("verify 212 159 53 1 -1").verdict, "accept");
  spyhop("coda --rhythm 1+1+3 --seed 1 -o coda.wav");
  assert.equal(spyhop("clicks coda.wav").clicks.length, 5);
  assert.equal(
    spyhop("eval gcd --evaluators static --trials 2 --samples 2 --max 99").status,
    "complete",
  );
});
