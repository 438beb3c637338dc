// Small things kept in the browser. A full or forbidden store loses them, and stops nothing.

/**
 * @param {string} key
 * @returns {any} What was kept, or undefined.
 */
export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(`spyhop.${key}`) ?? "");
  } catch {
    return undefined;
  }
}

/**
 * Keeps a value, or with undefined removes it.
 * @param {string} key
 * @param {unknown} value
 * @returns {boolean} Whether that worked. Tell the visitor if their work could not be kept.
 */
export function keep(key, value) {
  try {
    if (value === undefined) localStorage.removeItem(`spyhop.${key}`);
    else localStorage.setItem(`spyhop.${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
