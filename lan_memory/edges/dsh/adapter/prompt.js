/** The start of a turn: one call to Lan gives the system prompt and the note for this turn. */

import { randomUUID } from "node:crypto";

import { reason } from "./faults.js";
import { chatOf, isFromUser, noteMessage, notesIn, sendable, textOf } from "./host.js";
import { BRANCH } from "./outbox.js";
import { ANY_CHAT, SavedPrompts } from "./saved-prompts.js";
import { waitFor } from "./waiting.js";

/** @import { Context, Message, Session, SessionEvent } from './host.js' */
/** @import { Link } from './link.js' */
/** @import { Prompt } from './saved-prompts.js' */
/** @import { Outbox } from './outbox.js' */

/**
 * @typedef {object} Chat
 * @property {Prompt | undefined} prompt
 * @property {boolean} due Whether Lan must be asked before the next step.
 * @property {boolean} compacted
 * @property {boolean} begun Whether Lan has heard of the turn that is under way.
 * @property {string[]} input What the user has sent since Lan was last asked.
 * @property {string} said What Lan was last asked about in this turn.
 * @property {Map<string, string>} notes By message id, until the chat's history has them.
 */

const TURN_WAIT_MS = 5_000;
// A chat's first prompt is worth a longer wait: getting it late costs the prefix cache.
const FIRST_TURN_WAIT_MS = 15_000;
const NEWS_WAIT_MS = 2_000;
const LATE_ANSWER_MS = 90_000;
const SECTIONS = { head: -90, tail: 20_000 }; // Before the host's persona, and after all its text.

/**
 * Throws if the adapter is already loaded.
 * @param {Context} ctx
 */
export function registerSections(ctx) {
  for (const [part, order] of Object.entries(SECTIONS)) {
    // The host expands {{braces}} in a section, but not in a variable's value.
    ctx.systemPrompt.variable(`lan_${part}`, () => "");
    ctx.systemPrompt.section({ name: `lan-memory:${part}`, order, text: `{{lan_${part}}}` });
  }
}

/**
 * @param {Context} ctx
 * @param {Link} link
 * @param {Outbox} outbox
 */
export function relayPrompts(ctx, link, outbox) {
  const prompts = new Prompts(link, outbox);
  const { faults } = link;
  const promptFor = faults.guard("prompt hook", prompts.promptFor.bind(prompts));
  const withNotes = faults.guard("note hook", prompts.withNotes.bind(prompts));
  const beforeRetry = faults.guard("retry hook", prompts.beforeRetry.bind(prompts));

  ctx.on("session/created", faults.guard("branch hook", prompts.branch.bind(prompts)));
  ctx.on("session/event", faults.guard("event hook", prompts.observe.bind(prompts)));
  ctx.on("agent/inbox/claimed", faults.guard("input hook", prompts.hear.bind(prompts)));
  ctx.on("system-prompt/assemble", async (_draft, { agent, signal }, next) => {
    const built = await next();
    const prompt = agent && (await promptFor(agent.session, signal));
    if (!prompt) return built;
    return {
      ...built,
      variables: { ...built.variables, lan_head: prompt.head, lan_tail: prompt.tail },
    };
  });
  ctx.on("agent/pre-step", async ({ agent, signal }, next) => {
    const decision = await next();
    return (await withNotes(agent.session, decision, signal)) ?? decision;
  });
  ctx.on(
    "agent/request-error",
    async ({ agent, signal }, next) => {
      const action = await next();
      if (action?.kind === "retry") await beforeRetry(agent.session, signal);
      return action;
    },
    { prepend: true }, // The host's compaction calls no listener after itself.
  );
}

class Prompts {
  /** @type {WeakMap<Session, Chat>} */
  #chats = new WeakMap();
  #persona = "";

  /**
   * @param {Link} link
   * @param {Outbox} outbox
   */
  constructor(link, outbox) {
    this.link = link;
    this.outbox = outbox;
    this.saved = new SavedPrompts(link.settings.dataDir, link.faults);
  }

