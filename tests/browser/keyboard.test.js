// Every page, and every act of a lab, by keyboard alone at 200% zoom.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PAGES } from "../../www/shell/pages.js";
import { useSite } from "../support/browser.js";

const site = useSite();
/** A laptop's 1280 × 800 at 200%. */
const ZOOMED = { viewport: { width: 640, height: 400 }, deviceScaleFactor: 2 };

/** In the page: unfolds everything, and ticks off each control that the focus reaches in sight, with a ring. */
function watchTabs() {
  for (const details of document.querySelectorAll("details")) details.open = true;
  const controls = "a[href], button, input, select, textarea, summary, [tabindex]";
  const isStop = (it) => it.tabIndex >= 0 && !it.matches(":disabled") && it.checkVisibility();
  const stops = [...document.querySelectorAll(controls)].filter(isStop);
  const faults = new Map(stops.map((stop) => [stop, "unreached"]));
  const isRinged = (it) => it && getComputedStyle(it).outlineStyle !== "none";
  document.onkeyup = ({ target }) => {
    if (!faults.has(target)) return;
    const { left, top, right, bottom } = target.getBoundingClientRect();
    if (right < 0 || bottom < 0 || left > innerWidth || top > innerHeight)
      faults.set(target, "out of sight");
    else if (!isRinged(target) && !isRinged(target.closest("label"))) faults.set(target, "no ring");
    else faults.delete(target);
  };
  globalThis.tabFaults = () => [
    ...[...faults]
      .filter(([it]) => isStop(it))
      .map(([it, fault]) => `${fault}: ${it.outerHTML.slice(0, 120)}`),
    ...(document.documentElement.scrollWidth > innerWidth ? ["it scrolls sideways"] : []),
  ];
  return stops.length;
}

async function tabThrough(page) {
  const stops = await page.evaluate(watchTabs);
  // Boxes that scroll are stops too, and results that arrive meanwhile add controls or move them.
  const isDone = () => page.evaluate(() => globalThis.tabFaults().length === 0);
  for (let lap = 0; lap < 4 && !(await isDone()); lap++)
    for (let press = 0; press < stops + 5; press++) await page.keyboard.press("Tab");
  assert.deepEqual(await page.evaluate(() => globalThis.tabFaults()), [], page.url());
}

/** Presses each button once, those that earlier presses bring too. The keyboard must keep a place. */
async function pressEach(page) {
  const pressed = [];
  const focusNext = (pressed) => {
    const name = (it) =>
      (it.ariaLabel ?? it.textContent).split(/[ ,:]/, 2).join(" ").replace(/\d+/g, "");
    const next = [...document.querySelectorAll("main :is(button:enabled, [role=button])")].find(
      (it) => it.checkVisibility() && !it.closest(".lab-acts") && !pressed.includes(name(it)),
    );
    next?.focus();
    return next && name(next);
  };
  for (let name; (name = await page.evaluate(focusNext, pressed));) {
    pressed.push(name);
    await page.keyboard.press("Enter");
    await page.waitForTimeout(120);
    const isPlaced = () =>
      document.activeElement.matches("main, main :not(:disabled)") &&
      document.activeElement.checkVisibility();
    assert.ok(await page.evaluate(isPlaced), `${page.url()}: the focus is lost after "${name}"`);
  }
}

async function settled(page) {
  await page.locator("main h1").waitFor();
  await page.waitForTimeout(400);
}

for (const path of Object.keys(PAGES)) {
  test(`#/${path}`, async () => {
    const page = await site.open(path, {
      ...ZOOMED,
      serviceWorkers: path === "about" ? "allow" : "block",
    });
    await settled(page);
    const acts = page.locator(".lab-acts button");
    for (let act = 0; act < Math.max(1, await acts.count()); act++) {
      if (act > 0) {
        await acts.nth(act).press("Enter");
        await settled(page);
      }
      await tabThrough(page);
      await pressEach(page);
    }
    assert.deepEqual(page.faults, []);
    await page.context().close();
  });
}
