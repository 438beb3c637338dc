// Numbers and messages as the pages print them.

/**
 * A whole number of any size, with a true minus, and with commas from five digits on.
 * @param {number | string} number
 */
export function whole(number) {
  const [, sign, digits] = /^(-?)(.*)$/.exec(String(number)) ?? [];
  const grouped =
    digits.length > 4 && digits.length < 40 ? digits.replace(/\B(?=(\d{3})+$)/g, ",") : digits;
  return (sign && "−") + grouped;
}

/**
 * A share as a percentage. It gains decimals sooner than round to 0% or 100%.
 * @param {number} share
 * @param {number} [decimals]
 * @returns {string}
 */
export function percent(share, decimals = 1) {
  const text = (100 * share).toFixed(decimals);
  const misleads = [0, 100].includes(Math.abs(Number(text))) && !Number.isInteger(share);
  return misleads && decimals < 4 ? percent(share, decimals + 1) : `${text.replace("-", "−")}%`;
}

/**
 * A measured rate with its counts and its interval.
 * @param {{ successes: number, trials: number, rate: number, interval: { low: number, high: number } }} rate
 */
export function rateInWords({ successes, trials, rate, interval }) {
  return `${percent(rate)} (${whole(successes)} of ${whole(trials)}; ${percent(interval.low)} to ${percent(interval.high)})`;
}

/** @param {number} bytes */
export function megabytes(bytes) {
  return `${(bytes / 1e6).toFixed(1)} MB`;
}

/**
 * One of the engine's messages, as a sentence. A name that it starts with keeps its case.
 * @param {string} message
 */
export function sentence(message) {
  const opened = message.replace(/^[a-z](?=[a-z]+ )/, (letter) => letter.toUpperCase());
  return /[.?]$/.test(opened) ? opened : `${opened}.`;
}
