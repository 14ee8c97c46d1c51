/** Finished turns wait here, in memory, until Lan has saved them. It ignores a repeat. */

import { reason } from "./faults.js";
import { NoAnswerError } from "./link.js";

/** @import { Link } from './link.js' */

const TURNS_KEPT = 200;
const SAVE_LIMIT_MS = 90_000;

export class Outbox {
  /** @type {{ turn: { session: string }, received: () => void }[]} */
  #waiting = [];
  /** @type {Promise<void> | undefined} */
  #sending;

  /** @param {Link} link */
  constructor(link) {
    this.link = link;
  }

  /**
   * Resolves when Lan has received the turn, or is found to be down.
   * @param {{ session: string }} turn
   * @returns {Promise<void>}
   */
  async handOver(turn) {
    if (this.#waiting.length >= TURNS_KEPT) {
      const fault = `Lan was down for over ${TURNS_KEPT} turns. The later ones were not recorded.`;
      return this.link.faults.report("outbox", fault);
    }
    return new Promise((received) => {
      this.#waiting.push({ turn, received });
      void this.flush().then(received);
    });
  }

  /**
   * Whether another chat has said something that Lan does not know yet.
   * @param {string} session
   */
  holdsNewsFor(session) {
    return this.#waiting.some(({ turn }) => turn.session !== session);
  }

  /** Send what waits, oldest first. Never rejects. */
  async flush() {
    if (this.#waiting.length) await (this.#sending ??= this.#send());
  }

  async #send() {
    while (this.#waiting.length) {
      const [{ turn, received }] = this.#waiting;
      try {
        await this.link.post("/host/turns/end", turn, {
          timeoutMs: SAVE_LIMIT_MS,
          onHeaders: received,
        });
        this.link.faults.clear("transcript");
      } catch (error) {
        if (error instanceof NoAnswerError) break;
        this.link.faults.report("transcript", `Lan refused a finished turn: ${reason(error)}.`);
      }
      this.#waiting.shift();
    }
    this.#sending = undefined;
  }
}
