/** Lends DSH's model to Lan. The long poll for jobs also tells whether Lan is alive. */

import { randomUUID } from "node:crypto";

import { reason } from "./faults.js";
import { hostPlace } from "./host.js";
import { pause } from "./waiting.js";

/** @import { Context } from './host.js' */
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
 * @property {boolean} mayReason
 * @property {boolean} wantsKey
 *
 * @typedef {{ defaultMaxTokens?: number, reasoning?: { efforts: { id: string }[] } }} ModelInfo
 */

const POLL_SECONDS = 10;
const POLL_LIMIT_MS = 20_000;
const RETRY_MS = 1_000;
// One slow poll is not enough, as the machine may have been asleep.
const SLOW_POLLS_WHEN_HUNG = 2;
const EFFORTS_UPWARDS = ["off", "minimal", "low", "medium", "high"];
const TOKENS_THAT_ANY_MODEL_WRITES = 4_096;

export class Jobs {
  #adapter = randomUUID();
  /** @type {Map<string, AbortController>} */
  #running = new Map();

  /**
   * @param {Context} ctx
   * @param {Link} link
   */
  constructor(ctx, link) {
    this.ctx = ctx;
    this.link = link;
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
      { adapter: this.#adapter, running: [...this.#running.keys()], wait, ...this.#offer() },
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
  async #complete(job, signal) {
    if (job.wantsKey) return { text: this.#key() };
    const { system, user, temperature, route } = job;
    const named = route && JSON.parse(route);
    const { provider, model } = named
      ? { provider: named[0], model: named[1] }
      : this.ctx.get("agentDefaultModel").currentSelection();
    const llm = this.ctx.get("llm");
    // If this fails, so does the call, which also gives the failure's code.
    const info = await llm.resolveModelInfo(provider, model, signal).catch(() => ({}));
    const content = [{ type: "text", text: user }];
    const chunks = llm.stream({
      provider,
      model,
      ...controls(job, info),
      ...(temperature !== null && { temperature }),
      system,
      messages: [{ id: randomUUID(), role: "user", content, source: { kind: "user" } }],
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

  /** What this host can run, so that Lan gives it no words that were said to another. */
  #offer() {
    /** @type {{ id: string }[]} */
    const providers = this.ctx.get("llm")?.listProviders() ?? [];
    return {
      place: hostPlace(),
      providers: providers.map(({ id }) => id),
      lendsKey: Boolean(this.#key()),
    };
  }

  /** Only for the adapter's own child, which asks when the user has set `model` to DeepSeek's. */
  #key() {
    return this.link.settings.url ? "" : (process.env.DEEPSEEK_API_KEY ?? "");
  }
}

/**
 * The job's length and reasoning, within what the model allows.
 * @param {Job} job
 * @param {ModelInfo} info
 */
function controls({ maxTokens, mayReason }, { defaultMaxTokens, reasoning }) {
  const efforts = reasoning?.efforts.map(({ id }) => id) ?? [];
  const reasoningEffort = !mayReason && EFFORTS_UPWARDS.find((id) => efforts.includes(id));
  // DSH names no limit for a model from its catalogue, but applies it when given no number.
  const isSafe = defaultMaxTokens || maxTokens <= TOKENS_THAT_ANY_MODEL_WRITES;
  return {
    ...(isSafe && { maxTokens: Math.min(maxTokens, defaultMaxTokens ?? maxTokens) }),
    ...(reasoningEffort && { reasoningEffort }),
  };
}
