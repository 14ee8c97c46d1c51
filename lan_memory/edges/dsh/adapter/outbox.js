/** Finished turns and new branches wait here, in memory, until Lan has them. It ignores repeats. */

import { reason } from "./faults.js";
import { NoAnswerError } from "./link.js";

/** @import { Link } from './link.js' */

export const TURN_END = "/host/turns/end";
export const BRANCH = "/host/branches";

const TURNS_KEPT = 200;
const SAVE_LIMIT_MS = 90_000;

export class Outbox {
  /** @type {{ path: string, report: { session: string }, received: () => void }[]} */
  #waiting = [];
  /** @type {Promise<void> | undefined} */
  #sending;

  /** @param {Link} link */
  constructor(link) {
    this.link = link;
  }

  /**
   * Resolves when Lan has received the report, or is found to be down.
   * @param {typeof TURN_END | typeof BRANCH} path
   * @param {{ session: string, [field: string]: unknown }} report
   * @returns {Promise<void>}
   */
  async handOver(path, report) {
    if (this.#waiting.length >= TURNS_KEPT) {
      const fault = `Lan was down for over ${TURNS_KEPT} turns. The later ones were not recorded.`;
      return this.link.faults.report("outbox", fault);
    }
    return new Promise((received) => {
      this.#waiting.push({ path, report, received });
      void this.flush().then(received);
    });
  }

  /**
   * Whether a turn of this chat needs something that Lan does not know yet.
   * @param {string} session
   */
  holdsNewsFor(session) {
    return this.#waiting.some(({ path, report }) => path === BRANCH || report.session !== session);
  }

  /** Send what waits, oldest first. Never rejects. */
  async flush() {
    if (this.#waiting.length) await (this.#sending ??= this.#send());
  }

  async #send() {
    while (this.#waiting.length) {
      const [{ path, report, received }] = this.#waiting;
      try {
        await this.link.post(path, report, { timeoutMs: SAVE_LIMIT_MS, onHeaders: received });
        this.link.faults.clear("transcript");
      } catch (error) {
        if (error instanceof NoAnswerError) break;
        this.link.faults.report("transcript", `Lan refused a turn or a branch: ${reason(error)}.`);
      }
      this.#waiting.shift();
    }
    this.#sending = undefined;
  }
}
