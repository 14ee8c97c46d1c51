/** Keeps the mood block out of what DSH makes from a reply: its Copy button and its turn marks. */

import { parseReply } from "../mood.js";
import { attempt, whenSlotExists } from "./host.js";
import { NODE_SLOT, STEP, textOf, withoutMood } from "./steps.js";

/** @import { Context, React, SlotEntry } from "./host.js" */
/** @import { Step } from "./steps.js" */
/** @typedef {Record<string, any>} Props */
/** @typedef {{turn: number, response: string}} Mark */

const VIEW_SLOT = "conversation.view";
const PREVIEW_CHARS = 120;

/**
 * @param {Context} ctx
 * @param {React} React
 */
export function cleanExcerpts(ctx, React) {
  const isTail = (/** @type {SlotEntry} */ entry) => entry.options.key === "turn-tail";
  const isChat = (/** @type {SlotEntry} */ entry) => entry.options.id === "chat";
  whenSlotExists(ctx, NODE_SLOT, () => adjustProps(ctx, React, NODE_SLOT, isTail, forCopying));
  whenSlotExists(ctx, VIEW_SLOT, () => adjustProps(ctx, React, VIEW_SLOT, isChat, forTurnMarks));
}

/**
 * These views own slots that other plugins fill, and a view that outranked them could not. So
 * each stays in its place, and only its props change. If that fails, it gets them as they were.
 * @param {Context} ctx
 * @param {React} React
 * @param {string} slot
 * @param {(entry: SlotEntry) => boolean} isWanted
 * @param {(props: Props) => Props} adjust
 */
function adjustProps(ctx, React, slot, isWanted, adjust) {
  /** @type {(() => void) | undefined} */
  let restore;

  function look() {
    const entry = restore ? undefined : ctx.slots.entries(slot).find(isWanted);
    if (!entry) return;
    const Stock = entry.component;
    restore = () => void (entry.component = Stock);
    entry.component = (/** @type {Props} */ props) =>
      React.createElement(Stock, { ...props, ...attempt(() => adjust(props)) });
    // What is on the screen already is drawn again only when its slot changes.
    ctx.slots.register({ name: slot, id: "lan-redraw", key: "lan-redraw" }, () => null)();
  }

  const unsubscribe = ctx.slots.subscribe(slot, () => attempt(look));
  attempt(look);
  return () => {
    unsubscribe();
    restore?.();
  };
}

/** @param {Props} props */
function forCopying({ node }) {
  const { closing } = node.data;
  return closing
    ? { node: { ...node, data: { ...node.data, closing: withoutMood(closing) } } }
    : {};
}

/**
 * The marks of loaded turns come from the chat's state, and the rest from the host's outline.
 * @param {Props} props
 */
function forTurnMarks({ useChat, useProjection }) {
  return {
    useChat: (/** @type {(chat: any) => unknown} */ select, /** @type {any[]} */ ...rest) =>
      useChat(
        (/** @type {any} */ chat) => {
          const value = select(chat);
          const isMarks = Array.isArray(value) && value === chat.navigation?.items?.();
          return (isMarks && attempt(() => loadedMarks(value, chat))) || value;
        },
        ...rest,
      ),
    useProjection: (/** @type {string} */ name, /** @type {any[]} */ ...rest) => {
      const value = useProjection(name, ...rest);
      const isMarks = name === "turnOutline" && Array.isArray(value);
      return (isMarks && attempt(() => reworded(value, outlinePreview))) || value;
    },
  };
}

/**
 * The host's own preview is cut so short that it may hold nothing but the block.
 * @param {Mark[]} marks
 * @param {any} chat
 */
function loadedMarks(marks, chat) {
  return reworded(marks, ({ turn }) => {
    /** @type {{kind: string, data: Step}[]} */
    const nodes = chat.locations
      .getTurn(turn)
      .map((/** @type {string} */ key) => chat.nodes.get(key));
    const steps = nodes.filter((node) => node?.kind === STEP);
    return steps.map(({ data }) => stepPreview(data)).findLast(Boolean) ?? "";
  });
}

/** @param {Mark} mark */
function outlinePreview({ response }) {
  return parseReply(response ?? "", { streaming: true }).text;
}

/** @type {WeakMap<Step, string>} */
const previews = new WeakMap();

/** @param {Step} step */
function stepPreview(step) {
  let preview = previews.get(step);
  if (preview === undefined) {
    const text = textOf(withoutMood(step)).replace(/\s+/g, " ").trim();
    const start = [...text.slice(0, 2 * PREVIEW_CHARS)].slice(0, PREVIEW_CHARS).join("");
    preview = start === text ? text : `${start}…`;
    previews.set(step, preview);
  }
  return preview;
}

/** @type {WeakMap<Mark[], Mark[]>} */
const latest = new WeakMap();

/**
 * The same array for as long as the words are the same, or React would draw without end.
 * @param {Mark[]} marks
 * @param {(mark: Mark) => string} responseOf
 */
function reworded(marks, responseOf) {
  const [responses, known] = [marks.map(responseOf), latest.get(marks)];
  if (known?.every((mark, n) => mark.response === responses[n])) return known;
  const fresh = marks.map((mark, n) => ({ ...mark, response: responses[n] }));
  latest.set(marks, fresh);
  return fresh;
}
