// Every reader of a user's file or text. Each entry makes [a valid input, how to change it, the job that reads it].

import { readFileSync } from "node:fs";
import * as spyhop from "../../pkg/index.js";
import { fromRoot } from "../../scripts/files.js";
import { clicksWav } from "../support/sounds.js";
import { asArchive, asBytes, asJson, asModel } from "./mutate.js";

const fixture = (name) => readFileSync(fromRoot(`tests/fixtures/${name}`));
const weights = (name) => readFileSync(fromRoot(`crate/models/weights/${name}.safetensors`));
const file = (bytes, name = "input") => new File([bytes], name);

const WAV = clicksWav([0.1, 0.2, 0.3, 0.4], { seconds: 0.5, rate: 16_000 });
const RULES = { trials: 4, samples: 4, auxiliary_samples: 2 };
const TASK = 'query,answer\none,1\n"t,wo",2\nthree,3\nfour,4\n';
const clips = (count, step, name) =>
  Array.from({ length: count }, (_, at) =>
    file(
      clicksWav(
        [1, 2, 3, 4].map((click) => click * (step + at / 500)),
        { seconds: 1.2, rate: 16_000 },
      ),
      `${name}${at}.wav`,
    ),
  );

function npy(rows) {
  const header = `{'descr': '<f4', 'fortran_order': False, 'shape': (${rows}, 3), }`.padEnd(117);
  const values = Float32Array.from({ length: 3 * rows }, (_, at) => Math.sin(at * at));
  return Buffer.concat([
    Buffer.from(`\x93NUMPY\x01\0v\0${header}\n`, "latin1"),
    Buffer.from(values.buffer),
  ]);
}

const ofFile =
  (valid, job, request, change = asBytes) =>
  async () => [await valid(), change, (bytes) => [job, request(file(bytes))]];
const ofText =
  (valid, job, request, change = asBytes) =>
  async () => [await valid(), change, (bytes) => [job, request(String(bytes))]];

const audio = (valid) => ofFile(valid, "codas.clicks", (file) => ({ file }));
const labels = (format) => {
  const recording = file(WAV, "a.wav");
  const valid = async () =>
    (await spyhop.run("codas.clicks", { file: recording, export: format })).table;
  return ofFile(valid, "codas.clicks", (labels) => ({ file: recording, labels }));
};
const prover = (valid, change) =>
  ofFile(valid, "prove.prove", (model) => ({ a: 6, b: 4, model }), change);
const wham = (name) => async () => {
  const files = Object.fromEntries(
    ["codec", "coarse", "c2f"].map((it) => [it, file(fixture(`wham/${it}.pth`), `${it}.pth`)]),
  );
  const request = (bytes) => ({
    wham: { files: Object.values({ ...files, [name]: file(bytes, `${name}.pth`) }) },
  });
  return [fixture(`wham/${name}.pth`), asArchive, (bytes) => ["wham.load", request(bytes)]];
};
const graph = (text) =>
  ofText(
    () => text,
    "labs.colouring",
    (graph) => ({ setup: { graph }, games: 0, moves: [], seed: 1 }),
  );
const formula = (text) =>
  ofText(
    () => text,
    "labs.sumcheck",
    (formula) => ({ setup: { formula }, games: 0, moves: [], seed: 1 }),
  );
const transcript = (lab) => {
  const valid = async () =>
    (await spyhop.run(`labs.${lab}`, { games: 0, seed: 1, transcript: true })).transcript;
  return ofText(valid, "labs.transcript", (text) => ({ text }), asJson);
};
const report = (make, job = "evaluate.recheck") =>
  ofFile(
    async () => JSON.stringify(await make()),
    job,
    (report) => ({ report }),
    asJson,
  );
const toy = () => spyhop.evaluateToy({ rules: RULES });
const distance = () =>
  spyhop.fad({ reference: [file(npy(8), "a.npy")], other: [file(npy(5), "b.npy")], resamples: 2 });
const labelled = () => [...clips(6, 0.25, "slow"), ...clips(6, 0.1, "fast")];
const LABELS = `file,label,group\n${labelled()
  .map(({ name }, at) => `${name},${name.slice(0, 4)},${at % 3}\n`)
  .join("")}`;
const study = () =>
  spyhop.buildStudy({
    natural: clips(3, 0.25, "a"),
    synthetic: clips(3, 0.1, "b"),
    questions: [1, 1, 1],
  });

