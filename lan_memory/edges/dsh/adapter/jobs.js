/** Lends DSH's model to Lan. The long poll for jobs also tells whether Lan is alive. */

import { randomUUID } from "node:crypto";

import { reason } from "./faults.js";
import { chatOf } from "./host.js";
import { pause } from "./waiting.js";

/** @import { Context, ModelRoute, Session, SessionEvent } from './host.js' */
/** @import { Link } from './link.js' */
/** @import { Outbox } from './outbox.js' */

/**
 * @typedef {object} Job
 * @property {string} id
 * @property {string} system
 * @property {string} user
 * @property {number} maxTokens
 * @property {number | null} temperature
 * @property {string | null} route From `routeOf`, for words that were said to that model.
 */

const POLL_SECONDS = 10;
const POLL_LIMIT_MS = 20_000;
const RETRY_MS = 1_000;
// One slow poll is not enough, as the machine may have been asleep.
const SLOW_POLLS_WHEN_HUNG = 2;

export class Jobs {
  #adapter = randomUUID();
  /** @type {Map<string, AbortController>} */
  #running = new Map();
  /** @type {ModelRoute | undefined} */
  #lastUsed;

  /**
   * @param {Context} ctx
   * @param {Link} link
   */
  constructor(ctx, link) {
    this.ctx = ctx;
    this.link = link;
    ctx.on("session/event", link.faults.guard("model hook", this.#noteModel.bind(this)));
  }

  /** @param {Outbox} outbox Emptied whenever Lan is heard from. */
  async serve(outbox) {
    const { link } = this;
    let [wait, slowPolls] = [0, 0];
    while (!link.closed.aborted) {
      const began = performance.now();
      try {
        await this.#poll(wait);
        wait = POLL_SECONDS;
        slowPolls = 0;
        link.heard();
        void outbox.flush();
      } catch (error) {
        if (link.closed.aborted) break;
        slowPolls = performance.now() - began > POLL_LIMIT_MS * 0.9 ? slowPolls + 1 : 0;
        link.missed(error, slowPolls >= SLOW_POLLS_WHEN_HUNG);
        // Poll again almost at once after the first miss: the child may already be restarting.
        await pause(wait ? 50 : RETRY_MS, link.closed);
        wait = 0;
      }
    }
    this.#running.forEach((job) => job.abort());
  }

  /** @param {number} wait */
  async #poll(wait) {
    const { job, cancelled } = await this.link.post(
      "/host/jobs/next",
      { adapter: this.#adapter, running: [...this.#running.keys()], wait },
      { timeoutMs: POLL_LIMIT_MS, probe: true },
    );
    for (const id of cancelled) {
      this.#running.get(id)?.abort();
      this.#running.delete(id);
    }
    if (job) void this.#run(job);
  }

  /** @param {Job} job */
  async #run(job) {
    const stop = new AbortController();
    this.#running.set(job.id, stop);
    const options = { timeoutMs: POLL_LIMIT_MS, signal: stop.signal };
    const report = (/** @type {object} */ result) =>
      this.link.post("/host/jobs/result", { id: job.id, ...result }, options);
    await this.#complete(job, stop.signal)
      .then(report)
      .catch((error) => report({ error: reason(error) }))
      .catch(() => {}); // Lan is gone, or has given the job up.
    this.#running.delete(job.id);
  }

  /**
   * @param {Job} job
   * @param {AbortSignal} signal
   */
  async #complete({ system, user, maxTokens, temperature, route }, signal) {
    const named = route && JSON.parse(route);
    const { provider, model, reasoningEffort } = named
      ? { provider: named[0], model: named[1] }
      : (this.#lastUsed ?? this.ctx.get("agentDefaultModel").currentSelection());
    const content = [{ type: "text", text: user }];
    const chunks = this.ctx.get("llm").stream({
      provider,
      model,
      ...(reasoningEffort && { reasoningEffort }),
      ...(temperature !== null && { temperature }),
      system,
      messages: [{ id: randomUUID(), role: "user", content, source: { kind: "user" } }],
      maxTokens,
      signal,
    });
    let [text, usage, finish] = ["", Object(), Object()];
    for await (const chunk of chunks) {
      if (chunk.type === "text-delta") text += chunk.text;
      if (chunk.type === "usage") usage = chunk.usage;
      if (chunk.type === "finish") finish = chunk.reason;
    }
    // The host reports a failure in the last chunk, and does not throw.
    if (!["stop", "max-tokens"].includes(finish.kind)) {
      const { message = "the answer broke off", code } = finish.failure ?? {};
      return { error: `${provider}/${model}: ${message}`, code };
    }
    const { inputTokens = 0, cacheReadTokens = 0, cacheWriteTokens = 0, outputTokens = 0 } = usage;
    return {
      text,
      truncated: finish.kind === "max-tokens",
      inputTokens: inputTokens + cacheReadTokens + cacheWriteTokens,
      outputTokens,
    };
  }

  /**
   * A job with no route uses the model that the user last chatted with.
   * @param {Session} session
   * @param {SessionEvent} event
   */
  #noteModel(session, event) {
    if (event.type === "assistant/message" && !chatOf(session).subagent) {
      this.#lastUsed = session.requestHeader()?.config ?? this.#lastUsed;
    }
  }
}
