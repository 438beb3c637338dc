// The example recordings, which a site has only if its build found them.

/** @typedef {{ file: string, type: string, recorder: string }} Example */

const FOLDER = new URL("../clips/", import.meta.url);

/** @returns {Promise<{ credit: string, clips: Example[] }>} */
export async function listExamples() {
  try {
    const index = await (await fetch(new URL("index.json", FOLDER))).json();
    if (index.format === 1) return index;
  } catch {
    // No index, a host's fallback page and no network all mean the same here.
  }
  return { credit: "", clips: [] };
}

/** @param {string} name One of the examples' files. */
export async function fetchExample(name) {
  const response = await fetch(new URL(name, FOLDER)).catch(() => null);
  if (!response?.ok) throw new Error(`the example ${name} could not be fetched`);
  return new File([await response.blob()], name, { lastModified: 0 });
}
