// WhAM's test checkpoints, and what the tests of it share.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fromRoot } from "../../scripts/files.js";

export const FIXTURES = fromRoot("tests/fixtures/wham");

/** The paths of a model's three files. */
export function checkpoints(folder = FIXTURES) {
  return ["codec", "coarse", "c2f"].map((name) => join(folder, `${name}.pth`));
}

/** Writes checkpoints with random weights: of the published size, unless `sizes` say otherwise. */
export function writeCheckpoints(folder, ...sizes) {
  execFileSync("python3", [fromRoot("tests/wham/checkpoints.py"), folder, ...sizes]);
}

/** Gives the page a model's three files, and presses the button. */
export async function load(page, files = checkpoints()) {
  await page.getByLabel(/^Drop codec.pth/).setInputFiles(files);
  await page.getByRole("button", { name: "Load the model" }).click();
}

/** Types the number of steps under the studio's controls. */
export async function setSteps(page, steps) {
  const field = page.locator("input[name=num_steps]");
  if (!(await field.isVisible())) await page.getByText("Every control").click();
  await field.fill(String(steps));
}
