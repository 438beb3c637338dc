// Material for the evaluations, and the command line to compare them with.

import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { fromRoot } from "../../scripts/files.js";
import { uniforms } from "../../www/speed/workloads.js";

const folder = mkdtempSync(join(tmpdir(), "spyhop-"));
after(() => rmSync(folder, { recursive: true }));

/** Writes a file in the tests' folder, and gives its path. */
export function write(name, contents) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, contents);
  return path;
}

/** Runs the command in that folder. */
export function spyhop(line) {
  const options = { cwd: folder, encoding: "utf8", maxBuffer: 1 << 28 };
  return spawnSync(fromRoot("target/release/spyhop"), line.split(" "), options);
}

/** What the command prints under `--json`. */
export function spyhopJson(line) {
  const { status, stdout, stderr } = spyhop(`${line} --json`);
  if (status !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

/** The paths of `count` WAV files in the folder `name`, each of four clicks about `interval` s apart. */
export function clickTrains(name, count, interval, rate = 44100) {
  const random = uniforms(1 + Math.round(1000 * interval));
  return Array.from({ length: count }, (_, clip) => {
    const times = [0, 1, 2, 3].map((step) => 0.2 + interval * (step + 0.1 * random()));
    const pulse = (t) => Math.exp(-((t / 3e-4) ** 2)) * Math.cos(2 * Math.PI * 6000 * t);
    const click = (t) => (Math.abs(t) > 0.01 ? 0 : pulse(t) + 0.4 * pulse(t - 0.003));
    const samples = Int16Array.from(
      { length: 1.2 * rate },
      (_, at) =>
        100 * (random() - 0.5) + times.reduce((sum, t) => sum + 16000 * click(at / rate - t), 0),
    );
    const header = Buffer.from("RIFF....WAVEfmt ....................data....");
    const words = {
      4: 36 + samples.byteLength,
      16: 16,
      20: 0x10001,
      24: rate,
      28: 2 * rate,
      32: 0x100002,
      40: samples.byteLength,
    };
    for (const [at, word] of Object.entries(words)) header.writeUInt32LE(word, Number(at));
    return write(
      `${name}/${String(clip).padStart(2, "0")}.wav`,
      Buffer.concat([header, Buffer.from(samples.buffer)]),
    );
  });
}

/** Eighteen slow and fast clips over three days, and the table that says so. */
export function labelledClips() {
  const slow = clickTrains("labelled/slow", 9, 0.25);
  const fast = clickTrains("labelled/fast", 9, 0.1);
  const rows = ["slow", "fast"].flatMap((label) =>
    slow.map((_, at) => `${label}/0${at}.wav,${label},${at % 3}\n`),
  );
  const labels = write("labelled/labels.csv", `file,label,group\n${rows.join("")}`);
  return { folder: dirname(labels), files: [...fast, ...slow], labels };
}
