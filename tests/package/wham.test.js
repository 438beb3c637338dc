import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { run } from "../../pkg/index.js";
import { fromRoot } from "../../scripts/files.js";
import { checkpoints, FIXTURES, writeCheckpoints } from "../support/wham.js";

const folder = mkdtempSync(join(tmpdir(), "spyhop-wham-"));
after(() => rmSync(folder, { recursive: true }));

const SPYHOP = fromRoot("target/release/spyhop");
const spyhop = (...args) => execFileSync(SPYHOP, args, { encoding: "utf8", stdio: "pipe" });
const asFiles = (paths) => paths.map((path) => ({ path }));
const floatsOf = (bytes) => new Float32Array(new Uint8Array(bytes).buffer);

function vector(name) {
  const file = readFileSync(join(FIXTURES, "vectors.safetensors"));
  const start = 8 + file.readUInt32LE(0);
  const [from, to] = JSON.parse(file.subarray(8, start))[name].data_offsets;
  return file.subarray(start + from, start + to);
}

/** A mono float WAV of these little-endian samples. */
function wavOf(samples, rate) {
  const words = (...values) => Buffer.from(new Uint32Array(values).buffer);
  const format = words(16, 3 | (1 << 16), rate, 4 * rate, 4 | (32 << 16));
  const parts = ["RIFF", words(36 + samples.length), "WAVEfmt ", format, "data"];
  return Buffer.concat([...parts, words(samples.length), samples].map((part) => Buffer.from(part)));
}

function samplesOf(wav) {
  const at = wav.indexOf("data");
  return floatsOf(wav.subarray(at + 8, at + 8 + wav.readUInt32LE(at + 4)));
}

function assertClose(found, expected, tolerance) {
  assert.equal(found.length, expected.length);
  const gap = found.reduce((most, value, at) => Math.max(most, Math.abs(value - expected[at])), 0);
  assert.ok(gap <= tolerance, `they differ by ${gap}`);
}

const prompt = join(folder, "prompt.wav");
writeFileSync(prompt, wavOf(vector("e2e.input"), 16_000));

test("the shipped module matches every test vector", async () => {
  const files = asFiles(readdirSync(FIXTURES).map((name) => join(FIXTURES, name)));
  const { checks } = await run("wham.check", { files });
  assert.equal(checks.length, 59);
  assert.deepEqual(
    checks.filter(({ matches }) => !matches),
    [],
  );
});

test("the command line turns the reference's WAV into the reference's sound", () => {
  const { e2e } = JSON.parse(readFileSync(join(FIXTURES, "settings.json"), "utf8"));
  const settings = Object.entries(e2e).filter(([name]) => name !== "sample_rate");
  const output = join(folder, "output.wav");
  const sets = settings.flatMap(([name, value]) => ["--set", `${name}=${value}`]);
  spyhop("coda", prompt, "-o", output, "--model", FIXTURES, ...sets);
  assertClose(samplesOf(readFileSync(output)), floatsOf(vector("e2e.output")), 1e-4);
});

test("at other widths and depths, WebAssembly and the command line agree", async () => {
  const model = join(folder, "other");
  const sizes = "--encoder-dim 3 --decoder-dim 200 --width 70 --heads 7 --layers 5 1";
  writeCheckpoints(model, ...sizes.split(" "));
  const files = asFiles(checkpoints(model));
  const loaded = await run("wham.load", { wham: { files } });
  assert.deepEqual([loaded.layers, loaded.widths, loaded.precision], [[5, 1], [70, 70], "f32"]);

  for (const [precision, ...flags] of [["f32"], ["compact", "--compact"]]) {
    const request = { wham: { files, precision }, file: { path: prompt }, layer: 4 };
    const native = spyhop("wham", "embed", prompt, "--model", model, "--json", ...flags);
    assertClose((await run("wham.embed", request)).values, JSON.parse(native).values, 2e-3);
  }
  const request = { wham: { files }, rhythm: [0.2], set: { num_steps: 2 }, seed: 1 };
  const samples = samplesOf(Buffer.from((await run("wham.coda", request)).takes[0].wav));
  assert.ok(samples.every(Number.isFinite) && samples.some((sample) => sample > 0.01));
});

test("the command line refuses a cut file in one line that names it", () => {
  const model = mkdtempSync(join(folder, "cut-"));
  for (const name of ["codec.pth", "coarse.pth", "c2f.pth"]) {
    const bytes = readFileSync(join(FIXTURES, name));
    writeFileSync(join(model, name), name === "c2f.pth" ? bytes.subarray(0, 500_000) : bytes);
  }
  const args = ["coda", prompt, "-o", join(folder, "none.wav"), "--model", model];
  const { status, stderr } = spawnSync(SPYHOP, args, { encoding: "utf8" });
  assert.equal(status, 2);
  assert.match(stderr, /^spyhop: c2f.pth is truncated.*\n$/);
});
