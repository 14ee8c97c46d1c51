/** The end of a turn: collects what was said, and hands it to Lan. */

import { chatOf, isFromUser, routeOf, sendable, textOf } from "./host.js";
import { TURN_END } from "./outbox.js";
import { waitFor } from "./waiting.js";

/** @import { Context, Session, SessionEvent } from './host.js' */
/** @import { Outbox } from './outbox.js' */

/**
 * @typedef {object} Turn
 * @property {string} id That of its first message, which a resume or a branch leaves alone.
 * @property {string[]} said
 * @property {string[]} replies
 * @property {number} [seq] The position of the last reply in the chat.
 * @property {{ name: string, arguments: string }[]} toolCalls
 * @property {boolean} [stopped] Whether the last reply was cut short.
 */

// Together these keep the longest turn within Lan's limit on a request.
const ARGUMENTS_LIMIT = 1_000;
const REPLIES_KEPT = 8;
const TOOL_CALLS_KEPT = 40;
const HAND_OVER_WAIT_MS = 1_000;

/**
 * @param {Context} ctx
 * @param {Outbox} outbox
 */
export function relayTranscripts(ctx, outbox) {
  /** @type {WeakMap<Session, Turn>} */
  const turns = new WeakMap();
  const { faults } = outbox.link;

  /** @param {Session} session */
  async function finish(session) {
    const turn = turns.get(session);
    if (!turns.delete(session) || !turn) return;
    const { id, said, ...rest } = turn;
    const message = sendable(said.join("\n\n"));
    const report = { ...chatOf(session), route: routeOf(session), turn: id, message, ...rest };
    // This waits for Lan, not for the disk: just long enough that DSH may exit right afterwards.
    await waitFor(outbox.handOver(TURN_END, report), HAND_OVER_WAIT_MS);
  }

  /**
   * @param {Session} session
   * @param {SessionEvent} event
   */
  async function collect(session, { type, seq, data }) {
    const open = (/** @type {string} */ id) => {
      const turn = turns.get(session) ?? { id, said: [], replies: [], toolCalls: [] };
      turns.set(session, turn);
      return turn;
    };
    if (type === "user/message" && isFromUser(data)) open(data.id).said.push(textOf(data));
    if (type === "assistant/message") addReply(open(data.message.id), textOf(data.message), seq);
    if (type === "tool/call") addToolCall(open(data.callId), data);
    // The host skips turn-stopping after an error, and when the user presses Stop.
    if (type !== "turn/end") return;
    const turn = turns.get(session);
    if (turn) turn.stopped = data.reason?.kind !== "completed";
    await finish(session);
  }

  const stopping = faults.guard("turn-stopping hook", finish);
  ctx.on("session/event", faults.guard("transcript hook", collect));
  ctx.on("agent/turn-stopping", ({ agent }) => stopping(agent.session));
}

/**
 * A long turn keeps its opening and its end.
 * @param {Turn} turn
 * @param {string} text
 * @param {number} seq
 */
function addReply(turn, text, seq) {
  turn.seq = seq;
  if (text.trim()) turn.replies.push(sendable(text));
  if (turn.replies.length > REPLIES_KEPT) turn.replies.splice(REPLIES_KEPT / 2, 1);
}

/**
 * @param {Turn} turn
 * @param {{ name: string, arguments: string }} call
 */
function addToolCall(turn, call) {
  if (turn.toolCalls.length >= TOOL_CALLS_KEPT) return;
  const { name, arguments: json } = call;
  turn.toolCalls.push({ name: name.slice(0, 100), arguments: json.slice(0, ARGUMENTS_LIMIT) });
}
