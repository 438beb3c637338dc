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
