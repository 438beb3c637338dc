/** @typedef {"input" | "cancelled" | "device" | "asset" | "crash"} Fault */

/** Why a job failed. `fault` says whose fault it is, and the message names the cause. */
export class SpyhopError extends Error {
  /**
   * @param {Fault} fault
   * @param {string} message
   */
  constructor(fault, message) {
    super(message);
    this.name = "SpyhopError";
    this.fault = fault;
  }
}
