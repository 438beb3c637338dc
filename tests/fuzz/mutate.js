// Seeded changes to a valid input: of its bytes, its numbers, its words and its structure.

import { unzipSync, zipSync } from "fflate";
import { uniforms } from "../../www/speed/workloads.js";

const NUMBERS = [
  "0",
  "-1",
  "1",
  "2",
  "255",
  "65536",
  "2147483648",
  "4294967295",
  "4294967296",
  "9007199254740993",
  "1e308",
  "1e-320",
  "0.5",
  "NaN",
  "inf",
  "",
];
const WORDS = [0, 1, 0xff, 0x7fff, 0xffff, 0x7fffffff, 0x7fc00000, 0x7f800000, 0xffffffff];
const SIGNS = ["\n", "\r", "\t", ",", ";", '"', "(", "-", "\0", "é", "🐋", "\ufeff", " "];

/** A function that draws a whole number below its argument. */
export function generator(seed) {
  const random = uniforms(1 + ((seed * 2654435761) % 2147483646));
  return (below) => Math.floor(random() * below);
}

export const pick = (draw, list) => list[draw(list.length)];

function changeBytes(bytes, draw) {
  // Headers decide most, and they come first.
  const at = draw(1 + (draw(2) ? bytes.length : Math.min(bytes.length, 400)));
  const splice = (length, ...parts) =>
    Buffer.concat([
      bytes.subarray(0, at),
      ...parts.map((part) => Buffer.from(part)),
      bytes.subarray(at + length),
    ]);
  const [from, length] = [draw(1 + bytes.length), 1 + draw(40)];
  const inText = (pattern, replacement) => {
    const text = bytes.toString("latin1");
    const found = text.slice(at).match(pattern);
    return Buffer.from(
      found
        ? text.slice(0, at + found.index) +
            replacement +
            text.slice(at + found.index + found[0].length)
        : text,
      "latin1",
    );
  };
  return pick(draw, [
    () => splice(1, [draw(256)]),
    () => splice(1, [bytes[at] + pick(draw, [1, -1])]),
    () => splice(4, Uint32Array.of(pick(draw, WORDS)).buffer),
    () => splice(length),
    () => splice(0, bytes.subarray(from, from + length)),
    () => splice(0, pick(draw, SIGNS).repeat(pick(draw, [1, 1, 1, 5000]))),
    () => bytes.subarray(0, at),
    () => inText(/-?\d+(\.\d+)?/, pick(draw, NUMBERS)),
    () => inText(/\d/, draw(10)),
  ])();
}

/** One to three changes to any bytes. */
export function asBytes(bytes, draw) {
  for (let left = 1 + draw(3); left > 0; left--) bytes = changeBytes(Buffer.from(bytes), draw);
  return bytes;
}

function changeValue(value, draw) {
  const keys = Object.keys(typeof value === "object" ? (value ?? {}) : {});
  if (keys.length > 0 && draw(8) > 0) {
    const key = pick(draw, keys);
    value[key] = changeValue(value[key], draw);
    return value;
  }
  if (Array.isArray(value))
    return pick(draw, [[], value.slice(1), [...value, ...value], value.toReversed()]);
  if (typeof value === "number")
    return pick(draw, [value + 1, value - 1, Number(pick(draw, NUMBERS))]);
  if (typeof value === "string") return String(asBytes(value, draw));
  return typeof value === "boolean" ? !value : null;
}

/** Changes that mostly leave JSON well formed, and so reach past its parser. */
export function asJson(bytes, draw) {
  if (draw(8) === 0) return asBytes(bytes, draw);
  let value = JSON.parse(bytes);
  for (let left = 1 + draw(2); left > 0; left--) value = changeValue(value, draw);
  return Buffer.from(JSON.stringify(value));
}

/** Changes that mostly keep a ZIP archive's checksums right, and mostly fall on its index. */
export function asArchive(bytes, draw) {
  if (draw(8) === 0) return asBytes(bytes, draw);
  const entries = unzipSync(bytes);
  const names = Object.keys(entries);
  const name =
    (draw(4) > 0 && names.find((name) => /\.(pkl|json)$/.test(name))) || pick(draw, names);
  entries[name] = (name.endsWith(".json") ? asJson : asBytes)(Buffer.from(entries[name]), draw);
  return Buffer.from(zipSync(entries, { level: 0 }));
}

/** Changes to the settings in a Spyhop model file, or to any of its bytes. */
export function asModel(bytes, draw) {
  if (draw(3) === 0) return asBytes(bytes, draw);
  const end = 8 + bytes.readUInt32LE(0);
  const header = JSON.parse(bytes.subarray(8, end));
  header.__metadata__.spyhop = String(asJson(header.__metadata__.spyhop, draw));
  const text = Buffer.from(JSON.stringify(header));
  return Buffer.concat([
    Buffer.from(Uint32Array.of(text.length, 0).buffer),
    text,
    bytes.subarray(end),
  ]);
}