export const READERS = {
  pairs: ofFile(
    () => "a,b\n12,18\n35,14\n",
    "prove.batch",
    (file) => ({ file }),
  ),
  claims: ofFile(
    () => 'A;B;gcd;u;v\n12;18;6;-1;1\n"1,000";15;5;-1;67\n',
    "prove.batch",
    (file) => ({ file }),
  ),
  "gcd-checkpoint": prover(() => fixture("gcd/model.pt"), asArchive),
  "row-model": prover(() => weights("gcd-default"), asModel),
  "paper-model": prover(() => weights("shelf-tl"), asModel),
  "mini-model": ofFile(
    () => weights("wham-mini"),
    "codas.coda",
    (model) => ({ model: [model], seed: 1, set: { num_steps: 1 } }),
    asModel,
  ),
  "codec-checkpoint": wham("codec"),
  "coarse-checkpoint": wham("coarse"),
  wav: audio(() => WAV),
  ...Object.fromEntries(
    ["flac", "aiff", "mp3", "ogg"].map((kind) => [
      kind,
      audio(() => fixture(`audio/bursts.${kind}`)),
    ]),
  ),
  raven: labels("raven"),
  audacity: labels("audacity"),
  intervals: ofFile(
    () =>
      "Date,nClicks,ICI1,ICI2,ICI3,CodaType\n04/03/2005,3,0.3,0.2,0,3D\n02-03-2015,4,0.1,0.1,0.1,4R1\n",
    "codas.rhythms",
    (table) => ({ table }),
  ),
  rhythm: ofText(
    () => "0.3, 0.25, 0.1",
    "codas.coda",
    (rhythm) => ({ rhythm, seed: 1, set: { num_steps: 1 } }),
  ),
  npy: async () => [
    npy(5),
    asBytes,
    (bytes) => [
      "evaluate.fad",
      { reference: [file(npy(8), "a.npy")], other: [file(bytes, "b.npy")], resamples: 2 },
    ],
  ],
  task: ofFile(
    () => TASK,
    "evaluate.queries",
    (table) => ({ table }),
  ),
  answers: ofFile(
    () => '{"id":1,"answer":1}\n{"query":"three","answer":"3"}\n',
    "evaluate.task",
    (answers) => ({ table: file(TASK), answers, rules: RULES }),
  ),
  "probe-labels": ofFile(
    () => LABELS,
    "evaluate.probe",
    (labels) => ({ files: labelled(), labels, embedding: "rhythm", seeds: 1 }),
  ),
  study: ofFile(
    async () => (await study()).study,
    "evaluate.listen",
    (study) => ({ study }),
  ),
  "game-report": report(toy),
  "game-export": report(toy, "evaluate.export"),
  "grid-report": report(() =>
    spyhop.evaluateGrid({ toy: { capability: "coin" }, samples: [0], repeats: 3 }),
  ),
  "gcd-report": report(() => spyhop.evaluateGcd({ rules: RULES })),
  "task-report": report(() =>
    spyhop.evaluateTask({ table: file(TASK), answers: () => 1, rules: RULES }),
  ),
  "fad-report": report(distance),
  "fad-export": report(distance, "evaluate.export"),
  "codas-report": report(() =>
    spyhop.evaluateCodas({ natural: clips(9, 0.25, "a"), generated: clips(4, 0.1, "b") }),
  ),
  "probe-report": report(() =>
    spyhop.probe({ files: labelled(), labels: file(LABELS), embedding: "rhythm", seeds: 1 }),
  ),
  edges: graph("source,target\n1,2\n2,3\n3,1\n3,4\n"),
  dimacs: graph("c a square\np edge 4 4\ne 1 2\ne 2 3\ne 3 4\ne 4 1\n"),
  formula: formula("(x1 | !x2) & (x2 | x3)"),
  qdimacs: formula("p cnf 3 2\na 1 0\ne 2 3 0\n1 -2 0\n2 3 0\n"),
  language: ofText(
    () => "a b\nb c\nc a\nc d\n",
    "labs.dictionary",
    (target) => ({ target, r: 2, seed: 1 }),
  ),
  matrix: ofText(
    () => "1 0 1\n0 1 1\n1 1 1\n",
    "labs.rigidity",
    (matrix) => ({ matrix }),
  ),
  ...Object.fromEntries(
    ["colouring", "bid", "isomorphism", "sumcheck"].map((lab) => [
      `${lab}-transcript`,
      transcript(lab),
    ]),
  ),
  offer: ofText(
    async () =>
      (await spyhop.run("labs.pac", { d: 1, samples: 100, seed: 1, transcript: true })).transcript,
    "labs.pac",
    (offer) => ({ d: 1, samples: 100, seed: 1, offer }),
    asJson,
  ),
};
