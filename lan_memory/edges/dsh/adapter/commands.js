/** Lan's slash commands. They come from a file, so they are there while Lan is down. */

import { reason } from "./faults.js";
import { chatOf, routeOf } from "./host.js";
import { NoAnswerError, PREFIX } from "./link.js";
import { readBundled, REINSTALL } from "./settings.js";

/** @import { Context, Session } from './host.js' */
/** @import { Link } from './link.js' */
/** @typedef {"en" | "zh"} Language */
/** @typedef {Record<Language, string>} Words */
/** @typedef {{ name: string, description: Words, hint: Words | null, timeoutMs: number }} Command */
/** @typedef {{ commands: Command[], down: Words, noAnswer: Words }} Table */
/** @typedef {{ agent: { session: Session }, rawInput: string, signal: AbortSignal }} Call */

const PAGE_ROUTE = `${PREFIX}-commands`;

/**
 * A host with no commands, or with no page, goes without that part.
 * @param {Context} ctx
 * @param {Link} link
 */
export function registerCommands(ctx, link) {
  /** @type {Table | undefined} */
  const table = readBundled("commands.json");
  if (!table) return link.faults.report("commands", `Lan's commands are missing. ${REINSTALL}`);

  const register = link.faults.guard("slash commands", (/** @type {any} */ host) => {
    const commands = new Commands(host.commands, link, table);
    host.effect(() => commands.offer());
    host.inject(["connection"], link.faults.guard("slash commands", commands.hearPage));
  });
  ctx.inject(["commands"], register);
}

class Commands {
  /** @type {Language | undefined} That of DSH's page, once one has said. */
  #language;
  /** @type {Map<string, () => void>} */
  #offered = new Map();

  /**
   * @param {{ register(command: object): () => void }} registry
   * @param {Link} link
   * @param {Table} table
   */
  constructor(registry, link, table) {
    this.registry = registry;
    this.link = link;
    this.table = table;
  }

  /** Returns the undo. A name that DSH or another plugin has taken gets `lan-` in front. */
  offer() {
    this.#withdraw();
    for (const command of this.table.commands) {
      try {
        this.#offerAs(command.name, command);
      } catch {
        this.#offerAs(`lan-${command.name}`, command);
      }
    }
    return () => this.#withdraw();
  }

  /** The page says which language it is in, and learns which commands are Lan's. */
  hearPage = (/** @type {any} */ web) => {
    const fetch = async (/** @type {Request} */ request) => {
      const language = languageOf(await request.text());
      if (language !== this.#language) {
        this.#language = language;
        await this.link.faults.guard("slash commands", () => this.offer())();
      }
      return Response.json([...this.#offered.keys()]);
    };
    const route = { path: PAGE_ROUTE, methods: ["POST"], requestBody: "buffered", fetch };
    web.effect(() => web.connection.fetch.register(route));
  };

  #withdraw() {
    for (const withdraw of this.#offered.values()) withdraw();
    this.#offered.clear();
  }

  /**
   * @param {string} name
   * @param {Command} command
   */
  #offerAs(name, command) {
    const withdraw = this.registry.register({
      name,
      description: this.#say(command.description),
      ...(command.hint && { input: { hint: this.#say(command.hint) } }),
      recordInput: false, // The host's log would keep a secret, or what is to be forgotten.
      handler: (/** @type {Call} */ call) => this.#run(command, call),
    });
    this.#offered.set(name, withdraw);
  }

  /**
   * @param {Command} command
   * @param {Call} call
   */
  async #run({ name, timeoutMs }, { agent, rawInput, signal }) {
    let isSent = false;
    try {
      await this.link.address(signal);
      const chat = { ...chatOf(agent.session), route: routeOf(agent.session) };
      const body = { ...chat, name, text: rawInput, language: this.#language };
      isSent = true;
      const { ok, text } = await this.link.post("/host/commands", body, { timeoutMs, signal });
      return { kind: ok ? "success" : "error", text };
    } catch (error) {
      const { down, noAnswer } = this.table;
      const lead = isSent ? error instanceof NoAnswerError && noAnswer : down;
      return { kind: "error", text: `${lead ? `${this.#say(lead)}\n` : ""}${reason(error)}.` };
    }
  }

  /** @param {Words} words */
  #say(words) {
    return words[this.#language ?? languageOf(Intl.DateTimeFormat().resolvedOptions().locale)];
  }
}

/**
 * @param {string} tag
 * @returns {Language}
 */
function languageOf(tag) {
  return /^zh\b/i.test(tag) ? "zh" : "en";
}
