// Playing a lab as a visitor does.

import assert from "node:assert/strict";

/** Waits until the lab has been drawn and every press has been played. */
export async function settled(page) {
  await page.locator('.stepper[aria-busy="false"]').first().waitFor();
}

/** Presses the button whose name is or starts with `name`, in a drawing or outside one. */
export async function press(page, name) {
  await settled(page);
  const start = new RegExp(`^${name.replace(/[^\w ]/g, "\\$&")}`);
  await page.getByRole("button", { name: start }).first().click();
  await settled(page);
}

/** What the lab says of the game. */
export async function status(page) {
  await settled(page);
  return page.locator(".lab-status").innerText();
}

export async function says(page, pattern) {
  assert.match(await status(page), pattern);
}

/** Offers a file to the drop zone that has `label`, which must be on show. */
export async function drop(page, label, name, contents) {
  const input = page.locator(".drop:visible", { hasText: label }).locator("input");
  await input.setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(contents) });
}

/** Drags the mouse through points of a drawing, given in the drawing's own units. */
export async function stroke(page, drawing, ...points) {
  await settled(page);
  const svg = page.locator(`svg[aria-label="${drawing}"]`);
  await svg.scrollIntoViewIfNeeded();
  const onScreen = await svg.evaluate(
    (svg, points) =>
      points.map(([x, y]) => new DOMPoint(x, y).matrixTransform(svg.getScreenCTM()).toJSON()),
    points,
  );
  await page.mouse.move(onScreen[0].x, onScreen[0].y);
  await page.mouse.down();
  for (const { x, y } of onScreen.slice(1)) await page.mouse.move(x, y);
  await page.mouse.up();
  await settled(page);
}
