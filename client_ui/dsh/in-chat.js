/** Puts Lan's memory into DSH's chat: the line under a reply, and what slash commands answer. */

import { loadStyles } from "../dom.js";
import { followChanges } from "./chat-view.js";
import { showAnswers } from "./commands.js";
import { dockView } from "./dock.js";
import { whenSlotExists } from "./host.js";
import { lineView } from "./memory-line.js";

/**
 * @param {import("./host.js").Context} ctx
 * @param {import("./host.js").React} React
 */
export async function register(ctx, React) {
  await loadStyles("in-chat.css");
  ctx.effect(followChanges);
  // DSH 0.1 shows only the one entry that selects a turn, and there the mood card keeps its place.
  const tail = {
    name: "conversation.chat.turnTail",
    id: "lan-line",
    order: 11,
    select: () => null,
  };
  const Line = lineView(ctx, React);
  whenSlotExists(ctx, tail.name, () => ctx.slots.register(tail, Line));

  const dock = { name: "conversation.input.dock", id: "lan-dock", order: 50 };
  const Dock = dockView(ctx, React, showAnswers(ctx, React));
  whenSlotExists(ctx, dock.name, () => ctx.slots.register(dock, Dock));
}
