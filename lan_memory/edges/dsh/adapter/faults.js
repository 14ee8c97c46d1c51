/** Faults are told once on DSH's standard error, and stand in Lan's status until they clear. */

export class Faults {
  /** @type {Map<string, string>} */
  #standing = new Map();

  /**
   * @param {string} topic A later fault on the same topic replaces this one.
   * @param {string} message
   */
  report(topic, message) {
    if (this.#standing.get(topic) !== message) console.error(`[lan-memory] ${message}`);
    this.#standing.set(topic, message);
  }

  /** @param {string} topic */
  clear(topic) {
    this.#standing.delete(topic);
  }

  list() {
    return [...this.#standing.values()];
  }

  /**
   * Wrap a hook so that it cannot throw: a throw fails the user's turn, and an unhandled
   * rejection ends the host.
   * @template {unknown[]} Args
   * @template Result
   * @param {string} topic
   * @param {(...args: Args) => Result | Promise<Result>} hook
   * @returns {(...args: Args) => Promise<Result | undefined>}
   */
  guard(topic, hook) {
    return async (...args) => {
      try {
        return await hook(...args);
      } catch (error) {
        this.report(
          topic,
          `Lan's ${topic} failed in this version of DSH: ${reason(error)}. Upgrade lan-memory.`,
        );
        return undefined;
      }
    };
  }
}

/** @param {unknown} error */
export function reason(error) {
  // A refused connection to a name with several addresses has a code and no message.
  const { message, code } = Object(error);
  return String(message || code || error).replace(/\.$/, "");
}
