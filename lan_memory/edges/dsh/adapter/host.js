/**
 * The part of DSH's plugin interface that the adapter uses. The types are our own, because an
 * installed copy of a DSH package would shadow the host's.
 *
 * @typedef {{ type: string, text?: string }} Block
 * @typedef {{ kind: string, plugin?: string }} Source
 * @typedef {{ id: string, role: string, content: Block[], source: Source }} Message
 * @typedef {{ provider: string, model: string, reasoningEffort?: string }} ModelRoute
 * @typedef {{ type: string, seq: number, data: any }} SessionEvent
 *
 * @typedef {object} Session
 * @property {string} id
 * @property {{ version: number, cwd?: string, origin?: string, parentSession?: string }} header
 * @property {() => { config: ModelRoute } | undefined} requestHeader
 * @property {() => Message[]} deriveMessages The history that the model is sent.
 * @property {(type: string, data: object, intent: object) => unknown} append
 *
 * @typedef {object} Context
 * @property {(event: string, listener: (...args: any[]) => unknown, options?: object) => void} on
 * @property {(setUp: () => () => void) => void} effect
 * @property {(service: string) => any} get
 * @property {(services: string[], apply: (ctx: any) => void) => void} inject
 * @property {{ register(tool: object): void }} tools
 * @property {{ section(s: object): void, variable(name: string, f: Function): void }} systemPrompt
 */

import { createHash } from "node:crypto";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

const { timeZone } = Intl.DateTimeFormat().resolvedOptions();

/**
 * Who is calling, as Lan wants to be told.
 * @param {Session} session
 */
export function chatOf(session) {
  const { cwd, origin, parentSession: parent } = session.header;
  const subagent = origin === "subagent";
  return { app: "dsh", session: session.id, workspace: cwd, subagent, parent, timeZone };
}

/**
 * The model that a chat last talked to, in a form that Lan hands back with a job.
 * @param {Session} session
 */
export function routeOf(session) {
  const config = session.requestHeader()?.config;
  return config ? JSON.stringify([config.provider, config.model, hostPlace()]) : "";
}

/** A provider's name means one server only within one DSH home, and at one DeepSeek address. */
export function hostPlace() {
  const { DSH_HOME, DEEPSEEK_BASE_URL = "" } = process.env;
  const server = URL.canParse(DEEPSEEK_BASE_URL) ? new URL(DEEPSEEK_BASE_URL).hostname : "";
  const home = resolve(DSH_HOME || join(homedir(), ".dsh"));
  return createHash("sha256").update(`${home}\n${server}`).digest("hex").slice(0, 8);
}

/**
 * Only so that a request stays within Lan's limit. Lan reads no more than the ends of a huge text.
 * @param {string} text
 */
export function sendable(text) {
  const half = 100_000;
  return text.length > 2 * half ? `${text.slice(0, half)}\n${text.slice(-half)}` : text;
}

/**
 * The visible text of a message, without reasoning, images or tool calls.
 * @param {Message} message
 */
export function textOf(message) {
  return message.content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

/**
 * Notices of the host and of plugins also have the user's role.
 * @param {Message} message
 */
export function isFromUser(message) {
  return message.source.kind === "user";
}

/**
 * The text of Lan's notes that the chat's history holds, oldest first.
 * @param {Session} session
 */
export function notesIn(session) {
  const isNote = (/** @type {Message} */ { source }) =>
    source?.kind === "plugin:lan-memory" || source?.plugin === "lan-memory";
  return session.deriveMessages().filter(isNote).map(textOf);
}

/**
 * A message from Lan. Without an id, DSH could not resume the chat.
 * @param {Session} session
 * @param {string} id
 * @param {string} text
 */
export function noteMessage(session, id, text) {
  const source =
    session.header.version >= 4
      ? { kind: "plugin:lan-memory" }
      : { kind: "plugin", plugin: "lan-memory" };
  return { id, role: "user", content: [{ type: "text", text }], source };
}