  /**
   * Told at once, as the parent may change before the branch's first message.
   * @param {Session} session
   */
  async branch(session) {
    const who = chatOf(session);
    if (!who.parent || who.subagent) return;
    await this.outbox.handOver(BRANCH, { ...who, notes: this.#notesOf(session) });
  }

  /**
   * The host claims its input just before it assembles the prompt, so one call serves both.
   * @param {{ agent: { session: Session }, message: Message }} claim
   */
  hear({ agent, message }) {
    if (!isFromUser(message)) return;
    const chat = this.#chat(agent.session);
    chat.input.push(textOf(message));
    chat.due = true;
  }

  /**
   * @param {Session} session
   * @param {SessionEvent} event
   */
  async observe(session, { type, data }) {
    const chat = this.#chat(session);
    if (type === "turn/start") chat.due = true;
    if (type === "turn/end") [chat.begun, chat.said] = [false, ""];
    if (type === "user/message") chat.notes.delete(data.id);
    if (type === "compaction/end" && !data.error) {
      chat.due = chat.compacted = true;
      // DSH may be closed before the next turn. From the disk, as Lan may have erased that copy.
      const prompt = await this.saved.load(session.id);
      if (prompt && chat.compacted) this.saved.save(session.id, { ...prompt, compacted: true });
    }
  }

  /**
   * @param {Session} session
   * @param {AbortSignal} [signal]
   */
  async promptFor(session, signal) {
    const chat = this.#chat(session);
    if (!chat.prompt) {
      chat.prompt = await this.saved.load(session.id);
      chat.compacted ||= chat.prompt?.compacted ?? false;
    }
    if (chat.due && !(await this.#refresh(session, chat, signal))) {
      // Lan deletes the copy of a prompt that holds something forgotten.
      if (chat.prompt && (await this.saved.isDeleted(session.id))) chat.prompt = undefined;
    }
    const { parent, subagent } = chatOf(session);
    if (chat.prompt || subagent) return chat.prompt;
    return (parent && (await this.saved.load(parent))) || this.saved.load(ANY_CHAT);
  }

  /**
   * @param {Session} session
   * @param {{ kind: string, messages: Message[] }} decision
   * @param {AbortSignal} [signal]
   */
  async withNotes(session, decision, signal) {
    if (decision.kind !== "enter") return decision;
    const added = await this.#waitingNotes(session, signal);
    return added.length ? { ...decision, messages: [...decision.messages, ...added] } : decision;
  }

  /**
   * After a request that was too long, the host compacts and sends it again, with no new step.
   * @param {Session} session
   * @param {AbortSignal} [signal]
   */
  async beforeRetry(session, signal) {
    if (!this.#chat(session).compacted) return;
    for (const note of await this.#waitingNotes(session, signal)) {
      session.append("user/message", note, { surfaceOp: "append" });
    }
  }

  /**
   * The host compacts after it has assembled the prompt, so Lan may have to be asked again.
   * @param {Session} session
   * @param {AbortSignal} [signal]
   */
  async #waitingNotes(session, signal) {
    const chat = this.#chat(session);
    if (chat.due && chat.compacted) await this.#refresh(session, chat, signal);
    return [...chat.notes].map(([id, text]) => noteMessage(session, id, text));
  }

  /** @param {Session} session */
  #notesOf(session) {
    return sendable([...notesIn(session), ...this.#chat(session).notes.values()].join("\n"));
  }

  /**
   * Lan counts a note as delivered, so an answer that comes late is kept for the next step.
   * @param {Session} session
   * @param {Chat} chat
   * @param {AbortSignal} [signal]
   * @returns {Promise<boolean>} Whether Lan has answered.
   */
  async #refresh(session, chat, signal) {
    const { faults } = this.link;
    const message = (chat.said = sendable(chat.input.splice(0).join("\n\n")) || chat.said);
    chat.due = false;
    try {
      await this.link.address(signal);
    } catch (error) {
      if (!signal?.aborted) faults.report("link", `${reason(error)}.`);
      return false;
    }
    let isAnswered = false;
    const asking = this.#ask(session, chat, message).then(
      () => {
        isAnswered = true;
        faults.clear("turn");
      },
      (error) => faults.report("turn", `A turn went on without Lan. ${reason(error)}.`),
    );
    const patience = chat.prompt ? TURN_WAIT_MS : FIRST_TURN_WAIT_MS;
    if (!(await waitFor(asking, patience, signal)) && !signal?.aborted) {
      faults.report("turn", `A turn went on without Lan, which took over ${patience / 1000} s.`);
    }
    return isAnswered;
  }

  /**
   * @param {Session} session
   * @param {Chat} chat
   * @param {string} message
   */
  async #ask(session, chat, message) {
    const { compacted, begun: continues } = chat;
    chat.begun = true;
    const who = chatOf(session);
    const notes = compacted && continues ? this.#notesOf(session) : "";
    if (this.outbox.holdsNewsFor(session.id)) await waitFor(this.outbox.flush(), NEWS_WAIT_MS);
    const { head, tail, note, forAnyChat } = await this.link.post(
      "/host/turns/begin",
      { ...who, message, compacted, continues, notes },
      { timeoutMs: LATE_ANSWER_MS },
    );
    if (note) chat.notes.set(randomUUID(), note);
    if (compacted) chat.compacted = false;
    if (compacted || head !== chat.prompt?.head || tail !== chat.prompt?.tail) {
      chat.prompt = { head, tail };
      this.saved.save(session.id, chat.prompt);
    }
    if (forAnyChat && head !== this.#persona) {
      this.#persona = head;
      this.saved.save(ANY_CHAT, { head, tail: "" });
    }
  }

  /** @param {Session} session */
  #chat(session) {
    let chat = this.#chats.get(session);
    if (!chat) {
      const flags = { due: false, compacted: false, begun: false };
      chat = { prompt: undefined, ...flags, input: [], said: "", notes: new Map() };
      this.#chats.set(session, chat);
    }
    return chat;
  }
}
