// The card from which a lecturer fetches everything before going without a network.

import { canWorkOffline, forgetSite, missingFiles, pull, startOffline } from "../shell/offline.js";
import { button, callout, card } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { megabytes } from "../ui/format.js";
import { Task } from "../ui/task.js";

/** The service worker checks and stores a file just after handing it over. */
const SETTLE_MS = 250;
const SETTLE_TRIES = 40;

/** @param {{ bytes: number }[]} files */
const size = (files) => files.reduce((sum, file) => sum + file.bytes, 0);

/** @param {AbortSignal} signal */
export function offlineCard(signal) {
  if (!canWorkOffline) {
    return card(
      "Offline use",
      callout(
        "warn",
        "",
        "This browser withholds offline storage here, as browsers do on plain HTTP and in some private windows.",
      ),
    );
  }
  const task = new Task(signal);
  const status = h("p", { role: "status" });
  const count = async () => {
    const missing = await missingFiles();
    fill(
      status,
      missing.length === 0
        ? "Everything is on this device."
        : `${megabytes(size(missing))} is not on this device yet.`,
    );
    return missing;
  };
  const fetchAll = () =>
    task.start(async ({ progress, signal }) => {
      await startOffline();
      const missing = await count();
      for (const [index, file] of missing.entries()) {
        signal.throwIfAborted();
        progress(size(missing.slice(0, index)) / size(missing), "Fetching");
        await pull(file.url).catch(() =>
          Promise.reject(new Error("the network failed; what was fetched so far is kept")),
        );
      }
      for (let tries = 0; (await count()).length > 0; tries++) {
        if (tries === SETTLE_TRIES)
          throw new Error(
            "some files could not be kept: the disk may be full, or the server sent others",
          );
        await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
      }
    });
  task.start(count);
  return card(
    "Offline use",
    h(
      "p",
      {},
      "Whatever you have used stays on this device and works without a network. Before a lecture, fetch the rest.",
    ),
    status,
    h(
      "div",
      { class: "row" },
      button("Fetch everything", fetchAll, { class: "primary" }),
      button("Delete the stored copy", () => task.start(() => forgetSite().then(count))),
    ),
    task.element,
  );
}
