/** An assistant message, as DSH's chat holds it. */

import { parseReply } from "../mood.js";

/** @typedef {{kind: string, text?: string}} Block */
/** @typedef {{blocks: Block[], status?: string}} Step */

export const NODE_SLOT = "conversation.chat.node";
export const STEP = "assistant-step";

/**
 * @param {Step} step
 * @returns {Step}
 */
export function withoutMood(step) {
  const isUnfinished = step.status === "running" || step.status === "interrupted";
  const blocks = step.blocks.map((block, n) => {
    if (block.kind !== "text" || !block.text) return block;
    const streaming = isUnfinished && n === step.blocks.length - 1;
    const { text } = parseReply(block.text, { streaming });
    // The parser trims, and leading spaces can make a code block.
    return text === block.text.trim() ? block : { ...block, text };
  });
  return { ...step, blocks };
}

/** @param {Step} step */
export function textOf(step) {
  return step.blocks.map((block) => (block.kind === "text" && block.text) || "").join(" ");
}
