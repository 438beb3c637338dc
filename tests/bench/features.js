// Times the other features at a usual size and at ten times that, through the command line, the
// package in Node and the package in Chromium. Then finds each page's longest task. After ./build.sh:
//
//   node tests/bench/features.js

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { run } from "../../pkg/index.js";
import { fromRoot } from "../../scripts/files.js";
import { PAGES } from "../../www/shell/pages.js";
import { time } from "../../www/speed/workloads.js";
import { startSite } from "../support/browser.js";
import { clicksWav, CODA } from "../support/sounds.js";

const folder = mkdtempSync(join(tmpdir(), "spyhop-features-"));

function write(name, contents) {
  mkdirSync(join(folder, name, ".."), { recursive: true });
  writeFileSync(join(folder, name), contents);
  return { path: join(folder, name) };
}

/** A coda in every three seconds. */
function recording(seconds, name = "whale.wav", delay = 0) {
  const starts = Array.from({ length: Math.ceil(seconds / 3) }, (_, at) => 3 * at + delay);
  return write(
    name,
    clicksWav(
      starts.flatMap((start) => CODA.map((time) => start + time)),
      { seconds },
    ),
  );
}

const clips = (set, count) =>
  Array.from({ length: count }, (_, at) => recording(2, `${set}/${at}.wav`, at / 1000));

/** Each is its usual size, and from a size its job, request and command. */
const FEATURES = {
  "Verify claims": [
    100_000,
    (n) => [
      "prove.batch",
      { file: write("claims.csv", `a,b,gcd,u,v\n${"1071,462,21,-3,7\n".repeat(n)}`) },
      "verify --claims claims.csv",
    ],
  ],
  "Evaluate the prover, trials": [
    100,
    (n) => [
      "prove.evaluate",
      { rules: { trials: n, evaluators: ["static", "verifier"] } },
      `eval --trials ${n} --evaluators static,verifier`,
    ],
  ],
  "Make codas": [
    10,
    (n) => [
      "codas.coda",
      { rhythm: "1+1+3", count: n },
      `coda --rhythm 1+1+3 --count ${n} -o made`,
    ],
  ],
  "Decode and draw, seconds": [
    6,
    (n) => ["codas.view", { file: recording(n), excerpt: { duration_s: n } }],
  ],
  "Find clicks and codas, seconds": [
    60,
    (n) => ["codas.clicks", { file: recording(n) }, "clicks whale.wav"],
  ],
  "FAD, clips a side": [
    10,
    (n) => ["evaluate.fad", { reference: clips("a", n), other: clips("b", n) }, "fad a b"],
  ],
  "Train a small prover, steps": [
    20,
    (n) => [
      "train.paper",
      { settings: { steps: n }, probes: 0 },
      `train paper --steps ${n} --probes 0 -o model`,
    ],
  ],
  "Colouring, games": [1000, (n) => ["labs.colouring", { games: n }, `lab colouring --games ${n}`]],
  "PAC verification, d": [
    3276,
    (n) => ["labs.pac", { d: n, attempts: 1 }, `lab pac -d ${n} --attempts 1`],
  ],
  "Both translation figures": [1, () => ["labs.translation", {}, "lab translation"], [1]],
};

const site = await startSite();
const page = await site.open("about");
await page.evaluate(() =>
  document.body.append(
    Object.assign(document.createElement("input"), { type: "file", multiple: true, id: "files" }),
  ),
);

async function inChromium(job, request) {
  const paths = [];
  const json = JSON.stringify(request, (_, value) =>
    value?.path ? { upload: paths.push(value.path) - 1 } : value,
  );
  await page.setInputFiles("#files", paths);
  return page.evaluate(
    async ([job, json]) => {
      const { run } = await import(
        new URL("../pkg/index.js", document.querySelector("script").src)
      );
      const { files } = document.getElementById("files");
      const start = performance.now();
      await run(
        job,
        JSON.parse(json, (_, value) => files[value?.upload] ?? value),
      );
      return performance.now() - start;
    },
    [job, json],
  );
}

const spyhop = (line) =>
  execFileSync(fromRoot("target/release/spyhop"), line.split(" "), {
    cwd: folder,
    stdio: "ignore",
  });

for (const [feature, [usual, prepare, scales = [1, 10]]] of Object.entries(FEATURES)) {
  // The first run warms the modules up, and is not shown.
  for (const [index, scale] of [1, ...scales].entries()) {
    const [job, request, line] = prepare(usual * scale);
    const times = [
      line && (await time(async () => spyhop(line))),
      await time(() => run(job, request)),
      await inChromium(job, request),
    ];
    const [command, node, chromium] = times.map((ms) => ms && Math.round(ms));
    if (index > 0)
      console.log(JSON.stringify({ feature, size: usual * scale, command, node, chromium }));
  }
}

const longest = {};
for (const path of Object.keys(PAGES).filter((path) => path !== "speed" && path !== "about")) {
  await page.goto(`${site.url}#/${path}`);
  await page.waitForTimeout(700);
  await page.evaluate(() => {
    globalThis.longest = 0;
    globalThis.observer ??= new PerformanceObserver(
      (tasks) =>
        (globalThis.longest = Math.max(
          globalThis.longest,
          ...tasks.getEntries().map((task) => task.duration),
        )),
    );
    globalThis.observer.observe({ type: "longtask" });
    setTimeout(() => document.querySelector("main button.primary:enabled")?.click());
  });
  await page.waitForTimeout(1500);
  longest[path] = await page.evaluate(() => globalThis.longest);
}
console.log("The longest task after each page's main button, in ms; 0 is under 50:", longest);
await site.close();
rmSync(folder, { recursive: true });
