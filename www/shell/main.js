// The router. A page's address, such as #/prove?a=212&b=159, holds its state.

import { button, callout, heading } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { backendControls } from "./backend.js";
import { keepFocusWithin } from "./focus.js";
import { PAGES, ROOMS } from "./pages.js";

/** @import { Visit } from "./pages.js" */

const [rooms, tabs, main, backend] = ["rooms", "pages", "main", "backend"].map(
  (id) => /** @type {HTMLElement} */ (document.getElementById(id)),
);

/** @type {AbortController | undefined} */
let visit;

async function show() {
  const isFirst = visit === undefined;
  visit?.abort();
  const { signal } = (visit = new AbortController());
  const [, path = "", query = ""] = /^#?\/?([^?]*?)\/?(?:\?(.*))?$/s.exec(location.hash) ?? [];
  const page = Object.hasOwn(PAGES, path) ? PAGES[path] : undefined;
  document.title = `${page?.title ?? "No such page"} · Spyhop`;
  showNavigation(path);

  const root = h("div", { class: "stack" });
  /** @type {Visit["remember"]} */
  const remember = (state) => {
    const entries = Object.entries(state).flatMap(([key, value]) =>
      value == null ? [] : [[key, String(value)]],
    );
    if (!signal.aborted)
      history.replaceState(
        null,
        "",
        `#/${path}${entries.length ? "?" : ""}${new URLSearchParams(entries)}`,
      );
  };
  fill(main, root);
  if (!isFirst) {
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  if (!page) {
    return fill(
      root,
      heading(
        "No such page",
        "This link leads nowhere. ",
        h("a", { href: "#/" }, "Go to the front page."),
      ),
    );
  }
  try {
    const { mount } = await page.load();
    if (!signal.aborted)
      await mount({ root, params: new URLSearchParams(query), remember, signal });
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    fill(
      root,
      heading("This page could not be opened", cause),
      h(
        "p",
        {},
        button("Reload", () => location.reload()),
      ),
    );
    reportError(error);
  }
}

/** @param {string} path */
function showNavigation(path) {
  const room = path.split("/")[0];
  /** @type {(to: string, text: string | undefined, isCurrent: boolean) => HTMLElement} */
  const link = (to, text, isCurrent) =>
    h("a", { href: `#/${to}`, "aria-current": isCurrent ? "page" : null }, text);
  fill(
    rooms,
    Object.entries(ROOMS).map(([to, name]) => link(to, name, to === room)),
  );
  const siblings = Object.entries(PAGES).filter(
    ([to, page]) => page.tab && to.split("/")[0] === room,
  );
  fill(
    tabs,
    siblings.map(([to, page]) => link(to, page.tab, to === path)),
  );
  tabs.hidden = siblings.length < 2;
}

if (!isSecureContext) {
  const withheld =
    "This page came over plain HTTP, so your browser withholds WebGPU, the microphone, offline use and storage for large models. All else works.";
  document.querySelector("footer")?.prepend(callout("warn", "", withheld));
}
fill(backend, backendControls);
keepFocusWithin(main);
addEventListener("hashchange", show);
// A file dropped beside its target would otherwise replace the page, and the visitor's work with it.
for (const type of /** @type {const} */ (["dragover", "drop"])) {
  addEventListener(
    type,
    (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault(),
  );
}
show();
