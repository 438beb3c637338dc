// Painting on a drawing with a mouse or a finger. A finger that moves up or down still scrolls.

/**
 * @param {SVGSVGElement} svg
 * @param {(x: number, y: number) => ((x: number, y: number) => unknown) | null} begin
 *   Given where a stroke starts, in the drawing's units, returns the brush for its points.
 */
export function paintOn(svg, begin) {
  /** @type {ReturnType<typeof begin>} */
  let brush = null;
  let last = new DOMPoint();
  const place = (/** @type {PointerEvent} */ event) =>
    new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM()?.inverse());
  // A quick stroke reports few points, so the gaps are filled every few units.
  const extend = (/** @type {PointerEvent} */ event) => {
    if (!brush) return;
    const { x, y } = place(event);
    const steps = Math.max(1, Math.ceil(Math.hypot(x - last.x, y - last.y) / 4));
    for (let step = 0; step <= steps; step++)
      brush(last.x + ((x - last.x) * step) / steps, last.y + ((y - last.y) * step) / steps);
    last = new DOMPoint(x, y);
  };
  svg.classList.add("lab-tappable");
  svg.style.touchAction = "pan-y pinch-zoom";
  svg.addEventListener("pointerdown", (event) => {
    last = place(event);
    brush = event.button === 0 ? begin(last.x, last.y) : null;
    if (brush) svg.setPointerCapture(event.pointerId);
  });
  svg.addEventListener("pointermove", extend);
  svg.addEventListener("pointerup", extend);
  svg.addEventListener("lostpointercapture", () => (brush = null));
}
