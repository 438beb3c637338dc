import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { relative } from "node:path";
import { test } from "node:test";
import * as spyhopPackage from "../../pkg/index.js";
import { clickTrains, labelledClips, spyhop, spyhopJson, write } from "../support/evaluation.js";

const { evaluateGcd, evaluateTask, evaluateToy, exportReport, recheck } = spyhopPackage;
const files = (paths) => paths.map((path) => ({ path }));
const [natural, fast] = [clickTrains("natural", 9, 0.25), clickTrains("fast", 4, 0.1)].map(files);

/** Every count, name and verdict is equal, and every other number as near as `within`. */
function assertAgree(ours, theirs, within = 1e-9, path = "") {
  if (typeof ours === "number" && !Number.isInteger(ours)) {
    return assert.ok(
      Math.abs(ours - theirs) <= within * Math.max(1, Math.abs(ours)),
      `${path}: ${ours}, ${theirs}`,
    );
  }
  if (typeof ours !== "object" || ours === null)
    return assert.ok(ours === theirs, `${path}: ${ours}, ${theirs}`);
  assert.deepEqual(Object.keys(ours).sort(), Object.keys(theirs).sort(), path);
  for (const key in ours) assertAgree(ours[key], theirs[key], within, `${path}.${key}`);
}

test("one seed gives one report in the package and on the command line", async () => {
  const rules = { trials: 30, samples: 40, seed: 7 };
  const budget = "--trials 30 --samples 40 --seed 7";
  const table = { path: write("table.csv", "query,answer\none,1\ntwo,2\nthree,3\nfour,4\n") };
  const answers = {
    path: write("answers.jsonl", '{"id":1,"answer":1}\n{"query":"two","answer":"3"}\n'),
  };
  for (const [report, line] of [
    [await evaluateGcd({ rules }), `eval ${budget}`],
    [await evaluateToy({ rules, peek: true }), `eval game --peek ${budget}`],
    [await evaluateTask({ table, answers, rules }), `eval table table.csv answers.jsonl ${budget}`],
    [
      await spyhopPackage.evaluateGrid({ toy: { capability: "coin" }, samples: [0], repeats: 20 }),
      "eval grid --capability coin --samples 0 --repeats 20",
    ],
  ]) {
    assertAgree(report, spyhopJson(line));
    write("report.json", JSON.stringify(report));
    assert.equal(spyhopJson("report report.json").consistent, true);
  }
});

test("the evaluations of sound agree too, to the rounding of their features", async () => {
  const distance = await spyhopPackage.fad({ reference: natural, other: fast });
  assertAgree(distance.summary.rows[0].fad, spyhopJson("fad natural fast").fad, 0.01);
  assert.equal((await recheck(distance)).consistent, true);

  const codas = await spyhopPackage.evaluateCodas({ natural, generated: fast });
  assertAgree(codas.summary, spyhopJson("eval codas natural --generated fast").summary);

  const labelled = labelledClips();
  const named = labelled.files.map(
    (path) => new File([readFileSync(path)], relative(labelled.folder, path)),
  );
  const probe = await spyhopPackage.probe({
    files: named,
    labels: { path: labelled.labels },
    embedding: "rhythm",
    seeds: 1,
  });
  assertAgree(
    probe.summary,
    spyhopJson("eval probe labelled --embedding rhythm --seeds 1").summary,
  );
});

test("queries, a choice of embedding and a merged study are those of the command line", async () => {
  const table = { path: write("task.csv", "query,answer\none,1\ntwo,2\n") };
  assert.equal(
    await spyhopPackage.exportQueries({ table }),
    spyhop("eval queries task.csv").stdout,
  );

  const choice = await spyhopPackage.chooseEmbedding({
    reference: natural,
    embeddings: ["rhythm"],
    resamples: 2,
  });
  assertAgree(
    choice.summary.rows.map(({ set }) => set),
    spyhopJson("eval embeddings natural --embedding rhythm --resamples 2").summary.rows.map(
      ({ set }) => set,
    ),
  );

  const { key } = await spyhopPackage.buildStudy({
    natural,
    synthetic: fast,
    questions: [2, 1, 1],
  });
  const sheet = {
    format: "spyhop-answers",
    version: 1,
    study: key.study,
    listener: "A",
    choices: key.items.map(({ answer }) => answer),
  };
  const sent = files([
    write("study.key.json", JSON.stringify(key)),
    write("answers-1.json", JSON.stringify(sheet)),
  ]);
  const { summary } = await spyhopPackage.mergeStudy({ files: sent });
  assert.deepEqual(
    summary.map(({ accuracy }) => accuracy.successes),
    [2, 1, 1],
  );
  assertAgree(summary, spyhopJson("study merge study.key.json answers-1.json").summary);
});

