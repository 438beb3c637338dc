// Painting on a drawing with a mouse or a finger. A finger that moves up or down still scrolls.

/**
 * @typedef {object} Brush
 * @property {(x: number, y: number) => number[] | null} dab What a point of the drawing would paint.
 * @property {(dab: number[]) => unknown} paint Called whenever that changes.
 */

/**
 * @param {SVGSVGElement} svg
 * @param {(x: number, y: number) => Brush | null} begin Given where a stroke starts, in the drawing's units.
 */
export function paintOn(svg, begin) {
  /** @type {Brush | null} */
  let brush = null;
  let lastDab = "";
  let last = new DOMPoint();
  const place = (/** @type {PointerEvent} */ event) =>
    new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM()?.inverse());
  // A quick stroke reports few points, so the gaps are filled every few units.
  const extend = (/** @type {PointerEvent} */ event) => {
    if (!brush) return;
    const { x, y } = place(event);
    const steps = Math.max(1, Math.ceil(Math.hypot(x - last.x, y - last.y) / 4));
    for (let step = 0; step <= steps; step++) {
      const dab = brush.dab(
        last.x + ((x - last.x) * step) / steps,
        last.y + ((y - last.y) * step) / steps,
      );
      if (dab && String(dab) !== lastDab) brush.paint(dab);
      lastDab = String(dab);
    }
    last = new DOMPoint(x, y);
  };
  svg.classList.add("lab-tappable");
  svg.style.touchAction = "pan-y pinch-zoom";
  svg.addEventListener("pointerdown", (event) => {
    [last, lastDab] = [place(event), ""];
    brush = event.button === 0 ? begin(last.x, last.y) : null;
    if (brush) svg.setPointerCapture(event.pointerId);
  });
  svg.addEventListener("pointermove", extend);
  svg.addEventListener("pointerup", extend);
  svg.addEventListener("lostpointercapture", () => (brush = null));
}
