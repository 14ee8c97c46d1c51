/** In DSH's chat, takes the mood block out of each reply and shows it as a card below. */

import { loadStyles } from "../dom.js";
import { moodCard } from "../mood-card.js";
import { cardSwitch } from "../mood-switch.js";
import { parseReply } from "../mood.js";
import { cleanExcerpts } from "./excerpts.js";
import { attempt, languageHook, whenSlotExists } from "./host.js";
import { NODE_SLOT, STEP, withoutMood } from "./steps.js";

/** @import { Component, Context, React } from "./host.js" */
/** @import { Step } from "./steps.js" */
/** @typedef {{steps: {data: Map<string, Step>}[]}} Turn */

/**
 * @param {Context} ctx
 * @param {React} React
 */
export async function register(ctx, React) {
  await loadStyles("mood-card.css");
  ctx.effect(() => {
    cardSwitch.refresh();
    window.addEventListener("focus", cardSwitch.refresh);
    return () => window.removeEventListener("focus", cardSwitch.refresh);
  });
  // `id` is what DSH 0.2 asks of this slot, and `select` what 0.1 does.
  const tail = { name: "conversation.chat.turnTail", id: "lan-mood", order: 10, priority: 10 };
  const Card = cardView(ctx, React);
  whenSlotExists(ctx, tail.name, () => ctx.slots.register({ ...tail, select: () => ({}) }, Card));
  whenSlotExists(ctx, NODE_SLOT, () => shadowStockView(ctx, React));
  cleanExcerpts(ctx, React);
}

/**
 * The card is read from the turn itself, so it survives a reload and a branch.
 * @param {Context} ctx
 * @param {React} React
 */
function cardView(ctx, React) {
  const useLanguage = languageHook(ctx, React);

  return function Card(/** @type {{turn: Turn}} */ { turn }) {
    const language = useLanguage();
    const isOn = React.useSyncExternalStore(cardSwitch.subscribe, cardSwitch.read);
    const json = React.useMemo(() => JSON.stringify(moodOf(turn)), [turn]);
    const draw = React.useCallback(
      (/** @type {HTMLElement | null} */ place) =>
        place?.replaceChildren(moodCard(JSON.parse(json))),
      [json, language],
    );
    return isOn && json ? React.createElement("div", { ref: draw }) : null;
  };
}

/**
 * The newest mood of the turn, which may be in a step before the answer.
 * @param {Turn} turn
 */
function moodOf(turn) {
  return turn.steps
    .flatMap((step) => step.data.get(STEP)?.blocks ?? [])
    .map((block) => (block.kind === "text" && parseReply(block.text ?? "").mood) || undefined)
    .findLast(Boolean);
}

/**
 * No slot filters a reply's text, so this outranks the host's view and renders it with other
 * text. If it throws, the host drops it and its own view returns, raw block and all.
 * @param {Context} ctx
 * @param {React} React
 */
function shadowStockView(ctx, React) {
  /** @type {(() => void) | undefined} */
  let unregister;
  let isFound = false;

  function look() {
    const stock = ctx.slots.entries(NODE_SLOT).find((entry) => entry.options.key === STEP);
    if (isFound || !stock) return;
    isFound = true;
    const { locale, inject, component } = stock;
    const options = { name: NODE_SLOT, key: STEP, priority: -1, locale, inject };
    unregister = ctx.slots.register(options, filteredView(ctx, React, component));
  }

  const unsubscribe = ctx.slots.subscribe(NODE_SLOT, () => attempt(look));
  look();
  return () => {
    unsubscribe();
    unregister?.();
  };
}

/**
 * @param {Context} ctx
 * @param {React} React
 * @param {Component} Stock
 */
function filteredView(ctx, React, Stock) {
  return function WithoutMood(
    /** @type {{node: {data: Step}, renderFactorySlot: unknown}} */ props,
  ) {
    const { node, renderFactorySlot } = props;
    const filtered = React.useMemo(() => ({ ...node, data: withoutMood(node.data) }), [node]);
    // Only the stock view may own the slots for images and reasoning, so this draws their entries.
    const renderSlot = React.useCallback(
      (/** @type {string} */ name, /** @type {object} */ given) => {
        const [entry] = ctx.slots.entries(name);
        return entry ? React.createElement(entry.component, { renderFactorySlot, ...given }) : null;
      },
      [renderFactorySlot],
    );
    return React.createElement(Stock, { ...props, node: filtered, renderSlot });
  };
}