test("saved embeddings give the distance of the audio that they came from", async () => {
  for (const set of ["natural", "fast"])
    assert.equal(spyhop(`embed ${set} --embedding layer-0 -o ${set}-npy`).status, 0);
  const { summary } = await spyhopPackage.fad({
    reference: natural,
    other: fast,
    embeddings: ["layer-0"],
    resamples: 2,
  });
  assert.equal(summary.rows[0].embedding, "WhAM-mini layer 0");
  assertAgree(summary.rows[0].fad, spyhopJson("fad natural-npy fast-npy --resamples 2").fad, 0.05);
});

test("translation is measured at each stage, beside both ablations", async () => {
  const sources = [{ name: "fast", files: fast.slice(2) }];
  const { summary } = await spyhopPackage.evaluateTranslation({
    reference: natural,
    sources,
    resamples: 2,
  });
  const stages = summary.rows.map(({ set }) => set.replace("fast: ", ""));
  assert.deepEqual(stages, ["before", "codec only", "untrained", "translated"]);
  assert.equal(new Set(summary.rows.map(({ fad }) => fad)).size, 4);
});

test("an async function faces the adaptive evaluator, and its silence is a failure", async () => {
  const sums = Array.from({ length: 60 }, (_, at) => `{"query":"${at} + 1","answer":${at + 1}}\n`);
  const request = { table: new Blob(sums), rules: { trials: 300 } };
  const verdicts = async (answers) => {
    const { summary } = await evaluateTask({ ...request, answers });
    return summary
      .filter(({ evaluator }) => evaluator !== "model-based")
      .map(({ evaluator, verdict }) => `${evaluator} ${verdict}`);
  };
  const kinds = ["static", "adversarial", "adaptive", "fresh"];
  assert.deepEqual(
    await verdicts(async (query) => parseInt(query) + 1),
    kinds.map((kind) => `${kind} cannot`),
  );
  assert.deepEqual(
    await verdicts(() => undefined),
    kinds.map((kind) => `${kind} distinguishes`),
  );
  await assert.rejects(
    verdicts(() => Promise.reject(new Error("no quota"))),
    /no quota/,
  );
});

test("a cancelled run leaves a report that says so, rechecks and exports", async () => {
  const controller = new AbortController();
  const onProgress = ({ share }) => share > 0 && controller.abort();
  const rules = { trials: 100_000, evaluators: ["verifier"] };
  const { fault, report } = await evaluateGcd(
    { rules },
    { signal: controller.signal, onProgress },
  ).catch((error) => error);
  assert.deepEqual([fault, report.status], ["cancelled", "cancelled"]);
  const { consistent, proofs } = await recheck(report);
  assert.ok(consistent && proofs > 0);
  assert.match((await exportReport(report)).svg, /The run was cancelled/);
});

test("the command refuses bad settings in one line, and fails a report that was edited", async () => {
  await assert.rejects(evaluateToy({ rules: { samples: -1 } }), {
    fault: "input",
    message: /^samples: /,
  });
  for (const [line, cause] of [
    ["eval --epsilon NaN", /^spyhop: epsilon must lie/],
    ["eval --evaluators twin", /has no twin evaluator/],
    ["fad natural nowhere", /^spyhop: nowhere: /],
  ]) {
    const { status, stderr } = spyhop(line);
    assert.deepEqual([status, stderr.trim().split("\n").length], [2, 1]);
    assert.match(stderr, cause);
  }
  const report = await evaluateToy({ rules: { trials: 10 } });
  report.summary.outcomes[0].verdict = "cannot";
  write("edited.json", JSON.stringify(report));
  const { status, stdout } = spyhop("report edited.json");
  assert.deepEqual([status, stdout.includes("summary.outcomes[0].verdict")], [1, true]);
});
