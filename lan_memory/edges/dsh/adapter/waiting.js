/** Waits that end, and that never keep the host alive. */

/**
 * Resolves after the delay, or as soon as `signal` aborts.
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 */
export function pause(milliseconds, signal) {
  return waitFor(new Promise(() => {}), milliseconds, signal);
}

/**
 * Wait for `work` to settle, without cancelling it when the wait is given up.
 * @param {Promise<unknown>} work
 * @param {number} milliseconds
 * @param {AbortSignal} [signal]
 * @returns {Promise<boolean>} Whether it settled in time.
 */
export function waitFor(work, milliseconds, signal) {
  return new Promise((resolve) => {
    const finish = (/** @type {boolean} */ settled) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", giveUp);
      resolve(settled);
    };
    const [giveUp, settle] = [() => finish(false), () => finish(true)];
    const timer = setTimeout(giveUp, signal?.aborted ? 0 : Math.max(milliseconds, 0)).unref();
    signal?.addEventListener("abort", giveUp);
    work.then(settle, settle);
  });
}
