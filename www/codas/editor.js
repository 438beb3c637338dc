// A window of a recording with its clicks marked: drag to zoom, and press to add or pick a click.

import { h } from "../ui/dom.js";
import { sonogram } from "./sonogram.js";

/** @import { Analysis, Clip } from "../pkg/dist/types/codas.js" */

/** A drag of fewer pixels is a press, and a press this near a click picks it. */
const SLOP = 6;
const COLOURS = 4;

/**
 * @param {unknown[]} [clicks]
 * @param {unknown[]} [codas]
 */
export function tally(clicks = [], codas = []) {
  return Object.entries({ click: clicks.length, coda: codas.length })
    .map(([noun, count]) => `${count} ${noun}${count === 1 ? "" : "s"}`)
    .join(", ");
}

/**
 * @param {{ clip: Clip, start: number, analysis: Analysis, picked?: number }} shown
 * @param {object} on
 * @param {(start: number, length: number) => void} on.zoom
 * @param {(time: number, isClick: boolean) => void} on.point
 */
export function editor({ clip, start, analysis, picked }, on) {
  const { element, plot, place } = sonogram({
    title: "This window",
    ...clip,
    start,
    beside: tally(analysis.clicks, analysis.codas),
  });
  const length = clip.picture.duration_s;
  const colours = new Map(
    analysis.codas.flatMap(({ clicks }, index) =>
      clicks.map((time) => [time, `coda-${index % COLOURS}`]),
    ),
  );
  const mark = (/** @type {number} */ time) =>
    h("i", {
      class: `mark ${colours.get(time) ?? ""} ${time === picked ? "picked" : ""}`,
      style: { left: place(time) },
    });
  const spans = analysis.codas.map(({ clicks, type }, index) => {
    const [first, last] = [Math.max(start, clicks[0]), clicks[clicks.length - 1]];
    const style = { left: place(first), width: `${(100 * (last - first)) / length}%` };
    return h("span", { class: `coda-span coda-${index % COLOURS} lane-${index % 2}`, style }, type);
  });
  const band = h("div", { class: "band", hidden: true });
  plot.classList.add("editable");
  plot.append(h("div", { "aria-hidden": true }, analysis.clicks.map(mark), spans), band);

  /** @param {number} x */
  const timeAt = (x) => {
    const { left, width } = plot.getBoundingClientRect();
    return start + length * Math.min(1, Math.max(0, (x - left) / width));
  };
  /** @type {number | undefined} */
  let downX;
  /** @param {number} x */
  const dragged = (x) => [timeAt(downX ?? x), timeAt(x)].sort((a, b) => a - b);
  const letGo = () => ([downX, band.hidden] = [undefined, true]);
  plot.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    downX = event.clientX;
    plot.setPointerCapture(event.pointerId);
  });
  plot.addEventListener("pointermove", ({ clientX }) => {
    if (downX === undefined) return;
    const [from, to] = dragged(clientX);
    band.hidden = false;
    Object.assign(band.style, { left: place(from), width: `${(100 * (to - from)) / length}%` });
  });
  plot.addEventListener("pointercancel", letGo);
  plot.addEventListener("pointerup", ({ clientX }) => {
    if (downX === undefined) return;
    const [[from, to], isDrag] = [dragged(clientX), Math.abs(clientX - downX) > SLOP];
    letGo();
    if (isDrag) return on.zoom(from, to - from);
    const [time, reach] = [timeAt(clientX), (SLOP * length) / plot.clientWidth];
    const away = (/** @type {number} */ click) => Math.abs(click - time);
    const [nearest] = analysis.clicks
      .filter((click) => away(click) < reach)
      .sort((a, b) => away(a) - away(b));
    on.point(nearest ?? Number(time.toFixed(4)), nearest !== undefined);
  });
  if (picked !== undefined && !analysis.clicks.includes(picked))
    plot.append(h("i", { class: "mark cursor", style: { left: place(picked) } }));
  return element;
}
